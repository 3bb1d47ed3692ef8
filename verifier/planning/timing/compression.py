"""A task without time, in which each durative action is one step.

Its plans are only candidates: they have still to be scheduled and validated. It has none
where actions must overlap.
"""

from collections.abc import Iterable
from dataclasses import replace

from planproof.verifier.grounding.budget import Unsupported
from planproof.verifier.pddl.conditions import (
    And,
    Atom,
    Condition,
    Expression,
    Not,
    conjuncts,
    replaced_in,
)
from planproof.verifier.pddl.domain import Action, Domain
from planproof.verifier.pddl.durative import DURATION, ELAPSED, DurativeAction
from planproof.verifier.pddl.effects import (
    Change,
    Effect,
    ForEach,
    Update,
    When,
    with_amounts,
)
from planproof.verifier.pddl.problem import Problem


def compressed(domain: Domain, problem: Problem) -> tuple[Domain, Problem]:
    """What a timed literal ever makes true is true throughout. Raises `Unsupported`."""
    if domain.processes or domain.events:
        raise Unsupported("it does not support processes and events")
    actions = {
        name: replace(each, preferences=()) for name, each in domain.actions.items()
    }
    for name, action in domain.durative_actions.items():
        actions[name] = _as_one_step(action)
    init = set(problem.init)
    values = dict(problem.values)
    for _, effect in problem.timed_literals:
        if isinstance(effect, Change) and effect.value:
            init.add(effect.atom.ground({}))
        elif isinstance(effect, Update) and isinstance(effect.amount, int | float):
            values.setdefault(effect.fluent.ground({}), effect.amount)
    return (
        replace(
            domain, actions=actions, durative_actions={}, constraints=(), preferences=()
        ),
        Problem(
            problem.name,
            problem.domain_name,
            problem.objects,
            frozenset(init),
            values,
            problem.goal,
            problem.unknown,
        ),
    )


def _as_one_step(action: DurativeAction) -> Action:
    start, during, end = action.condition
    provided = {
        (each.atom, each.value)
        for each in action.start_effects
        if isinstance(each, Change)
    }
    needs: list[Condition] = [start]
    for part, positive in conjuncts(And((during, end))):
        is_provided = isinstance(part, Atom) and (part, positive) in provided
        if not is_provided and str(DURATION) not in str(part):
            needs.append(part if positive else Not(part))
    duration: Expression = 1
    for _, bound in action.duration:
        if bound.operator in ("=", ">=", ">") or len(action.duration) == 1:
            duration = bound.right
        if duration == bound.right and not isinstance(duration, int | float):
            # A step whose duration has no value cannot run.
            needs.append(replace(bound, operator=">=", left=duration, right=0))
    later = [*action.continuous, *action.end_effects]
    for variables, condition, effects in action.delayed:
        later.append(ForEach(variables, (When(And(tuple(condition)), effects),)))
    lasting = [
        each for each in action.start_effects if not _is_overwritten(each, later)
    ]
    words = {DURATION: duration, ELAPSED: duration}
    merged = with_amounts([*lasting, *later], lambda amount: replaced_in(amount, words))
    return Action(action.name, action.parameters, And(tuple(needs)), merged)


def _is_overwritten(effect: Effect, later: Iterable[Effect]) -> bool:
    for other in later:
        if isinstance(effect, Change) and isinstance(other, Change):
            if effect.atom == other.atom:
                return True
        elif isinstance(effect, Update) and isinstance(other, Update):
            assigns = "assign" in (effect.operator, other.operator)
            if assigns and effect.fluent == other.fluent:
                return True
    return False
