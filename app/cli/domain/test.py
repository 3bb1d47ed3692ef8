"""`planproof domain test`: lint a pack, run its examples, and walk at random."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from planproof.cli.domain.common import Shown, add_domain_argument
from planproof.cli.lint import finding_lines, summary
from planproof.verifier.finding import counted
from planproof.verifier.rendering import printable

if TYPE_CHECKING:
    from planproof.authoring.testing import PackReport


def configure(parser: ArgumentParser) -> None:
    add_domain_argument(parser)
    add = parser.add_argument
    add("--seed", type=int, default=0, help="for the walks (default: 0)")
    add(
        "--walks",
        type=int,
        default=10,
        metavar="N",
        help="from each example problem (default: 10)",
    )
    add(
        "--length",
        type=int,
        default=40,
        metavar="N",
        help="the steps of a walk (default: 40)",
    )
    add(
        "--time-limit",
        type=float,
        default=10,
        metavar="SECONDS",
        help="to plan for one problem (default: 10)",
    )
    add(
        "--strict",
        action="store_true",
        help="fail on a warning, and on anything that no example tests",
    )


def execute(args: Namespace) -> Shown:
    from planproof.authoring.testing import check_pack

    report = check_pack(
        args.domain,
        seed=args.seed,
        walks=args.walks,
        length=args.length,
        time_limit=args.time_limit,
    )
    gaps = report.lint.count_of("warning") or report.uncovered or report.untested
    passed = bool(report) and not (args.strict and gaps)
    data = {**report.to_json(), "passed": passed}
    return Shown(
        passed, data, [*_report_lines(report), "passed" if passed else "failed"]
    )


def _report_lines(report: "PackReport") -> Iterator[str]:
    remarks = [each for each in report.lint.findings if each.severity != "error"]
    yield from finding_lines([*remarks, *report.failures])
    yield f"lint:      {summary(report.lint)}"
    if not report.was_run:
        yield "examples:  not run, because the pack cannot be loaded"
        return
    yield f"examples:  {_examples_summary(report)}"
    yield f"walks:     {_walks_summary(report)}"
    if report.uncovered:
        yield printable(f"coverage:  no example runs {', '.join(report.uncovered)}")
    else:
        yield "coverage:  every action runs in an example"
    for (action, kind), parts in groupby(report.untested, lambda part: part[:2]):
        texts = " ".join(part.text for part in parts)
        yield printable(
            f"{'':11}no example would miss this {kind} of {action}: {texts}"
        )


def _examples_summary(report: "PackReport") -> str:
    if not report.outcomes:
        return (
            "none; in examples/, add p1.pddl with p1.plan, cases.jsonl, "
            "or a problem with the comment `; expect: solvable`"
        )
    failed = sum(bool(outcome.fault) for outcome in report.outcomes)
    text = f"{len(report.outcomes) - failed} passed"
    if failed:
        text += f", {failed} failed"
    return text


def _walks_summary(report: "PackReport") -> str:
    if not report.walked:
        return "none; they need an invariant and a problem"
    steps = counted(report.walked, "step")
    if any(finding.kind == "broken-invariant" for finding in report.failures):
        return steps
    return f"{steps}, and no invariant broke"
