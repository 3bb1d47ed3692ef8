"""Small runs of the audit's benchmarks."""

import json
import subprocess
import sys
from pathlib import Path

BENCHMARKS = Path(__file__).resolve().parents[2] / "benchmarks"


def report(script, *arguments):
    command = [sys.executable, BENCHMARKS / script, *arguments]
    return json.loads(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


def test_every_corruption_is_caught_and_nothing_correct():
    rows = report("corruptions.py", "--proposals", "70", "--seeds", "1", "--scenes", "cans", "stacks")
    del rows["tasks"]
    assert rows.pop("correct") == {"proposals": 70, "rejected": 0, "findings": {}}
    assert rows.pop("wrong_goal")["rejected"] == 0
    assert [(row["proposals"], row["rejected"]) for row in rows.values()] == [(10, 10)] * 7


def test_vilain_no_true_problem_is_stopped_and_with_the_truth_every_wrong_one(shared):
    groups = report("vilain.py", shared / "vilain" / "generated.jsonl")
    assert groups["reference problems"] == {"all": 30, "rejected": []}
    assert "true" not in groups["valid on both"]["stopped, by objects and facts"]
    assert (
        groups["valid only on its own problem"]["sanity check, true facts and goal given"]["stopped"] == 128
    )
