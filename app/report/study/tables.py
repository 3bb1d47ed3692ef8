"""What a study found, apart from how it is shown."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from planproof.report.study.statistics import Share
from planproof.verifier.rendering import printable

Cell = str | int | float | Share | None
MOST_ENTRIES = 2000
INTERVALS = (
    "A share is its count, its percentage and, in brackets, its 95% Wilson interval."
)


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    plotted: Sequence[str] = ()
    """Columns of shares."""
    plot: Literal["bars", "lines"] = "bars"

    def lines(self) -> Iterator[str]:
        texts = []
        for cells in (self.columns, *self.rows):
            texts.append([printable(cell_text(cell)) for cell in cells])
        widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
        are_numbers = self.are_numbers
        yield self.title
        for row in texts:
            padded = []
            for text, width, is_number in zip(row, widths, are_numbers, strict=True):
                padded.append(text.rjust(width) if is_number else text.ljust(width))
            yield "  " + "  ".join(padded).rstrip()
        yield from textwrap.wrap(
            printable(self.note), 100, initial_indent="  ", subsequent_indent="  "
        )

    @property
    def are_numbers(self) -> list[bool]:
        return [not self._has_text(column) for column in range(len(self.columns))]

    def _has_text(self, column: int) -> bool:
        return any(isinstance(row[column], str) for row in self.rows)

    def to_json(self) -> dict[str, Any]:
        rows = [
            dict(zip(self.columns, map(_cell_json, row), strict=True))
            for row in self.rows
        ]
        return {"title": self.title, "note": self.note, "rows": rows}


def _cell_json(cell: Cell) -> object:
    if isinstance(cell, Share):
        return cell.to_json()
    return cell


def cell_text(cell: Cell) -> str:
    if cell is None:
        return "-"
    if not isinstance(cell, float):
        return str(cell)
    if cell >= 10:
        return f"{cell:.1f}"
    if cell >= 0.01 or not cell:
        return f"{cell:.2f}"
    return f"{cell:.2g}"


class ListedCase(NamedTuple):
    """One case for a person to look at."""

    id: str
    tags: Mapping[str, str]
    """What it can be filtered by."""
    panes: Mapping[str, str]
    page: str | None = None
    """Its own report, from the study's folder."""


@dataclass(frozen=True)
class Report:
    """What `compare` and `bench` hand back."""

    title: str
    notes: Sequence[str]
    tables: Sequence[Table]
    figures: Mapping[str, Any]
    """For JSON, beside the tables."""
    failed: int = 0
    """Cases that are broken, and calls to which a model gave no answer.

    The same command tries those again.
    """
    listing: str = ""
    """What the entries are."""
    entries: Sequence[ListedCase] = ()
    entry_count: int = 0
    """Only the first `MOST_ENTRIES` are kept."""
    page: Path | None = None

    def __str__(self) -> str:
        paragraphs = [printable(self.title)]
        for table in self.tables:
            if table.rows:
                paragraphs.append("\n".join(table.lines()))
        notes = []
        for note in (*self.notes, INTERVALS):
            notes += textwrap.wrap(printable(note), 100)
        paragraphs.append("\n".join(notes))
        if self.page:
            paragraphs.append(f"report: {printable(str(self.page))}")
        return "\n\n".join(paragraphs)

    def to_json(self) -> dict[str, Any]:
        return {
            "format": 1,
            "title": self.title,
            "notes": list(self.notes),
            "failed": self.failed,
            **self.figures,
            "tables": [table.to_json() for table in self.tables if table.rows],
            "report": self.page and str(self.page),
        }


Row = dict[str, Any]
