"""The answer about one plan."""

import math
from collections.abc import Mapping
from typing import Any, Literal

from planproof.verifier.finding import Finding
from planproof.verifier.frozen import Record, replace
from planproof.verifier.pddl.plan import Plan

Failure = Literal["malformed", "precondition", "goal", "constraint"]
BAD_REPLY = ("no-plan", "cut-off", "ambiguous")
"""The errors that are a model's result, and no fault of the user's input."""
UNANSWERED = "unanswered"
"""The code of a case that stands for a problem without a plan."""


class Verdict(Record, uncompared=("plan",)):
    """`step` counts from 1 in file order. `findings` starts with the deciding one.

    An `error` says nothing about the plan's merit: `input` names what could not be
    used. `plan` is the plan as it was read.
    """

    verdict: Literal["valid", "invalid", "error"]
    failure: Failure | None = None
    step: int | None = None
    cost: float | None = None
    findings: tuple[Finding, ...] = ()
    length: int | None = None
    input: Literal["domain", "problem", "plan", "case"] | None = None
    plan: Plan | None = None

    @property
    def valid(self) -> bool:
        return self.verdict == "valid"

    def __bool__(self) -> bool:
        """So that `if validate(...)` cannot pass a bad plan."""
        return self.valid

    @property
    def code(self) -> str | None:
        """The stable code of an error."""
        return self.findings[0].kind if self.verdict == "error" else None

    def for_file(self, name: str) -> "Verdict":
        """The verdict on the same text under another name."""
        if self.plan is None or self.plan.source == name:
            return self
        findings = []
        for finding in self.findings:
            at = finding.position
            if at and at.file == self.plan.source:
                findings.append(replace(finding, position=replace(at, file=name)))
            else:
                findings.append(finding)
        plan = replace(self.plan, source=name)
        return replace(self, findings=tuple(findings), plan=plan)

    def differences(self, expected: Mapping[str, Any]) -> list[str]:
        """Where this departs from a case's `expected`, in which null means not known.

        Costs are usually published rounded, so about six digits need agree.
        """
        found = []
        for name in ("verdict", "failure", "step", "cost"):
            ours, theirs = getattr(self, name), expected.get(name)
            if theirs is None or ours == theirs:
                continue
            are_costs = (
                name == "cost" and ours is not None and isinstance(theirs, int | float)
            )
            if not (are_costs and math.isclose(ours, theirs, rel_tol=5e-6)):
                found.append(f"{name} is {ours}, expected {theirs}")
        return found

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "failure": self.failure,
            "step": self.step,
            "cost": self.cost,
            "length": self.length,
            "input": self.input,
            "code": self.code,
            "findings": [finding.to_json() for finding in self.findings],
            "steps": None if self.plan is None else self.plan.texts(),
        }
