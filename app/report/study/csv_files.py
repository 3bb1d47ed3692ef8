"""CSV files, in which text stays text."""

import codecs
import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from planproof.report.study.statistics import Share
from planproof.report.study.tables import Row, Table
from planproof.verifier.files.writing import written_whole

_RUNS = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_LONGEST = 32_000
"""A spreadsheet's cell takes no more."""


@contextmanager
def _sheet(
    path: Path, columns: Sequence[str]
) -> Iterator[Callable[[Iterable[Any]], object]]:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    with written_whole(path) as file:
        writer = csv.writer(
            codecs.getwriter("utf-8-sig")(file, "backslashreplace"),
            quoting=csv.QUOTE_NONNUMERIC,
        )
        writer.writerow(map(_cell, columns))
        yield lambda row: writer.writerow(map(_cell, row))


def copied(
    rows: Iterable[Row], out: Path | None, columns: Sequence[str]
) -> Iterator[Row]:
    """The rows, which go into the folder's results.csv as they pass."""
    with _sheet(out / "results.csv", columns) if out else nullcontext() as write:
        for row in rows:
            if write:
                write(map(row.get, columns))
            yield row


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return ("'" + value if _RUNS.match(value) else value)[:_LONGEST]
    return (
        _cell(json.dumps(value, ensure_ascii=False))
        if isinstance(value, list | dict)
        else value
    )


def write_table(path: Path, table: Table) -> None:
    """A share takes five columns."""
    shares = [
        any(isinstance(row[index], Share) for row in table.rows)
        for index in range(len(table.columns))
    ]
    parts = list(Share(0, 0).to_json())

    def cells(row: Sequence[Any]) -> Iterator[Any]:
        for cell, is_share in zip(row, shares, strict=True):
            yield from (
                (cell.to_json().values() if cell else [None] * len(parts))
                if is_share
                else [cell]
            )

    named = zip(table.columns, shares, strict=True)
    columns = [
        each
        for name, is_share in named
        for each in ([f"{name}: {p}" for p in parts] if is_share else [name])
    ]
    with _sheet(path, columns) as write:
        for row in table.rows:
            write(cells(row))
