"""Durative actions and timed literals."""

import subprocess
import sys

import pytest

from planproof.verifier import InputError, read_domain, read_problem, validate, write_domain, write_problem

KITCHEN = """(define (domain kitchen)
  (:requirements :adl :fluents :duration-inequalities :timed-initial-literals
                 :preferences :derived-predicates)
  (:types pot)
  (:predicates (power) (lid ?p - pot) (done ?p - pot) (tender ?p - pot) (covered))
  (:functions (minutes ?p - pot) (bill))
  (:derived (covered) (exists (?p - pot) (lid ?p)))
  (:durative-action boil :parameters (?p - pot)
    :duration (= ?duration (minutes ?p))
    :condition (and (at start (not (done ?p))) (over all (power)) (preference calm (over all (lid ?p))))
    :effect (and (at end (done ?p)) (at end (increase (bill) (* 2 ?duration)))
                 (when (and (at start (lid ?p)) (over all (lid ?p))) (at end (tender ?p)))))
  (:durative-action rest :parameters (?p - pot)
    :duration (and (>= ?duration 0) (at end (<= ?duration (bill))))
    :condition (at end (done ?p)) :effect ())
  (:action cover :parameters (?p - pot) :effect (lid ?p))
  (:action uncover :parameters (?p - pot) :effect (not (lid ?p)))
  (:action admire :precondition (covered))
  (:action pay :effect (assign (bill) 0))
  (:action cut :effect (not (power))))
"""
DOMAIN = read_domain(KITCHEN)


def dinner(goal="(done a)", init="", metric="(total-time)"):
    return read_problem(
        f"""(define (problem dinner) (:domain kitchen) (:objects a b c - pot)
          (:init (power) (= (minutes a) 5) (= (minutes b) 5) (= (bill) 0) {init})
          (:goal {goal}) (:metric minimize {metric}))""",
        DOMAIN,
    )


def outcome(plan, problem=None, **options):
    verdict = validate(DOMAIN, problem or dinner(), plan.replace("; ", "\n"), **options)
    return verdict.cost if verdict.valid else (verdict.failure, verdict.step)


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ("1.5: (boil a) [5]", 6.5),
        ("0: (boil a) [5.0001]", 5.0001),
        ("0: (boil a) [5.0002]", ("precondition", 1)),
        ("0: (boil c) [5]", ("precondition", 1)),
        ("0: (boil a)", ("malformed", 1)),
        ("(boil a)", ("malformed", 1)),
        ("0: (boil a) [4]; 1: (boil a b) [5]", ("malformed", 2)),
        ("0: (boil b) [5]", ("goal", None)),
        # `over all` leaves out both ends.
        ("0: (boil a) [5]; 5: (cut)", 5),
        ("4.9: (cut); 0: (boil a) [5]", ("precondition", 2)),
        ("0: (boil a) [5]; 0: (cut)", ("precondition", 1)),
        # An effect can be relied on one tolerance later.
        ("0: (boil a) [5]; 4: (rest a) [1]", ("precondition", 2)),
        ("0: (boil a) [5]; 4.00005: (rest a) [1]", ("precondition", 2)),
        ("0: (boil a) [5]; 4.0001: (rest a) [1]", 5.0001),
        ("0: (boil a) [5]; 6: (rest a) [11]", ("precondition", 2)),
        ("0: (boil a) [5]; 6: (rest a) [0]", 6),
        # Increases commute; an assignment commutes with nothing.
        ("0: (boil a) [5]; 0: (boil b) [5]", 5),
        ("0: (boil a) [5]; 5: (pay)", ("precondition", 2)),
        ("0: (boil a) [5]; 1: (cover b); 1: (cover b)", 5),
        ("0: (boil a) [5]; 1: (cover b); 1: (uncover b)", ("precondition", 3)),
        # Reading a derived fact, a quantified one or an effect's condition is reading all the same.
        ("0: (boil a) [5]; 1: (cover b); 2: (admire); 2: (cover c)", ("precondition", 3)),
        ("0: (boil a) [5]; 0: (cover a)", ("precondition", 1)),
    ],
)
def test_plans(plan, expected):
    assert outcome(plan) == expected


def test_tolerance_widens_both_durations_and_simultaneity():
    assert outcome("0: (boil a) [5.01]", tolerance=0.01) == 5.01
    assert outcome("0: (boil a) [5]; 4.005: (rest a) [1]", tolerance=0.01) == ("precondition", 2)
    assert outcome("0: (boil a) [5]; 5: (pay)", tolerance=0) == ("precondition", 2)


@pytest.mark.parametrize(
    ("plan", "tender"),
    [
        ("0: (cover a); 1: (boil a) [5]", True),
        ("0: (cover a); 1: (boil a) [5]; 6: (uncover a)", True),
        ("2: (cover a); 1: (boil a) [5]", False),
        ("0: (cover a); 1: (boil a) [5]; 2: (uncover a); 3: (cover a)", False),
    ],
)
def test_effects_and_preferences_remember_the_whole_step(plan, tender):
    assert outcome(plan, dinner("(tender a)")) == (6 if tender else ("goal", None))
    assert outcome(plan, dinner(metric="(+ (bill) (is-violated calm))")) == (10 if tender else 11)


@pytest.mark.parametrize(
    ("literals", "expected"),
    [
        ("(at 5 (not (power)))", 5),
        ("(at 4 (not (power)))", ("precondition", 1)),
        ("(at 9 (lid b))", 5),
        ("(at 9 (not (done a)))", ("goal", None)),
        ("(at 5 (not (done a)))", ("precondition", 1)),
        ("(at 0 (= (minutes a) 6))", ("precondition", 1)),
    ],
)
def test_timed_literals(literals, expected):
    assert outcome("0: (boil a) [5]", dinner(init=literals)) == expected


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        (
            "0: (boil a) [5]\n2: (cut)",
            "step 1 cannot go on at time 2: (boil a)\nover all, (power) is false\n"
            "step 2, (cut), made it false at time 2",
        ),
        (
            "0: (boil a) [5]\n5: (pay)",
            "step 2 cannot run at time 5: (pay)\n"
            "it sets (bill), and the end of step 1, (boil a), adds to it at time 5",
        ),
        (
            "0: (boil a) [4]",
            "step 1 cannot run at time 0: (boil a)\nit lasts 4, but must last 5, the value of (minutes a)",
        ),
        (
            "0: (boil a) [5]\n1: (rest a) [1]",
            "step 2 cannot end at time 2: (rest a)\nat end, (done a) is false\n"
            "the end of step 1, (boil a), sees to that only at time 5",
        ),
    ],
)
def test_a_failure_names_the_literal_the_time_and_the_other_step(plan, message):
    assert validate(DOMAIN, dinner(), plan).findings[0].message == message


def test_plain_steps_with_one_time_stamp_must_not_interfere(domain, problem):
    verdict = validate(domain, problem, "0: (take mug desk)\n0: (take pen desk)")
    assert (verdict.failure, verdict.findings[0].details["literal"]) == ("precondition", "(free)")


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("(at end (done ?p)) (at", "(increase (bill) (+ #t 2)) (at", "not-continuous"),
        ("(at end (done ?p)) (at", "(done ?p) (at", "syntax"),
        ("(over all (power))", "(power)", "syntax"),
        ("(at end (tender ?p))", "(at start (tender ?p))", "syntax"),
        (":duration (= ?duration (minutes ?p))", "", "missing-section"),
        ("(= ?duration (minutes ?p))", "(= ?time 3)", "syntax"),
        ("(:action cut", "(:action boil", "duplicate-name"),
        ("(:action cut", "(:process cut", "not-continuous"),
    ],
)
def test_refusals(old, new, code):
    with pytest.raises(InputError) as caught:
        read_domain(KITCHEN.replace(old, new))
    assert caught.value.finding.kind == code


def test_timed_literals_must_not_contradict():
    with pytest.raises(InputError, match="contradicts"):
        dinner(init="(at 1 (lid a)) (at 1 (not (lid a)))")


def test_writing_then_reading_changes_nothing():
    problem = dinner(init="(at 1.5 (not (power))) (at 2 (= (bill) 3))")
    assert DOMAIN.warnings == problem.warnings == ()
    assert read_domain(write_domain(DOMAIN)) == DOMAIN
    assert read_problem(write_problem(problem), DOMAIN) == problem


def test_a_classical_validation_loads_nothing_temporal(domain_text, problem_text):
    program = (
        "import sys; from planproof.verifier import read_domain, read_problem, validate;"
        "domain = read_domain(sys.argv[1]);"
        "validate(domain, read_problem(sys.argv[2], domain), '(take mug desk)'); print(*sys.modules)"
    )
    command = [sys.executable, "-c", program, domain_text, problem_text]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "planproof.verifier.validation.check" in loaded
    assert [name for name in loaded if name.endswith(("durative", "constraints", "timeline"))] == []
