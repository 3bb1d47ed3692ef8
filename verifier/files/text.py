"""Files as text, whichever editor or system saved them."""

import codecs
import os
import re
import sys
from collections.abc import Callable
from typing import BinaryIO

from planproof.verifier import limits
from planproof.verifier.finding import InputError

STANDARD_INPUT = "<stdin>"

_CHUNK = 2**16
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: str | os.PathLike[str]) -> str:
    """The file's text with plain line ends. Reads UTF-8, UTF-16, UTF-32 and Windows-1252."""
    name = os.fspath(path)
    try:
        # A file object costs more than a short plan takes to check.
        descriptor = os.open(name, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        try:
            data = _drained(os.read, descriptor, name)
        finally:
            os.close(descriptor)
    except (OSError, ValueError) as error:
        raise unreadable(name, error) from None
    return decode(data, name)


def read_standard_input() -> str:
    try:
        data = _drained(lambda _, size: standard_input().read(size), 0, STANDARD_INPUT)
    except (OSError, ValueError) as error:
        raise unreadable(STANDARD_INPUT, error) from None
    return decode(data, STANDARD_INPUT)


def standard_input() -> BinaryIO:
    if sys.stdin is None:
        raise InputError.of(
            "unreadable-file", "standard input is closed", STANDARD_INPUT
        )
    return sys.stdin.buffer


def _drained(read: Callable[[int, int], bytes], descriptor: int, name: str) -> bytes:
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
        return InputError.of("missing-file", "there is no such file", name)
    if isinstance(error, IsADirectoryError):
        return InputError.of("unreadable-file", "this is a folder, not a file", name)
    reason = getattr(error, "strerror", None) or error
    return InputError.of("unreadable-file", f"the file cannot be read: {reason}", name)


def wide_encoding(head: bytes) -> str | None:
    """The encoding, if a file that starts with these bytes takes more than one byte for a letter."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows as a zero in every other byte.
    even, odd = head[0:64:2], head[1:64:2]
    if 0 not in even and odd.count(0) > len(odd) / 2:
        return "utf-16-le"
    if 0 not in odd and even.count(0) > len(even) / 2:
        return "utf-16-be"
    return None


def decode(data: bytes, name: str) -> str:
    if data.isascii() and b"\0" not in data:
        return normalised(data.decode())
    wide = wide_encoding(data[:64])
    for encoding in (wide,) if wide else ("utf-8", "cp1252", "latin-1"):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return normalised(text)
    raise InputError.of(
        "not-text", "this is not a text file", name, fix="save it as plain UTF-8 text"
    )


def normalised(text: str) -> str:
    """With plain line ends, and without byte-order marks, a terminal's colour codes or DOS's end mark."""
    if "\x1b" in text:
        text = re.sub(r"\x1b\[[\d;]*[mK]", "", text)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\ufeff", "").removesuffix("\x1a")
