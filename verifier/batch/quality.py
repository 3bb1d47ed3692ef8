"""The cost of valid plans, against the best that is known for their problems."""

import math
import re
from collections import Counter
from typing import Any

from planproof.verifier.batch.cases import Case
from planproof.verifier.finding import InputError
from planproof.verifier.validation.verdict import Verdict

Costs = Counter[tuple[int, float]]
"""How many valid plans of each problem have each cost."""


class BestCosts:
    """For each problem: the best in the batch, or a case's `best_cost` if that is better."""

    def __init__(self) -> None:
        self._best: dict[int, float] = {}
        self._maximises: dict[int, bool] = {}
        self._sources: Counter[int] = Counter()

    def add(self, problem: int, case: Case, verdict: Verdict) -> None:
        for cost in (
            verdict.cost if verdict.valid else None,
            case.fields.get("best_cost"),
        ):
            if not isinstance(cost, int | float) or isinstance(cost, bool):
                continue
            self._sources[problem] += 1
            best = self._best.setdefault(problem, cost)
            if cost == best:
                continue
            if problem not in self._maximises:
                self._maximises[problem] = _maximises(case)
            self._best[problem] = (
                max(cost, best) if self._maximises[problem] else min(cost, best)
            )

    def quality(self, costs: Costs) -> dict[str, Any]:
        """A plan that has nothing to be compared with would always be best, and is left out."""
        plans = at_best = 0
        total = 0.0
        for (problem, cost), count in costs.items():
            if self._sources[problem] < 2:
                continue
            best = self._best[problem]
            # Published costs are rounded.
            is_best = math.isclose(cost, best, rel_tol=5e-6)
            if not is_best and min(cost, best) < 0:
                continue
            plans += count
            at_best += count * is_best
            total += count * (1 if is_best else min(cost, best) / max(cost, best))
        return {
            "plans": plans,
            "mean": total / plans if plans else None,
            "at_best": at_best,
        }


def _maximises(case: Case) -> bool:
    if isinstance(case.inputs, Verdict):
        return False
    try:
        code = re.sub(";.*", "", case.inputs[1].read())
    except InputError:
        return False
    return bool(re.search(r"\(\s*:metric\s+maximize", code, re.IGNORECASE))
