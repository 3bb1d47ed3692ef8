"""PDDL3: trajectory constraints, preferences and metrics."""

from itertools import product

import pytest

from planproof.verifier import (
    InputError,
    Step,
    check_plan,
    read_domain,
    read_problem,
    validate,
    write_domain,
    write_problem,
)

LAMPS = """(define (domain lamps) (:requirements :adl :constraints :preferences)
  (:constants a b) (:predicates (lit ?x))
  {constraints}
  (:action on :parameters (?x) :precondition (forall (?y) (preference dark (not (lit ?y)))) :effect (lit ?x))
  (:action off :parameters (?x) :effect (not (lit ?x)))
  (:action both :effect (and (lit a) (lit b))))
"""
DOMAIN = read_domain(LAMPS.format(constraints=""))
STEPS = [Step("both"), *(Step(action, (lamp,)) for action in ("on", "off") for lamp in "ab")]

# Each operator as a formula over where (lit a) and (lit b) hold. State i has time i.
DEFINITIONS = {
    "(at end (lit a))": lambda a, b: a[-1],
    "(always (not (lit a)))": lambda a, b: not any(a),
    "(sometime (lit a))": lambda a, b: any(a),
    "(within 2 (lit a))": lambda a, b: any(a[:3]),
    "(at-most-once (lit a))": lambda a, b: sum(x and not y for x, y in zip(a, [0, *a], strict=False)) <= 1,
    "(sometime-after (lit a) (lit b))": lambda a, b: all(any(b[i:]) for i, x in enumerate(a) if x),
    "(sometime-before (lit a) (lit b))": lambda a, b: all(any(b[:i]) for i, x in enumerate(a) if x),
    "(always-within 1 (lit a) (lit b))": lambda a, b: all(any(b[i : i + 2]) for i, x in enumerate(a) if x),
    "(hold-during 1.5 3 (lit a))": lambda a, b: all(a[1:3] or a[-1:]),
    "(hold-after 2 (lit a))": lambda a, b: all(a[2:] or a[-1:]),
    "(forall (?x) (sometime (lit ?x)))": lambda a, b: any(a) and any(b),
}


def room(sections="", goal="(and)", domain=DOMAIN):
    return read_problem(f"(define (problem room) (:domain lamps) (:init) (:goal {goal}) {sections})", domain)


def lit(lamp, steps):
    truths = [False]
    for action, args in steps:
        truths.append(action != "off" if args in ((), (lamp,)) else truths[-1])
    return truths


@pytest.mark.parametrize("constraint", DEFINITIONS)
def test_each_operator_on_all_short_plans(constraint):
    strict = read_domain(LAMPS.format(constraints=f"(:constraints {constraint})"))
    hard, bare = room(f"(:constraints {constraint})"), room(domain=strict)
    soft = room(f"(:constraints (preference p {constraint})) (:metric minimize (is-violated p))")
    assert read_domain(write_domain(strict)) == strict
    assert read_problem(write_problem(soft), DOMAIN) == soft
    for steps in (steps for length in range(5) for steps in product(STEPS[: 5 - length // 4], repeat=length)):
        kept = bool(DEFINITIONS[constraint](lit("a", steps), lit("b", steps)))
        failure = None if kept else "constraint"
        assert check_plan(DOMAIN, hard, steps).failure == failure, steps
        assert check_plan(strict, bare, steps).failure == failure, steps
        assert check_plan(DOMAIN, soft, steps).cost == (not kept), steps


def test_time_stamps_are_the_times_of_the_states():
    problem = room("(:constraints (within 2 (lit a)))")
    assert validate(DOMAIN, problem, "0.5: (on b)\n1: (off b)\n1.5: (on a)").valid
    assert validate(DOMAIN, problem, "2.5: (on a)").failure == "constraint"


def test_the_goal_is_judged_before_the_constraints():
    assert validate(DOMAIN, room("(:constraints (always (lit a)))", "(lit b)"), "").failure == "goal"


def test_a_breach_names_its_witness_and_step():
    problem = room("(:constraints (forall (?x) (at-most-once (lit ?x))))")
    verdict = validate(DOMAIN, problem, "(on b)\n(off b)\n(both)")
    assert (verdict.step, verdict.findings[0].details["witness"]) == (3, {"?x": "b"})
    assert verdict.findings[0].message.splitlines() == [
        "constraint not met: (at-most-once (lit b))",
        "(lit b) becomes true a second time at time 3, after step 3, (both)",
    ]


def test_a_breach_names_the_literal_in_the_state_that_shows_it():
    problem = room("(:constraints (always (forall (?x) (not (lit ?x)))))")
    message = validate(DOMAIN, problem, "(on b)\n(off b)").findings[0].message
    assert message.splitlines()[-1] == "(lit b) is true, and must not be (for ?x = b)"


def test_preferences_count_once_for_each_object_and_each_step():
    goal = "(and (lit a) (forall (?x) (preference each (not (lit ?x)))) (preference (lit b))"
    goal += " (preference all (forall (?x) (not (lit ?x)))))"
    metric = "(+ (* 100 (is-violated each)) (* 10 (is-violated all)) (is-violated dark))"
    problem = room(f"(:metric minimize {metric})", goal)
    verdict = validate(DOMAIN, problem, "(on a)\n(on b)\n(on b)")
    assert verdict.cost == 213
    assert verdict.findings[0].details["violations"] == {"each": 2, "all": 1, "dark": 3}
    assert read_problem(write_problem(problem), DOMAIN) == problem


@pytest.mark.parametrize(
    ("sections", "code"),
    [
        ("(:metric minimize (is-violated drak))", "unknown-preference"),
        ("(:constraints (lit a))", "syntax"),
        ("(:constraints (within (lit a)))", "syntax"),
        ("(:constraints (always (lit ?x)))", "unbound-variable"),
        ("(:constraints (always (sometime (lit a))))", "unsupported"),
    ],
)
def test_refusals(sections, code):
    with pytest.raises(InputError) as caught:
        room(sections)
    assert caught.value.finding.kind == code


def test_an_exploding_constraint_is_refused():
    variables = " ".join(f"?x{n}" for n in range(40))
    problem = room(f"(:constraints (forall ({variables}) (sometime (lit ?x0))))")
    assert validate(DOMAIN, problem, "(both)").code == "too-much-work"
