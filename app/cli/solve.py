"""`planproof solve`: find a plan."""

import argparse
import json

from planproof.cli.options.planning import (
    HEADLINES,
    STATUS,
    add_planning_options,
    show,
    size,
)
from planproof.cli.options.task_files import add_task_arguments, load_task
from planproof.verifier.pddl.writer import plan_lines
from planproof.verifier.planning.portfolio import PLANNERS, Solution, solve


def configure(parser: argparse.ArgumentParser) -> None:
    add_task_arguments(parser, plan=False)
    add = parser.add_argument
    add(
        "--planner",
        choices=PLANNERS,
        default="auto",
        help="default: pyperplan, then others that suit",
    )
    add(
        "--optimal",
        action="store_true",
        help="find a plan of least cost, or else say why not",
    )
    add_planning_options(parser)


def execute(args: argparse.Namespace) -> int:
    domain, problem, _ = load_task(args)
    solution = solve(
        domain,
        problem,
        time_limit=args.time_limit,
        planner=args.planner,
        optimal=args.optimal,
    )
    lines = None if solution.plan is None else plan_lines(solution.plan)
    if args.json:
        answer = {
            "status": solution.status,
            "planner": solution.planner,
            "cost": solution.cost,
            "optimal": solution.optimal,
            "notes": solution.notes,
            "plan": lines,
            "reason": solution.reason or None,
        }
        print(json.dumps(answer))
    else:
        notes = [f"note: {note}" for note in solution.notes]
        show(lines or (), [_summary(solution), *notes])
    return STATUS[solution.status]


def _summary(solution: Solution) -> str:
    if solution.status == "solved":
        length = size(len(solution.steps), solution.cost)
        quality = "optimal" if solution.optimal else "not necessarily optimal"
        return f"solved by {solution.planner}: {length}, {quality}"
    if solution.planner:
        return f"{solution.planner} {HEADLINES[solution.status]}: {solution.reason}"
    if solution.status == "unsupported":
        return f"no planner can take this task: {solution.reason}"
    return f"{HEADLINES[solution.status]}: {solution.reason}"
