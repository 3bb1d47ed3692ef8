"""Small random planning tasks, each with some of PDDL's features, and the truth about each by brute force."""

import heapq
from fractions import Fraction
from itertools import count, product
from random import Random
from typing import NamedTuple

from planproof.verifier import Domain, Problem, Step, read_condition, read_domain, read_problem
from planproof.verifier.analysis.walks import Walker
from planproof.verifier.semantics.state import TRUE, State
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.transition import try_step

LOGIC = ("negation", "disjunction", "quantifiers", "conditional effects", "derived", "constraints")
NUMBERS = ("assignment", "products", "fractions", "unset values")
COSTS = ("costs", "costs from fluents", "fractional costs")
OBJECTS = ("a", "b", "c")
MOST_STATES = 1500


class RandomTask(NamedTuple):
    domain: Domain
    problem: Problem
    features: frozenset[str]
    texts: tuple[str, str]


def random_task(seed: int) -> RandomTask:
    return _Writer(Random(seed)).task()


class _Writer:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.features = {each for each in LOGIC if random.random() < 0.25}
        if random.random() < 0.55:
            self.features -= {"derived"}
            self.features |= {"counters", *(each for each in NUMBERS if random.random() < 0.2)}
        if random.random() < 0.35:
            self.features.add(random.choice(COSTS))

    def has(self, feature: str, chance: float = 1.0) -> bool:
        return feature in self.features and self.random.random() < chance

    def atom(self, terms: tuple[str, ...]) -> str:
        name = self.random.choice("pqrsuv")
        return f"({name} {self.random.choice(terms)})" if name in "uv" else f"({name})"

    def number(self, low: int, high: int) -> str:
        whole = self.random.randint(low, high)
        return f"{whole / 10:g}" if self.has("fractions", 0.6) else str(whole)

    def comparison(self) -> str:
        left = self.random.choice(["(x)", "(x)", "(y)", "(+ (x) (y))", "(- (x) (y))"])
        if self.has("products", 0.3):
            left = "(* (x) (y))"
        return f"({self.random.choice(['<', '<=', '=', '>=', '>'])} {left} {self.number(0, 7)})"

    def condition(self, terms: tuple[str, ...], depth: int = 0, derived: bool = True) -> str:
        if depth < 1 and self.has("disjunction", 0.3):
            parts = [self.condition(terms, 1, derived) for _ in range(2)]
            return f"({self.random.choice(['or', 'or', 'imply'])} {' '.join(parts)})"
        if depth < 1 and self.has("quantifiers", 0.3):
            body = self.condition(("?z",), 1, derived)
            return f"({self.random.choice(['forall', 'exists'])} (?z - thing) {body})"
        if self.has("counters", 0.35):
            leaf = self.comparison()
        elif derived and self.has("derived", 0.3):
            leaf = "(d)"
        else:
            leaf = self.atom(terms)
        return f"(not {leaf})" if self.has("negation", 0.35) else leaf

    def update(self, fluent: str) -> str:
        if self.has("products", 0.4):
            return f"(assign {fluent} (* {fluent} {self.random.choice(['2', '(x)', '(y)'])}))"
        if self.has("assignment", 0.5):
            return f"(assign {fluent} {self.random.choice([self.number(0, 5), '(x)', '(+ (y) 1)'])})"
        return f"({self.random.choice(['increase', 'increase', 'decrease'])} {fluent} {self.number(1, 3)})"

    def effect(self, terms: tuple[str, ...], change: str | None = None) -> str:
        if change is None:
            change = self.atom(terms)
            change = change if self.random.random() < 0.7 else f"(not {change})"
        if self.has("conditional effects", 0.4):
            return f"(when {self.condition(terms, 1)} {change})"
        return change

    def action(self, number: int) -> str:
        random = self.random
        parameter = random.random() < 0.4
        terms = ("?o", "?o", "a") if parameter else ("a",)
        needs = [self.condition(terms) for _ in range(random.choice([0, 1, 1, 2]))]
        effects = [self.effect(terms) for _ in range(random.randint(1, 2))]
        if self.has("counters", 0.6):
            fluent = random.choice(["(x)", "(y)"])
            effects.append(self.effect(terms, self.update(fluent)))
            # Without bounds, brute force could never say that there is no plan.
            needs += [f"(<= {fluent} {self.number(4, 9)})", f"(>= {fluent} 0)"]
        if self.has("quantifiers", 0.2):
            effects.append(f"(forall (?z - thing) {self.effect(('?z',))})")
        if self.features.intersection(COSTS) and random.random() < 0.85:
            cost = str(random.randint(0, 6))
            if self.has("fractional costs"):
                cost = f"{random.randint(1, 30) / 10:g}"
            elif self.has("costs from fluents", 0.7):
                cost = f"(toll {terms[0]})"
            effects.append(f"(increase (total-cost) {cost})")
        return (
            f"(:action act{number} :parameters ({'?o - thing' * parameter})\n"
            f"  :precondition (and {' '.join(needs)}) :effect (and {' '.join(effects)}))"
        )

    def task(self) -> RandomTask:
        random = self.random
        functions, values, closing = [], [], ""
        if self.has("counters"):
            functions += ["(x)", "(y)"]
            values += [f"(= (x) {self.number(0, 2)})"]
            values += [] if self.has("unset values") else [f"(= (y) {self.number(0, 2)})"]
        if self.has("costs from fluents"):
            functions.append("(toll ?o - thing)")
            values += [f"(= (toll {name}) {random.randint(0, 6)})" for name in OBJECTS]
        if self.has("constraints"):
            kind = random.choice(["always", "sometime", "at-most-once"])
            closing += f"(:constraints ({kind} {self.condition(OBJECTS, 1, derived=False)}))"
        if self.features.intersection(COSTS):
            functions.append("(total-cost)")
            values.append("(= (total-cost) 0)")
            closing += "(:metric minimize (total-cost))"
        rule = f"(:derived (d) {self.condition(('a',), derived=False)})" if self.has("derived") else ""
        actions = "\n".join(self.action(number) for number in range(random.randint(4, 7)))
        declared = f"(:functions {' '.join(functions)})" if functions else ""
        domain_text = (
            "(define (domain random) (:requirements :adl :fluents :derived-predicates :constraints)\n"
            "(:types thing) (:constants a - thing)\n"
            f"(:predicates (p) (q) (r) (s) (u ?o - thing) (v ?o - thing) {'(d)' * bool(rule)})\n"
            f"{declared} {rule}\n{actions})"
        )
        facts = dict.fromkeys(self.atom(OBJECTS) for _ in range(random.randint(1, 3)))
        text = (
            "(define (problem random) (:domain random) (:objects b c - thing)\n"
            f"(:init {' '.join([*facts, *values])})\n(:goal (and GOAL)) {closing})"
        )
        domain = read_domain(domain_text)
        problem_text = text.replace("GOAL", self.goal(domain, read_problem(text.replace("GOAL", ""), domain)))
        problem = read_problem(problem_text, domain)
        return RandomTask(domain, problem, frozenset(self.features), (domain_text, problem_text))

    def goal(self, domain: Domain, problem: Problem) -> str:
        """What a random walk brings about, and often one condition more, which may be out of reach."""
        task = PlanningTask(domain, problem)
        start = end = State(task)
        for move in Walker(task).at_random(self.random, 15):
            end = move.after
        parts = []
        for text in dict.fromkeys(self.condition(OBJECTS) for _ in range(40)):
            condition = read_condition(text, domain, problem.objects)
            if end.truth(condition, {}) == TRUE and start.truth(condition, {}) != TRUE:
                parts.append(text)
        extra = [self.condition(OBJECTS)] if self.random.random() < 0.4 or not parts else []
        return " ".join([*parts[:4], *extra])


class Undecided(Exception):
    """The task has too many states."""


def least_cost(domain: Domain, problem: Problem) -> Fraction | None:
    """None if there is no plan. It tries every step in every state, and uses no part of any planner."""
    steps = [
        Step(name, arguments)
        for name, action in domain.actions.items()
        for arguments in product(OBJECTS, repeat=len(action.parameters))
    ]
    start, tick, seen = State(PlanningTask(domain, problem)), count(), set()
    queue = [(Fraction(0), next(tick), start, _history(problem, start, ()))]
    while queue:
        cost, _, state, history = heapq.heappop(queue)
        numbers = frozenset(item for item in state.values.items() if item[0] != ("total-cost",))
        key = (frozenset(state.facts), numbers, history)
        if key in seen or _is_broken(problem, history):
            continue
        seen.add(key)
        if len(seen) > MOST_STATES:
            raise Undecided
        is_owed = any(each.operator == "sometime" for each in problem.constraints) and True not in history
        if state.truth(problem.goal, {}) == TRUE and not is_owed:
            return cost
        for step in steps:
            if try_step(after := state.copy(), step):
                spent = Fraction(after.values["total-cost",]) if problem.metric else cost + 1
                heapq.heappush(queue, (spent, next(tick), after, _history(problem, after, history)))
    return None


def _history(problem: Problem, state: State, earlier: tuple[bool, ...]) -> tuple[bool, ...]:
    """The truths that the constraint's condition has had, without repeats in a row, and at most four."""
    if not problem.constraints:
        return ()
    now = state.truth(problem.constraints[0].conditions[0], {}) == TRUE
    return earlier if earlier[-1:] == (now,) else (*earlier, now)[:4]


def _is_broken(problem: Problem, history: tuple[bool, ...]) -> bool:
    kind = problem.constraints[0].operator if problem.constraints else None
    return (kind == "always" and False in history) or (kind == "at-most-once" and history.count(True) > 1)
