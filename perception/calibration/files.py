"""Read and write the files that took an hour at the robot to make."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from planproof.verifier import InputError, read_text


def write_whole(path: Path, content: bytes) -> None:
    """A crash leaves the old file or the new one. A link and the file's permissions are kept."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, entries: dict[str, Any]) -> None:
    """One entry a line, and one line for each row of a matrix."""

    def spelled(value: Any) -> str:
        if isinstance(value, list) and value and isinstance(value[0], list):
            return "[\n" + ",\n".join(f"    {json.dumps(row)}" for row in value) + "\n  ]"
        return json.dumps(value)

    lines = ",\n".join(f"  {json.dumps(key)}: {spelled(value)}" for key, value in entries.items())
    write_whole(path, f"{{\n{lines}\n}}\n".encode())


def read_json(path: Path, kind: str) -> dict[str, Any]:
    """`kind` is the code of the `InputError` for a file that holds no JSON object."""

    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        keys = [key for key, _ in pairs]
        if len(set(keys)) < len(keys):
            raise InputError.of(kind, f"{max(keys, key=keys.count)!r} is given twice", path)
        return dict(pairs)

    try:
        entries = json.loads(read_text(path), object_pairs_hook=once_each)
    except json.JSONDecodeError as error:
        raise InputError.of(kind, f"this is not JSON: {error.msg}", path, error.lineno, error.colno) from None
    except (RecursionError, ValueError):
        raise InputError.of(kind, "a value is nested too deeply or is too long", path) from None
    if not isinstance(entries, dict):
        raise InputError.of(kind, "expected a JSON object, in { }", path)
    return entries
