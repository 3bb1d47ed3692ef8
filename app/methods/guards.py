"""A user's proposer or checker that misbehaves ends the run with a message, and never
passes a plan.
"""

import traceback
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import TypeVar, get_args

from planproof.domains import Pack
from planproof.llm.task import Need, Proposal, Proposer, Screening, Task, TaskChecker
from planproof.verifier import (
    Abstention,
    Condition,
    Finding,
    InputError,
    Review,
    Round,
    Step,
)

Result = TypeVar("Result")


class GuardedProposer:
    def __init__(self, proposer: Proposer) -> None:
        self._proposer = proposer
        self.name = _name_of(proposer, "proposer", ("name", "propose"))

    def screen(self, instruction: str, pack: Pack) -> Abstention | None:
        inner = self._proposer
        if not isinstance(inner, Screening):
            return None
        return _call(self.name, lambda: inner.screen(instruction, pack))

    def propose(
        self, task: Task, history: Sequence[Round[Proposal]]
    ) -> Proposal | Abstention:
        answer = _call(self.name, lambda: self._proposer.propose(task, history))
        if isinstance(answer, Abstention):
            return answer
        if not isinstance(answer, Proposal):
            raise _refusal(
                self.name,
                f"it returned {type(answer).__name__}, not a Proposal or an Abstention",
            )
        if not (isinstance(answer.steps, tuple) and _all_are(answer.steps, Step)):
            raise _refusal(self.name, "its proposal's steps are not a tuple of Step")
        if not isinstance(answer.goal, Condition):
            raise _refusal(
                self.name,
                "its proposal's goal is not a condition",
                "make one with read_condition",
            )
        return answer


class GuardedChecker:
    def __init__(self, checker: TaskChecker) -> None:
        self._checker = checker
        self.name = _name_of(checker, "checker", ("name", "needs", "check"))
        self.needs: Collection[Need] = checker.needs
        known = get_args(Need)
        is_collection = isinstance(self.needs, tuple | list | set | frozenset)
        if not (is_collection and set(self.needs) <= set(known)):
            reason = f"its `needs` must be a tuple of any of {', '.join(known)}"
            raise _refusal(self.name, reason)

    def check(self, task: Task, proposal: Proposal) -> Review:
        review = _call(self.name, lambda: self._checker.check(task, proposal))
        if not isinstance(review, Review):
            raise _refusal(
                self.name, f"it returned {type(review).__name__}, not a Review"
            )
        if review.answer not in ("pass", "fail", "cannot-judge"):
            raise _refusal(
                self.name,
                f"it answered {review.answer!r}",
                "answer pass, fail or cannot-judge",
            )
        is_sequence = isinstance(review.findings, tuple | list)
        if not (is_sequence and _all_are(review.findings, Finding)):
            raise _refusal(
                self.name, "its review's findings are not a tuple of Finding"
            )
        return replace(review, findings=tuple(review.findings), required=True)


def _all_are(items: Sequence[object], kind: type) -> bool:
    return all(isinstance(item, kind) for item in items)


def _name_of(plug_in: Proposer | TaskChecker, what: str, members: Sequence[str]) -> str:
    if lacking := [member for member in members if not hasattr(plug_in, member)]:
        raise _refusal(
            type(plug_in).__name__,
            f"it has no `{lacking[0]}`",
            f"a {what} has {', '.join(members)}",
        )
    return str(plug_in.name)


def _call(name: str, function: Callable[[], Result]) -> Result:
    try:
        return function()
    except InputError:
        raise
    except Exception as error:
        where = traceback.extract_tb(error.__traceback__)[-1]
        message = f"{name!r} raised {type(error).__name__}: {error}"
        raise InputError.of(
            "bad-plug-in", message, where.filename, where.lineno
        ) from error


def _refusal(name: str, reason: str, fix: str | None = None) -> InputError:
    return InputError.of("bad-plug-in", f"{name!r} cannot be used: {reason}", fix=fix)
