"""The findings about a plan in time: the literal, the moment, and the step that interferes."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from planproof.verifier.explanation.unmet import Miss, misses, plain
from planproof.verifier.finding import Finding, Position
from planproof.verifier.pddl.conditions import (
    Atom,
    Compare,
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
from planproof.verifier.semantics.interference import READS, Interference
from planproof.verifier.semantics.timeline import TimedFailure, Timeline
from planproof.verifier.semantics.trajectory import GroundConstraint

if TYPE_CHECKING:
    from planproof.verifier.semantics.arithmetic import Number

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


def stuck(timeline: Timeline, failure: TimedFailure) -> Finding:
    event, cause, moment = (
        failure.event,
        failure.cause,
        failure.moment or failure.event.moment,
    )
    details: dict[str, Any] = {
        "time": plain(failure.time),
        "moment": moment,
        "unmet": [],
    }
    if isinstance(cause, Interference):
        # Whoever relies on the fact is at fault, and never a timed literal.
        ours, theirs = cause.later, cause.earlier
        if ours.event.step is None or (
            theirs.verb == READS and theirs.event.step is not None
        ):
            ours, theirs = theirs, ours
        event, moment, literal = ours.event, ours.event.moment, form(*cause.place[1:])
        lines = [
            f"it {ours.verb} {literal}, and {_named(timeline, theirs.event)} {theirs.verb} it"
            f" at time {_text(theirs.event.time)}"
        ]
        fix: str | None = _apart(timeline)
        details |= {"time": plain(event.time), "moment": moment, "literal": literal}
        details["interferes_with"] = _number(theirs.event)
    elif isinstance(cause, Undefined):
        lines, fix = [f"its effect is undefined: {cause}"], None
    elif moment == "duration" and isinstance(cause, Compare):
        lines, fix = _wrong_duration(timeline, event, cause)
    else:
        lines, fix = [], None
        for miss in islice(misses(timeline.state, cause, event.binding), _LISTED):
            culprit = _culprit(timeline, miss)
            lines += [
                f"{moment}, {miss}" if moment else str(miss),
                *_blame(timeline, miss, culprit),
            ]
            details["unmet"].append({**miss.to_json(), "caused_by": _number(culprit)})
            if (
                moment != DURING
                and not culprit
                and (late := _achiever(timeline, miss, event))
            ):
                lines.append(
                    f"{_named(timeline, late)} sees to that only at time {_text(late.time)}"
                )
                fix = (
                    fix
                    or f"move step {_number(event)} at least {_text(timeline.tolerance)} past that"
                )
    assert event.step is not None
    verb = {START: "start", END: "end", DURING: "go on"}.get(moment or "", "run")
    step = timeline.plan.steps[event.step]
    head = f"step {event.step + 1} cannot {verb} at time {number_text(details['time'])}: {step}"
    position = timeline.plan.position(event.step)
    return Finding(
        "precondition",
        "\n".join([head, *lines]),
        event.step + 1,
        position,
        fix,
        details=details,
    )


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
    """`at` is the state that shows the constraint to fail. For the `first`, it is rebuilt to say why."""
    constraint, binding, histories = instance
    conditions = tuple(
        substitute(condition, binding) for condition in constraint.conditions
    )
    ground = constraint._replace(conditions=conditions, variables=())
    time = timeline.monitor.times[at]
    culprit, when = None, "in the initial state"
    if at > 0:
        event = timeline.writer(at - 1, histories[0].condition, binding)
        when = f"at time {_text(time)}, after {_named(timeline, event or timeline.past[at - 1][0]).rstrip(',')}"
        culprit = (
            event.step
            if event and constraint.operator not in _NO_STEP_AT_FAULT
            else None
        )
    bound = number_text(constraint.times[0]) if constraint.times else ""
    reason = _BREACHES[constraint.operator].format(*conditions, when=when, bound=bound)
    if (
        first
        and constraint.operator in _STATE_AT_FAULT
        and not isinstance(conditions[0], Atom)
    ):
        replay = Timeline(timeline.task, timeline.plan, timeline.tolerance)
        replay.run(at)
        reason = "\n".join(
            [
                reason,
                *map(str, islice(misses(replay.state, conditions[0], {}), _LISTED)),
            ]
        )
    details = {"constraint": str(ground), "witness": dict(binding), "time": plain(time)}
    step, position = (
        (None, _file(timeline))
        if culprit is None
        else (culprit + 1, timeline.plan.position(culprit))
    )
    return Finding(
        "constraint",
        f"constraint not met: {ground}\n{reason}",
        step,
        position,
        details=details,
    )


def _wrong_duration(
    timeline: Timeline, event: Event, bound: Compare
) -> tuple[list[str], str | None]:
    wanted = {
        "=": "",
        "<=": "at most ",
        ">=": "at least ",
        "<": "less than ",
        ">": "more than ",
    }[bound.operator]
    try:
        limit = calculate(bound.right, event.binding, timeline.state.value)
    except Undefined as reason:
        return [f"its duration is undefined: {reason}"], None
    if limit is None:
        return ["its duration rests on an unknown value"], None
    line = f"it lasts {_text(event.duration)}, but must last {wanted}{_text(limit)}"
    if any(fluents_in(bound.right)):
        line += f", the value of {substitute_in(bound.right, event.binding)}"
    return [line], f"write [{_text(limit)}]" if "=" in bound.operator else None


def _culprit(timeline: Timeline, miss: Miss) -> Event | None:
    """The latest event to have changed the literal, or a value that it compares."""
    condition = miss.condition
    if isinstance(condition, Atom):
        return timeline.causes.get((FACT, *condition.ground({})))
    if not isinstance(condition, Compare):
        return None
    found = (
        timeline.causes.get((FLUENT, *f.ground({})))
        for f in fluents_in(condition.left, condition.right)
    )
    return max(filter(None, found), key=lambda event: event.time, default=None)


def _blame(timeline: Timeline, miss: Miss, culprit: Event | None) -> Iterator[str]:
    if culprit:
        made = f"made it {'false' if miss.wanted else 'true'}"
        what = made if isinstance(miss.condition, Atom) else "last changed it"
        yield f"{_named(timeline, culprit)} {what} at time {_text(culprit.time)}"


def _achiever(timeline: Timeline, miss: Miss, needy: Event) -> Event | None:
    """The first event still to come that would put the literal right."""
    if not isinstance(miss.condition, Atom):
        return None
    fact = miss.condition.ground({})
    for event in timeline.events[sum(map(len, timeline.past)) :]:
        for effect in event.effects if event.step != needy.step else ():
            if isinstance(effect, Change) and (
                effect.value,
                effect.atom.ground(event.binding),
            ) == (
                miss.wanted,
                fact,
            ):
                return event
    return None


def _named(timeline: Timeline, event: Event) -> str:
    if event.step is None:
        return "a timed literal"
    part = {START: "the start of ", END: "the end of "}.get(event.moment or "", "")
    return f"{part}step {event.step + 1}, {timeline.plan.steps[event.step]},"


def _apart(timeline: Timeline) -> str:
    gap = f"at least {_text(timeline.tolerance)} " if timeline.tolerance else ""
    return f"keep the two {gap}apart"


def _number(event: Event | None) -> int | None:
    return None if event is None or event.step is None else event.step + 1


def _file(timeline: Timeline) -> Position | None:
    return Position(timeline.plan.source) if timeline.plan.source else None


def _text(number: Number) -> str:
    return number_text(plain(number))
