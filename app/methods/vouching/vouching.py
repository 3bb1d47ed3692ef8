"""Who vouches for a stated goal: the built-in reader, a tested critic or the user."""

from collections.abc import Sequence
from dataclasses import replace

from planproof.domains import read_back
from planproof.llm.critics import GoalCritic
from planproof.llm.embedded.reader import ALREADY_THERE
from planproof.llm.task import Proposal, Task
from planproof.methods.vouching import reader
from planproof.methods.vouching.critic import tested_approval
from planproof.methods.vouching.user import Vouch
from planproof.verifier import (
    Abstention,
    Condition,
    Exists,
    Finding,
    Problem,
    Review,
    Round,
    holds,
)
from planproof.verifier.pddl.conditions import conjuncts

READER, USER = "built-in reader", "user"
_UNVOUCHED = "unvouched-goal"
_WAYS_OUT = (
    "answer the question in a terminal, "
    "or reword the instruction so that the built-in reader reads it"
)


class Vouching:
    """For one task that has no goal yet.

    Its three checks go in this order, and one approval is enough.
    """

    def __init__(self, task: Task, critic: GoalCritic, user: Vouch | None) -> None:
        self._task = task
        self._critic = critic
        self._user = user
        self._vouchers: dict[Condition, str] = {}
        self._critics_reviews: dict[Condition, Review] = {}

    def voucher(self, goal: Condition) -> str | None:
        return self._vouchers.get(goal)

    def in_readers_terms(self, proposal: Proposal) -> Proposal:
        """Where the two agree on this scene but could part on a later one, the reader's
        goal stands.
        """
        meant = self._meant(proposal)
        problem = self._task.problem_of(proposal)
        if not proposal.readable or isinstance(meant, Abstention):
            return proposal
        pack = self._task.pack
        if not reader.agrees(pack, problem, meant):
            return proposal
        if reader.covers_the_same(pack, problem, meant):
            return proposal
        stated = self._said(proposal.goal)
        note = f'It stated "{stated}", which here comes to the built-in reader\'s goal.'
        return replace(proposal, goal=meant, notes=(*proposal.notes, note))

    def by_reader(self, proposal: Proposal) -> Review | None:
        meant = self._meant(proposal)
        if self.voucher(proposal.goal) == READER:
            # On a photograph, this proposal may have other facts.
            del self._vouchers[proposal.goal]
        if isinstance(meant, Abstention):
            return None
        if reader.agrees(self._task.pack, self._task.problem_of(proposal), meant):
            self._vouchers[proposal.goal] = READER
            return Review(READER, "pass")
        stated = self._said(proposal.goal)
        lines = [
            f'the goal is not what the instruction asks for: it reads "{stated}"',
            f'the built-in reader takes the instruction to mean "{self._said(meant)}"',
        ]
        finding = Finding(
            "goal-mismatch",
            "\n".join(lines),
            fix=f"state the goal {meant}",
            details={"goal": str(meant)},
        )
        return Review(READER, "fail", (finding,))

    def by_critic(self, proposal: Proposal) -> Review | None:
        """A goal is put to it once, so that repeating the goal cannot wear it down."""
        goal = proposal.goal
        if self.voucher(goal) == READER or self._doubt(proposal):
            return None
        if goal not in self._critics_reviews:
            review = self._critic.check(self._task, proposal)
            if review.answer == "pass":
                review = tested_approval(
                    self._critic, self._task, self._task.problem_of(proposal)
                )
            if review.answer == "pass":
                self._vouchers[goal] = self._critic.name
            self._critics_reviews[goal] = review
        return self._critics_reviews[goal]

    def by_user(self, proposal: Proposal) -> Review | None:
        voucher = self.voucher(proposal.goal)
        if voucher not in (None, USER):
            return None
        if voucher == USER or self._chosen([proposal.goal]) is not None:
            return Review(USER, "pass")
        message = f'nothing vouches for the goal "{self._said(proposal.goal)}"'
        if doubt := self._doubt(proposal):
            finding = Finding(_UNVOUCHED, f"{message}\n{doubt}", fix=_WAYS_OUT)
        else:
            fix = f"{_WAYS_OUT}, or use a --critic-model that can tell"
            finding = Finding(_UNVOUCHED, message, fix=fix)
        return Review(USER, "cannot-judge", (finding,), required=True)

    def dead_end(self, history: Sequence[Round[Proposal]]) -> Abstention | None:
        """No further proposal can mend the lack of anyone to vouch."""
        if not history:
            return None
        findings = history[-1].findings
        for finding in findings:
            if finding.kind == _UNVOUCHED:
                return Abstention(finding.message.partition("\n")[0], findings)
        return None

    def settle_dispute(
        self, history: Sequence[Round[Proposal]]
    ) -> Condition | Abstention | None:
        """If the proposer and the reader still differ, the goal that the user chooses.

        Otherwise None.
        """
        readable = [each for each in history if each.proposal.readable]
        if not readable or not _answers(readable[-1], READER, "fail"):
            return None
        latest = readable[-1]
        meant = self._meant(latest.proposal)
        assert not isinstance(meant, Abstention), "the reader has objected"
        goals = [meant]
        if _answers(latest, "goal audit", "pass"):
            goals.append(latest.proposal.goal)
        if (chosen := self._chosen(goals)) is not None:
            return chosen
        objection = next(each for each in latest.reviews if each.checker == READER)
        (finding,) = objection.findings
        fix = (
            "choose between them in a terminal, "
            "or leave out --model to take the reader's"
        )
        reason = (
            "the proposer's goal and the built-in reader's still differ, "
            "and only you can choose"
        )
        others = tuple(each for each in latest.findings if each is not finding)
        return Abstention(reason, (replace(finding, fix=fix), *others))

    def _chosen(self, goals: Sequence[Condition]) -> Condition | None:
        if self._user is None:
            return None
        by_english = {self._said(goal): goal for goal in goals}
        answer = self._user(self._task.instruction, list(by_english))
        chosen = by_english.get(str(answer))
        if chosen is not None:
            self._vouchers[chosen] = USER
        return chosen

    def _doubt(self, proposal: Proposal) -> str | None:
        """Why no critic can know what is meant."""
        meant = self._meant(proposal)
        if not isinstance(meant, Abstention):
            return None
        if any(finding.kind == ALREADY_THERE for finding in meant.findings):
            return meant.reason
        if _is_a_count_met_already(self._task, self._task.problem_of(proposal)):
            return "so many are in place already, and the instruction may ask for more"
        return None

    def _meant(self, proposal: Proposal) -> Condition | Abstention:
        return reader.readers_goal(self._task, self._task.problem_of(proposal))

    def _said(self, goal: Condition) -> str:
        return read_back(self._task.pack, goal)


def _answers(latest: Round[Proposal], checker: str, answer: str) -> bool:
    return any(
        (review.checker, review.answer) == (checker, answer)
        for review in latest.reviews
    )


def _is_a_count_met_already(task: Task, problem: Problem) -> bool:
    for part, positive in conjuncts(problem.goal):
        if (
            positive
            and isinstance(part, Exists)
            and holds(task.pack.domain, problem, part)
        ):
            return True
    return False
