"""The rule-based baseline. It knows a few verbs, and nothing of any domain."""

import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from planproof.llm import briefing
from planproof.llm.papers.judge.gestures import Gesture, gesture_of
from planproof.llm.papers.judge.marks import gap, removal
from planproof.llm.task import Proposal, Task
from planproof.verifier import Finding, Review

Numbered = Sequence[tuple[int, Gesture]]
_LIGHT = re.compile("lamp|light")
_ONCE_IS_ENOUGH = ("pick", "put", "open", "close", "on", "off")


class RuleChecker:
    name = "rules"
    needs = ()

    def check(self, task: Task, proposal: Proposal) -> Review:
        steps = [str(step) for step in proposal.steps]
        return self.review(briefing.instruction_of(task), steps)

    def review(self, goal: str, steps: Sequence[str]) -> Review:
        said = [goal]
        needless: dict[int, str] = {}
        acts = []
        for number, step in enumerate(steps, 1):
            gesture = gesture_of(step)
            if gesture.kind == "say":
                said.append(step)
            elif gesture.kind == "failed":
                needless[number] = "it failed"
            else:
                acts.append((number, gesture))
        handling = [(number, each) for number, each in acts if each.kind != "move"]
        # Where two rules mark one step, the later one gives the reason.
        needless.update(_unused(handling, " ".join(said)))
        needless.update(_undone(handling, acts))
        needless.update(_repeated(acts))
        needless.update(_idle(acts))

        marks = [
            removal(steps, number, why) for number, why in sorted(needless.items())
        ]
        kept = [(number, each) for number, each in handling if number not in needless]
        marks += _unheld(kept, steps)
        return Review(self.name, "fail" if marks else "pass", tuple(marks))


def _repeated(acts: Numbered) -> Iterator[tuple[int, str]]:
    for (first, earlier), (number, later) in itertools.pairwise(acts):
        if later == earlier and later.kind in _ONCE_IS_ENOUGH:
            yield number, f"it repeats step {first}"


def _undone(handling: Numbered, acts: Numbered) -> Iterator[tuple[int, str]]:
    """A tap or an oven does something while it is on, unlike a lamp.

    So does carrying a thing.
    """
    taken: set[int] = set()
    for (first, earlier), (second, later) in itertools.pairwise(handling):
        kinds = {earlier.kind, later.kind}
        has_moved = any(first < number < second for number, _ in acts)
        is_opposite = kinds == {"open", "close"} or (
            kinds == {"on", "off"} and _LIGHT.search(" ".join(later.things))
        )
        is_put_back = kinds == {"pick", "put"} and not has_moved
        if (
            (is_opposite or is_put_back)
            and earlier.things == later.things
            and first not in taken
        ):
            taken |= {first, second}
            yield first, f"step {second} undoes it at once"
            yield second, f"it only undoes step {first}"


def _unused(handling: Numbered, said: str) -> Iterator[tuple[int, str]]:
    """A thing is given up for another at once.

    Without a task, nothing says that it was not asked for.
    """
    task = "".join(re.findall("[a-z]+", said.lower()))
    if not task:
        return
    for index, ((number, each), (_, after)) in enumerate(itertools.pairwise(handling)):
        words = _words(each.things[:1])
        if not (words and each.kind == after.kind == "pick"):
            continue
        rest = handling[index + 1 :]
        is_used = any(words & _words(later.things) for _, later in rest)
        is_asked_for = any(word in task for word in words)
        if not (is_used or is_asked_for):
            reason = f"{each.things[0]} is picked up, never used, and not asked for"
            yield number, reason


def _words(things: Sequence[str]) -> set[str]:
    return set(" ".join(things).split())


def _idle(acts: Numbered) -> Iterator[tuple[int, str]]:
    """Two moves in a row that add up to nothing."""
    taken: set[int] = set()
    for (first, earlier), (second, later) in itertools.pairwise(acts):
        if earlier.kind == "move" and earlier.verb == later.verb and first not in taken:
            with suppress(ValueError, IndexError):
                total = float(earlier.things[0]) + float(later.things[0])
                if "turn" in earlier.verb:
                    total %= 360
                if total == 0:
                    taken |= {first, second}
                    yield first, f"step {second} cancels it"
                    yield second, f"it only cancels step {first}"


def _unheld(handling: Numbered, steps: Sequence[str]) -> Iterator[Finding]:
    held: set[str] = set()
    for number, each in handling:
        if each.kind == "pick":
            held |= {*_words(each.things), "it", "them"}
        elif (
            each.kind in ("put", "pour")
            and each.things
            and held.isdisjoint(_words(each.things))
        ):
            yield gap(steps, number, f"{each.things[0]} has not been picked up")
        elif each.kind == "put":
            held.clear()
