"""`planproof repair`: make a plan valid, keeping as much of it as possible."""

import argparse
import json

from planproof.cli import YES
from planproof.cli.options.planning import (
    HEADLINES,
    STATUS,
    add_planning_options,
    show,
    size,
)
from planproof.cli.options.task_files import add_task_arguments, load_task
from planproof.verifier.finding import counted
from planproof.verifier.pddl.writer import plan_lines
from planproof.verifier.planning.repair.repairer import Repair, repair


def configure(parser: argparse.ArgumentParser) -> None:
    add_task_arguments(parser, plan=True)
    add_planning_options(parser)


def execute(args: argparse.Namespace) -> int:
    domain, problem, plan = load_task(args)
    assert plan is not None
    result = repair(domain, problem, plan, time_limit=args.time_limit)
    lines = plan_lines(result.plan) if result.plan else []
    status = STATUS[result.status]
    if args.json:
        answer = {
            "status": result.status,
            "plan": lines if status == YES else None,
            "cost": result.cost,
            "kept": result.kept,
            "original_length": len(plan.steps),
            "edits": [edit.to_json() for edit in result.edits],
            "notes": result.notes,
            "reason": result.reason or None,
        }
        print(json.dumps(answer))
    else:
        edits = [f"  {edit}" for edit in result.edits]
        notes = [f"note: {note}" for note in result.notes]
        show(lines, [_summary(result, len(plan.steps)), *edits, *notes])
    return status


def _summary(result: Repair, length: int) -> str:
    new = size(len(result.steps), result.cost)
    if result.status == "valid":
        return f"already valid: {new}"
    if result.status == "repaired":
        kept = f"{result.kept} of {counted(length, 'step')} kept"
        return f"repaired with {counted(len(result.edits), 'edit')}, {kept}: now {new}"
    return f"{HEADLINES[result.status]}: {result.reason}"
