"""What the subcommands share: the argument DOMAIN, and the form of their results."""

from argparse import ArgumentParser
from typing import NamedTuple


class Shown(NamedTuple):
    passed: bool
    data: object
    """What `--json` prints."""
    lines: list[str]
    """What is printed otherwise."""


def add_domain_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "domain",
        nargs="?",
        default=".",
        metavar="DOMAIN",
        help="a pack's folder, a PDDL file or a built-in pack's name (default: here)",
    )
