"""The commands in the docs are run, page by page, among the files that they name.

A command after `$` must print the lines that are shown below it.
No reply here is a model's.
"""

import argparse
import doctest
import json
import re
import shlex
import shutil
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest
from PIL import Image

import planproof
from planproof.cli import main
from planproof.evaluation.suites.devices import DEVICES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
ONLY_PARSED = re.compile(
    r"doctor(?! --robot arm)|calibrate|libero|franka|realsense|HuggingFace|sam3|…|rinsing| DIR/"
    r"|runs/kitchen/looks|bench/frame0|household\.json|top drawer"
)
"""These need a cell, weights, or what the page has the reader make."""
SHORTER = {"bench tabletop": "--sample 1 --trials 0", "compare": "--sample 2"}
STAND_INS = {
    "DOMAIN": "tabletop",
    "PROBLEM": "problem.pddl",
    "PLAN": "plan.txt",
    "CASES.jsonl": "judgements.jsonl",
}

PROBLEM = """(define (problem p) (:domain tabletop) (:objects a - item)
  (:init (hand-empty) (on-table a) (reachable a) (fits-gripper a)) (:goal (holding a)))"""
CASE = {"domain": "tabletop", "problem": "problem.pddl", "plan": "plan.txt", "recorded": {"verdict": "valid"}}
FILES = {
    "problem.pddl": PROBLEM,
    "written.pddl": PROBLEM,
    "plan.txt": "(grasp a)",
    "problems/p01.pddl": PROBLEM,
    "replies/gpt/p01.txt": "First:\n1. (grasp a)",
    "demos.json": json.dumps([{"actions": ["open the door"]}]),
    "judgements.jsonl": json.dumps(CASE),
    "lamp.td.json": json.dumps(next(each for each in DEVICES if each.name == "desk-lamp").description),
    "my-scene.json": json.dumps(
        {"objects": [{"category": "cube", "color": "green", "position": [0.5, -0.08]}]}
    ),
}


def commands(page):
    """Each with the lines of output that the page shows for it."""
    text = page.read_text(encoding="utf-8").replace("\\\n", " ")
    for found in re.finditer(
        r"^ {4}(\$ )?(planproof .*)((?:\n+ {4}(?!\$ |planproof ).*)*)", text, re.MULTILINE
    ):
        shown = [line[4:] for line in found[3].split("\n") if found[1] and line.strip(" …")]
        for command in found[2].split(" && "):
            yield re.sub(r"\s+(#|>).*", "", command.removeprefix("planproof ")), shown


@pytest.fixture(autouse=True)
def among_the_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "docs/examples/start", tmp_path, dirs_exist_ok=True))
    for name in ("rover", "kettle"):
        shutil.copytree(ROOT / "docs/examples" / name, name)


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands(page))], ids=lambda page: page.name)
def test_the_commands_work(page, tmp_path, chat_server, capsys):
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    Image.new("RGB", (64, 48), "white").save("table.jpg")
    shutil.copy(ROOT / "domains/tabletop/domain.pddl", "domain.pddl")
    if page.name == "worlds.md":
        shutil.copytree(ROOT / "docs/examples/plates", tmp_path, dirs_exist_ok=True)
    if page.name == "own-arm.md":
        shutil.copytree(ROOT / "docs/examples/six-joints", tmp_path, dirs_exist_ok=True)
    if page.name == "motion.md":
        Path("planproof.toml").write_text(
            re.search(r"```toml(.*?)```", page.read_text("utf-8"), re.DOTALL)[1]
        )
    if page.name == "lint.md":
        main(["domain", "new", "my-pack"])
    url = chat_server(lambda _: "I cannot say.").url
    for number, (command, shown) in enumerate(commands(page)):
        command = command.replace("cases DOMAIN [PROBLEM...]", "cases blocks tower.pddl").replace(
            "cases CASES", "cases cases"
        )
        shorter = (
            ""
            if shown
            else next((options for start, options in SHORTER.items() if command.startswith(start)), "")
        )
        words = shlex.split(f"{command.replace('http://127.0.0.1:8000/v1', url)} {shorter}")
        words = [STAND_INS.get(word.strip("[].") if word.isupper() else word, word) for word in words]
        words = [f"out{number}" if word.startswith("/tmp/") else word for word in words]
        if ONLY_PARSED.search(command) or ("--portability" in words and not find_spec("tarski")):
            import_module(f"planproof.cli.{words[0]}").configure(parser := argparse.ArgumentParser())
            parser.parse_args(words[1:])
            continue
        status, printed = main(words), "".join(capsys.readouterr()).split("\n")
        if shown:
            assert [line for line in shown if line not in printed] == [], command
        else:
            may_say_no = url in words or "--replay" in words
            assert status in ((0, 1) if may_say_no else (0,)), (command, printed)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if ">>> " in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_python_gives_what_is_shown(page):
    assert doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                file,
                anchor,
            )


def test_the_files_that_the_architecture_names_exist():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r"`((?:app|domains|llm|perception|robot|verifier|tests)/[\w/.]*)`", page)
    assert len(paths) > 50
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_every_public_name_is_listed():
    page = (ROOT / "docs/reference/api.md").read_text(encoding="utf-8")
    assert [name for name in planproof.__all__ if f"`{name}`" not in page] == []
