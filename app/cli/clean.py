"""`planproof clean`: remove needless steps from demonstrations, and add missing ones."""

import json
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from planproof.cli.model_options import add_model_options, open_models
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
    given = {
        key: getattr(args, key)
        for key in ("method", "domain", "problem", "instruction", "rounds", "out")
    }
    results = clean(
        args.demonstrations,
        model=model,
        critic=critic,
        keep_recoveries=args.keep_recoveries,
        on_result=show,
        **given,
    )
    if not args.json:
        outcomes = ", ".join(
            f"{n} {name}"
            for name, n in Counter(each.outcome for each in results).most_common()
        )
        removed = sum(len(each.removed) for each in results)
        added = sum(line.origin is None for each in results for line in each.lines)
        makers = [
            *(each.method for each in results if each.method),
            *(m.name for m in (model, critic) if m),
        ]
        by, changes = (
            ", ".join(dict.fromkeys(makers)),
            f"{counted(removed, 'step')} removed, {added} added",
        )
        print(f"{counted(len(results), 'demonstration')}: {outcomes}; {changes}")
        if any(each.validated == "for form" for each in results):
            print(
                "without a problem, the domain checks only each step's action and number of arguments"
            )
        where = (
            f"wrote {args.out}" if args.out else "nothing was written: add --out FILE"
        )
        print(printable(f"by {by}; {where}" if by else where))
    return max(_STATUS.get(each.outcome, 1) for each in results)


def _lines(result: "Cleaned") -> Iterator[str]:
    kept = (
        "; left as it was"
        if result.outcome in ("unsettled", "unjudged", "error")
        else ""
    )
    yield printable(f"{result.id}: {result.outcome}{kept}")
    for number, reason in result.removed.items():
        yield printable(
            f"  - {number}. {result.original[number - 1].text}"
            + (f"  ({reason})" if reason else "")
        )
    yield from (
        printable(f"  + {n}. {line.text}")
        for n, line in enumerate(result.lines, 1)
        if line.origin is None
    )
    for finding in result.findings:
        if finding.severity != "note":
            yield from (f"  {line}" for line in render(finding).split("\n"))
