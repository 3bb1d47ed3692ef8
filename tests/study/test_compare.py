"""No reply here is a model's, but for the recorded ones of PlanBench."""

import csv
import json

import pytest
from scipy import stats

from planproof import InputError, compare
from planproof.cli import main
from planproof.llm.backend import ModelError
from planproof.report.study.statistics import Share, mcnemar

PROBLEM = """(define (problem p) (:domain blocks) (:objects a b - block)
  (:init (on-table a) (on-table b) (clear a) (clear b) (hand-empty)) (:goal (on a b)))"""
GOOD = {
    "domain": "blocks",
    "problem_text": PROBLEM,
    "plan_text": "(pick-up a)\n(stack a b)",
    "expected": {"verdict": "valid"},
}
BAD = GOOD | {
    "plan_text": "(stack a b)",
    "expected": {"verdict": "invalid", "failure": "precondition", "step": 1},
}
SHORT = GOOD | {"plan_text": "(pick-up a)", "expected": {"verdict": "invalid", "failure": "goal"}}
# The built-in reader cannot read this, so only a critic could vouch for the goal.
INSTRUCTED = GOOD | {"instruction": "I would like b to bear the weight of a."}
APPROVES = {"approve": True}


def figures(report, name):
    return report.to_json()["checkers"][name]


def test_planbenchs_recorded_verdicts(shared, capsys):
    file = str(shared / "planbench" / "judgements.jsonl")
    assert main(["compare", file, "--checker", "symbolic", "--checker", "recorded", "--json"]) == 0
    checkers = json.loads(capsys.readouterr().out)["checkers"]
    errors = {
        name: (each["cases"], each["false_accepts"], each["false_rejects"]) for name, each in checkers.items()
    }
    assert errors == {"symbolic": (500, 0, 0), "recorded": (500, 94, 15)}
    obfuscated = checkers["recorded"]["by_domain_and_model"]["mystery_blocksworld, gpt-4_chat"]
    assert (obfuscated["false_accepts"], obfuscated["invalid"]) == (49, 133)


@pytest.mark.parametrize(("part", "whole"), [(0, 7), (7, 7), (49, 133), (1, 2), (500, 1100)])
def test_the_statistics_agree_with_scipys(part, whole):
    test = stats.binomtest(part, whole)
    assert Share(part, whole).interval == pytest.approx(tuple(test.proportion_ci(method="wilson")))
    assert mcnemar(part, whole - part) == pytest.approx(test.pvalue)


def test_without_expected_the_validator_is_the_truth_and_gets_no_score(case_file):
    cases = [case | {"expected": None, "recorded": {"verdict": "valid"}} for case in (GOOD, BAD)]
    report = compare(case_file(cases), ["symbolic", "recorded"])
    assert [figures(report, "symbolic")[key] for key in ("cases", "unscored")] == [0, 2]
    assert [figures(report, "recorded")[key] for key in ("cases", "false_accepts")] == [2, 1]
    assert "is the validator's verdict" in " ".join(report.notes)


def test_the_validator_is_not_scored_on_a_step_that_only_it_knows(case_file):
    report = compare(case_file([BAD | {"expected": {"verdict": "invalid"}}, BAD]), ["symbolic"])
    assert (figures(report, "symbolic")["cases"], figures(report, "symbolic")["right_step"]["of"]) == (2, 1)


def test_on_a_wrong_goal_the_validator_loses_and_a_goal_critic_can_win(case_file, generated, scripted):
    wrong = [case for case in generated if case["mistake"]["kind"] == "wrong-goal"]
    model = scripted(goal_critic={"same": False}, critic=APPROVES)
    report = compare(case_file(wrong), ["symbolic", "hybrid"], models=[model])
    assert [figures(report, name)["false_accepts"] for name in ("symbolic", "hybrid")] == [len(wrong), 0]
    assert report.entry_count == len(wrong) > 0


@pytest.fixture
def hybrids_row(case_file, results_in, tmp_path):
    def judge(case, model):
        compare(case_file([case]), ["hybrid"], models=[model], out=tmp_path / "out")
        (row,) = results_in(tmp_path / "out")
        return row

    return judge


def test_hybrid_rejects_a_goal_that_nothing_vouches_for(hybrids_row, scripted):
    model = scripted(goal_critic={"same": True}, critic=APPROVES)
    row = hybrids_row(INSTRUCTED, model)
    assert (row["answer"], row["reason"], row["flagged"]) == ("reject", "goal", [3])
    assert len(model.backend.prompts("goal_critic")) > 1, "it is tried on near misses too"


def test_hybrid_rejects_a_needless_step_before_any_critic_is_asked(hybrids_row, scripted):
    detour = GOOD | {"plan_text": "(pick-up b)\n(put-down b)\n" + GOOD["plan_text"]}
    row = hybrids_row(detour, scripted(critic=APPROVES))
    assert (row["truth"], row["answer"], row["reason"]) == ("valid", "reject", "needless")
    assert (row["flagged"][0], row["calls"]) == (1, 0)


def test_hybrid_accepts_a_sound_case_with_a_critic_that_can_tell(hybrids_row, scripted):
    # The goal itself is asked about first, and then its near misses.
    model = scripted(goal_critic=[{"same": True}, {"same": False}], critic=APPROVES)
    row = hybrids_row(INSTRUCTED, model)
    assert (row["answer"], row["right"]) == ("accept", True)
    assert len(model.backend.prompts("goal_critic")) > 1
    assert len(model.backend.prompts("critic")) == 1


def test_steps_reasons_and_costs_are_scored(case_file, scripted):
    def imagined(prompt):
        return (
            {"feasible": False, "step": 1} if "2. " not in prompt.split("# Steps")[1] else {"feasible": True}
        )

    objection = {"approve": False, "objections": [{"kind": "unfinished"}]}
    model = scripted(imagine=imagined, critic=objection, judge={"marks": []})
    report = compare(case_file([GOOD, BAD, SHORT]), ["imagine", "critic", "judge", "hybrid"], models=[model])
    counts = {
        name: (
            each["false_accepts"],
            each["false_rejects"],
            each["right_step"]["count"],
            each["right_reason"]["count"],
        )
        for name, each in report.to_json()["checkers"].items()
    }
    assert counts == {
        "imagine": (0, 0, 1, 1),
        "critic": (0, 1, 1, 1),
        "judge": (2, 0, 0, 0),
        "hybrid": (0, 0, 2, 2),
    }
    critic = figures(report, "critic")
    assert (critic["precision"], critic["recall"], critic["f_score"]) == (
        pytest.approx(2 / 3),
        1,
        pytest.approx(0.8),
    )
    assert (critic["step_precision"]["of"], critic["calls"], critic["prompt_tokens"]) == (3, 3, 300)
    assert figures(report, "hybrid")["calls"] == 1


def test_to_flag_a_planted_needless_step_is_no_false_reject(case_file):
    detour = GOOD | {"plan_text": "(pick-up b)\n(put-down b)\n" + GOOD["plan_text"]}
    report = compare(
        case_file([detour, detour | {"mistake": {"kind": "contradictory", "steps": [1, 2]}}]), ["rules"]
    )
    assert {kind: each["false_rejects"] for kind, each in figures(report, "rules")["by_mistake"].items()} == {
        "none": 1,
        "contradictory": 0,
    }


def test_what_is_no_verdict_is_counted_apart(case_file, scripted):
    def down(_):
        raise ModelError.of("context-overflow", "too long")

    cases = [
        GOOD,
        BAD,
        SHORT | {"recorded": {"verdict": None}},
        {"id": "broken"},
        BAD | {"plan_text": "No idea.", "expected": None},
    ]
    report = compare(
        case_file(cases), ["critic", "recorded"], models=[scripted(critic=[APPROVES, down, "hmm"])]
    )
    keys = ("cases", "unreadable", "failed", "skipped")
    assert [[figures(report, name)[key] for key in keys] for name in ("critic", "recorded")] == [
        [1, 1, 1, 0],
        [0, 1, 0, 2],
    ]
    assert (report.failed, report.to_json()["truth"]["unusable"]) == (2, 2)


def test_several_models_in_one_run(case_file, chat_server, capsys):
    server = chat_server(
        lambda body: json.dumps({"approve": body["model"] == "kind"}), models=["kind", "stern"]
    )
    names = ["--model-name", "kind", "--model-name", "stern"]
    assert (
        main(
            [
                "compare",
                str(case_file([GOOD, BAD])),
                "--checker",
                "critic",
                "--model",
                server.url,
                *names,
                "--json",
            ]
        )
        == 0
    )
    checkers = json.loads(capsys.readouterr().out)["checkers"]
    assert {name: each["false_accepts"] for name, each in checkers.items()} == {
        "critic@kind": 1,
        "critic@stern": 0,
    }


def test_what_a_spreadsheet_would_run_stays_text(case_file, tmp_path):
    texts = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=x", " =x"]
    cases = [
        BAD | {"id": text, "recorded": {"verdict": "valid", "reply": text, "model": text}} for text in texts
    ]
    compare(case_file(cases), ["recorded"], out=tmp_path / "out")
    files = list((tmp_path / "out").rglob("*.csv"))
    cells = {
        cell
        for file in files
        for row in csv.reader(file.open(encoding="utf-8-sig", newline=""))
        for cell in row
    }
    assert cells >= {f"'{text}" for text in texts}
    assert cells.isdisjoint(texts)


@pytest.mark.parametrize(
    ("checkers", "said"),
    [([], "no checker"), (["symbolik"], "did you mean"), (["critic"], "needs a model"), (["a.py:B"], "a.py")],
)
def test_bad_checkers_are_refused_before_any_work(case_file, tmp_path, checkers, said):
    with pytest.raises(InputError, match=said):
        compare(case_file([GOOD]), checkers, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_record_that_is_right_scores_so(case_file, generated):
    cases = [
        case | {"recorded": case["expected"]}
        for case in generated
        if case["expected"]["verdict"] == "invalid"
    ]
    scores = figures(compare(case_file(cases), ["recorded"]), "recorded")
    assert [
        scores[key]["rate"] for key in ("right_step", "right_reason", "step_precision", "step_recall")
    ] == [1] * 4
    scores = figures(
        compare(case_file([BAD | {"recorded": {"verdict": False, "step": "1"}}]), ["recorded"]), "recorded"
    )
    assert (scores["right_step"]["rate"], scores["right_reason"]["rate"]) == (1, None)


def test_a_users_label_is_never_replaced_by_the_validators(case_file):
    cases = [GOOD | {"expected": label} for label in ("Invalid", False, {"verdict": False}, "maybe")]
    report = compare(case_file(cases), ["symbolic"])
    assert (figures(report, "symbolic")["false_accepts"], report.failed) == (3, 1)


def test_a_model_is_told_derived_rules_and_the_goal_as_it_is(case_file, scripted):
    domain = """(define (domain d) (:predicates (in ?x ?x) (near ?x)) (:derived (near ?x) (in ?x ?x))
                (:action put :parameters (?x ?y) :precondition (not (near ?x)) :effect (in ?x ?y)))"""
    problem = "(define (problem p) (:domain d) (:objects a b) (:init) (:goal (in a b)))"
    model = scripted(critic=APPROVES, judge={"marks": []})
    compare(
        case_file([{"domain_text": domain, "problem_text": problem, "plan_text": "(put a b)"}]),
        ["critic", "judge"],
        models=[model],
    )
    for _, prompt, _ in model.backend.requests:
        assert "(near ?x - object) holds if (in ?x ?x)\n" in prompt
        assert "a is in b. That is (in a b)" in prompt


def test_goal_critics_are_measured_on_near_misses(generated, case_file, scripted):
    right = [case for case in generated if case["mistake"]["kind"] != "wrong-goal"]

    models = [scripted(goal_critic={"same": True}), scripted(goal_critic={"same": False})]
    report = compare(case_file(right[:6]), ["goal-critic"], models=models)
    agreeable, contrary = report.to_json()["checkers"].values()
    keys = ("right_goals_approved", "near_misses_not_refused", "right_goals_vouched_for")
    assert [agreeable[key]["rate"] for key in keys] == [1, 1, 0]
    assert [contrary[key]["rate"] for key in keys] == [0, 0, 0]
    assert "Goal critics" in str(report)
    assert {entry.tags["error"] for entry in report.entries} == {"right goal not vouched for"}
