"""`planproof run`: carry out an instruction in the closed loop."""

import json
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, cast

from planproof.cli import kinds
from planproof.cli.options.cell import CAMERAS, add_cell_options, take_cells_model
from planproof.cli.options.method import (
    add_method_options,
    credits,
    method_arguments,
    replay_arguments,
)
from planproof.cli.options.scene import add_scene_options
from planproof.verifier import InputError, render
from planproof.verifier.finding import counted
from planproof.verifier.rendering import printable

if TYPE_CHECKING:
    from planproof.run_result import RunResult


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("instruction", nargs="?", help="what to do, in English")
    add_scene_options(parser)
    parser.add_argument(
        "--disturb",
        type=kinds,
        default="",
        metavar="KINDS",
        help="faults to inject: any of slip,tamper,collision",
    )
    parser.add_argument("--camera", help=f"{CAMERAS} (default: the robot's own)")
    parser.add_argument(
        "--dry-run",
        action="store_true",
        help="print the motions instead of making them",
    )
    add_cell_options(
        parser,
        "sim (the default), franka (the cell's robot), a Franka's address, "
        "or an arm of your own as FILE.py:CLASS",
    )
    add = parser.add_argument_group("any domain, with no arm or camera").add_argument
    add(
        "--problem",
        metavar="FILE",
        help="a PDDL problem: the objects, the facts to start from, and the goal",
    )
    add(
        "--world",
        metavar="MODULE:CLASS",
        help="your skills and state reader (default: a symbolic world)",
    )
    add(
        "--fail-rate",
        type=float,
        default=0,
        metavar="P",
        help="how often a step of the symbolic world fails",
    )
    parser.add_argument(
        "--cycles",
        type=int,
        default=12,
        metavar="N",
        help="plan at most N times (default: 12)",
    )
    add_method_options(parser)


def execute(args: Namespace) -> int:
    from planproof.user.interrupts import Interrupted

    try:
        result = _result(args)
    except Interrupted as interruption:
        # A closed terminal is one of the things that interrupt.
        with suppress(OSError):
            if interruption.result is not None:
                _show(interruption.result, args)
            else:
                print(interruption, file=sys.stderr)
        return interruption.status
    _show(result, args)
    return 0 if result else 1


def _show(result: "RunResult", args: Namespace) -> None:
    if args.json:
        print(json.dumps(result.to_json()))
    else:
        print("\n".join(_lines(result, args)))


def _lines(result: "RunResult", args: Namespace) -> Iterator[str]:
    for step in result.motions:
        yield f"{step.number}. {printable(str(step.step))}"
        for motion in step.motions:
            yield f"     {motion}"
    yield f"{result.outcome}: {printable(result.reason)}"
    for finding in result.findings:
        if finding.message not in result.reason:
            yield render(finding)
    if not result.motions:
        counts = (
            f"{counted(result.actions, 'action')} in {counted(result.cycles, 'cycle')}"
        )
        yield f"{counts}, by the {printable(result.robot)}"
    if result.truly_complete is False and result.outcome == "complete":
        yield "but the goal does not hold in the world's true state"
    fired = {fault.kind for fault in result.disturbances}
    if missed := [kind for kind in args.disturb if kind not in fired]:
        yield f"not injected, for want of a moment: {', '.join(missed)}"
    yield from credits(
        result.method, result.proposer, result.critic, result.usage, bool(args.replay)
    )
    if result.repairs:
        yield (
            f"symbolic repair supplied {counted(result.repairs, 'plan')}, "
            "where the proposer's failed"
        )
    if result.report:
        yield f"report: {printable(str(result.report))}"


def _result(args: Namespace) -> "RunResult":
    if args.instruction is None and args.replay is None and args.problem is None:
        raise InputError.of(
            "usage",
            "the instruction is missing",
            fix='planproof run "Put the cans in the tray"',
        )
    from planproof.environments.arm.cells import is_simulated
    from planproof.replaying import replay
    from planproof.running import run
    from planproof.settings import Limits

    if args.replay is not None:
        return cast(
            "RunResult", replay(args.replay, command="run", **replay_arguments(args))
        )
    robot = "sim" if args.robot is None else args.robot
    take_cells_model(
        args, real=args.problem is None and not is_simulated(robot, args.camera)
    )
    if (robot != "sim" or args.world) and args.out is None and not args.dry_run:
        # What a real arm did cannot be had again by running it again.
        args.out = f"runs/{time.strftime('%Y%m%d-%H%M%S')}"
    return run(
        args.instruction or "",
        scene=args.scene,
        state=args.state,
        seed=args.seed,
        disturb=args.disturb,
        domain=args.domain,
        limits=Limits(args.cycles, args.rounds),
        robot=robot,
        camera=args.camera,
        cell=args.cell,
        yes=args.yes,
        dry_run=args.dry_run,
        problem=args.problem,
        world=args.world,
        fail_rate=args.fail_rate,
        given=args.given,
        **method_arguments(args),
    )
