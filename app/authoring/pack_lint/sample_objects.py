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
        variables: list[Parameter] = []
        options: list[Condition] = []
        for invariant in pack.invariants:
            variables += [*invariant.for_each, *invariant.over]
            options += invariant.options
        variables += _quantified(options)
        for rules in domain.derived.values():
            variables += _quantified(Forall(*rule) for rule in rules)
        self._shared = _types(variables)
        self._text = " ".join(map(str, options))

        needed = self._needed(pack)
        have = Counter(domain.constants.values())
        objects = {}
        for kind in sorted(needed):
            if kind in domain.types:
                for name in self._names(kind, needed[kind] - have[kind]):
                    objects[name] = kind
        problem = Problem("any", domain.name, objects, frozenset(), {}, And())
        self.task = PlanningTask(domain, problem)

    def _needed(self, pack: Pack) -> Counter[str]:
        """For each type, the most objects that any invariant or action calls for."""
        needed = Counter(dict.fromkeys(self._shared, 2))
        for invariant in pack.invariants:
            needed |= _type_counts(invariant.for_each)
        for action in pack.domain.actions.values():
            needed |= _type_counts(action.parameters)
            variables = [*action.parameters, *_quantified([action.precondition])]
            for kind, count in _type_counts(variables).items():
                wanted = min(count, _MOST)
                if kind in self._shared:
                    # One more than the action names, so that there is a bystander.
                    wanted += 1
                needed[kind] = max(needed[kind], wanted)
            needed |= Counter(self._told_apart(action))
        return needed

    def _names(self, kind: str, count: int) -> list[str]:
        names: list[str] = []
        number = 0
        while len(names) < count:
            number += 1
            name = f"{kind}-{number}"
            if name not in self._domain.constants:
                names.append(name)
        return names

    def _told_apart(self, action: Action) -> set[str]:
        inner: list[Parameter] = []
        for branch in branches(action.effects):
            inner += branch.variables
        return _types([*action.parameters, *inner, *_quantified(conditions_of(action))])

    def arguments(self, action: Action) -> Iterator[tuple[str, ...]]:
        """Each way to fill the parameters, but for renaming.

        Those that repeat no object come first.
        """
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
        members = self.task.members(parameter.types)
        objects = self.task.objects
        own_type_first = sorted(
            members, key=lambda name: objects[name] not in parameter.types
        )
        # Each constant that is named counts by itself. Of the rest, one of a type does.
        fresh: dict[str, str] = {}
        for name in own_type_first:
            if name in chosen:
                continue
            if name in named:
                fresh.setdefault(name, name)
            elif objects[name] in kinds:
                fresh.setdefault(f"a {objects[name]}", name)
        repeated = [name for name in dict.fromkeys(chosen) if name in members]
        for name in (*fresh.values(), *repeated):
            yield from self._filled(parameters, (*chosen, name), kinds, named)


def _type_counts(variables: Iterable[Parameter]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for variable in variables:
        counts.update(variable.types)
    return counts


def _types(variables: Iterable[Parameter]) -> set[str]:
    return set(_type_counts(variables))


def _quantified(conditions: Iterable[Condition]) -> list[Parameter]:
    found: list[Parameter] = []
    for condition in conditions:
        if isinstance(condition, Exists | Forall):
            found += condition.variables
        found += _quantified(part for part, _ in children(condition))
    return found
