"""JSON Lines that are read whole: data sets, and logs that a kill may have cut short."""

import json
import os
from typing import Any

from planproof.verifier import InputError, read_text


def read_json_lines(
    path: str | os.PathLike[str], kind: str = "bad-data", torn: bool = False
) -> list[tuple[int, Any]]:
    """Each value with its line's number. With `torn`, a last line that was left half written is dropped."""
    *lines, tail = read_text(path).split("\n")
    values = []
    for number, line in enumerate([*lines, tail], 1):
        try:
            values += [(number, json.loads(line))] if line.strip() else []
        except (ValueError, RecursionError):
            if number <= len(lines) or not torn:
                raise InputError.of(kind, "this line is not JSON", path, number) from None
    return values
