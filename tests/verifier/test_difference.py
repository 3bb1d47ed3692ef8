"""`diff`, for problems and for domains."""

import json
import random
from collections import Counter
from itertools import permutations, product
from pathlib import Path

import pytest

import planproof
from planproof.cli import main
from planproof.verifier import read_domain, validate
from planproof.verifier.analysis.mutexes import acyclic_predicates, mutex_groups

BLOCKS = planproof.load("blocks", "(define (problem p) (:domain blocks) (:init) (:goal (and)))").domain
ROOMS = """(define (domain rooms) (:requirements :adl :fluents) (:types ball room) (:constants hall - room)
  (:predicates (robot ?r - room) (at ?b - ball ?r - room) (free) (carry ?b - ball)) (:functions (moves))
  (:action move :parameters (?a ?b - room) :precondition (robot ?a) :effect (and (not (robot ?a)) (robot ?b)))
  (:action pick :parameters (?b - ball ?r - room) :precondition (and (at ?b ?r) (robot ?r) (free))
    :effect (and (carry ?b) (not (at ?b ?r)) (not (free))))
  (:action drop :parameters (?b - ball ?r - room) :precondition (and (carry ?b) (robot ?r))
    :effect (and (at ?b ?r) (free) (not (carry ?b)))))"""


def blocks(names, goal, init=None):
    init = init or " ".join(f"(on-table {name}) (clear {name})" for name in names.split())
    parts = f"(:objects {names} - block) (:init (hand-empty) {init}) (:goal (and {goal}))"
    return f"(define (problem p) (:domain blocks) {parts})"


def rooms(goal, more="", init=""):
    start = f"(robot hall) (free) (at x hall) (at y hall) {init}"
    parts = f"(:objects x y - ball den - room) (:init {start}) (:goal {goal}) {more}"
    return f"(define (problem p) (:domain rooms) {parts})"


TOWER = blocks("block1 block2 block10", "(on block1 block2) (on block2 block10)")


def test_names_break_ties_and_the_plan_is_renamed():
    names = "b10 b2 b1"
    plan = "(pick-up b2) (stack b2 b10) (pick-up b1) (stack b1 b2)"
    result = planproof.diff("blocks", TOWER, blocks(names, "(on b1 b2) (on b2 b10)"), plan)
    assert (result.verdict, result.plan.valid) == ("equivalent", True)
    flat = planproof.diff("blocks", blocks("block1 block2 block10", ""), blocks(names, ""))
    assert result.mapping == flat.mapping == {"b10": "block10", "b2": "block2", "b1": "block1"}


def test_structure_beats_names():
    result = planproof.diff("blocks", TOWER, blocks("b1 b2 b10", "(on b10 b2) (on b2 b1)"))
    assert result.mapping == {"b1": "block10", "b2": "block2", "b10": "block1"}


def test_what_a_goal_implies_needs_no_search():
    names = [f"b{n}" for n in range(50)]
    tower = " ".join(f"(on b{n} b{n + 1})" for n in range(49))
    full = blocks(" ".join(names), f"{tower} (clear b0) (on-table b49) (hand-empty) (not (holding b7))")
    assert planproof.diff("blocks", blocks(" ".join(names), tower), full)


def test_the_invariants_come_from_the_actions():
    groups = mutex_groups(BLOCKS)
    assert ({"clear": (0,), "holding": (0,), "on": (1,)}, True) in groups
    assert ({"on": (0,), "holding": (0,), "on-table": (0,)}, True) in groups
    assert acyclic_predicates(BLOCKS, groups) == ["on"]


@pytest.mark.parametrize(
    ("goal", "relation", "only"),
    [
        ("(on a b) (on-table b)", "stronger", ["reference"]),
        ("(not (on-table a))", "weaker", ["candidate"]),
        ("(holding a)", "neither", ["candidate", "reference"]),
    ],
)
def test_a_state_shows_how_the_goals_differ(goal, relation, only):
    problems = {"reference": blocks("a b c", "(on a b)"), "candidate": blocks("a b c", goal)}
    result = planproof.diff("blocks", *problems.values())
    assert (result.verdict, result.goal) == ("different", relation)
    shown = result.findings[0].details["only"]
    assert list(shown) == only
    for whose, state in shown.items():
        assert [name for name, each in problems.items() if validate(BLOCKS, each, state["plan"])] == [whose]


def test_missing_and_extra_facts_and_objects():
    stacked = "(on-table b) (on a b) (clear a) (on-table c) (clear c)"
    result = planproof.diff(
        "blocks", blocks("a b c", "(on c a)", stacked), blocks("a_ b_ c_ d_", "(on c_ a_)")
    )
    assert {each.kind: (each.details["missing"], each.details["extra"]) for each in result.findings} == {
        "objects": ([], ["d_ - block"]),
        "init": (["(on a b)"], ["(clear b)", "(clear d_)", "(on-table a)", "(on-table d_)"]),
    }


@pytest.mark.parametrize(
    ("candidate", "verdict"),
    [
        (rooms("(forall (?b - ball) (at ?b den))"), "equivalent"),
        (rooms("(and (free) (not (exists (?b - ball) (at ?b hall))))"), "equivalent"),
        (rooms("(and (or (at x den) (carry x)) (or (at y den) (carry y)) (free))"), "equivalent"),
        (rooms("(or (at x den) (at y den))"), "different"),
        (rooms("(and (at x hall) (at y hall))"), "different"),
        (rooms("(and (at x den) (at y den))", init="(= (moves) 1)"), "different"),
        (rooms("(and (at x den) (at y den))", "(:constraints (sometime (carry x)))"), "undecided"),
    ],
)
def test_goals_of_any_form(candidate, verdict):
    assert planproof.diff(ROOMS, rooms("(and (at x den) (at y den))"), candidate).verdict == verdict


def test_a_limit_is_no_verdict():
    candidate = blocks("a b c", "(on a b) (on b c) (clear a)")
    assert planproof.diff("blocks", TOWER, candidate, time_limit=1e-9).verdict == "undecided"


def random_task(rng):
    """Three objects, and actions that often move a thing from one fact to another."""
    atoms = ["(p ?x)", "(p ?y)", "(q ?x)", "(q ?y)", "(r ?x ?y)", "(r ?y ?x)", "(s)"]
    actions = []
    for number in range(rng.randint(2, 4)):
        needs = rng.sample(atoms, rng.randint(1, 3))
        deletes = rng.sample(needs, rng.randint(1, len(needs))) + rng.sample(atoms, rng.random() < 0.15)
        effects = rng.sample(atoms, rng.randint(1, 2)) + [f"(not {atom})" for atom in deletes]
        needs += [f"(not {atom})" for atom in rng.sample([*atoms, "(= ?x ?y)"], rng.random() < 0.4)]
        parts = f":precondition (and {' '.join(needs)}) :effect (and {' '.join(effects)})"
        actions.append(f"(:action a{number} :parameters (?x ?y) {parts})")
    domain = (
        "(define (domain d) (:requirements :adl) (:predicates (p ?x) (q ?x) (r ?x ?y) (s)) "
        f"{' '.join(actions)})"
    )
    facts = [("s",), *product("pq", "abc"), *product("r", "abc", "abc")]
    kinds = rng.sample("pqs", rng.randint(1, 2))
    init = {fact for fact in facts if fact[0] in kinds} ^ set(rng.sample(facts, rng.randint(0, 2)))
    return domain, facts, init


def problem_of(init, goal):
    texts = [f"({' '.join(fact)})" if sign else f"(not ({' '.join(fact)}))" for fact, sign in goal]
    start = " ".join(f"({' '.join(fact)})" for fact in init)
    return (
        f"(define (problem p) (:domain d) (:objects a b c) (:init {start}) (:goal (and {' '.join(texts)})))"
    )


def test_the_verdict_is_that_of_trying_every_renaming_and_every_state():
    seen = Counter()
    for seed in range(120):
        rng = random.Random(seed)
        domain, facts, init = random_task(rng)
        found = [planproof.load(domain, problem_of(init, [])).start()]
        for state in found:
            found += {state.after(step) for step in state.applicable()} - set(found)
            if len(found) > 150:
                break
        else:
            states = [each.facts for each in found]
            for _ in range(4):
                some = rng.choice(states)
                first = [(fact, fact in some) for fact in rng.sample(facts, rng.randint(1, 4))]
                second = [*first[rng.random() < 0.3 :], (fact := rng.choice(facts), fact in some)]
                expected = "different"
                for order in permutations("abc"):
                    names = dict(zip("abc", order, strict=True))
                    moved = {fact: (fact[0], *map(names.get, fact[1:])) for fact in facts}
                    if {moved[fact] for fact in init} == init and all(
                        all((fact in state) == sign for fact, sign in first)
                        == all((moved[fact] in state) == sign for fact, sign in second)
                        for state in states
                    ):
                        expected = "equivalent"
                result = planproof.diff(domain, problem_of(init, first), problem_of(init, second))
                assert result.verdict == expected, seed
                seen[expected] += 1
    assert min(seen["equivalent"], seen["different"]) > 50


def test_models_problems_from_photographs(shared):
    for each in planproof.diff_cases(shared / "formalizer/cases.jsonl"):
        expected, result = each.case.fields["expected"]["equivalent"], each.difference
        if expected is None:
            assert result.verdict in ("equivalent", "different") or result.findings[0].position.line
        else:
            assert result.verdict == ("equivalent" if expected else "different"), each.case.id


def test_a_domain_under_other_names_is_the_same():
    other = ROOMS.replace("carry", "holds").replace("ball", "toy").replace(":action pick", ":action grab")
    other = other.replace("(?b - toy ?r - room) :pre", "(?r - room ?b - toy) :pre").replace("?r", "?where")
    result = planproof.diff_domains(ROOMS, other)
    assert result.verdict == "equivalent"
    assert result.mapping.items() >= {"holds": "carry", "toy": "ball", "grab": "pick"}.items()


@pytest.mark.parametrize("problems", [[], [rooms("(and (at x den) (at y den))")]], ids=["made-up", "given"])
@pytest.mark.parametrize(
    ("old", "new", "missing", "extra"),
    [
        ("(robot ?r) (free))", "(robot ?r))", ["condition (free)"], []),
        ("(at ?b ?r) (free) (not", "(at ?b ?r) (not", ["effect (free)"], []),
        (
            "(and (carry ?b) (robot ?r))",
            "(and (carry ?b) (robot ?r) (robot hall))",
            [],
            ["condition (robot hall)"],
        ),
    ],
)
def test_a_plan_tells_two_domains_apart(old, new, missing, extra, problems):
    domains = {"reference": ROOMS, "candidate": ROOMS.replace(old, new)}
    result = planproof.diff_domains(*domains.values(), problems)
    action, plan = (finding.details for finding in result.findings)
    assert (result.verdict, action["missing"], action["extra"]) == ("different", missing, extra)
    accepting = [name for name, each in domains.items() if validate(each, plan["problem"], plan["plan"])]
    assert accepting == [plan["accepted_by"]]


def test_domains_that_no_plan_tells_apart_are_not_called_different():
    wordy = ROOMS.replace(
        ":precondition (robot ?a)", ":precondition (and (robot ?a) (or (free) (not (free))))"
    )
    assert planproof.diff_domains(ROOMS, wordy).verdict == "undecided"
    lacking = read_domain(ROOMS.replace("(:action drop", "(:action wave :effect (free)) (:action drop"))
    assert (
        "only the candidate has the action wave" in planproof.diff_domains(ROOMS, lacking).findings[0].message
    )


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("true.pddl").write_text(TOWER)
    Path("model.pddl").write_text(blocks("b1 b2 b10", "(on b1 b2) (on b2 b10)"))
    Path("plan.txt").write_text("Plan:\n\n(pick-up b2)\n(stack b2 b10)\n(pick-up b1)\n(stack b1 b2)\n")


def test_validate_takes_the_renaming_on_request(files, capsys):
    assert main(["validate", "blocks", "true.pddl", "plan.txt"]) == 1
    assert main(["validate", "blocks", "true.pddl", "plan.txt", "--written-for", "model.pddl"]) == 0
    assert "b10 -> block10" in capsys.readouterr().err


def test_a_batch_has_a_line_for_each_case_and_a_table(files, capsys):
    task = {"domain": "blocks", "reference": "true.pddl"}
    cases = [
        {**task, "id": 1, "model": "<m>", "problem": "model.pddl", "plan": "plan.txt"},
        {**task, "id": 2, "model": "<m>", "problem_text": blocks("a b c", "(on a a)")},
        {**task, "id": 3, "model": "n", "problem_text": "(define"},
        {**task, "id": 4, "model": "n"},
    ]
    Path("cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    assert main(["diff", "--batch", "cases.jsonl", "--json", "--html", "page.html"]) == 2
    results = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert [(each["id"], each["verdict"], each["solvable"]) for each in results] == [
        (1, "equivalent", True),
        (2, "different", False),
        (3, "error", None),
        (4, "error", None),
    ]
    assert "<m>" not in Path("page.html").read_text()
    main(["diff", "--batch", "cases.jsonl"])
    row = next(line for line in capsys.readouterr().out.splitlines() if "<m>" in line)
    assert [word for word in row.split() if "/" in word] == ["2/2", "1/2", "1/2", "1/2"]


WORKS = """(define (domain works) (:requirements :adl :fluents :durative-actions :duration-inequalities)
  (:types spot vehicle - object cart van - vehicle)
  (:predicates (at ?v - vehicle ?s - spot) (lit) (fixed ?s - spot)) (:functions (load ?v - vehicle) (room))
  (:action roll :parameters (?c - cart ?a ?b - spot)
    :precondition (at ?c ?a) :effect (and (not (at ?c ?a)) (at ?c ?b)))
  (:action fill :parameters (?v - vehicle)
    :precondition (< (load ?v) (room)) :effect (and (increase (load ?v) 1)))
  (:durative-action mend :parameters (?s - spot) :duration (= ?duration 2)
    :condition (over all (lit)) :effect (at end (fixed ?s))))"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("?c - cart", "?c - vehicle"),
        ("cart van - vehicle", "cart - vehicle van - object"),
        (":precondition (at ?c ?a)", ":precondition (and (at ?c ?a) (not (= ?a ?b)))"),
        ("(load ?v) 1)", "(load ?v) 2)"),
        ("(increase (load ?v) 1)", "(increase (load ?v) 1) (increase (load ?v) 1)"),
        ("(= ?duration 2)", "(= ?duration 3)"),
        ("(= ?duration 2)", "(<= ?duration 2)"),
        ("over all", "at start"),
        ("at end", "at start"),
    ],
)
def test_the_plan_that_tells_two_domains_apart_does_so(old, new):
    domains = {"reference": WORKS, "candidate": WORKS.replace(old, new)}
    result = planproof.diff_domains(*domains.values())
    assert result.verdict == "different"
    (shown,) = [each.details for each in result.findings if each.kind == "plan"]
    accepts = [
        side
        for side, text in domains.items()
        if planproof.validate(text, shown["problem"], "\n".join(shown["plan"]))
    ]
    assert accepts == [shown["accepted_by"]]


def test_a_comparison_is_the_same_either_way_round():
    assert planproof.diff_domains(WORKS, WORKS.replace("(< (load ?v) (room))", "(> (room) (load ?v))"))


def test_a_goal_in_time_that_asks_for_more_is_stronger():
    problem = (
        "(define (problem p) (:domain works) (:objects a b - spot) (:init (lit)) (:goal (and (fixed a) {})))"
    )
    result = planproof.diff(WORKS, problem.format(""), problem.format("(fixed b)"))
    assert (result.verdict, result.goal) == ("different", "stronger")
