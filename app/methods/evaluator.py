"""Put a task to a method: revise until a proposal passes, and repair if none does."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from planproof.domains import broken_invariants
from planproof.llm.embedded import EmbeddedProposer
from planproof.llm.task import Need, Proposal, Task, TaskChecker
from planproof.methods.method import Method
from planproof.methods.rescue import repaired
from planproof.methods.vouching.user import Vouch
from planproof.methods.vouching.vouching import READER, USER, Vouching
from planproof.verifier import (
    Abstention,
    Checker,
    Condition,
    Finding,
    InputError,
    Review,
    Revision,
    Round,
    revise,
)
from planproof.verifier.revision import reviews_of

OnRound = Callable[[Round[Proposal]], object]
NEEDS: tuple[Need, ...] = ("facts", "picture", "scene")
_OF_THE_PROBLEM = (READER, "goal critic", "fact check")


@dataclass(frozen=True)
class Decision(Revision[Proposal]):
    vouched_by: str | None = None
    """For a goal that was stated here: the built-in reader, the goal critic or the
    user.
    """


def check_needs(method: Method, available: Collection[Need]) -> None:
    """A checker that could not be asked would enforce nothing."""
    for checker in (*method.on_plan, *method.critics):
        if lacking := [need for need in checker.needs if need not in available]:
            message = (
                f"the checker '{checker.name}' needs {lacking[0]!r}, "
                "which this task does not have"
            )
            fix = "plan from a camera, or change the checker's `needs`"
            raise InputError.of("unmet-need", message, fix=fix)


def decide(
    method: Method,
    task: Task,
    rounds: int,
    on_round: OnRound = lambda _: None,
    vouch: Vouch | None = None,
) -> Decision:
    """`vouch` is asked where only the user can say that a goal is the one meant."""
    check_needs(method, [need for need in NEEDS if task.has(need)])
    if task.has("facts") and (broken := broken_invariants(task.pack, task.problem)):
        clash = broken[0].message.replace("\n", ", but ")
        reason = f"the facts cannot all be true: {clash}"
        return Decision(None, (), Abstention(reason, broken))
    if task.goal is not None or method.goal_critic is None:
        revision = _Evaluator(method, task, on_round).revised(rounds)
        if task.goal is None and isinstance(method.proposer, EmbeddedProposer):
            return Decision(**vars(revision), vouched_by=READER)
        return Decision(**vars(revision))

    vouching = Vouching(task, method.goal_critic, vouch)
    revision = _Evaluator(method, task, on_round, vouching).revised(rounds)
    if revision.accepted:
        return Decision(
            **vars(revision), vouched_by=vouching.voucher(revision.accepted.goal)
        )
    chosen = vouching.settle_dispute(revision.rounds)
    if chosen is None or isinstance(chosen, Abstention):
        return Decision(None, revision.rounds, chosen or revision.abstention)
    return _with_chosen_goal(method, task, chosen, rounds, on_round, revision.rounds)


def _with_chosen_goal(
    method: Method,
    task: Task,
    goal: Condition,
    rounds: int,
    on_round: OnRound,
    earlier: Sequence[Round[Proposal]],
) -> Decision:
    """Further rounds, once the user has settled which goal is meant."""
    later: list[Round[Proposal]] = []

    def renumbered(latest: Round[Proposal]) -> None:
        later.append(replace(latest, number=len(earlier) + latest.number))
        on_round(later[-1])

    standing = None
    if earlier[-1].proposal.goal == goal:
        standing = earlier[-1].proposal
    evaluator = _Evaluator(method, replace(task, goal=goal), renumbered)
    revision = evaluator.revised(rounds, standing)
    return Decision(revision.accepted, (*earlier, *later), revision.abstention, USER)


def judged(method: Method, task: Task, proposal: Proposal) -> Round[Proposal]:
    """One proposal before the checks that `decide` would put it to, with nobody
    to ask.
    """
    vouching = None
    if task.goal is None and method.goal_critic:
        vouching = Vouching(task, method.goal_critic, user=None)
    unrepaired = replace(method, repairs=False)
    evaluator = _Evaluator(unrepaired, task, lambda _: None, vouching)
    return evaluator.revised(1, proposal).rounds[0]


class _Evaluator:
    def __init__(
        self,
        method: Method,
        task: Task,
        on_round: OnRound,
        vouching: Vouching | None = None,
    ) -> None:
        self._method = method
        self._task = task
        self._on_round = on_round
        self._vouching = vouching
        self._of_statement: list[Checker[Proposal]] = [
            _Reading(is_enough=not (method.on_plan or method.critics)),
            *(_Bound(checker, task, of_problem=True) for checker in method.on_facts),
            *(_Bound(checker, task) for checker in method.on_goal),
        ]
        self._of_plan: list[Checker[Proposal]] = [
            _Bound(checker, task) for checker in method.on_plan
        ]
        self._critics: list[Checker[Proposal]] = []
        if task.facts == "unmeasured":
            self._critics += [
                _Bound(each, task, of_problem=True)
                for each in method.on_unmeasured_facts
            ]
        if vouching:
            self._of_plan.insert(0, _NamedCheck(READER, vouching.by_reader))
            self._critics += [
                _NamedCheck("goal critic", vouching.by_critic),
                _NamedCheck(USER, vouching.by_user),
            ]
        self._critics += [_Bound(checker, task) for checker in method.critics]

    def revised(self, rounds: int, first: Proposal | None = None) -> Revision[Proposal]:
        """`first` is a proposal that has been made already."""

        def propose(history: Sequence[Round[Proposal]]) -> Proposal | Abstention:
            if first and not history:
                return first
            return self._dead_end(history) or self._proposal(history)

        checkers = [*self._of_statement, *self._of_plan]
        revision = revise(propose, checkers, rounds, self._on_round, last=self._critics)
        has_run_out = revision.accepted is None and len(revision.rounds) == rounds
        if has_run_out and self._method.repairs and not self._dead_end(revision.rounds):
            revision = self._with_repair(revision)
        return replace(
            revision, abstention=self._dead_end(revision.rounds) or revision.abstention
        )

    def _proposal(self, history: Sequence[Round[Proposal]]) -> Proposal | Abstention:
        proposal = self._method.proposer.propose(self._task, history)
        if self._vouching and isinstance(proposal, Proposal):
            return self._vouching.in_readers_terms(proposal)
        return proposal

    def _dead_end(self, history: Sequence[Round[Proposal]]) -> Abstention | None:
        if self._vouching is None:
            return None
        return self._vouching.dead_end(history)

    def _with_repair(self, revision: Revision[Proposal]) -> Revision[Proposal]:
        """A repaired plan is one more round, and faces the same checks of a plan as the
        model's.
        """
        basis = self._basis(revision.rounds)
        if basis is None:
            return revision
        proposal = repaired(self._task, basis)
        if isinstance(proposal, Abstention):
            return replace(revision, abstention=proposal)
        refusal = revision.abstention.reason if revision.abstention else ""
        for earlier in revision.rounds:
            is_same = earlier.proposal.steps == proposal.steps
            is_same = is_same and earlier.proposal.is_complete == proposal.is_complete
            # Asking again until a critic gives in would get round its objection.
            if is_same and (objections := _objections(earlier, self._method)):
                reason = f"{refusal}, and repair finds only a plan that was sent back"
                return replace(revision, abstention=Abstention(reason, objections))
        last = Round(
            len(revision.rounds) + 1,
            proposal,
            reviews_of(proposal, self._of_plan, self._critics),
        )
        self._on_round(last)
        if last.passed:
            return Revision(proposal, (*revision.rounds, last))
        reason = f"{refusal}, and the repaired plan was sent back too"
        return Revision(
            None, (*revision.rounds, last), Abstention(reason, last.findings)
        )

    def _basis(self, history: Sequence[Round[Proposal]]) -> Proposal | None:
        """The latest proposal with nothing against its goal, nor against facts that are
        its own.
        """
        task = self._task
        for latest in reversed(history):
            if self._is_sound(latest):
                return latest.proposal
        if task.goal is not None and task.facts != "unmeasured":
            last = history[-1].proposal
            return replace(last, goal=task.goal, faults=(), readable=True)
        return None

    def _is_sound(self, latest: Round[Proposal]) -> bool:
        """Whether its goal, and any facts of its own, have passed their checks."""
        if not latest.proposal.readable:
            return False
        needed = self._method.on_goal
        if self._task.facts == "unmeasured":
            if latest.proposal.faults:
                return False
            needed += self._method.on_facts
        passed = set()
        for review in latest.reviews:
            if review.blocks and review.checker in _OF_THE_PROBLEM:
                return False
            if review.answer == "pass":
                passed.add(review.checker)
        return all(checker.name in passed for checker in needed)


def _objections(earlier: Round[Proposal], method: Method) -> tuple[Finding, ...]:
    """What a critic, or a user's checker, had against the plan itself."""
    checkers = (*method.on_plan, *method.critics)
    names = {each.name for each in checkers if each not in method.proofs}
    findings: list[Finding] = []
    unexplained = []
    for review in earlier.reviews:
        if review.checker in names and review.answer == "fail":
            findings += review.findings
            message = f"sent back by the {review.checker}"
            unexplained.append(Finding("rejected", message))
    return tuple(findings or unexplained)


@dataclass(frozen=True)
class _Reading:
    is_enough: bool
    """A baseline that has no checker takes any proposal that can be read."""
    name = "reader"

    def check(self, proposal: Proposal, /) -> Review | None:
        if proposal.faults:
            return Review(self.name, "fail", proposal.faults)
        if self.is_enough:
            return Review(self.name, "pass")
        return None


@dataclass(frozen=True)
class _NamedCheck:
    name: str
    review: Callable[[Proposal], Review | None]

    def check(self, proposal: Proposal, /) -> Review | None:
        if not proposal.readable:
            return None
        return self.review(proposal)


@dataclass(frozen=True)
class _Bound:
    """A checker with its task.

    `of_problem` ones apply only to a proposal that states a problem.
    """

    checker: TaskChecker
    task: Task
    of_problem: bool = False

    @property
    def name(self) -> str:
        return self.checker.name

    def check(self, proposal: Proposal, /) -> Review | None:
        if not proposal.readable or (self.of_problem and proposal.stated is None):
            return None
        review = self.checker.check(self.task, proposal)
        if review.model:
            # A model that was asked and gave no verdict has not approved.
            return replace(review, required=True)
        return review
