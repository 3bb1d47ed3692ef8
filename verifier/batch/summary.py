"""A batch in figures: validity with its interval, pass@k and the kinds of failure."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from planproof.verifier.batch.cases import Case
from planproof.verifier.finding import counted
from planproof.verifier.validation.verdict import UNANSWERED, Verdict

_Z = 1.959963984540054
"""Of the normal distribution, for 95%."""
_USUAL_K = (1, 2, 5, 10, 20, 50, 100)


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """The 95% score interval, which stays honest for few trials and for rates near 0 or 1."""
    if not trials:
        return 0.0, 1.0
    centre = successes + _Z**2 / 2
    spread = _Z * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    low, high = ((centre + sign * spread) / (trials + _Z**2) for sign in (-1, 1))
    return low if successes else 0.0, high if successes < trials else 1.0


def pass_at(k: int, samples: int, valid: int) -> float:
    """The chance that k of the samples, drawn without replacement, include a valid one. It is unbiased."""
    return 1 - math.comb(samples - valid, k) / math.comb(samples, k)


class VerdictCounts:
    """The counts for one group of cases. Every case is in the denominator, read or not."""

    def __init__(self) -> None:
        self.verdicts: Counter[str] = Counter()
        self.failures: Counter[str] = Counter()
        self.errors: Counter[str] = Counter()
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
        elif verdict.failure:
            self.failures[verdict.failure] += 1
        else:
            self.errors[verdict.code or "error"] += 1

    def to_json(self, ks: Sequence[int] = ()) -> dict[str, Any]:
        """Without `ks`, pass@k is given for the usual k that every problem has enough samples for."""
        cases, valid = self.verdicts.total(), self.verdicts["valid"]
        fewest = min((self._samples[problem] for problem in self._answered), default=1)
        return {
            "cases": cases,
            **{name: self.verdicts[name] for name in ("valid", "invalid", "error")},
            "validity": valid / cases if cases else None,
            "interval": list(wilson(valid, cases)),
            "problems": len(self._samples),
            "unanswered": self.errors[UNANSWERED],
            "pass_at_k": {
                str(k): self._pass_at(k)
                for k in ks or (k for k in _USUAL_K if k <= fewest)
            },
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
    """Tallies for all cases, and for each combination of values of the keys in `by`."""

    def __init__(self, by: Sequence[str] = (), ks: Sequence[int] = ()) -> None:
        self._by = [key.strip() for keys in by for key in keys.split(",")]
        self._ks = sorted(set(ks))
        self.total = VerdictCounts()
        self._groups: dict[str, tuple[list[Any], VerdictCounts]] = {}

    def add(self, case: Case, verdict: Verdict) -> None:
        # Samples of one problem share its inputs. Only a hash is kept, since these may be whole texts.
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
        if self._by:
            values = [_value(case, key) for key in self._by]
            name = json.dumps(values, sort_keys=True)
            if name not in self._groups:
                self._groups[name] = values, VerdictCounts()
            self._groups[name][1].add(problem, verdict)

    def absent_keys(self) -> list[str]:
        groups = self._groups.values()
        return [
            key
            for at, key in enumerate(self._by)
            if all(values[at] is None for values, _ in groups)
        ]

    def to_json(self) -> dict[str, Any]:
        ordered = sorted(
            self._groups.values(), key=lambda group: list(map(_rank, group[0]))
        )
        groups = [
            {"key": dict(zip(self._by, values, strict=True)), **tally.to_json(self._ks)}
            for values, tally in ordered
        ]
        return {**self.total.to_json(self._ks), "by": self._by, "groups": groups}

    def lines(self) -> list[str]:
        """A table with a row for each group, and one for all cases."""
        total = self.to_json()
        rows = [*total["groups"], total]
        ks = sorted({k for row in rows for k in row["pass_at_k"]}, key=int)
        kinds = [
            (table, kind) for table in ("failures", "errors") for kind in total[table]
        ]
        header = [" / ".join(self._by), "cases", "valid", "validity", "95% interval"]
        cells = [header + [f"pass@{k}" for k in ks] + [kind for _, kind in kinds]]
        for row in rows:
            name = (
                " / ".join(map(_label, row["key"].values())) if "key" in row else "all"
            )
            interval = "-".join(f"{100 * bound:.1f}" for bound in row["interval"]) + "%"
            cells.append(
                [
                    name,
                    str(row["cases"]),
                    str(row["valid"]),
                    _percent(row["validity"]),
                    interval,
                ]
            )
            cells[-1] += [
                _percent(row["pass_at_k"].get(k, {}).get("estimate")) for k in ks
            ]
            cells[-1] += [str(row[table].get(kind, 0)) for table, kind in kinds]
        first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
        lines = [
            "  ".join([name.ljust(first), *map(str.rjust, rest, widths)])
            for name, *rest in cells
        ]
        if any(
            figure["problems"] < row["problems"]
            for row in rows
            for figure in row["pass_at_k"].values()
        ):
            lines.append(
                "pass@k leaves out the problems that have fewer than k samples"
            )
        if total["unanswered"]:
            lines.append(
                f"unanswered: {counted(total['unanswered'], 'problem')} with no plan, counted as unsolved"
            )
        return lines


def _value(case: Case, key: str) -> Any:
    """A key with dots reaches into objects: `meta.model`."""
    if key in case.fields:
        return case.fields[key]
    value: Any = case.fields
    for part in key.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    return case.id if key == "id" else value


def _rank(value: Any) -> tuple[int, float, str]:
    return (
        (0, value, "")
        if isinstance(value, int | float)
        else (1 + (value is None), 0, _label(value))
    )


def _label(value: Any) -> str:
    return (
        value
        if isinstance(value, str)
        else "(none)"
        if value is None
        else json.dumps(value)
    )


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
