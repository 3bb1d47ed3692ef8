"""Typed access to a TOML file, with errors that point at the line.

A file can be held to a schema with `check`. domain.toml is read key by key instead:
`lint` and `validate` read it, and importing jsonschema would add 0.1 s to each. Also,
most of its keys are the domain's own names, and `lint` reads on past a bad entry.
"""

import re
import tomllib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from planproof.domains.schema import TYPE_NAMES, Schema, first_violation
from planproof.verifier import InputError, read_text
from planproof.verifier.files.syntax_hints import syntax_hint
from planproof.verifier.finding import did_you_mean

T = TypeVar("T")


def raise_it(error: InputError) -> None:
    raise error


def _syntax_error(error: tomllib.TOMLDecodeError, file: Path, text: str) -> InputError:
    reason = str(error)
    line = column = hint = None
    if where := re.search(r" \(at line (\d+), column (\d+)\)$", reason):
        line, column = int(where[1]), int(where[2])
        reason = reason[: where.start()]
        hint = syntax_hint(text, line, column)
    message = f"this is not valid TOML: {reason}"
    fix = hint or "check the quotes and brackets here"
    return InputError.of("syntax", message, file, line, column, fix=fix)


@dataclass(frozen=True)
class TomlTable:
    entries: dict[str, Any]
    file: Path
    text: str = ""
    path: tuple[str, ...] = ()
    start: int = 0
    """Where in the text to begin looking for it."""
    inherited: "Mapping[tuple[str, ...], TomlTable]" = field(default_factory=dict)
    """For each entry of a section that comes from another file, that file's root."""
    report: Callable[[InputError], None] = raise_it
    """Is given each error after which reading could go on."""

    @classmethod
    def read(
        cls, file: Path, report: Callable[[InputError], None] = raise_it
    ) -> "TomlTable":
        text = read_text(file)
        try:
            return cls(tomllib.loads(text), file, text, report=report)
        except tomllib.TOMLDecodeError as error:
            raise _syntax_error(error, file, text) from None
        except (RecursionError, ValueError):
            raise InputError.of(
                "syntax", "a value is nested too deeply or is too long", file
            ) from None

    def error(
        self, key: str, message: str, fix: str | None = None, kind: str = "bad-value"
    ) -> InputError:
        path = (*self.path, key) if key else self.path
        source = self.source(key)
        return InputError.of(
            kind,
            f"{'.'.join(path)}: {message}",
            source.file,
            source._line(path),
            fix=fix,
        )

    def source(self, key: str = "") -> "TomlTable":
        """A table of the file in which the key is written."""
        return self.inherited.get(
            tuple(part.lower() for part in (*self.path, key)[:2]), self
        )

    def over(self, base: "TomlTable", sections: Collection[str]) -> "TomlTable":
        """This root, with each entry of the base's sections that it lacks."""
        entries = dict(self.entries)
        inherited: dict[tuple[str, ...], TomlTable] = {}
        for name in sections:
            own, theirs = self.table(name).entries, base.table(name)
            given = {key.lower() for key in own}
            kept = {
                key: value
                for key, value in theirs.entries.items()
                if key.lower() not in given
            }
            entries[name] = kept | own
            for key in kept:
                inherited[name, key.lower()] = theirs.source(key)
        return replace(self, entries=entries, inherited=inherited)

    def _line(self, path: tuple[str, ...]) -> int | None:
        """tomllib keeps no positions, so look for each key after the one before."""
        start = None
        for key in path:
            pattern = (
                rf"""(?:^|[\[{{,.])[ \t]*["']?({re.escape(key)})["']?[ \t]*[=\].]"""
            )
            match = re.compile(pattern, re.MULTILINE | re.IGNORECASE).search(
                self.text, start or self.start
            )
            if match is None:
                break
            start = match.end(1)
        if start is None:
            return None
        return self.text.count("\n", 0, start) + 1

    def allow(
        self, keys: Collection[str], plural: str = "keys", kind: str = "unknown-key"
    ) -> "TomlTable":
        for key in self.entries:
            if key not in keys:
                fix = did_you_mean(key, keys, plural)
                finding = self.error(
                    key, f"this is not one of the {plural}", fix, kind
                ).finding
                self.report(InputError(replace(finding, details={"name": key})))
        return replace(
            self,
            entries={key: value for key, value in self.entries.items() if key in keys},
        )

    def each(self, keys: Iterable[str], read: Callable[[str], T]) -> dict[str, T]:
        """A key that cannot be read is reported, and left out."""
        found = {}
        for key in keys:
            try:
                found[key] = read(key)
            except InputError as error:
                self.report(error)
        return found

    def get(self, key: str, kind: type[T]) -> T | None:
        value = self.entries.get(key)
        if value is None or type(value) is kind:
            return value
        found = TYPE_NAMES.get(type(value), "a date or time")
        raise self.error(
            key, f"expected {TYPE_NAMES[kind]}, found {found}", kind="wrong-type"
        )

    def check(self, schema: Schema) -> None:
        """Raises for the first thing in this root that the schema does not allow."""
        violation = first_violation(self.entries, schema)
        if violation is None:
            return
        table, key = self, ""
        for step in violation.path:
            if isinstance(step, int):
                table, key = list(table.repeated(key))[step], ""
            elif key:
                table, key = table.table(key), step
            else:
                key = step
        error = table.error(key, violation.message, violation.fix, violation.kind)
        if violation.kind == "unknown-key":
            raise InputError(replace(error.finding, details={"name": key}))
        raise error

    def need(self, key: str, kind: type[T]) -> T:
        value = self.get(key, kind)
        if value is None:
            raise self.error(
                "",
                f"'{key}' is missing",
                f"add it, as {TYPE_NAMES[kind]}",
                "missing-key",
            )
        return value

    def choice(self, key: str, choices: Collection[str], plural: str) -> str | None:
        value = self.get(key, str)
        if value is not None:
            self._check_among(key, value, choices, plural)
        return value

    def texts(
        self, key: str, choices: Collection[str] | None = None, plural: str = ""
    ) -> tuple[str, ...]:
        values = self.get(key, list) or []
        for value in values:
            if not isinstance(value, str) or not value.strip():
                raise self.error(
                    key,
                    f"expected a list of texts, found {value!r} in it",
                    kind="wrong-type",
                )
            if choices is not None:
                self._check_among(key, value, choices, plural)
        return tuple(values)

    def _check_among(
        self, key: str, value: str, choices: Collection[str], plural: str
    ) -> None:
        if value not in choices:
            raise self.error(
                key,
                f"'{value}' is not one of the {plural}",
                did_you_mean(value, choices, plural),
            )

    def table(self, key: str) -> "TomlTable":
        """Empty where the key is absent."""
        return replace(
            self, entries=self.get(key, dict) or {}, path=(*self.path, key), start=0
        )

    def tables(self) -> Iterator[tuple[str, "TomlTable"]]:
        return ((key, self.table(key)) for key in self.entries)

    def repeated(self, key: str) -> Iterator["TomlTable"]:
        """Each table of an array of tables."""
        headers = re.finditer(
            rf"^[ \t]*\[\[[ \t]*{re.escape(key)}[ \t]*\]\]", self.text, re.MULTILINE
        )
        for entries in self.entries.get(key, []):
            header = next(headers, None)
            yield TomlTable(
                entries,
                self.file,
                self.text,
                (*self.path, key),
                header.start() if header else 0,
            )

    def folded(self) -> "TomlTable":
        """With lower-case keys, for names that PDDL reads without regard to case."""
        entries: dict[str, Any] = {}
        for key, value in self.entries.items():
            if key.lower() in entries:
                raise self.error(key, "this name is given twice", kind="duplicate")
            entries[key.lower()] = value
        return replace(self, entries=entries, start=0)
