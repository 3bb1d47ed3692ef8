"""Sorting and pushing in the simulator, with either hand, judged by its true state and its contacts.

python -m planproof.bench.skills sort --hand stock --first-seed 0 --episodes 30
"""

import argparse
import json
import math
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from planproof import events
from planproof.bench.contacts import ContactJudge
from planproof.bench.judge import misplaced
from planproof.domains import Pack, load_pack
from planproof.environments.arm.environment import ArmEnvironment
from planproof.loop.cycle import Loop
from planproof.methods.method import build_method
from planproof.perception.workspace import SLIM_HAND, STOCK_HAND, Hand, Workspace
from planproof.robot.sim.prop import Prop
from planproof.robot.sim.scenes import TASKS, on_the_table
from planproof.robot.sim.simulation import Simulation
from planproof.settings import RunSettings

HANDS = {"slim": SLIM_HAND, "stock": STOCK_HAND}
UNMOVED = 0.002


@dataclass(frozen=True)
class Episode:
    finished: events.Finished
    undone: list[str]
    """What the instruction asks for, and is not so."""
    harm: list[str]
    """What was touched, moved or toppled, and should not have been."""

    @property
    def verdict(self) -> str:
        if self.finished.outcome == "complete":
            return "falsely complete" if self.undone else "complete"
        return f"{self.finished.outcome} {'part-way' if self.finished.actions else 'before any action'}"


def play(
    instruction: str, pack: Pack, simulation: Simulation
) -> tuple[events.Finished, list[str]]:
    """How the run ends, and what the robot wrongly touched."""
    cell, judge = simulation.cell, ContactJudge(simulation.world)

    def listen(event: events.Event) -> None:
        if isinstance(event, events.Looked | events.Finished):
            judge.end_trip()

    settings = RunSettings(instruction, pack, build_method())
    return Loop(
        settings, ArmEnvironment(cell, settings, listen), listen
    ).run(), judge.faults


def sorting(seed: int, hand: Hand) -> Episode:
    """The built-in scenes, in turn."""
    pack, (name, task) = load_pack("tabletop"), list(TASKS.items())[seed % len(TASKS)]
    simulation = Simulation(
        name, pack.categories, seed=seed, workspace=Workspace(hand=hand)
    )
    finished, touched = play(task.instruction, pack, simulation)
    return Episode(finished, misplaced(task, simulation.world.truth()), touched)


def pushing(seed: int, hand: Hand) -> Episode:
    """One to three red cubes, cans or cartons have to cross the middle, among three other objects."""
    pack, workspace, random = (
        load_pack("pushing"),
        Workspace(hand=hand),
        np.random.default_rng(seed),
    )
    noun, (side, sign) = (
        ("cube", "carton", "can")[seed % 3],
        (("left", 1), ("right", -1))[seed % 2],
    )
    half = sorted((-0.02 * sign, -0.28 * sign))
    start = replace(
        workspace,
        work_area=replace(workspace.work_area, x=(0.34, 0.66), y=(half[0], half[1])),
    )
    count, props = int(random.integers(1, 3 if noun == "carton" else 4)), list[Prop]()
    for _ in range(count):
        props.append(
            on_the_table(
                Prop(pack.categories[noun], "red", (0, 0)), props, start, random
            )
        )
    for color, other in zip(
        ("blue", "green", "yellow"),
        random.choice(["cube", "can", "ball"], 3),
        strict=True,
    ):
        props.append(
            on_the_table(
                Prop(pack.categories[other], color, (0, 0)), props, workspace, random
            )
        )
    objects = [
        {
            "category": p.category.name,
            "color": p.color,
            "position": p.position,
            "yaw": p.yaw,
        }
        for p in props
    ]
    with TemporaryDirectory() as folder:
        Path(folder, "scene.json").write_text(json.dumps({"objects": objects}))
        simulation = Simulation(
            Path(folder, "scene.json"), pack.categories, seed=seed, workspace=workspace
        )
    finished, harm = play(f"Push all the red {noun}s to the {side}", pack, simulation)
    world = simulation.world.truth()
    for index, each in enumerate(world):
        if (
            index >= count
            and math.dist(each.position[:2], each.prop.position) > UNMOVED
        ):
            harm.append(f"a {each.prop} was moved")
        if index < count and (
            each.rotation[2, 2] < 0.99
            or not workspace.work_area.contains(*each.position[:2])
        ):
            harm.append(f"a {each.prop} toppled or left the work area")
    undone = [
        f"a {each.prop} is not on the {side}"
        for each in world[:count]
        if sign * each.position[1] <= 0
    ]
    return Episode(finished, undone, harm)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("task", choices=("sort", "push"))
    parser.add_argument("--hand", choices=HANDS, default="stock")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--episodes", type=int, default=30)
    args, tally = parser.parse_args(), Counter[str]()
    for seed in range(args.first_seed, args.first_seed + args.episodes):
        episode = (sorting if args.task == "sort" else pushing)(seed, HANDS[args.hand])
        tally.update(
            [episode.verdict, *["with a wrong touch or move"] * bool(episode.harm)]
        )
        if episode.verdict != "complete" or episode.harm:
            print(
                f"seed {seed}: {episode.verdict}: {episode.finished.reason}",
                *episode.harm,
                sep="\n  ",
                flush=True,
            )
    for verdict, count in tally.most_common():
        print(f"{count} of {args.episodes} {verdict}")


if __name__ == "__main__":
    main()
