"""Propose, check, feed back: the bounded loop.

It serves plans, domains or anything else that can be checked.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, Protocol, TypeVar

from planproof.verifier.finding import Finding, counted

Proposal = TypeVar("Proposal")
Checked = TypeVar("Checked", contravariant=True)


@dataclass(frozen=True)
class Review:
    """One checker's answer about one proposal."""

    checker: str
    answer: Literal["pass", "fail", "cannot-judge"]
    findings: tuple[Finding, ...] = ()
    model: str | None = None
    """The model that judged. None for a symbolic check."""
    required: bool = False
    """Whether the proposal cannot pass while this checker cannot judge it."""

    @property
    def blocks(self) -> bool:
        return self.answer == "fail" or (self.required and self.answer != "pass")


@dataclass(frozen=True)
class Abstention:
    """The decision to propose nothing, with its reason."""

    reason: str
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class Round(Generic[Proposal]):
    number: int
    proposal: Proposal
    reviews: tuple[Review, ...]

    @property
    def passed(self) -> bool:
        """Any checker has a veto, and a proposal that none could judge fails."""
        judged = any(review.answer == "pass" for review in self.reviews)
        return judged and not any(review.blocks for review in self.reviews)

    @property
    def findings(self) -> tuple[Finding, ...]:
        findings: list[Finding] = []
        for review in self.reviews:
            findings += review.findings
        return tuple(findings)


@dataclass(frozen=True)
class Revision(Generic[Proposal]):
    """How the loop ended: either `accepted` or `abstention` is None."""

    accepted: Proposal | None
    rounds: tuple[Round[Proposal], ...]
    abstention: Abstention | None = None


class Checker(Protocol[Checked]):
    @property
    def name(self) -> str: ...

    def check(self, proposal: Checked, /) -> Review | None:
        """None where the check does not apply."""


def reviews_of(
    proposal: Proposal,
    checkers: Sequence[Checker[Proposal]],
    last: Sequence[Checker[Proposal]] = (),
) -> tuple[Review, ...]:
    reviews = []
    for checker in checkers:
        if review := checker.check(proposal):
            reviews.append(review)
    for checker in last:
        if any(review.blocks for review in reviews):
            break
        if review := checker.check(proposal):
            reviews.append(review)
    return tuple(reviews)


def revise(
    propose: Callable[[Sequence[Round[Proposal]]], Proposal | Abstention],
    checkers: Sequence[Checker[Proposal]],
    rounds: int,
    on_round: Callable[[Round[Proposal]], object] | None = None,
    last: Sequence[Checker[Proposal]] = (),
) -> Revision[Proposal]:
    """Ask for at most `rounds` proposals, until one passes.

    Each is made in view of the earlier rounds.

    Every checker sees every proposal, so that the proposer hears of all its faults at
    once. The `last` ones are dear, and each is asked only while nothing speaks against
    the proposal.
    """
    history: tuple[Round[Proposal], ...] = ()
    for number in range(1, rounds + 1):
        proposal = propose(history)
        if isinstance(proposal, Abstention):
            return Revision(None, history, proposal)
        latest = Round(number, proposal, reviews_of(proposal, checkers, last))
        history += (latest,)
        if on_round:
            on_round(latest)
        if latest.passed:
            return Revision(proposal, history)
    reason = f"no proposal passed its checks in {counted(len(history), 'round')}"
    findings = history[-1].findings if history else ()
    return Revision(None, history, Abstention(reason, findings))
