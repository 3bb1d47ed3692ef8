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
        texts = [
            [printable(cell_text(cell)) for cell in row]
            for row in (self.columns, *self.rows)
        ]
        widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
        yield self.title
        for row in texts:
            cells = zip(row, widths, self.are_numbers, strict=True)
            yield (
                "  "
                + "  ".join(
                    t.rjust(w) if right else t.ljust(w) for t, w, right in cells
                ).rstrip()
            )
        yield from textwrap.wrap(
            printable(self.note), 100, initial_indent="  ", subsequent_indent="  "
        )

    @property
    def are_numbers(self) -> list[bool]:
        return [
            not any(isinstance(row[index], str) for row in self.rows)
            for index in range(len(self.columns))
        ]

    def to_json(self) -> dict[str, Any]:
        rows = [
            {
                name: cell.to_json() if isinstance(cell, Share) else cell
                for name, cell in zip(self.columns, row, strict=True)
            }
            for row in self.rows
        ]
        return {"title": self.title, "note": self.note, "rows": rows}


def cell_text(cell: Cell) -> str:
    if isinstance(cell, float):
        return (
            f"{cell:.1f}"
            if cell >= 10
            else f"{cell:.2f}"
            if cell >= 0.01 or not cell
            else f"{cell:.2g}"
        )
    return "-" if cell is None else str(cell)


class ListedCase(NamedTuple):
    """One case for a person to look at."""

    id: str
    tags: Mapping[str, str]
    """What it can be filtered by."""
    panes: Mapping[str, str]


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
        notes = [
            line
            for note in (*self.notes, INTERVALS)
            for line in textwrap.wrap(printable(note), 100)
        ]
        parts = [
            [printable(self.title)],
            *(table.lines() for table in self.tables if table.rows),
            notes,
        ]
        parts += [[f"report: {printable(str(self.page))}"]] if self.page else []
        return "\n\n".join("\n".join(part) for part in parts)

    def to_json(self) -> dict[str, Any]:
        tables = [table.to_json() for table in self.tables if table.rows]
        about = {
            "format": 1,
            "title": self.title,
            "notes": list(self.notes),
            "failed": self.failed,
        }
        return (
            about
            | dict(self.figures)
            | {"tables": tables, "report": self.page and str(self.page)}
        )


Row = dict[str, Any]
