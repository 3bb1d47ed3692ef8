"""Write a study's files: its figures as JSON, its tables as CSV, and a self-contained page."""

import json
import re
from dataclasses import replace
from importlib.resources import files

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from planproof import __version__
from planproof.study.report import INTERVALS, Report, Table, cell_text
from planproof.study.sheets import write_table
from planproof.study.statistics import Share
from planproof.study.store import Store
from planproof.verifier.files import write_whole
from planproof.verifier.rendering import printable

_MOST_PLOTTED = 40


def written(report: Report, store: Store) -> Report:
    """The report with its page, if the study has a folder."""
    out = store.out
    if out is None:
        return report
    report = replace(report, page=out / "report.html", notes=[*report.notes, *store.notes])
    write_whole(out / "summary.json", json.dumps(report.to_json(), indent=2) + "\n")
    for table in report.tables:
        if table.rows:
            write_table(out / "tables" / f"{_slug(table.title)}.csv", table)
    write_whole(out / "report.html", _page(report))
    return report


def _page(report: Report) -> str:
    templates = Environment(
        loader=PackageLoader("planproof.study"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters.update(cell=cell_text, slug=_slug, series=_series, labels=_labels, readable=_readable)
    templates.tests["share"] = lambda cell: isinstance(cell, Share)
    filters: dict[str, dict[str, None]] = {}
    for entry in report.entries:
        for name, value in entry.tags.items():
            filters.setdefault(name, {})[value] = None
    assets = {
        name: Markup((files("planproof.study") / "assets" / f"study.{name}").read_text("utf-8"))
        for name in ("css", "js")
    }
    return templates.get_template("study.html").render(
        report=report,
        filters=filters,
        intervals=INTERVALS,
        version=__version__,
        most_plotted=_MOST_PLOTTED,
        **assets,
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
    found = []
    for name in table.plotted:
        cells = [row[table.columns.index(name)] for row in table.rows]
        found.append((name, [cell if isinstance(cell, Share) and cell.whole else None for cell in cells]))
    return found
