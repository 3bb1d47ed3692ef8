"""Give objects names that last from one look to the next."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from planproof.perception.scene import Scene, SceneObject, Vector


class Survey(Protocol):
    """One look at the table. Its heights are measured from the table's plane."""

    table_height: float

    def things(
        self,
        missing: Mapping[str, SceneObject],
        fell_from: Mapping[str, Vector],
        may_hold: bool,
    ) -> list[SceneObject]:
        """What it shows.

        Those that are among the `missing` have their names, and the rest none.
        """

    def placed(self, things: Sequence[SceneObject]) -> list[SceneObject]:
        """The named things in the base frame, with their boxes and what each is on and
        in."""

    def blind_spots(
        self, things: Iterable[SceneObject]
    ) -> tuple[tuple[float, float], ...]: ...


class Tracker:
    """Remembers every object that it has named, also those that have gone, in case they
    come back."""

    def __init__(self) -> None:
        self._known: dict[str, SceneObject] = {}
        self._held: str | None = None
        self._first_places: dict[str, tuple[float, float]] = {}
        self._fell_from: dict[str, Vector] = {}

    def scene(self, survey: Survey) -> Scene:
        """Name what a survey shows.

        Nothing is remembered until `remember` is called.
        """
        missing = {}
        for name, thing in self._known.items():
            if name != self._held:
                x, y, z = thing.position
                missing[name] = replace(thing, position=(x, y, z - survey.table_height))
        found = survey.things(missing, self._fell_from, may_hold=self._held is None)
        things = self._named(found)
        seen = survey.placed(things)
        if self._held:
            held = self._known[self._held]
            seen.append(replace(held, presence="held", box=None, on=None, inside=None))
        ordered = sorted(seen, key=lambda thing: (not thing.holds, thing.name))
        return Scene(
            tuple(ordered),
            survey.table_height,
            survey.blind_spots(things),
            first_places=dict(self._first_places),
        )

    def on_the_table(self) -> list[SceneObject]:
        """Every object that has been named, but for the one in the hand."""
        return [thing for name, thing in self._known.items() if name != self._held]

    def remember(self, scene: Scene) -> None:
        self._known |= {thing.name: thing for thing in scene.objects}
        self._fell_from.clear()
        for thing in scene.objects:
            self._first_places.setdefault(thing.name, thing.position[:2])

    def picked_up(self, name: str) -> None:
        self._held = name

    def let_go(self, position: Vector) -> None:
        """The held object left the hand, and is expected near that position."""
        if self._held:
            self._known[self._held] = replace(
                self._known[self._held], position=position
            )
        self._held = None

    def dropped(self, x: float, y: float) -> None:
        """The held object is gone.

        It fell somewhere between where it was picked up and here.
        """
        if self._held:
            start = self._fell_from[self._held] = self._known[self._held].position
            self.let_go((x, y, start[2]))

    def _named(self, things: list[SceneObject]) -> list[SceneObject]:
        """New objects are numbered from the robot's left.

        A container goes without a number if it can.
        """
        used = set(self._known)
        stems = [_stem(thing) for thing in things]
        named = []
        for thing in sorted(
            things, key=lambda each: (-round(each.position[1], 2), each.position)
        ):
            if not thing.name:
                stem = _stem(thing)
                name = stem
                if not thing.holds or stems.count(stem) > 1 or stem in used:
                    name = _numbered(stem, used)
                thing = replace(thing, name=name)
                used.add(thing.name)
            named.append(thing)
        return named


def _numbered(stem: str, used: set[str]) -> str:
    number = 1
    while f"{stem}_{number}" in used:
        number += 1
    return f"{stem}_{number}"


def _stem(thing: SceneObject) -> str:
    words = (thing.category or "unknown").split()
    if thing.color:
        words.insert(0, thing.color)
    return "_".join(words)
