"""Follow the tutorial: make each change, run each command, and find each line of output that it shows."""

import re
import shlex
from pathlib import Path

from planproof.cli import main

TUTORIAL = Path(__file__).parents[2] / "docs/author/tutorial.md"


def apply(diff):
    header, *lines = diff.splitlines()
    file = Path(header.removeprefix("--- "))
    old, new = ("".join(line[1:] + "\n" for line in lines if line[0] in kept) for kept in (" -", " +"))
    text = file.read_text() if file.exists() else ""
    assert not old or text.count(old) == 1, diff
    file.write_text(text.replace(old, new) if old else text + new)


def test_the_tutorial_does_what_it_says(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    statuses = []
    for kind, block in re.findall(r"^```(diff|console)\n(.*?)^```", TUTORIAL.read_text(), re.M | re.S):
        if kind == "diff":
            apply(block)
            continue
        for session in block.split("$ planproof ")[1:]:
            command, *shown = session.splitlines()
            statuses.append(main(shlex.split(command)))
            printed = "\n".join(capsys.readouterr()).splitlines()
            assert [line for line in shown if line not in printed] == [], "\n".join(printed)
    assert statuses == [0, 0, 1, 0, 0, 0, 0, 0]
    assert Path("run/report.html").is_file()
