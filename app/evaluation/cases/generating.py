"""A seeded set of cases with known mistakes, half of them valid."""

import os
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from random import Random
from typing import Any, NamedTuple

from planproof.authoring.layout import DESCRIPTION, beside
from planproof.domains import Pack, built_in_packs, domain_file, read_back
from planproof.domains.loader import pack_in
from planproof.evaluation.cases.mistakes import MISTAKES, Planted
from planproof.evaluation.cases.obfuscation import obfuscated
from planproof.evaluation.cases.sources import File, SourcePlan, sources
from planproof.verifier import (
    And,
    Condition,
    InputError,
    Verdict,
    read_problem,
    write_plan,
    write_problem,
)
from planproof.verifier.finding import did_you_mean
from planproof.verifier.frozen import replace
from planproof.verifier.validation.inputs import Document

FORMAT = 1
_TRIES = 20


class GeneratedPlan(NamedTuple):
    source: SourcePlan
    kind: str
    """Of the mistake, or `none`."""
    plan: Planted

    def verdict(self) -> Verdict:
        """On the true goal."""
        return self.source.sound.verdict(self.plan.steps)


def make_cases(
    source: File,
    problems: Sequence[File] = (),
    *,
    count: int = 200,
    seed: int = 0,
    mistakes: Sequence[str] = (),
    obfuscate: bool = False,
    folder: File | None = None,
) -> list[dict[str, Any]]:
    """The lines of a case file that is to lie in `folder`.

    There are fewer than `count` if the tasks allow no more. `source` is a case file,
    whose valid plans are used, or a domain. `mistakes` are the kinds to plant: by
    default all.
    """
    if isinstance(problems, str | os.PathLike):
        problems = [problems]
    if isinstance(mistakes, str):
        mistakes = [mistakes]
    for kind in mistakes:
        if kind not in MISTAKES:
            fix = did_you_mean(kind, MISTAKES, "mistakes")
            raise InputError.of("bad-option", f"there is no mistake {kind!r}", fix=fix)
    if count < 2:
        message = f"a balanced set has 2 cases or more, not {count}"
        raise InputError.of("bad-option", message)
    random = Random(seed)
    pool = sources(source, problems, (count + 1) // 2, random)
    chosen = _balanced(pool, mistakes or list(MISTAKES), count, random)
    random.shuffle(chosen)
    obfuscation = seed if obfuscate else None
    return [
        {"id": f"{number:04}-{each.kind}", **_case(each, folder, obfuscation)}
        for number, each in enumerate(chosen, 1)
    ]


def _balanced(
    pool: Sequence[SourcePlan], kinds: Sequence[str], count: int, random: Random
) -> list[GeneratedPlan]:
    """As many valid plans as invalid ones. Up to half of the valid have a mistake."""
    valid = []
    invalid = []
    for generated in planted(pool, kinds, random):
        if generated.verdict().valid:
            valid.append(generated)
        else:
            invalid.append(generated)
        if len(invalid) == min(count // 2, len(pool)):
            break
    if not invalid:
        message = "none of these mistakes makes a plan invalid here"
        raise InputError.of("bad-option", message, fix="add other kinds")
    valid = valid[: (len(invalid) + 1) // 2]
    for source in pool:
        valid.append(GeneratedPlan(source, "none", Planted(source.sound.steps, ())))
    valid_count = min(len(invalid) + count % 2, count - len(invalid))
    return invalid + valid[:valid_count]


def planted(
    pool: Sequence[SourcePlan], kinds: Sequence[str], random: Random
) -> Iterator[GeneratedPlan]:
    """The kinds in turn, with no repeats.

    A kind is given up once plan after plan has had no room for it.
    """
    seen: set[tuple[int, Planted]] = set()
    places = cycle(range(len(pool)))
    left = list(dict.fromkeys(kinds))
    while left:
        for kind in list(left):
            for place in islice(places, _TRIES):
                plan = pool[place].sound.plant(kind, random)
                if plan and (place, plan) not in seen:
                    seen.add((place, plan))
                    yield GeneratedPlan(pool[place], kind, plan)
                    break
            else:
                left.remove(kind)


def _case(
    generated: GeneratedPlan, folder: File | None, obfuscation: int | None
) -> dict[str, Any]:
    source, kind, plan = generated
    pack = source.pack
    verdict = generated.verdict()
    true = replace(source.sound.problem, name="task", domain_name=pack.domain.name)
    stated = true if plan.goal is None else replace(true, goal=plan.goal)
    if obfuscation is None:
        domain = _reference(source.file, folder)
        problem = write_problem(stated)
        steps = list(plan.steps)
        instruction = source.instruction or instruction_for(pack, true.goal)
    else:
        text, problem, steps = obfuscated(pack.domain, stated, plan.steps, obfuscation)
        _, true_text, _ = obfuscated(pack.domain, true, (), obfuscation)
        domain = {"domain_text": text}
        renamed = pack_in(Document("<domain>", text))
        true_goal = read_problem(true_text, renamed.domain).goal
        instruction = instruction_for(renamed, true_goal)
    return {
        "format": FORMAT,
        "instruction": instruction,
        **domain,
        "problem_text": problem,
        "plan_text": write_plan(steps),
        "expected": {
            "verdict": verdict.verdict,
            "failure": verdict.failure,
            "step": verdict.step,
            "cost": None,
        },
        "expected_from": "validator",
        "mistake": {"kind": kind, "steps": list(plan.faulty)},
    }


def instruction_for(pack: Pack, goal: Condition) -> str:
    if isinstance(goal, And):
        goal = And(goal.parts[::-1])
    if beside(str(pack.domain_path), DESCRIPTION):
        return f"Bring this about: {read_back(pack, goal)}"
    # The pack has no phrases, and a guess at the English can turn a meaning round.
    return f"Bring this about: {goal}"


def _reference(file: Document, folder: File | None) -> dict[str, str]:
    if file.text is not None:
        return {"domain_text": file.text}
    for name in built_in_packs():
        is_shadowed = os.path.exists(os.path.join(folder or "", name))
        if os.path.samefile(domain_file(name), file.name) and not is_shadowed:
            return {"domain": name}
    path = os.path.abspath(file.name)
    if folder is not None:
        path = os.path.relpath(file.name, folder)
    return {"domain": path.replace(os.sep, "/")}
