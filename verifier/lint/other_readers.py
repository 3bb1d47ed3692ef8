"""A script that writes each file's complaint to answer.json.

Its arguments are READER DOMAIN PROBLEM...
"""

import json
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

Read = Callable[[str, str | None], object]


def _tarski() -> Read:
    from tarski.io import PDDLReader

    def read(domain: str, problem: str | None) -> object:
        reader = PDDLReader(raise_on_error=True)
        if problem:
            return reader.read_problem(domain, problem)
        return reader.parse_domain(domain)

    return read


def _unified_planning() -> Read:
    from unified_planning.io import PDDLReader

    return lambda domain, problem: PDDLReader().parse_problem(domain, problem)


def _pyperplan() -> Read:
    # It is under the GPL, which is why this is a program apart, and why it is named
    # only here.
    parser_type = import_module("pyperplan.pddl.parser").Parser

    def read(domain: str, problem: str | None) -> object:
        parser = parser_type(domain, problem)
        parsed = parser.parse_domain()
        if problem:
            return parser.parse_problem(parsed)
        return parsed

    return read


def _complaint(read: Read, domain: str, problem: str | None) -> str | None:
    try:
        read(domain, problem)
    except (Exception, SystemExit) as error:
        return " ".join(f"{type(error).__name__}: {error}".split())[:300]
    return None


if __name__ == "__main__":
    name, domain, *problems = sys.argv[1:]
    read = {
        "tarski": _tarski,
        "unified_planning": _unified_planning,
        "pyperplan": _pyperplan,
    }[name]()
    complaints = [_complaint(read, domain, None)]
    if not complaints[0]:
        complaints += [_complaint(read, domain, problem) for problem in problems]
    Path("answer.json").write_text(json.dumps(complaints), encoding="ascii")
