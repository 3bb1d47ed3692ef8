"""ALFRED's tasks as problems of the `household` pack. This is symbolic, and not the THOR simulator.

The data says which things a scene has and not where they are, so each task's things are dealt out by its id.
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
class Chore:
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
        calls = [("Find", item), *[("Slice", item)] * self.is_sliced, ("Pick", item)]
        calls += [(self.kind.title(), item)] * (self.kind in _TREATMENTS)
        carrying = (
            [("Find", vessel), ("Put", item, vessel), ("Pick", vessel)]
            if vessel
            else []
        )
        last = (
            ("Toggle", place)
            if self.kind == "examine"
            else ("Put", vessel or item, place)
        )
        return [
            Subgoal(verb, tuple(args))
            for verb, *args in (*calls, *carrying, ("Find", place), last)
        ]

    @property
    def members(self) -> dict[str, list[str]]:
        """The objects that the keywords of the true subgoals stand for."""
        return {self.place: [self.place]} | {
            name: self._names(name) for name in (self.item, self.vessel) if name
        }

    def _names(self, thing: str) -> list[str]:
        return (
            [f"{thing}_1", f"{thing}_2"]
            if (thing, self.kind) == (self.item, "place-two")
            else [thing]
        )

    def problem(self, pack: Pack) -> Problem:
        """Its goal is ALFRED's, written apart from the subgoals."""
        dealer = random.Random(self.id)
        appliance = _TREATMENTS.get(self.kind, ("",))[:1]
        places = [
            *dict.fromkeys(
                filter(
                    None, [*self.visited, self.place, *appliance, "countertop", "shelf"]
                )
            )
        ]
        places = [place for place in places if place not in self.things]
        surfaces = [
            place
            for place in places
            if place != self.place and _TYPES.get(place) != "lamp"
        ]
        items = {name: thing for thing in self.things for name in self._names(thing)}
        objects = [f"{place} - {_TYPES.get(place, 'place')}" for place in places]
        objects += [
            f"{name} - {_TYPES.get(thing, 'item')}" for name, thing in items.items()
        ]
        facts = ["(hand-empty)", f"(robot-at {dealer.choice(places)})"]
        facts += [
            f"(has-door {place}) (closed {place})"
            for place in places
            if place in _DOORS
        ]
        for name, thing in items.items():
            facts += [
                f"(at {name} {dealer.choice(surfaces)})",
                *[f"(sliceable {name})"] * (thing in _SLICEABLE),
            ]
        parts = f"(:objects {' '.join(objects)}) (:init {' '.join(facts)}) (:goal (and {' '.join(self._goal())}))"
        return read_problem(
            f"(define (problem alfred) (:domain {pack.domain.name}) {parts})",
            pack.domain,
            self.id,
        )

    def _goal(self) -> Iterator[str]:
        for name in self._names(self.item):
            yield from [f"(sliced {name})"] * self.is_sliced
            yield from (
                [f"({_TREATMENTS[self.kind][1]} {name})"]
                if self.kind in _TREATMENTS
                else ()
            )
            if self.kind == "examine":
                yield f"(holding {name}) (lit {self.place}) (robot-at {self.place})"
            else:
                yield (
                    f"(inside {name} {self.vessel}) (at {self.vessel} {self.place})"
                    if self.vessel
                    else f"(at {name} {self.place})"
                )


def read_chores(path: str | os.PathLike[str]) -> list[Chore]:
    """From a JSON Lines file, or the folder that holds `valid_seen.jsonl`."""
    file = os.path.join(path, "valid_seen.jsonl") if os.path.isdir(path) else path
    chores = []
    for number, row in read_json_lines(file, "bad-data"):
        try:
            chores.append(_chore(row))
        except (KeyError, TypeError, AttributeError, ValueError, IndexError):
            fix = "each needs id, a known task_type, params, some instructions, objects and plan"
            raise InputError.of(
                "bad-data", "this is not an ALFRED task", file, number, fix=fix
            ) from None
    return chores


def _chore(row: Mapping[str, Any]) -> Chore:
    given = {key: str(value).lower() for key, value in row["params"].items()}
    return Chore(
        str(row["id"]),
        KINDS[row["task_type"]],
        (str(row["instructions"][0]), *map(str, row["instructions"][1:])),
        given["object_target"],
        given["toggle_target"] or given["parent_target"],
        given["mrecep_target"],
        bool(row["params"]["object_sliced"]),
        tuple(thing.lower() for thing in row["objects"]),
        tuple(step[1] for step in row["plan"] if step[0] == "GotoLocation"),
    )
