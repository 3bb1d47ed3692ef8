"""Fill the template, and write the page."""

import os

from planproof.report.plan import arcs
from planproof.report.plan.rows import chart_of
from planproof.report.templating import asset, templates_of
from planproof.verifier import Verdict
from planproof.verifier.explanation.trace import trace
from planproof.verifier.files.writing import check_ours, write_whole
from planproof.verifier.pddl.conditions import number_text
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.semantics.task import PlanningTask

_MARK = "planproof validate"


def write_plan_page(
    path: str | os.PathLike[str], task: PlanningTask, plan: Plan, verdict: Verdict
) -> None:
    """`verdict` is the validator's, on this task and plan.

    The page loads nothing and runs no script.
    """
    check_ours(path, _MARK)
    templates = templates_of("plan")
    templates.filters.update(number=number_text)
    traced = trace(task, plan)
    page = templates.get_template("plan.html").render(
        mark=_MARK,
        task=task,
        plan=plan,
        verdict=verdict,
        limitation=traced.limitation,
        chart=chart_of(task, plan, verdict, traced),
        arcs=arcs,
        style=asset("report.css") + asset("plan.css"),
    )
    write_whole(path, page)
