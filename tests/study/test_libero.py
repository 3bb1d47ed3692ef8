"""`bench libero` against a server of ours, in a process of its own. Nothing here is LIBERO."""

import json
import sys

import pytest

from planproof import InputError, run_bench
from planproof.cli import main
from planproof.evaluation.suites.libero.process import LiberoProcess


def bench(python, *options):
    return main(
        ["bench", "libero", "--suite", "stand_in", "--python", python, "--detector", "built-in", *options]
    )


def test_episodes_are_judged_by_the_server_sorted_by_cause_and_resumed(stand_in_python, tmp_path, capsys):
    options = ("--starts", "1", "--out", str(tmp_path), "--json", "--quiet", "--jobs", "1")
    assert bench(stand_in_python, *options) == 0
    report = json.loads(capsys.readouterr().out)
    keys = ("task", "start", "outcome", "success", "cause")
    assert [tuple(episode[key] for key in keys) for episode in report["episodes"]] == [
        (0, 1, "complete", True, None),
        (1, 1, "complete", False, "naming"),
        (2, 1, "abstained", False, "skill"),
    ]
    (rates,) = report["tables"][0]["rows"]
    assert [rates[key]["count"] for key in ("success", "falsely complete", "abstained")] == [1, 1, 1]
    first = report["episodes"][0]["report"]
    assert f'href="{first}"' in (tmp_path / "report.html").read_text()
    assert "data:image/jpeg" in (tmp_path / first).read_text()

    done = (tmp_path / "results.jsonl").read_bytes()
    assert bench(stand_in_python, *options) == 0
    assert json.loads(capsys.readouterr().out)["episodes"] == report["episodes"]
    assert (tmp_path / "results.jsonl").read_bytes() == done


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"libero_suite": "stand_inn"}, "no suite 'stand_inn'"),
        ({"starts": "0-2"}, "the starts are 0 to 1"),
        ({"starts": "9-3"}, "a number or a range"),
        ({"tasks": "3"}, "the tasks are 0 to 2"),
        ({"python": "/nowhere/python"}, "cannot be run"),
        ({"python": sys.executable}, "No module named 'libero'"),
        ({"python": None}, "an interpreter that has LIBERO"),
    ],
)
def test_what_cannot_be_run_is_named(stand_in_python, options, message):
    with pytest.raises(InputError, match=message):
        run_bench("libero", **{"libero_suite": "stand_in", "python": stand_in_python, **options})


def test_another_suite_has_no_use_for_its_options():
    with pytest.raises(InputError, match="no use for --starts"):
        run_bench("tabletop", starts="3")


def test_a_server_that_dies_is_reported_with_its_last_words(tmp_path):
    script = tmp_path / "python"
    script.write_text("#!/bin/sh\necho 'no display' >&2\n")
    script.chmod(0o755)
    with pytest.raises(InputError, match="has ended: no display"):
        LiberoProcess(str(script)).call("suite", "any")


def test_the_server_imports_nothing_from_the_shared_temporary_folder(tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("raise SystemExit('a stray file was imported')")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    process = LiberoProcess(sys.executable)
    with pytest.raises(InputError, match="No module named 'libero'"):
        process.call("suite", "any")
    process.close()
