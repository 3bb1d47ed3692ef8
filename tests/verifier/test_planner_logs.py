"""`validate` on what the real planners print and write, from a run in the test."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from planproof.cli import main
from planproof.verifier.planning.external.planners import lacking

DOMAIN = """(define (domain d) (:requirements :strips :typing) (:types room)
  (:predicates (at ?r - room) (door ?a ?b - room) (rested))
  (:action move-to :parameters (?a ?b - room) :precondition (and (at ?a) (door ?a ?b))
    :effect (and (not (at ?a)) (at ?b)))
  (:action rest :parameters () :precondition (and) :effect (rested)))"""
PROBLEM = "(define (problem p) (:domain d) (:objects a b c - room) (:init (at a) (door a b)) (:goal {}))"
TAMER = """
from unified_planning.io import PDDLReader, PDDLWriter
from unified_planning.shortcuts import OneshotPlanner
problem = PDDLReader().parse_problem("d", "p")
result = OneshotPlanner(name="tamer").solve(problem)
PDDLWriter(problem).write_plan(result.plan, "p.soln")
print(result)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(planner, goal):
    """Leaves the planner's standard output in `log`, and its plan file in `p.soln`."""
    if planner != "pyperplan" and (reason := lacking(planner)):
        pytest.skip(f"{planner}: {reason}")
    Path("d").write_text(DOMAIN)
    Path("p").write_text(PROBLEM.format(goal))
    if planner == "fast-downward":
        driver = Path(find_spec("up_fast_downward").origin).parent / "downward" / "fast-downward.py"
        command = [sys.executable, driver, "--plan-file", "p.soln", "--alias", "lama-first", "d", "p"]
    elif planner == "enhsp":
        jar = Path(find_spec("up_enhsp").origin).parent / "ENHSP" / "enhsp.jar"
        command = ["java", "-jar", jar, "-o", "d", "-f", "p", "-sp", "p.soln"]
    else:
        command = [sys.executable, *(("-c", TAMER) if planner == "tamer" else ("-m", "pyperplan", "d", "p"))]
    with open("log", "wb") as log:
        subprocess.run(command, stdout=log, stdin=subprocess.DEVNULL, check=False)


@pytest.mark.parametrize(("goal", "length"), [("(and (at b) (rested))", 2), ("(at a)", 0)])
@pytest.mark.parametrize("planner", ["fast-downward", "enhsp", "tamer", "pyperplan"])
def test_the_output_and_the_plan_file_are_read(planner, goal, length, capsys):
    run(planner, goal)
    for file in ["p.soln"] if planner == "pyperplan" and length else ["p.soln", "log"]:
        assert main(["validate", "d", "p", file, "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["cost"] == length


@pytest.mark.parametrize(
    ("planner", "goal", "hint"),
    [("pyperplan", "(at b)", ".soln"), ("enhsp", "(and (at a) (at b))", "found no plan")],
)
def test_a_log_without_the_steps_says_so(planner, goal, hint, capsys):
    run(planner, goal)
    assert main(["validate", "d", "p", "log"]) == 2
    assert hint in "".join(capsys.readouterr())
