"""The report in a real browser."""

import html
import json
import re
import shutil
import subprocess

import pytest

from planproof import compare

HOSTILE = "</pre><img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>'\""
DRIVER = """<script>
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
document.body.dataset.seen = JSON.stringify(seen);
</script>"""


def test_the_list_can_be_filtered_and_text_stays_text(case_file, generated, tmp_path):
    browser = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if browser is None:
        pytest.skip("Chromium is not installed")
    cases = [case | {"recorded": {"verdict": "valid", "reply": "fine"}} for case in generated]
    bad = next(case for case in cases if case["mistake"]["kind"] == "missing")
    bad |= {"id": HOSTILE, "recorded": {"verdict": "valid", "reply": HOSTILE, "model": HOSTILE}}
    report = compare(case_file(cases), ["symbolic", "recorded"], out=tmp_path / "out")
    (tmp_path / "page.html").write_text(report.page.read_text().replace("</body>", DRIVER + "</body>"))
    options = [
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]
    command = [
        browser,
        *options,
        f"--user-data-dir={tmp_path / 'profile'}",
        "--dump-dom",
        (tmp_path / "page.html").as_uri(),
    ]
    page = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True).stdout
    seen = json.loads(html.unescape(re.search('data-seen="(.*?)"', page)[1]))
    lost = report.to_json()["checkers"]["symbolic"]["false_accepts"]
    assert (seen["all"], seen["checker"], seen["words"][0], seen["hostile"][0]) == (
        24 + lost,
        [lost, f"{lost} shown"],
        0,
        1,
    )
    assert seen["bars"][0] / seen["bars"][2] == pytest.approx(lost / 24, abs=0.01)
    assert (seen["title"], seen["fetched"], seen["overflow"]) == (report.title, 0, False)
