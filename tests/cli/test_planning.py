"""`solve` and `repair` on the command line."""

import io
import json
from pathlib import Path

import pytest

from planproof.cli import main

PROBLEM = """(define (problem p) (:domain tabletop) (:objects a - item t - container)
  (:init (hand-empty) (reachable a) (reachable t) (fits-gripper a) (= (free-slots t) 1)) (:goal (in a t)))"""
GOOD = "(grasp a)\n(place a t)\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("problem.pddl").write_text(PROBLEM)
    Path("stuck.pddl").write_text(PROBLEM.replace("(reachable a)", ""))

    def run(command, *arguments, stdin=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        return main([command, "tabletop", *arguments]), *capsys.readouterr()

    return run


def test_solve_prints_the_plan_alone(run):
    status, out, err = run("solve", "problem.pddl")
    assert (status, out) == (0, GOOD)
    assert err == "solved by pyperplan: 2 steps, cost 2, not necessarily optimal\n"


def test_a_proof_is_told_from_giving_up(run):
    status, out, err = run("solve", "stuck.pddl")
    assert (status, out) == (1, "")
    assert "proved unsolvable" in err
    status, out, _ = run("solve", "problem.pddl", "--time-limit", "1e-9", "--json")
    assert (status, json.loads(out)["status"], json.loads(out)["plan"]) == (1, "gave-up", None)


@pytest.mark.parametrize(
    "arguments",
    [
        ["missing.pddl"],
        ["problem.pddl", "--time-limit", "nan"],
        ["problem.pddl", "--planner", "tamer", "--optimal"],
    ],
)
def test_what_cannot_be_used_exits_with_2(run, arguments):
    assert run("solve", *arguments)[:2] == (2, "")


def test_repair_shows_its_edits_apart_from_the_plan(run):
    status, out, err = run("repair", "problem.pddl", "-", stdin="(place a t)")
    assert (status, out) == (0, GOOD)
    assert err.splitlines() == [
        "repaired with 1 edit, 1 of 1 step kept: now 2 steps, cost 2",
        "  insert (grasp a) before step 1",
    ]


def test_repair_as_json(run):
    status, out, _ = run("repair", "problem.pddl", "-", "--json", stdin="(grasp a)\n(place a)")
    answer = json.loads(out)
    assert (status, answer["plan"], answer["kept"]) == (0, GOOD.splitlines(), 1)
    assert answer["edits"] == [
        {"kind": "replace", "step": 2, "old": "(place a)", "new": "(place a t)", "before": None}
    ]


def test_repair_leaves_a_valid_plan_and_prints_no_invalid_one(run):
    assert run("repair", "problem.pddl", "-", stdin=GOOD)[:2] == (0, GOOD)
    assert run("repair", "stuck.pddl", "-", stdin=GOOD)[:2] == (1, "")


def test_repair_takes_the_answer_from_a_reply(run):
    reply = "<draft>(grasp t)</draft>\n<plan>\n(grasp a)\n</plan>"
    assert run("repair", "problem.pddl", "-", "--extract", "tag:plan", stdin=reply)[:2] == (0, GOOD)
