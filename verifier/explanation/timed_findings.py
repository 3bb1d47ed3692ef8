"""Findings about a plan in time: the literal, the moment, the step that interferes."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from planproof.verifier.explanation.unmet import Miss, misses, plain, short_text
from planproof.verifier.finding import Finding, Position
from planproof.verifier.pddl.conditions import (
    Atom,
    Compare,
    Condition,
    fluents_in,
    form,
    number_text,
    substitute,
    substitute_in,
)
from planproof.verifier.pddl.durative import DURING, END, START
from planproof.verifier.pddl.effects import Change
from planproof.verifier.semantics.arithmetic import Undefined, calculate
from planproof.verifier.semantics.events import Event
from planproof.verifier.semantics.footprint import FACT, FLUENT
from planproof.verifier.semantics.interference import READS, Access, Interference
from planproof.verifier.semantics.timeline import TimedFailure, Timeline
from planproof.verifier.semantics.trajectory import GroundConstraint

if TYPE_CHECKING:
    pass

_LISTED = 20
_BREACHES = {
    "at end": "{0} is false at the end",
    "always": "{0} is false {when}",
    "sometime": "{0} is never true",
    "within": "{0} is not true by time {bound}",
    "at-most-once": "{0} becomes true a second time {when}",
    "sometime-after": "{0} is true {when}, but {1} is never true from then on",
    "sometime-before": "{0} is true {when}, but {1} was never true before",
    "always-within": "{0} is true {when}, but {1} does not follow within {bound}",
    "hold-during": "{0} is false {when}",
    "hold-after": "{0} is false {when}",
}
_STATE_AT_FAULT = ("at end", "always", "hold-during", "hold-after")
_NO_STEP_AT_FAULT = ("at end", "sometime", "within")
_RELATIONS = {
    "=": "",
    "<=": "at most ",
    ">=": "at least ",
    "<": "less than ",
    ">": "more than ",
}


def stuck(timeline: Timeline, failure: TimedFailure) -> Finding:
    event = failure.event
    cause = failure.cause
    moment = failure.moment or event.moment
    details: dict[str, Any] = {
        "time": plain(failure.time),
        "moment": moment,
        "unmet": [],
    }
    fix: str | None = None
    if isinstance(cause, Interference):
        ours, theirs = _at_fault_first(cause)
        event = ours.event
        moment = event.moment
        literal = form(*cause.place[1:])
        lines = [
            f"it {ours.verb} {literal}, and {_named(timeline, theirs.event)} "
            f"{theirs.verb} it at time {short_text(theirs.event.time)}"
        ]
        fix = _apart(timeline)
        details |= {"time": plain(event.time), "moment": moment, "literal": literal}
        details["interferes_with"] = _number(theirs.event)
    elif isinstance(cause, Undefined):
        what = "continuous effect" if moment == DURING else "effect"
        lines = [f"its {what} is undefined: {cause}"]
    elif moment == "duration" and isinstance(cause, Compare):
        lines, fix = _wrong_duration(timeline, event, cause)
    else:
        lines, fix, details["unmet"] = _unmet(timeline, event, cause, moment)
    verb = {START: "start", END: "end", DURING: "go on"}.get(moment or "", "run")
    time = short_text(details["time"])
    when = f"after time {time}" if timeline.state.ahead else f"at time {time}"
    if event.step is None:
        kind = "process" if moment else "event"
        head = f"the {kind} {event.trigger} cannot {verb} {when}"
        message = "\n".join([head, *lines])
        return Finding("precondition", message, None, _file(timeline), details=details)
    step = timeline.plan.steps[event.step]
    head = f"step {event.step + 1} cannot {verb} {when}: {step}"
    message = "\n".join([head, *lines])
    position = timeline.plan.position(event.step)
    return Finding(
        "precondition", message, event.step + 1, position, fix, details=details
    )


def _at_fault_first(clash: Interference) -> tuple[Access, Access]:
    """Whoever relies on the fact is at fault, and never a timed literal."""
    _, earlier, later = clash
    if later.event.step is None and not later.event.trigger:
        return earlier, later
    if earlier.verb == READS and earlier.event.step is not None:
        return earlier, later
    return later, earlier


def _unmet(
    timeline: Timeline, event: Event, condition: Condition, moment: str | None
) -> tuple[list[str], str | None, list[dict[str, Any]]]:
    """The lines that say why the condition fails, a fix, and each miss as data."""
    lines = []
    fix = None
    details = []
    for miss in islice(misses(timeline.state, condition, event.binding), _LISTED):
        culprit = _culprit(timeline, miss)
        if moment:
            lines.append(f"{moment}, {miss}")
        else:
            lines.append(str(miss))
        lines += _blame(timeline, miss, culprit)
        details.append({**miss.to_json(), "caused_by": _number(culprit)})
        if moment == DURING or culprit:
            continue
        if late := _achiever(timeline, miss, event):
            achiever = _named(timeline, late)
            lines.append(
                f"{achiever} sees to that only at time {short_text(late.time)}"
            )
            gap = short_text(timeline.tolerance)
            fix = f"move step {_number(event)} at least {gap} past that"
    return lines, fix, details


def unreached(timeline: Timeline) -> tuple[Finding, ...]:
    findings = []
    for miss in islice(misses(timeline.state, timeline.task.problem.goal, {}), _LISTED):
        culprit = _culprit(timeline, miss)
        message = "\n".join([f"goal not met: {miss}", *_blame(timeline, miss, culprit)])
        details = {**miss.to_json(), "caused_by": _number(culprit)}
        findings.append(
            Finding("goal", message, None, _file(timeline), details=details)
        )
    return tuple(findings)


def broken(
    timeline: Timeline, instance: GroundConstraint, at: int, first: bool
) -> Finding:
    """`at` is the state that shows the constraint to fail.

    For the `first`, it is rebuilt to say why.
    """
    constraint, binding, histories = instance
    operator = constraint.operator
    conditions = tuple(substitute(each, binding) for each in constraint.conditions)
    ground = constraint._replace(conditions=conditions, variables=())
    time = timeline.monitor.times[at]
    culprit = None
    when = "in the initial state"
    if at > 0:
        when = f"at time {short_text(time)}"
    if at > 0 and (group := timeline.past[at - 1]):
        event = timeline.writer(at - 1, histories[0].condition, binding)
        when += f", after {_named(timeline, event or group[0]).rstrip(',')}"
        if event and operator not in _NO_STEP_AT_FAULT:
            culprit = event.step
    bound = number_text(constraint.times[0]) if constraint.times else ""
    lines = [
        f"constraint not met: {ground}",
        _BREACHES[operator].format(*conditions, when=when, bound=bound),
    ]
    is_telling = operator in _STATE_AT_FAULT and not isinstance(conditions[0], Atom)
    if first and is_telling and not timeline.task.domain.is_hybrid:
        replay = Timeline(timeline.task, timeline.plan, timeline.tolerance)
        if at > 0:
            replay.run(time)
        lines += map(str, islice(misses(replay.state, conditions[0], {}), _LISTED))
    message = "\n".join(lines)
    details = {"constraint": str(ground), "witness": dict(binding), "time": plain(time)}
    if culprit is None:
        return Finding("constraint", message, None, _file(timeline), details=details)
    position = timeline.plan.position(culprit)
    return Finding("constraint", message, culprit + 1, position, details=details)


def _wrong_duration(
    timeline: Timeline, event: Event, bound: Compare
) -> tuple[list[str], str | None]:
    wanted = _RELATIONS[bound.operator]
    try:
        limit = calculate(bound.right, event.binding, timeline.state.value)
    except Undefined as reason:
        return [f"its duration is undefined: {reason}"], None
    if limit is None:
        return ["its duration rests on an unknown value"], None
    line = f"it lasts {short_text(event.duration)}, but must last {wanted}{short_text(limit)}"
    if any(fluents_in(bound.right)):
        line += f", the value of {substitute_in(bound.right, event.binding)}"
    if "=" in bound.operator:
        return [line], f"write [{short_text(round(float(limit), 6))}]"
    return [line], None


def _culprit(timeline: Timeline, miss: Miss) -> Event | None:
    """The latest event to have changed the literal, or a value that it compares."""
    condition = miss.condition
    if isinstance(condition, Atom):
        return timeline.causes.get((FACT, *condition.ground({})))
    if not isinstance(condition, Compare):
        return None
    events = []
    for fluent in fluents_in(condition.left, condition.right):
        if cause := timeline.causes.get((FLUENT, *fluent.ground({}))):
            events.append(cause)
    return max(events, key=lambda event: event.time, default=None)


def _blame(timeline: Timeline, miss: Miss, culprit: Event | None) -> Iterator[str]:
    if not culprit:
        return
    if culprit.moment == DURING:
        yield f"{_named(timeline, culprit)} has been changing it"
        return
    if not isinstance(miss.condition, Atom):
        what = "last changed it"
    elif miss.wanted:
        what = "made it false"
    else:
        what = "made it true"
    yield f"{_named(timeline, culprit)} {what} at time {short_text(culprit.time)}"


def _achiever(timeline: Timeline, miss: Miss, needy: Event) -> Event | None:
    """The first event still to come that would put the literal right."""
    if not isinstance(miss.condition, Atom):
        return None
    fact = miss.condition.ground({})
    for event in timeline.events[timeline.happened :]:
        if event.step == needy.step:
            continue
        for effect in event.effects:
            if (
                isinstance(effect, Change)
                and effect.value == miss.wanted
                and effect.atom.ground(event.binding) == fact
            ):
                return event
    return None


def _named(timeline: Timeline, event: Event) -> str:
    if event.trigger:
        kind = "process" if event.moment == DURING else "event"
        return f"the {kind} {event.trigger}"
    if event.step is None:
        return "a timed literal"
    part = {START: "the start of ", END: "the end of "}.get(event.moment or "", "")
    return f"{part}step {event.step + 1}, {timeline.plan.steps[event.step]},"


def _apart(timeline: Timeline) -> str:
    if timeline.tolerance:
        return f"keep the two at least {short_text(timeline.tolerance)} apart"
    return "keep the two apart"


def _number(event: Event | None) -> int | None:
    if event is None or event.step is None:
        return None
    return event.step + 1


def _file(timeline: Timeline) -> Position | None:
    if not timeline.plan.source:
        return None
    return Position(timeline.plan.source)
