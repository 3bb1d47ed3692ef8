"""planproof beside VAL and unified-planning: CPU time of the whole process, on one core, in one run.

    python benchmarks/validator_speed.py INPUTS --val PATH/TO/Validate --planbench CASES.jsonl

INPUTS has a folder for each workload (small, long9k, long10k, long100k, many, biginit), each with
domain.pddl, problem.pddl and plans/*.plan. Each time is the least of several runs, taken in turn.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = list[str]

OURS = [str(Path(sys.executable).with_name("planproof")), "validate"]
UNIFIED_PLANNING = """
import sys
from unified_planning.io import PDDLReader
from unified_planning.engines import SequentialPlanValidator
reader = PDDLReader()
problem = reader.parse_problem(sys.argv[1], sys.argv[2])
print(SequentialPlanValidator().validate(problem, reader.parse_plan(problem, sys.argv[3])).status)
"""
# An installed package has its bytecode compiled, and a pipe is buffered.
ENVIRONMENT = {
    k: v for k, v in os.environ.items() if k not in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")
}


@dataclass(frozen=True)
class Usage:
    seconds: float
    output: str


def usage(commands: Sequence[Command]) -> Usage:
    seconds, output = 0.0, ""
    for command in commands:
        with tempfile.TemporaryFile("w+", errors="replace") as out:
            process = subprocess.Popen(command, stdout=out, stderr=out, env=ENVIRONMENT)
            _, process.returncode, used = os.wait4(process.pid, 0)
            seconds += used.ru_utime + used.ru_stime
            out.seek(0)
            output += out.read()
    return Usage(seconds, output)


def compare(name: str, ours: Sequence[Command], theirs: Sequence[Command], target: str, runs: int) -> None:
    pairs = [(usage(ours), usage(theirs)) for _ in range(runs)]
    mine, other = (min(side, key=lambda each: each.seconds) for side in zip(*pairs, strict=True))
    # The counts show that both sides did the work, and did not just fail quickly.
    valid = mine.output.count(": valid"), sum(map(other.output.count, (": valid", "Plan valid", ".VALID")))
    print(
        f"{name:34} {mine.seconds:6.3f} s  {other.seconds:6.3f} s  ratio {mine.seconds / other.seconds:6.3f}"
        f"  target {target:6} valid {valid[0]} and {valid[1]}",
        flush=True,
    )


def files(folder: Path) -> list[str]:
    plans = sorted(map(str, (folder / "plans").iterdir()))
    return [str(folder / "domain.pddl"), str(folder / "problem.pddl"), *plans]


def absolute_cases(path: Path) -> list[dict[str, str]]:
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    return [case | {"domain": str((path.parent / case["domain"]).resolve())} for case in cases]


def one_by_one(val: str, cases: Sequence[dict[str, str]], folder: Path) -> list[Command]:
    commands = []
    for number, case in enumerate(cases):
        problem, plan = folder / f"{number}.pddl", folder / f"{number}.plan"
        problem.write_text(case["problem_text"], encoding="utf-8")
        plan.write_text(case["plan_text"], encoding="utf-8")
        commands.append([val, case["domain"], str(problem), str(plan)])
    return commands


def batch(cases: Sequence[dict[str, str]], copies: int, folder: Path) -> Command:
    """Each copy's problems differ by a comment, so that none is found in a cache."""
    path = folder / f"cases-{copies}.jsonl"
    with path.open("w", encoding="utf-8") as out:
        for copy in range(copies):
            for case in cases:
                print(json.dumps(case | {"problem_text": f"{case['problem_text']}; {copy}\n"}), file=out)
    return [*OURS, "--batch", str(path)]


def row_of_cells(count: int, domain: str, folder: Path) -> Command:
    """A problem for the grid domain with about `count` facts."""
    cells = " ".join(f"c{n}" for n in range(count + 1))
    links = "\n".join(f"(adjacent-to c{n} c{n + 1})" for n in range(count))
    problem, plan = folder / f"row-{count}.pddl", folder / "row.plan"
    problem.write_text(
        f"(define (problem row) (:domain tour) (:objects {cells} - cell)\n"
        f"(:init (at-cell c0)\n{links})\n(:goal (seen c1)))\n"
    )
    plan.write_text("(move c0 c1)\n")
    return [*OURS, domain, str(problem), str(plan)]


def peak_megabytes(command: Command) -> float:
    """Measured from a small process, because a child's peak starts at its parent's size."""
    probe = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=-3, stderr=-3);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(subprocess.check_output([sys.executable, "-S", "-c", probe, *command], env=ENVIRONMENT)) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("inputs", type=Path)
    parser.add_argument("--val", required=True, help="VAL's Validate program")
    parser.add_argument("--planbench", type=Path, required=True, help="PlanBench's cases.jsonl")
    parser.add_argument("--runs", type=int, default=7)
    args = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    given = {folder.name: files(folder) for folder in args.inputs.iterdir() if folder.is_dir()}
    few = max(args.runs // 3, 1)
    usage([[*OURS, *given["small"]]])

    long = "long100k" if "Plan valid" in usage([[args.val, *given["long100k"]]]).output else "long9k"
    for name, key, target in (
        (long, long, "0.5"),
        ("1,000 plans", "many", "1.5"),
        ("1.1 MB :init", "biginit", "1.5"),
    ):
        compare(f"{name}, to VAL", [[*OURS, *given[key]]], [[args.val, *given[key]]], target, args.runs)
    distinct = [*given["many"][:2], *{Path(plan).read_text(): plan for plan in given["many"][2:]}.values()]
    name = f"its {len(distinct) - 2} distinct plans, to VAL"
    compare(name, [[*OURS, *distinct]], [[args.val, *distinct]], "none", args.runs)
    theirs = [[sys.executable, "-c", UNIFIED_PLANNING, *given["small"]]]
    compare("small plan, to unified-planning", [[*OURS, *given["small"]]], theirs, "0.067", args.runs)
    with tempfile.TemporaryDirectory() as name:
        folder, cases = Path(name), absolute_cases(args.planbench)
        once, tenfold = batch(cases, 1, folder), batch(cases, 10, folder)
        compare("PlanBench, to VAL once a case", [once], one_by_one(args.val, cases, folder), "0.4", few)
        compare("ten times the steps", [[*OURS, *given["long100k"]]], [[*OURS, *given["long10k"]]], "12", few)
        large, small = (row_of_cells(count, given["biginit"][0], folder) for count in (400_000, 40_000))
        compare("ten times the facts", [large], [small], "12", few)
        compare("ten times the cases", [tenfold], [once], "12", few)
        print(
            f"a batch's peak memory: {peak_megabytes(once):.0f} MB; tenfold, {peak_megabytes(tenfold):.0f} MB"
        )


if __name__ == "__main__":
    main()
