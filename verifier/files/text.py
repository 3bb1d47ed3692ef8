"""Files as text, whichever editor or system saved them."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from typing import BinaryIO

from planproof.verifier import limits
from planproof.verifier.finding import InputError

STANDARD_INPUT = "<stdin>"

_CHUNK = 2**16
# A byte that is not UTF-8, such as a Windows-1252 accent, does no harm in a comment.
# Replacing it would make one name of two that differ only in their accents.
_ERRORS = "surrogateescape"


def read_text(path: str | os.PathLike[str]) -> str:
    """The file's text with plain line ends. Reads UTF-8, UTF-16 and UTF-32."""
    name = os.fspath(path)
    try:
        # A file object costs more than a short plan takes to check.
        descriptor = os.open(name, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        try:
            data = _read_all(os.read, descriptor, name)
        finally:
            os.close(descriptor)
    except (OSError, ValueError) as error:
        raise unreadable(name, error) from None
    return decode(data, name)


def read_lines(path: str | os.PathLike[str]) -> Iterator[str]:
    """Each line with its end, as it is asked for, so the file may be of any size.

    The path may be `STANDARD_INPUT`.
    """
    name = os.fspath(path)
    piped = name == STANDARD_INPUT
    try:
        source = standard_input().fileno() if piped else name
        with open(source, "rb", closefd=not piped) as file:
            head = file.peek(64)[:64]
            encoding = _encoding(head)
            if "\0" in head.decode(encoding, "ignore"):
                raise _not_text(name)
            for line in io.TextIOWrapper(file, encoding, _ERRORS):
                yield line.replace("\ufeff", "").removesuffix("\x1a")
    except (OSError, ValueError) as error:
        raise unreadable(name, error) from None


def read_standard_input() -> str:
    try:
        data = _read_all(lambda _, size: standard_input().read(size), 0, STANDARD_INPUT)
    except (OSError, ValueError) as error:
        raise unreadable(STANDARD_INPUT, error) from None
    return decode(data, STANDARD_INPUT)


def standard_input() -> BinaryIO:
    if sys.stdin is None:
        raise InputError.of(
            "unreadable-file", "standard input is closed", STANDARD_INPUT
        )
    return sys.stdin.buffer


def _read_all(read: Callable[[int, int], bytes], descriptor: int, name: str) -> bytes:
    chunks, size = [], 0
    while chunk := read(descriptor, _CHUNK):
        chunks.append(chunk)
        size += len(chunk)
        if size > limits.FILE_BYTES:
            raise InputError.of(
                "too-large", f"the file is over {limits.FILE_BYTES >> 20} MB", name
            )
    return b"".join(chunks)


def unreadable(name: str, error: Exception) -> InputError:
    if isinstance(error, FileNotFoundError):
        what = "file" if os.path.splitext(name)[1] else "file or folder"
        return InputError.of("missing-file", f"there is no such {what}", name)
    if isinstance(error, IsADirectoryError):
        return InputError.of("unreadable-file", "this is a folder, not a file", name)
    reason = getattr(error, "strerror", None) or error
    return InputError.of("unreadable-file", f"the file cannot be read: {reason}", name)


def decode(data: bytes, name: str) -> str:
    try:
        text = data.decode(_encoding(data), _ERRORS)
    except UnicodeDecodeError:
        raise _not_text(name) from None
    if "\0" in text:
        raise _not_text(name)
    return normalised(text)


def _not_text(name: str) -> InputError:
    fix = "save it as plain UTF-8 text"
    return InputError.of("not-text", "this is not a text file", name, fix=fix)


def _encoding(data: bytes) -> str:
    head = data[:4]
    if head.isascii() and b"\0" not in head:
        return "utf-8"  # The usual file does not wait for json to be imported.
    import json

    return json.detect_encoding(head)


def normalised(text: str) -> str:
    """With plain line ends, and no byte-order mark, colour code or DOS end mark."""
    if "\x1b" in text:
        text = re.sub(r"\x1b\[[\d;]*[mK]", "", text)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\ufeff", "").removesuffix("\x1a")
