"""Write a study's figures as JSON, its tables as CSV, and a self-contained page."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from planproof import __version__
from planproof.report.study.csv_files import write_table
from planproof.report.study.statistics import Share
from planproof.report.study.tables import INTERVALS, Cell, Report, Table, cell_text
from planproof.report.templating import asset, templates_of
from planproof.verifier.files.writing import check_ours, check_writable, write_whole
from planproof.verifier.rendering import printable

_MOST_PLOTTED = 40
_MARK = "planproof study"


def written(report: Report, out: Path | None, notes: Sequence[str]) -> Report:
    """The report with its page, if the study has a folder."""
    if out is None:
        return report
    report = replace(report, page=out / "report.html", notes=[*report.notes, *notes])
    write_whole(out / "summary.json", json.dumps(report.to_json(), indent=2) + "\n")
    for table in report.tables:
        if table.rows:
            write_table(out / "tables" / f"{_slug(table.title)}.csv", table)
    write_whole(out / "report.html", _page(report))
    return report


def check_page(path: str) -> None:
    """Raises `InputError` now if a page by itself could not go there."""
    check_ours(path, _MARK)
    check_writable(path)


def write_page(report: Report, path: Path) -> Report:
    """The page by itself, with no folder around it."""
    write_whole(path, _page(report, has_folder=False))
    return replace(report, page=path)


def _page(report: Report, has_folder: bool = True) -> str:
    templates = templates_of("study")
    templates.filters.update(
        cell=cell_text, slug=_slug, series=_series, labels=_labels, readable=_readable
    )
    templates.tests["share"] = lambda cell: isinstance(cell, Share)
    filters: dict[str, dict[str, None]] = {}
    for entry in report.entries:
        for name, value in entry.tags.items():
            filters.setdefault(name, {})[value] = None
    return templates.get_template("study.html").render(
        report=report,
        mark=_MARK,
        has_folder=has_folder,
        filters=filters,
        intervals=INTERVALS,
        version=__version__,
        most_plotted=_MOST_PLOTTED,
        css=asset("study.css"),
        js=asset("study.js"),
    )


def _slug(title: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:80]


def _readable(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def _labels(table: Table) -> list[str]:
    """Of each row: its cells before the first that is no text."""
    count = max(1, table.are_numbers.index(True))
    return [" · ".join(map(cell_text, row[:count])) for row in table.rows]


def _series(table: Table) -> list[tuple[str, list[Share | None]]]:
    series = []
    for name in table.plotted:
        column = table.columns.index(name)
        series.append((name, [_plottable(row[column]) for row in table.rows]))
    return series


def _plottable(cell: Cell) -> Share | None:
    if isinstance(cell, Share) and cell.whole:
        return cell
    return None
