"""A batch of `diff`, as the tables and the listing of a study."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from planproof.report.study.statistics import Share
from planproof.report.study.tables import MOST_ENTRIES, Cell, ListedCase, Report, Table
from planproof.verifier import Finding, render
from planproof.verifier.batch.summary import value_under
from planproof.verifier.difference.problems import Difference

_RATES = ("readable", "solvable", "equivalent", "plan solves the reference")
_KINDS = ("objects", "init", "stronger goal", "weaker goal", "other goal", "undecided")
_USUAL_KEYS = ("model", "method")


class DiffTally:
    """By the given keys of a case, or else by its model and method."""

    def __init__(self, by: Sequence[str] = ()) -> None:
        self._by = by
        self._counts: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        self._entries: list[ListedCase] = []
        self._broken = 0

    def add(
        self,
        name: str,
        fields: Mapping[str, Any],
        difference: Difference,
        solvable: bool | None,
        texts: Iterable[tuple[str, str]],
    ) -> None:
        keys = {key: value_under(fields, key) for key in self._by or _USUAL_KEYS}
        labels = {
            key: "-" if value is None else str(value) for key, value in keys.items()
        }
        kinds = _kinds(difference)
        plan = difference.plan
        met = (difference.verdict != "error", solvable, bool(difference), bool(plan))
        self._counts[tuple(labels.values())].update(
            [
                "cases",
                *([] if plan is None else ["plans"]),
                *kinds,
                *[rate for rate, is_met in zip(_RATES, met, strict=True) if is_met],
            ]
        )
        if len(self._entries) < MOST_ENTRIES:
            tags = {
                key: label for key, label in labels.items() if keys[key] is not None
            }
            tags |= {
                "verdict": difference.verdict,
                "plan": "no plan" if plan is None else f"plan {plan.verdict}",
            }
            findings: list[Finding] = [
                *difference.findings,
                *(() if plan is None else plan.findings),
            ]
            renaming = "\n".join(
                f"{name} -> {other}" for name, other in difference.mapping.items()
            )
            panes = {
                "findings": "\n".join(map(render, findings)),
                "renaming": renaming,
                **dict(texts),
            }
            self._entries.append(ListedCase(name, tags, panes))

    def add_broken(self) -> None:
        self._broken += 1

    def report(self, title: str) -> Report:
        keys = self._by or _USUAL_KEYS
        used = [
            at
            for at in range(len(keys))
            if any(group[at] != "-" for group in self._counts)
        ]
        groups = [
            ([group[at] for at in used], counts)
            for group, counts in sorted(self._counts.items())
            if used
        ]
        total = sum(self._counts.values(), Counter())
        if len(groups) != 1:
            groups.append((["all"] + [""] * (len(used) - 1), total))
        columns = [keys[at] for at in used] or ["cases"]
        rates: list[list[Cell]] = []
        kinds: list[list[Cell]] = []
        for labels, counts in groups:
            shares: list[Cell] = [
                Share(counts[rate], counts["cases"]) for rate in _RATES
            ]
            if not counts["plans"]:
                shares[-1] = None
            rates.append([*labels, *shares])
            kinds.append([*labels, *[counts[kind] for kind in _KINDS]])
        notes = [
            "A problem is equivalent if some renaming of objects gives it the reference's initial state,"
            " and a goal that holds in the same reachable states."
        ]
        if self._broken:
            notes.append(
                f"Left out, since the case, its domain or its reference cannot be used: {self._broken}."
            )
        tables = [
            Table(
                "Problems",
                [*columns, *_RATES],
                rates,
                "What is undecided, or has no plan given, counts as a no.",
                _RATES[1:],
            ),
            Table(
                "What differs",
                [*columns, *_KINDS],
                kinds,
                "Under the closest renaming. A case may count in several columns.",
            ),
        ]
        return Report(
            title,
            notes,
            tables,
            {},
            self._broken,
            "Cases",
            self._entries,
            total["cases"],
        )


def _kinds(difference: Difference) -> list[str]:
    kinds = [finding.kind for finding in difference.findings if finding.kind in _KINDS]
    if any(finding.kind == "goal" for finding in difference.findings):
        is_ordered = difference.goal in ("stronger", "weaker")
        kinds.append(f"{difference.goal if is_ordered else 'other'} goal")
    return kinds
