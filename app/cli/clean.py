"""`planproof clean`: remove needless steps from demonstrations, add missing ones."""

import json
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from planproof.cli.options.model import add_model_options, open_models
from planproof.verifier import render
from planproof.verifier.finding import counted
from planproof.verifier.rendering import printable

if TYPE_CHECKING:
    from planproof.cleaning.cleaner import Cleaned

_STATUS = {"clean": 0, "cleaned": 0, "error": 2}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "demonstrations",
        metavar="DEMONSTRATIONS",
        help="a JSON list, JSON Lines, or one plan with a step a line",
    )
    add(
        "--out",
        metavar="FILE",
        help="a new file for the result, in the same form; the input is never changed",
    )
    add(
        "--method",
        help="judge (the default with a model), symbolic (with a problem) or rules",
    )
    add("--domain", help="a pack or a PDDL file, to validate each rewrite")
    add(
        "--problem",
        metavar="FILE",
        help="for the demonstrations that have none of their own",
    )
    add(
        "--instruction",
        default="",
        metavar="TEXT",
        help="for the demonstrations that have none of their own",
    )
    add(
        "--rounds",
        type=int,
        default=5,
        metavar="K",
        help="how often each may be judged (default: 5)",
    )
    add(
        "--keep-recoveries",
        action=BooleanOptionalAction,
        default=True,
        help="leave in failed attempts, and what puts them right (default: yes)",
    )
    add("--json", action="store_true", help="print one JSON object a line")
    add("--quiet", action="store_true", help="print only the totals")
    add_model_options(parser)


def execute(args: Namespace) -> int:
    from planproof.cleaning.files import clean

    def show(result: "Cleaned") -> None:
        if args.json:
            print(json.dumps(result.to_json()), flush=True)
        elif result.outcome != "clean" and not args.quiet:
            print("\n".join(_lines(result)), flush=True)

    model, critic = open_models(args)
    results = clean(
        args.demonstrations,
        model=model,
        critic=critic,
        keep_recoveries=args.keep_recoveries,
        on_result=show,
        method=args.method,
        domain=args.domain,
        problem=args.problem,
        instruction=args.instruction,
        rounds=args.rounds,
        out=args.out,
    )
    if not args.json:
        models = [each.name for each in (model, critic) if each]
        print("\n".join(_totals(results, models, args.out)))
    return max(_STATUS.get(each.outcome, 1) for each in results)


def _totals(
    results: Sequence["Cleaned"], models: list[str], out: str | None
) -> Iterator[str]:
    counts = Counter(result.outcome for result in results)
    outcomes = ", ".join(f"{count} {name}" for name, count in counts.most_common())
    removed = added = 0
    for result in results:
        removed += len(result.removed)
        added += sum(line.origin is None for line in result.lines)
    changes = f"{counted(removed, 'step')} removed, {added} added"
    yield f"{counted(len(results), 'demonstration')}: {outcomes}; {changes}"
    if any(result.validated == "for form" for result in results):
        yield (
            "without a problem, the domain checks only each step's action "
            "and number of arguments"
        )
    methods = [result.method for result in results if result.method]
    makers = ", ".join(dict.fromkeys([*methods, *models]))
    where = f"wrote {out}" if out else "nothing was written: add --out FILE"
    yield printable(f"by {makers}; {where}" if makers else where)


def _lines(result: "Cleaned") -> Iterator[str]:
    headline = f"{result.id}: {result.outcome}"
    if result.outcome in ("unsettled", "unjudged", "error"):
        headline += "; left as it was"
    yield printable(headline)
    for number, reason in result.removed.items():
        removal = f"  - {number}. {result.original[number - 1].text}"
        if reason:
            removal += f"  ({reason})"
        yield printable(removal)
    for number, line in enumerate(result.lines, 1):
        if line.origin is None:
            yield printable(f"  + {number}. {line.text}")
    for finding in result.findings:
        if finding.severity != "note":
            for text in render(finding).split("\n"):
                yield f"  {text}"
