"""Ground formulas with negations at the leaves.

Equal parts are shared, so a formula is a graph.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from planproof.verifier.pddl.conditions import Compare, Fact, fluents_in
from planproof.verifier.semantics.state import FALSE, TRUE, UNKNOWN


class Literal(NamedTuple):
    fact: Fact
    positive: bool


@dataclass(frozen=True)
class Test:
    """A ground comparison, or its negation."""

    comparison: Compare
    positive: bool

    @property
    def fluents(self) -> list[Fact]:
        return [
            fluent.ground({})
            for fluent in fluents_in(self.comparison.left, self.comparison.right)
        ]


@dataclass(frozen=True, eq=False)
class Junction:
    conjunctive: bool
    parts: tuple[Formula, ...]


Leaf = Literal | Test
Formula = int | Literal | Test | Junction
"""An int is a constant: FALSE, UNKNOWN or TRUE."""


def junction(conjunctive: bool, parts: Iterable[Formula]) -> Formula:
    """The `and` or the `or` of the parts, simplified.

    Stops taking parts at one that decides it.
    """
    neutral, decisive = (TRUE, FALSE) if conjunctive else (FALSE, TRUE)
    kept: dict[Formula, None] = {}
    for part in parts:
        if part == decisive:
            return decisive
        if isinstance(part, Junction) and part.conjunctive == conjunctive:
            kept.update(dict.fromkeys(part.parts))
        elif part != neutral:
            kept[part] = None
    if not kept:
        return neutral
    if len(kept) == 1:
        return next(iter(kept))
    return Junction(conjunctive, tuple(kept))


def rewrite(
    formula: Formula, change: Callable[[Leaf], Formula], dual: bool = False
) -> Formula:
    """The formula with each leaf changed.

    If `dual`, `and` and `or` are exchanged too, and so are true and false.
    """
    done: dict[Junction, Formula] = {}

    def visit(node: Formula) -> Formula:
        if isinstance(node, int):
            return TRUE - node if dual else node
        if not isinstance(node, Junction):
            return change(node)
        if node not in done:
            done[node] = junction(node.conjunctive != dual, map(visit, node.parts))
        return done[node]

    return visit(formula)


def negation(formula: Formula) -> Formula:
    def flip(leaf: Leaf) -> Leaf:
        if isinstance(leaf, Literal):
            return Literal(leaf.fact, not leaf.positive)
        return Test(leaf.comparison, not leaf.positive)

    return rewrite(formula, flip, dual=True)


def conjuncts_of(formula: Formula) -> tuple[Formula, ...]:
    if isinstance(formula, Junction) and formula.conjunctive:
        return formula.parts
    return (formula,)


def _nodes(formula: Formula) -> Iterator[Formula]:
    pending = [formula]
    seen = set()
    while pending:
        node = pending.pop()
        if not isinstance(node, Junction):
            yield node
        elif node not in seen:
            seen.add(node)
            pending += reversed(node.parts)


def leaves_of(formula: Formula) -> Iterator[Leaf]:
    return (node for node in _nodes(formula) if isinstance(node, Literal | Test))


def has_unknown(formula: Formula) -> bool:
    """Whether the formula rests on a fact that is unknown for good."""
    return UNKNOWN in _nodes(formula)


def variables_of(formula: Formula) -> Iterator[Fact]:
    """The facts and fluents that the formula reads."""
    for leaf in leaves_of(formula):
        if isinstance(leaf, Literal):
            yield leaf.fact
        else:
            yield from leaf.fluents
