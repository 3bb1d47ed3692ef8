"""A task without its hard constraints, in which extra steps keep them instead.

Any planner can take that. After each real step, and once at the start, a token passes
through one observer for each ground constraint. An observer can pass it on only while
its constraint is intact, and notes in a fact what it must remember. Conditional effects
on the real steps would do the same, but multiply into exponentially many operators.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from planproof.verifier.grounding.budget import Deadline, GaveUp
from planproof.verifier.pddl.conditions import (
    And,
    Atom,
    Compare,
    Condition,
    Forall,
    Not,
    conjuncts,
    leaves,
    substitute,
)
from planproof.verifier.pddl.domain import Action, Domain, Signature
from planproof.verifier.pddl.effects import Change
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Problem
from planproof.verifier.planning.features import timing
from planproof.verifier.semantics.state import State
from planproof.verifier.semantics.task import PlanningTask

_PREFIX = "planproof-observe-"


class _Case(NamedTuple):
    """One way in which an observer can pass the token on."""

    conditions: tuple[Condition, ...]
    changes: tuple[Change, ...] = ()


def unobserved(domain: Domain, problem: Problem) -> str | None:
    """The name of the constraints that `observed` leaves out, if there are any."""
    constraints = domain.constraints + problem.constraints
    if constraints and (feature := timing(domain, problem)):
        return f"constraints in a task with {feature}"
    for constraint in constraints:
        if constraint.times:
            return f"'{constraint.operator}' constraints"
    return None


def check_proof(domain: Domain, problem: Problem) -> None:
    """Raises `GaveUp` if the task may have a plan although the observed one has none.

    Observers stop at a condition that is neither true nor false: an unknown fact, an
    undefined number.
    """
    conditions: list[Condition] = []
    for constraint in domain.constraints + problem.constraints:
        conditions += constraint.conditions
    if not conditions:
        return
    for rules in domain.derived.values():
        conditions += [rule.body for rule in rules]
    numeric = any(
        isinstance(leaf, Compare) for leaf, _ in leaves(And(tuple(conditions)))
    )
    if numeric or problem.unknown:
        raise GaveUp(
            "it found no plan,"
            " which is no proof where constraints meet numbers or unknown facts"
        )


def observed(task: PlanningTask, deadline: Deadline) -> tuple[Domain, Problem]:
    """The task with observers in place of its constraints.

    Each real step gains the same number of them, and they cost nothing, so the best
    plan stays best.
    """
    domain = replace(task.domain, constraints=())
    problem = replace(task.problem, constraints=())
    if timing(domain, problem):
        return domain, problem
    observers: list[list[_Case]] = []
    goals: list[Condition] = []
    notes: list[Atom] = []
    for operator, first, second in _instances(task):
        deadline.left()
        if operator == "at end":
            goals.append(first)
            continue
        seen = Atom(f"{_PREFIX}seen-{len(observers)}")
        over = Atom(f"{_PREFIX}over-{len(observers)}")
        notes += [seen, over]
        observers.append(_cases(operator, first, second, seen, over))
        if operator == "sometime":
            goals.append(seen)
        elif operator == "sometime-after":
            goals.append(Not(seen))
    if not observers:
        if goals:
            problem = replace(problem, goal=And((problem.goal, *goals)))
        return domain, problem

    turns = [Atom(f"{_PREFIX}turn-{n}") for n in range(len(observers) + 1)]
    ready = turns[-1]
    predicates = {
        atom.predicate: Signature(atom.predicate, ()) for atom in (*turns, *notes)
    }
    # The observers name objects, which in a domain only constants may be.
    domain = replace(
        domain,
        constants={**domain.constants, **problem.objects},
        predicates={**domain.predicates, **predicates},
        actions=_taking_turns(domain, observers, turns),
    )
    goal = And((problem.goal, *goals, ready))
    return domain, replace(
        problem, objects={}, init=problem.init | {turns[0].ground({})}, goal=goal
    )


def _taking_turns(
    domain: Domain, observers: list[list[_Case]], turns: list[Atom]
) -> dict[str, Action]:
    """The real actions, which have the last turn, and one for each observer's case."""
    ready = turns[-1]
    handing_over = (Change(ready, False), Change(turns[0], True))
    actions = {}
    for name, action in domain.actions.items():
        actions[name] = replace(
            action,
            precondition=And((ready, action.precondition)),
            effects=(*action.effects, *handing_over),
        )
    for turn, cases in enumerate(observers):
        passing = (Change(turns[turn], False), Change(turns[turn + 1], True))
        for number, (conditions, changes) in enumerate(cases):
            name = f"{_PREFIX}{turn}-{number}"
            precondition = And((turns[turn], *conditions))
            actions[name] = Action(name, (), precondition, (*passing, *changes))
    return actions


def without_observers(plan: Plan, domain: Domain) -> Plan:
    """The plan for the original domain."""
    if plan.times:
        return plan
    steps = []
    for step in plan.steps:
        if step.action in domain.actions or not step.action.startswith(_PREFIX):
            steps.append(step)
    return Plan(tuple(steps))


def _instances(task: PlanningTask) -> Iterator[tuple[str, Condition, Condition]]:
    """Of each ground constraint without times: operator, first and last condition."""
    state = State(task)

    def parts(condition: Condition) -> Iterator[Condition]:
        for part, positive in conjuncts(condition):
            if positive and isinstance(part, Forall):
                for binding in state.bindings(part.variables, {}):
                    yield from parts(substitute(part.body, binding))
            else:
                yield part if positive else Not(part)

    for operator, times, conditions, variables in (
        task.domain.constraints + task.problem.constraints
    ):
        if times:
            continue
        for binding in state.bindings(variables, {}):
            first = substitute(conditions[0], binding)
            last = substitute(conditions[-1], binding)
            if operator == "always":
                # Apart, disjunctions add their cases in STRIPS; together they would
                # multiply them.
                for part in parts(first):
                    yield operator, part, last
            else:
                yield operator, first, last


def _cases(
    operator: str, first: Condition, second: Condition, seen: Atom, over: Atom
) -> list[_Case]:
    see = (Change(seen, True),)
    match operator:
        case "always":
            return [_Case((first,))]
        case "sometime":
            return [_Case((first,), see), _Case(())]
        case "at-most-once":
            return [
                _Case((first, Not(over)), see),
                _Case((Not(first), seen), (Change(over, True),)),
                _Case((Not(first), Not(seen))),
            ]
        case "sometime-before":
            return [
                _Case((seen,)),
                _Case((Not(first), second), see),
                _Case((Not(first),)),
            ]
        case _:
            # sometime-after: `seen` says that the first condition still waits for the
            # second.
            return [
                _Case((second,), (Change(seen, False),)),
                _Case((Not(first),)),
                _Case((), see),
            ]
