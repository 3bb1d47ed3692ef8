"""Scenes and their facts from one line of text, with no camera."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import pytest

from planproof.domains import Pack, load_pack
from planproof.llm.embedded import EmbeddedProposer, read_goal
from planproof.llm.task import Task
from planproof.perception.scene import Scene, SceneObject
from planproof.verifier import And, Fact, Problem


@dataclass(frozen=True)
class Table:
    """`pink tray, red can in pink_tray, small blue cube on red_can`, from the robot's left to its right.

    Containers are spread over the table's width, and so are items. `?` is an unidentified object.
    """

    pack: Pack
    scene: Scene

    @classmethod
    def of(cls, pack: Pack, text: str) -> "Table":
        things = [_thing(pack, entry.split()) for entry in text.split(",")]
        totals, seen, placed = Counter(thing.name for thing in things), Counter(), []
        for thing in things:
            seen[thing.name] += 1
            peers = [other for other in things if other.holds == thing.holds]
            index = next(i for i, other in enumerate(peers) if other is thing)
            y = 0.3 - 0.59 * index / max(1, len(peers) - 1)
            name = f"{thing.name}_{seen[thing.name]}" if totals[thing.name] > 1 else thing.name
            placed.append(replace(thing, name=name, position=(0.5, y, 0.02)))
        return cls(pack, Scene(tuple(placed))).moved({})

    def moved(self, places: Mapping[str, str]) -> "Table":
        """With each named item in a container, on an item, or at `table` or `hand`."""
        things = {thing.name: thing for thing in self.scene.objects}
        for name, place in places.items():
            on = place if place in things and not things[place].holds else None
            inside = place if place in things and not on else None
            things[name] = replace(
                things[name], on=on, inside=inside, presence="held" if place == "hand" else "seen"
            )
        for _ in things:
            things = {n: replace(t, inside=things[t.on].inside) if t.on else t for n, t in things.items()}
        return replace(self, scene=Scene(tuple(things.values())))

    def problem(self, add: Iterable[Fact] = (), drop: Iterable[Fact] = (), slots: int = 9) -> Problem:
        things, facts, unknown = self.scene.objects, {("hand-empty",), *add}, set()
        for t in things:
            facts.add(("reachable", t.name))
            for attribute in ("color", "category", "size")[: 2 if t.holds else 3]:
                values = [name for name, kind in self.pack.domain.constants.items() if kind == attribute]
                if value := getattr(t, attribute):
                    facts.add((f"has-{attribute}", t.name, value.replace(" ", "_")))
                else:
                    unknown |= {(f"has-{attribute}", t.name, value) for value in values}
            if t.holds:
                continue
            (facts if t.category else unknown).add(("fits-gripper", t.name))
            facts |= {("flat-top", t.name)} if t.flat_top else set()
            facts |= {("in", t.name, t.inside)} if t.inside else set()
            facts |= {("on", t.name, t.on), ("stacked", t.name)} if t.on else set()
            if t.presence == "held":
                facts = (facts - {("hand-empty",)}) | {("holding", t.name)}
            elif not (t.on or t.inside):
                facts.add(("on-table", t.name))
        room = {
            ("free-slots", c.name): slots - sum(t.inside == c.name and not t.on for t in things)
            for c in things
            if c.holds
        }
        objects = {t.name: "container" if t.holds else "item" for t in things}
        return Problem(
            "test", "tabletop", objects, frozenset(facts - set(drop)), room, And(), frozenset(unknown)
        )

    def read(self, instruction: str):
        return read_goal(instruction, self.pack, self.scene)

    def propose(self, instruction: str, goal=None, **facts):
        return EmbeddedProposer().propose(
            Task(instruction, self.pack, self.problem(**facts), self.scene, goal), []
        )


def _thing(pack: Pack, words: list[str]) -> SceneObject:
    place = {}
    if len(words) > 2 and words[-2] in ("in", "on"):
        place, words = {"inside" if words[-2] == "in" else "on": words[-1]}, words[:-2]
    if words == ["?"]:
        return SceneObject("object", None, None, None, (0, 0, 0), (0.04,) * 3, **place)
    name = "_".join(words)
    size = words.pop(0) if words[0] in ("small", "large") else "medium"
    category = pack.categories[" ".join(words[1:])]
    flat = category.shape in ("box", "cylinder")
    return SceneObject(
        name,
        category.name,
        words[0],
        size,
        (0, 0, 0),
        category.size,
        flat_top=flat,
        holds=category.holds,
        **place,
    )


@pytest.fixture(scope="session")
def pack() -> Pack:
    return load_pack("tabletop")


@pytest.fixture(scope="session")
def table(pack):
    return lambda text: Table.of(pack, text)
