"""A lab's own samples: frame folders, each with a `sample.json` that says what belongs where."""

from pathlib import Path
from typing import Any, NamedTuple

from planproof.evaluation.suites.sorting import TrueTable
from planproof.verifier import InputError
from planproof.verifier.files.json_files import is_number, read_json

FILE, FORMAT = "sample.json", 1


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
        return "complete" if all(done) else "incomplete" if any(done) else "initial"


def read_samples(data: str) -> list[Sample]:
    files = sorted(Path(data).rglob(FILE))
    if not files:
        fix = f"put a {FILE} into each frame folder, as docs/bench.md shows"
        raise InputError.of(
            "bad-data", "there is no labelled frame folder here", data, fix=fix
        )
    return [_sample(file) for file in files]


def _sample(file: Path) -> Sample:
    data = read_json(file, "bad-data")
    match data:
        case {"format": version} if version != FORMAT:
            raise InputError.of(
                "bad-data", f"this version of planproof reads format {FORMAT}", file
            )
        case {"instruction": str(instruction), "objects": [*entries]}:
            truths = tuple(
                _truth(entry, number, file) for number, entry in enumerate(entries, 1)
            )
        case _:
            raise InputError.of(
                "bad-data",
                "a sample needs an 'instruction' and a list of 'objects'",
                file,
            )
    names = [each.name for each in truths]
    for each in truths:
        if names.count(each.name) > 1:
            raise InputError.of(
                "bad-data", f"two objects are called {each.name!r}", file
            )
        if strangers := [
            name
            for name in (each.inside, each.belongs)
            if name is not None and name not in names
        ]:
            raise InputError.of(
                "bad-data",
                f"{each.name!r} names {strangers[0]!r}, which is no object here",
                file,
            )
    size = sum(image.stat().st_size for image in file.parent.glob("*.png"))
    return Sample(
        str(file.parent), instruction, str(data.get("scene", "")), truths, size
    )


def _truth(entry: Any, number: int, file: Path) -> TrueTable:
    if isinstance(entry, dict) and (
        unknown := entry.keys() - {"name", "in", "belongs", "position", "box"}
    ):
        fix = "the keys are name, in, belongs, and position or box"
        raise InputError.of(
            "bad-data", f"object {number} has the key {min(unknown)!r}", file, fix=fix
        )
    match entry:
        case {"name": str(name), "position": [x, y, *_]} if is_number(x) and is_number(
            y
        ):
            return TrueTable(
                name, entry.get("in"), entry.get("belongs"), position=(x, y)
            )
        case {"name": str(name), "box": [_, _, _, _] as box} if all(
            map(is_number, box)
        ):
            return TrueTable(
                name, entry.get("in"), entry.get("belongs"), box=tuple(box)
            )
    fix = 'give "position": [x, y] in metres, or "box": [x1, y1, x2, y2] in pixels'
    raise InputError.of(
        "bad-data", f"object {number} needs a name and a place", file, fix=fix
    )
