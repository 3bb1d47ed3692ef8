"""Ask the person who gave the instruction what it means."""

import sys
from collections.abc import Callable, Sequence

from planproof import events
from planproof.user.consent import confirm
from planproof.verifier import InputError

Vouch = Callable[[str, Sequence[str]], str | None]
"""Given the instruction and one or two goals in English, the goal that is meant, or
None.
"""


def recorded(vouch: Vouch | None, tell: events.Listener) -> Vouch:
    """An answer is an event, so that a replay can give it again."""

    def ask(instruction: str, goals: Sequence[str]) -> str | None:
        chosen = vouch(instruction, goals) if vouch else None
        if chosen is not None and chosen in goals:
            tell(events.GoalChosen(chosen, tuple(goals)))
        return chosen

    return ask


def ask_in_terminal(instruction: str, goals: Sequence[str]) -> str | None:
    """What is piped in was written before the goal was known, so it is no answer."""
    if not (sys.stdin and sys.stdin.isatty()):
        return None
    lines = [f"You asked: {instruction}"]
    if len(goals) == 1:
        lines += [f"Only you can say whether this is its goal: {goals[0]}"]
        questions = ["Is that what you meant?"]
    else:
        lines.append("It has been read in two ways.")
        questions = []
        for number, goal in enumerate(goals, 1):
            lines.append(f"{number:4}. {goal}")
            questions.append(f"Did you mean {number}?")
    questions[0] = "\n".join([*lines, questions[0]])
    try:
        for goal, question in zip(goals, questions, strict=True):
            if confirm(question):
                return goal
    except InputError:  # The input was closed.
        pass
    return None
