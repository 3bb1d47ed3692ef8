"""`planproof run`: carry out an instruction in the closed loop."""

import json
import sys
from argparse import ArgumentParser, Namespace

from planproof.cli.scene_options import add_scene_options
from planproof.verifier import InputError, printable, render
from planproof.verifier.finding import counted


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("instruction", help="what to do, in English")
    add_scene_options(parser)
    parser.add_argument(
        "--disturb", default="", metavar="KINDS", help="faults to inject: any of slip,tamper,collision"
    )
    parser.add_argument("--robot", default="sim", choices=("sim",), help="the arm (default: sim)")
    parser.add_argument("--camera", default="sim", choices=("sim",), help="the camera (default: sim)")
    parser.add_argument(
        "--model", help="a vision-language model to plan with (this version has no back end for one)"
    )
    parser.add_argument(
        "--cycles", type=int, default=12, metavar="N", help="plan at most N times (default: 12)"
    )
    parser.add_argument(
        "--rounds", type=int, default=3, metavar="K", help="proposals for each plan (default: 3)"
    )
    parser.add_argument(
        "--out", metavar="DIR", help="a new or empty folder for events, frames, PDDL and the report"
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--quiet", action="store_true", help="show no progress")


def execute(args: Namespace) -> int:
    from planproof.cli.progress import Progress
    from planproof.cycle import Limits
    from planproof.running import run

    if args.model:
        raise InputError.of("bad-option", "this version has no model back end", fix="leave out --model")
    result = run(
        args.instruction,
        scene=args.scene,
        state=args.state,
        seed=args.seed,
        disturb=args.disturb.replace(",", " ").split(),
        domain=args.domain,
        limits=Limits(args.cycles, args.rounds),
        out=args.out,
        listeners=[] if args.quiet else [Progress(sys.stderr)],
    )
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
        print(f"proposer: {result.proposer}")
        if result.report:
            print(f"report: {printable(str(result.report))}")
    return 0 if result.outcome == "complete" else 1
