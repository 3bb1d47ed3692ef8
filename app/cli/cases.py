"""`planproof cases`: a balanced set of cases with known mistakes."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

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
        help="only missing, swapped, redundant, irrelevant, contradictory, wrong-object, early-stop or"
        " wrong-goal; repeatable",
    )
    add("--obfuscate", action="store_true", help="give everything a meaningless name")
    add("--out", metavar="FILE", help="a new file (default: standard output)")


def execute(args: Namespace) -> int:
    from planproof.evaluation.cases.generating import make_cases
    from planproof.evaluation.cases.mistakes import MISTAKES
    from planproof.verifier.files.writing import check_new, write_whole

    if args.out:
        check_new(args.out)
    given = {
        "count": args.count,
        "seed": args.seed,
        "mistakes": args.mistake,
        "obfuscate": args.obfuscate,
    }
    folder = (os.path.dirname(args.out) or ".") if args.out else None
    cases = make_cases(args.source, args.problems, folder=folder, **given)
    text = "".join(json.dumps(case) + "\n" for case in cases)
    if args.out:
        write_whole(Path(args.out), text)
    else:
        sys.stdout.write(text)
    planted, valid = (
        Counter(case["mistake"]["kind"] for case in cases),
        sum(c["expected"]["verdict"] == "valid" for c in cases),
    )
    lines = [
        f"{len(cases)} cases, {valid} of them valid: "
        + ", ".join(f"{planted[k]} {k}" for k in ("none", *(args.mistake or MISTAKES)))
    ]
    lines += ["these tasks allow no more different ones: add problems"] * (
        len(cases) < args.count
    )
    lines += [f"wrote {args.out}"] * bool(args.out)
    print("\n".join(map(printable, lines)), file=sys.stderr)
    return YES
