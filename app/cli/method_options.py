"""The options that `run` and `plan` share: who proposes, who checks, and where the record goes."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from planproof.cli.model_options import add_model_options, open_models
from planproof.verifier import InputError, printable
from planproof.verifier.finding import counted

if TYPE_CHECKING:
    from planproof.llm.model import Usage

_WITH_REPLAY = {"replay", "proposer", "checker", "out", "json", "quiet", "defaults"}


def add_method_options(parser: ArgumentParser) -> None:
    """Add these last, because `--replay` needs to know every other option's default."""
    parser.add_argument("--out", metavar="DIR", help="a new or empty folder for the record and the report")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--quiet", action="store_true", help="show no progress")
    add = parser.add_argument_group("method").add_argument
    add("--method", help="hybrid (the default with a model), symbolic (no critic) or critic (no validator)")
    add("--rounds", type=int, default=3, metavar="K", help="proposals for each plan (default: 3)")
    add(
        "--no-repair",
        action="store_true",
        help="abstain when the rounds run out, instead of repairing the plan",
    )
    add("--proposer", metavar="MODULE:CLASS", help="a proposer of your own")
    add(
        "--checker", action="append", metavar="MODULE:CLASS", help="a further checker of your own; repeatable"
    )
    add("--replay", metavar="DIR", help="do the run in that folder again, from its recorded replies")
    add_model_options(parser)
    parser.set_defaults(defaults=vars(parser.parse_args([])))


def method_arguments(args: Namespace) -> dict[str, Any]:
    """For `run` and `plan`. This connects to the models, or loads them."""
    from planproof.methods import build_method
    from planproof.perception.detectors import open_detector

    planner, critic = open_models(args)
    method = build_method(args.method, planner, critic, args.proposer, args.checker or (), not args.no_repair)
    return {"method": method, "detector": open_detector(args.detector, args.device), **_record(args)}


def replay_arguments(args: Namespace) -> dict[str, Any]:
    for option, default in args.defaults.items():
        if option not in _WITH_REPLAY and getattr(args, option) != default:
            what = "the instruction" if option == "instruction" else f"--{option.replace('_', '-')}"
            raise InputError.of("usage", f"--replay takes {what} from the record", fix="leave it out")
    return {"proposer": args.proposer, "checkers": args.checker or (), **_record(args)}


def _record(args: Namespace) -> dict[str, Any]:
    from planproof.cli.progress import Progress

    return {"out": args.out, "listeners": [] if args.quiet else [Progress(sys.stderr)]}


def credits(method: str, proposer: str, critic: str | None, usage: "Usage", replayed: bool) -> list[str]:
    """The lines that say what produced a result."""
    lines = [f"proposer: {proposer}", *([f"critic: {critic}"] if critic else ())]
    if usage.calls:
        tokens = f"{usage.prompt_tokens:,} tokens in and {usage.completion_tokens:,} out"
        calls = counted(usage.calls, "replayed answer" if replayed else "answer")
        lines.append(f"method: {method}; {calls}, {tokens}, {usage.seconds:.1f} s")
    return [printable(line) for line in lines]
