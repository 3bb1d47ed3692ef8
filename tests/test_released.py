"""What version 0.1.0 stored still opens. It wrote the files in `released`, with scripted replies."""

import json
import shutil
from pathlib import Path

import pytest

from planproof import InputError, compare, replay
from planproof.cli import main
from planproof.report import write_report

APPROVES = '{"objections": [], "approve": true}'


@pytest.fixture(autouse=True)
def released(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("released"), tmp_path / "lab"))


def test_a_run_has_its_report():
    page = write_report(Path("run")).read_text()
    assert ("Complete" in page, "Proposal 2" in page, "vouches" in page) == (True, True, False)


def test_a_models_run_is_replayed_though_the_prompts_have_changed():
    result = replay("run")
    assert (result.outcome, result.actions, result.usage.calls) == ("complete", 2, 3)


def test_a_study_goes_on_where_it_stopped_and_keeps_the_users_files(chat_server):
    results = Path("study/results.jsonl")
    rows = [row for row in results.read_text().splitlines(keepends=True) if json.loads(row)["case"] < 3]
    results.write_text("".join(rows))
    Path("study/.thesis.partial").write_text("mine")
    server = chat_server(lambda _: APPROVES)
    report = compare("cases.jsonl", ["symbolic", "critic"], models=[server.url], out="study")
    assert (report.figures["checkers"]["critic"]["cases"], len(server.requests)) == (4, 1)
    assert results.read_text().startswith("".join(rows))
    assert any("begun with planproof 0.1.0" in note for note in report.notes)
    assert Path("study/.thesis.partial").read_text() == "mine"


def test_a_suite_opens_wherever_planproof_is_installed():
    before = Path("suite/results.jsonl").read_text()
    assert main(["bench", "cleaning", "--sample", "2", "--out", "suite"]) == 0
    assert Path("suite/results.jsonl").read_text() == before


def test_a_study_of_other_settings_is_refused_and_left_as_it_was():
    before = sorted(Path("study").iterdir())
    with pytest.raises(InputError, match="other settings"):
        compare("cases.jsonl", ["symbolic"], out="study")
    assert sorted(Path("study").iterdir()) == before
