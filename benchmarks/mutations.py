"""How many one-edit mistakes in the built-in packs `lint` and `domain test` catch, and where they point.

Whether an edit changes the meaning is decided apart from them: both domains are run side by side on seeded
walks, trying every step of every action in each state.
"""

import argparse
import os
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from random import Random

from planproof import check_pack
from planproof.domains import Pack, broken_invariants, built_in_packs, load_pack
from planproof.verifier import Domain, InputError, Problem, Step, read_domain, read_problem, read_text
from planproof.verifier.semantics.state import State
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.transition import try_step

KINDS = (
    *("typo", "lost parenthesis", "swapped arguments", "dropped argument"),
    *("wrong type", "dropped precondition", "dropped effect"),
)
SYNTAX_AND_NAMES = ("typo", "lost parenthesis", "dropped argument")
WALKS, LENGTH = 6, 30


@dataclass(frozen=True)
class Mutant:
    pack: str
    kind: str
    start: int
    end: int
    text: str
    """What replaces the characters from `start` to `end`."""


@dataclass(frozen=True)
class Judged:
    mutant: Mutant
    line: int
    changes_meaning: bool
    by_lint: bool
    """Lint has an error or a warning, where the pack itself has none."""
    fails: bool
    """`domain test` exits with 1."""
    right_line: bool
    """The first error, or else the first warning, is on the line of the edit."""


def lists(code: str) -> Iterator[tuple[int, int, list[str]]]:
    """Each list's span, with the heads of the lists around it and the action's part that it is in."""
    stack: list[tuple[int, str]] = []
    part = ""
    for token in re.finditer(r"\(\s*([^\s()]*)|\)|:(?:parameters|precondition|effect)", code):
        if token[0][0] == ":":
            part = token[0]
        elif token[0] != ")":
            part = "" if token[1][:1] == ":" else part
            stack.append((token.start(), token[1]))
        else:
            start, _ = stack.pop()
            yield start, token.end(), [part, *(head for _, head in stack)]


def mutants(name: str, random: Random) -> Iterator[Mutant]:
    """Every place for each kind of edit."""
    pack = load_pack(name)
    code = re.sub(r";.*", lambda match: " " * len(match[0]), read_text(pack.domain_path))
    for word in re.finditer(r"(?<![\w-])[a-z][\w-]+", code):
        yield Mutant(name, "typo", *word.span(), mistyped(word[0], random))
    for parenthesis in re.finditer(r"[()]", code):
        yield Mutant(name, "lost parenthesis", *parenthesis.span(), "")
    for kind in re.finditer(r"(?<= - )[a-z][\w-]*", code):
        yield Mutant(
            name, "wrong type", *kind.span(), random.choice(sorted({*pack.domain.types} - {kind[0]}))
        )
    for start, end, (part, *around) in lists(code):
        head, *args = code[start + 1 : end - 1].split() or [""]
        is_atom = head in {*pack.domain.predicates, *pack.domain.functions} and "-" not in args
        if is_atom and args:
            gone = random.randrange(len(args))
            rest = args[:gone] + args[gone + 1 :]
            yield Mutant(name, "dropped argument", start, end, f"({' '.join([head, *rest])})")
        if is_atom and len(args) > 1:
            first, second = random.sample(range(len(args)), 2)
            args[first], args[second] = args[second], args[first]
            yield Mutant(name, "swapped arguments", start, end, f"({' '.join([head, *args])})")
        if part in (":precondition", ":effect") and head != "and" and around[-1:] in (["and"], [":action"]):
            blank = "(and)" if around[-1] == ":action" else ""
            yield Mutant(name, f"dropped {part[1:]}", start, end, blank + "\n" * code.count("\n", start, end))


def mistyped(word: str, random: Random) -> str:
    at, letter = random.randrange(len(word) - 1), random.choice("abcdefghijklmnopqrstuvwxyz")
    slips = [
        word[:at] + word[at + 1] + word[at] + word[at + 2 :],
        word[: at + 1] + word[at + 2 :],
        word[:at] + letter + word[at + 1 :],
        word[: at + 1] + word[at:],
    ]
    return random.choice([slip for slip in slips if slip != word and slip[0] != "-"])


def starts(pack: Pack, random: Random) -> Iterator[Problem]:
    """The example problems, and variants of them with other static facts and numbers."""
    domain = pack.domain
    for file in sorted((pack.domain_path.parent / "examples").glob("*.pddl")):
        problem = read_problem(read_text(file), domain)
        task = PlanningTask(domain, problem)
        static = [
            (name, *objects)
            for name in sorted(domain.static_predicates - domain.derived.keys())
            for objects in product(*(task.members(p.types) for p in domain.predicates[name].parameters))
        ]
        yield problem
        for _ in range(WALKS - 1):
            flipped = {fact for fact in static if random.random() < 0.25}
            values = {fluent: random.randrange(4) for fluent in sorted(problem.values)}
            variant = replace(problem, init=problem.init ^ flipped, values=values)
            yield problem if broken_invariants(pack, variant) else variant


def successors(state: State) -> dict[Step, State]:
    task, found = state.task, {}
    for name, action in task.domain.actions.items():
        for args in product(*(task.members(each.types) for each in action.parameters)):
            step = Step(name, args)
            ground = task.ground_all([step])[0]
            if ground and state.facts.issuperset(ground[0]) and try_step(after := state.copy(), step):
                found[step] = after
    return found


def differ(pack: Pack, other: Domain, random: Random) -> bool:
    for problem in starts(pack, random):
        ours, theirs = State(PlanningTask(pack.domain, problem)), State(PlanningTask(other, problem))
        for _ in range(LENGTH):
            mine, yours = successors(ours), successors(theirs)
            if mine.keys() != yours.keys() or any(
                (state.facts, state.values) != (yours[step].facts, yours[step].values)
                for step, state in mine.items()
            ):
                return True
            if not mine:
                break
            action = random.choice(sorted({step.action for step in mine}))
            step = random.choice([step for step in mine if step.action == action])
            ours, theirs = mine[step], yours[step]
    return False


def judge(mutant: Mutant) -> Judged:
    pack = load_pack(mutant.pack)
    original = read_text(pack.domain_path)
    text = original[: mutant.start] + mutant.text + original[mutant.end :]
    line = original.count("\n", 0, mutant.start) + 1
    try:
        changed = differ(pack, read_domain(text), Random(0))
    except InputError:
        changed = True
    with tempfile.TemporaryDirectory() as name:
        folder = shutil.copytree(pack.domain_path.parent, Path(name, "pack"))
        (folder / "domain.pddl").write_text(text, encoding="utf-8")
        report = check_pack(folder, coverage=False)
    findings = [each for each in report.lint.findings if each.severity != "note"]
    first = min(findings, key=lambda finding: finding.severity != "error", default=None)
    at = first.position if first else None
    right = at is not None and (Path(at.file or "").name, at.line) == ("domain.pddl", line)
    return Judged(mutant, line, changed, bool(findings), not report, right)


def row(label: str, judged: list[Judged]) -> str:
    real = [each for each in judged if each.changes_meaning]
    counts = [
        sum(map(test, real))
        for test in (lambda j: j.by_lint, lambda j: j.fails, lambda j: j.by_lint or j.fails)
    ]
    placed = [each.right_line for each in real if each.mutant.kind in SYNTAX_AND_NAMES]
    lines = f"{sum(placed)}/{len(placed)}" if placed else ""
    return f"{label:22}" + "".join(f"{cell:>12}" for cell in (len(judged), len(real), *counts, lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--each", type=int, default=10, help="mutants of each kind in each pack, at most")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    random, chosen = Random(args.seed), []
    for name in built_in_packs():
        every, taken = list(mutants(name, random)), Counter[str]()
        random.shuffle(every)
        for mutant in every:
            taken[mutant.kind] += 1
            chosen += [mutant] if taken[mutant.kind] <= args.each else []
    with ProcessPoolExecutor(args.jobs) as pool:
        judged = list(pool.map(judge, chosen))
    for each in judged:
        missed = each.changes_meaning and not (each.by_lint or each.fails)
        astray = each.changes_meaning and each.mutant.kind in SYNTAX_AND_NAMES and not each.right_line
        if missed or astray:
            mutant, what = each.mutant, "missed" if missed else "wrong line"
            print(f"{what}: {mutant.pack}:{each.line}: {mutant.kind}: {mutant.text!r}")
    print(
        f"{'':22}"
        + "".join(f"{c:>12}" for c in ("mutants", "meaningful", "lint", "test fails", "either", "right line"))
    )
    for kind in KINDS:
        print(row(kind, [each for each in judged if each.mutant.kind == kind]))
    print(row("all", judged))


if __name__ == "__main__":
    main()
