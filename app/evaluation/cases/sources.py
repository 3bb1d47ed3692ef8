"""Valid plans to plant mistakes in: those that are given, a planner's, and more from random walks."""

import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, cycle
from pathlib import Path
from random import Random
from typing import NamedTuple

from planproof.authoring.layout import example_problems
from planproof.domains import Pack, domain_file
from planproof.domains.loader import pack_in
from planproof.environments.snapshots import problem_for
from planproof.evaluation.cases.mistakes import Sound
from planproof.validation import domain_of_case, pack_phrases
from planproof.verifier import (
    And,
    Atom,
    Domain,
    InputError,
    Problem,
    Step,
    Verdict,
    solve,
    state_after,
)
from planproof.verifier.analysis.walks import Walker, state_key
from planproof.verifier.batch.case_files import read_cases
from planproof.verifier.planning.features import (
    has_constraints,
    has_preferences,
    timing,
)
from planproof.verifier.planning.shorten import drop_needless
from planproof.verifier.record import replace
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.transition import try_step
from planproof.verifier.validation.inputs import CachingValidator, Document, Options

File = str | os.PathLike[str]
_PATIENCE = 40
"""Walks in a row that give no new task."""
_SHORTEST, _LONGEST, _WALK, _GOAL_FACTS = 2, 200, 30, 3


class SourcePlan(NamedTuple):
    pack: Pack
    file: Document
    sound: Sound
    instruction: str = ""


def sources(
    given: File, problems: Sequence[File], count: int, random: Random
) -> list[SourcePlan]:
    """`count` of them if they can be had.

    `given` is a case file, or a domain, whose examples stand in for `problems`.
    """
    is_cases = os.fspath(given).lower().endswith((".jsonl", ".json"))
    if is_cases and problems:
        raise InputError.of(
            "usage",
            "a case file has its own problems",
            fix="give CASES.jsonl, or DOMAIN PROBLEM...",
        )
    starts = list(_of_cases(given) if is_cases else _of_problems(given, problems))
    starts = [
        each
        for each in random.sample(starts, len(starts))
        if _is_plain(each.pack, each.sound.problem)
    ]
    found: dict[object, SourcePlan] = {}
    walks, stale = (
        (
            more(each, random)
            for each in cycle(starts)
            for more in (_walked, _walked, _later)
        ),
        0,
    )
    for source in chain(starts, walks):
        domain, problem, steps = (
            source.pack.domain,
            source.sound.problem,
            source.sound.steps,
        )
        key, stale = (
            (
                source.file,
                problem.init,
                frozenset(problem.values.items()),
                problem.goal,
            ),
            stale + 1,
        )
        if (
            key not in found
            and len(steps) <= _LONGEST
            and len(steps := _tightened(domain, problem, steps)) >= _SHORTEST
        ):
            found[key], stale = source._replace(sound=Sound(domain, problem, steps)), 0
        if len(found) >= count or stale > len(starts) + _PATIENCE:
            break
    if not found:
        fix = "give problems in which steps can run, without times, constraints or preferences"
        raise InputError.of(
            "no-plan",
            "there is no valid plan of two steps or more to start from",
            given,
            fix=fix,
        )
    return list(found.values())


def _tightened(
    domain: Domain, problem: Problem, steps: Sequence[Step]
) -> tuple[Step, ...]:
    """Without needless steps, and with one step wherever that does the work of several in a row."""
    sound = Sound(domain, problem, drop_needless(domain, problem, steps))
    places, walker = (
        {state_key(state): index for index, state in enumerate(sound.states)},
        Walker(sound.task),
    )
    for index, state in enumerate(sound.states[:-2]):
        for step in sorted(
            step for some in walker.applicable(state).values() for step in some
        ):
            if (
                try_step(after := state.copy(), step)
                and (place := places.get(state_key(after), 0)) > index + 1
            ):
                return _tightened(
                    domain, problem, [*sound.steps[:index], step, *sound.steps[place:]]
                )
    return sound.steps


def _later(start: SourcePlan, random: Random) -> SourcePlan:
    """The same goal, from some way along the plan."""
    sound, done = start.sound, random.randrange(len(start.sound.steps) or 1)
    problem = state_after(sound.domain, sound.problem, sound.steps[:done])
    return start._replace(sound=Sound(sound.domain, problem, sound.steps[done:]))


def _is_plain(pack: Pack, problem: Problem) -> bool:
    return not any(
        has(pack.domain, problem) for has in (timing, has_constraints, has_preferences)
    )


def _of_cases(path: File) -> Iterator[SourcePlan]:
    validator, packs = (
        CachingValidator(Options(phrases=pack_phrases, explain=False)),
        lru_cache(maxsize=None)(pack_in),
    )
    for case in read_cases(path, domain_of_case):
        if isinstance(case.inputs, Verdict):
            raise InputError(case.inputs.findings[0])
        verdict, task = validator.check(*case.inputs), validator.task(*case.inputs[:2])
        expected, instruction = (
            case.fields.get("expected"),
            case.fields.get("instruction"),
        )
        is_denied = isinstance(expected, dict) and expected.get("verdict") == "invalid"
        if (
            verdict.valid
            and verdict.plan
            and not (isinstance(task, Verdict) or is_denied)
        ):
            steps: list[Step] = [
                verdict.plan.steps[i]
                for i in verdict.plan.order or range(len(verdict.plan.steps))
            ]
            pack = packs(case.inputs[0])
            yield SourcePlan(
                pack,
                case.inputs[0],
                Sound(pack.domain, task.problem, steps),
                instruction if isinstance(instruction, str) else "",
            )


def _of_problems(domain: File, problems: Sequence[File]) -> Iterator[SourcePlan]:
    """A problem's plan lies beside it as NAME.plan, or is found by a planner.

    One without still starts walks.
    """
    file = Document(os.fspath(domain_file(domain)))
    pack, validator = (
        pack_in(file),
        CachingValidator(Options(phrases=pack_phrases, explain=False)),
    )
    for path in problems or example_problems(file.name):
        problem, beside = problem_for(pack, path), Path(path).with_suffix(".plan")
        verdict = validator.check(
            file, Document(os.fspath(path)), Document(str(beside))
        )
        if verdict.valid and verdict.plan:
            steps = verdict.plan.steps
        else:
            steps = (
                solve(pack.domain, problem, time_limit=10).steps
                if _is_plain(pack, problem)
                else ()
            )
        yield SourcePlan(pack, file, Sound(pack.domain, problem, steps))


def _walked(start: SourcePlan, random: Random) -> SourcePlan:
    """A new task: from some way along a random walk, to a few facts that the rest of it brings about."""
    domain, problem = start.pack.domain, start.sound.problem
    moves = list(Walker(PlanningTask(domain, problem)).at_random(random, _WALK))
    if not moves:
        return start._replace(sound=Sound(domain, problem, ()))
    skipped = random.randrange(len(moves) // 3 + 1)
    problem = state_after(domain, problem, moves[-1].steps[:skipped])
    new = sorted(moves[-1].after.facts - problem.init)
    goal = And(
        tuple(
            Atom(fact[0], fact[1:])
            for fact in sorted(random.sample(new, min(_GOAL_FACTS, len(new))))
        )
    )
    return SourcePlan(
        start.pack,
        start.file,
        Sound(domain, replace(problem, goal=goal), moves[-1].steps[skipped:]),
    )
