"""`planproof domain`: list, start, teach, test, draw, draft or import a domain pack.

Each subcommand is a module here with `configure(parser)` and `execute(args) -> Shown`.
"""

import json
from argparse import ArgumentParser, Namespace

from planproof.cli import NO, YES
from planproof.cli.domain import draft, from_td, graph, listing, new, teach, test

SUBCOMMANDS = {
    "list": (listing, "show the built-in packs"),
    "new": (new, "write a small working pack to start from"),
    "teach": (
        teach,
        "add pictures of a thing to a pack's category, from a camera or a frame",
    ),
    "test": (
        test,
        "lint a pack, run its examples, and walk at random against its invariants",
    ),
    "graph": (graph, "draw the types, and which actions feed which"),
    "draft": (
        draft,
        "have a model write a pack, and revise it on lint and test findings",
    ),
    "from-td": (from_td, "turn a W3C Thing Description or Thing Model into a pack"),
}


def configure(parser: ArgumentParser) -> None:
    commands = parser.add_subparsers(
        title="commands", metavar="COMMAND", dest="command", required=True
    )
    for name, (module, text) in SUBCOMMANDS.items():
        subparser = commands.add_parser(
            name, help=text, description=text, allow_abbrev=False
        )
        module.configure(subparser)
        subparser.add_argument(
            "--json", action="store_true", help="print the result as JSON"
        )


def execute(args: Namespace) -> int:
    module, _ = SUBCOMMANDS[args.command]
    shown = module.execute(args)
    if args.json:
        print(json.dumps(shown.data))
    else:
        print("\n".join(shown.lines))
    return YES if shown.passed else NO
