"""`planproof lint`: everything that is wrong or doubtful in a domain and its problems."""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator

from planproof.authoring.linting import LintResult, lint
from planproof.verifier import Finding, printable, render
from planproof.verifier.finding import counted
from planproof.verifier.validation import Document

_SHOWN = 10


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("domain", metavar="DOMAIN", help="a PDDL file, a pack's folder or a built-in pack's name")
    add("problems", metavar="PROBLEM", nargs="*", help="PDDL files; a pack's examples are linted anyway")
    add("--portability", action="store_true", help="ask tarski, unified-planning and pyperplan to read them")
    add(
        "--ignore",
        action="append",
        default=[],
        metavar="CODES",
        help="leave out the findings with these codes",
    )
    add("--strict", action="store_true", help="exit with 1 on a warning too")
    add("--all", action="store_true", help=f"show more than {_SHOWN} warnings of one code in a file")
    add("--json", action="store_true", help="print the findings as JSON")


def execute(args: argparse.Namespace) -> int:
    ignore = " ".join(args.ignore).replace(",", " ").split()
    result = lint(args.domain, map(Document, args.problems), portability=args.portability, ignore=ignore)
    if args.json:
        import json

        print(json.dumps(result.to_json()))
    else:
        print("\n".join([*finding_lines(result.findings, args.all), summary(result)]))
    return 0 if result and not (args.strict and result.count_of("warning")) else 1


def finding_lines(findings: Iterable[Finding], every: bool = False) -> Iterator[str]:
    counts: Counter[tuple[object, str]] = Counter()
    for finding in findings:
        key = (finding.position and finding.position.file, finding.kind)
        counts[key] += finding.severity != "error"
        if every or counts[key] <= _SHOWN or finding.severity == "error":
            yield render(finding) + "\n"
    for (file, code), count in counts.items():
        if count > _SHOWN and not every:
            yield printable(f"{file}: {count - _SHOWN} more of {code}, which `lint --all` shows") + "\n"


def summary(result: LintResult) -> str:
    counts = [(result.count_of(severity), severity) for severity in ("error", "warning", "note")]
    found = ", ".join(counted(count, severity) for count, severity in counts if count) or "no findings"
    return f"{found} in {counted(len(result.files), 'file')}" + (
        f"; {result.silenced} silenced" if result.silenced else ""
    )
