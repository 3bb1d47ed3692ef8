"""`planproof domain draft`: have a model write a pack, and revise it."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from planproof.cli.domain.common import Shown
from planproof.cli.lint import finding_lines
from planproof.cli.options.model import add_model_options, open_models
from planproof.verifier import InputError
from planproof.verifier.finding import counted
from planproof.verifier.rendering import printable

if TYPE_CHECKING:
    from planproof.llm.drafting.pack import PackText
    from planproof.verifier import Round


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "description",
        help="the task in English: the objects, what can be done, and the rules",
    )
    add(
        "--out",
        default="draft",
        metavar="DIR",
        help="the pack's folder (default: draft)",
    )
    add(
        "--rounds",
        type=int,
        default=5,
        metavar="K",
        help="how often the model may try (default: 5)",
    )
    add("--quiet", action="store_true", help="show no progress")
    add_model_options(parser, critic=False)


def execute(args: Namespace) -> Shown:
    from planproof.authoring.drafting import RECORD, check_request, draft_pack

    check_request(args.description, Path(args.out), args.rounds)
    model, _ = open_models(args)
    if model is None:
        raise InputError.of(
            "no-model",
            "a draft needs a model",
            fix="add --model, or start from `domain new`",
        )

    def show_progress(latest: "Round[PackText]") -> None:
        if not args.quiet:
            count = len(latest.findings)
            outcome = counted(count, "finding") if count else "passes"
            print(f"round {latest.number}: {outcome}", file=sys.stderr)

    draft = draft_pack(
        args.description, model, args.out, rounds=args.rounds, on_round=show_progress
    )
    status = "passing" if draft else "failing"
    saved = f"round {draft.saved_round} of {draft.rounds} is saved in {args.out}"
    lines = [
        *finding_lines(draft.findings),
        printable(f"{status} draft: {saved}, and every reply in {RECORD}"),
        printable(f"written by {draft.model}"),
    ]
    if draft:
        lines.append(
            "It agrees with its own examples. "
            "Whether it says what you meant, only you can tell."
        )
    return Shown(bool(draft), draft.to_json(), lines)
