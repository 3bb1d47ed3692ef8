"""Planning, above all in the tabletop domain."""

import tempfile
from dataclasses import replace

import pytest

from planproof.domains.locate import domain_file
from planproof.verifier import (
    Problem,
    Step,
    check_plan,
    holds,
    read_condition,
    read_domain,
    read_problem,
    read_text,
    solve,
)
from planproof.verifier.grounding.grounder import goal_facts
from planproof.verifier.planning.shorten import drop_needless

TABLETOP = read_domain(read_text(domain_file("tabletop")))
COLORS = ("red", "blue", "green", "pink")


def table(items, trays, goal, slots=16, facts=(), unknown=()):
    objects = {f"i{n}": "item" for n in range(items)} | {f"t{n}": "container" for n in range(trays)}
    init = {("hand-empty",), *facts, *(("reachable", name) for name in objects)}
    for n in range(items):
        init |= {("fits-gripper", f"i{n}"), ("flat-top", f"i{n}"), ("has-color", f"i{n}", COLORS[n % trays])}
    values = {("free-slots", f"t{n}"): slots for n in range(trays)}
    condition = read_condition(f"(and (hand-empty) {goal})", TABLETOP, objects)
    return Problem("p", "tabletop", objects, frozenset(init), values, condition, frozenset(unknown))


def by_color(trays):
    return " ".join(
        f"(forall (?i - item) (imply (has-color ?i {COLORS[n]}) (in ?i t{n})))" for n in range(trays)
    )


def at_least(count):
    goal = "(and)"
    for n in reversed(range(count)):
        distinct = " ".join(f"(not (= ?x{n} ?x{other}))" for other in range(n))
        goal = f"(exists (?x{n} - item) (and (in ?x{n} t0) {distinct} {goal}))"
    return goal


def no_stacking(step):
    return step.action != "stack"


def solved(problem, **options):
    trays = [name for name, kind in problem.objects.items() if kind == "container"]
    exclusive = [[("in", name, tray) for tray in trays] for name in problem.objects]
    solution = solve(TABLETOP, problem, exclusive=exclusive, time_limit=120, **options)
    assert solution.status == "solved", solution.reason
    assert check_plan(TABLETOP, problem, solution.steps).valid
    return solution.steps


@pytest.mark.parametrize(
    ("items", "trays", "goal", "length"),
    [
        (10, 2, by_color(2), 20),
        (16, 4, by_color(4), 32),
        (8, 2, at_least(5), 10),
        (16, 2, at_least(12), 24),
        (6, 2, "(or (and (in i0 t0) (in i1 t0)) (in i2 t1))", 2),
        (6, 2, "(exists (?c - container) (forall (?i - item) (in ?i ?c)))", 12),
        (4, 1, "(on i0 i1) (on i1 i2)", 4),
        (4, 1, "", 0),
    ],
    ids=["sort", "large sort", "5 of 8", "12 of 16", "either", "any tray", "tower", "done"],
)
def test_plans_waste_no_step(items, trays, goal, length):
    assert len(solved(table(items, trays, goal))) == length


def test_what_is_in_the_way_goes_on_the_table():
    problem = table(3, 1, "(in i0 t0)", facts=[("on", "i1", "i0"), ("stacked", "i1")])
    assert list(map(str, solved(problem))) == ["(grasp i1)", "(put-down i1)", "(grasp i0)", "(place i0 t0)"]


def test_full_trays_swap_their_contents():
    wrong = [("in", f"i{n}", f"t{(n + 1) % 2}") for n in range(4)]
    assert len(solved(table(4, 2, by_color(2), slots=0, facts=wrong), allow=no_stacking)) == 10


@pytest.mark.parametrize("goal", [by_color(2), at_least(7)], ids=["all", "count"])
def test_too_little_room_is_proved_by_counting(goal):
    assert solve(TABLETOP, table(16, 2, goal, slots=6), allow=no_stacking).status == "unsolvable"


def test_a_plan_never_rests_on_an_unknown_fact():
    assert solved(table(2, 1, "(in i0 t0)", unknown=[("on", "i1", "i0")]))[0] == Step("grasp", ("i1",))
    assert solve(TABLETOP, table(2, 1, "(in i0 t0)", unknown=[("reachable", "i0")])).status == "unsolvable"


def test_a_large_count_is_judged_without_trying_every_tuple():
    problem = table(16, 1, at_least(12), facts=[("in", f"i{n}", "t0") for n in range(11)])
    assert holds(TABLETOP, problem) is False
    assert holds(TABLETOP, replace(problem, unknown=frozenset({("in", "i15", "t0")}))) is None


def test_the_same_task_gets_the_same_plan_and_leaves_no_files(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    plans = set()
    for seed in "123":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        plans.add(solved(table(6, 2, at_least(3))))
    assert len(plans) == 1
    assert list(tmp_path.iterdir()) == []


def test_running_out_of_time_is_not_a_proof(domain, problem):
    assert solve(domain, problem, time_limit=0).status == "gave-up"


@pytest.mark.parametrize(
    ("body", "goal", "status"),
    [
        ("(:action up :effect (increase (n) 1))", "(= (n) 3)", "solved"),
        ("(:action up :effect (increase (n) 1))", "(= (n) 100)", "gave-up"),
        ("(:action up :effect (increase (n) 0.5))", "(= (n) 1)", "gave-up"),
        ("(:derived (s) (or (p) (s))) (:action set :effect (p))", "(s)", "unsupported"),
    ],
)
def test_what_strips_cannot_hold_is_never_called_unsolvable(body, goal, status):
    domain = read_domain(f"(define (domain d) (:predicates (p) (s)) (:functions (n)) {body})")
    problem = read_problem(f"(define (problem p) (:domain d) (:init (= (n) 0)) (:goal {goal}))", domain)
    assert solve(domain, problem).status == status


def test_needless_steps_are_dropped():
    grasp, place = Step("grasp", ("i0",)), Step("place", ("i0", "t0"))
    detour = [Step("grasp", ("i1",)), Step("put-down", ("i1",)), grasp, Step("place", ("i0", "t1"))]
    problem = table(2, 2, "(in i0 t0)")
    assert drop_needless(TABLETOP, problem, [*detour, grasp, place]) == (grasp, place)
    assert drop_needless(TABLETOP, problem, detour) == tuple(detour)


def test_goal_facts_are_the_changeable_ones_that_matter():
    facts = goal_facts(TABLETOP, table(2, 2, by_color(1) + " (clear i1)"))
    assert facts == {("hand-empty",), ("in", "i0", "t0"), ("on", "i0", "i1"), ("on", "i1", "i1")}
