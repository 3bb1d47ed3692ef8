"""Needed facts that are never true, actions that never run, goals that never hold."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from planproof.verifier.analysis.action_parts import (
    moments,
    numeric_needs,
    precondition,
)
from planproof.verifier.analysis.relaxation import Relaxation, TooLarge
from planproof.verifier.finding import Finding, suggest
from planproof.verifier.frozen import replace
from planproof.verifier.lint.contradictions import contradiction, written
from planproof.verifier.lint.durations import has_contradictory_duration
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
from planproof.verifier.semantics.task import PlanningTask

if TYPE_CHECKING:
    from planproof.verifier.pddl.durative import DurativeAction

WORK = 600_000
"""Rows and objects tried for one problem. Counted, not timed, so findings repeat."""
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
    possible = unsure | _given_predicates(problem for _, problem in problems)
    lacking = never_true(source, domain, possible, "no problem has it in :init")
    yield from lacking
    idle = _actions_to_check(source, domain, lacking)
    reasons: dict[str, Finding] = {}
    for reading, problem in problems:
        task = PlanningTask(domain, problem)
        relaxation = Relaxation(task, unsure, WORK)
        goals = []
        if reading.name not in unsolvable:
            goals = list(conjuncts(problem.goal))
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
            message = (
                "this problem is too large to tell"
                " whether each action and goal can be reached"
            )
            yield reading.finding(
                "not-checked", message, "lint a smaller problem too", severity="note"
            )
            continue
        yield from _unreachable_goals(reading, task, goals)
    for name in idle:
        yield reasons[name]


def _given_predicates(problems: Iterable[Problem]) -> set[str]:
    """Those that a problem has in its initial state, or in a timed literal."""
    names: set[str] = set()
    for problem in problems:
        names.update(fact[0] for fact in problem.init)
        timed = [literal.effect for literal in problem.timed_literals]
        for effect in simple_effects(timed):
            if isinstance(effect, Change):
                names.add(effect.atom.predicate)
    return names


def _actions_to_check(
    source: Reading, domain: Domain, lacking: Sequence[Finding]
) -> dict[str, Action | DurativeAction]:
    """Those of which no other finding says already that something is wrong."""
    told: set[str] = set()
    for finding in lacking:
        told.update(finding.details["actions"])
    actions = {}
    for name, action in domain.all_actions.items():
        if name in told or not source.is_whole(action):
            continue
        if not _is_contradictory(action) and not has_contradictory_duration(
            domain, action
        ):
            actions[name] = action
    return actions


def _unreachable_goals(
    reading: Reading, task: PlanningTask, goals: Sequence[Signed]
) -> Iterator[Finding]:
    shown = goals[:_GOALS_SHOWN]
    more = len(goals) - len(shown)
    fix = "check the goal, :init, and the actions that should bring it about"
    for goal in shown:
        message = f"the goal can never hold: {_why_never(task, goal)}"
        if more and goal is shown[-1]:
            message += f"\nnor can {more} more of its parts"
        yield reading.finding(
            "unreachable-goal", message, fix, goal[0], task.problem.goal
        )


def never_true(
    source: Reading, domain: Domain, possible: Collection[str], otherwise: str
) -> list[Finding]:
    """At the first need of each predicate that no action adds.

    Those that are `possible` without an action are passed over.
    """
    fine = {*possible, *domain.derived, *_added(domain)}
    needs: dict[str, dict[str, Atom]] = {}
    for action in domain.all_actions.values():
        for part, positive in conjuncts(precondition(action)):
            if positive and isinstance(part, Atom) and part.predicate not in fine:
                needs.setdefault(part.predicate, {}).setdefault(action.name, part)
    findings = []
    for atoms in needs.values():
        atom = next(iter(atoms.values()))
        names = [f"'{name}'" for name in atoms]
        who = ", ".join(names[:4])
        if len(names) > 4:
            who += f" and {len(names) - 4} more"
        message = (
            f"{atom} is needed but never true, so {who} can never run\n"
            f"no action adds it, and {otherwise}"
        )
        finding = source.finding(
            "never-true", message, "add it to an effect, or to :init", atom
        )
        findings.append(replace(finding, details={"actions": list(atoms)}))
    return findings


def _added(domain: Domain) -> set[str]:
    added = set()
    for action in domain.all_actions.values():
        for effect in simple_effects(action.effects):
            if isinstance(effect, Change) and effect.value:
                added.add(effect.atom.predicate)
    return added


def _unsure(source: Reading, domain: Domain) -> set[str] | None:
    """The names that a faulty action may have been meant to change.

    None if a fault lies elsewhere.
    """
    names = {*domain.predicates, *domain.functions}
    unsure: set[str] = set()
    errors_in_actions = 0
    for section in source.sections:
        if section.head not in (":action", ":durative-action", ":process", ":event"):
            continue
        errors = source.errors_in(section)
        errors_in_actions += len(errors)
        if errors:
            unsure.update(names.intersection(source.words_of(section)))
        for error in errors:
            is_unknown_name = error.kind.startswith("unknown-") and error.details
            if is_unknown_name and (meant := suggest(error.details["name"], names)):
                unsure.add(meant)
    if errors_in_actions != len(source.errors):
        return None
    return unsure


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
    for parameter in action.parameters:
        if not task.members(parameter.types):
            why = f"there is no object of type '{parameter.type}'"
            fix = "add one to :objects, or check the type"
            break
    else:
        why = _why_never_applicable(task, relaxation, action)
        fix = "check its precondition, and the facts in :init"
    return source.finding("never-runs", f"{message}\n{why}", fix, action)


def _why_never_applicable(
    task: PlanningTask, relaxation: Relaxation, action: Action | DurativeAction
) -> str:
    parts = list(conjuncts(precondition(action)))
    parts += [(need, True) for need in numeric_needs(action)]
    for part in parts:
        if not relaxation.is_possible(action.parameters, [part]):
            return _why_never(task, part)
    for end in range(2, len(parts) + 1):
        if not relaxation.is_possible(action.parameters, parts[:end]):
            break
    last = parts[end - 1]
    if isinstance(last[0], Compare) and last[0].left == last[0].right:
        return f"{last[0].left} has no value in :init where its conditions can hold"
    return f"{written(last)} never holds together with the conditions before it"


def _why_never(task: PlanningTask, part: Signed) -> str:
    condition, positive = part
    if isinstance(condition, Compare):
        have = {fluent[0] for fluent in task.values}
        for fluent in fluents_in(condition.left, condition.right):
            is_ground = not any(arg.startswith("?") for arg in fluent.args)
            is_unset = is_ground and fluent.ground({}) not in task.values
            if fluent.function in task.domain.functions and (
                is_unset or fluent.function not in have
            ):
                if condition.left == condition.right:
                    return f"it reads {fluent}, which has no value in :init"
                return (
                    f"{written(part)} is never true, as {fluent} has no value in :init"
                )
    if (
        positive
        and isinstance(condition, Atom)
        and condition.predicate not in task.domain.derived
    ):
        if condition.predicate in _added(task.domain):
            return f"{condition} is not in :init, and no step that can run adds it"
        return f"{condition} is not in :init, and no action adds it"
    return f"{written(part)} is never true"
