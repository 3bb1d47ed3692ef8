"""Compare the validator's verdicts with those that case files expect.

    python benchmarks/conformance.py CASES.jsonl...

Prints the agreement for each file and `family`, and each disagreement. Exits with 1 if there is one.
A case that is refused as unsupported is counted apart.
"""

import argparse
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

from planproof.validation import domain_of_case
from planproof.verifier import InputError, render
from planproof.verifier.batch.case_files import read_cases
from planproof.verifier.batch.validating import validate_cases


def report(path: Path) -> int:
    """Print one file's agreement, and return the number of disagreements."""
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    start = time.process_time()
    for case, verdict in validate_cases(read_cases(path, domain_of_case)):
        counts = totals[case.fields.get("family", "all")]
        if not case.fields.get("expected"):
            counts["unlabelled"] += 1
        elif not (differences := verdict.differences(case.fields["expected"])):
            counts["agree"] += 1
        elif verdict.code == "unsupported":
            counts["unsupported"] += 1
        else:
            counts["disagree"] += 1
            print(f"{case.id}: {'; '.join(differences)}", *map(render, verdict.findings[:1]), sep="\n")
    print(f"{path} ({time.process_time() - start:.1f} s of CPU)")
    for family, counts in totals.items():
        outcomes = ", ".join(f"{count} {outcome}" for outcome, count in sorted(counts.items()))
        print(f"  {family}: {counts.total()} cases, {outcomes}")
    return sum(counts["disagree"] for counts in totals.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path, metavar="CASES.jsonl")
    try:
        return 1 if sum(map(report, parser.parse_args().files)) else 0
    except InputError as error:
        print(render(error.finding), file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
