"""Proof by counting that a task has no plan, where search would have to try every order.

However a plan is ordered, each proposition must be produced at least as often as it is used up, and once
more if it is a goal (the state equation). Five cans and four slots fail this at once.
"""

from planproof.verifier.grounding.budget import Deadline
from planproof.verifier.planning.strips.task import Strips, bits

_INFEASIBLE = 2
_SECONDS = 2.0


def cannot_balance(task: Strips, deadline: Deadline) -> bool:
    from scipy.optimize import LinearConstraint, milp
    from scipy.sparse import coo_array

    entries = [
        (change, bit, column)
        for column, (_, needs, adds, deletes) in enumerate(task.operators)
        for change, mask in ((1, adds & ~needs), (-1, needs & deletes))
        for bit in bits(mask)
    ]
    if not entries:
        return False
    changes, rows, columns = zip(*entries, strict=True)
    height, width = max(max(rows) + 1, task.goal.bit_length()), len(task.operators)
    matrix = coo_array((changes, (rows, columns)), shape=(height, width))
    owed = [(task.goal >> bit & 1) - (task.init >> bit & 1) for bit in range(height)]
    result = milp(
        [0] * width,
        integrality=[1] * width,
        constraints=LinearConstraint(matrix, lb=owed),
        options={"time_limit": min(_SECONDS, deadline.left())},
    )
    return bool(result.status == _INFEASIBLE)
