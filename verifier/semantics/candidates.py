"""The objects worth trying for each variable of a quantifier."""

from collections.abc import Collection, Iterable
from itertools import chain
from math import prod

from planproof.verifier.pddl.conditions import Atom, Fact
from planproof.verifier.semantics.join import Join
from planproof.verifier.semantics.task import PlanningTask

_WIDE = 10_000


def candidates(
    task: PlanningTask, join: Join, facts: Collection[Fact], unknown: Iterable[Fact]
) -> list[Collection[str]]:
    """The objects to try at each level of the join.

    Where a pass over the facts is cheaper than the search, only objects that occur in
    the facts it needs are kept.

    Interchangeable variables occur in the same places, so they keep the same objects in
    the same order.
    """
    choices: list[Collection[str]] = [
        task.members(level.variable.types) for level in join.levels
    ]
    if len(choices) < 2 or prod(map(len, choices)) < max(_WIDE, len(facts)):
        return choices
    needed = []
    for level in join.levels:
        for part, positive in level.tests:
            if (
                positive
                and isinstance(part, Atom)
                and part.predicate not in task.domain.derived
            ):
                needed.append(part)
    depths = {level.variable.name: depth for depth, level in enumerate(join.levels)}
    for atom in needed:
        rows = [fact for fact in chain(facts, unknown) if fact[0] == atom.predicate]
        for column, arg in enumerate(atom.args, 1):
            if arg in depths:
                depth = depths[arg]
                present = {row[column] for row in rows}
                choices[depth] = [name for name in choices[depth] if name in present]
    return choices
