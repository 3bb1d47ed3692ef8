"""Put a task to a method: revise until a proposal passes its checks, and repair if none does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from planproof.domains import broken_invariants
from planproof.llm.task import Proposal, Task, TaskChecker
from planproof.methods.method import Method
from planproof.methods.rescue import repaired
from planproof.verifier import Abstention, Checker, Finding, Review, Revision, Round, revise


def decide(
    method: Method, task: Task, rounds: int, on_round: Callable[[Round[Proposal]], object] = lambda _: None
) -> Revision[Proposal]:
    """A repaired plan is one more round, and faces the same checks of a plan as the model's."""
    if task.has("facts") and (broken := broken_invariants(task.pack, task.problem)):
        reason = "the facts cannot all be true: " + broken[0].message.replace("\n", ", but ")
        return Revision(None, (), Abstention(reason, broken))
    on_goal = (*method.on_goal, *(method.on_new_goal if task.goal is None else ()))
    on_facts = (*method.on_facts, *(method.on_unmeasured_facts if task.facts == "unmeasured" else ()))
    checkers: list[Checker[Proposal]] = [
        _Reading(is_enough=not method.on_plan),
        *(_Bound(checker, task, of_problem=True) for checker in on_facts),
        *(_Bound(checker, task) for checker in (*on_goal, *method.on_plan)),
    ]
    revision = revise(lambda history: method.proposer.propose(task, history), checkers, rounds, on_round)
    ran_out = revision.accepted is None and len(revision.rounds) == rounds
    basis = _basis(revision.rounds, task, on_goal, on_facts) if ran_out and method.repairs else None
    if basis is None:
        return revision
    proposal = repaired(task, basis)
    if isinstance(proposal, Abstention):
        return replace(revision, abstention=proposal)
    refusal = revision.abstention.reason if revision.abstention else ""
    for earlier in revision.rounds:
        same = (earlier.proposal.steps, earlier.proposal.is_complete) == (
            proposal.steps,
            proposal.is_complete,
        )
        # Asking again until a critic gives in would get round its objection.
        if same and (objections := _objections(earlier, method)):
            reason = f"{refusal}, and repair finds only a plan that was sent back"
            return replace(revision, abstention=Abstention(reason, objections))
    reviews = (_Bound(checker, task).check(proposal) for checker in method.on_plan)
    last = Round(rounds + 1, proposal, tuple(filter(None, reviews)))
    on_round(last)
    if last.passed:
        return Revision(proposal, (*revision.rounds, last))
    reason = f"{refusal}, and the repaired plan was sent back too"
    return Revision(None, (*revision.rounds, last), Abstention(reason, last.findings))


def _objections(earlier: Round[Proposal], method: Method) -> tuple[Finding, ...]:
    """What a critic, or a user's checker, had against the plan itself."""
    names = {each.name for each in method.on_plan if each not in method.proofs}
    against = [review for review in earlier.reviews if review.checker in names and review.answer == "fail"]
    unexplained = [Finding("rejected", f"sent back by the {each.checker}") for each in against]
    return tuple(finding for review in against for finding in review.findings) or tuple(unexplained)


def _basis(
    history: Sequence[Round[Proposal]],
    task: Task,
    on_goal: Sequence[TaskChecker],
    on_facts: Sequence[TaskChecker],
) -> Proposal | None:
    """The latest proposal whose goal passed, and whose facts did too where there are no others."""
    unmeasured = task.facts == "unmeasured"
    needed = {checker.name for checker in (*on_goal, *(on_facts if unmeasured else ()))}
    for latest in reversed(history):
        passed = {review.checker for review in latest.reviews if review.answer == "pass"}
        if latest.proposal.readable and needed <= passed and not (unmeasured and latest.proposal.faults):
            return latest.proposal
    if task.goal is not None and not unmeasured:
        return replace(history[-1].proposal, goal=task.goal, faults=(), readable=True)
    return None


@dataclass(frozen=True)
class _Reading:
    is_enough: bool
    """A baseline that has no checker takes any proposal that can be read."""
    name = "reader"

    def check(self, proposal: Proposal, /) -> Review | None:
        if proposal.faults:
            return Review(self.name, "fail", proposal.faults)
        return Review(self.name, "pass") if self.is_enough else None


@dataclass(frozen=True)
class _Bound:
    """A checker with its task. `of_problem` ones apply only to a proposal that states a problem."""

    checker: TaskChecker
    task: Task
    of_problem: bool = False

    @property
    def name(self) -> str:
        return self.checker.name

    def check(self, proposal: Proposal, /) -> Review | None:
        if not proposal.readable or (self.of_problem and proposal.stated is None):
            return None
        if lacking := [need for need in self.checker.needs if not self.task.has(need)]:
            message = f"'{self.name}' was not asked, because this task has no {lacking[0]}"
            return Review(self.name, "cannot-judge", (Finding("not-judged", message, severity="warning"),))
        review = self.checker.check(self.task, proposal)
        # A model that was asked and gave no verdict has not approved.
        return replace(review, required=True) if review.model else review
