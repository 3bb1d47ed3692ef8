"""Towers, and goal objects that start hidden, judged by the simulator's true state.

python benchmarks/stacks.py --first-seed 0 --episodes 20
"""

import argparse
import json
import math
import tempfile
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import Any

from planproof import RunResult, run
from planproof.bench.judge import is_inside
from planproof.domains import COLORS, SIZES

TRAY = {"category": "tray", "color": "pink", "position": [0.5, 0.27]}


def places(random: Random) -> list[list[float]]:
    cells = random.sample([(x, y) for x in (0.35, 0.5, 0.65) for y in (-0.3, -0.15, 0.0)], 3)
    return [[x + random.uniform(-0.03, 0.03), y + random.uniform(-0.03, 0.03)] for x, y in cells]


def played(instruction: str, objects: Sequence[dict[str, Any]], seed: int) -> RunResult:
    with tempfile.TemporaryDirectory() as folder:
        scene = Path(folder, "scene.json")
        scene.write_text(json.dumps({"objects": objects}))
        return run(instruction, scene=scene, seed=seed)


def tower(seed: int) -> tuple[RunResult, bool]:
    random = Random(seed)
    low, middle, top = colors = random.sample(COLORS, 3)
    cubes = [
        {"category": "cube", "color": color, "position": place, "yaw": random.uniform(0, 1.5)}
        for color, place in zip(colors, places(random), strict=True)
    ]
    result = played(
        f"Stack the {middle} cube on the {low} cube, then the {top} cube on the {middle} cube", cubes, seed
    )
    return result, all(
        math.dist(upper.position[:2], lower.position[:2]) < 0.02
        and abs(upper.position[2] - lower.position[2] - 0.04) < 0.003
        for lower, upper in pairwise(result.world)
    )


def hidden(seed: int) -> tuple[RunResult, bool]:
    """One cube is already in the tray, so the task looks complete from above."""
    random = Random(seed)
    color = random.choice(COLORS)
    cube = {"category": "cube", "color": color}
    cover = {
        "category": random.choice(["cube", "can", "ball"]),
        "color": random.choice([color, *COLORS]),
        "on": 2,
    }
    under = cube | {"position": places(random)[0], "size": random.choice([*SIZES])}
    objects = [TRAY, cube | {"position": TRAY["position"]}, under, cover | {"size": random.choice([*SIZES])}]
    result = played(f"Put all the {color} cubes into the tray", objects, seed)
    wanted = [each for each in result.world if (each.prop.color, each.prop.category.name) == (color, "cube")]
    return result, all(is_inside(each, result.world[0]) for each in wanted)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--episodes", type=int, default=20, help="of each kind")
    args = parser.parse_args()
    for episode in (tower, hidden):
        counts = Counter({"solved": 0, "not called complete": 0, "falsely complete": 0})
        for seed in range(args.first_seed, args.first_seed + args.episodes):
            result, done = episode(seed)
            if result.outcome != "complete" or not done:
                print(f"  {episode.__name__}, seed {seed}: {result.outcome}: {result.reason}")
            counts[
                "not called complete"
                if result.outcome != "complete"
                else "solved"
                if done
                else "falsely complete"
            ] += 1
        print(episode.__name__, ", ".join(f"{name} {count}" for name, count in counts.items()))


if __name__ == "__main__":
    main()
