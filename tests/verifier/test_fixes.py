"""The kind of mistake, and the fix that goes with it."""

import random
from dataclasses import replace

import pytest

from planproof.verifier import Step, check_plan, read_condition, validate

MUG, PEN = ["(take mug desk)", "(put mug top)"], ["(take pen desk)", "(put pen top)"]


@pytest.mark.parametrize(
    ("plan", "mistake", "fix"),
    [
        ([MUG[0], *PEN], "missing-step", "insert (put mug top) before step 2"),
        ([MUG[1], *PEN], "missing-step", "insert (take mug desk) before step 1"),
        ([MUG[1], MUG[0], *PEN], "wrong-order", "move step 2 before step 1"),
        ([MUG[0], *MUG, *PEN], "repeated-step", "remove step 2"),
        ([*MUG, "(drop mug)", *PEN], "needless-step", "remove step 3"),
        (["(take mug top)", MUG[1], *PEN], "wrong-arguments", "replace step 1 with (take mug desk)"),
        (["(take desk mug)"], "wrong-arguments", "swap the arguments: (take mug desk)"),
        (["(tak mug desk)"], "unknown-name", "did you mean 'take'?"),
        (MUG, "missing-step", "insert (take pen desk) (put pen top) at the end"),
    ],
)
def test_a_mistake_is_named_and_put_right(domain, problem, plan, mistake, fix):
    finding = validate(domain, problem, plan).findings[0]
    assert (finding.details["mistake"], finding.fix) == (mistake, fix)


ROADS = """(define (domain roads) (:requirements :adl :fluents)
  (:predicates (at ?p) (road ?a ?b) (locked)) (:functions (fuel))
  (:action go :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b) (not (locked)) (> (fuel) 0))
    :effect (and (at ?b) (not (at ?a)) (decrease (fuel) 1)))
  (:action unlock :effect (not (locked)))
  (:action refuel :effect (increase (fuel) 1)))"""


@pytest.mark.parametrize(
    ("init", "plan", "mistake", "fix"),
    [
        ("(= (fuel) 1)", "(go b a)", "wrong-arguments", "swap the arguments of step 1: (go a b)"),
        ("(= (fuel) 1) (locked)", "(go a b)", "missing-step", "insert (unlock) before step 1"),
        ("(= (fuel) 0)", "(go a b)", "missing-step", "insert (refuel) before step 1"),
        ("(= (fuel) 0) (locked)", "(go a b)", "missing-step", "insert (unlock) (refuel) before step 1"),
        ("(= (fuel) 1)", "(go a c)", "impossible", None),
    ],
)
def test_fixes_beyond_positive_facts(init, plan, mistake, fix):
    problem = f"""(define (problem p) (:domain roads) (:objects a b c)
        (:init (at a) (road a b) {init}) (:goal (at b)))"""
    finding = validate(ROADS, problem, plan).findings[0]
    assert (finding.details["mistake"], finding.fix) == (mistake, fix)


def test_a_fix_follows_a_derived_predicate(domain, problem):
    goal = read_condition("(bare desk)", domain, problem.objects)
    verdict = validate(domain, replace(problem, goal=goal), MUG)
    assert verdict.findings[0].fix == "insert (take pen desk) at the end"


def test_a_fix_in_a_long_plan_claims_only_what_was_run(domain, problem):
    idling = ["(take pen desk)", "(put pen desk)"] * 100
    [finding] = validate(domain, problem, [*idling, MUG[1], *idling, *PEN]).findings
    assert finding.fix == "insert (take mug desk) before step 201"
    assert finding.details["edit"]["reaches_goal"] is False


def edited(steps, edit):
    words = [text[1:-1].split() for text in edit["insert"]]
    new = [Step(action, tuple(args)) for action, *args in words]
    result = []
    for number, step in enumerate(steps, 1):
        result += new * (number == edit["before"]) + [step] * (number != edit["remove"])
    return result + new * (edit["before"] is None)


def test_an_edit_reaches_the_goal_exactly_when_it_says_so(domain, problem):
    chance = random.Random(0)
    steps = [Step(a, (i, p)) for a in ("take", "put") for i in ("mug", "pen") for p in ("desk", "top")]
    claims = set()
    for _ in range(400):
        plan = [steps[0], steps[5], steps[2], steps[7]]
        for _ in range(chance.randint(1, 2)):
            step = plan.pop(chance.randrange(len(plan))) if chance.random() < 0.6 else chance.choice(steps)
            if chance.random() < 0.7:
                plan.insert(chance.randint(0, len(plan)), step)
        verdict = check_plan(domain, problem, plan)
        if not verdict.valid and (edit := verdict.findings[0].details["edit"]):
            assert check_plan(domain, problem, edited(plan, edit)).valid == edit["reaches_goal"], plan
            claims.add(edit["reaches_goal"])
    assert claims == {True, False}
