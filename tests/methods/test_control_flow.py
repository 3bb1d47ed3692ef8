"""Approval, revision, giving up and garbage, for each method. No reply here is a model's."""

import json

import pytest

from planproof import InputError, build_method, plan, replay, run
from planproof.cli import main

GOOD, BAD = ["(pick-up a)", "(stack a b)"], ["(stack a b)"]
FINE, WRONG = {"fault": "", "ok": True}, {"fault": "a is not held", "ok": False}
CLASS = "class Blocks:\n    def pick_up(self, block): pass\n    def stack(self, block, base): pass"


def planned(steps):
    return {"plan": [{"step": step} for step in steps], "is_complete": not steps}


def scripts(*attempts, approves=lambda prompt: True):
    """Every method's parts, where the proposers make these attempts in turn."""
    missing = {"step": 1, "mark": "MISSING", "reason": "a is not held"}
    calls = {"(pick-up a)": "d.pick_up('a')", "(stack a b)": "d.stack('a', 'b')"}
    return {
        "planner": [planned(steps) for steps in attempts],
        "goal_writer": {"goal": ["(on a b)"]},
        "cot": {"reasoning": ["a is on the table"]},
        "ccot": {"objects": [{"name": "a", "attributes": ["clear"]}], "relations": []},
        "judge": lambda prompt: {"marks": [] if approves(prompt) else [missing]},
        "imagine": lambda prompt: {"feasible": approves(prompt), "conflict": "a is not held", "step": 1},
        "inner_check": lambda prompt: {
            "form": FINE,
            "scene": FINE if approves(prompt) else WRONG,
            "task": FINE,
        },
        "decomposer_subgoals": {"subgoals": ["get a onto b"]},
        "decomposer_tasks": {"tasks": ["take a", "set it on b"]},
        "decomposer_steps": [{"steps": steps} for steps in attempts],
        "class_writer": CLASS,
        "programmer": ["d = Blocks()\n" + "\n".join(map(calls.get, steps)) for steps in attempts],
        "keyword_extractor": {"type": "place", "keywords": [{"word": w, "count": 1} for w in "ab"]},
        "subgoal_planner": [
            {"subgoals": ["on(a, b)" if steps == GOOD else "holding(a)"]} for steps in attempts
        ],
    }


def sees_the_fault(prompt):
    return "1. (pick-up a)" in prompt


ALL = ["tiger", "judge", "radi", "code", "plain", "cot", "ccot", "replanvlm"]
WITH_A_CRITIC = ["judge", "radi", "replanvlm"]


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("validator", [True, False])
def test_a_good_plan_is_approved(scripted, tower, name, validator):
    result = plan(
        "Put a on b", method=build_method(name, scripted(**scripts(GOOD)), validator=validator), **tower
    )
    assert ([*map(str, result.steps)], len(result.rounds), result.validated) == (GOOD, 1, validator)
    assert result.method == (name if validator else f"{name}, no validator")


@pytest.mark.parametrize("name", ALL)
def test_the_validators_findings_reach_the_model_and_the_revision_passes(scripted, tower, name):
    model = scripted(**scripts(BAD, GOOD))
    result = plan("Put a on b", method=name, model=model, **tower)
    assert ([*map(str, result.steps)], len(result.rounds)) == (GOOD, 2)
    said = result.rounds[0].findings[0].message.split("\n")[0]
    assert any(said in prompt for _, prompt, _ in model.backend.requests)


@pytest.mark.parametrize("name", WITH_A_CRITIC)
def test_as_published_the_methods_own_check_drives_the_revision(scripted, tower, name):
    model = scripted(**scripts(BAD, GOOD, approves=sees_the_fault))
    result = plan("Put a on b", method=build_method(name, model, validator=False), **tower)
    assert [*map(str, result.steps)] == GOOD
    proposing = model.backend.prompts("decomposer_steps" if name == "radi" else "planner")
    assert ["a is not held" in prompt for prompt in proposing] == [False, True]


@pytest.mark.parametrize("name", ALL)
def test_as_published_a_bad_plan_that_nothing_notices_gets_through(scripted, tower, name):
    result = plan("Put a on b", method=build_method(name, scripted(**scripts(BAD)), validator=False), **tower)
    assert result.outcome == "planned"
    assert len(result.steps) == 1
    assert "no validator checked it" in result.reason


@pytest.mark.parametrize("name", ALL)
def test_it_gives_up_without_repair(scripted, tower, name):
    result = plan("Put a on b", method=name, model=scripted(**scripts(BAD)), **tower)
    assert (result.outcome, len(result.rounds)) == ("abstained", 5 if name == "judge" else 3)


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("garbage", ["", "I cannot help.", '{"steps": 3}', "[" * 200, "\x00\ud800"])
def test_garbage_ends_in_an_abstention(scripted, tower, name, garbage):
    method = build_method(name, scripted(anyone=garbage), validator=False)
    assert plan("Put a on b", method=method, **tower).outcome == "abstained"


@pytest.mark.parametrize("name", WITH_A_CRITIC)
def test_an_unreadable_critic_has_not_approved(scripted, tower, name):
    model = scripted(**scripts(GOOD) | dict.fromkeys(["judge", "imagine", "inner_check"], "yes"))
    assert plan("Put a on b", method=name, model=model, **tower).outcome == "abstained"


@pytest.mark.parametrize("name", ["judge", "radi"])
def test_the_validator_overrules_what_it_disproves(scripted, tower, name):
    result = plan(
        "Put a on b", method=name, model=scripted(**scripts(GOOD, approves=lambda _: False)), **tower
    )
    assert result.outcome == "planned"
    assert any("overruled" in finding.message for finding in result.rounds[0].findings)


@pytest.mark.parametrize("name", ["radi", "code"])
def test_a_method_that_writes_no_goal_has_one_stated_once(scripted, goalless, name):
    model = scripted(**scripts(BAD, GOOD))
    result = plan("Put a on b", method=name, model=model, **goalless)
    assert (str(result.problem.goal), len(model.backend.prompts("goal_writer"))) == ("(on a b)", 1)


def test_a_stated_goal_that_fails_its_audit_is_stated_again(scripted, goalless):
    model = scripted(**scripts(GOOD) | {"goal_writer": [{"goal": ["(on a c)"]}, {"goal": ["(on a b)"]}]})
    assert plan("Put a on b", method="radi", model=model, **goalless).outcome == "planned"
    assert "'c'" in model.backend.prompts("goal_writer")[1]


def test_radi_shows_the_scene_only_below_the_goal_level(scripted, tower):
    model = scripted(**scripts(GOOD))
    plan("Put a on b", method="radi", model=model, **tower)
    roles = [(role, "(on-table a)" in prompt) for role, prompt, _ in model.backend.requests]
    assert roles == [
        ("decomposer_subgoals", False),
        *((r, True) for r in ("decomposer_tasks", "decomposer_steps", "imagine")),
    ]


def test_the_imagined_state_is_set_against_the_true_one_and_never_fed_back(scripted, tower):
    imagined = {"feasible": True, "now_true": ["(on a b)", "(holding b)"], "now_false": ["(on-table a)"]}
    model = scripted(**scripts(BAD, GOOD) | {"imagine": imagined})
    [note] = plan("Put a on b", method="radi", model=model, **tower).rounds[-1].findings
    assert [note.details[key] for key in ("true", "imagined", "both")] == [3, 3, 2]
    assert note.message.split("\n")[1:] == ["missed: (clear b)", "invented: (holding b)"]
    assert not any("invented" in prompt for _, prompt, _ in model.backend.requests)


@pytest.mark.parametrize(
    ("name", "said"), [("cot", "a is on the table"), ("ccot", '"attributes": ["clear"]')]
)
def test_the_preparation_is_made_once_and_shown_to_the_planner(scripted, tower, name, said):
    model = scripted(**scripts(BAD, GOOD))
    plan("Put a on b", method=name, model=model, **tower)
    assert [role for role, _, _ in model.backend.requests] == [name, "planner", "planner"]
    assert all(said in prompt for prompt in model.backend.prompts("planner"))


def test_replanvlm_looks_back_and_ends_on_its_own_word(scripted, tower):
    looks = [
        {"changes": "a is held", "done": False, "problem": "a is not on b"},
        {"changes": "", "done": True, "problem": ""},
    ]
    model = scripted(**scripts(GOOD[:1], GOOD[1:]), outer_check=looks)
    result = run("Put a on b", method=build_method("replanvlm", model, validator=False), **tower)
    assert (result.outcome, result.cycles, result.actions, result.truly_complete) == ("complete", 3, 2, True)
    assert "a is not on b" in model.backend.prompts("planner")[1]
    before, _, now = model.backend.prompts("outer_check")[0].partition("# Now")
    assert ("(holding a)" in before, "(holding a)" in now) == (False, True)


@pytest.mark.parametrize("name", ALL)
def test_a_run_is_replayed_with_its_options(scripted, tower, tmp_path, name):
    method = build_method(name, scripted(**scripts(BAD, GOOD)), checkers=["rules"], validator=name != "judge")
    first = plan("Put a on b", method=method, out=tmp_path / "out", **tower)
    again = replay(tmp_path / "out")
    assert (again.steps, again.method, len(again.rounds)) == (first.steps, first.method, 2)


def test_from_the_command_line(chat_server, tower, capsys):
    server = chat_server(
        lambda body: json.dumps(
            planned(GOOD) if "plan" in json.dumps(body["response_format"]) else {"marks": []}
        )
    )
    files = [f"--{key}={value}" for key, value in tower.items()]
    options = ["--method", "plain", "--no-validator", "--checker", "judge", "--checker", "rules", "--json"]
    assert main(["plan", *files, "--model", server.url, *options]) == 0
    result = json.loads(capsys.readouterr().out)
    assert [each["checker"] for each in result["rounds"][0]["reviews"]] == ["judge", "rules"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"name": "tiger", "model": None}, "needs a model"),
        ({"name": "plain", "model": None}, "needs a model"),
        ({"name": "tigre"}, "did you mean 'tiger'"),
        ({"name": "hybrid", "validator": False}, "built on the validator"),
        ({"name": "cot", "variant": "steps"}, "only the method 'code'"),
        ({"name": "code", "variant": "step"}, "did you mean 'steps'"),
        ({"name": "code", "variant": "given-class"}, "go together"),
        ({"name": "radi", "proposer": "a:B"}, "is its proposer"),
        ({"checkers": ["imagin"]}, "did you mean 'imagine'"),
        ({"checkers": ["judge"], "model": None}, "needs a model"),
    ],
)
def test_options_that_do_not_fit_are_refused(scripted, options, said):
    with pytest.raises(InputError, match=said):
        build_method(**{"model": scripted()} | options)
