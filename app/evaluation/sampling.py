"""A seeded part of a study's cases."""

from collections.abc import Collection
from random import Random

from planproof.verifier import InputError


def sampled(count: int, sample: int | None, seed: int) -> Collection[int]:
    """The places, from 0, of those that are taken."""
    if sample is not None and sample < 1:
        raise InputError.of("bad-option", f"a sample must be 1 or more, not {sample}")
    if sample is None or sample >= count:
        return range(count)
    return frozenset(Random(seed).sample(range(count), sample))
