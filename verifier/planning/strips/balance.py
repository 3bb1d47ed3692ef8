"""Proof by counting that a task has no plan, where search would have to try each order.

However a plan is ordered, each proposition must be produced at least as often as it is
used up, and once more if it is a goal (the state equation). Five cans and four slots
fail this at once. Reachability cannot see that, since it ignores what is used up.
"""

from planproof.verifier.grounding.budget import Deadline
from planproof.verifier.planning.strips.task import Strips, bits

_INFEASIBLE = 2
_SECONDS = 2.0


def cannot_balance(task: Strips, deadline: Deadline) -> bool:
    from scipy.optimize import LinearConstraint, milp
    from scipy.sparse import coo_array

    entries = []
    for column, (_, needs, adds, deletes) in enumerate(task.operators):
        for produced in bits(adds & ~needs):
            entries.append((1, produced, column))
        for used_up in bits(needs & deletes):
            entries.append((-1, used_up, column))
    if not entries:
        return False
    changes, rows, columns = zip(*entries, strict=True)
    height = max(max(rows) + 1, task.goal.bit_length())
    width = len(task.operators)
    matrix = coo_array((changes, (rows, columns)), shape=(height, width))
    owed = [(task.goal >> bit & 1) - (task.init >> bit & 1) for bit in range(height)]
    result = milp(
        [0] * width,
        integrality=[1] * width,
        constraints=LinearConstraint(matrix, lb=owed),
        options={"time_limit": min(_SECONDS, deadline.left())},
    )
    return bool(result.status == _INFEASIBLE)
