"""`if result:` means that it went well, whatever the call."""

import json

import pytest

from planproof import InputError, compare, load, make_cases, plan, reward, run
from planproof.domains import domain_file
from planproof.verifier import Atom, Step, repair, solve
from planproof.verifier.frozen import replace
from planproof.verifier.trim import trim

DOMAIN = domain_file("blocks")
PROBLEM, PLAN = (DOMAIN.parent / "examples" / f"sussman.{ending}" for ending in ("pddl", "plan"))


def test_scores_searches_and_trims_are_false_when_they_fail():
    task, texts = load(DOMAIN, PROBLEM), (DOMAIN.read_text(), PROBLEM.read_text())
    domain, possible = task.domain, task.problem
    impossible = replace(possible, goal=Atom("on", ("a", "a")))
    steps = solve(domain, possible).steps
    assert reward(*texts, PLAN.read_text()) and not reward(*texts, "(pick-up b)")
    assert solve(domain, possible) and not solve(domain, impossible)
    assert repair(domain, possible, steps[1:]) and not repair(domain, impossible, steps, time_limit=2)
    assert trim(domain, possible, steps) and not trim(domain, possible, [Step("pick-up", ("b",))])


def test_runs_and_plans_are_false_when_they_fail():
    task = {"domain": "blocks", "problem": PROBLEM}
    assert run(**task, disturb="slip") and not run(**task, fail_rate=1)
    assert plan(**task) and not plan("Polish the can", camera="sim")


def test_a_comparison_that_can_judge_nothing_says_why(tmp_path):
    cases = make_cases("blocks", PROBLEM, count=2, mistakes="missing")
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    with pytest.raises(InputError, match="no recorded verdict"):
        compare(tmp_path / "cases.jsonl", ["recorded"])
    assert "no recorded verdict" in str(compare(tmp_path / "cases.jsonl", ["symbolic", "recorded"]).notes)
