"""A plain STRIPS task over numbered propositions. Sets of them are bit masks."""

from collections.abc import Iterator
from typing import NamedTuple

from planproof.verifier.pddl.problem import Step


class Operator(NamedTuple):
    """`step` is None for book-keeping that is no part of the plan."""

    step: Step | None
    needs: int
    adds: int
    deletes: int


class Strips(NamedTuple):
    init: int
    goal: int
    operators: list[Operator]


def bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest
