"""planproof beside VAL, Kairos and unified-planning: CPU time of the whole process, on one core, in one run.

    python benchmarks/validator_speed.py INPUTS --val PATH/TO/Validate --kairos PYTHON --planbench CASES.jsonl

INPUTS has a folder for each workload (small, long10k, long100k, distinct, biginit), each with
domain.pddl, problem.pddl and plans/*.plan. PYTHON is an interpreter that has kairos-planner.
Each time is the least of several runs, taken in turn.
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
KAIROS = """
import sys, kairos
problem = kairos.load_problem(sys.argv[2], kairos.load_domain(sys.argv[1]))
for name in sys.argv[3:]:
    with open(name) as file:
        report = kairos.validate(problem, kairos.parse_plan(file.read()))
    print(name + (": valid" if report.valid else ": invalid"))
"""
KAIROS_BATCH = """
import functools, json, sys, kairos
domain = functools.cache(kairos.load_domain)
for case in map(json.loads, open(sys.argv[1])):
    try:
        problem = kairos.parse_problem(case["problem_text"], domain(case["domain"]))
        is_valid = kairos.validate(problem, kairos.parse_plan(case["plan_text"])).valid
    except kairos.PddlError:
        is_valid = False
    print(case["id"] + (": valid" if is_valid else ": invalid"))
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


def compare(name: str, sides: dict[str, Sequence[Command]], runs: int) -> None:
    """Each side's time, as a share of the last one's."""
    rounds = [[usage(commands) for commands in sides.values()] for _ in range(runs)]
    best = [min(side, key=lambda each: each.seconds) for side in zip(*rounds, strict=True)]
    print(name)
    for side, used in zip(sides, best, strict=True):
        # The count shows that it did the work, and did not just fail quickly.
        valid = sum(map(used.output.count, (": valid", "Plan valid", ".VALID")))
        share = used.seconds / best[-1].seconds
        print(f"  {side:18} {used.seconds:6.3f} s  ratio {share:6.3f}  valid {valid}", flush=True)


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
    parser.add_argument("--kairos", required=True, help="a Python that has kairos-planner")
    parser.add_argument("--planbench", type=Path, required=True, help="PlanBench's cases.jsonl")
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--peers-only", action="store_true", help="stop after VAL and Kairos")
    args = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    given = {folder.name: files(folder) for folder in args.inputs.iterdir() if folder.is_dir()}
    few = max(args.runs // 3, 1)
    usage([[*OURS, *given["small"]]])

    for name in ("distinct", "long100k", "biginit"):
        sides = {"planproof": [[*OURS, *given[name]]]}
        if name == "distinct":
            sides["planproof --brief"] = [[*OURS, "--brief", *given[name]]]
        sides["Kairos"] = [[args.kairos, "-c", KAIROS, *given[name]]]
        compare(name, sides | {"VAL": [[args.val, *given[name]]]}, args.runs)
    with tempfile.TemporaryDirectory() as name:
        folder, cases = Path(name), absolute_cases(args.planbench)
        once, tenfold = batch(cases, 1, folder), batch(cases, 10, folder)
        sides = {"planproof": [once], "Kairos": [[args.kairos, "-c", KAIROS_BATCH, once[-1]]]}
        compare("PlanBench", sides | {"VAL, once a case": one_by_one(args.val, cases, folder)}, few)
        if args.peers_only:
            return
        theirs = [[sys.executable, "-c", UNIFIED_PLANNING, *given["small"]]]
        compare("small", {"planproof": [[*OURS, *given["small"]]], "unified-planning": theirs}, few)
        large, small = (row_of_cells(count, given["biginit"][0], folder) for count in (400_000, 40_000))
        for what, many, some in (
            ("steps", [*OURS, *given["long100k"]], [*OURS, *given["long10k"]]),
            ("facts", large, small),
            ("cases", tenfold, once),
        ):
            compare(f"ten times the {what}", {"tenfold": [many], "once": [some]}, few)
        print(
            f"a batch's peak memory: {peak_megabytes(once):.0f} MB; tenfold, {peak_megabytes(tenfold):.0f} MB"
        )


if __name__ == "__main__":
    main()
