import json
import sys
from pathlib import Path

import pytest

from planproof import make_cases


@pytest.fixture(scope="session")
def generated():
    return make_cases("blocks", count=48, seed=1)


@pytest.fixture
def case_file(tmp_path):
    def write(cases, name="cases.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(case) + "\n" for case in cases))
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def results_in():
    """A study's rows by key, less their times."""

    def read(folder):
        rows = [
            json.loads(line) | {"seconds": None}
            for line in (folder / "results.jsonl").read_text().splitlines()
        ]
        return sorted(rows, key=lambda row: row["key"])

    return read


@pytest.fixture(scope="session")
def stand_in_python(tmp_path_factory):
    """An interpreter that, whatever it is asked to run, serves planproof's simulator in LIBERO's place."""
    script = tmp_path_factory.mktemp("libero") / "python"
    script.write_text(
        f'#!/bin/sh\nexec "{sys.executable}" "{Path(__file__).with_name("stand_in_libero.py")}"\n'
    )
    script.chmod(0o755)
    return str(script)
