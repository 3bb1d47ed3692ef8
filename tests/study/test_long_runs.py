import json
import subprocess
import sys
import threading
from collections import Counter

import pytest

from planproof import InputError, Pace, Settings, compare, open_model
from planproof.cli import main
from planproof.evaluation.store import Store

APPROVES = json.dumps({"approve": True})


def test_a_killed_run_resumes_with_nothing_lost_or_counted_twice(
    case_file, generated, chat_server, tmp_path, results_in
):
    stalled, resumed, lock, answered = threading.Event(), threading.Event(), threading.Lock(), Counter()

    def reply(body):
        with lock:
            if is_answered := resumed.is_set() or answered.total() < 10:
                answered[json.dumps(body["messages"])] += 1
            elif len(server.requests) == 13:
                stalled.set()
        if is_answered:
            return APPROVES
        resumed.wait(60)
        return None

    server, out = chat_server(reply), tmp_path / "out"
    command = [
        "compare",
        str(case_file(generated)),
        "--checker",
        "critic",
        "--model",
        server.url,
        "--out",
        str(out),
    ]
    with subprocess.Popen([sys.executable, "-m", "planproof", *command, "--requests", "3"]) as process:
        assert stalled.wait(120), "three requests are made at once"
        process.kill()
    assert (len(server.requests), len(results_in(out))) == (13, 10)
    with (out / "results.jsonl").open("a") as file:
        file.write('{"key": 47, "case": 4')
    resumed.set()
    assert main(command) == 0
    assert [row["key"] for row in results_in(out)] == list(range(48))
    assert answered.total() == 48
    assert json.loads((out / "summary.json").read_text())["checkers"]["critic"]["cases"] == 48


def test_a_dead_server_stops_the_run_and_its_failed_calls_are_tried_again(
    case_file, generated, chat_server, tmp_path
):
    server = chat_server(lambda _: APPROVES if len(server.requests) <= 5 or is_up else (500, {}))
    file, model, is_up = case_file(generated), open_model(server.url, Settings(retries=0)), False
    with pytest.raises(InputError, match="8 calls in a row failed"):
        compare(file, ["symbolic", "critic"], models=[model], out=tmp_path / "out", pace=Pace(requests=1))
    is_up = True
    report = compare(file, ["symbolic", "critic"], models=[model], out=tmp_path / "out")
    assert (report.failed, report.to_json()["checkers"]["critic"]["cases"], len(server.requests)) == (
        0,
        48,
        56,
    )


def test_results_from_other_settings_are_never_mixed_in(case_file, generated, chat_server, tmp_path):
    (tmp_path / "plan.txt").write_text(generated[0]["plan_text"])
    file = case_file([generated[0] | {"plan_text": None, "plan": "plan.txt"}, generated[1]])
    url = chat_server(lambda _: APPROVES).url

    def again(checkers=("critic",), sample=None, **settings):
        return compare(
            file,
            checkers,
            models=[open_model(url, Settings(**settings))],
            sample=sample,
            out=tmp_path / "out",
        )

    assert again().to_json() == again(timeout=7).to_json()
    for change, said in [
        ({"temperature": 1}, "temperature"),
        ({"checkers": ["judge"]}, "checkers"),
        ({"sample": 1}, "sample"),
    ]:
        with pytest.raises(InputError, match=f"other settings: .*{said} was"):
            again(**change)
    (tmp_path / "plan.txt").write_text("")
    with pytest.raises(InputError, match="other settings: cases"):
        again()


def test_a_folder_that_is_not_the_studys_is_left_alone(case_file, generated, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="neither empty nor"):
        compare(case_file(generated), ["symbolic"], out=tmp_path)
    monkeypatch.setattr("planproof.evaluation.store._LOCK_SECONDS", 0)
    with Store(tmp_path / "out", {}, 1), pytest.raises(InputError, match="another run"):
        Store(tmp_path / "out", {}, 1).__enter__()


def test_processes_give_the_results_of_one(case_file, generated, tmp_path, results_in):
    for jobs in (1, 2):
        compare(case_file(generated * 6), ["symbolic", "rules"], out=tmp_path / str(jobs), pace=Pace(jobs))
    assert results_in(tmp_path / "1") == results_in(tmp_path / "2")


def test_a_long_batch_goes_on_to_other_processes_in_order(case_file, generated, capsys, monkeypatch):
    monkeypatch.setattr("planproof.verifier.batch.validating._ALONE", 10)
    monkeypatch.setattr("planproof.verifier.batch.validating._SENDING", 0)
    outputs = []
    for options in ([], ["--jobs", "1"]):
        main(["validate", "--batch", str(case_file(generated * 4)), "--json", *options])
        outputs.append(capsys.readouterr().out.splitlines())
    assert outputs[0] == outputs[1]
    assert len(outputs[0]) == 192


def test_an_edit_to_a_checker_of_ones_own_is_noticed(case_file, generated, tmp_path):
    code = "from planproof.verifier import Review\nclass Mine:\n name, needs = 'mine', ()\n"
    code += " def check(self, task, proposal): return Review('mine', 'pass')\n"
    for text in (code, code.replace("'pass'", "'fail'")):
        (tmp_path / "mine.py").write_text(text)
        words = [case_file(generated[:2]), "--checker", f"{tmp_path}/mine.py:Mine", "--out", tmp_path / "out"]
        assert main(["compare", *map(str, words)]) == (0 if text == code else 2)
