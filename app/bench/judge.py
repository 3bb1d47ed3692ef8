"""Judge a sorting task by the simulator's true state, with plain geometry.

Nothing here uses perception, PDDL or the goal that was read from the instruction.
"""

from collections.abc import Sequence

import numpy as np

from planproof.robot.sim.scenes import SortingTask
from planproof.robot.sim.world import TrueObject


def is_inside(item: TrueObject, container: TrueObject) -> bool:
    """Its centre is within the walls, and it lies low enough to be held by them."""
    x, y, _ = container.rotation.T @ np.subtract(item.position, container.position)
    length, width, height = container.prop.extent
    if container.prop.category.shape == "box":
        within = abs(x) < length / 2 and abs(y) < width / 2
    else:
        within = np.hypot(x, y) < length / 2
    return bool(within and 0 < item.position[2] < height + max(item.prop.extent) / 2)


def misplaced(task: SortingTask, world: Sequence[TrueObject]) -> list[str]:
    """What is wrong: objects outside their bin, or in a bin that is not theirs."""
    faults = []
    for rule, container in zip(task.bins, world, strict=False):
        for item in world[len(task.bins) :]:
            belongs = (item.prop.color, item.prop.category.name) in rule.takes
            is_in = is_inside(item, container)
            if belongs and not is_in:
                faults.append(f"a {item.prop} is not in the {container.prop}")
            elif is_in and not belongs:
                faults.append(f"a {item.prop} is in the {container.prop}")
    return faults
