"""Seeded random formulas and tasks, against definitions that are too plain to be wrong."""

import random
from dataclasses import replace
from itertools import product

import pytest

from planproof.verifier import (
    And,
    Atom,
    Equals,
    Exists,
    Imply,
    Not,
    Or,
    Problem,
    Step,
    check_plan,
    holds,
    read_condition,
    read_domain,
    solve,
    state_after,
    unmet,
)

OBJECTS = ("a", "b", "c")
FACTS = [(name, x) for name in "pq" for x in OBJECTS] + [("r", x, y) for x in OBJECTS for y in OBJECTS]
HEADER = """(define (domain d) (:requirements :adl :fluents :derived-predicates) (:constants a b c)
    (:predicates (p ?x) (q ?x) (r ?x ?y) (s ?x)) (:functions (n))"""


def formula(rng, terms, depth, heads="pqr"):
    kind = rng.choice(["atom", "and", "or", "not", "imply", "exists", "forall", "count"]) if depth else "atom"
    if kind == "atom":
        head = rng.choice(heads)
        if head == "n":
            return f"({rng.choice(['<', '>=', '='])} (n) {rng.randint(0, 2)})"
        return f"({head} {' '.join(rng.choices(terms, k=2 if head in 'r=' else 1))})"
    if kind in ("exists", "forall"):
        variable = rng.choice(["?x", "?y", "?z"])
        return f"({kind} ({variable}) {formula(rng, [*terms, variable, variable], depth - 1, heads)})"
    if kind == "count":
        first = formula(rng, [*terms, "?u", "?u", "?u"], depth - 1, heads)
        second = first if rng.random() < 0.7 else formula(rng, ["?u"], 0, heads)
        second = second.replace("?u", "?w").replace("?v", "?u").replace("?w", "?v")
        return f"(exists (?u) (and {first} (exists (?v) (and (not (= ?u ?v)) {second}))))"
    parts = [formula(rng, terms, depth - 1, heads) for _ in range(1 if kind == "not" else 2)]
    return f"({kind} {' '.join(parts)})"


def random_problem(rng, domain, goal, doubts):
    init, unknown = frozenset(rng.sample(FACTS, 7)), frozenset(rng.sample(FACTS, doubts))
    return Problem("p", "d", {}, init - unknown, {("n",): 1}, read_condition(goal, domain, {}), unknown)


def kleene(problem, condition, binding):
    match condition:
        case Atom():
            fact = condition.ground(binding)
            return 0.5 if fact in problem.unknown else float(fact in problem.init)
        case Equals(left, right):
            return float(binding.get(left, left) == binding.get(right, right))
        case Not(part):
            return 1 - kleene(problem, part, binding)
        case Imply(antecedent, consequent):
            return kleene(problem, Or((Not(antecedent), consequent)), binding)
        case And(parts) | Or(parts):
            return (min if isinstance(condition, And) else max)(kleene(problem, p, binding) for p in parts)
    [variable] = condition.variables
    truths = [kleene(problem, condition.body, {**binding, variable.name: name}) for name in OBJECTS]
    return max(truths) if isinstance(condition, Exists) else min(truths)


def test_truth_is_kleenes():
    domain, rng = read_domain(HEADER + ")"), random.Random(0)
    for _ in range(1500):
        problem = random_problem(rng, domain, formula(rng, OBJECTS, 4, "pqr="), rng.randint(0, 4))
        expected = {0: False, 0.5: None, 1: True}[kleene(problem, problem.goal, {})]
        assert holds(domain, problem) is expected, str(problem.goal)
        assert bool(unmet(domain, problem)) == (expected is not True)


def random_domain(rng):
    def literal():
        atom = formula(rng, ["?x"], 0, "pq")
        return rng.choice([atom, f"(not {atom})"])

    def action(name):
        counting = rng.choice(["", "(when (< (n) 2) (increase (n) 1))", "(assign (n) 0)"])
        return f"""(:action {name} :parameters (?x) :precondition {formula(rng, ["?x", "a"], 1, "pqrsn")}
            :effect (and {literal()} {counting} (when {formula(rng, ["?x", "b"], 1, "pqs")} {literal()})))"""

    return read_domain(
        f"{HEADER} (:derived (s ?x) {formula(rng, ['?x'], 1)}) {action('one')} {action('two')})"
    )


def has_plan(domain, problem):
    steps = [Step(action, (name,)) for action, name in product(domain.actions, OBJECTS)]
    seen, pending = set(), [problem]
    for state in pending:
        if (key := (state.init, state.unknown, *state.values.items())) not in seen:
            seen.add(key)
            if holds(domain, state):
                return True
            runnable = [step for step in steps if check_plan(domain, replace(state, goal=And()), [step])]
            pending += [state_after(domain, state, [step]) for step in runnable]
    return False


@pytest.mark.parametrize("seed", range(40))
def test_the_planner_finds_a_plan_exactly_when_there_is_one(seed):
    rng = random.Random(seed)
    domain = random_domain(rng)
    while holds(domain, problem := random_problem(rng, domain, formula(rng, OBJECTS, 2, "ppqqsn"), seed % 4)):
        continue
    solution = solve(domain, problem)
    assert solution.status == ("solved" if has_plan(domain, problem) else "unsolvable")
    assert check_plan(domain, problem, solution.steps).valid == (solution.status == "solved")
