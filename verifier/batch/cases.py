"""One plan to check, with its domain and problem."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from planproof.verifier.validation.inputs import Document
from planproof.verifier.validation.verdict import Verdict

_INPUTS = frozenset(
    f"{key}{ending}"
    for key in ("domain", "problem", "plan")
    for ending in ("", "_text")
)


class Case(NamedTuple):
    """`inputs` are the domain, the problem and the plan, or else the verdict on a line that lacks them."""

    id: str | int
    inputs: tuple[Document, Document, Document] | Verdict
    fields: Mapping[str, Any] = {}
    """The whole line, for what else it holds."""
    line: int | None = None

    def result(self, verdict: Verdict) -> dict[str, Any]:
        """The verdict as JSON, followed by the case's other keys. These never replace a verdict's field."""
        result = {"id": self.id, **verdict.to_json()}
        for key, value in self.fields.items():
            if key not in _INPUTS:
                result.setdefault(key, value)
        return result
