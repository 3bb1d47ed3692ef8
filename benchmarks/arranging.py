"""Closed-loop episodes with relations, and among obstacles, judged by the simulator's true state.

    python benchmarks/arranging.py relations --first-seed 0 --episodes 60
    python benchmarks/arranging.py obstacles --first-seed 0 --episodes 100

`relations` scatters a tray and five things, and asks in turn for each kind of relation. `obstacles` sends two
things to a tray among two or three pillars, of 24 to 40 cm, and two keep-out boxes: a post that no camera
sees, and a slab overhead. Every 10 ms, MuJoCo is asked whether any link, or the load, touches one.

The judges use plain geometry on true positions, and nothing of perception or of the goal that was read.
"""

import argparse
import itertools
import json
import math
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

# Threads in each process would only fight over the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np

from planproof import KeepOut, Workspace, run
from planproof.bench.judge import is_inside
from planproof.bench.obstacles import ObstacleJudge
from planproof.bench.skills import play
from planproof.domains import load_pack
from planproof.domains.locate import domain_file
from planproof.robot.sim.simulation import Simulation

COLORS = ("red", "blue", "yellow", "green", "purple")
DIRECTIONS = {"left of": (0, 1), "right of": (0, -1), "in front of": (-1, 0), "behind": (1, 0)}
KINDS = (
    "next to",
    *DIRECTIONS,
    "between",
    "swap",
    "line up",
    "pick: next to",
    "pick: between",
    "closest",
    "order",
)


def scattered(random: np.random.Generator, radii: list[float], fixed: list = ()) -> list[np.ndarray]:
    """Places in the work area, with room for the fingers between the discs."""
    while True:
        discs = list(fixed)
        for radius in radii:
            for _ in range(200):
                place = random.uniform((0.34, -0.33), (0.66, 0.33))
                if all(math.dist(place, at) > radius + other + 0.035 for at, other in discs):
                    discs.append((place, radius))
                    break
        if len(discs) == len(fixed) + len(radii):
            return [place for place, _ in discs[len(fixed) :]]


def thing(category: str, color: str, place, random: np.random.Generator) -> dict:
    yaw = 0.0 if category == "tray" else float(random.uniform(-0.7, 0.7))
    return {"category": category, "color": color, "position": [*map(float, place)], "yaw": yaw}


def is_fair(kind: str, places: list[np.ndarray]) -> bool:
    """Whether a person could do it on this table, it is not done yet, and its words mean one thing."""
    tray, a, b, c, *_ = places
    radii = [0.14, *[0.03] * 5]

    def is_free(spot, moved=1) -> bool:
        within = 0.32 < spot[0] < 0.68 and abs(spot[1]) < 0.36
        others = [
            (at, radius)
            for index, (at, radius) in enumerate(zip(places, radii, strict=True))
            if index != moved
        ]
        return within and all(math.dist(spot, at) > radius + 0.035 for at, radius in others)

    if kind in DIRECTIONS:
        return math.dist(a, b) > 0.22 and is_free(b + 0.075 * np.array(DIRECTIONS[kind]))
    if kind == "next to":
        return math.dist(a, b) > 0.2
    if kind == "between":
        return is_free((b + c) / 2) and math.dist(a, (b + c) / 2) > 0.2
    if kind == "pick: next to":
        return math.dist(a, c) < 0.11 and math.dist(b, c) > 0.22
    if kind == "pick: between":
        middle, span = (c + places[4]) / 2, math.dist(c, places[4])
        return math.dist(a, middle) < 0.04 and math.dist(b, middle) > span / 2 + 0.05
    if kind == "closest":
        return math.dist(a, tray) < math.dist(b, tray) - 0.05
    return True


def task(kind: str, names: list[str], before: list[np.ndarray]) -> tuple[str, Callable]:
    """The instruction, and its judge. The objects are the tray, then a, b, c and two more."""
    _, a, b, c, d, _ = names
    noun = a.split()[1]

    def at(world, index) -> np.ndarray:
        return np.array(world[index].position[:2])

    def only_a_in_tray(world) -> bool:
        return [is_inside(each, world[0]) for each in world[1:]] == [True] + [False] * 4

    def in_direction(world) -> bool:
        offset = at(world, 1) - at(world, 2)
        ahead = offset @ DIRECTIONS[kind]
        return 0.04 < ahead < 0.15 and math.hypot(*offset) < ahead / math.cos(math.radians(30))

    def swapped(world) -> bool:
        return max(math.dist(at(world, 1), before[3]), math.dist(at(world, 3), before[1])) < 0.02

    def in_a_row(world) -> bool:
        x, y = np.array([at(world, index) for index in (1, 2, 3)]).T
        return np.ptp(x) < 0.025 and np.diff(np.sort(y)).max() < 0.15

    if kind in DIRECTIONS:
        return f"Put the {a} {kind} the {b}", in_direction
    return {
        "next to": (f"Put the {a} next to the {b}", lambda w: 0.04 < math.dist(at(w, 1), at(w, 2)) < 0.11),
        "between": (
            f"Put the {a} between the {b} and the {c}",
            lambda w: math.dist(at(w, 1), (at(w, 2) + at(w, 3)) / 2) < 0.04,
        ),
        "swap": (f"Swap the {a} and the {c}", swapped),
        "line up": (f"Line up the {a}, the {b} and the {c}", in_a_row),
        "pick: next to": (f"Put the {noun} next to the {c} in the tray", only_a_in_tray),
        "pick: between": (f"Put the {noun} between the {c} and the {d} in the tray", only_a_in_tray),
        "closest": (f"Put the {noun} closest to the tray in it", only_a_in_tray),
        "order": (
            f"First put the {b} in the tray, then the {a}. Don't put the {c} in it",
            lambda w: [is_inside(each, w[0]) for each in w[1:4]] == [True, True, False],
        ),
    }[kind]


def relations(seed: int) -> dict:
    random = np.random.default_rng(seed)
    kind = KINDS[seed % len(KINDS)]
    while not is_fair(kind, places := scattered(random, [0.14, *[0.03] * 5])):
        pass
    first = str(random.choice(["cube", "can", "ball"]))
    others = [each for each in ("cube", "can", "ball") if each != first]
    categories = ["tray", first, first, *random.choice(others, 3).tolist()]
    colors = ["pink", *random.permutation(COLORS).tolist()]
    objects = [thing(*each, random) for each in zip(categories, colors, places, strict=True)]
    names = [f"{color} {category}" for color, category in zip(colors, categories, strict=True)]
    instruction, judge = task(kind, names, places)
    taken: list[str] = []

    def note(event) -> None:
        if hasattr(event, "attempt") and event.attempt.step.action == "place":
            taken.append(event.attempt.step.args[0])

    with tempfile.TemporaryDirectory() as folder:
        result = run(instruction, scene=written(objects, folder), seed=seed, listeners=[note])
    is_done = bool(judge(result.world))
    if kind == "order":
        is_done &= bool(taken) and taken[0].startswith(colors[2])
    return {"kind": kind, "seed": seed, "instruction": instruction, "done": is_done, **ending(result)}


def obstacles(seed: int) -> dict:
    random = np.random.default_rng(seed)
    pillars = int(random.integers(2, 4))
    # A keep-out box has more room round it than a pillar, as the palm may not come near it.
    radii = [0.14, 0.13, *[0.1] * pillars, 0.03, 0.03]
    tray, post, *places = scattered(random, radii)
    x, y = random.uniform((0.5, -0.3), (0.7, 0.3))
    low = random.uniform(0.5, 0.6)
    boxes = (
        KeepOut(
            (post[0] - 0.02, post[0] + 0.02), (post[1] - 0.02, post[1] + 0.02), (0, random.uniform(0.25, 0.5))
        ),
        KeepOut((x, x + 0.15), (y - 0.06, y + 0.06), (low, low + 0.05)),
    )
    objects = [thing("tray", "pink", tray, random)]
    for place in places[:pillars]:
        size = str(random.choice(["small", "medium", "large"]))
        objects.append(thing("pillar", "white", place, random) | {"size": size})
    for place, category in zip(places[pillars:], ("cube", "can"), strict=True):
        objects.append(thing(category, "red", place, random))
    with tempfile.TemporaryDirectory() as folder:
        pack = load_pack(with_pillars(Path(folder, "pack")))
        scene = written(objects, folder)
        simulation = Simulation(scene, pack.categories, seed=seed, workspace=Workspace(keep_out=boxes))
    judge = ObstacleJudge(simulation.world, range(1, 1 + pillars))
    result, _ = play("Put the red cube and the red can in the tray", pack, simulation)
    world = simulation.world.truth()
    is_done = all(is_inside(each, world[0]) for each in world[-2:])
    contacts = sorted(judge.contacts)
    return {"kind": "obstacles", "seed": seed, "done": is_done, "contacts": contacts, **ending(result)}


def written(objects: list[dict], folder: str) -> Path:
    scene = Path(folder, "scene.json")
    scene.write_text(json.dumps({"objects": objects}))
    return scene


def with_pillars(folder: Path) -> Path:
    folder.mkdir()
    (folder / "domain.pddl").write_text(domain_file("tabletop").read_text())
    pillar = 'pillar = { shape = "box", size = [0.07, 0.07, 0.32] }'
    (folder / "domain.toml").write_text(f'extends = "tabletop"\n[categories]\n{pillar}\n')
    return folder


def ending(result) -> dict:
    return {"outcome": result.outcome, "reason": result.reason, "actions": result.actions}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("task", choices=("relations", "obstacles"))
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--episodes", type=int, default=60)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    episode = {"relations": relations, "obstacles": obstacles}[args.task]
    counts: Counter[tuple[str, str]] = Counter()
    with ProcessPoolExecutor(args.jobs) as pool:
        for row in pool.map(episode, range(args.first_seed, args.first_seed + args.episodes)):
            is_complete = row["outcome"] == "complete"
            marks = {
                "episodes": True,
                "successes": is_complete and row["done"],
                "falsely complete": is_complete and not row["done"],
                "abstained": row["outcome"] == "abstained",
                "with a contact": bool(row.get("contacts")),
            }
            for group, mark in itertools.product((row["kind"], "all"), marks):
                counts[group, mark] += marks[mark]
            if not marks["successes"] or marks["with a contact"]:
                print(row, file=sys.stderr, flush=True)
    for group in sorted({group for group, _ in counts}, key=lambda group: group == "all"):
        print(f"{group:14}", "  ".join(f"{mark} {counts[group, mark]}" for mark in marks))


if __name__ == "__main__":
    main()
