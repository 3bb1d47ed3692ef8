"""A handful of made-up objects on which to try each action against the invariants."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from planproof.domains.pack import Pack
from planproof.verifier import (
    Action,
    And,
    Condition,
    Exists,
    Forall,
    Parameter,
    Problem,
)
from planproof.verifier.analysis.action_parts import branches, conditions_of
from planproof.verifier.pddl.conditions import children
from planproof.verifier.semantics.task import PlanningTask

_MOST = 6


class Universe:
    """A type gets objects of its own only if something tells it from its parent."""

    def __init__(self, pack: Pack) -> None:
        domain = self._domain = pack.domain
        stated = [v for each in pack.invariants for v in (*each.for_each, *each.over)]
        stated += _quantified(
            option for each in pack.invariants for option in each.options
        )
        rules = [rule for some in domain.derived.values() for rule in some]
        self._shared = _types([*stated, *_quantified(Forall(*rule) for rule in rules)])
        self._text = " ".join(
            str(option) for each in pack.invariants for option in each.options
        )
        needed = Counter(dict.fromkeys(self._shared, 2))
        for invariant in pack.invariants:
            needed |= Counter(
                name for variable in invariant.for_each for name in variable.types
            )
        for action in domain.actions.values():
            variables = [*action.parameters, *_quantified([action.precondition])]
            counts = Counter(name for variable in variables for name in variable.types)
            needed |= Counter(
                name for parameter in action.parameters for name in parameter.types
            )
            # One more than the action names, so that there is a bystander.
            needed |= Counter(
                {
                    name: min(count, _MOST) + (name in self._shared)
                    for name, count in counts.items()
                }
            )
            needed |= Counter(self._told_apart(action))
        have = Counter(domain.constants.values())
        objects = {
            name: kind
            for kind in sorted(needed)
            for name in self._names(kind, needed[kind] - have[kind])
            if kind in domain.types
        }
        self.task = PlanningTask(
            domain, Problem("any", domain.name, objects, frozenset(), {}, And())
        )

    def _names(self, kind: str, count: int) -> list[str]:
        names = (
            f"{kind}-{number}"
            for number in range(1, count + len(self._domain.constants) + 1)
        )
        return [name for name in names if name not in self._domain.constants][
            : max(count, 0)
        ]

    def _told_apart(self, action: Action) -> set[str]:
        inner = [
            variable
            for branch in branches(action.effects)
            for variable in branch.variables
        ]
        return _types([*action.parameters, *inner, *_quantified(conditions_of(action))])

    def arguments(self, action: Action) -> Iterator[tuple[str, ...]]:
        """Each way to fill the parameters, but for renaming. Those that repeat no object come first."""
        kinds = self._shared | self._told_apart(action)
        words = (
            f"{self._text} {action.precondition} {' '.join(map(str, action.effects))}"
        )
        named = self._domain.constants.keys() & set(words.replace(")", " ").split())
        return self._filled(action.parameters, (), kinds, named)

    def _filled(
        self,
        parameters: Sequence[Parameter],
        chosen: tuple[str, ...],
        kinds: set[str],
        named: set[str],
    ) -> Iterator[tuple[str, ...]]:
        if len(chosen) == len(parameters):
            yield chosen
            return
        parameter = parameters[len(chosen)]
        members, objects = self.task.members(parameter.types), self.task.objects
        fresh: dict[str, str] = {}
        for name in sorted(
            members, key=lambda name: objects[name] not in parameter.types
        ):
            if name not in chosen and (name in named or objects[name] in kinds):
                fresh.setdefault(name if name in named else f"a {objects[name]}", name)
        for name in (
            *fresh.values(),
            *(name for name in dict.fromkeys(chosen) if name in members),
        ):
            yield from self._filled(parameters, (*chosen, name), kinds, named)


def _types(variables: Iterable[Parameter]) -> set[str]:
    return {name for variable in variables for name in variable.types}


def _quantified(conditions: Iterable[Condition]) -> list[Parameter]:
    found: list[Parameter] = []
    for condition in conditions:
        found += condition.variables if isinstance(condition, Exists | Forall) else ()
        found += _quantified(part for part, _ in children(condition))
    return found
