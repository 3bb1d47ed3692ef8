"""Ask the person at the cell before the arm moves."""

import sys
from collections.abc import Callable, Sequence

from planproof.robot.arm import Pose
from planproof.verifier import InputError
from planproof.verifier.rendering import printable

Confirm = Callable[[str], bool]


class Declined(Exception):
    """The run may not go on: the person said no, or a step would be repeated blind."""


def confirm(question: str) -> bool:
    """On standard error, which leaves standard output to the result.

    Only a yes is one.
    """
    text = "\n".join(map(printable, question.split("\n")))
    _forget_typing()
    print(f"{text} [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline() if sys.stdin else ""
    if not answer:
        print(file=sys.stderr)
        fix = "run it in a terminal, or add --yes to move without being asked"
        raise InputError.of(
            "not-confirmed", "there is no input to confirm the motion with", fix=fix
        )
    return answer.strip().lower() in ("y", "yes")


def _forget_typing() -> None:
    """What was typed before the question was shown does not answer it."""
    if sys.platform != "win32" and sys.stdin and sys.stdin.isatty():
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)


class Consent:
    """With no one to ask, all is allowed."""

    def __init__(
        self, ask: Confirm | None = None, question: str = "Move the arm?"
    ) -> None:
        self._ask = ask
        self._question = question
        self._may_look = False
        self._confirmed: Sequence[str] = ()

    def to_look(self, pose: Pose) -> None:
        """No plan can be shown before the table has been seen, so a motion to see it is
        asked for apart.
        """
        if not self._ask or self._may_look:
            return
        question = (
            f"To see the table, the arm has to move above it, first to {pose.where()}."
            "\nIt takes hold of nothing until you have confirmed a plan. Move to look?"
        )
        if self._ask(question) is not True:
            raise Declined("the motion to look at the table was not confirmed")
        self._may_look = True

    def to_act(self, goal: str, steps: Sequence[str]) -> bool:
        """Whether the person was asked, so that time has passed."""
        if not (self._ask and steps) or steps == self._confirmed:
            return False
        lines = [f"{number:4}. {step}" for number, step in enumerate(steps, 1)]
        question = "\n".join([f"Goal: {goal}", "Plan:", *lines, self._question])
        if self._ask(question) is not True:
            raise Declined("the plan was not confirmed")
        self._may_look = True
        self._confirmed = steps
        return True
