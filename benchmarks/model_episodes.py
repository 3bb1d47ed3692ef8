"""Seeded episodes in the simulator, planned by a real model and judged by the true state.

    python benchmarks/model_episodes.py --model URL --methods hybrid symbolic --episodes 30 --out DIR

Each table has a tray, one or two things that belong in it, and one that does not. Every approved plan is
validated again from the run folder's files. An episode whose folder has a result is not run again.
"""

import argparse
import json
import shutil
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from planproof import Limits, build_method, events, run, validate
from planproof.bench.judge import is_inside
from planproof.cli.options.model import add_model_options, open_models
from planproof.llm.backend import Backend, Reply, Request
from planproof.llm.model import Exchange
from planproof.methods.method import Method

COLORS = ("red", "green", "blue", "yellow")
CATEGORIES = ("cube", "ball", "can")
SPOTS = [(x, y) for x in (0.38, 0.5, 0.62) for y in (-0.2, -0.05)]


class Remembering:
    """A request is put to the model once, so the methods start from the same first answer."""

    def __init__(self, backend: Backend, folder: Path) -> None:
        self.name, self._backend = backend.name, backend
        lines = (line for path in folder.rglob("replies.jsonl") for line in path.read_text().splitlines())
        self._replies = {
            each.digest: Reply(
                each.reply, each.cut_off, each.prompt_tokens, each.completion_tokens, each.seconds
            )
            for each in map(Exchange.from_json, map(json.loads, lines))
            if each.model == self.name
        }

    def complete(self, request: Request) -> Reply:
        digest = Exchange.of(request, self.name, Reply("")).digest
        if digest not in self._replies:
            self._replies[digest] = self._backend.complete(request)
        return self._replies[digest]


def table(seed: int) -> tuple[str, list[dict[str, Any]]]:
    """An instruction and a scene: the tray, then what belongs in it, then the object that does not."""
    random = np.random.default_rng(seed)
    color, other = map(str, random.choice(COLORS, 2, replace=False))
    category, count = str(random.choice(CATEGORIES)), 1 + seed % 2
    spots = [SPOTS[index] for index in random.permutation(len(SPOTS))]
    things = [{"color": c, "category": category, "position": spots.pop()} for c in [color] * count + [other]]
    what = f"the {color} {category}" if count == 1 else f"all the {color} {category}s"
    return f"Put {what} in the tray", [
        {"color": "grey", "category": "tray", "position": (0.5, 0.24)},
        *things,
    ]


def episode(seed: int, method: Method, rounds: int, folder: Path) -> dict[str, Any]:
    instruction, things = table(seed)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / "scene.json").write_text(json.dumps({"objects": things}))
    heard: list[events.Event] = []
    record = folder / "run"
    scene, limits = folder / "scene.json", Limits(cycles=3, rounds=rounds)
    result = run(
        instruction,
        scene=scene,
        seed=seed,
        method=method,
        limits=limits,
        out=record,
        listeners=[heard.append],
        vouch=None,
    )
    tray, *wanted, other = result.world
    sorted_out = all(is_inside(each, tray) for each in wanted) and not is_inside(other, tray)
    log = [json.loads(line) for line in (record / "events.jsonl").read_text().splitlines()]
    plans = [each for each in log if each["event"] == "plan-approved"]
    proposed = [each.round for each in heard if isinstance(each, events.Proposed)]
    own = [each for each in proposed if not each.proposal.is_repair]
    return {
        "ending": result.outcome
        if result.outcome != "complete"
        else "success"
        if sorted_out
        else "wrong goal",
        "instruction": instruction,
        "goal": result.goal,
        "counts": {
            "approvals for the arm": len(plans),
            "of those, invalid": sum(
                not validate(record / "domain.pddl", record / each["problem"], record / each["plan"]).valid
                for each in plans
            ),
            f"goals vouched for by: {result.vouched_by}": int(result.goal is not None),
            "plans from repair": result.repairs,
            "the model's proposals": len(own),
            "of those, passed": sum(each.passed for each in own),
            **Counter(f"sent back by the {r.checker}" for each in proposed for r in each.reviews if r.blocks),
        },
        "usage": result.usage.to_json(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--methods", nargs="+", default=["hybrid"])
    parser.add_argument("--episodes", type=int, default=30)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--out", type=Path, required=True)
    add_model_options(parser)
    args = parser.parse_args()
    planner, critic = open_models(args)
    if planner is None:
        parser.error("--model is required")
    planner.backend = Remembering(planner.backend, args.out)
    methods = [build_method(name, planner, None if name == "symbolic" else critic) for name in args.methods]
    totals = {method.name: Counter[str]() for method in methods}
    for seed in range(args.first_seed, args.first_seed + args.episodes):
        for method in methods:
            stored = args.out / method.name / str(seed) / "result.json"
            if not stored.exists():
                stored.write_text(json.dumps(episode(seed, method, args.rounds, stored.parent)))
            result = json.loads(stored.read_text())
            totals[method.name].update({result["ending"]: 1, **result["counts"]})
            print(
                f"{method.name} {seed}: {result['ending']}: {result['instruction']} -> {result['goal']}",
                flush=True,
            )
    for name, total in totals.items():
        print(f"\n{name}, with {planner.name}:")
        print(*(f"  {key}: {count}" for key, count in sorted(total.items())), sep="\n")


if __name__ == "__main__":
    main()
