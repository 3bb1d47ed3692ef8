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
_SUMMED = ("calls", "prompt_tokens", "completion_tokens", "seconds")


class Counts:
    """A rejection is the positive: precision and recall are those of catching an invalid plan."""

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
        self.all, self.sums = Counts(), defaultdict[str, Any](int)
        self.why_skipped = ""
        self.goals = GoalRecord()
        self.groups = {
            grouping: defaultdict[str, Counts](Counts) for grouping in GROUPINGS
        }

    def add(self, row: Row) -> None:
        sums, right = self.sums, row.get("right")
        sums["timed"] += row.get("seconds") is not None
        for key in _SUMMED:
            sums[key] += row.get(key) or 0
        if "goal_trial" in row:
            self.goals.add(row)
            return
        if right is None:
            answer = row.get("answer", "failed")
            sums["unscored" if answer in ("accept", "reject") else answer] += 1
            if answer == "skipped":
                self.why_skipped = self.why_skipped or row["said"]
            return
        self.all.of[outcome := (row["truth"], right)] += 1
        length = next(
            name for name, most in LENGTHS.items() if (row["length"] or 0) <= most
        )
        model = row["model"]
        values = (
            row["mistake"],
            length,
            row["domain"],
            model,
            model and f"{row['domain']}, {model}",
        )
        for groups, value in zip(self.groups.values(), values, strict=True):
            if value:
                groups[
                    value if value in groups or len(groups) < _MOST_GROUPS else "others"
                ].of[outcome] += 1
        for key, count in zip(
            ("hits", "flagged", "found", "faulty"), row.get("steps", ()), strict=False
        ):
            sums[key] += count
        for key in row.keys() & ("right_step", "right_reason"):
            sums[key] += row[key]
            sums[f"of {key}"] += 1

    @property
    def steps(self) -> dict[str, Share]:
        sums = self.sums
        return {
            **{
                key: Share(sums[key], sums[f"of {key}"])
                for key in ("right_step", "right_reason")
            },
            "step_precision": Share(sums["hits"], sums["flagged"]),
            "step_recall": Share(sums["found"], sums["faulty"]),
        }

    def to_json(self) -> dict[str, Any]:
        steps = self.steps
        return {
            **self.all.to_json(),
            **(self.goals.to_json() if self.goals else {}),
            **{
                key: self.sums[key]
                for key in ("unreadable", "failed", "skipped", "unscored", *_SUMMED)
            },
            **{key: share.to_json() for key, share in steps.items()},
            "step_f_score": f_score(steps["step_precision"], steps["step_recall"]),
            **{
                f"by_{grouping.replace(' ', '_')}": {
                    value: counts.to_json() for value, counts in groups.items()
                }
                for grouping, groups in self.groups.items()
            },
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
        known = next((row for row in rows if "answer" in row), {})
        if known.get("answer") == "unusable":
            self.cases["unusable"] += 1
            self.broken += known["is_broken"]
            self.first_unusable = (
                self.first_unusable or f"{known['id']}: {known['said'].splitlines()[0]}"
            )
            return
        self.cases[known.get("truth_from", "unknown")] += 1
        self.generated += "is_generated" in known
        rights = {row["checker"]: row.get("right") for row in rows}
        for (first, second), counts in self.pairs.items():
            if (one := rights.get(first)) is not None and (
                other := rights.get(second)
            ) is not None:
                counts[one, other] += 1
        for row in rows:
            self.records[row["checker"]].add(row)
            self.first_failure = self.first_failure or row.get("failed", {}).get(
                "message", ""
            )
            if entry := _entry(row):
                self.entry_count += 1
                if len(self.entries) < MOST_ENTRIES:
                    self.entries.append(entry)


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
    panes = {
        "Task": row["task"],
        "Plan": row["plan"],
        f"What {row['model'] or 'the checker'} said": row["said"] or "(nothing)",
    }
    proof = f"The validator (the case is {row['truth']})"
    return ListedCase(
        str(row["id"]),
        tags | ({"model": row["model"]} if row["model"] else {}),
        panes | {proof: row["proof"]},
    )
