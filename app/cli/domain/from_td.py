"""`planproof domain from-td`: turn a W3C Thing Description into a pack."""

import shlex
import sys
from argparse import ArgumentParser, Namespace

from planproof.cli.domain.common import Shown
from planproof.cli.lint import finding_lines
from planproof.cli.options.model import add_model_options, open_models
from planproof.verifier.rendering import printable


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file",
        metavar="FILE",
        help="the description, as JSON; no address in it is contacted",
    )
    add("--out", metavar="DIR", help="the pack's folder (default: the thing's title)")
    add(
        "--rounds",
        type=int,
        default=3,
        metavar="K",
        help="how often a model may try each action (default: 3)",
    )
    add("--quiet", action="store_true", help="show no progress")
    add_model_options(parser, critic=False)


def execute(args: Namespace) -> Shown:
    from planproof.authoring.from_description import pack_from_description

    def show_progress(action: str, is_written: bool) -> None:
        if not args.quiet:
            outcome = "written" if is_written else "left to you"
            print(f"{action}: {outcome}", file=sys.stderr)

    model, _ = open_models(args)
    made = pack_from_description(
        args.file, args.out, model=model, rounds=args.rounds, on_action=show_progress
    )
    remarks = [f"wrote {file}" for file in made.files]
    if made.written:
        written = ", ".join(made.written)
        remarks.append(f"{made.model} wrote {written}: check that against the device")
    if made.unwritten:
        remarks.append(f"Write what these need and do: {', '.join(made.unwritten)}")
    remarks += ["", f"Next: planproof lint {shlex.quote(str(made.folder))}"]
    lines = [*finding_lines(made.findings), *map(printable, remarks)]
    return Shown(True, made.to_json(), lines)
