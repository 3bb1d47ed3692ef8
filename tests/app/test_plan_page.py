"""The page about one plan."""

from dataclasses import replace

import pytest

from planproof.report.plan.page import write_plan_page
from planproof.report.plan.rows import SHOWN
from planproof.verifier import read_domain, read_plan, read_problem
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.validation.check import judge

DOMAIN = """(define (domain door) (:predicates (open) (inside) (waved))
  (:action push :effect (open)) (:action wave :effect (waved))
  (:action enter :precondition (open) :effect (inside)))"""


@pytest.fixture
def page(tmp_path):
    def write(text, init="", source="plan.txt"):
        domain = read_domain(DOMAIN)
        problem = read_problem(f"(define (problem p) (:domain door) (:init {init}) (:goal (inside)))", domain)
        task, plan = PlanningTask(domain, problem), replace(read_plan(text, domain, {}), source=source)
        write_plan_page(tmp_path / "page.html", task, plan, judge(task, plan))
        return (tmp_path / "page.html").read_text(encoding="utf-8")

    return write


def test_a_valid_plan_shows_its_links_and_needless_steps(page):
    html = page("(push) (wave) (enter)")
    assert (html.count('<path class="arc'), html.count("serves no goal")) == (2, 1)
    assert "(open) from step 1" in html
    assert "<ins>+(inside)</ins>" in html


def test_a_failure_shows_its_fix(page):
    html = page("(wave) (enter)")
    assert "insert (push) before step 2" in html
    assert html.count('<li data-status="failed">') == 1


def test_names_stay_text(page):
    html = page("(wave)", source="<script>x</script>")
    assert "<script" not in html
    assert "&lt;script&gt;" in html


def test_a_long_plan_is_shown_around_its_failure(page):
    html = page("(wave)\n" * 1000 + "(enter)\n" + "(wave)\n" * 1000)
    assert html.count("<li data-status=") == SHOWN
    assert '<li data-status="failed">' in html


def test_a_temporal_plan_says_what_is_not_shown(page):
    html = page("2: (enter)", init="(at 1 (open))")
    assert "No state changes or causal links are shown" in html
    assert "<svg" not in html
