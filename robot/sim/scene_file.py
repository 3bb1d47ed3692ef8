"""Read a user's scene file, and refuse one that could not stand on a table."""

import json
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from planproof.domains.category import COLORS, SIZES, WALL, Category
from planproof.domains.schema import first_violation, in_json, record
from planproof.perception.workspace import Workspace
from planproof.robot.sim.prop import Prop
from planproof.robot.sim.scan import BadModel, read_scan
from planproof.robot.sim.world import PhysicsWorld
from planproof.verifier import InputError, read_text
from planproof.verifier.files.json_files import parse_json
from planproof.verifier.finding import suggest

NOTES = ("name", "id", "description", "comment")
"""Keys that are allowed anywhere, and ignored."""
FORMAT = 1
TOUCHING = 0.0005
TALLEST = 0.45
MOST_OBJECTS = 60

_EXAMPLE = '{"objects": [{"category": "can", "color": "red", "position": [0.45, 0.1]}]}'
_MOVE_OR_STACK = 'move one of them, or use "on" to stack them'
# Categories, colours and sizes are free text here: they may be spelt in many ways, and
# the categories are the pack's. Which keys an object needs depends on its others.
_OBJECT = record(
    {
        "model": {"type": "string", "description": "an MJCF file's path"},
        "category": {},
        "color": {},
        "position": {
            "type": "array",
            "minItems": 2,
            "maxItems": 2,
            "items": {"type": "number"},
            "description": "[x, y] in metres",
        },
        "size": {},
        "on": {"type": "number", "description": "another object's number"},
        "yaw": {"type": "number", "description": "a number, in radians"},
        **{note: {} for note in NOTES},
    }
)
SCHEMA = record(
    {
        "format": {"const": FORMAT},
        "objects": {"type": "array", "items": _OBJECT},
        **{note: {} for note in NOTES},
    }
)


class _Fault(Exception):
    """What is wrong with a scene, and perhaps how to mend it."""

    def __init__(self, message: str, fix: str | None = None) -> None:
        super().__init__(message)
        self.fix = fix


def read_scene(
    path: Path, categories: Mapping[str, Category], workspace: Workspace
) -> list[Prop]:
    try:
        entries = _entries(parse_json(read_text(path), "bad-scene", path))
        props = [
            _object(index, entry, categories, path.parent)
            for index, entry in enumerate(entries)
        ]
        bases = [_base(index, entry, props) for index, entry in enumerate(entries)]
        props = [_resting(index, entries, props, bases) for index in range(len(props))]
        _check_layout(props, workspace)
    except _Fault as fault:
        raise InputError.of(
            "bad-scene", str(fault), file=str(path), fix=fault.fix
        ) from None
    return props


def _entries(scene: Any) -> list[dict[str, Any]]:
    if not isinstance(scene, dict) or not isinstance(scene.get("objects"), list):
        raise _Fault('a scene needs a list of "objects"', _EXAMPLE)
    count = len(scene["objects"])
    if count > MOST_OBJECTS:
        raise _Fault(
            f"the scene has {count} objects; the simulator takes {MOST_OBJECTS}"
        )
    entries = [_respelt(index, entry) for index, entry in enumerate(scene["objects"])]
    checked = {"objects": entries}
    for key, value in scene.items():
        # A known key in another spelling, such as "Comment", is let pass.
        if key == "format" or _plain(key) not in SCHEMA["properties"]:
            checked[key] = value
    if violation := first_violation(checked, SCHEMA):
        raise _Fault(in_json(violation, first_number=0), violation.fix)
    return entries


def _respelt(index: int, entry: Any) -> dict[str, Any]:
    """With its keys as the schema spells them, and without those that are null."""
    if not isinstance(entry, dict):
        raise _Fault(f"object {index} must be a JSON object, not {json.dumps(entry)}")
    respelt = {}
    for key, value in entry.items():
        if value is None:
            continue
        if _plain(key) in _OBJECT["properties"]:
            key = _plain(key)
        respelt[key] = value
    return respelt


def _plain(value: Any) -> str:
    """`Bell_Pepper` as `bell pepper`, and `Gray` as `grey`."""
    word = " ".join(str(value).lower().replace("_", " ").replace("-", " ").split())
    return {"gray": "grey", "colour": "color"}.get(word, word)


def _one_of(value: Any, known: Collection[str], what: str) -> str:
    word = _plain(value)
    for name in known:
        if word == name.replace("-", " ").replace("_", " "):
            return name
    near = suggest(word, known)
    fix = f"did you mean {near!r}?" if near else f"use one of: {', '.join(known)}"
    raise _Fault(f"{what} {value!r} is not known", fix)


def _object(
    index: int, entry: dict[str, Any], categories: Mapping[str, Category], folder: Path
) -> Prop:
    if "model" not in entry:
        return _prop(index, entry, categories)
    for key in entry.keys() & {"category", "color", "size"}:
        raise _Fault(
            f'object {index} has a "model", which says how it looks',
            f'remove its "{key}"',
        )
    if not entry.keys() & {"position", "on"}:
        raise _Fault(f'object {index} has no "position"')
    path = folder / Path(entry["model"]).expanduser()
    try:
        return Prop.of(read_scan(path), *_placement(entry))
    except BadModel as error:
        fix = "name an MJCF file, by its path from the scene file"
        raise _Fault(
            f"object {index}: the model {str(path)!r} cannot be used: {error}", fix
        ) from None


def _prop(
    index: int, entry: dict[str, Any], categories: Mapping[str, Category]
) -> Prop:
    for key in ("category", "color", "on" if "on" in entry else "position"):
        if key not in entry:
            raise _Fault(f'object {index} has no "{key}"')
    names = {
        name: kind
        for kind in categories.values()
        for name in (kind.name, *kind.synonyms)
    }
    category = names[_one_of(entry["category"], names, f"object {index}: the category")]
    if not category.has_shape:
        raise _Fault(
            f"object {index}: the pack gives a {category.name} no shape",
            'give it a "model" instead',
        )
    color = _one_of(entry["color"], COLORS, f"object {index}: the colour")
    size = _one_of(entry.get("size", "medium"), SIZES, f"object {index}: the size")
    if category.holds and size != "medium":
        raise _Fault(
            f"object {index}: a {category.name} comes in one size only",
            'remove its "size"',
        )
    position, yaw = _placement(entry)
    return Prop(category, color, position, size, yaw)


def _placement(entry: dict[str, Any]) -> tuple[tuple[float, float], float]:
    x, y = entry.get("position", [0, 0])
    return (float(x), float(y)), float(entry.get("yaw", 0))


def _base(index: int, entry: dict[str, Any], props: list[Prop]) -> int | None:
    base = entry.get("on")
    if base is None:
        return None
    if base not in range(len(props)) or base == index:
        raise _Fault(
            f'object {index}: "on" must be another object\'s number, '
            f"0 to {len(props) - 1}, not {base!r}"
        )
    under = props[int(base)]
    if props[index].category.holds:
        raise _Fault(
            f"{_called(index, props)} is a container, which must stand on the table"
        )
    if not under.category.holds and under.category.shape not in ("box", "cylinder"):
        raise _Fault(
            f"{_called(index, props)} cannot stand on {_called(int(base), props)}, "
            "which has no flat top"
        )
    return int(base)


def _resting(
    index: int,
    entries: list[dict[str, Any]],
    props: list[Prop],
    bases: list[int | None],
    depth: int = 0,
) -> Prop:
    """The object at the height of what it stands on or in."""
    prop, base = props[index], bases[index]
    if depth > len(props):
        raise _Fault(
            f'{_called(index, props)} is on top of itself, through a circle of "on"'
        )
    if base is None:
        inside = any(
            each.category.holds and each.footprint.distance(prop.position) < 0
            for each in props
        )
        if inside and not prop.category.holds:
            return replace(prop, bottom=WALL)
        return prop
    under = _resting(base, entries, props, bases, depth + 1)
    position = prop.position if "position" in entries[index] else under.position
    if under.footprint.distance(position) > -0.004:
        fix = f'leave its "position" out, or make it {list(under.position)}'
        raise _Fault(
            f'{_called(index, props)} is "on" {_called(base, props)}, but not above it',
            fix,
        )
    bottom = WALL if under.category.holds else under.bottom + under.extent[2]
    return replace(prop, position=position, bottom=bottom)


def _check_layout(props: list[Prop], workspace: Workspace) -> None:
    for index, prop in enumerate(props):
        called = _called(index, props)
        if not workspace.table.contains(*prop.position):
            raise _Fault(
                f"{called} at {list(prop.position)} is off the table",
                f"the table is at {workspace.table}, in metres from the robot's base",
            )
        if prop.bottom + prop.extent[2] > TALLEST:
            raise _Fault(
                f"{called} reaches higher than {TALLEST} m, into the arm's way"
            )
        for earlier in range(index):
            _check_apart(index, earlier, props)


def _check_apart(index: int, earlier: int, props: list[Prop]) -> None:
    prop, other = props[index], props[earlier]
    if prop.scan or other.scan:
        return
    depth = overlap(prop, other)
    if depth <= TOUCHING:
        return
    first, second = _called(index, props), _called(earlier, props)
    if prop.category.holds:
        first, second = second, first
    if other.category.holds != prop.category.holds:
        second = f"the wall of {second}"
    raise _Fault(f"{first} overlaps {second} by {depth * 1000:.0f} mm", _MOVE_OR_STACK)


def check_scans_apart(world: PhysicsWorld, path: Path) -> None:
    """The box around a scan says too little, so the physics is asked."""
    for (one, other), depth in world.overlaps().items():
        if depth > 4 * TOUCHING and (world.props[one].scan or world.props[other].scan):
            message = (
                f"{_called(other, world.props)} overlaps {_called(one, world.props)}"
            )
            raise InputError.of(
                "bad-scene",
                f"{message} by {depth * 1000:.0f} mm",
                file=str(path),
                fix=_MOVE_OR_STACK,
            )


def overlap(one: Prop, other: Prop) -> float:
    """How deep two objects are in each other; 0 or less if they are apart."""
    if (
        min(one.bottom + one.extent[2], other.bottom + other.extent[2])
        - max(one.bottom, other.bottom)
        < TOUCHING
    ):
        return 0.0
    if one.category.holds == other.category.holds:
        return -one.footprint.gap(other.footprint)
    container, item = (one, other) if one.category.holds else (other, one)
    distance = container.footprint.distance(item.footprint.border())
    return float(min(-distance.min(), distance.max() + WALL))


def _called(index: int, props: list[Prop]) -> str:
    return f"object {index} ({props[index]})"
