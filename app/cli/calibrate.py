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
    given = {
        name
        for name, value in vars(args).items()
        if value is not None and value is not False
    }
    for way, options in _NEEDLESS.items():
        if way in given and (needless := given.intersection(options)):
            raise InputError.of(
                "bad-option", f"--{min(needless)} has no use with --{way}"
            )
    if "board" in given:
        return _board(args)
    if args.teach:
        return _teach(args)
    from planproof.lab.calibrating import calibrate, calibrate_from

    if "views" in given:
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
    print(
        json.dumps(result.to_json())
        if args.json
        else "\n".join(map(printable, _lines(result)))
    )
    return YES if result else NO


def _board(args: Namespace) -> int:
    from planproof.perception.calibration.board import COLUMNS, SQUARE_MM, write_board

    write_board(Path(args.board))
    advice = f"print it at 100%, and check that the line on it is {COLUMNS * SQUARE_MM:g} mm long"
    summary = {"board": args.board, "square_mm": SQUARE_MM}
    print(
        json.dumps(summary) if args.json else printable(f"wrote {args.board}: {advice}")
    )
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
    yield from (
        f"left out {name}: {reason}" for name, reason in outcome.dropped.items()
    )
    if outcome.held_out and outcome.uncertainty:
        yield f"residual     {outcome.held_out} (each of {len(outcome.used)} views against the others)"
        yield "uncertainty  {:.2f} mm, {:.2f} degrees (standard error)".format(
            *outcome.uncertainty
        )
    if found := outcome.calibration:
        origin = "flange" if found.mount == "wrist" else "base"
        x, y, z = found.pose[:3, 3]
        yield f"camera       at ({x:.4f}, {y:.4f}, {z:.4f}) m from the {origin}"
    yield from (f"note: {note}" for note in outcome.notes)
    if outcome.refusal:
        yield from render(outcome.refusal).split("\n")
        yield "refused: no calibration was written or changed"
    else:
        kept = f"; the one before is now {result.backup}" if result.backup else ""
        yield f"calibrated: wrote {result.file}{kept}"
    if result.views:
        advice = (
            " (--add takes more, --views fits them again)" if outcome.refusal else ""
        )
        yield f"the views are in {result.views}{advice}"
