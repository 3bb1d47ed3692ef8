"""Simulated time over wall time, and peak memory, for a 16-action episode with its run folder and report.

    python benchmarks/episode_speed.py

The command runs as a user would run it, in a process of its own, so start-up and pyperplan count.
"""

import itertools
import json
import resource
import subprocess
import sys
import tempfile
import time

from planproof.domains import load_pack
from planproof.robot.sim.scenes import TASKS
from planproof.robot.sim.simulation import Simulation


def main() -> None:
    categories = load_pack("tabletop").categories
    for scene, task in TASKS.items():
        most = sum(each.counts[1] for each in task.bins)
        seed = next(
            n for n in itertools.count() if Simulation(scene, categories, seed=n).layout.moves == most
        )
        with tempfile.TemporaryDirectory() as out:
            options = ["--scene", scene, "--seed", str(seed), "--out", out, "--json", "--quiet"]
            began = time.perf_counter()
            printed = subprocess.check_output(
                [sys.executable, "-m", "planproof", "run", task.instruction, *options]
            )
            wall = time.perf_counter() - began
        result = json.loads(printed)
        print(
            f"{scene:16} seed {seed:2}  {result['actions']} actions  {result['seconds']:.0f} s simulated"
            f"  {wall:.1f} s wall  {result['seconds'] / wall:.1f} times faster"
        )
    unit = 1 if sys.platform == "darwin" else 1024
    print(f"peak memory {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
