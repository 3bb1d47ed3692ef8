"""Write a file so that a kill, or a full disk, leaves the old one or the new one."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from planproof.verifier.finding import InputError

PARTIAL = ".partial"
File = str | os.PathLike[str]


def check_new(path: File) -> None:
    if os.path.lexists(path):
        raise InputError.of(
            "exists",
            "this exists already",
            path,
            fix="name a new file; nothing is overwritten",
        )
    check_writable(path)


def check_writable(path: File) -> None:
    """Raises `InputError` now, and not after the work whose result would go there."""
    folder = Path(os.path.realpath(path))
    try:
        with suppress(FileNotFoundError):
            folder.stat()
        while not folder.is_dir():
            folder = folder.parent
        with tempfile.NamedTemporaryFile(
            dir=folder, prefix=".", suffix=PARTIAL, buffering=0
        ) as trial:
            trial.write(b"\n")
    except OSError as error:
        raise InputError.of(
            "system", f"this cannot be written: {error.strerror}", path
        ) from None


def check_ours(path: File, mark: str) -> None:
    """A file may be replaced only if it is empty, or has the `mark` near its start."""
    if os.path.isfile(path):
        with open(path, "rb") as file:
            head = file.read(400)
        if head and mark.encode() not in head:
            message = "this exists, and is not an earlier result of this command"
            raise InputError.of("exists", message, path, fix="name a new file")


def encoded(text: str) -> bytes:
    """A lone surrogate has no UTF-8, so it is written as its escape."""
    return text.encode(errors="backslashreplace")


@contextmanager
def written_whole(path: File, durable: bool = False) -> Iterator[BinaryIO]:
    """A link and the file's permissions are kept.

    A `durable` file also outlasts a power cut.
    """
    # A device or a pipe, such as /dev/stdout, must not be replaced.
    is_special = os.path.exists(path) and not os.path.isfile(path)
    if is_special:
        target = draft = Path(path)
    else:
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".{target.name[:100]}.{os.getpid()}{PARTIAL}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            yield file
            if durable and not is_special:
                file.flush()
                os.fsync(file.fileno())
        if not is_special:
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        if error.errno is None or error.filename not in (None, os.fspath(draft)):
            raise
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        if not is_special and os.path.lexists(draft):
            draft.unlink()


def write_whole(path: File, content: str | bytes, durable: bool = False) -> None:
    with written_whole(path, durable) as file:
        file.write(encoded(content) if isinstance(content, str) else content)
