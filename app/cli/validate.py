"""`planproof validate`: a verdict for each plan."""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from planproof.cli import NO, UNUSABLE, YES, whole
from planproof.domains.locate import domain_file_name
from planproof.validation import domain_of_case, pack_phrases
from planproof.verifier import Finding, InputError, Verdict, render
from planproof.verifier.batch.cases import Case
from planproof.verifier.batch.validating import validate_cases
from planproof.verifier.files.text import STANDARD_INPUT, read_standard_input
from planproof.verifier.finding import counted
from planproof.verifier.pddl.conditions import number_text
from planproof.verifier.plans.reader import extracted_tag
from planproof.verifier.rendering import printable
from planproof.verifier.validation.check import TOLERANCE
from planproof.verifier.validation.inputs import CachingValidator, Document, Options
from planproof.verifier.validation.verdict import BAD_REPLY, UNANSWERED

if TYPE_CHECKING:
    from planproof.verifier.explanation.timed_trace import TimedTrace
    from planproof.verifier.explanation.trace import Trace

_STATUS = {"valid": YES, "invalid": NO, "error": UNUSABLE}
_REMEMBERED = 1000
_MANY_PATHS = 1000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s [options] DOMAIN PROBLEM PLAN...\n"
        "       %(prog)s [options] --batch CASES.jsonl"
    )
    parser.epilog = (
        "One file may be -, standard input. "
        "Exit status: 0 all valid, 1 a plan is invalid, 2 an input could not be used."
    )
    add = parser.add_argument
    add(
        "domain",
        nargs="?",
        metavar="DOMAIN",
        help="a PDDL file, a pack's folder or a built-in pack's name",
    )
    add(
        "problem",
        nargs="?",
        metavar="PROBLEM",
        help="a PDDL file, or a folder of them, named as the plans are",
    )
    add(
        "plans",
        nargs="*",
        metavar="PLAN",
        default=[],
        help="steps, JSON, a planner's log, a model's reply, or a folder of those",
    )
    add("--batch", metavar="CASES.jsonl", help="check every case in a JSON Lines file")
    add("--json", action="store_true", help="print one JSON object for each plan")
    add(
        "--jobs",
        type=whole,
        metavar="N",
        help="use up to N processes (default: every core, if the batch is long)",
    )
    add("--ray", metavar="ADDRESS", help="check on this Ray cluster")
    add("--strict", action="store_true", help="treat warnings about the PDDL as errors")
    add(
        "--tolerance",
        type=_tolerance,
        default=TOLERANCE,
        metavar="T",
        help="times closer than T are simultaneous (default: %(default)s)",
    )
    add(
        "--extract",
        metavar="last|tag:NAME",
        help="which plan to take from a reply that has several",
    )
    add(
        "--written-for",
        metavar="PROBLEM",
        help="the plans name this problem's objects: rename them as `diff` does",
    )
    add(
        "--brief",
        action="store_true",
        help="give verdicts without reasons, which is quicker",
    )
    add("--trace", action="store_true", help="show what each step changes")
    add(
        "--html",
        metavar="FILE",
        help="write a page with one plan's states, causal links or Gantt chart",
    )
    add(
        "--summary",
        action="store_true",
        help="print validity, pass@k and failure kinds, not verdicts",
    )
    add(
        "--by",
        action="append",
        default=[],
        metavar="KEY",
        help="summarise by a case's KEY; in folders, by folder or task",
    )
    add(
        "--pass-at",
        action="append",
        type=whole,
        default=[],
        metavar="K",
        help="report pass@K in the summary",
    )


def execute(args: argparse.Namespace) -> int:
    extracted_tag(args.extract)
    summary = args.summary or args.by or args.pass_at
    options = Options(
        args.strict,
        args.tolerance,
        args.extract,
        pack_phrases,
        not (summary or args.brief),
    )
    if summary and (args.trace or args.html):
        raise InputError.of(
            "usage",
            "a summary shows no single plan, "
            "so it goes with neither --trace nor --html",
        )
    if args.html and (len(args.plans) != 1 or os.path.isdir(args.plans[0])):
        raise InputError.of("usage", "--html takes one plan: give DOMAIN PROBLEM PLAN")
    jobs = args.jobs
    if jobs is None and args.batch == "-":
        # Whoever writes cases to a pipe may wait for each verdict.
        jobs = 1
    cases = _cases(args)
    if args.written_for:
        from planproof.differences import renamed_cases

        cases = renamed_cases(
            cases,
            Document(args.written_for),
            args.extract,
            lambda note: _remark(note, set()),
        )
    results = validate_cases(cases, options, jobs, args.ray)
    if summary:
        counts = _summarise(results, args)
    else:
        validator = CachingValidator(options)
        counts = _report(results, args, validator)
    return max(_STATUS[verdict] for verdict in counts)


def _report(
    results: Iterable[tuple[Case, Verdict]],
    args: argparse.Namespace,
    validator: CachingValidator,
) -> Counter[str]:
    counts: Counter[str] = Counter()
    shown: set[str] = set()
    for case, verdict in results:
        if verdict.code == UNANSWERED:
            continue
        counts[verdict.verdict] += 1
        trace = None
        if args.trace or args.html:
            trace = _explained(case, verdict, args, validator)
        if args.json:
            result = case.result(verdict)
            if args.trace:
                result["trace"] = None if trace is None else trace.to_json()
            sys.stdout.write(_json(result) + "\n")
        else:
            _describe(case, verdict, shown)
            if trace is not None:
                sys.stdout.writelines(f"{printable(line)}\n" for line in trace.lines())
    if counts.total() > 1 and not args.json:
        verdicts = f"{counts['valid']} valid, {counts['invalid']} invalid"
        errors = counted(counts["error"], "error")
        print(f"{counts.total()} plans: {verdicts}, {errors}")
    return counts


def _explained(
    case: Case, verdict: Verdict, args: argparse.Namespace, validator: CachingValidator
) -> "Trace | TimedTrace | None":
    """Writes the page and gives the trace, if asked for and there is a plan to show."""
    if verdict.plan is None or isinstance(case.inputs, Verdict):
        return None
    task = validator.task(*case.inputs[:2])
    if isinstance(task, Verdict):
        return None
    from planproof.verifier.validation.tracing import trace_of

    trace = trace_of(task, verdict.plan, verdict, args.tolerance)
    if args.html:
        from planproof.report.plan.page import write_plan_page

        write_plan_page(args.html, task, verdict.plan, verdict, trace)
    return trace if args.trace else None


def _summarise(
    results: Iterable[tuple[Case, Verdict]], args: argparse.Namespace
) -> Counter[str]:
    from planproof.verifier.batch.summary import Summary

    summary = Summary(args.by, args.pass_at)
    shown: set[str] = set()
    for case, verdict in results:
        summary.add(case, verdict)
        # A bad reply is a result. Anything else that cannot be read is for the user to
        # mend.
        if verdict.verdict == "error" and verdict.code not in (*BAD_REPLY, UNANSWERED):
            _remark(verdict.findings[0], shown)
    for key in summary.absent_keys():
        _remark(
            Finding("unknown-key", f"no case has the key '{key}'", severity="warning"),
            shown,
        )
    if args.json:
        print(_json(summary.to_json()))
    else:
        print("\n".join(map(printable, summary.lines())))
    # A problem without a plan is a no, and no fault of the input.
    unanswered = summary.total.errors[UNANSWERED]
    return (
        summary.total.verdicts + Counter(invalid=unanswered) - Counter(error=unanswered)
    )


def _json(value: object) -> str:
    import json

    return json.dumps(value)


def _tolerance(text: str) -> float:
    try:
        if 0 <= float(text) < float("inf"):
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("expected a number from 0 up, such as 0.001")


def _cases(args: argparse.Namespace) -> Iterable[Case]:
    if args.batch is not None and args.domain is None:
        from planproof.verifier.batch.case_files import read_cases

        return read_cases(args.batch, domain_of_case)
    if args.batch is not None or not args.plans:
        raise InputError.of(
            "usage", "give either DOMAIN PROBLEM PLAN..., or --batch CASES.jsonl"
        )
    if [args.domain, args.problem, *args.plans].count("-") > 1:
        raise InputError.of("usage", "only one input can be standard input")
    try:
        domain = _document("-" if args.domain == "-" else domain_file_name(args.domain))
    except InputError as error:
        unusable = Verdict("error", findings=(error.finding,), input="domain")
        return [Case(plan, unusable) for plan in args.plans]
    problem = _document(args.problem)
    if _has_folder([args.problem, *args.plans]) and "-" not in args.plans:
        from planproof.verifier.batch.case_folders import paired

        return paired(
            domain, problem, args.plans, lambda finding: _remark(finding, set())
        )
    return [Case(plan, (domain, problem, _document(plan))) for plan in args.plans]


def _has_folder(paths: list[str]) -> bool:
    if len(paths) > _MANY_PATHS and os.sep == "/":
        # Listing their few folders is quicker than asking about each.
        with suppress(OSError):
            names = {"", ".", ".."}
            for parent in {path[: path.rfind("/") + 1] for path in paths}:
                names.update(
                    each.name for each in os.scandir(parent or ".") if each.is_dir()
                )
            paths = [path for path in paths if path.rpartition("/")[2] in names]
    return any(map(os.path.isdir, paths))


def _document(name: str) -> Document:
    if name == "-":
        return Document(STANDARD_INPUT, read_standard_input())
    return Document(name)


def _describe(case: Case, verdict: Verdict, shown: set[str]) -> None:
    """Why a plan is invalid is the answer, so it goes to standard output.

    Remarks on the input do not.
    """
    text = f"{printable(str(case.id))}: {_headline(verdict)}\n"
    for finding in verdict.findings:
        if verdict.verdict == "invalid" and finding.severity == "error":
            text += f"{render(finding)}\n"
        else:
            _remark(finding, shown)
    sys.stdout.write(text)


def _remark(finding: Finding, shown: set[str]) -> None:
    """Plans that share a domain share its faults: once is enough."""
    if len(shown) > _REMEMBERED:
        shown.clear()
    if (text := render(finding)) not in shown:
        shown.add(text)
        sys.stdout.flush()
        print(text, file=sys.stderr)


def _headline(verdict: Verdict) -> str:
    if verdict.verdict == "error":
        return f"error: the {verdict.input} could not be used ({verdict.code})"
    steps = counted(verdict.length or 0, "step")
    if verdict.valid:
        if verdict.cost is None:
            return f"valid: {steps}"
        return f"valid: {steps}, cost {number_text(verdict.cost)}"
    if verdict.failure == "constraint":
        if verdict.step:
            return f"invalid: a constraint is broken at step {verdict.step}"
        return "invalid: a constraint is broken"
    if verdict.step is None and verdict.failure == "precondition":
        return "invalid: a process or an event fails"
    if verdict.step is None:
        return f"invalid: the goal does not hold after {steps}"
    return f"invalid: fails at step {verdict.step} of {verdict.length}"
