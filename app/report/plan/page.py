"""Fill the template, and write the page."""

import os

from planproof.report.plan import arcs
from planproof.report.plan.gantt import Gantt, gantt_of
from planproof.report.plan.rows import Chart, chart_of
from planproof.report.plan.selection import steps_named
from planproof.report.templating import asset, templates_of
from planproof.verifier import Verdict
from planproof.verifier.explanation.timed_trace import TimedTrace
from planproof.verifier.explanation.trace import Trace
from planproof.verifier.files.writing import check_ours, write_whole
from planproof.verifier.pddl.conditions import number_text
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.semantics.task import PlanningTask

_MARK = "planproof validate"


def write_plan_page(
    path: str | os.PathLike[str],
    task: PlanningTask,
    plan: Plan,
    verdict: Verdict,
    traced: Trace | TimedTrace,
) -> None:
    """The verdict and the trace are the validator's, on this task and plan.

    The page loads nothing and runs no script.
    """
    check_ours(path, _MARK)
    templates = templates_of("plan")
    templates.filters.update(number=number_text, steps_named=steps_named)
    chart: Chart | Gantt
    if isinstance(traced, Trace):
        chart = chart_of(task, plan, verdict, traced)
    else:
        chart = gantt_of(task, plan, verdict, traced)
    page = templates.get_template("plan.html").render(
        mark=_MARK,
        task=task,
        plan=plan,
        verdict=verdict,
        traced=traced,
        is_timed=isinstance(chart, Gantt),
        chart=chart,
        shown={row.number for row in chart.rows},
        arcs=arcs,
        style=asset("report.css") + asset("plan.css"),
    )
    write_whole(path, page)
