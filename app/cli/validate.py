"""`planproof validate`: a verdict for each plan."""

import argparse
import json
import os
import sys
from collections import Counter
from collections.abc import Iterable

from planproof.cli import NO, UNUSABLE, YES
from planproof.domains.locate import domain_file
from planproof.validation import domain_of_case
from planproof.verifier import InputError, Verdict, printable, render
from planproof.verifier.batch import validate_cases
from planproof.verifier.cases import Case, read_cases
from planproof.verifier.finding import counted
from planproof.verifier.pddl.conditions import number_text
from planproof.verifier.validation import Document

_STATUS = {"valid": YES, "invalid": NO, "error": UNUSABLE}
_REMEMBERED = 1000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] DOMAIN PROBLEM PLAN...\n       %(prog)s [options] --batch CASES.jsonl"
    parser.epilog = "Exit status: 0 all valid, 1 a plan is invalid, 2 an input could not be used."
    add = parser.add_argument
    add("domain", nargs="?", metavar="DOMAIN", help="a PDDL file, a pack's folder or a built-in pack's name")
    add("problem", nargs="?", metavar="PROBLEM", help="a PDDL file")
    add("plans", nargs="*", metavar="PLAN", default=[], help="a file of steps")
    add("--batch", metavar="CASES.jsonl", help="check every case in a JSON Lines file")
    add("--json", action="store_true", help="print one JSON object for each plan")
    add("--jobs", type=_jobs, default=1, metavar="N", help="use up to N processes (default: 1)")
    add("--strict", action="store_true", help="treat warnings about the PDDL as errors")


def execute(args: argparse.Namespace) -> int:
    tally: Counter[str] = Counter()
    shown: set[str] = set()
    for case, verdict in validate_cases(_cases(args), args.strict, args.jobs):
        tally[verdict.verdict] += 1
        if args.json:
            print(json.dumps({"id": case.id, **verdict.to_json()}))
        else:
            _describe(case, verdict, shown)
    if tally.total() > 1 and not args.json:
        errors = counted(tally["error"], "error")
        print(f"{tally.total()} plans: {tally['valid']} valid, {tally['invalid']} invalid, {errors}")
    return max(_STATUS[verdict] for verdict in tally)


def _jobs(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("expected a whole number from 1 up")
    return min(int(text), max(2, os.cpu_count() or 1))


def _cases(args: argparse.Namespace) -> Iterable[Case]:
    if args.batch is not None and args.domain is None:
        return read_cases(args.batch, domain_of_case)
    if args.batch is not None or not args.plans:
        raise InputError.of("usage", "give either DOMAIN PROBLEM PLAN..., or --batch CASES.jsonl")
    try:
        domain = Document(str(domain_file(args.domain)))
    except InputError as error:
        return [
            Case(plan, Verdict("error", findings=(error.finding,), input="domain")) for plan in args.plans
        ]
    return [Case(plan, (domain, Document(args.problem), Document(plan))) for plan in args.plans]


def _describe(case: Case, verdict: Verdict, shown: set[str]) -> None:
    """Why a plan is invalid is the answer, so it goes to standard output. Remarks on the input do not."""
    if len(shown) > _REMEMBERED:
        shown.clear()
    reasons = []
    for finding in verdict.findings:
        if verdict.verdict == "invalid" and finding.severity == "error":
            reasons.append(render(finding))
        elif (text := render(finding)) not in shown:
            # Plans that share a domain share its faults: once is enough.
            shown.add(text)
            sys.stdout.flush()
            print(text, file=sys.stderr)
    print(f"{printable(str(case.id))}: {_summary(verdict)}", *reasons, sep="\n")


def _summary(verdict: Verdict) -> str:
    if verdict.verdict == "error":
        return f"error: the {verdict.input} could not be used ({verdict.code})"
    steps = counted(verdict.length or 0, "step")
    if verdict.valid:
        return f"valid: {steps}" + ("" if verdict.cost is None else f", cost {number_text(verdict.cost)}")
    if verdict.step is None:
        return f"invalid: the goal does not hold after {steps}"
    return f"invalid: fails at step {verdict.step} of {verdict.length}"
