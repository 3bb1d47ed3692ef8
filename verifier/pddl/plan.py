"""A plan as it was written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..finding import Finding, Position
from .problem import Step


@dataclass(frozen=True)
class Plan:
    """`steps` are in file order, and every index below refers to them.

    `garbled` holds the text of steps that could not be understood: they keep their place, so that none is
    skipped. `order` is the order of running, where time stamps make it differ from the file's.
    """

    steps: Sequence[Step]
    source: str | None = None
    lines: Sequence[int] = ()
    garbled: Mapping[int, str] = field(default_factory=dict)
    order: Sequence[int] | None = None
    notes: tuple[Finding, ...] = ()

    def position(self, index: int) -> Position | None:
        return Position(self.source, self.lines[index]) if self.lines else None
