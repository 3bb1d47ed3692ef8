"""A plan as it was written."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from planproof.verifier.finding import Finding, Position
from planproof.verifier.frozen import Record
from planproof.verifier.pddl.problem import Step

if TYPE_CHECKING:
    from fractions import Fraction

Phrases = Mapping[str, str | Sequence[str]]
"""For each action, its English with placeholders: one wording, or several."""


class Plan(Record):
    """`steps` are in file order, and every index below refers to them.

    `garbled` holds the text of steps that could not be understood: they keep their
    place, so that none is skipped. `order` is the order of running, where time stamps
    make it differ from the file's. `times` and `durations` hold an exact number or None
    for each step, and are empty if no step has one. `rounding` is how far each duration
    may lie from the one that was meant, given its digits. `end` is a time until which
    the plan waits after its last step. If it is `in_order`, as ENHSP's are, steps that
    share a time run one after another.
    """

    steps: Sequence[Step]
    source: str | None = None
    lines: Sequence[int] = ()
    garbled: Mapping[int, str] = {}
    order: Sequence[int] | None = None
    notes: tuple[Finding, ...] = ()
    times: Sequence[int | Fraction | None] = ()
    durations: Sequence[int | Fraction | None] = ()
    rounding: Sequence[int | Fraction] = ()
    end: int | Fraction | None = None
    in_order: bool = False

    @property
    def has_parallel_steps(self) -> bool:
        stamps = set(self.times)
        return len(stamps) < len(self.times) and None not in stamps

    def only(self, indices: Sequence[int]) -> Plan:
        """These steps in this order, with their times."""

        def picked(column: Sequence[Any]) -> tuple[Any, ...]:
            return tuple(column[index] for index in indices) if column else ()

        return Plan(
            picked(self.steps),
            times=picked(self.times),
            durations=picked(self.durations),
            rounding=picked(self.rounding),
            end=self.end,
            in_order=self.in_order,
        )

    def position(self, index: int) -> Position | None:
        if not self.lines:
            return None
        return Position(self.source, self.lines[index])

    def texts(self) -> list[str]:
        """Each step as it was read, or as it was written if it is garbled.

        A step's time and duration are included if it has them.
        """
        known = {step: str(step) for step in set(self.steps)}
        texts = list(map(known.__getitem__, self.steps))
        # Whole numbers with no duration beside them only number the steps.
        fractional = (time is not None and time != int(time) for time in self.times)
        if self.durations or any(fractional):
            for index, time in enumerate(self.times):
                if time is not None:
                    texts[index] = f"{float(time):.15g}: {texts[index]}"
            for index, duration in enumerate(self.durations):
                if duration is not None:
                    texts[index] += f" [{float(duration):.15g}]"
        for index, text in self.garbled.items():
            texts[index] = text
        return texts
