"""A study's folder: its settings, and its results as they come.

A kill loses only the work in progress.
"""

import json
import os
import re
import tempfile
from array import array
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from planproof import __version__
from planproof.report.study.tables import Row
from planproof.verifier import InputError
from planproof.verifier.files.json_files import read_json
from planproof.verifier.files.writing import PARTIAL, write_whole, written_whole

FORMAT = 1
SETTINGS, RESULTS, _LOCK = "settings.json", "results.jsonl", ".planproof.lock"
_LOCK_SECONDS = 3
"""The workers of a run that was killed hold its lock for a moment longer."""
_DRAFT = re.compile(
    rf"\.(settings\.json|summary\.json|report\.html|results\.csv)"
    rf"\.\d+{re.escape(PARTIAL)}"
)
"""What a killed run leaves of the files that it was writing."""
_FIRST_PROMPTS = "9577b715fa0e28cd"
"""Version 0.1.0 kept one digest of the built-in prompts and the user's.

This is it for the built-in alone.
"""


class Store:
    """A context manager. Each piece of work has a `key` from 0.

    A later row for a key replaces a failed one. Without a folder, the results are kept
    in a temporary one.
    """

    def __init__(
        self,
        out: str | os.PathLike[str] | None,
        settings: Mapping[str, Any],
        total: int,
    ) -> None:
        self.out = None if out is None else Path(out)
        self.total = total
        self._settings = json.loads(
            json.dumps({"format": FORMAT, "version": __version__, **settings})
        )
        self._offsets = array("q", [-1]) * total
        self._done = bytearray(total)
        self.notes: list[str] = []
        """What a reader should know of the results that were there."""

    def __enter__(self) -> Self:
        with ExitStack() as opened:
            folder = self.out or Path(
                opened.enter_context(tempfile.TemporaryDirectory())
            )
            self._claim(folder, opened)
            for left in folder.iterdir():
                if _DRAFT.fullmatch(left.name):
                    left.unlink()
            self._path = folder / RESULTS
            self._file = opened.enter_context(self._path.open("ab", buffering=0))
            self._scan()
            self._reader = opened.enter_context(self._path.open("rb"))
            self._opened = opened.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def is_done(self, key: int) -> bool:
        return bool(self._done[key])

    @property
    def done(self) -> int:
        return self._done.count(1)

    def add(self, rows: Iterable[tuple[int, bool, bytes]]) -> None:
        """Each is a key, whether its work is done, and its row as a line."""
        data = bytearray()
        for key, is_done, line in rows:
            self._offsets[key] = self._end + len(data)
            self._done[key] = is_done
            data += line
        self._end += len(data)
        while data:
            del data[: self._file.write(data)]

    def keep(self, files: Mapping[str, bytes]) -> None:
        """By their paths in the folder. They come before the row that names them."""
        if self.out is None:
            return
        for name, content in files.items():
            with written_whole(self.out / name) as file:
                file.write(content)

    def row(self, key: int) -> Row:
        self._reader.seek(self._offsets[key])
        row: Row = json.loads(self._reader.readline().decode())
        return row

    def _claim(self, folder: Path, opened: ExitStack) -> None:
        file = folder / SETTINGS
        is_free = not folder.exists() or (
            folder.is_dir()
            and all(each.name.startswith(".") for each in folder.iterdir())
        )
        if not (is_free or file.is_file()):
            raise InputError.of(
                "exists",
                "this is neither empty nor a study's folder",
                folder,
                fix="name a new folder",
            )
        if file.is_file():
            # A folder that is refused is left as it was, with no lock.
            self._check_settings(folder)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            opened.enter_context(FileLock(folder / _LOCK, timeout=_LOCK_SECONDS))
        except Timeout:
            raise InputError.of(
                "in-use", "another run is writing to this folder", folder
            ) from None
        if not file.exists():
            write_whole(file, json.dumps(self._settings, indent=2) + "\n")
        self._check_settings(folder)

    def _check_settings(self, folder: Path) -> None:
        """Another version, with its other prompts, shuts nobody out of results."""
        stored = _migrated(read_json(folder / SETTINGS, "bad-study"), self._settings)
        then, now = _chosen(stored), _chosen(self._settings)
        is_suite = str(now.get("command")).startswith("bench")
        if is_suite and stored.get("version") != __version__:
            # A suite's digest is of its cases as that version held them. Each row is
            # checked by its id.
            then["cases"] = now.get("cases")
        for key in {**now, **then}:
            if then.get(key) != now.get(key):
                difference = _difference(key, then.get(key), now.get(key))
                message = f"the results here are from other settings: {difference}"
                raise InputError.of(
                    "other-settings",
                    message,
                    folder,
                    fix="name a new folder with --out",
                )
        self.notes = []
        if stored != self._settings:
            prompts = ""
            if stored.get("models") != self._settings.get("models"):
                prompts = " and other prompts"
            begun = (
                f"This study was begun with planproof {stored.get('version')}{prompts}."
            )
            self.notes = [f"{begun} The results from then are kept as they were."]

    def _scan(self) -> None:
        """Not by `json_lines`, which gives text: this needs offsets in bytes.

        They let a row be read again without being kept, and a torn line be cut off.
        """
        self._end = 0
        with self._path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if not line.endswith(b"\n"):
                    break
                try:
                    row = json.loads(line)
                    self._offsets[row["key"]] = self._end
                    self._done[row["key"]] = "failed" not in row
                except (ValueError, LookupError, TypeError):
                    fix = "remove the line, and its work is done again"
                    raise InputError.of(
                        "bad-study", "this is not a result", self._path, number, fix=fix
                    ) from None
                self._end += len(line)
        self._file.truncate(self._end)


def _models(settings: Mapping[str, Any]) -> list[dict[str, Any]]:
    models = settings.get("models")
    if not isinstance(models, list):
        return []
    return [each for each in models if isinstance(each, dict)]


def _migrated(stored: dict[str, Any], current: Mapping[str, Any]) -> dict[str, Any]:
    """Version 0.1.0 kept no digest of a user's checkers, nor of their prompts alone."""
    if "code" in current:
        stored.setdefault("code", current["code"])
    for then, now in zip(_models(stored), _models(current), strict=False):
        if "own_prompts" not in then and then.get("prompts") == _FIRST_PROMPTS:
            then["own_prompts"] = None
        then.setdefault("own_prompts", now["own_prompts"] or then.get("prompts"))
    return stored


def _chosen(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Without what came with the version."""
    chosen = {key: value for key, value in settings.items() if key != "version"}
    chosen["models"] = [{**model, "prompts": None} for model in _models(settings)]
    return chosen


def _difference(key: str, then: Any, now: Any) -> str:
    if (
        isinstance(then, list)
        and isinstance(now, list)
        and len(then) == len(now)
        and isinstance(then[0], dict)
    ):
        for old, new in zip(then, now, strict=True):
            if old != new:
                then, now = old, new
                break
    if isinstance(then, dict) and isinstance(now, dict):
        for name in {**now, **then}:
            if then.get(name, ...) != now.get(name, ...):
                return _difference(f"{key}.{name}", then.get(name), now.get(name))
    return f"{key} was {str(then)[:80]}, and is now {str(now)[:80]}"
