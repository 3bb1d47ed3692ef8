"""What the page shows of a plan without time: a row for each step, and their links."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

from planproof.report.plan.arcs import Arc, arcs_of
from planproof.report.plan.ledger import LedgerLine, reasons_of, tag_of
from planproof.report.plan.selection import shown_positions
from planproof.report.plan.snapshot import StateShown, snapshot_of
from planproof.verifier import Verdict
from planproof.verifier.explanation import diagnosis
from planproof.verifier.explanation.achievers import bound
from planproof.verifier.explanation.causal_links import (
    CausalLink,
    causal_links,
    serving,
)
from planproof.verifier.explanation.trace import Trace
from planproof.verifier.explanation.unmet import misses
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.semantics.state import State
from planproof.verifier.semantics.task import GroundStep, PlanningTask
from planproof.verifier.semantics.transition import run
from planproof.verifier.trim import unanalysed


@dataclass(frozen=True)
class Row:
    """`status` is ran, needless, failed or skipped for a step, met or unmet for the
    goal, and gap for steps that are left out. `line` is its own in the ledger."""

    number: int | None
    text: str
    status: str
    tag: str = ""
    line: LedgerLine | None = None


@dataclass(frozen=True)
class Chart:
    """`earlier` explains a step that fails before the one that the verdict names."""

    rows: list[Row]
    arcs: list[Arc]
    snapshot: StateShown | None
    earlier: LedgerLine | None

    @property
    def ledger(self) -> list[LedgerLine]:
        return [row.line for row in self.rows if row.line]


def chart_of(task: PlanningTask, plan: Plan, verdict: Verdict, traced: Trace) -> Chart:
    order = list(plan.order or range(len(plan.steps)))
    ran = len(traced.steps)
    ground = list(filter(None, task.ground_all(step for _, step, _ in traced.steps)))
    links = _links(task, ground, traced.stopped is None)
    useful: Collection[int] = range(ran)
    # Only in a valid plan is it known what the steps are for.
    if verdict.valid and not unanalysed(task):
        useful = serving(links, [ran])
    needs: dict[int, list[tuple[str, int]]] = defaultdict(list)
    for link in links:
        needs[link.consumer].append((link.text, order[link.producer] + 1))
    reasons = {verdict.step: reasons_of(verdict)}
    if traced.stopped and traced.stopped != verdict.step:
        reasons[traced.stopped] = _why_not(
            _state_after(task, ground), plan, traced.stopped - 1
        )

    def row_at(position: int) -> Row:
        number = order[position] + 1
        text = plan.garbled.get(number - 1) or str(plan.steps[number - 1])
        changes = traced.steps[position].changes.marked() if position < ran else []
        line = LedgerLine(
            f"changes-{number}",
            number,
            text,
            "",
            changes,
            needs[position],
            reasons.get(number, ()),
        )
        if number == verdict.step:
            return Row(number, text, "failed", tag_of(verdict), line)
        if number == traced.stopped:
            return Row(number, text, "failed", "would fail first", line)
        if position >= ran:
            return Row(number, text, "skipped")
        if position in useful:
            return Row(number, text, "ran", line=line)
        return Row(number, text, "needless", "serves no goal", line)

    rows: list[Row] = []
    places: dict[int, int] = {}
    previous = -1
    for position in [
        *shown_positions(order, ran, verdict, [traced.stopped]),
        len(order),
    ]:
        if position > previous + 1:
            rows.append(Row(None, str(position - previous - 1), "gap"))
        previous = position
        places[position] = len(rows)
        if position < len(order):
            rows.append(row_at(position))
    if traced.stopped is None:
        rows.append(_goal_row(verdict, needs[ran]))
    drawn = [
        link._replace(producer=places[link.producer], consumer=places[link.consumer])
        for link in links
        if link.producer in places and link.consumer in places
    ]
    earlier = None
    if traced.stopped and traced.stopped != verdict.step:
        earlier = row_at(ran).line
    snapshot = _snapshot(task, plan, verdict, traced, ground, reasons)
    return Chart(rows, arcs_of(drawn), snapshot, earlier)


def _goal_row(verdict: Verdict, needs: Sequence[tuple[str, int]]) -> Row:
    if verdict.failure == "goal":
        line = LedgerLine(
            "goal", None, "The goal", needs=needs, reasons=reasons_of(verdict)
        )
        return Row(None, "The goal", "unmet", "does not hold", line)
    return Row(
        None,
        "The goal",
        "met",
        "holds",
        LedgerLine("goal", None, "The goal", needs=needs),
    )


def _snapshot(
    task: PlanningTask,
    plan: Plan,
    verdict: Verdict,
    traced: Trace,
    ground: Sequence[GroundStep],
    reasons: dict[int | None, list[str]],
) -> StateShown | None:
    if verdict.valid:
        return None
    number = traced.stopped or verdict.step
    if number is None:
        return snapshot_of(
            "The state at the end", _state_after(task, ground), reasons[None]
        )
    before = [step.number for step in traced.steps] + [number]
    state = _state_after(task, ground[: before.index(number)])
    title = f"The state before step {number}"
    return snapshot_of(title, state, reasons[number], str(plan.steps[number - 1]))


def _state_after(task: PlanningTask, ground: Sequence[GroundStep]) -> State:
    state = State(task)
    run(state, ground)
    return state


def _why_not(state: State, plan: Plan, index: int) -> list[str]:
    step = plan.steps[index]
    if not state.task.fits(step):
        return diagnosis.malformed(state.task, plan, index).message.split("\n")[1:]
    action = state.task.domain.actions[step.action]
    found = islice(misses(state, action.precondition, bound(action, step)), 20)
    return list(map(str, found)) or ["its effect is undefined"]


def _links(
    task: PlanningTask, ground: Sequence[GroundStep], finished: bool
) -> list[CausalLink]:
    links = list(causal_links(task, ground))
    if not finished:
        links = [link for link in links if link.consumer < len(ground)]
    read = {link.fact for link in links if link.kind == "value"}
    return [link for link in links if link.kind != "carried" or link.fact in read]
