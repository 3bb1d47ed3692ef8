"""Verdicts, their explanations, and the corner cases of the semantics."""

from dataclasses import replace

import pytest

from planproof.verifier import (
    InputError,
    Step,
    check_plan,
    holds,
    read_condition,
    render,
    state_after,
    unmet,
    validate,
)

TAKE, PUT, DROP = Step("take", ("mug", "desk")), Step("put", ("mug", "top")), Step("drop", ("mug",))


def test_a_failure_names_the_literal_and_the_step_that_caused_it(domain, problem):
    verdict = validate(domain, problem, "; start\n(take mug desk)\n(take pen desk)")
    assert (verdict.failure, verdict.step, bool(verdict)) == ("precondition", 2, False)
    assert render(verdict.findings[0]).splitlines() == [
        "<plan>:3: step 2 cannot run: (take pen desk)",
        "  (free) is false",
        "  step 1, (take mug desk), made it false",
        "  fix: insert (put mug top) before step 2",
    ]


def test_a_comparison_shows_its_values(domain, problem):
    full = replace(problem, values={**problem.values, ("room", "top"): 0.5})
    [finding] = check_plan(domain, full, [TAKE, PUT]).findings
    assert finding.details["unmet"][0]["values"] == {"(room top)": 0.5}
    assert "(room top) is 0.5" in finding.message


def test_a_goal_that_was_undone_names_its_witness_and_culprit(domain, problem):
    verdict = check_plan(domain, problem, [TAKE, PUT, Step("take", ("mug", "top")), DROP])
    found = [(f.details["literal"], f.details["witness"], f.details["caused_by"]) for f in verdict.findings]
    assert found == [("(at mug top)", {"?i": "mug"}, 3), ("(at pen top)", {"?i": "pen"}, None)]


@pytest.mark.parametrize(
    ("step", "kind", "fix"),
    [
        ("(tkae mug desk)", "unknown-action", "did you mean 'take'?"),
        ("(take mugs desk)", "unknown-object", "did you mean 'mug'?"),
        ("(drop)", "wrong-arity", "the action is (drop ?i - item)"),
        ("(drop mug top)", "wrong-arity", "the action is (drop ?i - item)"),
        ("(drop desk)", "wrong-type", "the action is (drop ?i - item)"),
    ],
)
def test_a_malformed_step_is_found_before_anything_runs(domain, problem, step, kind, fix):
    verdict = validate(domain, problem, ["(put mug top)", step])
    assert (verdict.failure, verdict.step) == ("malformed", 2)
    assert (verdict.findings[0].kind, verdict.findings[0].fix) == (kind, fix)


def test_state_after_is_the_problem_that_is_left(domain, problem):
    after = state_after(domain, problem, [TAKE, PUT])
    assert after.init == problem.init - {("at", "mug", "desk")} | {("at", "mug", "top")}
    assert after.values["room", "top"] == 1
    assert [finding.details["literal"] for finding in unmet(domain, after)] == ["(at pen top)"]
    with pytest.raises(InputError, match="step 1 cannot run"):
        state_after(domain, problem, [PUT])


@pytest.mark.parametrize(
    ("condition", "truth"),
    [
        ("(at pen top)", None),
        ("(not (at pen top))", None),
        ("(or (at pen top) (not (at pen top)))", None),
        ("(or (at pen top) (free))", True),
        ("(and (at pen top) (not (free)))", False),
        ("(bare top)", None),
        ("(not (bare top))", None),
        ("(bare floor)", True),
        ("(forall (?i - item) (at ?i top))", False),
        ("(> (room floor) 0)", None),
    ],
)
def test_unknown_is_neither_true_nor_false(domain, problem, condition, truth):
    unsure = replace(problem, unknown=frozenset({("at", "pen", "top"), ("room", "floor")}))
    assert holds(domain, unsure, read_condition(condition, domain, problem.objects)) is truth


def test_an_unknown_precondition_stops_a_step(domain, problem):
    verdict = check_plan(domain, replace(problem, unknown=frozenset({("free",)})), [TAKE])
    assert "(free) is unknown" in verdict.findings[0].message


def test_effects_settle_facts_unless_their_condition_is_unknown(domain, problem):
    unsure = replace(problem, unknown=frozenset({("at", "mug", "floor"), ("fragile", "mug")}))
    assert state_after(domain, unsure, [TAKE, DROP]).unknown == {("fragile", "mug"), ("broken", "mug")}


def one_step(precondition="()", effect="()", init="", goal="()", metric=""):
    domain = f"""(define (domain d) (:requirements :adl :fluents) (:predicates (p))
        (:functions (x) (y) (total-cost))
        (:action a :precondition {precondition} :effect {effect}))"""
    return validate(domain, f"(define (problem p) (:domain d) (:init {init}) (:goal {goal}) {metric})", "(a)")


@pytest.mark.parametrize(
    ("parts", "failure"),
    [
        ({"precondition": "(= (+ 0.1 0.2) 0.3)"}, None),
        ({"precondition": "(= (* (/ 1 3) 3) 1)"}, None),
        ({"precondition": "(> (x) 0)"}, "precondition"),
        ({"precondition": "(not (> (x) 0))"}, "precondition"),
        ({"precondition": "(not (> (/ 1 0) 0))"}, "precondition"),
        ({"precondition": "(or (> (x) 0) (not (p)))"}, None),
        ({"effect": "(increase (x) 1)"}, "precondition"),
        ({"effect": "(assign (x) 1)", "goal": "(= (x) 1)"}, None),
        ({"effect": "(when (not (> (x) 0)) (p))", "goal": "(p)"}, "goal"),
        (
            {"effect": "(and (increase (x) 3) (decrease (x) 1))", "init": "(= (x) 0)", "goal": "(= (x) 2)"},
            None,
        ),
        ({"effect": "(and (assign (x) 1) (assign (x) 2))"}, "precondition"),
        ({"effect": "(and (assign (x) 1) (increase (x) 2))", "init": "(= (x) 0)"}, "precondition"),
        (
            {
                "effect": "(and (scale-up (x) 3) (assign (y) (x)))",
                "init": "(= (x) 2)",
                "goal": "(= (x) (* 3 (y)))",
            },
            None,
        ),
    ],
)
def test_numbers(parts, failure):
    verdict = one_step(**parts)
    assert (verdict.failure, verdict.valid) == (failure, failure is None)
    assert failure != "precondition" or "\n" in verdict.findings[0].message


@pytest.mark.parametrize(
    ("metric", "cost"),
    [
        ("", 1),
        ("(total-cost)", 2.5),
        ("(+ (total-time) (* 2 (total-cost)))", 6),
        ("total-time", 1),
        ("(x)", None),
    ],
)
def test_cost(metric, cost):
    verdict = one_step(effect="(increase (total-cost) 2.5)", metric=metric and f"(:metric minimize {metric})")
    assert (verdict.valid, verdict.cost) == (True, cost)


def test_a_long_recursive_derivation_needs_no_deep_stack():
    domain = """(define (domain d) (:requirements :adl :derived-predicates)
        (:predicates (next ?a ?b) (end ?a) (ok ?a))
        (:derived (ok ?a) (or (end ?a) (exists (?b) (and (next ?a ?b) (ok ?b))))))"""
    objects = " ".join(f"n{i}" for i in range(400))
    ring = " ".join(f"(next n{i} n{(i + 1) % 400})" for i in range(400))
    problem = f"(define (problem p) (:domain d) (:objects {objects}) (:init {ring} {{}}) (:goal (ok n0)))"
    assert validate(domain, problem.format("(end n399)"), "").valid
    assert validate(domain, problem.format(""), "").failure == "goal"


def test_an_exploding_quantifier_is_refused():
    domain = """(define (domain d) (:requirements :adl) (:predicates (p ?a))
        (:action a :effect (forall (?a ?b ?c ?d ?e ?f) (p ?a))))"""
    objects = " ".join(f"n{i}" for i in range(100))
    problem = f"(define (problem p) (:domain d) (:objects {objects}) (:init) (:goal ()))"
    assert validate(domain, problem, "(a)").code == "too-much-work"
