"""The table of what each step needs and changes."""

from collections.abc import Sequence
from dataclasses import dataclass

from planproof.verifier import Verdict


@dataclass(frozen=True)
class LedgerLine:
    """`needs` has each fact with the step that provided it. `reasons` say why it fails."""

    anchor: str | None
    number: int | None
    what: str
    when: str = ""
    changes: Sequence[tuple[str, str]] = ()
    needs: Sequence[tuple[str, int]] = ()
    reasons: Sequence[str] = ()


def reasons_of(verdict: Verdict) -> list[str]:
    """The deciding findings' lines, without a heading that only names the step."""
    lines: list[str] = []
    for finding in verdict.findings:
        if finding.severity == "error":
            first, *others = finding.message.split("\n")
            lines += (
                others
                if finding.step and verdict.failure != "constraint"
                else [first, *others]
            )
    return lines


def tag_of(verdict: Verdict) -> str:
    """For the step at fault."""
    tags = {"malformed": "malformed", "constraint": "breaks a constraint"}
    return tags.get(verdict.failure or "", "fails")
