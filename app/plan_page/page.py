"""Fill the template, and write the page."""

import os
from importlib.resources import files

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from planproof.plan_page import arcs
from planproof.plan_page.rows import chart_of
from planproof.verifier import Verdict
from planproof.verifier.files import check_ours, write_whole
from planproof.verifier.finding import counted
from planproof.verifier.pddl.conditions import number_text
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.rendering import printable
from planproof.verifier.semantics.task import Task
from planproof.verifier.trace import trace

_MARK = "planproof validate"


def write_plan_page(path: str | os.PathLike[str], task: Task, plan: Plan, verdict: Verdict) -> None:
    """`verdict` is the validator's, on this task and plan. The page loads nothing and runs no script."""
    check_ours(path, _MARK)
    templates = Environment(
        loader=PackageLoader("planproof.plan_page"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters.update(counted=counted, number=number_text, printable=printable)
    traced = trace(task, plan)
    page = templates.get_template("plan.html").render(
        mark=_MARK,
        task=task,
        plan=plan,
        verdict=verdict,
        limitation=traced.limitation,
        chart=chart_of(task, plan, verdict, traced),
        arcs=arcs,
        style=Markup(_style("report", "report.css") + _style("plan_page", "plan.css")),
    )
    write_whole(path, page)


def _style(package: str, name: str) -> str:
    # By way of the top package, since importing the run report would load its image libraries.
    return (files("planproof") / package / "assets" / name).read_text(encoding="utf-8")
