"""`planproof trim`: what goes to which stream, and the exit status."""

import json

import pytest

from planproof.cli import main

PROBLEM = """(define (problem p) (:domain tabletop) (:objects mug - item box - container)
  (:init (hand-empty) (on-table mug) (reachable mug) (reachable box) (fits-gripper mug)
         (= (free-slots box) 1))
  (:goal (in mug box)))"""
RETRY = "(grasp mug)\n(put-down mug)\n(grasp mug)\n(place mug box)\n"


@pytest.fixture
def run_trim(tmp_path, capsys):
    def run(plan, *options):
        (tmp_path / "p.pddl").write_text(PROBLEM)
        (tmp_path / "plan").write_text(plan)
        status = main(["trim", "tabletop", str(tmp_path / "p.pddl"), str(tmp_path / "plan"), *options])
        return status, *capsys.readouterr()

    return run


def test_only_the_plan_goes_to_standard_output(run_trim):
    status, out, err = run_trim(RETRY)
    assert (status, out) == (0, "(grasp mug)\n(place mug box)\n")
    assert "removed step 2, (put-down mug): recovery: step 2 undoes step 1, and step 3 tries again" in err


def test_recoveries_can_be_kept(run_trim):
    status, out, _ = run_trim(RETRY, "--keep-recoveries", "--json")
    result = json.loads(out)
    assert (status, result["plan"], result["removed"]) == (0, RETRY.splitlines(), [])
    assert [step["step"] for step in result["kept"]] == [1, 2]


@pytest.mark.parametrize(("plan", "expected"), [("(grasp mug)", 1), ("(grasp mug", 2)])
def test_no_plan_is_printed_for_a_bad_one(run_trim, plan, expected):
    status, out, err = run_trim(plan)
    assert (status, out, bool(err)) == (expected, "", True)
