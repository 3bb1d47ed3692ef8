"""One plan to check, with its domain and problem."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from planproof.verifier.validation.inputs import Document
from planproof.verifier.validation.verdict import Verdict

_INPUTS = frozenset(
    ("domain", "domain_text", "problem", "problem_text", "plan", "plan_text")
)


class Case(NamedTuple):
    """`inputs` are domain, problem and plan, or the verdict on a line without them."""

    id: str | int
    inputs: tuple[Document, Document, Document] | Verdict
    fields: Mapping[str, Any] = {}
    """The whole line, for what else it holds."""
    line: int | None = None
    reference: Document | None = None
    """The problem that was meant. Beside one, a plan without a name is none."""

    def result(self, verdict: Verdict) -> dict[str, Any]:
        """The verdict as JSON, then the case's other keys, which replace none of it."""
        result = {"id": self.id, **verdict.to_json()}
        for key, value in self.fields.items():
            if key not in _INPUTS:
                result.setdefault(key, value)
        return result
