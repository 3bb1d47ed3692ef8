import base64
import hashlib
import io
import json
import re
from html.parser import HTMLParser

import pytest
from PIL import Image

from planproof.record import reading as record
from planproof.record import run_folder
from planproof.report import write_report
from planproof.report.run import pictures
from planproof.report.run.changes import changes
from planproof.running import run
from planproof.verifier import Finding, InputError

MOTION = {"format": 1, "rate": 10, "duration": 9.0, "bodies": []}


class Page(HTMLParser):
    """A report as a browser without JavaScript would take it."""

    def __init__(self, path):
        super().__init__()
        self.elements, self.scripts, self._words, self._code = [], {}, [], None
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join("".join(self._words).split())

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        self._code = dict(attrs).get("id", tag) if tag in ("script", "style") else None

    def handle_endtag(self, tag):
        self._code = None

    def handle_data(self, data):
        if self._code:
            self.scripts[self._code] = data
        else:
            self._words.append(data)

    def values(self, attribute):
        return [attrs[attribute] for _, attrs in self.elements if attribute in attrs]


def event(kind, time, /, **fields):
    return {"event": kind, "time": time, **fields}


def started(instruction="Put the can in the tray", **fields):
    names = {"proposer": "a reader (no language model)", "robot": "simulated arm", "camera": "a camera"}
    return event("started", 0, **{"format": 1, "instruction": instruction, "settings": {}, **names, **fields})


def thing(name="red_can", **fields):
    plain = {"category": "can", "color": "red", "position": [0.4, 0, 0.03], "presence": "seen"}
    return {"name": name, **plain, "on": None, "inside": None, **fields}


def looked(number, time, objects=None, **fields):
    plain = {"picture": "look.jpg", "frames": [], "facts": ["(hand-empty)"], "unknown": [], "blind_spots": []}
    return event("looked", time, number=number, objects=objects or [thing()], **{**plain, **fields})


def steps(english="grasp red_can"):
    return [{"step": "(grasp red_can)", "english": english}]


def proposed(cycle, time, reviews=(("validator", "pass", []),), **fields):
    return event(
        "proposed",
        time,
        cycle=cycle,
        passed=all(answer != "fail" for _, answer, _ in reviews),
        reviews=[
            {"checker": checker, "answer": answer, "findings": [each.to_json() for each in findings]}
            for checker, answer, findings in reviews
        ],
        **{"round": 1, "goal": "(in red_can tray)", "steps": steps(), "notes": [], **fields},
    )


def acted(number, began, time, outcome="done", detail="", english="grasp red_can"):
    return event(
        "acted", time, number=number, began=began, outcome=outcome, detail=detail, **steps(english)[0]
    )


def finished(outcome="complete", reason="the goal holds", **fields):
    return event("finished", 9, outcome=outcome, reason=reason, cycles=2, actions=2, **fields)


def disturbed_run():
    return [
        started(),
        looked(1, 1),
        proposed(1, 1),
        event("goal-frozen", 1, goal="(in red_can tray)", english="red_can is in tray."),
        event("disturbed", 2, kind="slip", description="a red can slips"),
        acted(1, 1, 3, "dropped", "red_can is no longer in the gripper"),
        looked(2, 4),
        event("plan-outdated", 4, findings=[Finding("precondition", "(holding red_can) is false").to_json()]),
        proposed(2, 4),
        acted(2, 4, 7),
        looked(3, 9, [thing(inside="tray")]),
        finished(),
    ]


@pytest.fixture
def report(tmp_path):
    def write(events, tail="", motion=None):
        Image.new("RGB", (64, 48), "tan").save(tmp_path / "look.jpg")
        (tmp_path / "events.jsonl").write_text("".join(json.dumps(each) + "\n" for each in events) + tail)
        if motion is not None:
            (tmp_path / "motion.json").write_text(motion)
        return Page(write_report(tmp_path))

    return write


def in_order(text, *phrases):
    return re.search(".*".join(map(re.escape, phrases)), text)


def test_a_real_run_has_its_verdict_goal_makers_pictures_and_motion(tmp_path):
    instruction = "Put all the red cans into the pink tray, and all the yellow cans into the grey tray"
    result = run(instruction, state="complete", out=tmp_path)
    page = Page(result.report)
    assert in_order(page.text, instruction, "Complete", result.reason, result.goal, "no language model")
    assert in_order(page.text, "simulated FR3", "Look 1", "(hand-empty)", "Proposal 1", "(define (problem")
    assert "Look 1, annotated" in page.values("alt")
    assert json.loads(page.scripts["motion"]) == json.loads((tmp_path / "motion.json").read_text())
    assert not list(tmp_path.glob("*.partial"))


def test_the_report_reads_the_format_that_runs_write():
    assert record.FORMAT == run_folder.FORMAT


def test_setbacks_are_listed_before_the_timeline_with_causes_first(report):
    summary = report(disturbed_run()).text.partition("Cycle 1")[0]
    assert in_order(summary, "injected slip", "no longer in the gripper", "(holding red_can) is false")
    assert "Only the simulator knows" in summary


def test_the_timeline_goes_by_cycle_and_puts_a_fault_after_the_start_of_its_action(report):
    timeline = report(disturbed_run()).text.partition("Cycle 1")[2]
    first = (
        "Look 1",
        "Goal frozen",
        "dropped",
        "Injected slip",
        "not the robot's",
        "Look 2",
        "Plan outdated",
    )
    assert in_order(timeline, *first, "Cycle 2 plans from look 2", "done", "red_can is now in tray")


def test_cues_cover_the_run_and_point_into_the_timeline(report):
    page = report(disturbed_run())
    *cues, end = json.loads(page.scripts["cues"])
    assert [(cue["kind"], cue["start"], cue["end"]) for cue in cues] == [
        ("look", 0, 1),
        ("fault", 2, 2),
        ("failure", 1, 3),
        ("look", 3, 4),
        ("action", 4, 7),
        ("look", 7, 9),
    ]
    assert end["text"] == "Complete: the goal holds"
    assert {cue["anchor"] for cue in cues} <= set(page.values("id"))


def test_the_page_needs_nothing_outside_itself(report):
    page = report(disturbed_run(), motion=json.dumps(MOTION))
    anchors = {f"#{name}" for name in page.values("id")}
    assert all(
        link.startswith("data:") or link in anchors for link in page.values("src") + page.values("href")
    )
    assert not re.search(r"https?:|url\(|@import", page.scripts["style"] + page.scripts["script"])
    digest = base64.b64encode(hashlib.sha256(page.scripts["script"].encode()).digest()).decode()
    assert in_order(page.values("content")[0], "default-src 'none'", f"script-src 'sha256-{digest}'")


def test_a_rejected_proposal_shows_what_each_checker_found(report):
    unmet = Finding("precondition", "step 1 cannot run\nthe hand is full", step=1, fix="put it down first")
    reviews = [
        ("validator", "fail", [unmet]),
        ("audit", "pass", [Finding("detour", "a needless move", severity="warning")]),
        ("critic", "cannot-judge", []),
    ]
    page = report([started(), looked(1, 1), proposed(1, 1, reviews), finished("abstained", "none passed")])
    assert in_order(page.text, "validator says step 1 cannot run", "Proposal 1 rejected", "(in red_can tray)")
    assert in_order(
        page.text, "the hand is full", "Fix: put it down first", "a needless move", "cannot judge"
    )
    assert page.values("data-answer") == ["fail", "pass", "cannot-judge"]
    assert page.values("class").count("faulted") == 1


def test_what_a_look_leaves_in_doubt_is_said(report):
    objects = [thing(presence="hidden"), thing("blob", color="unknown")]
    text = report(
        [started(), looked(1, 1, objects, unknown=["(clear blob)"], blind_spots=[[0.7, -0.3]])]
    ).text
    assert in_order(text, "red_can is hidden", "colour of blob is unknown", "(0.70, -0.30)", "(clear blob)")


@pytest.mark.parametrize(
    ("after", "said"),
    [
        (thing(position=[0.405, 0, 0.03]), ()),
        (thing(position=[0.5, 0, 0.03]), (("red_can", "has moved 10 cm, still on the table"),)),
        (thing(on="cube"), (("red_can", "is now on cube"),)),
        (thing(presence="held"), (("red_can", "is now in the gripper"),)),
        (thing(presence="hidden"), (("red_can", "is now hidden"),)),
        (thing("ball"), (("ball", "is new, on the table"), ("red_can", "is no longer seen"))),
    ],
)
def test_changes_between_looks(after, said):
    found = changes(looked(1, 1), looked(2, 2, [after], facts=["(holding red_can)"]))
    assert (found.objects, found.gained, found.lost) == (said, ("(holding red_can)",), ("(hand-empty)",))


def test_an_abstention_before_any_look_has_its_findings_and_no_player(report):
    finding = Finding("unknown-word", "'juggle' is not known", fix="reword it").to_json()
    page = report([started(), finished("abstained", "unread", findings=[finding])], motion=json.dumps(MOTION))
    assert in_order(page.text, "Abstained", "'juggle' is not known", "reword it", "before any look")
    assert "player" not in page.values("id")


@pytest.mark.parametrize("count", range(1, len(disturbed_run())))
def test_a_run_cut_short_anywhere_has_no_verdict(report, count):
    events = disturbed_run()
    page = report(events[:count], tail=json.dumps(events[count])[:-5])
    assert page.values("data-outcome") == ["unfinished"]
    assert in_order(page.text, "no verdict", "half written")


@pytest.mark.parametrize("motion", [None, '{"format": 1, "bod', "[]", "{}"])
def test_without_usable_motion_there_is_a_slide_show(report, motion):
    page = report(disturbed_run(), motion=motion)
    assert "motion" not in page.scripts
    assert "the folder has no recording of the motion" in page.text


def test_a_newer_format_is_refused_and_the_old_report_is_kept(report, tmp_path):
    before = report(disturbed_run()).text
    with pytest.raises(InputError, match=r"events.jsonl: this is format 2.*upgrade"):
        report([{"event": "begun", "format": 2}])
    with pytest.raises(InputError, match=r"motion.json: this is format 2"):
        report(disturbed_run(), motion=json.dumps({**MOTION, "format": 2}))
    assert Page(tmp_path / "report.html").text == before


@pytest.mark.parametrize(
    ("events", "tail", "message"),
    [
        ([], "", "does not begin with a 'started' event"),
        ([started()], "{broken\n{}", r"events.jsonl:2: this line is not JSON"),
        ([started(), [1]], "", r"events.jsonl:2: this line is not an event"),
        ([started(), event("acted", 1)], "", "'acted' event has no usable 'number'"),
    ],
)
def test_a_damaged_record_is_refused_with_its_line(report, events, tail, message):
    with pytest.raises(InputError, match=message):
        report(events, tail)


def test_a_folder_without_events_is_refused(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        write_report(tmp_path)


def test_an_event_of_an_unknown_kind_is_shown_as_it_is(report):
    assert in_order(report([started(), event("calibrated", 1, error=0.002)]).text, "calibrated", "0.002")


def test_text_stays_text(report):
    def run_saying(words):
        finding = Finding(words, f"{words}\n{words}", fix=words)
        return [
            started(words, proposer=words, settings={words: words}),
            looked(1, 1, [thing(words, category=words)], facts=[words], unknown=[words]),
            proposed(1, 1, [(words, "fail", [finding])], goal=words, notes=[words], steps=steps(words)),
            event("goal-frozen", 1, goal=words, english=words),
            event("disturbed", 2, kind=words, description=words),
            acted(1, 1, 3, words, words, words),
            event(words, 4, note=words),
            finished(words, words, findings=[finding.to_json()]),
        ]

    def shape(page):
        return [(tag, list(attrs)) for tag, attrs in page.elements]

    words = '</script></title><!--<img src=x>"\' onclick="x {{ 7 * 7 }} &amp; é \ud800'
    motion = {**MOTION, "bodies": [{"name": words}]}
    plain = report(run_saying("plain"), motion=json.dumps(MOTION))
    page = report(run_saying(words), motion=json.dumps(motion))
    assert shape(page) == shape(plain)
    assert words.replace("\ud800", "\\ud800") in page.text
    assert json.loads(page.scripts["motion"]) == motion
    assert json.loads(page.scripts["cues"])[1]["text"] == f"Injected: {words}"


def test_files_outside_the_folder_stay_out(report, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "notes.txt"
    outside.write_text("private words")
    names = {"plan": str(outside), "problem": f"../{outside.parent.name}/notes.txt"}
    text = report([started(), event("plan-approved", 1, cycle=1, is_new=True, steps=[], **names)]).text
    assert "Approved for the arm" in text
    assert "private words" not in text


@pytest.mark.parametrize("name", ["gone.jpg", "events.jsonl"])
def test_a_missing_or_damaged_picture_is_said_to_be_missing(report, name):
    assert "The picture is missing" in report([started(), looked(1, 1, picture=name)]).text


def test_a_long_run_shrinks_its_pictures_but_not_the_first_or_last(report, tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "ANNOTATED_BYTES", 500)
    monkeypatch.setattr(pictures, "MOST_VIEWS", 1)
    (tmp_path / "frame").mkdir()
    Image.new("RGB", (960, 480)).save(tmp_path / "frame" / "color.png")
    page = report([started(), *(looked(number, number, frames=["frame"] * 2) for number in (1, 2, 3))])
    images = [uri.partition(",")[2] for uri in page.values("src")]
    first, middle, last, view = (Image.open(io.BytesIO(base64.b64decode(each))).width for each in images)
    assert (first, last, view) == (64, 64, pictures.VIEW_WIDTH)
    assert middle < 64
    assert page.text.count("Not shown: 1 further view") == 2


def test_settings_are_plain_text_and_name_a_fault_that_never_came(report):
    options = {"variant": None, "with": ["rules"], "validator": False}
    settings = {"disturb": ["slip", "tamper"], "options": options}
    text = report([started(settings=settings), *disturbed_run()[1:]]).text
    assert "disturb slip, tamper (not injected) with rules validator off" in text
    assert "None" not in text


def test_in_a_browser_a_setbacks_time_leads_to_its_moment(report, in_browser, tmp_path):
    report(disturbed_run())
    script = """
    const text = (selector) => document.querySelector(selector).textContent;
    document.querySelector(".setbacks [data-seek]").click();
    const seen = [text("#player output"), text("#player .alert"), text("#player .play")];
    document.querySelector(".timeline .zoomable").click();
    seen.push(document.getElementById("zoom").open, document.getElementById("player").hidden);
    """
    clock, alert, button, is_zoomed, is_hidden = in_browser(tmp_path / "report.html", script)
    assert (clock, button, is_zoomed, is_hidden) == ("0:02.0 / 0:09.0", "Play", True, False)
    assert "a red can slips" in alert


def test_in_a_browser_links_and_addresses_move_the_player(report, in_browser, tmp_path):
    report(disturbed_run())
    script = """
    const shown = () => document.querySelector("#player output").textContent.split(" ")[0];
    const after = async (act) => {
      await new Promise((done) => { addEventListener("hashchange", done, { once: true }); act(); });
      return shown();
    };
    const seen = [shown()];
    for (const link of document.querySelectorAll(".setbacks a")) seen.push(await after(() => link.click()));
    seen.push(await after(() => (location.hash = "#t=7.5")));
    """
    seen = in_browser(tmp_path / "report.html", script, "#t=8")
    assert seen == ["0:08.0", "0:02.0", "0:03.0", "0:04.0", "0:07.5"]


APPROVED = event("plan-approved", 1, cycle=1, is_new=True, steps=steps())


@pytest.mark.parametrize(
    ("ending", "warning"),
    [
        ([APPROVED], "may still hold something"),
        ([acted(1, 1, 2, "stopped"), finished("failed", "interrupted")], "may still hold something"),
        ([finished("failed", "interrupted", holding="red_can")], "still holds red_can"),
    ],
)
def test_a_run_that_was_stopped_warns_of_the_hand_and_gives_the_next_step(report, ending, warning):
    text = report([started(), looked(1, 1), *ending]).text
    assert in_order(text, warning, "Next:", "open the hand in Desk", "Run the command again")


def test_a_run_that_ended_by_itself_has_no_next_step(report):
    assert "Next:" not in report(disturbed_run()).text


def test_in_a_browser_the_warning_and_the_controls_are_above_the_fold(report, in_browser, tmp_path):
    report([started("Put all the red cans in the pink tray, and " * 4), looked(1, 1), APPROVED])
    script = """
    const bottom = (selector) => document.querySelector(selector).getBoundingClientRect().bottom;
    const seen = [bottom(".warning"), bottom("#player .buttons"), innerHeight];
    """
    warning, controls, fold = in_browser(tmp_path / "report.html", script)
    assert 0 < warning < controls <= fold <= 800
