"""Each command among odd paths, a closed pipe, a full disk, and a locale that is not UTF-8."""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from planproof import new_pack

FOLDER = "größe & 温度 (1)"
COMMANDS = {
    "validate": [
        "validate",
        FOLDER,
        f"{FOLDER}/p é.pddl",
        f"{FOLDER}/plan é.txt",
        "--html",
        f"{FOLDER}/out é",
    ],
    "solve": ["solve", FOLDER, f"{FOLDER}/p é.pddl"],
    "lint": ["lint", FOLDER],
    "test": ["domain", "test", FOLDER],
    "new": ["domain", "new", f"{FOLDER}/out é"],
    "graph": ["domain", "graph", FOLDER, "--out", f"{FOLDER}/out é"],
    "from-td": ["domain", "from-td", f"{FOLDER}/thing é.json", "--out", f"{FOLDER}/out é"],
    "clean": ["clean", f"{FOLDER}/cases é.jsonl", "--out", f"{FOLDER}/out é"],
    "cases": ["cases", FOLDER, "--count", "4", "--out", f"{FOLDER}/out é"],
    "compare": [
        "compare",
        f"{FOLDER}/cases é.jsonl",
        "--checker",
        "symbolic",
        "--jobs",
        "1",
        "--out",
        f"{FOLDER}/out é",
    ],
    "run": ["run", "--domain", FOLDER, "--problem", f"{FOLDER}/p é.pddl", "--out", f"{FOLDER}/out é"],
}
ASCII = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "NO_COLOR": "1"}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    new_pack(folder := Path(FOLDER), like="blocks")
    for old, new in (("sussman.pddl", "p é.pddl"), ("sussman.plan", "plan é.txt")):
        (folder / new).write_text("; déjà vu\n" + (folder / "examples" / old).read_text(), encoding="utf-8")
    case = {
        "id": "é温",
        "domain": ".",
        "problem_text": (folder / "p é.pddl").read_text("utf-8"),
        "plan": "examples/sussman.plan",
    }
    (folder / "cases é.jsonl").write_text(
        json.dumps(case | {"expected": {"verdict": "invalid"}}, ensure_ascii=False), encoding="utf-8"
    )
    (folder / "thing é.json").write_text(
        '{"title": "Öfen", "actions": {"heizen": {"description": "180 °C"}, "aus": {}}}', encoding="utf-8"
    )


def planproof(name, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    done = subprocess.run([sys.executable, "-B", "-m", "planproof", *COMMANDS[name]], **options)
    assert b"Traceback" not in done.stderr, done.stderr.decode(errors="replace")
    return done


@pytest.mark.parametrize("name", COMMANDS)
def test_odd_paths_in_an_ascii_locale(name):
    done = planproof(name, env=os.environ | ASCII)
    assert (done.returncode, b"\x1b" in done.stdout + done.stderr) == (0, False), done.stderr


@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "cases"])
def test_a_closed_pipe_ends_it_quietly(name):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as closed:
        done = planproof(name, stdout=closed)
    assert (done.returncode, b"rror" in done.stderr) == (141, False)


@pytest.mark.parametrize("name", [name for name, words in COMMANDS.items() if words[-1].endswith("out é")])
def test_a_full_disk_is_named_and_leaves_no_torn_file(name):
    """A limit on the size of files stands in for it."""
    done = planproof(name, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300)))
    assert (done.returncode, b"File too large" in done.stderr) == (2, True), done.stderr
    torn = [file for file in Path(FOLDER).rglob("*") if file.is_file() and file.stat().st_size == 300]
    assert [file for file in torn if file.name not in ("events.jsonl", "results.jsonl")] == []
