"""`planproof plan`: a checked problem and plan, with no robot."""

import json
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, cast

from planproof.cli.cell_options import CAMERAS, add_cell_options, take_cells_model
from planproof.cli.method_options import (
    add_method_options,
    credits,
    method_arguments,
    replay_arguments,
)
from planproof.cli.scene_options import add_scene_options
from planproof.verifier import InputError, render, write_problem
from planproof.verifier.rendering import printable

if TYPE_CHECKING:
    from planproof.plan_result import PlanResult


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "instruction",
        nargs="?",
        help="what to do, in English; a problem's goal can stand in",
    )
    parser.add_argument(
        "--image",
        metavar="FILE",
        help="a photograph: its facts are the model's, unmeasured",
    )
    parser.add_argument("--camera", help=f"{CAMERAS}: the facts are measured")
    parser.add_argument(
        "--problem",
        metavar="FILE",
        help="a PDDL problem: its facts, and its goal if it has one",
    )
    add_scene_options(parser)
    add_cell_options(
        parser,
        "the Franka that carries the camera; it is only asked for its pose",
        moves=False,
    )
    add_method_options(parser)


def execute(args: Namespace) -> int:
    result = _result(args)
    print(
        json.dumps(result.to_json())
        if args.json
        else "\n".join(_lines(result, bool(args.replay)))
    )
    return 1 if result.outcome == "abstained" else 0


def _result(args: Namespace) -> "PlanResult":
    if args.instruction is None and args.problem is None and args.replay is None:
        fix = 'planproof plan "Put the cans in the tray" --camera sim'
        raise InputError.of("usage", "the instruction is missing", fix=fix)
    from planproof.planning import plan
    from planproof.replaying import replay

    if args.replay is not None:
        return cast(
            "PlanResult", replay(args.replay, command="plan", **replay_arguments(args))
        )
    keys = (
        "image",
        "camera",
        "problem",
        "domain",
        "scene",
        "state",
        "seed",
        "rounds",
        "cell",
        "robot",
        "given",
    )
    take_cells_model(args, real=args.camera not in (None, "sim"))
    return plan(
        args.instruction or "",
        **{key: getattr(args, key) for key in keys},
        **method_arguments(args),
    )


def _lines(result: "PlanResult", replayed: bool) -> list[str]:
    """Beside a plan, all but the PDDL is a comment."""
    remarks = [f"{result.outcome}: {printable(result.reason)}"]
    for finding in result.findings:
        remarks += (
            [] if finding.message in result.reason else render(finding).split("\n")
        )
    remarks += [f"goal: {printable(result.goal)}"] if result.goal else []
    remarks += (
        [f"vouched for by: {result.vouched_by or 'nothing'}"] if result.goal else []
    )
    remarks += credits(
        result.method, result.proposer, result.critic, result.usage, replayed
    )
    remarks += [f"report: {printable(str(result.report))}"] if result.report else []
    if result.problem is None:
        return remarks
    problem = write_problem(result.problem).replace(
        "(:init", f"(:init ; {result.facts}", 1
    )
    return [
        *map(printable, problem.split("\n")),
        *map(str, result.steps),
        "",
        *(f"; {line}" for line in remarks),
    ]
