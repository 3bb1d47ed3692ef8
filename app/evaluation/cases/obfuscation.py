"""Give a task meaningless names, so that a model has only its logic to go on."""

import hashlib
import re
from collections.abc import Sequence

from planproof.verifier import Domain, Problem, Step, write_domain, write_problem

_CONSONANTS, _VOWELS = "bdfgklmnprstvz", "aeiou"
_KEPT = (
    "object",
    "number",
    "total-cost",
    "total-time",
    "define",
    "domain",
    "problem",
    "and",
    "or",
    "not",
    "minimize",
)
_NAME = re.compile(r"(?<![^\s(])\??[^\s()?:;][^\s()]*")


def obfuscated(
    domain: Domain, problem: Problem, steps: Sequence[Step], seed: int
) -> tuple[str, str, list[Step]]:
    """The domain's text, the problem's, and the steps.

    With one seed, a name always gets the same word.
    """
    tables = (
        domain.types,
        domain.constants,
        domain.predicates,
        domain.functions,
        domain.actions,
        problem.objects,
    )
    names = {domain.name, problem.name, problem.domain_name}.union(*tables)
    names.difference_update(_KEPT)

    def new_name(found: re.Match[str]) -> str:
        name = found[0]
        if name.startswith("?"):
            return "?" + _word(name, seed)
        if name in names:
            return _word(name, seed)
        return name

    def renamed(text: str) -> str:
        return _NAME.sub(new_name, text)

    plan = [
        Step(renamed(step.action), tuple(map(renamed, step.args))) for step in steps
    ]
    return renamed(write_domain(domain)), renamed(write_problem(problem)), plan


def _word(name: str, seed: int) -> str:
    """Of four syllables, so that two names are all but sure to differ."""
    digest = hashlib.sha256(f"{seed} {name}".encode(errors="replace")).digest()
    return "".join(
        _CONSONANTS[byte % 14] + _VOWELS[byte // 14 % 5] for byte in digest[:4]
    )
