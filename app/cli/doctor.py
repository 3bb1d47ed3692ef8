"""`planproof doctor`: check a real cell, without moving anything."""

import json
from argparse import ArgumentParser, Namespace

from planproof.cli.cell_options import add_cell_options
from planproof.cli.model_options import add_model_options, settings_of
from planproof.verifier.finding import counted
from planproof.verifier.rendering import printable


def configure(parser: ArgumentParser) -> None:
    add_cell_options(parser, "the Franka's address (default: the cell's)", moves=False)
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
    )
    failed = sum(check.status == "failed" for check in checks)
    if args.json:
        print(
            json.dumps(
                {"ready": not failed, "checks": [vars(check) for check in checks]}
            )
        )
        return 1 if failed else 0
    width = max(len(check.name) for check in checks)
    for check in checks:
        print(f"{check.status:7}  {check.name:{width}}  {printable(check.message)}")
        if check.fix:
            print(f"{'':{width + 11}}fix: {printable(check.fix)}")
    print(f"\nnot ready: {counted(failed, 'check')} failed" if failed else "\nready")
    return 1 if failed else 0
