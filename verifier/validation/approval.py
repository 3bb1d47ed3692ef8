"""The only kind of plan that an executor takes."""

from collections.abc import Iterable
from dataclasses import replace
from types import MappingProxyType
from typing import Any, NoReturn, final

from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.problem import Problem, Step
from planproof.verifier.validation.check import check_plan
from planproof.verifier.validation.verdict import Verdict


@final
class Approved:
    """Steps that the validator found to reach the goal from just `problem`'s state.

    Only `approve` makes one, and it cannot be changed afterwards.
    """

    __slots__ = ("domain", "problem", "steps")
    domain: Domain
    problem: Problem
    steps: tuple[Step, ...]

    def __new__(cls, *args: object, **kwargs: object) -> "Approved":
        raise TypeError(
            "only the verifier approves a plan: call approve(domain, problem, steps)"
        )

    def __init_subclass__(cls) -> None:
        raise TypeError("Approved cannot be subclassed")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("an approved plan cannot be changed")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("an approved plan cannot be changed")

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, or a pickle from another process, is validated again."""
        return approve, (self.domain, self.problem, self.steps)

    def __repr__(self) -> str:
        return f"<Approved for {self.problem.name}: {' '.join(map(str, self.steps))}>"

    def applies_to(self, problem: Problem) -> bool:
        """Whether the steps were checked on this state and goal, under any name."""
        return replace(problem, name=self.problem.name) == self.problem


def approve(
    domain: Domain, problem: Problem, steps: Iterable[Step]
) -> Approved | Verdict:
    """The approved plan, or the verdict that says why not."""
    # Copies, so that the caller cannot later alter what was checked.
    plan = tuple(Step(step.action, tuple(step.args)) for step in steps)
    snapshot = replace(
        problem,
        objects=MappingProxyType(dict(problem.objects)),
        values=MappingProxyType(dict(problem.values)),
        init=frozenset(problem.init),
        unknown=frozenset(problem.unknown),
    )
    verdict = check_plan(domain, snapshot, plan)
    if not verdict.valid:
        return verdict
    approved = object.__new__(Approved)
    for name, value in (("domain", domain), ("problem", snapshot), ("steps", plan)):
        object.__setattr__(approved, name, value)
    return approved
