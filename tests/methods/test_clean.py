import json

import pytest

from planproof import InputError, clean, validate
from planproof.cli import main
from planproof.domains import domain_file
from planproof.llm.backend import ModelError
from planproof.llm.papers.judge import RuleChecker

SAY = "Commander.Say('make coffee')"
COFFEE = [SAY, "Driver.PickUp('Fork')", "Driver.PickUp('Mug')", "Driver.PutAOnB('Mug', 'CoffeeMachine')"]
ON = "Driver.ToggleOn('CoffeeMachine')"
NONE = {"marks": []}


def marks(*removed, missing=None):
    found = [{"step": n, "mark": "REMOVE", "reason": "needless"} for n in removed]
    return {
        "marks": found + ([{"step": missing, "mark": "MISSING", "reason": "switch it on"}] if missing else [])
    }


@pytest.fixture
def demos(tmp_path):
    def write(*sequences):
        (tmp_path / "demos.json").write_text(
            json.dumps([{"file": "x", "actions": each} for each in sequences])
        )
        return tmp_path / "demos.json"

    return write


def test_the_judge_marks_and_the_planner_rewrites(demos, scripted, tmp_path):
    file, model = demos(COFFEE), scripted(judge=[marks(2, missing=5), NONE], rewriter={"steps": [3, 4, ON]})
    before = file.read_bytes()
    [result] = clean(file, model=model, out=tmp_path / "out.json")
    assert (result.outcome, result.removed, len(result.rounds)) == ("cleaned", {2: "needless"}, 2)
    [written] = json.loads((tmp_path / "out.json").read_text())
    assert (written["file"], written["actions"]) == ("x", [SAY, *COFFEE[2:], ON])
    assert "MISSING at the end: switch it on" in model.backend.prompts("rewriter")[0]
    assert file.read_bytes() == before


def test_after_five_rounds_the_original_stays_and_the_draft_is_kept(demos, scripted):
    model = scripted(
        judge=marks(missing=1), rewriter=[{"steps": [1, 2, 3, 4, f"Driver.Move({n})"]} for n in range(9)]
    )
    [result] = clean(demos(COFFEE), model=model)
    assert (result.outcome, result.steps, len(model.backend.prompts("judge"))) == ("unsettled", COFFEE, 5)
    assert result.to_json()["draft"][-1] == "Driver.Move(3)"


@pytest.mark.parametrize(
    "scripts", [{"judge": "fine"}, {"judge": marks(9)}, {"judge": marks(2), "rewriter": {"steps": [0]}}]
)
def test_garbage_is_no_verdict(demos, scripted, scripts):
    [result] = clean(demos(COFFEE), model=scripted(**scripts))
    assert (result.outcome, result.steps) == ("unjudged", COFFEE)


@pytest.mark.parametrize(
    "steps",
    [
        [{"action": "PickUp('Mug')", "success": False}, "Move(1.0)", "PickUp('Mug')"],
        ["PickUp('Mug') (failed)", "Open('Cabinet')", "PickUp('Mug')"],
        ["Driver.PickUp('Cup')", "Commander.Say('no, the other one')", "Driver.PutAOnB('Cup', 'Table')"],
    ],
)
def test_recoveries_are_kept_unless_asked(demos, scripted, steps):
    def eager():
        return scripted(judge=[marks(1, 2, 3), NONE], rewriter={"steps": []})

    assert clean(demos(steps), model=eager())[0].outcome == "clean"
    assert len(clean(demos(steps), model=eager(), keep_recoveries=False)[0].steps) <= 1


def test_with_a_domain_an_invalid_rewrite_is_sent_back(demos, scripted, tower):
    steps = ["(pick-up b)", "(put-down b)", "(pick-up a)", "(stack a b)"]
    model = scripted(judge=[marks(1, 2), NONE], rewriter=[{"steps": [4, 3]}, {"steps": ["(pick-up a)", 1]}])
    [result] = clean(demos(steps), model=model, **tower)
    assert (result.outcome, result.steps, result.validated) == ("cleaned", steps[2:], "in full")
    assert "(holding a)" in model.backend.prompts("rewriter")[1].split("# What was found")[1]


def test_a_mark_that_the_validator_disproves_is_overruled(demos, scripted, tower):
    [result] = clean(
        demos(["(pick-up a)", "(stack a b)"]), model=scripted(judge=marks(1, missing=3)), **tower
    )
    assert (result.outcome, [each.severity for each in result.findings]) == ("clean", ["note", "note"])


def test_without_a_model_a_problem_is_enough_to_remove_and_add(tmp_path, tower, capsys):
    (tmp_path / "demo.txt").write_text("say hello\n(pick-up b)\n(put-down b)\n(stack a b)\n")
    files = [f"--{key}={value}" for key, value in tower.items()]
    assert main(["clean", str(tmp_path / "demo.txt"), *files, "--out", str(tmp_path / "out.txt")]) == 0
    assert (tmp_path / "out.txt").read_text() == "say hello\n(pick-up a)\n(stack a b)\n"
    assert "1 demonstration: 1 cleaned; 2 steps removed, 1 added" in capsys.readouterr().out


def test_a_case_file_stays_one_and_a_bad_line_spoils_only_itself(tmp_path, tower):
    case = {
        "domain": "blocks",
        "problem": "tower.pddl",
        "plan_text": "(stack a b)",
        "expected": {"verdict": "invalid"},
    }
    (tmp_path / "cases.jsonl").write_text(f'{json.dumps(case)}\n{{"id": 2,\n{{"id": 3}}\n')
    results = clean(tmp_path / "cases.jsonl", out=tmp_path / "out.jsonl")
    assert [each.outcome for each in results] == ["cleaned", "error", "error"]
    first, second, _ = (tmp_path / "out.jsonl").read_text().splitlines()
    assert validate("blocks", tower["problem"], json.loads(first)["plan_text"]).valid
    assert ("expected" in json.loads(first), second) == (False, '{"id": 2,')


def test_a_domain_alone_checks_the_form(demos):
    results = clean(demos(["(pick-up a)", "(stack a b)"], ["(pick-up a)", "(stack a b c)"]), domain="blocks")
    assert [(each.outcome, each.validated) for each in results] == [
        ("clean", "for form"),
        ("unsettled", "for form"),
    ]


def test_nothing_is_overwritten_or_lost_when_the_model_stops(demos, scripted, tmp_path):
    def down(_):
        raise ModelError.of("unreachable", "the server is gone")

    file = demos(COFFEE, COFFEE)
    with pytest.raises(InputError, match="exists already"):
        clean(file, out=file)
    with pytest.raises(InputError, match="gone"):
        clean(
            file,
            model=scripted(judge=[marks(2), NONE, down], rewriter={"steps": [3, 4]}),
            out=tmp_path / "out.json",
        )
    written = json.loads((tmp_path / "out.json").read_text())
    assert [(len(each["actions"]), each["cleaning"]["outcome"]) for each in written] == [
        (3, "cleaned"),
        (4, "unjudged"),
    ]


@pytest.mark.parametrize(
    ("steps", "found"),
    [
        (COFFEE, [("remove", 2)]),
        (["ToggleOn('Faucet')", "ToggleOff('Faucet')", "ToggleOff('Oven')", "ToggleOn('Oven')"], []),
        (
            [
                "pick up the red mug",
                "put it on the table",
                "pick up the blue cup",
                "put the cup down",
                "take a photo",
            ],
            [],
        ),
        (["1. open the fridge", "2. close the fridge"], [("remove", 1), ("remove", 2)]),
        (["pick up the mug (failed)", "pick up the mug"], [("remove", 1)]),
        (["Open('Fridge')", "Open('Fridge')"], [("remove", 2)]),
        (["turn on the lamp", "turn off the lamp"], [("remove", 1), ("remove", 2)]),
        (["TurnLeft(90.0)", "TurnLeft(270.0)", "Move(1.0)", "Move(1.0)"], [("remove", 1), ("remove", 2)]),
        (["PickUp('Mug')", "PutAOnB('Mug', 'Sink')", "ToggleOn('Faucet')", "ToggleOff('Faucet')"], []),
        (["(pick-up a)", "(put-down a)", "(stack b c)"], [("remove", 1), ("remove", 2), ("missing", 3)]),
    ],
)
def test_the_rules(steps, found):
    assert [(mark.kind, mark.step) for mark in RuleChecker().review("tidy up", steps).findings] == found


def test_teach_is_read_as_it_is_and_its_speech_stays(shared, tmp_path):
    file = shared / "teach" / "sequences.json"
    results = clean(file, out=tmp_path / "out.json")
    assert len(results) == 100
    assert any(each.removed for each in results)
    for old, new in zip(
        json.loads(file.read_text()), json.loads((tmp_path / "out.json").read_text()), strict=True
    ):
        assert [step for step in old["actions"] if ".Say(" in step] == [
            s for s in new["actions"] if ".Say(" in s
        ]


@pytest.mark.parametrize(
    ("rewrite", "outcome"),
    [([], "cleaned"), (["1.", f"3. {COFFEE[2]}", "4"], "cleaned"), (["9"], "unjudged")],
)
def test_a_rewrite_takes_out_only_what_was_marked(demos, scripted, rewrite, outcome):
    [result] = clean(demos(COFFEE), model=scripted(judge=[marks(2), NONE], rewriter={"steps": rewrite}))
    assert (result.outcome, result.steps) == (outcome, [SAY, *COFFEE[2:]] if outcome == "cleaned" else COFFEE)


def test_a_bare_verb_has_its_arguments_beside_it(demos):
    steps = [{"action": verb, "object": thing} for thing in ("mug", "cup") for verb in ("open", "open")]
    assert clean(demos(steps))[0].steps == ["open(mug)", "open(cup)"]


@pytest.mark.parametrize(
    ("text", "outcomes"),
    [
        ('[{"actions": ["a"]}, null]', ["clean", "error"]),
        ('["a", "b"]\n["c"]\n', ["clean", "clean"]),
        ('[{"action": "a"}, {"action": "b"}]', ["clean"]),
        ("; by the door\nopen the door\n# again\nopen the door\n", ["cleaned"]),
    ],
)
def test_the_forms_of_a_file(tmp_path, text, outcomes):
    (tmp_path / "demos").write_text(text)
    assert [each.outcome for each in clean(tmp_path / "demos", out=tmp_path / "out")] == outcomes
    assert text[0] != ";" or (tmp_path / "out").read_text() == "; by the door\nopen the door\n# again\n"


SUSSMAN = {"domain": "blocks", "problem": domain_file("blocks").parent / "examples" / "sussman.pddl"}
MOVES = ["unstack c a", "put-down c", "pick-up b", "stack b c", "pick-up a", "stack a b"]


@pytest.mark.parametrize(
    "fields",
    [
        lambda args: {"args": args, "camera": "left"},
        lambda args: {"parameters": dict(zip("xy", args, strict=False))},
        lambda args: dict(zip("xy", args, strict=False), frame=7, reason="it is next"),
    ],
)
def test_steps_with_fields_are_read_and_written_back_whole(demos, tmp_path, fields):
    steps = [{"action": verb, **fields(args)} for verb, *args in map(str.split, MOVES)]
    detour = [{"action": verb, **fields(["b"])} for verb in ("pick-up", "put-down")]
    [result] = clean(demos(detour + steps), **SUSSMAN, keep_recoveries=False, out=tmp_path / "out.json")
    assert [*result.removed] == [1, 2]
    assert json.loads((tmp_path / "out.json").read_text())[0]["actions"] == steps


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ([" ".join(f"({move})" for move in MOVES)], "holds 6 steps"),
        ([f"{n}.5: ({move})" for n, move in enumerate(MOVES)][::-1], "order of their times"),
    ],
)
def test_a_plan_that_would_be_misread_is_left_alone(demos, steps, said):
    [result] = clean(demos(steps), **SUSSMAN)
    assert (bool(result), result.outcome, result.steps) == (False, "error", steps)
    assert said in result.findings[0].message


def test_comments_between_json_lines_stay_in_place(tmp_path):
    row = json.dumps({"actions": [ON]})
    (tmp_path / "in.jsonl").write_text(f"# first\n{row}\n\n// second\n{row}\n")
    clean(tmp_path / "in.jsonl", out=tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text().splitlines()[::2] == ["# first", "// second"]
