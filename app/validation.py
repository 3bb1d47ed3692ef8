"""Validation where a domain may also be a pack's folder or a built-in pack's name."""

import os
from collections.abc import Iterable
from pathlib import Path

from planproof import verifier
from planproof.domains.locate import built_in_packs, domain_file
from planproof.verifier import Domain, InputError, Problem, Step, Verdict
from planproof.verifier.text import unreadable
from planproof.verifier.validation import Input


def validate(
    domain: Domain | Input, problem: Problem | Input, plan: Iterable[Step] | Input, *, strict: bool = False
) -> Verdict:
    """Judge one plan. Each argument is a parsed object, a path or the text itself; the domain may be a pack.

    Input that cannot be used gives an `error` verdict. With `strict`, so does a warning about the PDDL.
    """
    is_text = isinstance(domain, str) and ("(" in domain or not domain) and not os.path.exists(domain)
    if not isinstance(domain, Domain) and not is_text:
        try:
            domain = _located(domain)
        except InputError as error:
            return Verdict("error", findings=(error.finding,), input="domain")
    return verifier.validate(domain, problem, plan, strict=strict)


def domain_of_case(folder: str, name: str) -> str:
    """The PDDL file for a case's `domain`: a path from the case file's folder, or else a built-in pack."""
    try:
        return str(_located(os.path.join(folder, name)))
    except InputError:
        if name not in built_in_packs():
            raise
        return str(_located(name))


def _located(name: Input) -> Path:
    """A name that the system rejects spoils one verdict, and not the batch."""
    try:
        return domain_file(name)
    except (OSError, ValueError) as error:
        raise unreadable(os.fspath(name), error) from None
