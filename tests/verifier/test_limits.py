"""Past a limit comes a refusal; short of it, the short cuts change no answer."""

import random

import pytest

from planproof.verifier import InputError, holds, limits, read_domain, read_problem, validate
from planproof.verifier.semantics import candidates


def task(effect="(done)", goal="(and)", init="", count=100):
    domain = read_domain(f"""(define (domain wide) (:requirements :adl :fluents)
      (:predicates (done) (pair ?a ?b) (six ?a ?b ?c ?d ?e ?f)) (:functions (gap ?a ?b))
      (:action act :effect {effect}))""")
    objects = " ".join(f"o{n}" for n in range(count))
    text = f"(define (problem wide) (:domain wide) (:objects {objects}) (:init {init}) (:goal {goal}))"
    return domain, read_problem(text, domain)


def test_nested_effects_that_explode_are_refused():
    effect = "(forall (?a ?b) (forall (?c ?d) (forall (?e ?f) (six ?a ?b ?c ?d ?e ?f))))"
    assert validate(*task(effect), "(act)").code == "too-much-work"


def test_work_adds_up_over_a_plan(monkeypatch):
    monkeypatch.setattr(limits, "FREE_BINDINGS", 10)
    monkeypatch.setattr(limits, "PLAN_BINDINGS", 500)
    wide = task("(forall (?a) (pair ?a ?a))")
    assert validate(*wide, "(act)\n" * 5).valid
    assert validate(*wide, "(act)\n" * 10).code == "too-much-work"


def test_too_many_variables_are_refused():
    with pytest.raises(InputError, match="more than 200 variables"):
        task(goal=f"(exists ({' '.join(f'?v{n}' for n in range(201))}) (done))")


def test_a_wide_quantifier_over_few_facts_is_answered():
    goal = "(forall (?a ?b ?c ?d ?e ?f) (not (six ?a ?b ?c ?d ?e ?f)))"
    assert validate(*task(goal=goal), "(act)").valid
    assert validate(*task(goal=goal, init="(six o99 o98 o97 o96 o95 o94)"), "(act)").failure == "goal"


@pytest.mark.parametrize(
    "goal",
    [
        "(exists (?a ?b) (and (pair ?a ?b) (pair ?b ?a) (not (= ?a ?b))))",
        "(exists (?a ?b ?c) (and (pair ?a ?c) (pair ?b ?c) (not (= ?a ?b)) (not (pair ?c ?c))))",
        "(forall (?a ?b) (imply (pair ?a ?b) (exists (?c ?d) (and (pair ?b ?c) (pair ?c ?d)))))",
    ],
)
def test_narrowing_the_objects_changes_no_truth(goal, monkeypatch):
    rng = random.Random(0)
    inits = [" ".join(f"(pair o{rng.randrange(4)} o{rng.randrange(4)})" for _ in range(4)) for _ in range(60)]
    tasks = [task(goal=goal, init=init, count=4) for init in inits]
    expected = [holds(*each) for each in tasks]
    assert set(expected) == {True, False}
    monkeypatch.setattr(candidates, "_WIDE", 0)
    assert [holds(*each) for each in tasks] == expected


def test_values_read_in_bulk_are_those_read_one_by_one():
    init = "(pair o1 o2) (= (gap o1 o2) 2.5) (done) ( = ( gap o2 o1 ) -3 ) (= (gap o1 o2) 2.50)"
    _, problem = task(init=init)
    assert problem.values == {("gap", "o1", "o2"): 2.5, ("gap", "o2", "o1"): -3}
    assert problem == task(init=f"(not (pair o3 o3)) {init}")[1]
