"""Runs each published method to an outcome on a real model, on one small task given as PDDL and text.

    python benchmarks/methods.py http://127.0.0.1:8080/v1 [METHOD ...]

It shows that the methods work end to end. One task says nothing of how good they are: `planproof bench` does.
"""

import argparse
import json
import tempfile
from pathlib import Path

from planproof import Model, Settings, clean, open_model, pack_from_description, plan
from planproof.evaluation.suites.devices import DEVICES
from planproof.methods.catalogue import METHODS

PROBLEM = """(define (problem mug) (:domain household)
  (:objects table shelf - place mug spoon - item)
  (:init (robot-at table) (hand-empty) (at mug table) (at spoon table))
  (:goal (at mug shelf)))"""
INSTRUCTION = "Put the mug on the shelf."
DEMONSTRATION = ["pick up the spoon", "put down the spoon", "pick up the mug", "put the mug on the shelf"]
PUBLISHED = [name for name, recipe in METHODS.items() if recipe.is_published and recipe.validates]


def outcome(name: str, model: Model, folder: Path, rounds: int) -> str:
    if name == "clean":
        (folder / "demonstration.txt").write_text("\n".join(DEMONSTRATION))
        [cleaned] = clean(folder / "demonstration.txt", model=model, instruction=INSTRUCTION, rounds=rounds)
        return f"{cleaned.outcome}: {'; '.join(cleaned.steps)}"
    if name == "from-td":
        lamp = next(device for device in DEVICES if device.name == "desk-lamp")
        (folder / "lamp.json").write_text(json.dumps(lamp.description))
        made = pack_from_description(folder / "lamp.json", folder / "lamp", model=model, rounds=rounds)
        return (
            f"written: {', '.join(made.written) or 'none'}; unwritten: {', '.join(made.unwritten) or 'none'}"
        )
    (folder / "mug.pddl").write_text(PROBLEM)
    result = plan(
        INSTRUCTION, domain="household", problem=folder / "mug.pddl", method=name, model=model, rounds=rounds
    )
    detail = " ".join(map(str, result.steps)) or "".join(
        each.message.split("\n")[0] for each in result.findings[:1]
    )
    return f"{result.outcome} in round {len(result.rounds)}: {detail}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("methods", nargs="*", default=[*PUBLISHED, "clean", "from-td"])
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--max-tokens", type=int, default=500)
    args = parser.parse_args()
    model = open_model(args.model, Settings(max_tokens=args.max_tokens, timeout=1800))
    print(model.name)
    for name in args.methods:
        calls = model.usage.calls
        with tempfile.TemporaryDirectory() as folder:
            said = outcome(name, model, Path(folder), args.rounds)
        print(f"{name:10} {model.usage.calls - calls:2} calls  {said}", flush=True)


if __name__ == "__main__":
    main()
