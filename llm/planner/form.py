"""Which parts of a task a model writes, and which it is told."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from functools import cached_property

from planproof.llm.task import Task
from planproof.verifier import Fact, Problem, Signature


@dataclass(frozen=True)
class Form:
    """The prompt, the schema and the reply's reader follow this, so they agree."""

    task: Task
    asks_plan: bool = True
    chosen: frozenset[str] | None = None
    """On a measured scene, the objects that a reply says matter.

    The others are taken as measured.
    """

    @property
    def asks_problem(self) -> bool:
        return self.task.picture is not None and self.task.facts != "given"

    @property
    def asks_goal(self) -> bool:
        return self.task.goal is None

    @property
    def names_freely(self) -> bool:
        """Without depth, nothing says which objects there are but the model itself."""
        return self.task.facts == "unmeasured"

    @cached_property
    def objects(self) -> Mapping[str, str]:
        """Every known name, with its type."""
        return {**self.task.pack.domain.constants, **self.task.problem.objects}

    @cached_property
    def shown(self) -> Mapping[str, str]:
        """The objects that are marked in the picture."""
        if not self.task.picture or not self.asks_problem:
            return {}
        boxes = self.task.picture.boxes
        return {
            name: kind
            for name, kind in self.task.problem.objects.items()
            if name in boxes
        }

    @cached_property
    def asked(self) -> Mapping[str, Signature]:
        """The predicates and functions whose facts the model writes."""
        if not self.asks_problem:
            return {}
        pack = self.task.pack
        specs = {**pack.predicates, **pack.functions}
        signatures = {**pack.domain.predicates, **pack.domain.functions}
        asked = {}
        for name, signature in signatures.items():
            if name in pack.domain.derived:
                continue
            if self.names_freely or (
                specs[name].visible and specs[name].source == "measured"
            ):
                asked[name] = signature
        return asked

    @cached_property
    def described(self) -> Set[str]:
        """The objects whose facts the model writes."""
        if self.chosen is None:
            return self.shown.keys()
        return self.shown.keys() & self.chosen

    def is_asked(self, fact: Fact) -> bool:
        scene = self.task.scene
        present = {thing.name for thing in scene.objects} if scene else set(self.shown)
        return fact[0] in self.asked and (present - self.described).isdisjoint(fact[1:])

    def told(self, problem: Problem) -> Problem:
        """The part of a problem that no picture shows."""
        return replace(
            problem,
            objects={
                name: kind
                for name, kind in problem.objects.items()
                if name not in self.described
            },
            init=frozenset(fact for fact in problem.init if not self.is_asked(fact)),
            values={
                fluent: value
                for fluent, value in problem.values.items()
                if not self.is_asked(fluent)
            },
            unknown=frozenset(
                fact for fact in problem.unknown if not self.is_asked(fact)
            ),
        )
