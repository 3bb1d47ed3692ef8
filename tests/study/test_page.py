"""The report in a real browser."""

import pytest

from planproof import compare

HOSTILE = "</pre><img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>'\""
DRIVER = """
const shown = () => [...document.querySelectorAll("details")].filter((each) => each.offsetParent).length;
const set = (selector, value) => {
  const control = document.querySelector(selector);
  control.value = value;
  control.dispatchEvent(new Event("input", {bubbles: true}));
  return [shown(), document.querySelector("output").value];
};
const seen = {
  all: shown(),
  checker: set("[name=checker]", "symbolic"),
  words: set("input", "no-such-word"),
  hostile: (set("[name=checker]", ""), set("input", "ONERROR img")),
  bars: [...document.querySelectorAll("#errors title + rect")].map((each) => each.getBBox().width),
  title: document.title,
  fetched: performance.getEntriesByType("resource").length,
  overflow: document.documentElement.scrollWidth > innerWidth,
};
"""


def test_the_list_can_be_filtered_and_text_stays_text(case_file, generated, in_browser, tmp_path):
    cases = [case | {"recorded": {"verdict": "valid", "reply": "fine"}} for case in generated]
    bad = next(case for case in cases if case["mistake"]["kind"] == "missing")
    bad |= {"id": HOSTILE, "recorded": {"verdict": "valid", "reply": HOSTILE, "model": HOSTILE}}
    report = compare(case_file(cases), ["symbolic", "recorded"], out=tmp_path / "out")
    seen = in_browser(report.page, DRIVER)
    lost = report.to_json()["checkers"]["symbolic"]["false_accepts"]
    assert (seen["all"], seen["checker"], seen["words"][0], seen["hostile"][0]) == (
        24 + lost,
        [lost, f"{lost} shown"],
        0,
        1,
    )
    assert seen["bars"][0] / seen["bars"][2] == pytest.approx(lost / 24, abs=0.01)
    assert (seen["title"], seen["fetched"], seen["overflow"]) == (report.title, 0, False)
