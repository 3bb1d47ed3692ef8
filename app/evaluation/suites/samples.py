"""A lab's own samples: frame folders, each with a `sample.json` of what goes where."""

from pathlib import Path
from typing import Any, NamedTuple

from planproof.domains.schema import first_violation, in_json, record
from planproof.evaluation.suites.sorting import TrueTable
from planproof.verifier import InputError
from planproof.verifier.files.json_files import read_json

FILE = "sample.json"
FORMAT = 1

_OTHER_OBJECT = {"type": ["string", "null"], "description": "another object's name"}
_OBJECT = record(
    {
        "name": {"type": "string"},
        "in": _OTHER_OBJECT,
        "belongs": _OTHER_OBJECT,
        "position": {
            "type": ["array", "null"],
            "minItems": 2,
            "prefixItems": [{"type": "number"}, {"type": "number"}],
            "description": "[x, y] in metres",
        },
        "box": {
            "type": ["array", "null"],
            "minItems": 4,
            "maxItems": 4,
            "items": {"type": "number"},
            "description": "[x1, y1, x2, y2] in pixels",
        },
    },
    required=["name"],
    description="a JSON object with a name and a place",
)
SCHEMA = {
    "properties": {
        "format": {"const": FORMAT},
        "instruction": {"type": "string"},
        "objects": {"type": "array", "items": _OBJECT},
    },
    "required": ["instruction", "objects"],
}


class Sample(NamedTuple):
    folder: str
    instruction: str
    scene: str
    truths: tuple[TrueTable, ...]
    frame_size: int
    """In bytes, so that another frame under the same name is seen to be another."""

    @property
    def state(self) -> str:
        done = [each.inside == each.belongs for each in self.truths if each.belongs]
        if all(done):
            return "complete"
        if any(done):
            return "incomplete"
        return "initial"


def read_samples(data: str) -> list[Sample]:
    files = sorted(Path(data).rglob(FILE))
    if not files:
        fix = f"put a {FILE} into each frame folder, as docs/compare/bench.md shows"
        raise InputError.of(
            "bad-data", "there is no labelled frame folder here", data, fix=fix
        )
    return [_sample(file) for file in files]


def _sample(file: Path) -> Sample:
    data = read_json(file, "bad-data")
    if violation := first_violation(data, SCHEMA):
        message = in_json(violation, first_number=1)
        raise InputError.of("bad-data", message, file, fix=violation.fix)
    truths = tuple(
        _truth(entry, number, file) for number, entry in enumerate(data["objects"], 1)
    )
    _check_names(truths, file)
    size = sum(image.stat().st_size for image in file.parent.glob("*.png"))
    scene = str(data.get("scene", ""))
    return Sample(str(file.parent), data["instruction"], scene, truths, size)


def _check_names(truths: tuple[TrueTable, ...], file: Path) -> None:
    names = [each.name for each in truths]
    for each in truths:
        if names.count(each.name) > 1:
            message = f"two objects are called {each.name!r}"
            raise InputError.of("bad-data", message, file)
        for name in (each.inside, each.belongs):
            if name is not None and name not in names:
                message = f"{each.name!r} names {name!r}, which is no object here"
                raise InputError.of("bad-data", message, file)


def _truth(entry: dict[str, Any], number: int, file: Path) -> TrueTable:
    name, inside, belongs = entry["name"], entry.get("in"), entry.get("belongs")
    if position := entry.get("position"):
        return TrueTable(name, inside, belongs, position=(position[0], position[1]))
    if box := entry.get("box"):
        return TrueTable(name, inside, belongs, box=tuple(box))
    fix = 'give "position": [x, y] in metres, or "box": [x1, y1, x2, y2] in pixels'
    raise InputError.of(
        "bad-data", f"object {number} needs a name and a place", file, fix=fix
    )
