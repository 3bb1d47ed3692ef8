"""No reply here is a model's."""

import json
from types import SimpleNamespace

import pytest

from planproof import InputError, Pace, observe, run_bench
from planproof.cli import main
from planproof.evaluation.suites.sorting import TrueTable, judge_plan
from planproof.evaluation.suites.suite import SuiteOptions
from planproof.evaluation.suites.tabletop import Tabletop
from planproof.perception.frame import save_frame
from planproof.verifier import read_plan

ALONE = Pace(jobs=1)


def table(report, title):
    """By each row's first cell."""
    found = next(each for each in report.tables if each.title.startswith(title))
    return {row[0]: dict(zip(found.columns, row, strict=True)) for row in found.rows}


@pytest.mark.parametrize(
    ("plan", "semantic", "complete"),
    [
        ("(grasp a) (place a tray) (grasp b) (place b tray)", True, True),
        ("(grasp a) (place a tray)", True, False),
        ("", False, False),
        ("(grasp a) (place a bowl) (grasp b) (place b tray)", False, False),
        ("(grasp a) (place a tray) (grasp b) (place b tray) (grasp done) (place done bowl)", False, True),
        ("(grasp a) (place a tray) (grasp b) (place b tray) (grasp other) (place other tray)", False, False),
        ("(grasp a) (grasp b) (place a tray) (place b tray)", False, False),
        ("(grasp a) (place a tray) (grasp b)", True, False),
        ("(grasp ghost) (place ghost tray)", False, False),
    ],
)
def test_the_judge_of_a_sorting_plan(tabletop, plan, semantic, complete):
    things = [
        TrueTable("tray"),
        TrueTable("bowl"),
        TrueTable("a", None, "tray"),
        TrueTable("b", None, "tray"),
        TrueTable("done", "bowl", "bowl"),
        TrueTable("other"),
    ]
    named = {each.name: each for each in things}
    steps = read_plan(plan, tabletop.domain, named).steps
    assert judge_plan(tabletop, steps, named, things)[:2] == (semantic, complete)


def test_there_are_fifty_samples_in_each_scene_and_each_state():
    cases = [item.case for item in Tabletop(SuiteOptions(trials=0)).items()]
    assert len(set(cases)) == 150
    for key in ("scene", "state"):
        values = [getattr(case, key) for case in cases]
        assert {values.count(value) for value in values} == {50}


def test_the_true_state_judges_and_not_the_method(scripted):
    class Idle:
        name = "idle"

        def propose(self, task, history):
            from planproof.llm.task import Proposal

            return Proposal(task.pack.goal("at-rest"), (), True, self.name)

    report = run_bench(
        "tabletop", methods=["plain"], proposer=Idle(), validator=False, sample=3, trials=1, pace=ALONE
    )
    [completeness], [loop] = (table(report, title).values() for title in ("Completeness", "Closed loop"))
    assert completeness["all"] == (completeness["complete"].whole, 3) != (3, 3)
    assert (loop["all"], loop["falsely complete"]) == ((0, 3), 3)
    assert "other models" in report.tables[1].title


def test_a_labs_own_frames_are_scored_by_their_labels(scene_file, tmp_path):
    look = observe(scene=scene_file(("pink tray", 0.5, 0.26), ("red can", 0.4, 0), ("blue can", 0.6, 0)))
    box = next(thing.box for thing in look.scene.objects if thing.color == "red")
    for name, meant in (("right", "red"), ("wrong", "blue")):
        save_frame(look.frames[0], tmp_path / "data" / name)
        objects = [
            {"name": "tray", "position": [0.5, 0.26]},
            {"name": "red", "box": box},
            {"name": "blue", "position": [0.6, 0]},
        ]
        objects = [each | ({"belongs": "tray"} if each["name"] == meant else {}) for each in objects]
        (tmp_path / "data" / name / "sample.json").write_text(
            json.dumps({"instruction": "Put the red can in the tray", "objects": objects})
        )
    report = run_bench("tabletop", data=tmp_path / "data", pace=ALONE)
    assert (
        [entry.id for entry in report.entries],
        next(iter(table(report, "Semantic").values()))["initial"],
    ) == (
        ["wrong"],
        (1, 2),
    )
    (tmp_path / "data/wrong/sample.json").write_text(
        '{"instruction": "", "objects": [{"name": "a", "position": [0, 0], "in": "b"}]}'
    )
    with pytest.raises(InputError, match="names 'b', which is no object"):
        run_bench("tabletop", data=tmp_path / "data")


def test_on_hardware_the_operator_judges_and_may_pause(monkeypatch, tmp_path):
    claimed = SimpleNamespace(outcome="complete", reason="", simulated=False)
    monkeypatch.setattr(
        "planproof.evaluation.suites.tabletop.run", lambda *_, **given: given["robot"] == "franka" and claimed
    )
    answers = iter([True, True, True, False, False, True, True])
    options = {"robot": "franka", "trials": 1, "ask": lambda _: next(answers), "out": tmp_path / "out"}
    with pytest.raises(InputError, match="paused"):
        run_bench("tabletop", **options)
    [loop] = table(run_bench("tabletop", **options), "Closed loop").values()
    assert (loop["all"], loop["falsely complete"], list(answers)) == ((2, 3), 1, [])


def test_alfred_gives_a_method_no_goal_and_judges_it_on_the_true_one(scripted, tmp_path):
    params = {
        "object_target": "Mug",
        "parent_target": "Desk",
        "toggle_target": "",
        "mrecep_target": "",
        "object_sliced": False,
    }
    task = {
        "task_type": "pick_and_place_simple",
        "params": params,
        "instructions": ["Mug to desk"],
        "objects": ["Mug", "Pen"],
        "plan": [],
    }
    (tmp_path / "valid_seen.jsonl").write_text("".join(json.dumps(task | {"id": n}) + "\n" for n in range(2)))
    keywords = {"type": "place", "keywords": [{"word": "mug", "count": 1}]}
    model = scripted(
        keyword_extractor=keywords,
        subgoal_planner=[{"subgoals": [f"Put({it}, desk)"]} for it in ("mug", "pen")],
    )
    rows = table(run_bench("alfred", data=tmp_path, model=model), "Subgoals")
    assert [(row["right subgoals"], row["success"]) for row in rows.values()] == [
        ((1, 2), (1, 2)),
        ((2, 2), (2, 2)),
    ]


def test_virtualhome_reads_each_k_from_one_run(scripted, case_file, generated):
    case = next(each for each in generated if each["mistake"]["kind"] == "none")
    good = case["plan_text"].splitlines()
    model = scripted(
        decomposer_subgoals={"subgoals": ["all"]},
        decomposer_tasks={"tasks": ["all"]},
        decomposer_steps=[{"steps": steps} for steps in (good[1:], good[1:], good, good)],
        imagine=[{"feasible": answer} for answer in (True, False, True, False)],
    )
    rows = table(
        run_bench("virtualhome", data=case_file([case] * 3), model=model, validator=False, rounds=2),
        "Success",
    )
    assert [[*row.values()][1:] for row in rows.values()] == [
        [(0, 1), (2, 3), (0, 3)],
        [(1, 2), (1, 3), (1, 3)],
    ]


def test_cleaning_scores_edits_against_the_planted_error(scripted):
    report = run_bench(
        "cleaning", data="blocks", model=scripted(judge={"marks": []}), validator=False, sample=12
    )
    rows = table(report, "Edits")
    assert (rows["judge, no validator"]["recall"].part, rows["symbolic"]["mended"]) == (0, (12, 12))
    assert 0 < rows["rules"]["recall"].part < rows["symbolic"]["recall"].part


def test_devices_have_the_four_outcomes(scripted):
    programs = ["power()\nbrew('single')", "power()", "import os", "while True: power()", ""]
    rows = table(run_bench("devices", model=scripted(programmer=programs), variants=["program"]), "Outcomes")
    assert [*rows["program"].values()][1:] == [(1, 40), 1, 37, 1]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("tabletops", "did you mean 'tabletop'"),
        ("alfred", "add --data"),
        ("devices --method tiger", "only the method 'code'"),
        ("devices --variant both", "needs a model"),
        ("cleaning --method judge", "needs a model"),
        ("cleaning --trials 2", "no use for --trials"),
        ("tabletop --robot franka", "add --out"),
    ],
)
def test_what_does_not_fit_is_refused(arguments, said, capsys):
    assert main(["bench", *arguments.split()]) == 2
    assert said in capsys.readouterr().err


def test_devices_run_side_by_side_after_this_program_has_used_the_interpreter():
    alone, together = (run_bench("devices", sample=4, pace=Pace(jobs=jobs)).tables[0] for jobs in (1, 2))
    assert alone.rows == together.rows
