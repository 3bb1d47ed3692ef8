"""Closed-loop success with scans of household things, judged by the simulator's true state.

    python benchmarks/household.py FOLDER [--first-seed 0] [--episodes 60] [--out DIR] [--results FILE]

FOLDER holds one MJCF file for each thing, named after it: `tomato_soup_can.xml`. Each episode sets 3 to 6 of
them down at random, and tells the arm to put one or two in or on a container. Which things are containers,
and which fit the hand, is worked out from the meshes. An episode that `--results` has is not run again.
"""

import argparse
import json
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import mujoco
import numpy as np

from planproof import run
from planproof.perception.workspace import Workspace
from planproof.robot.sim.scan import read_scan

GAP = 0.02
VISIBLE = np.array([1, 1, 1, 0, 0, 0], np.uint8)
DISTURBED = 0.03
"""A bystander that has moved further than this was knocked."""


@dataclass(frozen=True, eq=False)
class Thing:
    path: Path
    vertices: np.ndarray
    """From the centre of the box around it."""
    depth: float
    """From its top down to where a ray through its middle lands."""

    @property
    def noun(self):
        return self.path.stem.lstrip("0123456789-_").replace("_", " ")

    @property
    def height(self):
        return float(np.ptp(self.vertices[:, 2]))

    @property
    def radius(self):
        return float(np.linalg.norm(self.vertices[:, :2], axis=1).max())

    @property
    def width(self):
        angles = np.radians(np.arange(0, 180, 3))
        return float(np.ptp(self.vertices[:, :2] @ [np.cos(angles), np.sin(angles)], axis=0).min())

    @property
    def is_hollow(self):
        return self.depth > 0.5 * self.height and self.width > 0.6 * 2 * self.radius

    @property
    def is_dish(self):
        return self.is_hollow and self.width > 0.13

    @property
    def fits_the_hand(self):
        """Across its narrow side, or at a rim that is steeper than a plate's."""
        has_wall = self.is_hollow and self.height > 0.25 * self.width
        return self.width < Workspace().hand.max_opening - 0.002 or has_wall


@cache
def thing_in(path):
    model = mujoco.MjModel.from_xml_path(str(path))
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    mesh = model.geom_dataid[0]
    vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    vertices = vertices @ data.geom_xmat[0].reshape(3, 3).T + data.geom_xpos[0]
    centre = data.xpos[1] + read_scan(path).centre
    top = np.array([*centre[:2], vertices[:, 2].max() + 0.001])
    depth = mujoco.mj_ray(model, data, top, np.array([0, 0, -1.0]), VISIBLE, True, -1, np.zeros(1, np.int32))
    return Thing(path, vertices - centre, float(depth))


def episode(folder, seed):
    """The things, the container first and then what goes into it; their places; and how many go in."""
    random, area = np.random.default_rng(seed), Workspace().work_area
    things = [thing_in(path) for path in sorted(folder.resolve().glob("*.xml"))]
    dish = random.choice([each for each in things if each.is_dish])
    movable = [each for each in things if each.fits_the_hand and each.width < 0.75 * dish.width]
    targets = list(random.choice(movable, 1 + (seed % 4 == 3), replace=False))
    others = [each for each in things if each is not dish and each not in targets]
    count = random.integers(3, 7)
    chosen = [dish, *targets, *random.choice(others, count - 1 - len(targets), replace=False)]
    while True:
        places = random.uniform(*np.transpose([area.x, area.y]), (count, 2))
        radii = np.array([each.radius for each in chosen])
        gaps = np.linalg.norm(places[:, None] - places, axis=-1) - radii - radii[:, None]
        if gaps[np.triu_indices(count, 1)].min() > GAP:
            return chosen, np.column_stack([places, random.uniform(-np.pi, np.pi, count)]), len(targets)


def is_in(thing, state, dish, dish_state):
    """Its centre is within the rim, and its lowest point is at least 5 mm below the rim."""
    apart = np.hypot(*np.subtract(state.position, dish_state.position)[:2])
    lowest = (thing.vertices @ state.rotation[2]).min() + state.position[2]
    is_upright = dish_state.rotation[2, 2] > 0.9
    return bool(is_upright and apart < dish.width / 2 and lowest < dish.height - 0.005)


def play(folder, out, seed):
    things, places, moved = episode(folder, seed)
    dish, targets = things[0], things[1 : 1 + moved]
    where = "in" if dish.height > 0.2 * dish.width else "on"
    instruction = f"Put the {' and the '.join(each.noun for each in targets)} {where} the {dish.noun}"
    objects = [
        {"model": str(thing.path), "position": [x, y], "yaw": yaw}
        for thing, (x, y, yaw) in zip(things, places.round(3).tolist(), strict=True)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        scene = Path(out or scratch, f"scene-{seed}.json")
        scene.write_text(json.dumps({"objects": objects}))
        result = run(instruction, scene=scene, seed=seed, out=out and out / str(seed), choose=None)
    inside = [
        is_in(thing, state, dish, result.world[0]) for thing, state in zip(things, result.world, strict=True)
    ]
    shifts = np.linalg.norm([state.position[:2] for state in result.world] - places[:, :2], axis=1)
    return {
        "seed": seed,
        "instruction": instruction,
        "said_complete": result.outcome == "complete",
        "is_done": all(inside[1 : 1 + moved]) and not any(inside[1 + moved :]),
        "knocked": int((shifts[1 + moved :] > DISTURBED).sum()),
        "actions": result.actions,
        "reason": result.reason,
    }


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--episodes", type=int, default=60)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--out", type=Path, help="keep each episode's scene file and run folder here")
    parser.add_argument("--results", type=Path, default=Path(os.devnull), help="a line for each episode")
    args = parser.parse_args()
    if args.out:
        args.out.mkdir(parents=True, exist_ok=True)
    seeds = set(range(args.first_seed, args.first_seed + args.episodes))
    with args.results.open("a+", buffering=1) as log, ProcessPoolExecutor(args.jobs) as pool:
        log.seek(0)
        results = [each for each in map(json.loads, log) if each["seed"] in seeds]
        left = sorted(seeds - {each["seed"] for each in results})
        for result in pool.map(partial(play, args.folder, args.out), left):
            print(json.dumps(result), file=log)
            results.append(result)
    for each in results:
        if not (each["said_complete"] and each["is_done"]):
            print(f"{each['seed']}: {each['instruction']}: done {each['is_done']}: {each['reason']}")
    successes = sum(each["said_complete"] and each["is_done"] for each in results)
    false = sum(each["said_complete"] and not each["is_done"] for each in results)
    knocked = sum(each["knocked"] > 0 for each in results)
    print(f"{successes}/{len(results)} succeeded, {false} falsely complete, a bystander knocked in {knocked}")


if __name__ == "__main__":
    main()
