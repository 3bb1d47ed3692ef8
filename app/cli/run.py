"""`planproof run`: carry out an instruction in the closed loop."""

import json
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, cast

from planproof.cli.method_options import add_method_options, credits, method_arguments, replay_arguments
from planproof.cli.scene_options import add_scene_options
from planproof.verifier import InputError, printable, render
from planproof.verifier.finding import counted

if TYPE_CHECKING:
    from planproof.running import RunResult


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("instruction", nargs="?", help="what to do, in English")
    add_scene_options(parser)
    parser.add_argument(
        "--disturb", default="", metavar="KINDS", help="faults to inject: any of slip,tamper,collision"
    )
    parser.add_argument("--robot", default="sim", choices=("sim",), help="the arm (default: sim)")
    parser.add_argument("--camera", default="sim", choices=("sim",), help="the camera (default: sim)")
    parser.add_argument(
        "--cycles", type=int, default=12, metavar="N", help="plan at most N times (default: 12)"
    )
    add_method_options(parser)


def execute(args: Namespace) -> int:
    result = _result(args)
    if args.json:
        print(json.dumps(result.to_json()))
    else:
        print(f"{result.outcome}: {printable(result.reason)}")
        for finding in result.findings:
            if finding.message not in result.reason:
                print(render(finding))
        print(
            f"{counted(result.actions, 'action')} in {counted(result.cycles, 'cycle')}, by the {result.robot}"
        )
        print(
            *credits(result.method, result.proposer, result.critic, result.usage, bool(args.replay)), sep="\n"
        )
        if result.repairs:
            print(f"symbolic repair supplied {counted(result.repairs, 'plan')}, where the proposer's failed")
        if result.report:
            print(f"report: {printable(str(result.report))}")
    return 0 if result.outcome == "complete" else 1


def _result(args: Namespace) -> "RunResult":
    if args.instruction is None and args.replay is None:
        raise InputError.of(
            "usage", "the instruction is missing", fix='planproof run "Put the cans in the tray"'
        )
    from planproof.cycle import Limits
    from planproof.replaying import replay
    from planproof.running import run

    if args.replay is not None:
        return cast("RunResult", replay(args.replay, command="run", **replay_arguments(args)))
    return run(
        args.instruction,
        scene=args.scene,
        state=args.state,
        seed=args.seed,
        disturb=args.disturb.replace(",", " ").split(),
        domain=args.domain,
        limits=Limits(args.cycles, args.rounds),
        **method_arguments(args),
    )
