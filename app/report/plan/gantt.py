"""What the page shows of a plan in time: a bar for each step, and all that happens."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from planproof.report.plan.axes import Axis
from planproof.report.plan.ledger import LedgerLine, reasons_of, tag_of
from planproof.report.plan.plots import FluentPlot, plots_of
from planproof.report.plan.selection import SHOWN, shown_positions
from planproof.report.plan.snapshot import StateShown, snapshot_of
from planproof.verifier import Verdict
from planproof.verifier.explanation.timed_trace import Occurrence, TimedTrace
from planproof.verifier.explanation.unmet import short_text
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.semantics.arithmetic import exact
from planproof.verifier.semantics.playing import attempted, timeline_for
from planproof.verifier.semantics.task import PlanningTask

_OTHER_LANES = 40

Interval = tuple[float, float]


@dataclass(frozen=True)
class Lane:
    """A step, or else a process, an event or a timed literal, each time that it acts.

    `status` is as for a `Row`, or running, or world for what is no step.
    """

    number: int | None
    text: str
    status: str
    intervals: Sequence[Interval] = ()
    anchor: str | None = None
    tag: str = ""

    @property
    def when(self) -> str:
        if len(self.intervals) != 1:
            return f"{len(self.intervals)} times" if self.intervals else ""
        return " to ".join(
            dict.fromkeys(short_text(round(each, 4)) for each in self.intervals[0])
        )


@dataclass(frozen=True)
class Gantt:
    rows: list[Lane]
    axis: Axis
    failed_at: float | None
    ledger: list[LedgerLine]
    snapshot: StateShown | None
    plots: list[FluentPlot]
    plots_left_out: int


def gantt_of(
    task: PlanningTask, plan: Plan, verdict: Verdict, traced: TimedTrace
) -> Gantt:
    failed_at = None
    if verdict.failure in ("precondition", "constraint"):
        failed_at = verdict.findings[0].details["time"]
    spans = _spans(task, plan)
    order = sorted(
        range(len(plan.steps)), key=lambda index: spans[index][:1] or [(0, 0)]
    )
    started = {each.number for each in traced.occurrences} - {None}
    ended = {each.number for each in traced.occurrences if each.kind != "start"}
    positions = shown_positions(order, len(started), verdict)
    shown = {order[position] + 1 for position in positions}
    times = [0.0, float(traced.timeline.now if traced.timeline else 0)]
    if len(shown) < len(order):
        times = times[1:]
    for number in shown:
        times += sum(spans[number - 1], ())
    axis = Axis.around(min(times), max(times))
    reasons = reasons_of(verdict)
    ledger, anchors = _ledger(traced, shown, axis)
    ledger += _ending(plan, verdict, failed_at, reasons)

    lanes: list[Lane] = []
    previous = -1
    for position in [*positions, len(order)]:
        if position > previous + 1:
            lanes.append(Lane(None, str(position - previous - 1), "gap"))
        previous = position
        if position == len(order):
            break
        index = order[position]
        number = index + 1
        text = plan.garbled.get(index) or str(plan.steps[index])
        lane = Lane(number, text, "skipped", spans[index], anchors.get(number))
        if number == verdict.step:
            lane = replace(lane, status="failed", anchor="failure", tag=tag_of(verdict))
        elif number in ended:
            lane = replace(lane, status="ran")
        elif number in started:
            lane = replace(lane, status="running", tag="still running")
        lanes.append(lane)
    lanes += list(_world_lanes(task, traced.occurrences, anchors))[:_OTHER_LANES]
    snapshot = _snapshot(plan, verdict, traced, failed_at, reasons)
    return Gantt(
        lanes, axis, failed_at, ledger, snapshot, *plots_of(traced, axis, reasons)
    )


def _spans(task: PlanningTask, plan: Plan) -> list[list[Interval]]:
    """By step, one or none. In a plan without times, step n happens at time n."""
    spans: list[list[Interval]] = []
    for index, step in enumerate(plan.steps):
        is_durative = step.action in task.domain.durative_actions
        start = plan.times[index] if plan.times else None
        if not plan.times and not is_durative:
            start = index + 1
        duration = (
            plan.durations[index]
            if plan.durations and step.action not in task.domain.actions
            else 0
        )
        spans.append(
            []
            if start is None
            else [(float(start), float(start + max(duration or 0, 0)))]
        )
    return spans


def _ledger(
    traced: TimedTrace, shown: set[int], axis: Axis
) -> tuple[list[LedgerLine], dict[int | str, str]]:
    """And the first line of each step, and of each other source."""
    others = [
        at
        for at, each in enumerate(traced.occurrences)
        if each.number is None and each.time >= axis.low
    ]
    listed = set(others[-SHOWN:])
    lines = []
    anchors: dict[int | str, str] = {}
    for at, each in enumerate(traced.occurrences):
        if each.number in shown or at in listed:
            anchor = f"happening-{at + 1}"
            lines.append(
                LedgerLine(
                    anchor,
                    each.number,
                    each.what,
                    each.when,
                    each.changes.marked(),
                    each.needs,
                )
            )
            owners: Sequence[int | str] = [each.number] if each.number else each.sources
            for owner in owners:
                anchors.setdefault(owner, anchor)
    return lines, anchors


def _ending(
    plan: Plan, verdict: Verdict, failed_at: float | None, reasons: Sequence[str]
) -> list[LedgerLine]:
    if verdict.valid:
        return []
    what = "The goal" if verdict.failure == "goal" else "The run"
    if verdict.step:
        text = plan.garbled.get(verdict.step - 1) or plan.steps[verdict.step - 1]
        what = f"step {verdict.step}: {text}"
    when = "" if failed_at is None else short_text(failed_at)
    return [LedgerLine("failure", verdict.step, what, when, reasons=reasons)]


def _world_lanes(
    task: PlanningTask,
    occurrences: Sequence[Occurrence],
    anchors: Mapping[int | str, str],
) -> Iterator[Lane]:
    found: dict[tuple[str, str], list[Interval]] = defaultdict(list)
    for each in occurrences:
        if each.number is not None:
            continue
        for source in each.sources:
            if each.until is None:
                found[source, each.kind.replace("-", " ")].append(
                    (each.time, each.time)
                )
            elif source[1:-1].split()[0] in task.domain.processes:
                intervals = found[source, "process"]
                start = each.time
                if intervals and intervals[-1][1] == start:
                    start, _ = intervals.pop()
                intervals.append((start, each.until))
    for (source, kind), intervals in found.items():
        yield Lane(None, source, "world", intervals[:SHOWN], anchors.get(source), kind)


def _snapshot(
    plan: Plan,
    verdict: Verdict,
    traced: TimedTrace,
    failed_at: float | None,
    reasons: Sequence[str],
) -> StateShown | None:
    run = traced.timeline
    if verdict.valid or run is None:
        return None
    if failed_at is None:
        return snapshot_of("The state at the end", run.state, reasons)
    if verdict.failure == "constraint":
        run = attempted(
            timeline_for(run.task, run.plan, run.tolerance), exact(failed_at)
        )
    title = f"The state at time {short_text(failed_at)}"
    if verdict.step is None:
        return snapshot_of(title, run.state, reasons)
    step = str(plan.steps[verdict.step - 1])
    return snapshot_of(
        f"{title}, as step {verdict.step} {tag_of(verdict)}", run.state, reasons, step
    )
