"""Options of `run` and `plan`: who proposes, who checks, and where the record goes."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from planproof.cli.options.model import add_model_options, open_models
from planproof.verifier import InputError, read_text
from planproof.verifier.finding import counted
from planproof.verifier.rendering import printable

if TYPE_CHECKING:
    from planproof.llm.model import Usage

_WITH_REPLAY = {"replay", "proposer", "checker", "out", "json", "quiet", "defaults"}


def add_method_options(parser: ArgumentParser) -> None:
    """Add these last, because `--replay` needs to know every other option's default."""
    parser.add_argument(
        "--out",
        metavar="DIR",
        help="a new or empty folder for the record and the report",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--quiet", action="store_true", help="show no progress")
    add_method_choice(parser)
    add = parser.add_argument
    add(
        "--replay",
        metavar="DIR",
        help="do the run in that folder again, from its recorded replies",
    )
    add_model_options(parser)
    parser.set_defaults(defaults=vars(parser.parse_args([])))


def add_method_choice(parser: ArgumentParser, several: bool = False) -> None:
    action = "append" if several else "store"
    more = "; repeatable" if several else ""
    add = parser.add_argument_group("method").add_argument
    add(
        "--method",
        action=action,
        help="hybrid (the default with a model), symbolic (no critic), critic (no"
        " validator); or a paper's: tiger, judge, radi, code, plain, cot, ccot,"
        f" replanvlm{more}",
    )
    add(
        "--no-validator",
        action="store_true",
        help="run a paper's method as published, with no symbolic check",
    )
    add(
        "--rounds",
        type=int,
        metavar="K",
        help="proposals for each plan (default: 3, and 5 for judge)",
    )
    add(
        "--no-repair",
        action="store_true",
        help="abstain when the rounds run out, instead of repairing the plan",
    )
    add(
        "--variant",
        action=action,
        help=(
            "for code: class (the default), steps, program, program-loops,"
            " no-descriptions, generic-names, both"
        ),
    )
    add(
        "--given-class",
        metavar="FILE",
        help="for code: a Python class to use, in place of the model's",
    )
    add("--proposer", metavar="MODULE:CLASS", help="a proposer of your own")
    add(
        "--checker",
        action="append",
        metavar="NAME",
        help="a further checker: critic, judge, imagine, rules, "
        "or your own as MODULE:CLASS; repeatable",
    )


def method_choice(args: Namespace) -> dict[str, Any]:
    """The arguments of `build_method`, but for the models."""
    return {
        "name": args.method,
        "proposer": args.proposer,
        "checkers": args.checker or (),
        "repair": not args.no_repair,
        "validator": not args.no_validator,
        "variant": args.variant,
        "given_class": args.given_class and read_text(args.given_class),
    }


def method_arguments(args: Namespace) -> dict[str, Any]:
    """For `run` and `plan`. This connects to the models, or loads them."""
    from planproof.methods.method import build_method

    choice = method_choice(args)
    planner, critic = open_models(args)
    method = build_method(model=planner, critic=critic, **choice)
    return {
        "method": method,
        "detector": args.detector,
        "device": args.device,
        **_record(args),
    }


def replay_arguments(args: Namespace) -> dict[str, Any]:
    for option, default in args.defaults.items():
        if option not in _WITH_REPLAY and getattr(args, option) != default:
            flag = f"--{option.replace('_', '-')}"
            what = "the instruction" if option == "instruction" else flag
            raise InputError.of(
                "usage", f"--replay takes {what} from the record", fix="leave it out"
            )
    return {"proposer": args.proposer, "checkers": args.checker or (), **_record(args)}


def _record(args: Namespace) -> dict[str, Any]:
    from planproof.cli.progress import Progress

    listeners = [] if args.quiet else [Progress(sys.stderr)]
    return {"out": args.out, "listeners": listeners}


def credits(
    method: str, proposer: str, critic: str | None, usage: "Usage", replayed: bool
) -> list[str]:
    """The lines that say what produced a result."""
    lines = [f"proposer: {proposer}"]
    if critic:
        lines.append(f"critic: {critic}")
    if usage.calls:
        tokens = (
            f"{usage.prompt_tokens:,} tokens in and {usage.completion_tokens:,} out"
        )
        calls = counted(usage.calls, "replayed answer" if replayed else "answer")
        lines.append(f"method: {method}; {calls}, {tokens}, {usage.seconds:.1f} s")
    return [printable(line) for line in lines]
