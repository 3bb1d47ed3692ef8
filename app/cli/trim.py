"""`planproof trim`: a valid plan without the steps that serve no goal."""

import argparse
import json
import sys

from planproof.cli import NO, UNUSABLE, YES
from planproof.cli.options.task_files import add_task_arguments, load_task
from planproof.verifier import render
from planproof.verifier.finding import counted
from planproof.verifier.pddl.writer import plan_lines
from planproof.verifier.rendering import printable
from planproof.verifier.trim import Trimmed, trim

_STATUS = {"trimmed": YES, "invalid": NO, "unsupported": UNUSABLE}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Exit status: 0 a plan is printed, 1 the plan is invalid, "
        "2 an input could not be used."
    )
    add_task_arguments(parser, plan=True)
    add = parser.add_argument
    add(
        "--keep-recoveries",
        action="store_true",
        help="leave in steps that are undone and then tried again",
    )
    add(
        "--json",
        action="store_true",
        help="print the plan and the removed steps as one JSON object",
    )


def execute(args: argparse.Namespace) -> int:
    domain, problem, plan = load_task(args)
    result = trim(domain, problem, plan or (), keep_recoveries=args.keep_recoveries)
    if args.json:
        print(json.dumps(result.to_json()))
    else:
        _describe(result)
    return _STATUS[result.status]


def _describe(result: Trimmed) -> None:
    lines = [render(finding) for finding in result.findings]
    for verb, steps in (("removed", result.removed), ("kept", result.kept)):
        for number, step, kind, why in steps:
            lines.append(printable(f"{verb} step {number}, {step}: {kind}: {why}"))
    if result.status == "trimmed":
        sys.stdout.writelines(f"{line}\n" for line in plan_lines(result.plan))
        sys.stdout.flush()
        total = len(result.steps) + len(result.removed)
        lines.append(f"{len(result.steps)} of {counted(total, 'step')} kept")
    elif result.status == "invalid":
        lines.append("only a valid plan can be trimmed: try `planproof repair` first")
    print(*lines, sep="\n", file=sys.stderr)
