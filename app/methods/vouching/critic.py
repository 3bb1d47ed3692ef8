"""A goal critic's approval counts only if it has just refused goals that are known to
be wrong.
"""

from dataclasses import dataclass

from planproof.llm.critics import GoalCritic
from planproof.llm.task import Task
from planproof.methods.vouching.near_misses import NearMiss, near_misses
from planproof.verifier import Finding, Problem, Review
from planproof.verifier.finding import counted
from planproof.verifier.grounding.budget import GaveUp


@dataclass(frozen=True)
class NearMissTrial:
    """What a critic said of one near miss."""

    miss: NearMiss
    review: Review

    def to_json(self) -> dict[str, str]:
        return {
            "kind": self.miss.kind,
            "goal": self.miss.english,
            "answer": self.review.answer,
        }


def trials(critic: GoalCritic, task: Task, problem: Problem) -> list[NearMissTrial]:
    """Each is asked by itself, in the words that the goal itself is asked in."""
    try:
        misses = near_misses(task.pack, problem)
    except (GaveUp, RecursionError):
        return []
    reviews = critic.reviews(task, problem, [miss.english for miss in misses])
    return [
        NearMissTrial(miss, review)
        for miss, review in zip(misses, reviews, strict=True)
    ]


def tested_approval(critic: GoalCritic, task: Task, problem: Problem) -> Review:
    """For a goal that the critic has approved: `pass` if that counts, and else
    `cannot-judge`.
    """
    tried = trials(critic, task, problem)
    details = {"near_misses": [each.to_json() for each in tried]}
    fooled = [each for each in tried if each.review.answer != "fail"]
    if tried and not fooled:
        lines = [
            f"it approves the goal, and refuses {counted(len(tried), 'wrong one')}"
        ]
        lines += [f"{each.miss.kind}: {each.miss.english}" for each in tried]
        note = Finding(
            "near-misses", "\n".join(lines), severity="note", details=details
        )
        return Review(critic.name, "pass", (note,), critic.model.name)

    lines = ["the critic's approval counts for nothing"]
    for each in fooled:
        verb = "gives no verdict on"
        if each.review.answer == "pass":
            verb = "also approves"
        lines.append(f"it {verb} a wrong goal ({each.miss.kind}): {each.miss.english}")
    if not tried:
        lines.append("there is no near miss of this goal to try it on")
    warning = Finding(
        "untrusted-critic", "\n".join(lines), severity="warning", details=details
    )
    return Review(critic.name, "cannot-judge", (warning,), critic.model.name)
