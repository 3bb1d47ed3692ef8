"""Trimming: what goes, what it is called, and that the links which decide it are sound."""

import random
from dataclasses import replace

import pytest

from planproof.verifier import Step, check_plan, read_domain, read_plan, read_problem, state_after
from planproof.verifier.explanation.causal_links import causal_links, serving
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.trim import trim

MUG, PEN = "(take mug desk) (put mug top)", "(take pen desk) (put pen top)"
LAMPS = """(define (domain lamps) (:requirements :adl :fluents :derived-predicates)
  (:constants a b c)
  (:predicates (on ?x) (armed) (rung) (dark) (wired ?x ?y) (live ?x))
  (:functions (charge) (spare) (total-cost))
  (:derived (dark) (not (exists (?x) (on ?x))))
  (:derived (live ?x) (or (on ?x) (exists (?y) (and (wired ?y ?x) (live ?y)))))
  (:action light :parameters (?x) :effect (and (on ?x) (increase (total-cost) 1)))
  (:action dim :parameters (?x) :effect (and (not (on ?x)) (increase (total-cost) 1)))
  (:action wire :parameters (?x ?y) :precondition (not (live ?y)) :effect (wired ?x ?y))
  (:action arm :precondition (dark) :effect (armed))
  (:action disarm :effect (not (armed)))
  (:action wind :effect (and (increase (charge) 1) (when (armed) (rung))))
  (:action save :effect (assign (spare) (charge)))
  (:action use :precondition (>= (charge) 2)
    :effect (and (decrease (charge) 2) (increase (spare) 1) (on c))))"""


def lamps(goal, init="", more=""):
    domain = read_domain(LAMPS)
    text = f"(define (problem p) (:domain lamps) (:init (= (charge) 0) {init}) (:goal {goal}) {more})"
    return domain, read_problem(text, domain)


def trimmed(domain, problem, text, **options):
    return trim(domain, problem, read_plan(text, domain, {**domain.constants, **problem.objects}), **options)


def kinds(steps):
    return {step.number: step.kind for step in steps}


@pytest.mark.parametrize(
    ("plan", "removed"),
    [
        (f"{MUG} {PEN}", {}),
        (f"(take mug desk) (put mug desk) {MUG} {PEN}", {1: "recovery", 2: "recovery"}),
        (
            f"(take mug desk) (put mug floor) (take mug floor) (put mug top) {PEN}",
            {2: "recovery", 3: "recovery"},
        ),
    ],
)
def test_undo_and_retry(domain, problem, plan, removed):
    assert kinds(trimmed(domain, problem, plan).removed) == removed
    result = trimmed(domain, problem, plan, keep_recoveries=True)
    assert (result.removed, kinds(result.kept), len(result.steps)) == ((), removed, plan.count("("))


@pytest.mark.parametrize(
    ("goal", "init", "plan", "removed"),
    [
        ("(on a)", "", "(light b) (light a) (light a)", {1: "unused", 3: "idle"}),
        ("(on a)", "", "(light b) (light a) (dim b)", {1: "detour", 3: "detour"}),
        ("(on a)", "", "(light a) (wind) (dim a) (light a)", {2: "unused", 3: "recovery", 4: "recovery"}),
        ("(armed)", "(on a)", "(dim a) (wind) (arm)", {2: "unused"}),
        ("(and (not (rung)) (> (charge) 0))", "(armed)", "(disarm) (wind)", {}),
        ("(on c)", "", "(save) (wind) (light a) (wind) (use)", {3: "unused"}),
        ("(>= (charge) 1)", "", "(wind) (wind)", {1: "unused"}),
        ("(live b)", "", "(wire a b) (light a) (light c)", {3: "unused"}),
    ],
)
def test_every_kind_of_dependency(goal, init, plan, removed):
    assert kinds(trimmed(*lamps(goal, init), plan).removed) == removed


def test_keeping_recoveries_still_removes_the_rest():
    result = trimmed(*lamps("(on a)"), "(light a) (dim a) (wind) (light a)", keep_recoveries=True)
    assert (kinds(result.removed), kinds(result.kept)) == ({3: "unused"}, {1: "recovery", 2: "recovery"})


def test_linked_steps_alone_make_a_valid_plan():
    chance = random.Random(0)
    steps = [Step(name) for name in ("arm", "disarm", "wind", "wind", "save", "use")]
    steps += [Step(name, (x,)) for name in ("light", "dim") for x in "abc"]
    steps += [Step("wire", pair) for pair in (("a", "b"), ("b", "c"))]
    goals = ["(rung)", "(not (rung))", "(live c)", "(dark)", "(> (spare) 1)", "(or (armed) (= (charge) 1))"]
    tasks = [lamps(goal) for goal in goals]
    shortened = 0
    for _ in range(300):
        domain, problem = chance.choice(tasks)
        now, plan = replace(problem, goal=lamps("()")[1].goal), []
        for step in chance.choices(steps, k=14):
            if check_plan(domain, now, [step]).valid:
                now, plan = state_after(domain, now, [step]), [*plan, step]
        if check_plan(domain, problem, plan).valid:
            task = PlanningTask(domain, problem)
            useful = serving(causal_links(task, task.ground_all(plan)), [len(plan)])
            assert check_plan(domain, problem, [s for at, s in enumerate(plan) if at in useful]).valid, plan
            for keep in (False, True):
                result = trim(domain, problem, plan, keep_recoveries=keep)
                assert result.findings == ()
                shortened += bool(result.removed)
    assert shortened > 50


def test_an_invalid_plan_is_not_trimmed(domain, problem):
    result = trimmed(domain, problem, MUG)
    assert (result.status, result.steps, result.findings[0].kind) == ("invalid", (), "goal")


def test_a_worse_metric_is_pointed_out():
    result = trimmed(*lamps("(on a)", more="(:metric maximize (charge))"), "(wind) (light a)")
    assert [finding.kind for finding in result.findings] == ["metric-worse"]


@pytest.mark.parametrize(
    ("parts", "feature"),
    [
        ({"more": "(:constraints (sometime (on b)))"}, "trajectory constraints"),
        ({"more": "(:constraints (preference p (sometime (on b))))"}, "preferences"),
    ],
)
def test_what_cannot_be_analysed_is_named(parts, feature):
    result = trimmed(*lamps("(on a)", **parts), "(light b) (light a)")
    assert result.status == "unsupported"
    assert feature in result.findings[0].message
