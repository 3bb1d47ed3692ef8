"""`planproof report`: make a run's report again, as after a kill."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from planproof.cli import YES
from planproof.verifier.rendering import printable


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the --out of `run` or `plan`")


def execute(args: Namespace) -> int:
    from planproof.report import write_report

    print(printable(f"report: {write_report(Path(args.folder))}"))
    return YES
