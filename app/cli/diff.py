"""`planproof diff`: is this the problem, or the domain, that was meant?"""

import argparse
import json
import re
import sys
from contextlib import suppress
from pathlib import Path

from planproof.cli import NO, UNUSABLE, YES, kinds
from planproof.cli.options.planning import seconds
from planproof.differences import diff, diff_cases, diff_domains
from planproof.validation import domain_document
from planproof.verifier import InputError, render
from planproof.verifier.difference.problems import TIME_LIMIT, Difference
from planproof.verifier.rendering import printable

_STATUS = {"equivalent": YES, "different": NO, "undecided": NO, "error": UNUSABLE}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s [options] DOMAIN REFERENCE CANDIDATE [PLAN]\n"
        "       %(prog)s [options] REFERENCE-DOMAIN CANDIDATE-DOMAIN [PROBLEM...]\n"
        "       %(prog)s [options] --batch CASES.jsonl"
    )
    parser.epilog = "Exit status: 0 equivalent, 1 different or undecided, 2 an input could not be used."
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="PDDL files; a domain may be a pack")
    add(
        "--plan",
        metavar="PLAN",
        help="a plan for the candidate, to try on the reference",
    )
    add(
        "--batch", metavar="CASES.jsonl", help="compare every case in a JSON Lines file"
    )
    add(
        "--by",
        type=kinds,
        default=[],
        metavar="KEYS",
        help="the batch's rows (default: model,method)",
    )
    add("--html", metavar="FILE", help="write the batch's tables and cases as a page")
    add("--json", action="store_true", help="print one JSON object for each case")
    add(
        "--time-limit",
        type=seconds,
        default=TIME_LIMIT,
        metavar="SECONDS",
        help="for each case, before it is undecided (default: 20)",
    )


def execute(args: argparse.Namespace) -> int:
    files = args.files
    if args.batch and not files and not args.plan:
        return _batch(args)
    if args.batch or args.by or args.html or len(files) < 2:
        raise InputError.of(
            "usage",
            "give DOMAIN REFERENCE CANDIDATE, two domains, or --batch CASES.jsonl with any --by and --html",
        )
    if len(files) == 2 or _is_domain(files[1]):
        result = diff_domains(
            files[0], files[1], map(Path, files[2:]), time_limit=args.time_limit
        )
        name = files[1]
    elif len(files) + bool(args.plan) <= 4:
        plan = args.plan or next(iter(files[3:]), None)
        result = diff(
            files[0],
            Path(files[1]),
            Path(files[2]),
            plan and Path(plan),
            time_limit=args.time_limit,
        )
        name = files[2]
    else:
        raise InputError.of("usage", "give one candidate and one plan, or use --batch")
    if args.json:
        print(json.dumps({"id": name, **result.to_json()}))
    else:
        _describe(name, result)
    if result.plan is not None and result.plan.verdict == "error":
        return UNUSABLE
    return _STATUS[result.verdict]


def _is_domain(name: str) -> bool:
    with suppress(InputError):
        text = re.sub(";.*", "", domain_document(name).read().lower())
        return re.findall(r"\(\s*define\s*\(\s*(domain|problem)\b", text) == ["domain"]
    return False


def _describe(name: str, result: Difference) -> None:
    lines = [printable(f"{name}: {result.verdict}")]
    if changed := [
        f"{ours} -> {theirs}"
        for ours, theirs in result.mapping.items()
        if ours != theirs
    ]:
        lines.append(
            printable(
                f"{'renaming' if result else 'closest renaming'}: {', '.join(changed)}"
            )
        )
    for finding in result.findings:
        if finding.position or result.verdict == "error":
            print(render(finding), file=sys.stderr)
        else:
            first, *others = map(printable, finding.message.split("\n"))
            lines += [first, *[f"  {line}" for line in others]]
    if result.plan is not None:
        lines.append(
            "the plan solves the reference"
            if result.plan
            else "the plan does not solve the reference"
        )
        lines += map(render, result.plan.findings)
    print("\n".join(lines))


def _batch(args: argparse.Namespace) -> int:
    from planproof.report.study.differences import DiffTally
    from planproof.report.study.page import check_page, write_page

    if args.html:
        check_page(args.html)
    tally = DiffTally(args.by)
    status = YES
    for each in diff_cases(args.batch, time_limit=args.time_limit):
        status = max(status, _STATUS[each.difference.verdict])
        if args.json:
            print(json.dumps(each.to_json()), flush=True)
        elif each.difference.verdict == "error":
            print(
                f"{printable(str(each.case.id))}: {render(each.difference.findings[0])}",
                file=sys.stderr,
            )
        if each.is_broken:
            tally.add_broken()
        else:
            tally.add(
                str(each.case.id),
                each.case.fields,
                each.difference,
                each.solvable,
                each.texts,
            )
    report = tally.report(f"Problems against their references: {Path(args.batch).name}")
    if args.html:
        report = write_page(report, Path(args.html))
    if not args.json:
        print(report)
    return status
