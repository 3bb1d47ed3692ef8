"""`planproof calibrate`: find where a real cell's camera is, with a printed board."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from planproof.cli import NO, YES
from planproof.verifier import InputError, render
from planproof.verifier.rendering import printable

if TYPE_CHECKING:
    from planproof.lab.calibrating import CalibrationResult

# The options that mean nothing beside each of these.
_NEEDLESS = {
    "board": ("cell", "robot", "camera", "square", "add", "yes"),
    "teach": ("camera", "square", "add", "yes"),
    "views": ("robot", "camera", "add", "yes"),
}


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        "By default you guide the arm by hand, and press Enter at each pose."
    )
    way = parser.add_mutually_exclusive_group()
    way.add_argument(
        "--board",
        metavar="FILE",
        help="write the board as a PDF, to print at actual size",
    )
    way.add_argument(
        "--move",
        action="store_true",
        help="let the arm move around its present pose; asks first",
    )
    way.add_argument(
        "--views", metavar="DIR", help="calibrate from stored views, with no device"
    )
    way.add_argument(
        "--teach",
        action="store_true",
        help="print guided poses as [[looks]] for planproof.toml",
    )
    parser.add_argument(
        "--add",
        metavar="DIR",
        help="add to stored views; the board must not have moved",
    )
    parser.add_argument(
        "--square",
        type=float,
        metavar="MM",
        help="a square's side as printed (default: 30)",
    )
    parser.add_argument("--yes", action="store_true", help="with --move, do not ask")
    parser.add_argument(
        "--cell", metavar="FILE", help="the cell's file (default: planproof.toml here)"
    )
    parser.add_argument(
        "--robot", metavar="ADDRESS", help="in place of the robot in the cell's file"
    )
    parser.add_argument("--camera", help="in place of the camera in the cell's file")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def execute(args: Namespace) -> int:
    _refuse_needless_options(args)
    if args.board is not None:
        return _board(args)
    if args.teach:
        return _teach(args)
    from planproof.lab.calibrating import calibrate, calibrate_from

    if args.views is not None:
        result = calibrate_from(args.views, args.cell, square_mm=args.square)
    else:
        result = calibrate(
            args.cell,
            robot=args.robot,
            camera=args.camera,
            move=args.move,
            square_mm=args.square,
            add_to=args.add,
            yes=args.yes,
        )
    if args.json:
        print(json.dumps(result.to_json()))
    else:
        print("\n".join(map(printable, _lines(result))))
    return YES if result else NO


def _refuse_needless_options(args: Namespace) -> None:
    given = set()
    for name, value in vars(args).items():
        if value is not None and value is not False:
            given.add(name)
    for way, options in _NEEDLESS.items():
        needless = given.intersection(options)
        if way in given and needless:
            message = f"--{min(needless)} has no use with --{way}"
            raise InputError.of("bad-option", message)


def _board(args: Namespace) -> int:
    from planproof.perception.calibration.board import COLUMNS, SQUARE_MM, write_board

    write_board(Path(args.board))
    if args.json:
        print(json.dumps({"board": args.board, "square_mm": SQUARE_MM}))
    else:
        length = COLUMNS * SQUARE_MM
        advice = (
            f"print it at 100%, and check that the line on it is {length:g} mm long"
        )
        print(printable(f"wrote {args.board}: {advice}"))
    return YES


def _teach(args: Namespace) -> int:
    from planproof.lab.look_poses import look_entry, teach_looks

    looks = []
    try:
        for pose in teach_looks(args.cell, robot=args.robot):
            looks.append(asdict(pose))
            if not args.json:
                print(look_entry(pose), flush=True)
    except KeyboardInterrupt:
        if args.json:
            print(json.dumps({"looks": looks}))
        raise
    if args.json:
        print(json.dumps({"looks": looks}))
    return YES if looks else NO


def _lines(result: "CalibrationResult") -> Iterator[str]:
    outcome = result.outcome
    for name, reason in outcome.dropped.items():
        yield f"left out {name}: {reason}"
    if outcome.held_out and outcome.uncertainty:
        method = f"each of {len(outcome.used)} views against the others"
        yield f"residual     {outcome.held_out} ({method})"
        millimetres, degrees = outcome.uncertainty
        yield (
            f"uncertainty  {millimetres:.2f} mm, {degrees:.2f} degrees (standard error)"
        )
    if found := outcome.calibration:
        origin = "flange" if found.mount == "wrist" else "base"
        x, y, z = found.pose[:3, 3]
        yield f"camera       at ({x:.4f}, {y:.4f}, {z:.4f}) m from the {origin}"
    for note in outcome.notes:
        yield f"note: {note}"
    if outcome.refusal:
        yield from render(outcome.refusal).split("\n")
        yield "refused: no calibration was written or changed"
    elif result.backup:
        yield f"calibrated: wrote {result.file}; the one before is now {result.backup}"
    else:
        yield f"calibrated: wrote {result.file}"
    if result.views:
        where = f"the views are in {result.views}"
        if outcome.refusal:
            where += " (--add takes more, --views fits them again)"
        yield where
