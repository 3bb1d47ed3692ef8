"""`planproof cases`: a balanced set of cases with known mistakes."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from planproof.cli import YES, kinds, whole
from planproof.verifier.rendering import printable


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "source",
        metavar="DOMAIN|CASES.jsonl",
        help="a pack or PDDL file, or cases whose valid plans to use",
    )
    add(
        "problems",
        nargs="*",
        default=[],
        metavar="PROBLEM",
        help="PDDL files (default: the pack's examples)",
    )
    add(
        "--count",
        type=whole,
        default=200,
        metavar="N",
        help="how many, half of them valid (default: 200)",
    )
    add(
        "--seed",
        type=int,
        default=0,
        help="the same seed gives the same cases (default: 0)",
    )
    add(
        "--mistake",
        action="extend",
        type=kinds,
        default=[],
        metavar="KIND",
        help="only missing, swapped, redundant, irrelevant, contradictory,"
        " wrong-object, early-stop or wrong-goal; repeatable",
    )
    add("--obfuscate", action="store_true", help="give everything a meaningless name")
    add("--out", metavar="FILE", help="a new file (default: standard output)")


def execute(args: Namespace) -> int:
    from planproof.evaluation.cases.generating import make_cases
    from planproof.verifier.files.writing import check_new, write_whole

    folder = None
    if args.out:
        check_new(args.out)
        folder = os.path.dirname(args.out) or "."
    cases = make_cases(
        args.source,
        args.problems,
        folder=folder,
        count=args.count,
        seed=args.seed,
        mistakes=args.mistake,
        obfuscate=args.obfuscate,
    )
    text = "".join(json.dumps(case) + "\n" for case in cases)
    if args.out:
        write_whole(Path(args.out), text)
    else:
        sys.stdout.write(text)
    print("\n".join(map(printable, _summary(cases, args))), file=sys.stderr)
    return YES


def _summary(cases: Sequence[Mapping[str, Any]], args: Namespace) -> Iterator[str]:
    from planproof.evaluation.cases.mistakes import MISTAKES

    planted = Counter(case["mistake"]["kind"] for case in cases)
    valid = sum(case["expected"]["verdict"] == "valid" for case in cases)
    asked = ("none", *(args.mistake or MISTAKES))
    counts = ", ".join(f"{planted[kind]} {kind}" for kind in asked)
    yield f"{len(cases)} cases, {valid} of them valid: {counts}"
    if len(cases) < args.count:
        yield "these tasks allow no more different ones: add problems"
    if args.out:
        yield f"wrote {args.out}"
