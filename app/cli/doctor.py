"""`planproof doctor`: check a real cell, or a robot class of your own."""

import json
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from planproof.cli import NO, YES
from planproof.cli.options.cell import add_cell_options
from planproof.cli.options.model import add_model_options, settings_of
from planproof.verifier.finding import counted
from planproof.verifier.rendering import printable

if TYPE_CHECKING:
    from planproof.lab.checks import Check


def configure(parser: ArgumentParser) -> None:
    add_cell_options(
        parser,
        "the Franka's address (default: the cell's), or an arm of your own as "
        "FILE.py:CLASS",
    )
    parser.add_argument(
        "--move",
        action="store_true",
        help="for an arm of your own: also try its motions and its fingers",
    )
    parser.add_argument("--camera", help="the camera to check (default: the cell's)")
    parser.add_argument("--json", action="store_true", help="print the checks as JSON")
    add_model_options(parser, critic=False)


def execute(args: Namespace) -> int:
    from planproof.lab.doctor import doctor

    settings = settings_of(args)
    checks = doctor(
        args.cell,
        robot=args.robot,
        camera=args.camera,
        model=args.model,
        settings=settings,
        move=args.move,
        yes=args.yes,
    )
    failed = sum(check.status == "failed" for check in checks)
    if args.json:
        rows = [vars(check) for check in checks]
        print(json.dumps({"ready": not failed, "checks": rows}))
    else:
        _print_table(checks, failed)
    return NO if failed else YES


def _print_table(checks: "list[Check]", failed: int) -> None:
    width = max(len(check.name) for check in checks)
    for check in checks:
        print(f"{check.status:7}  {check.name:{width}}  {printable(check.message)}")
        if check.fix:
            print(f"{'':{width + 11}}fix: {printable(check.fix)}")
    if failed:
        print(f"\nnot ready: {counted(failed, 'check')} failed")
    else:
        print("\nready")
