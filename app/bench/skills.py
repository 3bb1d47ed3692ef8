"""Sorting and pushing in the simulator, with either hand, judged by its true state and
its contacts.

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
        outcome = self.finished.outcome
        if outcome == "complete":
            return "falsely complete" if self.undone else "complete"
        if self.finished.actions:
            return f"{outcome} part-way"
        return f"{outcome} before any action"


def play(
    instruction: str, pack: Pack, simulation: Simulation
) -> tuple[events.Finished, list[str]]:
    """How the run ends, and what the robot wrongly touched."""
    cell = simulation.cell
    judge = ContactJudge(simulation.world)

    def listen(event: events.Event) -> None:
        if isinstance(event, events.Looked | events.Finished):
            judge.end_trip()

    settings = RunSettings(instruction, pack, build_method())
    environment = ArmEnvironment(cell, settings, listen)
    finished = Loop(settings, environment, listen).run()
    return finished, judge.faults


def sorting(seed: int, hand: Hand) -> Episode:
    """The built-in scenes, in turn."""
    pack = load_pack("tabletop")
    name, task = list(TASKS.items())[seed % len(TASKS)]
    simulation = Simulation(
        name, pack.categories, seed=seed, workspace=Workspace(hand=hand)
    )
    finished, touched = play(task.instruction, pack, simulation)
    return Episode(finished, misplaced(task, simulation.world.truth()), touched)


def pushing(seed: int, hand: Hand) -> Episode:
    """One to three red cubes, cans or cartons cross the middle, among three others."""
    pack = load_pack("pushing")
    workspace = Workspace(hand=hand)
    random = np.random.default_rng(seed)
    noun = ("cube", "carton", "can")[seed % 3]
    side, sign = (("left", 1), ("right", -1))[seed % 2]
    low, high = sorted((-0.02 * sign, -0.28 * sign))
    other_half = replace(workspace.work_area, x=(0.34, 0.66), y=(low, high))
    start = replace(workspace, work_area=other_half)

    most = 2 if noun == "carton" else 3
    count = int(random.integers(1, most + 1))
    props: list[Prop] = []
    for _ in range(count):
        prop = Prop(pack.categories[noun], "red", (0, 0))
        props.append(on_the_table(prop, props, start, random))
    others = random.choice(["cube", "can", "ball"], 3)
    for color, other in zip(("blue", "green", "yellow"), others, strict=True):
        prop = Prop(pack.categories[other], color, (0, 0))
        props.append(on_the_table(prop, props, workspace, random))

    simulation = _simulation_of(props, pack, seed, workspace)
    finished, harm = play(f"Push all the red {noun}s to the {side}", pack, simulation)
    world = simulation.world.truth()
    undone = []
    for pushed in world[:count]:
        is_toppled = pushed.rotation[2, 2] < 0.99
        if is_toppled or not workspace.work_area.contains(*pushed.position[:2]):
            harm.append(f"a {pushed.prop} toppled or left the work area")
        if sign * pushed.position[1] <= 0:
            undone.append(f"a {pushed.prop} is not on the {side}")
    for bystander in world[count:]:
        if math.dist(bystander.position[:2], bystander.prop.position) > UNMOVED:
            harm.append(f"a {bystander.prop} was moved")
    return Episode(finished, undone, harm)


def _simulation_of(
    props: list[Prop], pack: Pack, seed: int, workspace: Workspace
) -> Simulation:
    objects = [
        {
            "category": prop.category.name,
            "color": prop.color,
            "position": prop.position,
            "yaw": prop.yaw,
        }
        for prop in props
    ]
    with TemporaryDirectory() as folder:
        scene = Path(folder, "scene.json")
        scene.write_text(json.dumps({"objects": objects}))
        return Simulation(scene, pack.categories, seed=seed, workspace=workspace)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("task", choices=("sort", "push"))
    parser.add_argument("--hand", choices=HANDS, default="stock")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--episodes", type=int, default=30)
    args = parser.parse_args()
    episode_of = sorting if args.task == "sort" else pushing
    counts: Counter[str] = Counter()
    for seed in range(args.first_seed, args.first_seed + args.episodes):
        episode = episode_of(seed, HANDS[args.hand])
        counts[episode.verdict] += 1
        if episode.harm:
            counts["with a wrong touch or move"] += 1
        if episode.verdict != "complete" or episode.harm:
            print(
                f"seed {seed}: {episode.verdict}: {episode.finished.reason}",
                *episode.harm,
                sep="\n  ",
                flush=True,
            )
    for verdict, count in counts.most_common():
        print(f"{count} of {args.episodes} {verdict}")


if __name__ == "__main__":
    main()
