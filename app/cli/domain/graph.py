"""`planproof domain graph`: draw the types, and which actions enable which."""

from argparse import ArgumentParser, Namespace

from planproof.cli.domain.common import Shown, add_domain_argument
from planproof.verifier.rendering import printable


def configure(parser: ArgumentParser) -> None:
    add_domain_argument(parser)
    parser.add_argument(
        "--out",
        default=".",
        metavar="DIR|FILE",
        help="an .svg or .html file, or a folder for both (default: here)",
    )


def execute(args: Namespace) -> Shown:
    from planproof.authoring.drawing import draw_domain
    from planproof.domains import load_pack
    from planproof.verifier.analysis.enabling import EnablingGraph

    files = [str(path) for path in draw_domain(args.domain, args.out)]
    domain = load_pack(args.domain).domain
    data = None
    if args.json:
        data = {
            "files": files,
            "types": dict(domain.types),
            "feeds": EnablingGraph(domain.with_triggers_as_actions()).feeds(),
        }
    return Shown(True, data, [printable(f"wrote {file}") for file in files])
