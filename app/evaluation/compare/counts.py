"""Count a comparison's rows as they stream by."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations, groupby
from typing import Any

from planproof.evaluation.compare.goal_trials import GoalRecord, goal_entry
from planproof.report.study.statistics import Share, f_score
from planproof.report.study.tables import MOST_ENTRIES, ListedCase, Row

GROUPINGS = ("mistake", "length", "domain", "model", "domain and model")
LENGTHS = {
    "0-4": 4,
    "5-8": 8,
    "9-16": 16,
    "17-32": 32,
    "33-64": 64,
    "over 64": float("inf"),
}
_MOST_GROUPS = 100
_STEP_COUNTS = ("hits", "flagged", "found", "faulty")
_SUMMED = ("calls", "prompt_tokens", "completion_tokens", "seconds")


class Counts:
    """A rejection is the positive: precision and recall are those of catching an
    invalid plan."""

    def __init__(self) -> None:
        self.of: Counter[tuple[str, bool]] = Counter()
        """By truth, and whether the checker was right."""

    def _errors(self, truth: str) -> Share:
        return Share(
            self.of[truth, False], self.of[truth, False] + self.of[truth, True]
        )

    @property
    def false_accepts(self) -> Share:
        return self._errors("invalid")

    @property
    def false_rejects(self) -> Share:
        return self._errors("valid")

    @property
    def precision(self) -> Share:
        return Share(
            self.of["invalid", True], self.of["invalid", True] + self.of["valid", False]
        )

    @property
    def recall(self) -> Share:
        return Share(self.of["invalid", True], self.false_accepts.whole)

    def to_json(self) -> dict[str, Any]:
        accepts, rejects = self.false_accepts, self.false_rejects
        return {
            "cases": self.of.total(),
            "invalid": accepts.whole,
            "valid": rejects.whole,
            "false_accepts": accepts.part,
            "false_rejects": rejects.part,
            "false_accept_rate": accepts.to_json(),
            "false_reject_rate": rejects.to_json(),
            "precision": self.precision.value,
            "recall": self.recall.value,
            "f_score": f_score(self.precision, self.recall),
        }


class CheckerCounts:
    """Of one checker."""

    def __init__(self) -> None:
        self.all = Counts()
        self.sums: defaultdict[str, Any] = defaultdict(int)
        self.why_skipped = ""
        self.goals = GoalRecord()
        self.groups = {
            grouping: defaultdict[str, Counts](Counts) for grouping in GROUPINGS
        }

    def add(self, row: Row) -> None:
        if row.get("seconds") is not None:
            self.sums["timed"] += 1
        for key in _SUMMED:
            self.sums[key] += row.get(key) or 0
        if "goal_trial" in row:
            self.goals.add(row)
        elif row.get("right") is None:
            self._add_unscored(row)
        else:
            self._add_scored(row)

    def _add_unscored(self, row: Row) -> None:
        answer = row.get("answer", "failed")
        if answer in ("accept", "reject"):
            answer = "unscored"
        self.sums[answer] += 1
        if answer == "skipped" and not self.why_skipped:
            self.why_skipped = row["said"]

    def _add_scored(self, row: Row) -> None:
        outcome = (row["truth"], row["right"])
        self.all.of[outcome] += 1
        for grouping, group in _groups_of(row).items():
            if not group:
                continue
            groups = self.groups[grouping]
            if group not in groups and len(groups) >= _MOST_GROUPS:
                group = "others"
            groups[group].of[outcome] += 1
        for key, count in zip(_STEP_COUNTS, row.get("steps", ()), strict=False):
            self.sums[key] += count
        for key in ("right_step", "right_reason"):
            if key in row:
                self.sums[key] += row[key]
                self.sums[f"of {key}"] += 1

    @property
    def steps(self) -> dict[str, Share]:
        sums = self.sums
        return {
            "right_step": Share(sums["right_step"], sums["of right_step"]),
            "right_reason": Share(sums["right_reason"], sums["of right_reason"]),
            "step_precision": Share(sums["hits"], sums["flagged"]),
            "step_recall": Share(sums["found"], sums["faulty"]),
        }

    def to_json(self) -> dict[str, Any]:
        figures = self.all.to_json()
        if self.goals:
            figures |= self.goals.to_json()
        for key in ("unreadable", "failed", "skipped", "unscored", *_SUMMED):
            figures[key] = self.sums[key]
        steps = self.steps
        for key, share in steps.items():
            figures[key] = share.to_json()
        figures["step_f_score"] = f_score(steps["step_precision"], steps["step_recall"])
        for grouping, groups in self.groups.items():
            key = f"by_{grouping.replace(' ', '_')}"
            figures[key] = {group: each.to_json() for group, each in groups.items()}
        return figures


def _groups_of(row: Row) -> dict[str, str | None]:
    """The row's group in each of the `GROUPINGS`."""
    length = row["length"] or 0
    model = row["model"]
    return {
        "mistake": row["mistake"],
        "length": next(name for name, most in LENGTHS.items() if length <= most),
        "domain": row["domain"],
        "model": model,
        "domain and model": model and f"{row['domain']}, {model}",
    }


class ComparisonCounts:
    def __init__(self, labels: Sequence[str], rows: Iterable[Row]) -> None:
        """The rows of one case must follow each other."""
        self.records = {label: CheckerCounts() for label in labels}
        self.pairs = {
            pair: Counter[tuple[bool, bool]]() for pair in combinations(labels, 2)
        }
        self.cases: Counter[str] = Counter()
        """By where their truth is from, or `unusable`."""
        self.generated = self.broken = self.entry_count = 0
        self.entries: list[ListedCase] = []
        self.first_unusable = self.first_failure = ""
        for _, run in groupby(rows, lambda row: row["case"]):
            self._add(list(run))

    def _add(self, rows: Sequence[Row]) -> None:
        known = _first_answered(rows)
        if known.get("answer") == "unusable":
            self.cases["unusable"] += 1
            self.broken += known["is_broken"]
            if not self.first_unusable:
                self.first_unusable = f"{known['id']}: {known['said'].splitlines()[0]}"
            return
        self.cases[known.get("truth_from", "unknown")] += 1
        if "is_generated" in known:
            self.generated += 1
        rights = {row["checker"]: row.get("right") for row in rows}
        for (first, second), counts in self.pairs.items():
            one, other = rights.get(first), rights.get(second)
            if one is not None and other is not None:
                counts[one, other] += 1
        for row in rows:
            self.records[row["checker"]].add(row)
            if "failed" in row and not self.first_failure:
                self.first_failure = row["failed"].get("message", "")
            if entry := _entry(row):
                self.entry_count += 1
                if len(self.entries) < MOST_ENTRIES:
                    self.entries.append(entry)


def _first_answered(rows: Sequence[Row]) -> Row:
    """The row of a failed call says nothing about its case."""
    for row in rows:
        if "answer" in row:
            return row
    return {}


def _entry(row: Row) -> ListedCase | None:
    if "goal_trial" in row:
        return goal_entry(row)
    if "plan" not in row:
        return None
    what = "unreadable" if row["answer"] == "unreadable" else f"false {row['answer']}"
    tags = {
        "checker": row["checker"],
        "error": what,
        "mistake": row["mistake"],
        "domain": row["domain"],
    }
    if row["model"]:
        tags["model"] = row["model"]
    panes = {
        "Task": row["task"],
        "Plan": row["plan"],
        f"What {row['model'] or 'the checker'} said": row["said"] or "(nothing)",
        f"The validator (the case is {row['truth']})": row["proof"],
    }
    return ListedCase(str(row["id"]), tags, panes)
