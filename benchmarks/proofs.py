"""Hold every planner's "unsolvable" and "optimal" against brute force, on small random tasks.

    python benchmarks/proofs.py --tasks 1000 --out results.jsonl

Each task goes to pyperplan, to the exhaustive search and to one of the other planners in turn, with and
without `optimal`. A task that is in the file is not run again. The exit status is 1 if any claim is wrong.
"""

import argparse
import json
import os
import runpy
import signal
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from planproof.verifier import solve
from planproof.verifier.grounding.budget import Deadline
from planproof.verifier.planning.external import planners as external
from random_tasks import RandomTask, Undecided, least_cost, random_task

TIME_LIMIT = 20.0


def run_forked(command: list[str], folder: Path, output: int, deadline: Deadline) -> int:
    """The same worker, in a fork, so that unified-planning is not imported again for each task."""
    reading, writing = os.pipe()
    child = os.fork()
    if not child:
        try:
            os.setsid()
            os.chdir(folder)
            for source, target in ((reading, 0), (output, 1), (output, 2)):
                os.dup2(source, target)
            runpy.run_path(command[-1], run_name="__main__")
            os._exit(0)
        finally:
            os._exit(1)
    try:
        while not (ended := os.waitpid(child, os.WNOHANG))[0]:
            deadline.left()
            time.sleep(0.01)
        return os.waitstatus_to_exitcode(ended[1])
    finally:
        os.close(reading)
        os.close(writing)
        with suppress(ProcessLookupError):
            os.killpg(child, signal.SIGKILL)


def claims(task: RandomTask, least: float | None, planners: list[str]) -> list[dict[str, Any]]:
    rows = []
    for planner in planners:
        for optimal in (False, True):
            found = solve(task.domain, task.problem, planner=planner, optimal=optimal, time_limit=TIME_LIMIT)
            if found.status == "unsolvable":
                claim, is_right = "unsolvable", least is None
            elif found.optimal:
                claim, is_right = "optimal", least is not None and abs((found.cost or 0) - least) < 1e-9
            else:
                claim, is_right = found.status, not (found and least is None)
            row = {"planner": found.planner or planner, "optimal": optimal, "claim": claim, "right": is_right}
            rows.append(row | {"reason": found.reason})
    return rows


def planners_for(task: RandomTask, seed: int) -> list[str]:
    suited = external.candidates(task.domain, task.problem)
    return ["pyperplan", "exhaustive", suited[seed % 4 == 0]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tasks", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--planners", nargs="+", help="these for every task")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()

    from unified_planning.shortcuts import get_environment

    get_environment()
    external.run_group = run_forked
    args.out.touch()
    results = {row["seed"]: row for row in map(json.loads, args.out.read_text().splitlines())}
    seed = args.first_seed
    while len(results) < args.tasks:
        with suppress(Undecided):
            task = random_task(seed)
            cost = least_cost(task.domain, task.problem)
            # A goal that holds at the start tests nothing.
            if seed not in results and (cost != 0 or task.problem.metric):
                least = None if cost is None else float(cost)
                rows = claims(task, least, args.planners or planners_for(task, seed))
                results[seed] = {
                    "seed": seed,
                    "features": sorted(task.features),
                    "least": least,
                    "claims": rows,
                }
                with args.out.open("a") as file:
                    print(json.dumps(results[seed]), file=file)
        seed += 1

    counts: Counter[tuple[str, str]] = Counter()
    for result in results.values():
        for row in result["claims"]:
            counts[row["planner"], row["claim"] + ("" if row["right"] else ", WRONG")] += 1
    solvable = sum(result["least"] is not None for result in results.values())
    print(f"{len(results)} tasks, {solvable} of them solvable")
    for (planner, claim), number in sorted(counts.items()):
        print(f"{planner:14} {claim:20} {number}")
    return int(any("WRONG" in claim for _, claim in counts))


if __name__ == "__main__":
    sys.exit(main())
