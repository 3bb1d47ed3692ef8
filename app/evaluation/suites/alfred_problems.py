"""ALFRED's tasks as problems of the `household` pack.

This is symbolic, and not the THOR simulator. The data says which things a scene has and
not where they are, so each task's things are dealt out by its id.
"""

import os
import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from planproof.domains import Pack
from planproof.llm.papers.tiger.subgoals import Subgoal
from planproof.verifier import InputError, Problem, read_problem
from planproof.verifier.files.json_files import read_json_lines

KINDS = {
    "pick_and_place_simple": "place",
    "pick_two_obj_and_place": "place-two",
    "pick_and_place_with_movable_recep": "carry",
    "pick_clean_then_place_in_recep": "clean",
    "pick_heat_then_place_in_recep": "heat",
    "pick_cool_then_place_in_recep": "cool",
    "look_at_obj_in_light": "examine",
}
_TYPES = {
    "sinkbasin": "sink",
    "microwave": "heater",
    "fridge": "cooler",
    "desklamp": "lamp",
    "floorlamp": "lamp",
    **dict.fromkeys(("pan", "plate", "bowl", "pot", "cup", "mug", "box"), "vessel"),
    **dict.fromkeys(("knife", "butterknife"), "knife"),
}
_DOORS = ("fridge", "microwave", "cabinet", "drawer", "safe")
_SLICEABLE = ("apple", "bread", "lettuce", "potato", "tomato", "egg")
_TREATMENTS = {
    "clean": ("sinkbasin", "clean"),
    "heat": ("microwave", "hot"),
    "cool": ("fridge", "cold"),
}


@dataclass(frozen=True)
class AlfredTask:
    id: str
    kind: str
    instructions: tuple[str, ...]
    item: str
    place: str
    """Where it goes, or the lamp."""
    vessel: str
    is_sliced: bool
    things: tuple[str, ...]
    visited: tuple[str, ...]

    @property
    def subgoals(self) -> list[Subgoal]:
        """The true ones, from the task's type and parameters."""
        item, place, vessel = self.item, self.place, self.vessel
        subgoals = [Subgoal("Find", (item,))]
        if self.is_sliced:
            subgoals.append(Subgoal("Slice", (item,)))
        subgoals.append(Subgoal("Pick", (item,)))
        if self.kind in _TREATMENTS:
            subgoals.append(Subgoal(self.kind.title(), (item,)))
        if vessel:
            subgoals.append(Subgoal("Find", (vessel,)))
            subgoals.append(Subgoal("Put", (item, vessel)))
            subgoals.append(Subgoal("Pick", (vessel,)))
        subgoals.append(Subgoal("Find", (place,)))
        if self.kind == "examine":
            subgoals.append(Subgoal("Toggle", (place,)))
        else:
            subgoals.append(Subgoal("Put", (vessel or item, place)))
        return subgoals

    @property
    def members(self) -> dict[str, list[str]]:
        """The objects that the keywords of the true subgoals stand for."""
        members = {self.place: [self.place]}
        for thing in (self.item, self.vessel):
            if thing:
                members[thing] = self._names(thing)
        return members

    def _names(self, thing: str) -> list[str]:
        if self.kind == "place-two" and thing == self.item:
            return [f"{thing}_1", f"{thing}_2"]
        return [thing]

    def _places(self) -> list[str]:
        places = [*self.visited, self.place]
        if self.kind in _TREATMENTS:
            appliance, _ = _TREATMENTS[self.kind]
            places.append(appliance)
        places += ["countertop", "shelf"]
        return [
            each for each in dict.fromkeys(places) if each and each not in self.things
        ]

    def problem(self, pack: Pack) -> Problem:
        """Its goal is ALFRED's, written apart from the subgoals."""
        dealer = random.Random(self.id)
        places = self._places()
        objects = []
        surfaces = []
        facts = ["(hand-empty)", f"(robot-at {dealer.choice(places)})"]
        for place in places:
            place_type = _TYPES.get(place, "place")
            objects.append(f"{place} - {place_type}")
            if place != self.place and place_type != "lamp":
                surfaces.append(place)
            if place in _DOORS:
                facts.append(f"(has-door {place}) (closed {place})")

        items = {}
        for thing in self.things:
            for name in self._names(thing):
                items[name] = thing
        for name, thing in items.items():
            objects.append(f"{name} - {_TYPES.get(thing, 'item')}")
            facts.append(f"(at {name} {dealer.choice(surfaces)})")
            if thing in _SLICEABLE:
                facts.append(f"(sliceable {name})")

        text = (
            f"(define (problem alfred) (:domain {pack.domain.name})"
            f" (:objects {' '.join(objects)}) (:init {' '.join(facts)})"
            f" (:goal (and {' '.join(self._goal())})))"
        )
        return read_problem(text, pack.domain, self.id)

    def _goal(self) -> Iterator[str]:
        for name in self._names(self.item):
            if self.is_sliced:
                yield f"(sliced {name})"
            if self.kind in _TREATMENTS:
                _, predicate = _TREATMENTS[self.kind]
                yield f"({predicate} {name})"
            if self.kind == "examine":
                yield f"(holding {name}) (lit {self.place}) (robot-at {self.place})"
            elif self.vessel:
                yield f"(inside {name} {self.vessel}) (at {self.vessel} {self.place})"
            else:
                yield f"(at {name} {self.place})"


def read_alfred_tasks(path: str | os.PathLike[str]) -> list[AlfredTask]:
    """From a JSON Lines file, or the folder that holds `valid_seen.jsonl`."""
    file = os.path.join(path, "valid_seen.jsonl") if os.path.isdir(path) else path
    tasks = []
    for number, row in read_json_lines(file, "bad-data"):
        try:
            tasks.append(_task_of(row))
        except (KeyError, TypeError, AttributeError, ValueError, IndexError):
            fix = (
                "each needs id, a known task_type, params, some instructions, objects"
                " and plan"
            )
            raise InputError.of(
                "bad-data", "this is not an ALFRED task", file, number, fix=fix
            ) from None
    return tasks


def _task_of(row: Mapping[str, Any]) -> AlfredTask:
    given = {key: str(value).lower() for key, value in row["params"].items()}
    return AlfredTask(
        id=str(row["id"]),
        kind=KINDS[row["task_type"]],
        instructions=(str(row["instructions"][0]), *map(str, row["instructions"][1:])),
        item=given["object_target"],
        place=given["toggle_target"] or given["parent_target"],
        vessel=given["mrecep_target"],
        is_sliced=bool(row["params"]["object_sliced"]),
        things=tuple(thing.lower() for thing in row["objects"]),
        visited=tuple(step[1] for step in row["plan"] if step[0] == "GotoLocation"),
    )
