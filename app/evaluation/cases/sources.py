"""Valid plans to plant mistakes in.

They are those that are given, a planner's, and more from random walks.
"""

import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import cycle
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
from planproof.verifier.frozen import replace
from planproof.verifier.planning.features import (
    has_constraints,
    has_preferences,
    timing,
)
from planproof.verifier.planning.shorten import drop_needless
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.transition import try_step
from planproof.verifier.validation.inputs import CachingValidator, Document, Options

File = str | os.PathLike[str]
_PATIENCE = 40
"""Walks in a row that give no new task."""
_SHORTEST, _LONGEST = 2, 200
"""Steps in a plan."""
_WALK = 30
_GOAL_FACTS = 3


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
    starts = random.sample(starts, len(starts))
    starts = [each for each in starts if _is_plain(each.pack, each.sound.problem)]
    found: dict[object, SourcePlan] = {}
    stale = 0
    for source in _candidates(starts, random):
        domain, problem = source.pack.domain, source.sound.problem
        values = frozenset(problem.values.items())
        key = (source.file, problem.init, values, problem.goal)
        stale += 1
        if key not in found and len(source.sound.steps) <= _LONGEST:
            steps = _tightened(domain, problem, source.sound.steps)
            if len(steps) >= _SHORTEST:
                found[key] = source._replace(sound=Sound(domain, problem, steps))
                stale = 0
        if len(found) >= count or stale > len(starts) + _PATIENCE:
            break
    if not found:
        fix = (
            "give problems in which steps can run, without times, constraints or"
            " preferences"
        )
        raise InputError.of(
            "no-plan",
            "there is no valid plan of two steps or more to start from",
            given,
            fix=fix,
        )
    return list(found.values())


def _candidates(starts: Sequence[SourcePlan], random: Random) -> Iterator[SourcePlan]:
    """The given plans, and then new ones from each in turn, without end."""
    yield from starts
    for start in cycle(starts):
        yield _walked(start, random)
        yield _walked(start, random)
        yield _later(start, random)


def _tightened(
    domain: Domain, problem: Problem, steps: Sequence[Step]
) -> tuple[Step, ...]:
    """Without needless steps, and with one step wherever it does for several."""
    sound = Sound(domain, problem, drop_needless(domain, problem, steps))
    places = {state_key(state): index for index, state in enumerate(sound.states)}
    for index, state in enumerate(sound.states[:-2]):
        for step in sound.applicable(index):
            after = state.copy()
            if not try_step(after, step):
                continue
            place = places.get(state_key(after), 0)
            if place > index + 1:
                shorter = [*sound.steps[:index], step, *sound.steps[place:]]
                return _tightened(domain, problem, shorter)
    return sound.steps


def _later(start: SourcePlan, random: Random) -> SourcePlan:
    """The same goal, from some way along the plan."""
    sound = start.sound
    done = random.randrange(len(sound.steps) or 1)
    problem = state_after(sound.domain, sound.problem, sound.steps[:done])
    return start._replace(sound=Sound(sound.domain, problem, sound.steps[done:]))


def _is_plain(pack: Pack, problem: Problem) -> bool:
    return not any(
        has(pack.domain, problem) for has in (timing, has_constraints, has_preferences)
    )


def _of_cases(path: File) -> Iterator[SourcePlan]:
    validator = CachingValidator(Options(phrases=pack_phrases, explain=False))
    pack_of = lru_cache(maxsize=None)(pack_in)
    for case in read_cases(path, domain_of_case):
        if isinstance(case.inputs, Verdict):
            raise InputError(case.inputs.findings[0])
        verdict = validator.check(*case.inputs)
        task = validator.task(*case.inputs[:2])
        plan = verdict.plan
        if not (verdict.valid and plan) or isinstance(task, Verdict):
            continue
        expected = case.fields.get("expected")
        if isinstance(expected, dict) and expected.get("verdict") == "invalid":
            continue
        instruction = case.fields.get("instruction")
        if not isinstance(instruction, str):
            instruction = ""
        steps = [plan.steps[index] for index in plan.order or range(len(plan.steps))]
        domain_document = case.inputs[0]
        pack = pack_of(domain_document)
        sound = Sound(pack.domain, task.problem, steps)
        yield SourcePlan(pack, domain_document, sound, instruction)


def _of_problems(domain: File, problems: Sequence[File]) -> Iterator[SourcePlan]:
    """A problem's plan lies beside it as NAME.plan, or is found by a planner.

    One without still starts walks.
    """
    file = Document(os.fspath(domain_file(domain)))
    pack = pack_in(file)
    validator = CachingValidator(Options(phrases=pack_phrases, explain=False))
    for path in problems or example_problems(file.name):
        problem = problem_for(pack, path)
        plan_file = Document(str(Path(path).with_suffix(".plan")))
        verdict = validator.check(file, Document(os.fspath(path)), plan_file)
        steps: Sequence[Step] = ()
        if verdict.valid and verdict.plan:
            steps = verdict.plan.steps
        elif _is_plain(pack, problem):
            steps = solve(pack.domain, problem, time_limit=10).steps
        yield SourcePlan(pack, file, Sound(pack.domain, problem, steps))


def _walked(start: SourcePlan, random: Random) -> SourcePlan:
    """A new task, from some way along a random walk.

    Its goal is a few facts that the rest of the walk brings about.
    """
    domain, problem = start.pack.domain, start.sound.problem
    moves = list(Walker(PlanningTask(domain, problem)).at_random(random, _WALK))
    if not moves:
        return start._replace(sound=Sound(domain, problem, ()))
    last = moves[-1]
    skipped = random.randrange(len(moves) // 3 + 1)
    problem = state_after(domain, problem, last.steps[:skipped])
    new = sorted(last.after.facts - problem.init)
    wanted = sorted(random.sample(new, min(_GOAL_FACTS, len(new))))
    goal = And(tuple(Atom(fact[0], fact[1:]) for fact in wanted))
    sound = Sound(domain, replace(problem, goal=goal), last.steps[skipped:])
    return SourcePlan(start.pack, start.file, sound)
