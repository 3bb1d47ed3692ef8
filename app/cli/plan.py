"""`planproof plan`: a checked problem and plan, with no robot."""

import json
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, cast

from planproof.cli.options.cell import CAMERAS, add_cell_options, take_cells_model
from planproof.cli.options.method import (
    add_method_options,
    credits,
    method_arguments,
    replay_arguments,
)
from planproof.cli.options.scene import add_scene_options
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
    if args.json:
        print(json.dumps(result.to_json()))
    else:
        print("\n".join(_lines(result, bool(args.replay))))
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

    take_cells_model(args, real=args.camera not in (None, "sim"))
    return plan(
        args.instruction or "",
        image=args.image,
        camera=args.camera,
        problem=args.problem,
        domain=args.domain,
        scene=args.scene,
        state=args.state,
        seed=args.seed,
        rounds=args.rounds,
        cell=args.cell,
        robot=args.robot,
        given=args.given,
        **method_arguments(args),
    )


def _lines(result: "PlanResult", replayed: bool) -> list[str]:
    """Beside a plan, all but the PDDL is a comment."""
    remarks = [f"{result.outcome}: {printable(result.reason)}"]
    for finding in result.findings:
        if finding.message not in result.reason:
            remarks += render(finding).split("\n")
    if result.goal:
        remarks.append(f"goal: {printable(result.goal)}")
        remarks.append(f"vouched for by: {result.vouched_by or 'nothing'}")
    remarks += credits(
        result.method, result.proposer, result.critic, result.usage, replayed
    )
    if result.report:
        remarks.append(f"report: {printable(str(result.report))}")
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
