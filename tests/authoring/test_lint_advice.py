"""Mistakes of people who are new to PDDL, or to time in it: lint says what to write."""

import pytest

from planproof import lint, validate

DOMAIN = """\
(define (domain yard)
  (:requirements :adl :fluents :durative-actions :duration-inequalities)
  (:types truck place)
  (:predicates (at ?t - truck ?p - place) (road ?a ?b - place) (washed ?t - truck))
  (:functions (fuel ?t - truck) (speed ?t - truck) (length ?a ?b - place))
  (:action wash
    :parameters (?t - truck ?p - place)
    :precondition (and (at ?t ?p) (>= (fuel ?t) 1))
    :effect (and (washed ?t) (decrease (fuel ?t) 1)))
  (:durative-action drive
    :parameters (?t - truck ?from ?to - place)
    :duration (= ?duration (/ (length ?from ?to) (speed ?t)))
    :condition (and (at start (at ?t ?from)) (over all (road ?from ?to)))
    :effect (and (at start (not (at ?t ?from))) (at end (at ?t ?to)))))
"""
PROBLEM = """\
(define (problem two)
  (:domain yard)
  (:objects van lorry - truck
            home shop - place)
  (:init (at van home) (at lorry home) (road home shop) (= (length home shop) 6)
         (= (fuel van) 4) (= (fuel lorry) 4) (= (speed van) 2) (= (speed lorry) 1))
  (:goal (and (washed van) (at van shop))))
"""
DURATION = "(= ?duration (/ (length ?from ?to) (speed ?t)))"


def edited(old, new):
    assert (DOMAIN + PROBLEM).count(old) == 1, old
    return DOMAIN.replace(old, new), PROBLEM.replace(old, new)


def findings(old, new):
    return lint(*edited(old, new)).findings


def test_the_sound_files_have_no_findings():
    assert lint(DOMAIN, PROBLEM).findings == ()


EFFECT, CONDITION, VALUE = "(decrease (fuel ?t) 1)", "(>= (fuel ?t) 1)", "(= (fuel van) 4)"
REWRITES = [
    (EFFECT, "(= (fuel ?t) 0)", "(assign (fuel ?t) 0)"),
    (EFFECT, "(= (fuel ?t) (- (fuel ?t) 1))", EFFECT),
    (EFFECT, "((fuel ?t) = (fuel ?t) - 1)", EFFECT),
    (EFFECT, "(-= (fuel ?t) 1)", EFFECT),
    (EFFECT, "(- (fuel ?t) 1)", EFFECT),
    (EFFECT, "(fuel ?t 0)", "(assign (fuel ?t) 0)"),
    (EFFECT, "(decrease (fuel ?t) ((speed ?t) * 2))", "(decrease (fuel ?t) (* (speed ?t) 2))"),
    (EFFECT, "(decrease (fuel ?t) 1 + 2 * (speed ?t))", "(decrease (fuel ?t) (+ 1 (* 2 (speed ?t))))"),
    (EFFECT, "(not (and (at ?t ?p) (road ?p ?p)))", "(and (not (at ?t ?p)) (not (road ?p ?p)))"),
    (EFFECT, "(imply (road ?p ?p) (not (at ?t ?p)))", "(when (road ?p ?p) (not (at ?t ?p)))"),
    (CONDITION, "((fuel ?t) >= 1)", CONDITION),
    (CONDITION, "(fuel ?t >= 1)", CONDITION),
    (CONDITION, "(>= (fuel ?t) 8 - 2 - 3)", "(>= (fuel ?t) (- (- 8 2) 3))"),
    (CONDITION, "(!= (fuel ?t) 0)", "(not (= (fuel ?t) 0))"),
    (CONDITION, "(?t != ?p)", "(not (= ?t ?p))"),
    (CONDITION, "(== (fuel ?t) 4)", "(= (fuel ?t) 4)"),
    (CONDITION, "((washed ?t) or (at ?t ?p))", "(or (washed ?t) (at ?t ?p))"),
    (VALUE, "(fuel van 4)", VALUE),
    (VALUE, "(= fuel van 4)", VALUE),
    (VALUE, "(= (fuel van 4))", VALUE),
    (VALUE, "(assign (fuel van) 4)", VALUE),
    (VALUE, "((fuel van) = 4)", VALUE),
    ("(washed van)", "(when (at van shop) (washed van))", "(imply (at van shop) (washed van))"),
    (DURATION, "(= ?duration (length ?from ?to) / (speed ?t))", DURATION),
    (DURATION, "5", "(= ?duration 5)"),
    (DURATION, "(?duration = (length ?from ?to) / (speed ?t))", DURATION),
]


@pytest.mark.parametrize(("old", "wrong", "right"), REWRITES)
def test_a_habit_gets_the_pddl_that_was_meant(old, wrong, right):
    errors = [each for each in findings(old, wrong) if each.severity == "error"]
    assert [each.fix for each in errors] == [f"write {right}"]
    at = errors[0].position
    assert at.text[at.column - 1 :].startswith(wrong)
    assert lint(*edited(old, right))
    assert validate(*edited(old, wrong), "").findings[0].fix == f"write {right}"


@pytest.mark.parametrize(
    ("old", "wrong", "fix"),
    [
        (EFFECT, "(or (washed ?t) (at ?t ?p))", "an action for each outcome"),
        (EFFECT, "(exists (?q - place) (at ?t ?q))", "make the variable a parameter"),
        (EFFECT, "(> (fuel ?t) 0)", "move it to :precondition"),
        (CONDITION, "(increase (fuel ?t) 1)", "move it to :effect"),
        (CONDITION, "(fuel ?t)", "(> (fuel ?t) 0)"),
        (VALUE, "(fuel van)", "(= (fuel van) 0)"),
        (VALUE, "(forall (?t - truck) (washed ?t))", "list each fact"),
    ],
)
def test_what_has_no_one_rewrite_gets_the_way_out(old, wrong, fix):
    (error,) = [each for each in findings(old, wrong) if each.severity == "error"]
    assert fix in error.fix


@pytest.mark.parametrize("comment", ["// the trucks (both)", "# the trucks", "/* the\ntrucks */"])
def test_another_languages_comment_is_one_error_and_never_objects(comment):
    (error,) = findings("lorry - truck", f"lorry - truck {comment}")
    assert (error.position.line, error.position.column) == (3, 31)
    assert "';'" in error.fix
    assert validate(*edited("lorry - truck", f"lorry - truck {comment}"), "").verdict == "error"


def test_slashes_in_a_comment_or_an_address_are_no_mistake():
    assert findings("lorry - truck", "lorry - truck ; see http://x // and # y") == ()
    assert lint(DOMAIN, PROBLEM.replace("shop", "http://shop"))


def test_a_forgotten_type_is_one_error_where_it_belongs():
    (error,) = findings("lorry - truck", "lorry")
    assert error.message.startswith("'- truck' is missing after 'van', 'lorry'")
    assert (error.position.line, error.fix) == (3, "write 'lorry - truck'")
    (error,) = findings("van lorry - truck", "lorry - truck van van2")
    assert error.fix == "write 'van2 - truck'"
    (error,) = findings("shop - place)", "shop)")
    assert error.fix == "write 'shop - place'"
    (error,) = findings("(?t - truck ?p - place)", "(?t ?p - place)")
    assert error.fix == "write '?t - truck'"


def test_names_betray_a_forgotten_type_that_no_use_shows():
    problem = "(define (problem p) (:domain yard) (:objects {} home - place) (:init) (:goal (and)))"
    kinds = [each.kind for each in lint(DOMAIN, problem.format("truck1 truck2")).findings]
    assert "missing-type" in kinds
    kinds = [each.kind for each in lint(DOMAIN, problem.format("van - truck truck-stop")).findings]
    assert "missing-type" not in kinds


@pytest.mark.parametrize(
    ("value", "fluent"),
    [
        ("(= (speed lorry) 1)", "(speed lorry)"),
        ("(= (length home shop) 6)", "(length home shop)"),
        ("(= (fuel lorry) 4)", "(fuel lorry)"),
    ],
)
def test_an_unset_fluent_is_named(value, fluent):
    (unset,) = [each for each in findings(value, "") if each.kind == "unset-fluent"]
    assert fluent in unset.message and unset.fix == f"add (= {fluent} NUMBER) to :init"


def test_a_duration_with_no_value_puts_the_goal_out_of_reach():
    kinds = {each.kind for each in findings("(= (speed van) 2)", "")}
    assert kinds == {"unset-fluent", "unreachable-goal"}


@pytest.mark.parametrize(
    ("duration", "kinds"),
    [
        ("(and (>= ?duration 5) (<= ?duration 2))", {"contradictory-duration"}),
        ("(and (= ?duration 5) (< ?duration 5))", {"contradictory-duration"}),
        ("(and (>= ?duration (* 2 3)) (<= ?duration 5))", {"contradictory-duration"}),
        ("(<= ?duration -1)", {"contradictory-duration"}),
        ("(and (>= ?duration (length ?from ?to)) (<= ?duration (speed ?t)))", {"never-runs"}),
        ("(and (>= ?duration (speed ?t)) (<= ?duration (length ?from ?to)))", set()),
        ("(and (>= ?duration 2) (<= ?duration 2))", set()),
    ],
)
def test_duration_bounds_that_cannot_both_hold(duration, kinds):
    found = {each.kind for each in findings(DURATION, duration)}
    assert found - {"unused-function", "unreachable-goal"} == kinds


@pytest.mark.parametrize(
    ("effect", "is_broken"),
    [
        ("(at start (not (road ?from ?to)))", True),
        ("(at start (forall (?p - place) (not (road ?from ?p))))", True),
        ("(at end (not (road ?from ?to)))", False),
        ("(at start (not (road ?to ?from)))", False),
        ("(at start (when (washed ?t) (not (road ?from ?to))))", False),
    ],
)
def test_an_action_that_deletes_its_own_over_all_condition(effect, is_broken):
    old = "(at end (at ?t ?to))"
    kinds = [each.kind for each in findings(old, f"{old} {effect}")]
    assert kinds == ["broken-over-all"] * is_broken
    verdict = validate(*edited(old, f"{old} {effect}"), "0: (drive lorry home shop) [6]")
    assert (verdict.failure != "goal") == is_broken
