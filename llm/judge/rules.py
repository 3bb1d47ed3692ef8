"""The rule-based baseline. It knows a few verbs, and nothing of any domain."""

import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from planproof.llm import briefing
from planproof.llm.judge.gestures import Gesture, gesture_of
from planproof.llm.judge.marks import gap, removal
from planproof.llm.task import Proposal, Task
from planproof.verifier import Finding, Review

Numbered = Sequence[tuple[int, Gesture]]
_OPPOSITES = {("open", "close"), ("close", "open"), ("on", "off"), ("off", "on")}
_ONCE_IS_ENOUGH = ("pick", "put", "open", "close", "on", "off")


class Rules:
    name = "rules"
    needs = ()

    def check(self, task: Task, proposal: Proposal) -> Review:
        return self.review(briefing.wish(task), [str(step) for step in proposal.steps])

    def review(self, goal: str, steps: Sequence[str]) -> Review:
        every = list(enumerate(map(gesture_of, steps), 1))
        said = " ".join([goal, *(steps[number - 1] for number, each in every if each.kind == "say")])
        acts = [entry for entry in every if entry[1].kind != "say"]
        handling = [entry for entry in acts if entry[1].kind != "move"]
        needless = dict([*_unused(handling, said), *_undone(handling, acts), *_repeated(acts), *_idle(acts)])
        marks = [removal(steps, number, needless[number]) for number in sorted(needless)]
        marks += _unheld([entry for entry in handling if entry[0] not in needless], steps)
        return Review(self.name, "fail" if marks else "pass", tuple(marks))


def _repeated(acts: Numbered) -> Iterator[tuple[int, str]]:
    for (first, earlier), (number, later) in itertools.pairwise(acts):
        if later == earlier and later.kind in _ONCE_IS_ENOUGH:
            yield number, f"it repeats step {first}"


def _undone(handling: Numbered, acts: Numbered) -> Iterator[tuple[int, str]]:
    """An appliance that runs on what was just put into it has done something, and so has a thing carried."""
    taken: set[int] = set()
    for index, ((first, earlier), (second, later)) in enumerate(itertools.pairwise(handling)):
        is_loaded = earlier.kind == "on" and index > 0 and handling[index - 1][1].kind in ("put", "close")
        has_moved = any(first < number < second for number, _ in acts)
        is_opposite = (earlier.kind, later.kind) in _OPPOSITES and not is_loaded
        is_put_back = {earlier.kind, later.kind} == {"pick", "put"} and not has_moved
        if (is_opposite or is_put_back) and earlier.things == later.things and first not in taken:
            taken |= {first, second}
            yield first, f"step {second} undoes it at once"
            yield second, f"it only undoes step {first}"


def _unused(handling: Numbered, said: str) -> Iterator[tuple[int, str]]:
    words = re.sub(r"[\W_]", "", said.lower())
    for index, (number, each) in enumerate(handling):
        if each.kind != "pick" or not each.things:
            continue
        thing = each.things[0]
        is_used = any(
            thing in later.things or later.kind not in _ONCE_IS_ENOUGH for _, later in handling[index + 1 :]
        )
        if not is_used and re.sub(r"[\W_]|\d+$", "", thing) not in words:
            yield number, f"{thing} is picked up, never used, and not asked for"


def _idle(acts: Numbered) -> Iterator[tuple[int, str]]:
    """Two moves in a row that add up to nothing."""
    taken: set[int] = set()
    for (first, earlier), (second, later) in itertools.pairwise(acts):
        if earlier.kind == "move" and earlier.verb == later.verb and first not in taken:
            with suppress(ValueError, IndexError):
                total = float(earlier.things[0]) + float(later.things[0])
                if (total % 360 if "turn" in earlier.verb else total) == 0:
                    taken |= {first, second}
                    yield first, f"step {second} cancels it"
                    yield second, f"it only cancels step {first}"


def _unheld(handling: Numbered, steps: Sequence[str]) -> Iterator[Finding]:
    held: set[str] = set()
    for number, each in handling:
        if each.kind == "pick":
            held.update(each.things)
        elif each.kind in ("put", "pour") and each.things and held.isdisjoint(each.things):
            yield gap(steps, number, f"{each.things[0]} has not been picked up")
        elif each.kind == "put":
            held.clear()
