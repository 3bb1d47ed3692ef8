"""`planproof lint`: all that is wrong or doubtful in a domain and its problems."""

import argparse
import os
from collections.abc import Iterable, Iterator

from planproof import __version__
from planproof.authoring.layout import DESCRIPTION
from planproof.authoring.pack_lint.linting import LintResult, lint
from planproof.cli import NO, YES
from planproof.verifier import Finding, render
from planproof.verifier.files.text import STANDARD_INPUT, read_standard_input
from planproof.verifier.finding import counted
from planproof.verifier.rendering import printable
from planproof.verifier.validation.inputs import Document

# How many alike findings are shown in full, and how many more by their line alone.
_SHOWN = 10
_SAME_ERRORS = 3
_LINES_LISTED = 12


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        metavar="PATH",
        nargs="+",
        help="domains, problems, folders of them, a built-in pack's name, "
        "or - for standard input",
    )
    add(
        "--stdin-name",
        default=STANDARD_INPUT,
        metavar="PATH",
        help="where the text on standard input belongs, so that its domain is found",
    )
    add(
        "--by-name",
        action="store_true",
        help="never check a problem against a domain of another name that is listed",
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
    form = parser.add_mutually_exclusive_group().add_argument
    form("--json", action="store_true", help="print the findings as JSON")
    form("--sarif", action="store_true", help="print them as SARIF, for code scanning")


def execute(args: argparse.Namespace) -> int:
    ignore = " ".join(args.ignore).replace(",", " ").split()
    first, *others = [
        _argument(path, args.stdin_name) for path in dict.fromkeys(args.paths)
    ]
    result = lint(
        first, others, portability=args.portability, ignore=ignore, by_name=args.by_name
    )
    if args.json:
        import json

        print(json.dumps(result.to_json()))
    elif args.sarif:
        import json

        from planproof.verifier.lint.sarif import sarif_log

        print(json.dumps(sarif_log(result.findings, __version__), indent=1))
    else:
        print("\n".join([*finding_lines(result.findings, args.all), summary(result)]))
    if not result or (args.strict and result.count_of("warning")):
        return NO
    return YES


def _argument(path: str, stdin_name: str) -> Document | str:
    """Nothing on the command line is taken for PDDL, whatever it looks like."""
    if path == "-":
        return Document(stdin_name, read_standard_input())
    is_pack_name = not os.path.exists(path) and path.replace("-", "_").isidentifier()
    if is_pack_name or os.path.isdir(path) or os.path.basename(path) == DESCRIPTION:
        return path
    return Document(path)


def finding_lines(findings: Iterable[Finding], every: bool = False) -> Iterator[str]:
    """Errors are alike if they say the same, other findings if they share a code."""
    alike: dict[tuple[object, ...], list[Finding]] = {}
    for finding in findings:
        is_error = finding.severity == "error"
        in_file = finding.position and finding.position.file
        key = (in_file, finding.kind, is_error and finding.message)
        group = alike.setdefault(key, [])
        group.append(finding)
        limit = _SAME_ERRORS if is_error else _SHOWN
        if every or len(group) <= limit:
            yield render(finding) + "\n"
    if every:
        return
    for (file, code, message), group in alike.items():
        limit = _SAME_ERRORS if message else _SHOWN
        if more := group[limit:]:
            what = f"{len(more)} more of {code} like the above"
            yield printable(f"{file}: {what}, on lines {_line_numbers(more)}") + "\n"


def _line_numbers(findings: list[Finding]) -> str:
    listed = findings[:_LINES_LISTED]
    numbers = [str(each.position.line) for each in listed if each.position]
    text = ", ".join(dict.fromkeys(numbers))
    if len(findings) > _LINES_LISTED:
        text += " ..."
    return text


def summary(result: LintResult) -> str:
    counts = []
    for severity in ("error", "warning", "note"):
        if count := result.count_of(severity):
            counts.append(counted(count, severity))
    found = ", ".join(counts) or "no findings"
    text = f"{found} in {counted(len(result.files), 'file')}"
    if result.silenced:
        text += f"; {result.silenced} silenced"
    return text
