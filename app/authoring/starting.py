"""Write a pack's files into a folder, never over anything."""

import os
import re
import shutil
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path

from planproof.authoring.layout import DESCRIPTION, EXAMPLES
from planproof.domains.locate import DOMAIN_FILE, built_in_packs, domain_file
from planproof.verifier import InputError, read_text
from planproof.verifier.files.writing import check_writable, write_whole

TEMPLATE = Path(__file__).with_name("template")
PICTURES = "pictures"
_COPIED = (".pddl", ".toml", ".jsonl", ".plan", ".txt", ".py")


def new_pack(
    folder: str | os.PathLike[str],
    name: str | None = None,
    like: str | os.PathLike[str] | None = None,
) -> list[Path]:
    """A small working pack, or a copy of the pack `like`.

    Without a `name` it takes its folder's.
    """
    folder = Path(folder)
    name = pddl_name(folder.resolve().name if name is None else name)
    origin = TEMPLATE / DOMAIN_FILE if like is None else domain_file(like)
    files = {}
    for path, source in _sources(origin).items():
        files[path] = _renamed(path, read_text(source), name)
    if DESCRIPTION in files:
        files[DESCRIPTION] = _rebased(files[DESCRIPTION], origin.parent, folder)
    pictures = origin.parent / PICTURES
    check_free(folder, [PICTURES] if pictures.is_dir() else [])
    written = write_files(folder, files)
    if origin.name == DOMAIN_FILE and pictures.is_dir():
        written.append(shutil.copytree(pictures, folder / PICTURES))
    return written


def _sources(origin: Path) -> dict[str, Path]:
    """The text files to copy, by their paths within the new pack."""
    if origin.name != DOMAIN_FILE:
        return {DOMAIN_FILE: origin}
    folder = origin.parent
    sources = {}
    for path in sorted([*folder.glob("*"), *folder.glob(f"{EXAMPLES}/**/*")]):
        if path.suffix in _COPIED and path.is_file():
            sources[path.relative_to(folder).as_posix()] = path
    return sources


def pddl_name(text: str) -> str:
    plain = (
        unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    )
    name = "-".join(re.findall(r"[a-z0-9_]+", plain))
    if name[:1].isalpha():
        return name
    return f"pack-{name}".rstrip("-")


def _renamed(path: str, text: str, name: str) -> str:
    if not path.endswith((".pddl", ".jsonl")):
        return text
    return re.sub(
        r"(\(\s*define\s*\(\s*domain\s+|\(\s*:domain\s+)[^\s()\\;]+",
        rf"\g<1>{name}",
        text,
        flags=re.I,
    )


def _rebased(toml: str, origin: Path, folder: Path) -> str:
    """`extends` may name a folder from where the pack lies."""

    def moved(match: re.Match[str]) -> str:
        if match[2] in built_in_packs():
            return match[0]
        relative = Path(os.path.relpath(origin / match[2], folder))
        return f'{match[1]}"{relative.as_posix()}"'

    return re.sub(
        r"""^(extends\s*=\s*)["']([^"'\n]*)["']""", moved, toml, flags=re.MULTILINE
    )


def check_free(folder: Path, names: Iterable[str]) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError.of(
            "exists",
            "this is a file, not a folder",
            folder,
            fix="choose another folder",
        )
    for name in names:
        if os.path.lexists(folder / name):
            fix = "choose another folder; nothing is overwritten"
            raise InputError.of("exists", "this exists already", folder / name, fix=fix)
    check_writable(folder)


def write_files(folder: Path, files: Mapping[str, str]) -> list[Path]:
    """All of them or none."""
    check_free(folder, {DOMAIN_FILE, DESCRIPTION, *files})
    written: list[Path] = []
    try:
        for name, text in files.items():
            write_whole(folder / name, text)
            written.append(folder / name)
    except BaseException:
        for path in written:
            path.unlink()
        raise
    return written
