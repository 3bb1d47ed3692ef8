"""`compare`'s page in a browser."""

from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from planproof import compare

PROBLEM = """(define (problem p) (:domain blocks) (:objects a b - block)
  (:init (on-table a) (on-table b) (clear a) (clear b) (hand-empty)) (:goal (on a b)))"""


@pytest.fixture
def page(case_file, tmp_path):
    plans = {"(stack a b)": "valid", "(pick-up a)": "valid", "(pick-up a) (stack a b)": "invalid"}
    cases = [
        {
            "id": f"zz{number}",
            "domain": "blocks",
            "problem_text": PROBLEM,
            "plan_text": plan,
            "recorded": {"verdict": said},
        }
        for number, (plan, said) in enumerate(plans.items())
    ]
    compare(case_file(cases), ["symbolic", "recorded"], out=tmp_path / "out")
    return tmp_path / "out/report.html"


SHOWN = "[...document.querySelectorAll('#entries details:not([hidden]) code')].map(each => each.textContent)"
PAUSE = "await new Promise(done => setTimeout(done, 50));"
LOADED = f"await new Promise(done => addEventListener('pageshow', done, {{once: true}})); {PAUSE}"


def test_filters_that_the_browser_restores_are_applied(page, in_browser):
    # This is what Back does: it sets the fields, and sends only `pageshow`.
    script = f"""{LOADED} const before = {SHOWN};
        document.querySelector('#entries input').value = 'zz1';
        dispatchEvent(new PageTransitionEvent('pageshow')); {PAUSE}
        const seen = [before, {SHOWN}];"""
    assert in_browser(page, script) == [["zz0", "zz1", "zz2"], ["zz1"]]


def test_a_link_opens_its_case_whatever_the_filters(page, in_browser):
    opened = "[...document.querySelectorAll('#entries details[open]:not([hidden])')].map(each => each.id)"
    script = f"""{LOADED} const first = {opened};
        const field = document.querySelector('#entries input');
        field.value = 'zz0'; field.dispatchEvent(new Event('input', {{bubbles: true}}));
        document.querySelector('#case-3 a.link').click(); {PAUSE}
        const seen = [first, {opened}];"""
    assert in_browser(page, script, "#case-2") == [["case-2"], ["case-2", "case-3"]]


def test_a_chart_is_saved_as_a_whole_svg(page, in_browser):
    script = """const link = document.querySelector('a.save');
        link.addEventListener('click', event => event.preventDefault()); link.click();
        const seen = [link.download, link.href];"""
    name, address = in_browser(page, script)
    chart = ElementTree.fromstring(unquote(address.partition(",")[2]))
    assert name.endswith(".svg") and chart.tag == "{http://www.w3.org/2000/svg}svg"
    assert all(each.get("fill") for each in chart.iterfind(".//*"))
    assert any("recorded" in (each.text or "") for each in chart.iter())
