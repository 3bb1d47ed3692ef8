"""A plan as it was written."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..finding import Finding, Position
from .problem import Step

if TYPE_CHECKING:
    from fractions import Fraction


@dataclass(frozen=True)
class Plan:
    """`steps` are in file order, and every index below refers to them.

    `garbled` holds the text of steps that could not be understood: they keep their place, so that none is
    skipped. `order` is the order of running, where time stamps make it differ from the file's.
    `times` and `durations` hold an exact number or None for each step, and are empty if no step has one.
    """

    steps: Sequence[Step]
    source: str | None = None
    lines: Sequence[int] = ()
    garbled: Mapping[int, str] = field(default_factory=dict)
    order: Sequence[int] | None = None
    notes: tuple[Finding, ...] = ()
    times: Sequence[int | Fraction | None] = ()
    durations: Sequence[int | Fraction | None] = ()

    def position(self, index: int) -> Position | None:
        return Position(self.source, self.lines[index]) if self.lines else None
