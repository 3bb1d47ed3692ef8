"""Findings with each failing fact also in English."""

from collections.abc import Callable
from contextlib import suppress
from typing import Protocol, runtime_checkable

from planproof.verifier.finding import Finding, InputError
from planproof.verifier.frozen import replace
from planproof.verifier.pddl.conditions import Fact

Say = Callable[[Fact], str]


@runtime_checkable
class SaysFacts(Protocol):
    def say_fact(self, fact: Fact, /) -> str: ...


def in_english(findings: tuple[Finding, ...], phrases: object) -> tuple[Finding, ...]:
    """A fault in the phrases costs only the English: no verdict rests on them."""
    if isinstance(phrases, SaysFacts):
        with suppress(InputError):
            return tuple(
                with_phrases(finding, phrases.say_fact) for finding in findings
            )
    return findings


def with_phrases(finding: Finding, say: Say) -> Finding:
    """`say` gives a fact as a clause, as `Pack.say_fact` does.

    Compound conditions stay in PDDL alone.
    """
    if finding.kind not in ("precondition", "goal"):
        return finding
    message = finding.message
    for miss in finding.details.get("unmet", [finding.details]):
        atom = miss.get("literal", "")
        wanted = not atom.startswith("(not (")
        if not wanted:
            atom = atom[len("(not ") : -1]
        if atom.count("(") != 1:
            continue
        clause = say(tuple(atom[1:-1].split()))
        if clause.startswith("("):
            continue
        demand = _demand(clause, wanted)
        for start in ("\n", "goal not met: "):
            message = message.replace(
                f"{start}{atom} is ", f"{start}{demand}: {atom} is ", 1
            )
    return replace(finding, message=message)


def _demand(clause: str, wanted: bool) -> str:
    must = "must" if wanted else "must not"
    subject, verb, rest = clause.partition(" is ")
    if verb and subject not in ("nothing", "there") and not rest.startswith("not "):
        return f"{subject} {must} be {rest}"
    return f"it {must} be that {clause}"
