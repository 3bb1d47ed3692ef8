"""The command line.

Each command is a module here with `configure(parser)` and `execute(args) -> int`. Only
the chosen one is imported, so that `validate` does not wait for a simulator.
"""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, NoReturn

from planproof import __version__

if TYPE_CHECKING:
    from planproof.verifier import Finding

COMMANDS = {
    "validate": "check plans against a PDDL domain and problem",
    "solve": "find a plan for a PDDL domain and problem",
    "repair": "make a plan valid, keeping as much of it as possible",
    "trim": "remove the steps of a plan that serve no goal",
    "diff": "say whether a problem or a domain is the one that was meant",
    "clean": "remove needless steps from demonstrations, and add missing ones",
    "lint": "report the mistakes in a domain and its problems",
    "lsp": "serve an editor with lint's findings, completion and renaming",
    "domain": "list, start, test, draw, draft or import a domain pack",
    "plan": "make a checked problem and plan from an instruction, with no robot",
    "run": "carry out an instruction in the closed loop",
    "report": "make a run's report again from its folder",
    "observe": "list the objects and facts that a camera shows",
    "cases": "make a balanced set of cases with known mistakes",
    "compare": "set model checks and symbolic checks side by side",
    "bench": "rebuild one of the papers' tables",
    "doctor": "check a real cell, without moving anything",
    "calibrate": "find where a real cell's camera is, with a printed board",
}

YES, NO, UNUSABLE = 0, 1, 2
# What a shell reports for a program that SIGINT or SIGPIPE ended.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def whole(text: str) -> int:
    """The type of an option that counts."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("expected a whole number from 1 up")
    return int(text)


def kinds(text: str) -> list[str]:
    """The type of an option that lists names, between commas or spaces."""
    return text.replace(",", " ").split()


def console() -> int:
    """The `planproof` program."""
    # Importing and checking make many small objects and few cycles, so the collector's
    # usual pace is wasted.
    gc.set_threshold(50_000)
    status = main()
    # Python would search everything for garbage as it exits, which takes as long as a
    # short validation.
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    # Python has None for a stream that was closed before it started. The exit status is
    # an answer still.
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = _dispatch(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except KeyboardInterrupt as interruption:
        print(str(interruption) or "interrupted", file=sys.stderr)
        return int(getattr(interruption, "status", _INTERRUPTED))
    except OSError as error:
        print(f"error: the output cannot be written: {error.strerror}", file=sys.stderr)
        return UNUSABLE
    return status


class _Formatter(argparse.HelpFormatter):
    """Finds the terminal's width by itself.

    argparse makes one for each argument, and would import shutil, and all its
    archivers, for the width.
    """

    def __init__(self, prog: str) -> None:
        columns = os.get_terminal_size(1).columns if os.isatty(1) else 0
        super().__init__(prog, width=(columns or 102) - 2)


def _overview(argv: Sequence[str]) -> NoReturn:
    """Prints the help, the version or a complaint, and exits."""
    parser = argparse.ArgumentParser(
        prog="planproof",
        description="Check robot plans from vision-language models "
        "before an arm runs them.",
        epilog="Exit status: 0 yes, 1 no, 2 the input or set-up could not be used.",
    )
    parser.add_argument(
        "--version", action="version", version=f"planproof {__version__}"
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, text in COMMANDS.items():
        commands.add_parser(name, help=text)
    parser.parse_args(argv or ["--help"])
    parser.error("the command must come first")


def _parse(argv: Sequence[str]) -> tuple[ModuleType, argparse.Namespace]:
    """The command and its arguments. Raises `SystemExit`, as argparse does."""
    if not argv or argv[0] not in COMMANDS:
        _overview(argv)
    name = argv[0]
    parser = argparse.ArgumentParser(
        prog=f"planproof {name}",
        description=COMMANDS[name],
        formatter_class=_Formatter,
        allow_abbrev=False,
    )
    command = import_module(f"{__name__}.{name}")
    command.configure(parser)
    # Letting options stand between files takes two passes over them.
    has_options = any(word.startswith("-") for word in argv)
    if has_options and not hasattr(command, "SUBCOMMANDS"):
        return command, parser.parse_intermixed_args(argv[1:])
    return command, parser.parse_args(argv[1:])


def _dispatch(argv: Sequence[str]) -> int:
    try:
        command, args = _parse(argv)
    except SystemExit as stop:
        return YES if argv and not stop.code else UNUSABLE
    from planproof.verifier import InputError

    try:
        return int(command.execute(args))
    except InputError as error:
        return _refuse(error.finding, args)
    except BrokenPipeError:
        raise
    except OSError as error:
        file = error.filename if isinstance(error.filename, str | os.PathLike) else None
        refusal = InputError.of("system", error.strerror or str(error), file)
        return _refuse(refusal.finding, args)


def _refuse(finding: "Finding", args: argparse.Namespace) -> int:
    from planproof.verifier import render

    print(render(finding), file=sys.stderr)
    if getattr(args, "json", False):
        import json

        print(json.dumps({"error": finding.kind, "findings": [finding.to_json()]}))
    return UNUSABLE
