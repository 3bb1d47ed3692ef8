import json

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
