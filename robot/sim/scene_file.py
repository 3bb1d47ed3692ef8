"""Read a user's scene file, and refuse one that could not stand on a table."""

import json
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from planproof.domains.category import COLORS, SIZES, WALL, Category
from planproof.perception.workspace import Workspace
from planproof.robot.sim.prop import Prop
from planproof.robot.sim.scan import BadModel, read_scan
from planproof.robot.sim.world import PhysicsWorld
from planproof.verifier import InputError, read_text
from planproof.verifier.files.json_files import is_number, parse_json
from planproof.verifier.finding import suggest

KEYS = ("model", "category", "color", "position", "size", "on", "yaw")
NOTES = ("name", "id", "description", "comment")
"""Keys that are allowed anywhere, and ignored."""
FORMAT = 1
TOUCHING = 0.0005
TALLEST = 0.3
MOST_OBJECTS = 60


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
        raise _Fault(
            'a scene needs a list of "objects"',
            '{"objects": [{"category": "can", "color": "red", "position": [0.45, 0.1]}]}',
        )
    for key in scene:
        _one_of(key, ("objects", "format", *NOTES), "the scene: the key")
    if scene.get("format", FORMAT) != FORMAT:
        raise _Fault(
            f"the scene's format is {scene['format']!r}; this version reads format {FORMAT}"
        )
    if len(scene["objects"]) > MOST_OBJECTS:
        raise _Fault(
            f"the scene has {len(scene['objects'])} objects; the simulator takes {MOST_OBJECTS}"
        )
    entries = []
    for index, entry in enumerate(scene["objects"]):
        if not isinstance(entry, dict):
            raise _Fault(
                f"object {index} must be a JSON object, not {json.dumps(entry)}"
            )
        keys = (*KEYS, *NOTES)
        entries.append(
            {
                _one_of(k, keys, f"object {index}: the key"): v
                for k, v in entry.items()
                if v is not None
            }
        )
    return entries


def _one_of(value: Any, known: Collection[str], what: str) -> str:
    word = " ".join(str(value).lower().replace("_", " ").replace("-", " ").split())
    word = {"gray": "grey", "colour": "color"}.get(word, word)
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
    if not isinstance(entry["model"], str):
        raise _Fault(
            f"object {index}: the model must be an MJCF file's path, not {json.dumps(entry['model'])}"
        )
    path = folder / Path(entry["model"]).expanduser()
    try:
        return Prop.of(read_scan(path), *_placement(index, entry))
    except BadModel as error:
        fix = "name an MJCF file with one body, by its path from the scene file"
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
    position, yaw = _placement(index, entry)
    return Prop(category, color, position, size, yaw)


def _placement(index: int, entry: dict[str, Any]) -> tuple[tuple[float, float], float]:
    position = entry.get("position", [0, 0])
    if not (
        isinstance(position, list)
        and len(position) == 2
        and all(map(is_number, position))
    ):
        raise _Fault(
            f"object {index}: the position must be [x, y] in metres, not {json.dumps(position)}"
        )
    if not is_number(entry.get("yaw", 0)):
        raise _Fault(f"object {index}: the yaw must be a number, in radians")
    return (float(position[0]), float(position[1])), float(entry.get("yaw", 0))


def _base(index: int, entry: dict[str, Any], props: list[Prop]) -> int | None:
    base = entry.get("on")
    if base is None:
        return None
    if not is_number(base) or base not in range(len(props)) or base == index:
        raise _Fault(
            f'object {index}: "on" must be another object\'s number, 0 to {len(props) - 1}, not {base!r}'
        )
    under = props[int(base)]
    if props[index].category.holds:
        raise _Fault(
            f"{_called(index, props)} is a container, which must stand on the table"
        )
    if not under.category.holds and under.category.shape not in ("box", "cylinder"):
        raise _Fault(
            f"{_called(index, props)} cannot stand on {_called(int(base), props)}, which has no flat top"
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
        return (
            replace(prop, bottom=WALL) if inside and not prop.category.holds else prop
        )
    under = _resting(base, entries, props, bases, depth + 1)
    position = prop.position if "position" in entries[index] else under.position
    if under.footprint.distance(position) > -0.004:
        fix = f'leave its "position" out, or make it {list(under.position)}'
        raise _Fault(
            f'{_called(index, props)} is "on" {_called(base, props)}, but not above it',
            fix,
        )
    return replace(
        prop,
        position=position,
        bottom=WALL if under.category.holds else under.bottom + under.extent[2],
    )


def _check_layout(props: list[Prop], workspace: Workspace) -> None:
    for index, prop in enumerate(props):
        if not workspace.table.contains(*prop.position):
            where = f"{_called(index, props)} at {list(prop.position)} is off the table"
            raise _Fault(
                where,
                f"the table is at {workspace.table}, in metres from the robot's base",
            )
        if prop.bottom + prop.extent[2] > TALLEST:
            raise _Fault(
                f"{_called(index, props)} reaches higher than {TALLEST} m, into the arm's way"
            )
        for earlier, other in enumerate(props[:index]):
            if prop.scan or other.scan:
                continue
            if (depth := overlap(prop, other)) > TOUCHING:
                wall = (
                    "the wall of "
                    if other.category.holds != prop.category.holds
                    else ""
                )
                first, second = (
                    (earlier, index) if prop.category.holds else (index, earlier)
                )
                message = (
                    f"{_called(first, props)} overlaps {wall}{_called(second, props)}"
                )
                raise _Fault(
                    f"{message} by {depth * 1000:.0f} mm",
                    'move one of them, or use "on" to stack them',
                )


def check_scans_apart(world: PhysicsWorld, path: Path) -> None:
    """The box around a scan says too little, so the physics is asked."""
    for (one, other), depth in world.overlaps().items():
        if depth > 4 * TOUCHING and (world.props[one].scan or world.props[other].scan):
            message = (
                f"{_called(other, world.props)} overlaps {_called(one, world.props)}"
            )
            fix = 'move one of them, or use "on" to stack them'
            raise InputError.of(
                "bad-scene",
                f"{message} by {depth * 1000:.0f} mm",
                file=str(path),
                fix=fix,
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
