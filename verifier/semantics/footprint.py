"""What conditions and effects read, worked out without grounding any quantifier."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import Generic, TypeVar

from planproof.verifier.pddl.conditions import (
    Atom,
    Compare,
    Condition,
    Exists,
    Expression,
    Forall,
    children,
    fluents_in,
)
from planproof.verifier.pddl.effects import Effect, ForEach, Update, When
from planproof.verifier.semantics.task import PlanningTask

FACT, FLUENT = "fact", "fluent"

Place = tuple[str, ...]
"""`FACT` or `FLUENT`, and then the fact or fluent.

The tag is needed because a predicate and a function may share a name.
"""
Term = str | tuple[str, ...]
"""An object, or the types of a quantified variable."""
Pattern = tuple[Term, ...]
"""A place in which some objects may be left open."""

Watcher = TypeVar("Watcher", bound=Hashable)


class Reads:
    """A derived fact reads whatever it is derived from."""

    def __init__(self, task: PlanningTask) -> None:
        self._rules = task.domain.derived
        self.patterns: dict[Pattern, None] = {}

    def condition(self, condition: Condition, binding: Mapping[str, Term]) -> Reads:
        if isinstance(condition, Atom):
            terms = [binding.get(arg, arg) for arg in condition.args]
            pattern = (FACT, condition.predicate, *terms)
            if pattern not in self.patterns:
                self.patterns[pattern] = None
                for parameters, body in self._rules.get(condition.predicate, ()):
                    pairs = zip(parameters, terms, strict=True)
                    inner = {parameter.name: term for parameter, term in pairs}
                    self.condition(body, inner)
        elif isinstance(condition, Compare):
            self._expressions(binding, condition.left, condition.right)
        elif isinstance(condition, Exists | Forall):
            self.condition(condition.body, {**binding, **dict(condition.variables)})
        else:
            for part, _ in children(condition):
                self.condition(part, binding)
        return self

    def effects(self, effects: Iterable[Effect], binding: Mapping[str, Term]) -> Reads:
        for effect in effects:
            if isinstance(effect, Update):
                self._expressions(binding, effect.amount)
            elif isinstance(effect, When):
                self.condition(effect.condition, binding)
                self.effects(effect.effects, binding)
            elif isinstance(effect, ForEach):
                self.effects(effect.effects, {**binding, **dict(effect.variables)})
        return self

    def _expressions(
        self, binding: Mapping[str, Term], *expressions: Expression
    ) -> None:
        for fluent in fluents_in(*expressions):
            terms = [binding.get(arg, arg) for arg in fluent.args]
            self.patterns[FLUENT, fluent.function, *terms] = None


def is_ground(pattern: Pattern) -> bool:
    return tuple not in map(type, pattern)


def matches(task: PlanningTask, pattern: Pattern, place: Place) -> bool:
    """For a place of the same predicate or function."""
    for term, name in zip(pattern, place, strict=True):
        if isinstance(term, str):
            if term != name:
                return False
        elif name not in task.members(term):
            return False
    return True


class Watchers(Generic[Watcher]):
    """Who has to look again after a change.

    So a happening costs what it touches, and no more.
    """

    def __init__(self, task: PlanningTask) -> None:
        self._task = task
        self._by_place: dict[Pattern, dict[Watcher, None]] = defaultdict(dict)
        self._places: dict[Watcher, set[Pattern]] = {}

    def add(
        self, watcher: Watcher, condition: Condition, binding: Mapping[str, Term]
    ) -> None:
        patterns = Reads(self._task).condition(condition, binding).patterns
        # A pattern with open objects is filed under its whole predicate or function.
        self._places[watcher] = {
            pattern if is_ground(pattern) else pattern[:2] for pattern in patterns
        }
        for place in self._places[watcher]:
            self._by_place[place][watcher] = None

    def remove(self, watcher: Watcher) -> None:
        for place in self._places.pop(watcher, ()):
            del self._by_place[place][watcher]

    def of(self, places: Iterable[Place]) -> dict[Watcher, None]:
        keys: dict[Place, None] = {}
        for place in places:
            keys[place] = None
            keys[place[:2]] = None
        found: dict[Watcher, None] = {}
        for key in keys:
            found.update(self._by_place.get(key, ()))
        return found
