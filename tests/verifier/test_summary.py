from itertools import combinations
from statistics import mean

import pytest
from scipy.stats import binomtest

from planproof.verifier import Verdict
from planproof.verifier.batch.cases import Case
from planproof.verifier.batch.summary import Summary, pass_at, wilson
from planproof.verifier.validation.inputs import Document


@pytest.mark.parametrize(("valid", "cases"), [(0, 1), (1, 1), (0, 20), (7, 20), (20, 20), (499, 1537)])
def test_the_interval_is_wilsons(valid, cases):
    assert wilson(valid, cases) == pytest.approx(
        tuple(binomtest(valid, cases).proportion_ci(method="wilson"))
    )


@pytest.mark.parametrize("valid", range(7))
@pytest.mark.parametrize("k", [1, 3, 6])
def test_pass_at_k_is_the_mean_over_all_draws(k, valid):
    samples = [n < valid for n in range(6)]
    assert pass_at(k, 6, valid) == pytest.approx(mean(map(any, combinations(samples, k))))


def test_problems_weigh_the_same_and_need_k_samples():
    summary = Summary(["meta.size", "colour"], [1, 2])
    for problem, size, valid in [("p", 10, True), ("q", 9, False), ("q", 9, False), ("q", 9, True)]:
        verdict = Verdict("valid") if valid else Verdict("invalid", "goal")
        summary.add(Case(0, verdict, {"problem": problem, "meta": {"size": size}}), verdict)
    figures = summary.to_json()
    assert figures["pass_at_k"]["1"] == {"estimate": pytest.approx(2 / 3), "problems": 2}
    assert figures["pass_at_k"]["2"] == {"estimate": pytest.approx(2 / 3), "problems": 1}
    assert [group["key"]["meta.size"] for group in figures["groups"]] == [9, 10]
    assert summary.absent_keys() == ["colour"]
    assert "fewer than k" in summary.lines()[-1]


def test_quality_is_cost_against_the_best_known():
    summary = Summary(["model"])
    plans = [
        ("p", "a", 4, None),
        ("p", "b", 8, None),
        ("p", "b", None, None),
        ("q", "b", 10, 5),
        ("r", "a", 3, None),
    ]
    for problem, model, cost, best in plans:
        verdict = Verdict("valid", cost=cost) if cost else Verdict("invalid", "goal")
        summary.add(Case(0, verdict, {"problem": problem, "model": model, "best_cost": best}), verdict)
    first, second = (group["quality"] for group in summary.to_json()["groups"])
    assert first == {"plans": 1, "mean": 1, "at_best": 1}
    assert second == {"plans": 2, "mean": 0.5, "at_best": 0}
    assert "quality" in summary.lines()[0] and "66.7%" in summary.lines()[-1]


def test_more_is_better_where_the_metric_is_maximised():
    summary = Summary(["model"])
    problem = Document("p", "(define (problem p) (:METRIC maximize (profit)))")
    for model, cost in (("a", 2), ("b", 8)):
        summary.add(Case(0, (problem, problem, problem), {"model": model}), Verdict("valid", cost=cost))
    assert [group["quality"]["mean"] for group in summary.to_json()["groups"]] == [0.25, 1]
