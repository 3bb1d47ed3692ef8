"""A seeded set of cases with known mistakes, half of them valid."""

import os
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from random import Random
from typing import Any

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
    read_problem,
    write_plan,
    write_problem,
)
from planproof.verifier.finding import did_you_mean
from planproof.verifier.record import replace
from planproof.verifier.validation.inputs import Document

FORMAT = 1
_TRIES = 20
Made = tuple[SourcePlan, str, Planted]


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

    There are fewer than `count` if the tasks allow no more. `source` is a case file, whose valid plans are
    used, or a domain. `mistakes` are the kinds to plant: by default all.
    """
    problems = [problems] if isinstance(problems, str | os.PathLike) else problems
    mistakes = [mistakes] if isinstance(mistakes, str) else mistakes
    for kind in mistakes:
        if kind not in MISTAKES:
            raise InputError.of(
                "bad-option",
                f"there is no mistake {kind!r}",
                fix=did_you_mean(kind, MISTAKES, "mistakes"),
            )
    if count < 2:
        raise InputError.of(
            "bad-option", f"a balanced set has 2 cases or more, not {count}"
        )
    random = Random(seed)
    pool = sources(source, problems, (count + 1) // 2, random)
    valid: list[Made] = []
    invalid: list[Made] = []
    for made in planted(pool, mistakes or list(MISTAKES), random):
        (valid if made[0].sound.verdict(made[2].steps).valid else invalid).append(made)
        if len(invalid) == min(count // 2, len(pool)):
            break
    if not invalid:
        raise InputError.of(
            "bad-option",
            "none of these mistakes makes a plan invalid here",
            fix="add other kinds",
        )
    valid = [
        *valid[: (len(invalid) + 1) // 2],
        *((each, "none", Planted(each.sound.steps, ())) for each in pool),
    ]
    chosen = [*invalid, *valid[: min(len(invalid) + count % 2, count - len(invalid))]]
    random.shuffle(chosen)
    return [
        {"id": f"{n:04}-{made[1]}", **_case(*made, folder, seed if obfuscate else None)}
        for n, made in enumerate(chosen, 1)
    ]


def planted(
    pool: Sequence[SourcePlan], kinds: Sequence[str], random: Random
) -> Iterator[Made]:
    """The kinds in turn, with no repeats. A kind is given up once plan after plan has had no room for it."""
    seen: set[tuple[int, Planted]] = set()
    places, left = cycle(range(len(pool))), list(dict.fromkeys(kinds))
    while left:
        for kind in list(left):
            for place in islice(places, _TRIES):
                if (made := pool[place].sound.plant(kind, random)) and (
                    place,
                    made,
                ) not in seen:
                    seen.add((place, made))
                    yield pool[place], kind, made
                    break
            else:
                left.remove(kind)


def _case(
    source: SourcePlan,
    kind: str,
    made: Planted,
    folder: File | None,
    obfuscation: int | None,
) -> dict[str, Any]:
    pack, true, verdict = (
        source.pack,
        source.sound.problem,
        source.sound.verdict(made.steps),
    )
    true = replace(true, name="task", domain_name=pack.domain.name)
    stated = true if made.goal is None else replace(true, goal=made.goal)
    if obfuscation is None:
        domain, problem, steps = (
            _reference(source.file, folder),
            write_problem(stated),
            list(made.steps),
        )
        instruction = source.instruction or instruction_for(pack, true.goal)
    else:
        text, problem, steps = obfuscated(pack.domain, stated, made.steps, obfuscation)
        domain, pack = {"domain_text": text}, pack_in(Document("<domain>", text))
        goal = read_problem(
            obfuscated(source.pack.domain, true, (), obfuscation)[1], pack.domain
        ).goal
        instruction = instruction_for(pack, goal)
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
        "mistake": {"kind": kind, "steps": list(made.faulty)},
    }


def instruction_for(pack: Pack, goal: Condition) -> str:
    """In PDDL where the pack has no phrases, since a guess at the English can turn a meaning round."""
    goal = And(goal.parts[::-1]) if isinstance(goal, And) else goal
    return f"Bring this about: {read_back(pack, goal) if beside(str(pack.domain_path), DESCRIPTION) else goal}"


def _reference(file: Document, folder: File | None) -> dict[str, str]:
    if file.text is not None:
        return {"domain_text": file.text}
    for name in built_in_packs():
        if os.path.samefile(domain_file(name), file.name) and not os.path.exists(
            os.path.join(folder or "", name)
        ):
            return {"domain": name}
    path = (
        os.path.abspath(file.name)
        if folder is None
        else os.path.relpath(file.name, folder)
    )
    return {"domain": path.replace(os.sep, "/")}
