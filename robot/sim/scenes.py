"""The built-in scenes: three sorting tasks, each seeded, in three states."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from planproof.domains.category import WALL, Category
from planproof.perception.geometry.footprint import turn
from planproof.perception.workspace import Workspace
from planproof.robot.sim.prop import Prop
from planproof.robot.sim.scene_file import overlap
from planproof.verifier import InputError

STATES = ("initial", "incomplete", "complete")


@dataclass(frozen=True)
class Bin:
    """A container, and the colours and categories that the task sends to it."""

    category: str
    colors: tuple[str, ...]
    takes: tuple[tuple[str, str], ...]
    counts: tuple[int, int] = (2, 4)
    """The fewest and the most objects that belong in it."""


@dataclass(frozen=True)
class SortingTask:
    instruction: str
    bins: tuple[Bin, Bin]
    others: tuple[tuple[str, str], ...]
    """What may lie about, and must be left alone."""
    sides_fixed: bool = False
    """Whether the first bin is always the left one."""
    sizes: tuple[str, ...] = ("medium",)


TASKS = {
    "cans": SortingTask(
        "Put all the red cans into the pink tray, "
        "and all the yellow cans into the grey tray",
        (
            Bin("tray", ("pink",), (("red", "can"),)),
            Bin("tray", ("grey",), (("yellow", "can"),)),
        ),
        others=(("green", "can"), ("blue", "can")),
    ),
    "cubes-and-balls": SortingTask(
        "Put all the red cubes and balls to the left tray, "
        "and all the blue cubes and balls to the right tray",
        (
            Bin("tray", ("white", "grey"), (("red", "cube"), ("red", "ball"))),
            Bin("tray", ("white", "grey"), (("blue", "cube"), ("blue", "ball"))),
        ),
        others=(
            ("green", "cube"),
            ("yellow", "ball"),
            ("yellow", "cube"),
            ("green", "ball"),
        ),
        sides_fixed=True,
        sizes=("small", "medium", "medium", "large"),
    ),
    "kitchen": SortingTask(
        "Put all the bell peppers and apples into the tray, "
        "and all the lemons and limes into the bowl",
        (
            Bin(
                "tray",
                ("grey", "pink"),
                (
                    ("red", "bell pepper"),
                    ("red", "apple"),
                    ("yellow", "bell pepper"),
                    ("green", "apple"),
                ),
            ),
            Bin(
                "bowl",
                ("white", "blue"),
                (("yellow", "lemon"), ("green", "lime")),
                counts=(2, 3),
            ),
        ),
        others=(("orange", "can"), ("orange", "ball")),
    ),
}


@dataclass(frozen=True)
class Layout:
    """The objects of a scene. In a built-in one, the first two are the task's bins."""

    props: tuple[Prop, ...]
    task: SortingTask | None = None
    moves: int = 1
    """How many objects, at least, the task has to move."""


def built_in_scene(
    name: str,
    state: str,
    categories: Mapping[str, Category],
    workspace: Workspace,
    random: np.random.Generator,
) -> Layout:
    task = TASKS[name]
    needed = {category for _, category in task.others}
    for each in task.bins:
        needed.add(each.category)
        needed.update(category for _, category in each.takes)
    if lacking := sorted(needed - categories.keys()):
        raise InputError.of(
            "bad-scene",
            f"the scene {name!r} needs categories that the pack lacks: "
            f"{', '.join(lacking)}",
        )

    def make(color: str, category: str) -> Prop:
        return Prop(categories[category], color, (0, 0), str(random.choice(task.sizes)))

    left = 1 if task.sides_fixed else int(random.choice([1, -1]))
    props = []
    for each, side in zip(task.bins, (left, -left), strict=True):
        position = (random.uniform(0.42, 0.58), side * random.uniform(0.24, 0.28))
        props.append(
            Prop(
                categories[each.category],
                str(random.choice(each.colors)),
                position,
                yaw=random.uniform(-0.2, 0.2),
            )
        )
    wanted = []
    for index, each in enumerate(task.bins):
        fewest, most = each.counts
        for number in range(random.integers(fewest, most + 1)):
            wanted.append((make(*each.takes[number % len(each.takes)]), index))
    # The number is drawn in every state, so that all three take the same draws.
    done = {
        "initial": 0,
        "incomplete": int(random.integers(1, len(wanted))),
        "complete": len(wanted),
    }[state]
    for rank, chosen in enumerate(random.permutation(len(wanted))):
        prop, index = wanted[chosen]
        if rank < done:
            props.append(_inside(prop, props[index], props))
        else:
            props.append(on_the_table(prop, props, workspace, random))
    for chosen in random.integers(len(task.others), size=random.integers(1, 3)):
        props.append(on_the_table(make(*task.others[chosen]), props, workspace, random))
    return Layout(tuple(props), task, len(wanted) - done)


def on_the_table(
    prop: Prop,
    others: Sequence[Prop],
    workspace: Workspace,
    random: np.random.Generator,
) -> Prop:
    """The object at a random free place in the work area.

    Raises LookupError if the table is full.
    """
    area = workspace.work_area
    for _ in range(2000):
        position = (
            random.uniform(area.x[0] + 0.01, area.x[1] - 0.01),
            random.uniform(area.y[0] + 0.01, area.y[1] - 0.01),
        )
        placed = replace(
            prop, position=position, yaw=random.uniform(0, np.pi), bottom=0.0
        )
        if all(placed.footprint.gap(other.footprint) > 0.01 for other in others):
            return placed
    raise LookupError(f"no free place for a {prop}")


def _inside(prop: Prop, container: Prop, others: Sequence[Prop]) -> Prop:
    """The object in the first free one of four places around the container's middle."""
    for quarter in range(4):
        angle = container.yaw + np.pi / 4 + quarter * np.pi / 2
        distance = 0.075 if container.category.shape == "box" else 0.05
        x, y = (turn(np.array([distance, 0]), angle) + container.position).tolist()
        placed = replace(prop, position=(x, y), yaw=angle + np.pi / 2, bottom=WALL)
        if all(overlap(placed, other) <= 0 for other in others):
            return placed
    raise LookupError(f"no room for a {prop} in the {container}")
