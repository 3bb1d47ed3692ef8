"""Each fluent that changes, drawn over time."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from planproof.report.plan.axes import Axis
from planproof.verifier import Fact
from planproof.verifier.explanation.timed_trace import TimedTrace
from planproof.verifier.explanation.unmet import short_text
from planproof.verifier.pddl.conditions import form
from planproof.verifier.semantics.continuous.polynomials import value_at

PLOTTED = 12
_SAMPLES = 400

Course = list[tuple[float, float]]


class FluentPlot(NamedTuple):
    """`points` are those of a polyline in a square of 100."""

    name: str
    points: str
    axis: Axis
    last: str


def plots_of(
    traced: TimedTrace, time: Axis, reasons: Sequence[str]
) -> tuple[list[FluentPlot], int]:
    """And how many are left out. First come those at fault, then those that flow."""
    courses = _courses(traced, time)
    flowing = {fluent for stretch in traced.stretches for fluent in stretch.curves}
    said = " ".join(reasons)
    ranked = sorted(
        courses, key=lambda each: (form(*each) not in said, each not in flowing, each)
    )
    plots = []
    for fluent in ranked[:PLOTTED]:
        course = courses[fluent]
        values = [value for _, value in course]
        axis = Axis.around(min(values), max(values))
        points = [
            f"{time.share(at):g},{100 - axis.share(value):.4g}" for at, value in course
        ]
        plots.append(
            FluentPlot(
                form(*fluent), " ".join(points), axis, short_text(round(values[-1], 4))
            )
        )
    return plots, len(ranked) - len(plots)


def _courses(traced: TimedTrace, time: Axis) -> dict[Fact, Course]:
    courses: dict[Fact, Course] = defaultdict(list)
    stretches = list(reversed(traced.stretches))
    for occurrence in traced.occurrences:
        while occurrence.until and stretches and stretches[-1].start < occurrence.until:
            start, end, curves = stretches.pop()
            count = 1 + int(_SAMPLES * (time.share(end) - time.share(start)) / 100)
            for fluent, curve in curves.items():
                pieces = count if len(curve) > 2 else 1
                for piece in range(pieces + 1):
                    elapsed = (end - start) * piece / pieces
                    courses[fluent].append((start + elapsed, value_at(curve, elapsed)))
        if occurrence.kind != "flow":
            for fluent, values in occurrence.changes.values.items():
                courses[fluent] += [
                    (occurrence.time, each) for each in values if each is not None
                ]
    now = float(traced.timeline.now) if traced.timeline else 0
    for fluent, course in courses.items():
        if traced.timeline and fluent in traced.timeline.task.values:
            course.insert(0, (0, course[0][1]))
        course.append((now, course[-1][1]))
    return {fluent: _within(course, time) for fluent, course in courses.items()}


def _within(course: Course, time: Axis) -> Course:
    earlier = [point for point in course if point[0] < time.low]
    inside = [point for point in course if time.low <= point[0] <= time.high]
    return earlier[-1:] + inside or course[:1]
