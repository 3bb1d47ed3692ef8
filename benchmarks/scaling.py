"""Wall time on one core over that on two, and peak memory, for many symbolic cases. It needs Linux.

    python benchmarks/scaling.py CASES.jsonl [--cases 100000] [--runs 3]

The cases are taken over and over. The validator keeps only its last 32 problems.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from planproof.verifier.batch.case_files import read_cases

PLANPROOF = [sys.executable, "-m", "planproof"]


def command(name: str, cases: str) -> list[str]:
    if name == "validate":
        return [name, "--json", "--batch", cases]
    out = tempfile.mkdtemp(dir=os.path.dirname(cases))
    return [name, cases, "--checker", "symbolic", "--quiet", "--out", out]


def measured(arguments: list[str], cores: int) -> tuple[float, float]:
    """Seconds, and the megabytes of the largest process."""
    allowed, began = sorted(os.sched_getaffinity(0))[:cores], time.perf_counter()
    process = subprocess.Popen(
        [*PLANPROOF, *arguments],
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    )
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode in (0, 1), "the command could not use its input"
    return time.perf_counter() - began, used.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cases", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("file", type=Path)
    args = parser.parse_args()
    most, seeds = args.cases, [dict(case.fields) for case in read_cases(args.file)]
    for case in seeds:
        beside = {
            key: args.file.parent.resolve() / case[key]
            for key in ("domain", "problem", "plan")
            if key in case
        }
        case.update({key: str(path) for key, path in beside.items() if path.exists()})
    with tempfile.TemporaryDirectory() as folder:
        for count in (most // 10, most):
            with Path(folder, f"{count}.jsonl").open("w") as file:
                for number, case in enumerate(islice(cycle(seeds), count)):
                    print(json.dumps(case | {"id": number}), file=file)
        for name in ("compare", "validate"):
            _, few = measured(command(name, f"{folder}/{most // 10}.jsonl"), 2)
            ratios, many = [], 0.0
            for _ in range(args.runs):
                (two, size), (one, _) = (measured(command(name, f"{folder}/{most}.jsonl"), n) for n in (2, 1))
                ratios, many = [*ratios, one / two], max(many, size)
            spread = ", ".join(f"{ratio:.2f}" for ratio in ratios)
            memory = f"{few:.0f} MB for {most // 10:,} cases, {many:.0f} MB for {most:,}"
            print(f"{name:9} one core over two: {median(ratios):.2f} ({spread}); {memory}", flush=True)


if __name__ == "__main__":
    main()
