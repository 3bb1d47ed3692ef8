"""planproof's verdicts on PDDL+ plans and their mutants, beside VAL's and Kairos's.

    python benchmarks/pddl_plus.py FOLDER... --val PATH/TO/Validate --kairos PATH/TO/kairos --out DIR

Under each FOLDER, every folder with one domain is used. Its plans are the .txt files in it or else,
for its first problems, those that Kairos finds. An invalid one is also repaired. A mutant has a step
moved in time, lengthened, shortened, left out or done again. Each disagreement is printed,
and its plan is kept in DIR.
"""

import argparse
import random
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from planproof import load
from planproof.verifier import Plan, read_text, repair
from planproof.verifier.pddl.writer import plan_lines
from planproof.verifier.planning.timing.scheduling import plan_of, slots_of
from planproof.verifier.validation.check import TOLERANCE

PROBLEMS = 3


def output(*command: object) -> str:
    try:
        done = subprocess.run(list(map(str, command)), capture_output=True, timeout=20, check=False)
    except subprocess.TimeoutExpired:
        return ""
    return (done.stdout + done.stderr).decode(errors="replace")


def by_val(program: str, *files: Path) -> str:
    said = output(program, "-t", TOLERANCE, *files)
    if "Plan valid" in said:
        return "valid"
    return "invalid" if re.search("Plan invalid|Plan failed to execute|access undefined", said) else "none"


def by_kairos(program: str, *files: Path) -> str:
    found = re.search(
        r"\b(?:in)?valid\b", output(program, "validate", *files, "--epsilon", TOLERANCE).lower()
    )
    return found[0] if found else "none"


def tasks(folder: Path, kairos: str) -> Iterator[tuple[Path, Path, str]]:
    """Each domain, problem and plan. `plan2.txt` goes with `problem2.pddl`."""
    files = sorted(folder.glob("*.pddl"))
    domains = [file for file in files if re.search(r"define\s*\(domain", read_text(file))]
    problems = [file for file in files if file not in domains]
    if len(domains) != 1:
        return
    plans = sorted(folder.glob("*.txt"))
    for plan in plans:
        numbered = [each for each in problems if each.stem[-1] == plan.stem[-1] and plan.stem[-1].isdigit()]
        yield domains[0], (numbered or problems)[0], read_text(plan)
    for problem in [] if plans else problems[:PROBLEMS]:
        said = output(kairos, domains[0], problem, "--no-anytime", "--timeout", 3, "--threads", 1)
        if steps := re.findall(r"^[\d.]+: \(.*", said, re.MULTILINE):
            yield domains[0], problem, "\n".join(steps)


def mutant(plan: Plan, rng: random.Random) -> Plan:
    slots = slots_of(plan)
    at = rng.randrange(len(slots))
    slot = slots[at]
    length = max((each.time or 0) + (each.duration or 0) for each in slots) or 1
    change = round(Fraction(rng.uniform(-1, 1) * rng.choice([0.02, 0.2, 1]) * float(length)), 2)
    moved = slot._replace(time=abs((slot.time or 0) + change))
    kind = rng.choice(["move", "move", "move", "duration", "drop", "repeat"])
    if kind == "drop" and len(slots) > 1:
        del slots[at]
    elif kind == "repeat":
        slots.append(moved)
    elif kind == "duration" and slot.duration:
        slots[at] = slot._replace(duration=round(slot.duration * Fraction(rng.uniform(0.5, 1.5)), 3))
    else:
        slots[at] = moved
    return plan_of(sorted(slots, key=lambda each: each.time or 0))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--val", required=True)
    parser.add_argument("--kairos", required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--mutants", type=int, default=20, help="of each plan")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for folder in sorted({file.parent for top in args.folders for file in top.rglob("*.pddl")}):
        rng = random.Random(folder.name)
        for domain, problem, text in tasks(folder, args.kairos):
            task = load(domain, problem)
            plan = task.validate(text).plan
            assert plan is not None
            # Mutants of an invalid plan would nearly all be invalid.
            plan = repair(task.domain, task.problem, plan, time_limit=5).plan or plan
            mutants = ["\n".join(plan_lines(mutant(plan, rng))) for _ in range(args.mutants)]
            for each in dict.fromkeys([text, "\n".join(plan_lines(plan)), *mutants]):
                count = counts[folder.name]
                count["plans"] += 1
                file = args.out / f"{folder.name.replace(' ', '-')}-{count['plans']}.txt"
                file.write_text(f"{each}\n")
                verdict = task.validate(each)
                theirs = (
                    by_val(args.val, domain, problem, file),
                    by_kairos(args.kairos, domain, problem, file),
                )
                count["valid"] += verdict.valid
                count["as VAL"] += verdict.verdict == theirs[0]
                count["as Kairos"] += verdict.verdict == theirs[1]
                count["as neither"] += verdict.verdict not in theirs
                if set(theirs) == {verdict.verdict}:
                    file.unlink()
                    continue
                why = "" if verdict.valid else verdict.findings[0].message.replace("\n", "; ")
                print(
                    f"{file.name} on {problem.name}: {verdict.verdict}; VAL {theirs[0]}, Kairos {theirs[1]}. "
                    f"{why}"
                )
    counts["all"] = sum(counts.values(), Counter())
    for name, count in counts.items():
        print(name, dict(count))


if __name__ == "__main__":
    main()
