"""Write a file so that a kill, or a full disk, leaves the old one or the new one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from planproof.verifier import InputError


def check_new(path: str | os.PathLike[str]) -> None:
    if os.path.lexists(path):
        raise InputError.of(
            "exists", "this exists already", path, fix="name a new file; nothing is overwritten"
        )


@contextmanager
def written_whole(path: Path) -> Iterator[TextIO]:
    """A lone surrogate has no UTF-8, so it is written as its escape."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # A device or a pipe, such as /dev/stdout, must not be replaced.
    is_special = path.exists() and not path.is_file()
    partial = path if is_special else path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            yield file
        if not is_special:
            partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        if not is_special:
            partial.unlink(missing_ok=True)


def write_whole(path: Path, text: str) -> None:
    with written_whole(path) as file:
        file.write(text)
