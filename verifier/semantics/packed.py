"""Running a long STRIPS plan that repeats its steps.

The state is the bits of one integer instead of a set of facts.
"""

from collections.abc import Iterable, Sequence

from planproof.verifier.pddl.conditions import Fact
from planproof.verifier.semantics.task import GroundStep

# Past this, an operation on the integer costs more than hashing a step's few facts.
_BITS = 4096
_REPEATS = 8


def run_packed(facts: set[Fact], steps: Sequence[GroundStep]) -> int:
    """Apply steps while they can run, and return how many did.

    That is none if packing would not pay.
    """
    # Equal steps are one object, from the task's cache.
    keys = list(map(id, steps))
    distinct = dict(zip(keys, steps, strict=True))
    if len(distinct) * _REPEATS > len(steps):
        return 0
    changing: set[Fact] = set()
    for _, deletes, adds, rest in distinct.values():
        if rest:
            return 0
        changing.update(deletes, adds)
    if len(changing) > _BITS:
        return 0
    bits = {fact: 1 << position for position, fact in enumerate(changing)}
    # No state has this bit. It stands for a fact that is false and never changes.
    never = 1 << len(bits)
    everything = never - 1

    def mask(some: Iterable[Fact]) -> int:
        total = 0
        for fact in some:
            if fact in bits:
                total |= bits[fact]
            elif fact not in facts:
                total |= never
        return total

    masks = {}
    for key, (needs, deletes, adds, _) in distinct.items():
        masks[key] = (mask(needs), everything ^ mask(deletes), mask(adds))
    state = mask(changing & facts)
    done = len(steps)
    for index, (needed, kept, added) in enumerate(map(masks.__getitem__, keys)):
        if state & needed != needed:
            done = index
            break
        state = state & kept | added
    facts -= changing
    facts.update(fact for fact, bit in bits.items() if state & bit)
    return done
