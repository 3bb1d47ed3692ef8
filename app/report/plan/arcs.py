"""Lay out causal links as arcs beside a column of steps."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from planproof.verifier.explanation.causal_links import CausalLink

ROW = 44
"""The height of a step's row in pixels.

The page's rows are fixed to it, so that the arcs meet them.
"""
WIDTH = 170
NODE_X = WIDTH - 14


class Arc(NamedTuple):
    """All links from one row to another."""

    source: int
    target: int
    kind: str
    facts: list[str]

    @property
    def path(self) -> str:
        top, bottom = middle(self.source), middle(self.target)
        span = self.target - self.source
        # Wider for a longer span, so that arcs nest, but never wider than the drawing.
        left = round(NODE_X - 1.3 * NODE_X * span / (span + 5))
        controls = f"{left} {top + 4} {left} {bottom - 4}"
        return f"M{NODE_X - 5} {top + 2}C{controls} {NODE_X - 7} {bottom - 2}"


def middle(row: int) -> int:
    return row * ROW + ROW // 2


def arcs_of(links: Iterable[CausalLink]) -> list[Arc]:
    between: dict[tuple[int, int], list[CausalLink]] = defaultdict(list)
    for link in links:
        between[link.producer, link.consumer].append(link)
    arcs = []
    for (source, target), shared in between.items():
        facts = list(dict.fromkeys(link.text for link in shared))
        arcs.append(Arc(source, target, _kind(shared), facts))
    return arcs


def _kind(links: list[CausalLink]) -> str:
    if all(link.kind in ("value", "carried") for link in links):
        return "value"
    return "fact"
