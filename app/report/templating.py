"""The templates and the assets of the pages."""

from importlib.resources import files

import jinja2
from markupsafe import Markup

from planproof.verifier.finding import counted
from planproof.verifier.rendering import printable


def templates_of(page: str) -> jinja2.Environment:
    """`page` is a folder here.

    Whatever is filled in is escaped, so that text stays text.
    """
    loader = jinja2.PackageLoader(f"planproof.report.{page}")
    templates = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters.update(counted=counted, printable=printable)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates


def asset(name: str) -> Markup:
    """A style sheet or a script, to be put into a page as it is."""
    return Markup(
        (files("planproof.report") / "assets" / name).read_text(encoding="utf-8")
    )
