"""`planproof domain teach`: add pictures of a thing to a pack's category."""

import shlex
from argparse import ArgumentParser, Namespace

from planproof.cli.domain.common import Shown
from planproof.cli.options.cell import add_cell_options
from planproof.verifier.rendering import printable


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "domain",
        metavar="DIR",
        help="the pack's folder; a new one starts as a copy of tabletop",
    )
    add(
        "name",
        metavar="NAME",
        help='what instructions will call the thing: "motor bracket"',
    )
    add(
        "--camera",
        help="a frame folder, realsense or a recording (default: the cell's)",
    )
    add(
        "--object",
        metavar="NAME",
        help="which object it is, by the name that `observe` gives it",
    )
    add_cell_options(
        parser, "the Franka that carries the camera; it does not move", moves=False
    )


def execute(args: Namespace) -> Shown:
    from planproof.authoring.teaching import teach

    paths = teach(
        args.domain,
        args.name,
        args.camera,
        example=args.object,
        cell=args.cell,
        robot=args.robot,
    )
    files = [str(path) for path in paths]
    check = shlex.join(
        ["planproof", "observe", "--domain", args.domain, "--find", args.name]
    )
    lines = [f"wrote {file}" for file in files]
    lines += ["", f"Turn it and teach it again, or try: {check} --camera ..."]
    data = {"folder": args.domain, "files": files}
    return Shown(True, data, list(map(printable, lines)))
