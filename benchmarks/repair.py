"""Repair every invalid plan in a case file, beside planning from scratch.

    python benchmarks/repair.py CASES.jsonl

For both, a step is kept if it is in the longest common subsequence of the old plan and the new one.
Every new plan is written out, read back and validated. Exits with 1 if under 99% are repaired.
"""

import argparse
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from planproof.validation import domain_of_case
from planproof.verifier import (
    InputError,
    Step,
    read_domain,
    read_plan,
    read_problem,
    render,
    repair,
    solve,
    validate,
    write_plan,
)
from planproof.verifier.batch.case_files import read_cases

_domain = cache(lambda text: read_domain(text))
_from_scratch = cache(lambda domain, problem: solve(_domain(domain), read_problem(problem, _domain(domain))))


def common(old: Sequence[Step], new: Sequence[Step]) -> int:
    row = [0] * (len(new) + 1)
    for step in old:
        above, row = row, [0]
        for index, other in enumerate(new):
            row.append(above[index] + 1 if step == other else max(row[-1], above[index + 1]))
    return row[-1]


def measure(path: Path, every: int) -> dict[str, Counter[str]]:
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for number, case in enumerate(read_cases(path, domain_of_case)):
        if number % every or not isinstance(case.inputs, tuple):
            continue
        texts = [document.read() for document in case.inputs]
        domain = _domain(texts[0])
        problem = read_problem(texts[1], domain)
        if validate(domain, problem, [texts[2]]).verdict != "invalid":
            continue
        plan = read_plan(texts[2], domain, {**domain.constants, **problem.objects})
        start = time.process_time()
        repaired = repair(domain, problem, plan)
        counts = Counter(plans=1, steps=len(plan.steps), ms=round(1000 * (time.process_time() - start)))
        for method, result in (("repair", repaired), ("scratch", _from_scratch(*texts[:2]))):
            if validate(domain, problem, [write_plan(result.steps)]).valid:
                counts[f"{method} valid"] = 1
                counts[f"{method} kept"] = common(plan.steps, result.steps)
                counts[f"{method} length"] = len(result.steps)
            else:
                print(f"{case.id}: {method}: {result.status}: {result.reason}", flush=True)
        for group in (Path(case.inputs[0].name).stem, "all"):
            totals[group].update(counts)
    return totals


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path, metavar="CASES.jsonl")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth case")
    args = parser.parse_args()
    try:
        totals = measure(args.cases, max(1, args.every))
    except InputError as error:
        print(render(error.finding), file=sys.stderr)
        return 2
    for group, counts in sorted(totals.items()):
        plans, steps = counts["plans"], counts["steps"]
        print(f"{group}: {plans} invalid plans, of {steps / plans:.1f} steps on average")
        for method in ("repair", "scratch"):
            valid, kept, length = (counts[f"{method} {name}"] for name in ("valid", "kept", "length"))
            share = f"keeps {kept} of {steps} steps ({kept / max(1, steps):.1%})"
            print(f"  {method}: {valid} valid, {share}, mean length {length / max(1, valid):.1f}")
        print(f"  repair takes {counts['ms'] / plans:.0f} ms of CPU a plan")
    return 0 if totals["all"]["repair valid"] >= 0.99 * totals["all"]["plans"] else 1


if __name__ == "__main__":
    sys.exit(main())
