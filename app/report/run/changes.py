"""What is different from one look to the next, as the robot measured it."""

import math
from dataclasses import dataclass
from typing import Any

from planproof.record.reading import Event

MOVED = 0.02
"""Metres. Anything less may be the camera's noise."""


@dataclass(frozen=True)
class LookChanges:
    objects: tuple[tuple[str, str], ...] = ()
    """A name, and what became of it."""
    gained: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()
    """Facts that no longer hold, or are no longer known."""


def changes(before: Event, after: Event) -> LookChanges:
    old = {thing["name"]: thing for thing in before["objects"]}
    new = {thing["name"]: thing for thing in after["objects"]}
    objects = []
    for name, thing in new.items():
        if said := _change(old.get(name), thing):
            objects.append((name, said))
    for name in old:
        if name not in new:
            objects.append((name, "is no longer seen"))
    were, are = set(before["facts"]), set(after["facts"])
    return LookChanges(
        tuple(objects), gained=tuple(sorted(are - were)), lost=tuple(sorted(were - are))
    )


def place(thing: dict[str, Any]) -> str:
    if thing.get("presence") == "held":
        return "in the gripper"
    if thing.get("on"):
        return f"on {thing['on']}"
    if thing.get("inside"):
        return f"in {thing['inside']}"
    return "on the table"


def _change(old: dict[str, Any] | None, new: dict[str, Any]) -> str | None:
    if old is None:
        return f"is new, {place(new)}"
    if place(old) != place(new):
        return f"is now {place(new)}"
    if old.get("presence") != new.get("presence"):
        if new.get("presence") == "hidden":
            return "is now hidden"
        return "is in view again"
    distance = math.dist(old["position"], new["position"])
    if distance > MOVED and new.get("presence") != "held":
        return f"has moved {distance * 100:.0f} cm, still {place(new)}"
    return None
