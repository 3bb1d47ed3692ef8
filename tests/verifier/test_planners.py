"""Choosing among planners, optimality, and the processes that they run in."""

import os
import sys
from dataclasses import replace
from itertools import product

import pytest

from planproof.verifier import InputError, Step, check_plan, read_domain, read_problem, repair, solve
from planproof.verifier.grounding.budget import Deadline
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.planning import portfolio
from planproof.verifier.planning.external import planners as external
from planproof.verifier.planning.external.flat_types import flat_types
from planproof.verifier.planning.shorten import drop_needless


def needs(planner):
    reason = external.lacking(planner)
    return pytest.mark.skipif(reason is not None, reason=f"{planner}: {reason}")


def task(body, init, goal, rest="", needs=":adl :fluents :durative-actions"):
    domain = read_domain(f"(define (domain d) (:requirements {needs}) {body})")
    text = f"(define (problem p) (:domain d) (:init {init}) (:goal {goal}) {rest})"
    return domain, read_problem(text, domain)


TOLLS = task(
    """(:predicates (half) (there)) (:functions (total-cost))
    (:action fly :parameters () :effect (and (there) (increase (total-cost) 9)))
    (:action walk :parameters () :effect (half))
    (:action arrive :parameters () :precondition (half) :effect (and (there) (increase (total-cost) 1)))""",
    "(= (total-cost) 0)",
    "(there)",
    "(:metric minimize (total-cost))",
)
FAR = task(
    "(:functions (n)) (:action up :parameters () :effect (increase (n) 2))", "(= (n) 0)", "(>= (n) 40)"
)


def test_without_a_metric_optimal_means_fewest_steps():
    solution = solve(TOLLS[0], replace(TOLLS[1], metric=None), optimal=True)
    assert (solution.steps, solution.optimal) == ((Step("fly"),), True)


@pytest.mark.parametrize("planner", ["pyperplan", "tamer"])
def test_a_planner_that_ignores_costs_never_claims_the_optimum(planner):
    solution = solve(*TOLLS, planner=planner, optimal=True)
    assert (solution.status, solution.optimal) == ("unsupported", False)


def test_no_planner_claims_to_maximise():
    problem = replace(TOLLS[1], metric=TOLLS[1].metric._replace(direction="maximize"))
    assert solve(TOLLS[0], problem, planner="auto", optimal=True).status == "unsupported"


@needs("fast-downward")
def test_action_costs_go_to_fast_downward():
    solution = solve(*TOLLS, planner="auto", optimal=True)
    assert (solution.planner, solution.cost, solution.optimal) == ("fast-downward", 1, True)


@needs("enhsp")
def test_numbers_beyond_strips_go_to_enhsp():
    solution = solve(*FAR, planner="auto", time_limit=120)
    assert (solution.planner, len(solution.steps)) == ("enhsp", 20)


@needs("tamer")
def test_time_goes_to_tamer():
    body = """(:predicates (done)) (:durative-action bake :parameters () :duration (= ?duration 2.5)
      :condition (and) :effect (at end (done)))"""
    domain, problem = task(body, "", "(done)")
    assert solve(domain, problem).status == "unsupported"
    solution = solve(domain, problem, planner="auto", time_limit=120)
    assert (solution.planner, solution.plan.durations) == ("tamer", [2.5])
    assert check_plan(domain, problem, solution.plan).valid


def test_a_step_that_only_a_constraint_needs_is_not_dropped():
    body = "(:predicates (a) (b)) (:action seta :effect (a)) (:action setb :effect (b))"
    domain, problem = task(body, "", "(b)", "(:constraints (sometime (a)))")
    plan = (Step("seta"), Step("setb"))
    assert drop_needless(domain, problem, plan) == plan
    assert solve(domain, problem).steps in (plan, plan[::-1])


def test_what_is_missing_is_named(monkeypatch):
    monkeypatch.setattr(external, "find_spec", lambda name: None)
    assert ".[planners]" in solve(*FAR, planner="tamer").reason
    monkeypatch.setattr(external, "find_spec", lambda name: True)
    monkeypatch.setenv("PATH", "")
    assert "needs Java" in solve(*FAR, planner="enhsp").reason


def test_an_unknown_planner_is_refused():
    with pytest.raises(InputError, match="did you mean 'tamer'"):
        solve(*FAR, planner="tamre")


def test_a_planners_wrong_plan_is_withheld(monkeypatch):
    monkeypatch.setattr(portfolio, "external_plan", lambda *_: Plan((Step("up"),)))
    solution = solve(*FAR, planner="tamer")
    assert (solution.status, solution.steps) == ("gave-up", ())
    assert "failed validation" in solution.reason


def test_a_planners_children_end_with_it(tmp_path):
    child = "import time; time.sleep(20); print('survived')"
    parent = f"import subprocess, sys; subprocess.Popen([sys.executable, '-c', {child!r}])"
    reader, writer = os.pipe()
    assert external.run_group([sys.executable, "-c", parent], tmp_path, writer, Deadline(120)) == 0
    os.close(writer)
    with open(reader) as output:
        assert output.read() == ""


def test_flat_types_allow_the_same_steps():
    domain = read_domain("""(define (domain d) (:requirements :typing) (:types car van - vehicle vehicle town)
      (:predicates (loaded ?v - vehicle)) (:action load :parameters (?v - van) :effect (loaded ?v)))""")
    text = "(define (problem p) (:domain d) (:objects c - car v - van t - town) (:init) (:goal (and)))"
    flat = flat_types(domain, read_problem(text, domain))
    assert set(flat[0].types) == {"object", "vehicle", "town"}
    assert [name for name in "cvt" if check_plan(*flat, [Step("load", (name,))])] == ["v"]


@needs("fast-downward")
@pytest.mark.parametrize(("goal", "status"), [("(s)", "solved"), ("(and (p) (not (s)))", "unsolvable")])
def test_recursive_rules_go_to_fast_downward(goal, status):
    body = "(:predicates (p) (s)) (:derived (s) (or (p) (s))) (:action set :parameters () :effect (p))"
    solution = solve(*task(body, "", goal, needs=":adl :derived-predicates"), planner="auto", time_limit=120)
    assert (solution.planner, solution.status) == ("fast-downward", status)


SWITCHES = """(:predicates (a) (b) (c)) (:functions (unused))
  (:action seta :parameters () :precondition (preference late (b)) :effect (a))
  (:action setb :parameters () :effect (and (b) (not (a))))
  (:action setc :parameters () :precondition (a) :effect (and (c) (not (b))))"""


def constrained(constraints, goal="(b)"):
    return task(
        SWITCHES, "", goal, f"(:constraints {constraints})", ":adl :fluents :constraints :preferences"
    )


@pytest.mark.parametrize(
    "constraints",
    [
        "(at end (a))",
        "(sometime (c))",
        "(always (imply (b) (c)))",
        "(always (a))",
        "(sometime-before (b) (c))",
        "(sometime-before (not (a)) (c))",
        "(sometime-after (b) (c))",
        "(sometime-after (not (a)) (a))",
        "(and (sometime (c)) (at-most-once (a)))",
        "(and (sometime (c)) (at-most-once (not (a))))",
        "(and (sometime-before (c) (b)) (sometime (c)) (at-most-once (b)))",
    ],
)
def test_constraints_give_the_shortest_plan_that_trying_every_plan_gives(constraints):
    domain, problem = constrained(constraints)
    plans = (plan for n in range(6) for plan in product(map(Step, domain.actions), repeat=n))
    shortest = next((len(plan) for plan in plans if check_plan(domain, problem, plan).valid), None)
    solution = solve(domain, problem, optimal=True)
    assert (solution.status, len(solution.steps)) == ("solved" if shortest else "unsolvable", shortest or 0)


def test_constraints_range_over_objects_and_respect_the_allowed_steps():
    domain = read_domain("""(define (domain d) (:requirements :adl :constraints) (:predicates (on ?x))
      (:constraints (forall (?x) (sometime (on ?x)))) (:action set :parameters (?x) :effect (on ?x)))""")
    problem = read_problem("(define (problem p) (:domain d) (:objects x y) (:init) (:goal (on x)))", domain)
    assert sorted(map(str, solve(domain, problem).steps)) == ["(set x)", "(set y)"]
    assert solve(domain, problem, allow=lambda step: step.args == ("x",)).status == "unsolvable"


def test_a_constraint_on_an_unknown_fact_gives_no_false_proof():
    domain, problem = constrained("(and (sometime (a)) (at-most-once (c)))")
    problem = replace(problem, unknown=frozenset({("c",)}))
    assert check_plan(domain, problem, [Step("seta"), Step("setb")]).valid
    assert solve(domain, problem).status != "unsolvable"


@pytest.mark.parametrize("planner", [pytest.param(name, marks=needs(name)) for name in external.EXTERNAL])
def test_constraints_go_with_preferences_and_unused_fluents(planner):
    solution = solve(*constrained("(sometime-before (b) (c))"), planner=planner, time_limit=120)
    assert solution.status == "solved", solution.reason


@needs("fast-downward")
def test_constraints_keep_the_cheapest_plan():
    problem = replace(TOLLS[1], constraints=constrained("(always (and))")[1].constraints)
    solution = solve(TOLLS[0], problem, planner="fast-downward", optimal=True, time_limit=120)
    assert (solution.cost, solution.optimal) == (1, True)


def test_small_constrained_tasks_start_no_outside_planner(monkeypatch):
    monkeypatch.setattr(portfolio, "external_plan", lambda *_: pytest.fail("an outside planner ran"))
    assert repair(*constrained("(sometime-before (b) (c))"), [Step("setb")]).status == "repaired"
    refusal = repair(*constrained("(within 2 (c))"), [Step("setb")])
    assert refusal.status == "unsupported"
    assert "'within' constraints" in refusal.reason


def timed(duration, effect):
    body = f"""(:functions (n) (k) (unused)) (:durative-action go :parameters () :duration {duration}
      :condition (and) :effect (at end {effect}))"""
    return task(body, "(= (n) 1) (= (k) 3)", "(>= (n) 6)", needs=":fluents :durative-actions")


@needs("tamer")
@pytest.mark.parametrize(
    ("duration", "effect"),
    [("(= ?duration (k))", "(increase (n) (* 2 ?duration))"), ("(<= ?duration 4)", "(scale-up (n) 6)")],
)
def test_forms_that_unified_planning_lacks_are_rewritten(duration, effect):
    solution = solve(*timed(duration, effect), planner="tamer", time_limit=120)
    assert solution.status == "solved", solution.reason


@pytest.mark.parametrize(
    ("duration", "feature"),
    [
        ("(and (>= ?duration 1) (<= ?duration 4))", "in an effect when the duration can vary"),
        ("(= ?duration (n))", "in an effect when the duration can vary"),
        ("(at end (<= ?duration (n)))", "'at end' duration constraint"),
        ("(and (<= ?duration 4) (<= ?duration (k)))", "more bounds"),
    ],
)
def test_what_cannot_be_rewritten_is_named(duration, feature):
    solution = solve(*timed(duration, "(increase (n) ?duration)"), planner="tamer")
    assert solution.status == "unsupported"
    assert feature in solution.reason
    assert "'go'" in solution.reason


@needs("fast-downward")
def test_either_types_and_unused_requirements_are_no_obstacle():
    body = """(:types x y) (:constants o - x) (:predicates (a ?o - (either x y)))
      (:action set :parameters (?o - (either x y)) :effect (a ?o))"""
    domain, problem = task(body, "", "(a o)", needs=":typing :derived-predicates")
    assert solve(domain, problem, planner="fast-downward", time_limit=120).steps == (Step("set", ("o",)),)


@needs("tamer")
def test_a_type_without_objects_is_no_trouble():
    body = """(:types ghost) (:predicates (seen ?g - ghost) (done)) (:functions (age ?g - ghost))
      (:durative-action haunt :parameters (?g - ghost) :duration (= ?duration (age ?g))
        :effect (at end (seen ?g)))
      (:durative-action go :parameters () :duration (= ?duration 1) :effect (at end (done)))"""
    assert solve(*task(body, "", "(done)"), planner="tamer").steps == (Step("go"),)


def test_after_a_planners_crash_the_next_is_tried(monkeypatch):
    monkeypatch.setattr(external, "lacking", lambda _: None)
    monkeypatch.setattr(external, "run_group", lambda *_: 139)
    body = "(:predicates (done)) (:durative-action go :duration (= ?duration 1) :effect (at end (done)))"
    assert solve(*task(body, "", "(done)"), planner="tamer").reason == "it failed: exit status 139"
    assert solve(*task(body, "", "(done)"), planner="auto").planner == "sequential"
