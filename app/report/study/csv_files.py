"""CSV files, in which text stays text."""

import codecs
import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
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
    if out is None:
        yield from rows
        return
    with _sheet(out / "results.csv", columns) as write:
        for row in rows:
            write(map(row.get, columns))
            yield row


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    if _RUNS.match(value):
        value = "'" + value
    return value[:_LONGEST]


def write_table(path: Path, table: Table) -> None:
    """A share takes five columns."""
    parts = list(Share(0, 0).to_json())
    columns = []
    are_shares = []
    for index, name in enumerate(table.columns):
        is_share = any(isinstance(row[index], Share) for row in table.rows)
        are_shares.append(is_share)
        if is_share:
            columns += [f"{name}: {part}" for part in parts]
        else:
            columns.append(name)

    def cells(row: Sequence[Any]) -> Iterator[Any]:
        for cell, is_share in zip(row, are_shares, strict=True):
            if not is_share:
                yield cell
            elif cell:
                yield from cell.to_json().values()
            else:
                yield from [None] * len(parts)

    with _sheet(path, columns) as write:
        for row in table.rows:
            write(cells(row))
