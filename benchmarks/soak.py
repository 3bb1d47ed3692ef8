"""Disturbed episodes on hard random scenes, judged by the simulator's true state.

    python benchmarks/soak.py --out DIR [--episodes 1000] [--first-seed 0]

The same command resumes. `--show SEED --out DIR` plays one episode again, with its report.
"""

import argparse
import gc
import json
import math
import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

# Threads in each process would only fight over the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from planproof import InputError, events, run, validate
from planproof.bench.judge import is_inside
from planproof.domains import COLORS, load_pack
from planproof.domains.category import WALL
from planproof.domains.words import plural
from planproof.evaluation.runner import run_study
from planproof.evaluation.store import Store
from planproof.report.study.statistics import Share
from planproof.report.study.tables import Row
from planproof.robot.disturbance import KINDS
from planproof.robot.sim.prop import Prop
from planproof.robot.sim.scene_file import overlap
from planproof.verifier import Approved, write_plan, write_problem
from planproof.verifier.batch.workers import Workers

STYLES = ("crowded", "touching", "same-coloured", "nearly full")
PACK = load_pack("tabletop")
LOOSE = [each for each in PACK.categories.values() if not each.holds]


def scene(seed: int) -> tuple[str, list[Prop]]:
    """The first object is the container, and the second is of the kind that has to go into it."""
    random, style = Random(seed), STYLES[seed % len(STYLES)]

    def thing(color: str | None = None) -> Prop:
        kind = random.choice(LOOSE)
        size = random.choice(
            ["small", "medium", "medium", "large"] if kind.name in ("cube", "ball") else ["medium"]
        )
        return Prop(kind, color or random.choice(kind.usual_colors or COLORS), (0, 0), size)

    wanted, side = thing(), random.choice([-1, 1])
    same = wanted.color if style == "same-coloured" else None
    place = random.uniform(0.42, 0.58), side * random.uniform(0.2, 0.27)
    props = [Prop(PACK.categories[random.choice(["tray", "bowl"])], same or random.choice(COLORS), place)]
    others = [
        each
        for each in (thing(same) for _ in range(40))
        if (each.category, each.color) != (wanted.category, wanted.color)
    ]
    middle = random.uniform(0.42, 0.58), -side * random.uniform(0.05, 0.22)
    are_touching = style == "touching" or (same is not None and random.random() < 0.5)
    count, spread = (
        (random.randint(6, 9), 0.12) if style == "crowded" else (3, 0.06 if are_touching else 0.14)
    )
    for each in [wanted] * random.randint(1, 2) + others[:count]:
        props += _placed(each, middle, spread, props, random, touching=are_touching and len(props) > 1)
    lodgers = random.randint(3, 4) + 3 * (props[0].category.name == "tray") if style == "nearly full" else 0
    for each in others[count:][:lodgers]:
        props += _placed(replace(each, bottom=WALL), place, 0.075, props, random)
    instruction = (
        f"Put all the {wanted.color} {plural(wanted.category.name)} into the {props[0].category.name}"
    )
    return instruction, props


def _placed(
    prop: Prop,
    middle: tuple[float, float],
    spread: float,
    others: Sequence[Prop],
    random: Random,
    touching: bool = False,
) -> Iterator[Prop]:
    """Nothing, if there is no room."""
    for _ in range(5000):
        x, y = (round(each + random.uniform(-spread, spread), 4) for each in middle)
        tried = replace(prop, position=(x, y), yaw=round(random.uniform(0, math.pi), 3))
        is_inside_walls = others[0].footprint.distance((x, y)) < 0
        if 0.32 < x < 0.68 and abs(y) < 0.36 and is_inside_walls == bool(prop.bottom):
            gap = -max(overlap(tried, other) for other in others)
            if gap >= 0 and (gap < 0.001 or not touching):
                yield tried
                return


def unapproved(heard: Sequence[events.Event]) -> list[str]:
    """Actions that were not the next step of an approved plan that is valid when read again from its text."""
    faults, due = [], []
    for event in heard:
        if isinstance(event, events.PlanApproved):
            plan = event.plan
            is_valid = isinstance(plan, Approved) and validate(
                "tabletop", write_problem(plan.problem), [write_plan(plan.steps)]
            )
            due = list(plan.steps) if is_valid else []
        elif isinstance(event, events.Acted) and (not due or due.pop(0) != event.attempt.step):
            faults.append(str(event.attempt.step))
        elif isinstance(event, events.Looked):
            due = []
    return faults


def play(seed: int, out: Path | None = None) -> Row:
    gc.collect()
    (instruction, props), heard = scene(seed), list[events.Event]()
    keys = ("color", "position", "size", "yaw")
    objects = [
        {"category": each.category.name, **{key: getattr(each, key) for key in keys}} for each in props
    ]
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "scene.json")).write_text(json.dumps({"objects": objects}))
        disturb = [KINDS[seed // len(STYLES) % len(KINDS)]]
        try:
            result = run(
                instruction, scene=file, seed=seed, disturb=disturb, listeners=[heard.append], out=out
            )
        except InputError as error:
            return {
                "outcome": "error",
                "reason": str(error),
                "wrong": [],
                "unapproved": [],
                "disturbed": False,
            }
    container, *loose = result.world
    members = [
        each for each in loose if (each.prop.category, each.prop.color) == (props[1].category, props[1].color)
    ]
    return {
        "outcome": result.outcome,
        "reason": result.reason,
        "actions": result.actions,
        "wrong": [str(each.prop) for each in members if not is_inside(each, container)],
        "unapproved": unapproved(heard),
        "disturbed": bool(result.disturbances),
    }


def label(seed: int) -> Row:
    return {"seed": seed, "style": STYLES[seed % len(STYLES)]}


def cause(row: Row) -> str:
    """The reason without its names and numbers."""
    plain = re.sub(r"\b[a-z]+(_[a-z0-9]+)+\b", "X", row["reason"].split(";")[0])
    return f"{row['outcome']}: {re.sub(r'[0-9][0-9.]*', 'N', plain)[:110]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--episodes", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--show", type=int, metavar="SEED")
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    if args.show is not None:
        print(play(args.show, args.out))
        return
    seeds = range(args.first_seed, args.first_seed + args.episodes)
    with Store(args.out, {"command": "soak", "first seed": args.first_seed}, len(seeds)) as store:
        rows: list[Any] = list(run_study(play, seeds, label, store, Workers(args.jobs), progress=True))
    failures = [row for row in rows if row["outcome"] != "complete" or row["wrong"]]
    for style in (*STYLES, None):
        some = [row for row in rows if style in (row["style"], None)]
        print(f"{style or 'all':14} {Share(sum(row not in failures for row in some), len(some))}")
    print("disturbed:", sum(row["disturbed"] for row in rows))
    print("falsely complete:", [row["seed"] for row in failures if row["outcome"] == "complete"])
    print("unapproved motion:", [row["seed"] for row in rows if row["unapproved"]])
    for text, count in Counter(map(cause, failures)).most_common():
        print(f"{count:4}  {text}  {[row['seed'] for row in failures if cause(row) == text][:4]}")


if __name__ == "__main__":
    main()
