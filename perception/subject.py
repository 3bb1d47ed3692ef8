"""What a measurement is given, and what it answers."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from planproof.perception.affordances.grasps import obstructions
from planproof.perception.affordances.landmarks import RowOfItems, row_for
from planproof.perception.affordances.push_routes import SIDES, barriers
from planproof.perception.scene import Scene, SceneObject
from planproof.perception.workspace import Workspace
from planproof.verifier import Fact

Asked = Mapping[str, Sequence[tuple[str, ...]]]
"""For each measurement, the arguments of those of its facts that the goal is about."""


@dataclass(frozen=True)
class Subject:
    scene: Scene
    workspace: Workspace
    categories: Collection[str]
    wanted: Collection[Fact] = ()
    """The facts that the goal is about. They say which items a container's slots are
    for."""
    asked: Asked = field(default_factory=dict)

    @property
    def items(self) -> list[SceneObject]:
        return [thing for thing in self.scene.objects if not thing.holds]

    @property
    def standing(self) -> list[SceneObject]:
        return [thing for thing in self.scene.objects if thing.presence != "held"]

    @cached_property
    def row(self) -> RowOfItems | None:
        names = {arguments[0] for arguments in self.asked.get("in-row", ())}
        members = [thing for thing in self.items if thing.name in names]
        if len(members) < 2:
            return None
        return row_for(members, self.scene, self.workspace)

    @cached_property
    def obstructions(self) -> set[tuple[str, str]]:
        return obstructions(self.scene, self.workspace.hand)

    @cached_property
    def ways(self) -> dict[tuple[str, str], frozenset[str]]:
        """For each item and a side that it can be pushed to, the items that must go
        first."""
        ways = {}
        for thing in self.items:
            for side in SIDES:
                names = barriers(thing, side, self.scene, self.workspace)
                if names is not None:
                    ways[thing.name, side] = names
        return ways


Reading = tuple[tuple[str, ...], bool | None]
"""Arguments, and whether the fact is true, false or unknown. A fact that has no reading
is false."""
Measurement = Callable[[Subject], Iterator[Reading]]
