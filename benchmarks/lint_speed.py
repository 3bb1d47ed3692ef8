"""`lint` beside `validate` of one small plan: CPU time of the whole process, the least of several runs.

    python benchmarks/lint_speed.py [FOLDER]

FOLDER has a folder for each task, with domain.pddl and problem.pddl.
"""

import argparse
from pathlib import Path

from planproof.domains import built_in_packs, domain_file
from validator_speed import OURS, usage

LINT = [OURS[0], "lint"]


def ratio(command: list[str], runs: int) -> float:
    examples = domain_file("blocks").parent / "examples"
    small = [*OURS, "blocks", str(examples / "sussman.pddl"), str(examples / "sussman.plan")]
    pairs = [(usage([command]), usage([small])) for _ in range(runs)]
    assert all(" in " in ours.output and "valid" in theirs.output for ours, theirs in pairs), pairs
    return min(ours.seconds for ours, _ in pairs) / min(theirs.seconds for _, theirs in pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--runs", type=int, default=11)
    args = parser.parse_args()
    for name in built_in_packs():
        print(f"{name:12} {ratio([*LINT, name], args.runs):5.2f}", flush=True)
    domains = sorted(args.folder.glob("*/domain.pddl")) if args.folder else []
    ratios = sorted(
        (ratio([*LINT, str(d), str(d.with_name("problem.pddl"))], 2), d.parent.name) for d in domains
    )
    if ratios:
        slowest = ", ".join(f"{name} {value:.1f}" for value, name in ratios[:-4:-1])
        print(f"{len(ratios)} pairs: median {ratios[len(ratios) // 2][0]:.1f}; slowest {slowest}")


if __name__ == "__main__":
    main()
