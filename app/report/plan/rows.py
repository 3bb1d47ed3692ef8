"""What the page shows of each step, and the links between the rows."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from planproof.report.plan.arcs import Arc, arcs_of
from planproof.verifier import Verdict
from planproof.verifier.explanation.causal_links import (
    CausalLink,
    causal_links,
    serving,
)
from planproof.verifier.explanation.trace import Trace
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.trim import unanalysed

SHOWN = 400
"""A browser labours under more rows than this, and nobody reads them."""
_AFTER_FAILURE = 20


@dataclass(frozen=True)
class Row:
    """`status` is ran, needless, failed or skipped for a step, and met, unmet or
    skipped for the goal."""

    number: int | None
    text: str
    status: str
    changes: Sequence[tuple[str, str]] = ()
    needs: Sequence[str] = ()


@dataclass(frozen=True)
class Chart:
    rows: list[Row] = field(default_factory=list)
    arcs: list[Arc] = field(default_factory=list)
    left_out: int = 0


def chart_of(task: PlanningTask, plan: Plan, verdict: Verdict, traced: Trace) -> Chart:
    """Of a long plan, the rows around the failure, or else the last ones."""
    order = plan.order or range(len(plan.steps))
    ran = len(traced.steps)
    finished = traced.stopped is None and not traced.limitation
    if traced.limitation:
        end = min(len(order), SHOWN)
        links = []
    else:
        end = min(len(order), max(SHOWN, ran + _AFTER_FAILURE))
        links = _links(task, traced, finished)
    start = max(0, end - SHOWN)

    useful: Collection[int] = range(ran)
    # Only in a valid plan is it known what the steps are for.
    if verdict.valid and not unanalysed(task):
        useful = serving(links, [ran])
    needs: dict[int, list[str]] = defaultdict(list)
    for link in links:
        if link.consumer >= start:
            producer = order[link.producer] + 1
            needs[link.consumer].append(f"{link.text} from step {producer}")

    rows = []
    for position in range(start, end):
        number = order[position] + 1
        text = plan.garbled.get(number - 1) or str(plan.steps[number - 1])
        if position >= ran:
            status = "failed" if number in (traced.stopped, verdict.step) else "skipped"
            rows.append(Row(number, text, status))
            continue
        if number == verdict.step:
            status = "failed"
        elif position in useful:
            status = "ran"
        else:
            status = "needless"
        changes = traced.steps[position].changes.marked()
        rows.append(Row(number, text, status, changes, needs[position]))
    if finished:
        status = "unmet" if verdict.failure == "goal" else "met"
        rows.append(Row(None, "The goal", status, (), needs[ran]))
    shown = [
        link._replace(producer=link.producer - start, consumer=link.consumer - start)
        for link in links
        if link.producer >= start
    ]
    return Chart(rows, arcs_of(shown), len(order) - (end - start))


def _links(task: PlanningTask, traced: Trace, finished: bool) -> list[CausalLink]:
    steps = [step for _, step, _ in traced.steps]
    ground = list(filter(None, task.ground_all(steps)))
    links = list(causal_links(task, ground))
    if not finished:
        links = [link for link in links if link.consumer < len(ground)]
    read = {link.fact for link in links if link.kind == "value"}
    return [link for link in links if link.kind != "carried" or link.fact in read]
