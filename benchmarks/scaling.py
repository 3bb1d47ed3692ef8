"""Wall time on one core over that on two, and peak memory, for many symbolic cases. It needs Linux.

    python benchmarks/scaling.py CASES.jsonl [--cases 100000]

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

from planproof.verifier.case_files import read_cases

PLANPROOF = [sys.executable, "-m", "planproof"]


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
            results = []
            for count, cores in ((most // 10, 2), (most, 2), (most, 1)):
                cases, out = f"{folder}/{count}.jsonl", f"{folder}/{count}-{cores}"
                options = [cases, "--checker", "symbolic", "--quiet", "--out", out]
                results.append(
                    measured([name, *(options if name == "compare" else ["--json", "--batch", cases])], cores)
                )
            (_, few), (two, many), (one, _) = results
            memory = f"{few:.0f} MB for {most // 10:,} cases, {many:.0f} MB for {most:,}"
            print(
                f"{name:9} {one:.1f} s on one core, {two:.1f} s on two: {one / two:.2f}; {memory}", flush=True
            )


if __name__ == "__main__":
    main()
