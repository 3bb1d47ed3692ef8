"""How well a goal critic tells a case's goal from its near misses.

That is what lets it vouch in a run.
"""

from collections import Counter
from collections.abc import Iterator, Mapping

from planproof.domains import read_back
from planproof.llm.critics import GoalCritic
from planproof.llm.model import Model
from planproof.llm.task import Task
from planproof.methods.vouching.critic import trials
from planproof.report.study.statistics import Share
from planproof.report.study.tables import ListedCase, Row, Table

CHECKER = "goal-critic"


def tried(model: Model, task: Task | None, is_right: bool) -> Row:
    """`is_right` says whether the case's goal is what its instruction asks for."""
    if task is None or not task.instruction:
        return {"answer": "skipped", "said": "the case has no instruction"}
    critic = GoalCritic(model)
    goal = read_back(task.pack, task.problem.goal)
    (review,) = critic.reviews(task, task.problem, [goal])
    is_approved = review.answer == "pass"
    misses = []
    # A near miss of a wrong goal may be the right one, so it is asked only if a run
    # would ask it.
    if is_right or is_approved:
        misses = trials(critic, task, task.problem)
    on_misses = {miss.review.answer for miss in misses}
    is_vouched = is_approved and on_misses == {"fail"}
    trial = {
        "instruction": task.instruction,
        "goal": goal,
        "is_right": is_right,
        "answer": review.answer,
        "near_misses": [each.to_json() for each in misses],
    }
    return {
        "answer": "accept" if is_vouched else "reject",
        "said": "",
        "goal_trial": trial,
    }


class GoalRecord:
    """Of one goal critic. Each count is kept by whether it approved."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, bool]] = Counter()
        self._kinds: Counter[tuple[str, bool]] = Counter()

    def __bool__(self) -> bool:
        return bool(self._counts)

    def add(self, row: Row) -> None:
        trial, is_vouched = row["goal_trial"], row["answer"] == "accept"
        if not trial["is_right"]:
            self._counts["wrong goals vouched for", is_vouched] += 1
            return
        self._counts["right goals approved", trial["answer"] == "pass"] += 1
        self._counts["right goals vouched for", is_vouched] += 1
        for miss in trial["near_misses"]:
            self._counts["near misses not refused", miss["answer"] != "fail"] += 1
            self._kinds[miss["kind"], miss["answer"] != "fail"] += 1

    def shares(self) -> dict[str, Share]:
        return {name: _share(self._counts, name) for name in _COLUMNS}

    def by_kind(self) -> dict[str, Share]:
        kinds = sorted({kind for kind, _ in self._kinds})
        return {kind: _share(self._kinds, kind) for kind in kinds}

    def to_json(self) -> dict[str, object]:
        figures: dict[str, object] = {}
        for name, share in self.shares().items():
            figures[name.replace(" ", "_")] = share.to_json()
        figures["by_near_miss"] = {
            kind: share.to_json() for kind, share in self.by_kind().items()
        }
        return figures


_COLUMNS = (
    "right goals approved",
    "near misses not refused",
    "right goals vouched for",
    "wrong goals vouched for",
)


def _share(counts: Counter[tuple[str, bool]], name: str) -> Share:
    return Share(counts[name, True], counts[name, True] + counts[name, False])


def goal_tables(records: Mapping[str, GoalRecord]) -> Iterator[Table]:
    yield Table(
        "Goal critics",
        ("checker", *_COLUMNS),
        [(label, *record.shares().values()) for label, record in records.items()],
        "A critic vouches for a goal if it approves it and refuses each of its near"
        " misses. Where it does not vouch for a right goal, a run asks the user or"
        " abstains.",
        _COLUMNS[2:],
    )
    rows = []
    for label, record in records.items():
        for kind, share in record.by_kind().items():
            rows.append((label, kind, share))
    yield Table(
        "By near miss",
        ("checker", "near miss", "not refused"),
        rows,
        plotted=("not refused",),
    )


def goal_entry(row: Row) -> ListedCase | None:
    """For a right goal that is not vouched for, or a wrong one that is."""
    trial = row["goal_trial"]
    if trial["is_right"] == (row["answer"] == "accept"):
        return None
    said = {"pass": "approved", "fail": "refused", "cannot-judge": "no verdict"}
    misses = [
        f"{said[each['answer']]} ({each['kind']}): {each['goal']}"
        for each in trial["near_misses"]
    ]
    error = "wrong goal vouched for"
    if trial["is_right"]:
        error = "right goal not vouched for"
    panes = {
        "Instruction": trial["instruction"],
        "Goal": f"{said[trial['answer']]}: {trial['goal']}",
        "Near misses": "\n".join(misses) or "(none)",
    }
    tags = {
        "checker": row["checker"],
        "error": error,
        "domain": row["domain"],
        "model": row["model"],
    }
    return ListedCase(str(row["id"]), tags, panes)
