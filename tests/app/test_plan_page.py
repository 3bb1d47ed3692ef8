"""The page about one plan."""

import re
from pathlib import Path

import pytest

from planproof.cli import main
from planproof.report.plan.selection import SHOWN

EXAMPLES = Path(__file__).parents[2] / "docs/examples"
DOMAIN = """(define (domain door) (:predicates (open) (inside) (waved))
  (:action push :effect (open)) (:action wave :effect (waved)) (:action shut :effect (not (open)))
  (:action enter :precondition (open) :effect (inside)))"""
LONG = "(push)\n(shut)\n" + "(wave)\n" * 1000 + "(enter)\n" + "(wave)\n" * 1000


@pytest.fixture
def page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(text, init="", source="plan.txt", example=None):
        Path(source).write_text(text)
        Path("domain.pddl").write_text(DOMAIN)
        Path("problem.pddl").write_text(
            f"(define (problem p) (:domain door) (:init {init}) (:goal (inside)))"
        )
        folder = EXAMPLES / example if example else tmp_path
        main(
            [
                "validate",
                str(folder / "domain.pddl"),
                str(folder / "problem.pddl"),
                source,
                "--html",
                "page.html",
            ]
        )
        html = Path("page.html").read_text(encoding="utf-8")
        anchors = re.findall(r' id="(.*?)"', html)
        assert len(set(anchors)) == len(anchors)
        assert set(re.findall(r'href="#(.*?)"', html)) <= set(anchors)
        return html

    return write


def test_a_valid_plan_shows_its_links_and_needless_steps(page):
    html = page("(push) (wave) (enter)")
    assert (html.count('<path class="arc'), html.count("serves no goal")) == (2, 1)
    assert '(open) from <a href="#step-1">step 1</a>' in html
    assert "<ins>+(inside)</ins>" in html


def test_a_failure_shows_its_fix_and_the_state_before_it(page):
    html = page("(wave) (enter) (push)")
    assert "move step 3 before step 2" in html
    assert html.count('<li data-status="failed"') == 1
    state = html.split("The state before step 2")[1].split("</section>")[0]
    assert re.findall("<li.*?>(.*?)</li>", state) == ["(waved)"]


def test_names_stay_text(page):
    html = page("(wave) (<script>x)", source="<script>x")
    assert "<script" not in html
    assert "&lt;script&gt;" in html


@pytest.mark.parametrize("init", ["", "(at 0.5 (waved))"], ids=["classical", "temporal"])
def test_a_long_plan_is_shown_around_its_failure_and_its_cause(page, init):
    html = page(LONG, init)
    assert html.count(' id="step-') == SHOWN + 4
    assert '<li data-status="failed" id="step-1003">' in html
    assert 'Go to <a href="#step-1003">step 1003</a>, <a href="#step-2">step 2</a>' in html
    assert re.findall(r"(\d+) steps left out", html) == ["618", "981"]


def test_a_step_that_fails_before_the_malformed_one_is_explained(page):
    html = page("(enter) (fly)")
    assert re.findall('<span class="tag">(.*?)</span>', html) == ["would fail first", "malformed"]
    assert "step 1</a> would fail first: (open) is false" in html


@pytest.mark.parametrize(
    "text", ["", "(drive r1 base ridge)", "0: (drive r1 base ridge) [2.667]\n3: (fly) [1]"]
)
def test_a_temporal_plan_that_cannot_run_has_a_page_too(page, text):
    assert page(text, example="rover").count('<li data-status="failed"') == bool(text)


CLICKS = """
const seen = {links: [], bars: {}, plots: document.querySelectorAll("polyline").length};
const links = [...document.querySelectorAll("a")];
for (const link of [...links.slice(0, 25), ...links.slice(25).slice(-10)]) {
  link.click();
  const target = document.querySelector(":target");
  const box = target && target.getBoundingClientRect();
  const isInView = Boolean(box) && box.height > 0 && box.top >= 0 && box.top < innerHeight;
  seen.links.push([link.textContent, isInView && target.innerText.replace(/\\s+/g, " ")]);
}
for (const bar of document.querySelectorAll("[id^=step] .bar")) {
  const box = bar.getBoundingClientRect(), track = bar.parentElement.getBoundingClientRect();
  seen.bars[bar.closest("li").id] = [box.left, box.right].map(x => (x - track.left) / track.width);
}
"""


@pytest.mark.parametrize(
    ("example", "plan", "clicked", "reached", "bars", "plots"),
    [
        (None, None, "step 2", "2 (shut) \u2212(open)", {}, 0),
        (
            "rover",
            "hasty.txt",
            "(photograph r1 ridge)",
            "over all, (at r1 ridge) is false",
            {"step-3": [4 / 11, 9 / 11]},
            0,
        ),
        ("kettle", "late.txt", "(boil)", "40 event (boil)", {"step-2": [0.7, 1]}, 2),
    ],
    ids=["classical", "temporal", "pddl-plus"],
)
def test_in_a_browser_each_link_leads_to_its_place(
    page, in_browser, example, plan, clicked, reached, bars, plots
):
    page((EXAMPLES / example / plan).read_text() if example else LONG, example=example)
    seen = in_browser(Path("page.html").absolute(), CLICKS)
    assert [text for text, target in seen["links"] if not target] == []
    assert reached in next(target for text, target in seen["links"] if text == clicked)
    assert seen["plots"] == plots
    for step, ends in bars.items():
        assert seen["bars"][step] == pytest.approx(ends, abs=0.005)
