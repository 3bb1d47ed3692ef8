"""A long STRIPS plan that repeats its steps, run on the bits of one integer instead of a set of facts."""

from collections.abc import Iterable, Sequence

from planproof.verifier.pddl.conditions import Fact
from planproof.verifier.semantics.task import GroundStep

# Past this, an operation on the integer costs more than hashing a step's few facts.
_BITS = 4096
_REPEATS = 8


def run_packed(facts: set[Fact], steps: Sequence[GroundStep]) -> int:
    """Apply steps while they can run, and return how many did. That is none if packing would not pay."""
    # Equal steps are one object, from the task's cache.
    keys = list(map(id, steps))
    distinct = dict(zip(keys, steps, strict=True))
    if len(distinct) * _REPEATS > len(steps) or any(
        rest for *_, rest in distinct.values()
    ):
        return 0
    changing = {
        fact for _, deletes, adds, _ in distinct.values() for fact in deletes + adds
    }
    if len(changing) > _BITS:
        return 0
    bits = {fact: 1 << position for position, fact in enumerate(changing)}
    never, everything = 1 << len(bits), (1 << len(bits)) - 1

    def mask(some: Iterable[Fact]) -> int:
        return sum({bits.get(fact) or (0 if fact in facts else never) for fact in some})

    masks = {
        key: (mask(needs), everything ^ mask(deletes), mask(adds))
        for key, (needs, deletes, adds, _) in distinct.items()
    }
    state, done = mask(changing & facts), len(steps)
    for index, (needed, kept, added) in enumerate(map(masks.__getitem__, keys)):
        if state & needed != needed:
            done = index
            break
        state = state & kept | added
    facts -= changing
    facts.update(fact for fact, bit in bits.items() if state & bit)
    return done
