"""A bounded search for the few steps that let a given step run, or the goal hold."""

from heapq import heappop, heappush
from itertools import count

from planproof.verifier.planning.space import Move, Space, World

_GREED = 2
_UNHELPFUL = 4
"""What a step outside the relaxed plan is held back by, in steps."""

Bridge = tuple[tuple[Move, ...], World]


def bridge(space: Space, start: World, target: Move, effort: int) -> Bridge | None:
    """Moves that lead to a state in which `target` can be made, and that state.

    None proves nothing: at most `effort` states are expanded.
    """
    tick = count()
    queue: list[tuple[int, int, World, tuple[Move, ...]]] = [(0, 0, start, ())]
    seen = {start}
    if space.after(start, target):
        return (), start
    while queue and effort:
        _, _, world, path = heappop(queue)
        effort -= 1
        relaxed = _relaxed_plan(space, world[0], target.needs)
        if relaxed is None:
            continue
        # Children inherit this estimate, so that only the states that are expanded pay
        # for one.
        estimate = len(relaxed) + (world[0] & target.forbids).bit_count()
        rank = len(path) + _GREED * estimate
        for move, new in space.successors(world):
            if new in seen:
                continue
            if space.after(new, target):
                return (*path, move), new
            seen.add(new)
            helpful = move in relaxed or move.deletes & target.forbids & world[0]
            penalty = 0 if helpful else _UNHELPFUL
            heappush(queue, (rank + penalty, next(tick), new, (*path, move)))
    return None


def _relaxed_plan(space: Space, facts: int, wanted: int) -> set[Move] | None:
    """Moves that would make the wanted facts true if nothing were ever deleted.

    None if there are none. This is FF's heuristic. Unlike `reachable_facts`, it goes
    layer by layer, notes which move first adds each fact, and stops at those wanted.
    """
    space.deadline.left()
    reached = facts
    pending = space.moves
    firsts: list[tuple[Move, int]] = []
    while wanted & ~reached:
        false = ~reached
        later = []
        for move in pending:
            if move.needs & false:
                later.append(move)
            elif fresh := move.adds & ~reached:
                firsts.append((move, fresh))
                reached |= fresh
        if reached == ~false:
            return None
        pending = later
    plan = set()
    for move, fresh in reversed(firsts):
        if fresh & wanted:
            plan.add(move)
            wanted |= move.needs
    return plan
