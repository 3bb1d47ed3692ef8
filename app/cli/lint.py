"""`planproof lint`: everything that is wrong or doubtful in a domain and its problems."""

import argparse
from collections.abc import Iterable, Iterator

from planproof.authoring.pack_lint.linting import LintResult, lint
from planproof.verifier import Finding, render
from planproof.verifier.finding import counted
from planproof.verifier.rendering import printable
from planproof.verifier.validation.inputs import Document

_SHOWN, _SAME_ERRORS = 10, 3


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "domain",
        metavar="DOMAIN",
        help="a PDDL file, a pack's folder or a built-in pack's name",
    )
    add(
        "problems",
        metavar="PROBLEM",
        nargs="*",
        help="PDDL files (default: those in a folder given as DOMAIN); a pack's examples count anyway",
    )
    add(
        "--portability",
        action="store_true",
        help="ask tarski, unified-planning and pyperplan to read them",
    )
    add(
        "--ignore",
        action="append",
        default=[],
        metavar="CODES",
        help="leave out the findings with these codes",
    )
    add("--strict", action="store_true", help="exit with 1 on a warning too")
    add("--all", action="store_true", help="show every finding, however many are alike")
    add("--json", action="store_true", help="print the findings as JSON")


def execute(args: argparse.Namespace) -> int:
    ignore = " ".join(args.ignore).replace(",", " ").split()
    result = lint(
        args.domain,
        map(Document, args.problems),
        portability=args.portability,
        ignore=ignore,
    )
    if args.json:
        import json

        print(json.dumps(result.to_json()))
    else:
        print("\n".join([*finding_lines(result.findings, args.all), summary(result)]))
    return 0 if result and not (args.strict and result.count_of("warning")) else 1


def finding_lines(findings: Iterable[Finding], every: bool = False) -> Iterator[str]:
    """Errors are alike if they say the same, and other findings if they have one code."""
    alike: dict[tuple[object, ...], list[Finding]] = {}
    for finding in findings:
        is_error = finding.severity == "error"
        group = alike.setdefault(
            (
                finding.position and finding.position.file,
                finding.kind,
                is_error and finding.message,
            ),
            [],
        )
        group.append(finding)
        if every or len(group) <= (_SAME_ERRORS if is_error else _SHOWN):
            yield render(finding) + "\n"
    for (file, code, message), group in () if every else alike.items():
        if more := group[_SAME_ERRORS if message else _SHOWN :]:
            lines = ", ".join(
                dict.fromkeys(
                    str(each.position.line) for each in more[:12] if each.position
                )
            )
            what = f"{len(more)} more of {code} like the above, on lines {lines}{' ...' * (len(more) > 12)}"
            yield printable(f"{file}: {what}") + "\n"


def summary(result: LintResult) -> str:
    counts = [
        (result.count_of(severity), severity)
        for severity in ("error", "warning", "note")
    ]
    found = (
        ", ".join(counted(count, severity) for count, severity in counts if count)
        or "no findings"
    )
    return f"{found} in {counted(len(result.files), 'file')}" + (
        f"; {result.silenced} silenced" if result.silenced else ""
    )
