"""`planproof domain new`: write a small working pack to start from."""

import shlex
from argparse import ArgumentParser, Namespace

from planproof.cli.domain.common import Shown
from planproof.verifier import InputError
from planproof.verifier.rendering import printable


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "name",
        nargs="?",
        metavar="NAME",
        help="the pack's name, and without --out its folder",
    )
    add("--out", metavar="DIR", help="the pack's folder")
    add("--from", dest="like", metavar="PACK", help="copy this pack instead")


def execute(args: Namespace) -> Shown:
    from planproof.authoring.starting import new_pack

    if not (args.name or args.out):
        raise InputError.of(
            "usage", "the pack has no name", fix="planproof domain new my-pack"
        )
    folder = args.out or args.name
    name = args.name if args.out else None
    files = [str(path) for path in new_pack(folder, name, args.like)]
    lines = [f"wrote {file}" for file in files]
    lines += ["", f"Next: planproof domain test {shlex.quote(folder)}"]
    return Shown(True, {"folder": folder, "files": files}, list(map(printable, lines)))
