"""Repair gives a valid plan, keeps what it can, and its edits describe the change."""

import random
from dataclasses import replace

import pytest

from planproof.verifier import Step, check_plan, read_condition, read_domain, read_problem, repair

POST = read_domain("""(define (domain post) (:requirements :strips :typing) (:types parcel town)
  (:predicates (van ?t - town) (at ?p - parcel ?t - town) (loaded ?p - parcel))
  (:action drive :parameters (?a ?b - town) :precondition (van ?a) :effect (and (not (van ?a)) (van ?b)))
  (:action load :parameters (?p - parcel ?t - town) :precondition (and (van ?t) (at ?p ?t))
    :effect (and (loaded ?p) (not (at ?p ?t))))
  (:action unload :parameters (?p - parcel ?t - town) :precondition (and (van ?t) (loaded ?p))
    :effect (and (at ?p ?t) (not (loaded ?p))))
  (:action burn :parameters (?p - parcel) :precondition (loaded ?p) :effect (not (loaded ?p))))""")
ROUND = read_problem(
    """(define (problem round) (:domain post) (:objects p q - parcel a b c - town)
      (:init (van a) (at p a) (at q b)) (:goal (and (at p c) (at q c))))""",
    POST,
)
GOOD = "load p a, drive a b, load q b, drive b c, unload p c, unload q c"


def steps(text):
    return tuple(Step(words[0], tuple(words[1:])) for part in text.split(",") if (words := part.split()))


def edited(old, edits):
    """The plan that someone who follows the edits ends up with."""
    gone = {edit.step for edit in edits}
    new = []
    for number in [*range(1, len(old) + 1), None]:
        new += [e.new for e in edits if e.kind in ("insert", "move") and e.before == number]
        new += [e.new for e in edits if e.kind == "replace" and e.step == number]
        new += [] if number is None or number in gone else [str(old[number - 1])]
    return new


def test_a_valid_plan_comes_back_unchanged_even_with_a_detour():
    plan = steps("drive a c, drive c a, " + GOOD)
    result = repair(POST, ROUND, plan)
    assert (result.status, result.steps, result.edits, result.kept) == ("valid", plan, (), 8)


@pytest.mark.parametrize(
    ("right", "wrong", "edit"),
    [
        ("load p a,", "", "insert (load p a) before step 1"),
        (", unload q c", "", "insert (unload q c) at the end"),
        ("load q b,", "load q b, load q b,", "remove step 4, (load q b)"),
        ("load q b,", "load q b, burn q,", "remove step 4, (burn q)"),
        ("load q b,", "load q b, whistle,", "remove step 4, (whistle)"),
        ("drive a b", "driev a b", "replace step 2, (driev a b), with (drive a b)"),
        ("drive a b", "drive b", "replace step 2, (drive b), with (drive a b)"),
    ],
)
def test_one_mistake_takes_one_edit(right, wrong, edit):
    result = repair(POST, ROUND, steps(GOOD.replace(right, wrong)))
    assert result.steps == steps(GOOD)
    assert list(map(str, result.edits)) == [edit]


@pytest.mark.parametrize("seed", range(40))
def test_any_jumble_is_repaired_and_the_edits_lead_to_the_result(seed):
    chance = random.Random(seed)
    pool = steps(GOOD + ", burn p, drive c a, unload p b, fly a, load a p")
    old = chance.choices(pool, k=chance.randrange(10))
    result = repair(POST, ROUND, old)
    assert check_plan(POST, ROUND, result.steps).valid
    assert edited(old, result.edits) == list(map(str, result.steps))
    assert result.kept == len(old) - sum(edit.step is not None for edit in result.edits)


def test_numbers_and_conditional_effects_are_followed(domain, problem):
    full = replace(problem, values={**problem.values, ("room", "floor"): 0})
    result = repair(domain, full, steps("take mug desk, put mug floor, take pen desk, put pen top"))
    assert check_plan(domain, full, result.steps).valid
    assert list(map(str, result.edits)) == ["replace step 2, (put mug floor), with (put mug top)"]


def test_an_impossible_goal_is_proved_so():
    goal = read_condition("(and (van a) (van b))", POST, ROUND.objects)
    result = repair(POST, replace(ROUND, goal=goal), steps(GOOD))
    assert (result.status, result.steps) == ("unsolvable", ())


def test_running_out_of_time_is_not_a_proof():
    result = repair(POST, ROUND, steps("burn p"), time_limit=0)
    assert (result.status, result.steps) == ("gave-up", ())


def test_a_planner_takes_over_when_the_search_cannot_start(monkeypatch):
    def too_large(*_):
        raise RecursionError

    monkeypatch.setattr("planproof.verifier.planning.repair.repairer.Space", too_large)
    result = repair(POST, ROUND, steps("load p a, drive a b, load q b, burn q"))
    assert check_plan(POST, ROUND, result.steps).valid
    assert (result.kept, len(result.notes)) == (3, 1)
