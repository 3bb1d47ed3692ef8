"""Facts that are needed and never true, actions that never run, and goals that never hold."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from planproof.verifier.analysis.action_parts import moments, precondition
from planproof.verifier.analysis.relaxation import Relaxation, TooLarge
from planproof.verifier.finding import Finding, suggest
from planproof.verifier.lint.contradictions import contradiction, written
from planproof.verifier.lint.reading import Reading
from planproof.verifier.pddl.conditions import (
    Atom,
    Compare,
    Signed,
    conjuncts,
    fluents_in,
)
from planproof.verifier.pddl.domain import Action, Domain
from planproof.verifier.pddl.effects import Change, simple_effects
from planproof.verifier.pddl.problem import Problem
from planproof.verifier.record import replace
from planproof.verifier.semantics.task import PlanningTask

if TYPE_CHECKING:
    from planproof.verifier.pddl.durative import DurativeAction

WORK = 600_000
"""Rows and objects tried for one problem. Work is counted, not timed, so that findings repeat."""
_GOALS_SHOWN = 10


def reachability_findings(
    source: Reading,
    domain: Domain,
    problems: Sequence[tuple[Reading, Problem]],
    unsolvable: Collection[str],
) -> Iterator[Finding]:
    """An action is reported only if it runs in none of the problems."""
    if not problems or (unsure := _unsure(source, domain)) is None:
        return
    possible = {fact[0] for _, problem in problems for fact in problem.init} | unsure
    timed = simple_effects(
        literal.effect for _, problem in problems for literal in problem.timed_literals
    )
    possible |= {
        effect.atom.predicate for effect in timed if isinstance(effect, Change)
    }
    lacking = never_true(source, domain, possible, "no problem has it in :init")
    yield from lacking
    told = {name for finding in lacking for name in finding.details["actions"]}
    idle = {
        name: action
        for name, action in domain.all_actions.items()
        if source.is_whole(action)
    }
    idle = {
        name: action
        for name, action in idle.items()
        if not (name in told or _is_contradictory(action))
    }
    reasons: dict[str, Finding] = {}
    for reading, problem in problems:
        task = PlanningTask(domain, problem)
        relaxation = Relaxation(task, unsure, WORK)
        goals = [] if reading.name in unsolvable else list(conjuncts(problem.goal))
        try:
            for _ in relaxation.rounds():
                idle = {
                    name: action
                    for name, action in idle.items()
                    if not relaxation.has_run(name)
                }
                goals = [goal for goal in goals if not relaxation.may_hold(goal, {})]
                if not idle and not goals:
                    break
            for name in idle.keys() - reasons.keys():
                reasons[name] = _never_runs(
                    source, task, relaxation, idle[name], len(problems)
                )
        except TooLarge:
            idle = {}
            message = "this problem is too large to tell whether each action and goal can be reached"
            yield reading.finding(
                "not-checked", message, "lint a smaller problem too", severity="note"
            )
            continue
        for goal in goals[:_GOALS_SHOWN]:
            more = len(goals) - _GOALS_SHOWN if goal is goals[:_GOALS_SHOWN][-1] else 0
            message = f"the goal can never hold: {_why_never(task, goal)}"
            message += f"\nnor can {more} more of its parts" if more > 0 else ""
            fix = "check the goal, :init, and the actions that should bring it about"
            yield reading.finding(
                "unreachable-goal", message, fix, goal[0], problem.goal
            )
    yield from (reasons[name] for name in idle)


def never_true(
    source: Reading, domain: Domain, possible: Collection[str], otherwise: str
) -> list[Finding]:
    """At the first need of each predicate that no action adds, and that is not `possible` without one."""
    fine = {*possible, *domain.derived, *_added(domain)}
    needs: dict[str, dict[str, Atom]] = {}
    for action in domain.all_actions.values():
        for part, positive in conjuncts(precondition(action)):
            if positive and isinstance(part, Atom) and part.predicate not in fine:
                needs.setdefault(part.predicate, {}).setdefault(action.name, part)
    findings = []
    for atoms in needs.values():
        atom, names = next(iter(atoms.values())), [f"'{name}'" for name in atoms]
        who = ", ".join(names[:4]) + (
            f" and {len(names) - 4} more" if len(names) > 4 else ""
        )
        message = f"{atom} is needed but never true, so {who} can never run\nno action adds it, and {otherwise}"
        finding = source.finding(
            "never-true", message, "add it to an effect, or to :init", atom
        )
        findings.append(replace(finding, details={"actions": list(atoms)}))
    return findings


def _added(domain: Domain) -> set[str]:
    effects = simple_effects(
        effect for action in domain.all_actions.values() for effect in action.effects
    )
    return {
        effect.atom.predicate
        for effect in effects
        if isinstance(effect, Change) and effect.value
    }


def _unsure(source: Reading, domain: Domain) -> set[str] | None:
    """The names that a faulty action may have been meant to change. None if a fault lies elsewhere."""
    names, unsure, count = {*domain.predicates, *domain.functions}, set[str](), 0
    for section in source.sections:
        if section.head in (":action", ":durative-action") and (
            errors := source.errors_in(section)
        ):
            count += len(errors)
            unsure.update(names.intersection(source.words_of(section)))
            unknown = [
                each.details["name"]
                for each in errors
                if each.kind.startswith("unknown-") and each.details
            ]
            unsure.update(filter(None, (suggest(name, names) for name in unknown)))
    return unsure if count == len(source.errors) else None


def _is_contradictory(action: Action | DurativeAction) -> bool:
    return any(contradiction(conjuncts(moment.condition)) for moment in moments(action))


def _never_runs(
    source: Reading,
    task: PlanningTask,
    relaxation: Relaxation,
    action: Action | DurativeAction,
    problems: int,
) -> Finding:
    where = "this problem" if problems == 1 else "any of the problems"
    message = f"'{action.name}' can never run in {where}"
    fix = "check its precondition, and the facts in :init"
    parts = list(conjuncts(precondition(action)))
    if empty := next(
        (each for each in action.parameters if not task.members(each.types)), None
    ):
        why, fix = (
            f"there is no object of type '{empty.type}'",
            "add one to :objects, or check the type",
        )
    elif lone := next(
        (p for p in parts if not relaxation.is_possible(action.parameters, [p])), None
    ):
        why = _why_never(task, lone)
    else:
        ends = range(2, len(parts) + 1)
        end = next(
            end
            for end in ends
            if not relaxation.is_possible(action.parameters, parts[:end])
        )
        why = f"{written(parts[end - 1])} never holds together with the conditions before it"
    return source.finding("never-runs", f"{message}\n{why}", fix, action)


def _why_never(task: PlanningTask, part: Signed) -> str:
    condition, positive = part
    if isinstance(condition, Compare):
        have = {fluent[0] for fluent in task.values}
        for fluent in fluents_in(condition.left, condition.right):
            if fluent.function not in have:
                return (
                    f"{written(part)} is never true, as {fluent} has no value in :init"
                )
    if (
        positive
        and isinstance(condition, Atom)
        and condition.predicate not in task.domain.derived
    ):
        added = condition.predicate in _added(task.domain)
        return f"{condition} is not in :init, and no {'step that can run' if added else 'action'} adds it"
    return f"{written(part)} is never true"
