"""A batch in figures: validity with its interval, pass@k, quality and kinds of failure."""

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from planproof.verifier.batch.cases import Case
from planproof.verifier.batch.quality import BestCosts, Costs
from planproof.verifier.finding import counted
from planproof.verifier.validation.verdict import UNANSWERED, Verdict

_Z = 1.959963984540054
"""Of the normal distribution, for 95%."""
_USUAL_K = (1, 2, 5, 10, 20, 50, 100)


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """The 95% score interval, which holds for few trials and rates near 0 or 1."""
    if not trials:
        return 0.0, 1.0
    centre = successes + _Z**2 / 2
    spread = _Z * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    low = (centre - spread) / (trials + _Z**2)
    high = (centre + spread) / (trials + _Z**2)
    # Rounding must not keep the ends from being exact.
    if not successes:
        low = 0.0
    if successes >= trials:
        high = 1.0
    return low, high


def pass_at(k: int, samples: int, valid: int) -> float:
    """The chance that k of the samples, drawn without replacement, include a valid one.

    It is unbiased.
    """
    return 1 - math.comb(samples - valid, k) / math.comb(samples, k)


class VerdictCounts:
    """For one group of cases. Every case is in the denominator, read or not."""

    def __init__(self) -> None:
        self.verdicts: Counter[str] = Counter()
        self.failures: Counter[str] = Counter()
        self.errors: Counter[str] = Counter()
        self.costs: Costs = Counter()
        self._samples: Counter[int] = Counter()
        self._valid: Counter[int] = Counter()
        self._answered: set[int] = set()

    def add(self, problem: int, verdict: Verdict) -> None:
        self.verdicts[verdict.verdict] += 1
        self._samples[problem] += 1
        if verdict.code != UNANSWERED:
            self._answered.add(problem)
        if verdict.valid:
            self._valid[problem] += 1
            if verdict.cost is not None:
                self.costs[problem, verdict.cost] += 1
        elif verdict.failure:
            self.failures[verdict.failure] += 1
        else:
            self.errors[verdict.code or "error"] += 1

    def to_json(self, ks: Sequence[int] = ()) -> dict[str, Any]:
        """`ks` defaults to the usual k for which every problem has enough samples."""
        cases = self.verdicts.total()
        valid = self.verdicts["valid"]
        fewest = min((self._samples[problem] for problem in self._answered), default=1)
        if not ks:
            ks = [k for k in _USUAL_K if k <= fewest]
        return {
            "cases": cases,
            "valid": valid,
            "invalid": self.verdicts["invalid"],
            "error": self.verdicts["error"],
            "validity": valid / cases if cases else None,
            "interval": list(wilson(valid, cases)),
            "problems": len(self._samples),
            "unanswered": self.errors[UNANSWERED],
            "pass_at_k": {str(k): self._pass_at(k) for k in ks},
            "failures": dict(self.failures.most_common()),
            "errors": dict(self.errors.most_common()),
        }

    def _pass_at(self, k: int) -> dict[str, Any]:
        chances = []
        for problem, samples in self._samples.items():
            if problem not in self._answered:
                chances.append(0.0)
            elif samples >= k:
                chances.append(pass_at(k, samples, self._valid[problem]))
        return {
            "estimate": math.fsum(chances) / len(chances) if chances else None,
            "problems": len(chances),
        }


class Summary:
    """Counts for all cases, and for each combination of values of the keys in `by`."""

    def __init__(self, by: Sequence[str] = (), ks: Sequence[int] = ()) -> None:
        self._by: list[str] = []
        for keys in by:
            self._by += map(str.strip, keys.split(","))
        self._ks = sorted(set(ks))
        self.total = VerdictCounts()
        self._best = BestCosts()
        self._groups: dict[str, tuple[list[Any], VerdictCounts]] = {}

    def add(self, case: Case, verdict: Verdict) -> None:
        # Samples of one problem share its inputs. Only a hash is kept, since these may
        # be whole texts.
        given = [
            case.fields.get(key)
            for key in ("domain", "domain_text", "problem", "problem_text")
        ]
        if verdict.code == UNANSWERED:
            given.append(case.id)
        elif not any(given) and not isinstance(case.inputs, Verdict):
            given.append(case.inputs[1].name)
        problem = hash(tuple(str(value or "") for value in given))
        self.total.add(problem, verdict)
        self._best.add(problem, case, verdict)
        if self._by:
            values = [
                value_under({"id": case.id, **case.fields}, key) for key in self._by
            ]
            name = json.dumps(values, sort_keys=True)
            if name not in self._groups:
                self._groups[name] = values, VerdictCounts()
            self._groups[name][1].add(problem, verdict)

    def absent_keys(self) -> list[str]:
        absent = []
        for at, key in enumerate(self._by):
            if all(values[at] is None for values, _ in self._groups.values()):
                absent.append(key)
        return absent

    def to_json(self) -> dict[str, Any]:
        ordered = sorted(
            self._groups.values(), key=lambda group: list(map(_rank, group[0]))
        )
        groups = [
            {
                "key": dict(zip(self._by, values, strict=True)),
                **self._figures(counts),
            }
            for values, counts in ordered
        ]
        return {**self._figures(self.total), "by": self._by, "groups": groups}

    def _figures(self, counts: VerdictCounts) -> dict[str, Any]:
        return {**counts.to_json(self._ks), "quality": self._best.quality(counts.costs)}

    def lines(self) -> list[str]:
        """A table with a row for each group, and one for all cases."""
        total = self.to_json()
        rows = [*total["groups"], total]
        used_ks: set[str] = set()
        leaves_out = False
        for row in rows:
            for k, figure in row["pass_at_k"].items():
                used_ks.add(k)
                if figure["problems"] < row["problems"]:
                    leaves_out = True
        ks = sorted(used_ks, key=int)
        header = [" / ".join(self._by), "cases", "valid", "validity", "95% interval"]
        header += [f"pass@{k}" for k in ks]
        if total["quality"]["plans"]:
            header += ["quality", "at best"]
        header += [*total["failures"], *total["errors"]]
        lines = _aligned([header, *(_cells(row, ks, total) for row in rows)])
        if leaves_out:
            lines.append(
                "pass@k leaves out the problems that have fewer than k samples"
            )
        if total["unanswered"]:
            problems = counted(total["unanswered"], "problem")
            lines.append(f"unanswered: {problems} with no plan, counted as unsolved")
        return lines


def _cells(row: dict[str, Any], ks: Sequence[str], total: dict[str, Any]) -> list[str]:
    name = "all"
    if "key" in row:
        name = " / ".join(map(_label, row["key"].values()))
    low, high = row["interval"]
    cells = [
        name,
        str(row["cases"]),
        str(row["valid"]),
        _percent(row["validity"]),
        f"{100 * low:.1f}-{100 * high:.1f}%",
    ]
    for k in ks:
        cells.append(_percent(row["pass_at_k"].get(k, {}).get("estimate")))
    if total["quality"]["plans"]:
        quality = row["quality"]
        cells += [_percent(quality["mean"]), f"{quality['at_best']}/{quality['plans']}"]
    for table in ("failures", "errors"):
        for kind in total[table]:
            cells.append(str(row[table].get(kind, 0)))
    return cells


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column to the left, and the others to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = []
    for name, *figures in rows:
        lines.append("  ".join([name.ljust(first), *map(str.rjust, figures, widths)]))
    return lines


def value_under(fields: Mapping[str, Any], key: str) -> Any:
    """A key with dots reaches into objects: `meta.model`."""
    if key in fields:
        return fields[key]
    value: Any = fields
    for part in key.split("."):
        if not isinstance(value, dict):
            return None
        value = value.get(part)
    return value


def _rank(value: Any) -> tuple[int, float, str]:
    """Numbers come first, then texts, and last the group without a value."""
    if isinstance(value, int | float):
        return 0, value, ""
    if value is None:
        return 2, 0, _label(value)
    return 1, 0, _label(value)


def _label(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return "(none)"
    return json.dumps(value)


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
