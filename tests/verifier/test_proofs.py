"""No "unsolvable" and no "optimal" that brute force contradicts."""

import runpy
from contextlib import suppress
from pathlib import Path

import pytest

from planproof.verifier import read_domain, read_problem, solve
from planproof.verifier.planning.external import planners as external

RANDOM = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/random_tasks.py"))
COUNT = "(:action count :parameters () :precondition (< (n) 12) :effect (increase (n) 1))"
TRAPS = {
    "conditional": ("(when (>= (m) 0) (won))", 13),
    "assignment": ("(and (won) (assign (m) (* 3 (m))))", 13),
    "added and deleted": ("(and (not (won)) (won) (increase (m) 1))", 13),
}


def task(actions, goal="(won)", rest=""):
    head = "(:requirements :adl :fluents) (:predicates (won)) (:functions (n) (m) (total-cost))"
    domain = read_domain(f"(define (domain d) {head} {actions})")
    init = "(:init (= (n) 0) (= (m) 1) (= (total-cost) 0))"
    return domain, read_problem(f"(define (problem p) (:domain d) {init} (:goal {goal}) {rest})", domain)


@pytest.mark.parametrize(("effect", "least"), TRAPS.values(), ids=TRAPS)
def test_what_misleads_a_numeric_planner_has_its_shortest_plan(effect, least):
    trap = task(f"{COUNT} (:action win :parameters () :precondition (>= (n) 12) :effect {effect})")
    assert solve(*trap, planner="enhsp").status != "unsolvable"
    best = solve(*trap, planner="auto", optimal=True)
    assert (best.optimal, len(best.steps)) == (True, least)


@pytest.mark.skipif(external.lacking("enhsp") is not None, reason="ENHSP is not installed")
@pytest.mark.parametrize("seed", [100038, 200407, 201407])
def test_where_enhsp_wrongly_finds_no_plan_the_exhaustive_search_finds_one(seed):
    found = solve(*RANDOM["random_task"](seed)[:2], planner="enhsp")
    assert (found.status, found.planner) == ("solved", "exhaustive")


def test_a_cost_that_a_condition_reads_is_no_action_cost():
    pay = "(:action pay :parameters () :effect (increase (total-cost) 1))"
    win = "(:action win :parameters () :precondition (>= (total-cost) 2) :effect (won))"
    paying = task(pay + win, rest="(:metric minimize (total-cost))")
    assert solve(*paying, planner="auto", optimal=True).status == "unsupported"
    assert solve(*paying, planner="exhaustive").cost == 2


def test_the_searches_in_this_process_agree_with_brute_force():
    claims = 0
    for seed in range(5000, 5080):
        with suppress(RANDOM["Undecided"]):
            domain, problem, *_ = RANDOM["random_task"](seed)
            least = RANDOM["least_cost"](domain, problem)
            for planner in ("pyperplan", "exhaustive"):
                found = solve(domain, problem, planner=planner, optimal=True)
                assert found.status != "unsolvable" or least is None, seed
                assert not found.optimal or found.cost == pytest.approx(float(least)), seed
                claims += found.optimal or found.status == "unsolvable"
    assert claims > 80


@pytest.mark.parametrize("name", ["conditional", "doubling", "shortcut"])
def test_the_reported_tasks(shared, name):
    folder = shared / "wrong-by-default/solve"
    domain = read_domain((folder / f"{name}.pddl").read_text())
    best = solve(
        domain, read_problem((folder / "problem.pddl").read_text(), domain), planner="auto", optimal=True
    )
    assert (best.optimal, len(best.steps)) == (True, 21)
