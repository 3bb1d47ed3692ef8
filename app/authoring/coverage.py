"""What the examples leave untested: actions, and parts that could go unnoticed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from planproof.authoring.examples import Example
from planproof.verifier import Action, And, Domain
from planproof.verifier.frozen import replace
from planproof.verifier.lint.contradictions import written
from planproof.verifier.pddl.conditions import conjuncts
from planproof.verifier.pddl.effects import Effect, ForEach, When
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.validation.check import judge

MOST_PARTS = 2000


class ActionPart(NamedTuple):
    action: str
    kind: str
    """`precondition` or `effect`."""
    text: str


def uncovered_actions(domain: Domain, examples: Sequence[Example]) -> list[str]:
    """Those of which no example runs a step."""
    ran = set()
    for example in examples:
        task = PlanningTask(domain, example.problem)
        if not task.is_temporal:
            ran |= {move.steps[-1].action for move in example.moves(task)}
        elif judge(task, example.plan, explain=False).step is None:
            ran |= {step.action for step in example.plan.steps}
    return [name for name in domain.all_actions if name not in ran]


def untested_parts(
    domain: Domain, examples: Sequence[Example], actions: Sequence[str]
) -> list[ActionPart]:
    """The parts of these actions without which every example would still pass."""
    found = []
    left = MOST_PARTS
    for name in actions:
        using = [example for example in examples if _uses(example, name)]
        for part, weaker in _weakenings(domain.actions[name]):
            if left <= 0:
                break
            left -= 1
            changed = replace(domain, actions={**domain.actions, name: weaker})
            if not any(example.fault(changed, explain=False) for example in using):
                found.append(part)
    return found


def _uses(example: Example, action: str) -> bool:
    return any(step.action == action for step in example.plan.steps)


def _weakenings(action: Action) -> Iterator[tuple[ActionPart, Action]]:
    needs = [written(part) for part in conjuncts(action.precondition)]
    for index, need in enumerate(needs):
        rest = And((*needs[:index], *needs[index + 1 :]))
        part = ActionPart(action.name, "precondition", str(need))
        yield part, replace(action, precondition=rest)
    for effect, others in _without_one(action.effects):
        part = ActionPart(action.name, "effect", str(effect))
        yield part, replace(action, effects=others)


def _without_one(
    effects: tuple[Effect, ...],
) -> Iterator[tuple[Effect, tuple[Effect, ...]]]:
    for index, effect in enumerate(effects):
        before, after = effects[:index], effects[index + 1 :]
        if isinstance(effect, When | ForEach):
            for inner, others in _without_one(effect.effects):
                yield inner, (*before, replace(effect, effects=others), *after)
        else:
            yield effect, before + after
