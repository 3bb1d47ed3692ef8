"""Why a problem has no plan, where that is simple: a goal that nothing can reach."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from planproof.verifier.analysis.action_parts import branches, hides, moments
from planproof.verifier.analysis.relaxation import Relaxation, TooLarge
from planproof.verifier.pddl.conditions import (
    And,
    Atom,
    Binding,
    Compare,
    Condition,
    Not,
    Or,
    Parameter,
    Signed,
    conjuncts,
    fluents_in,
    substitute,
)
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.durative import START
from planproof.verifier.pddl.effects import Change
from planproof.verifier.pddl.problem import Problem
from planproof.verifier.semantics.task import PlanningTask

_WORK = 300_000
_LINKS = 6
_CHOICES = 50

Achiever = tuple[str, list[Parameter], list[Signed]]
"""A step with its open parameters, and what it needs."""


def why_unreachable(domain: Domain, problem: Problem) -> str | None:
    """A proof that there is no plan, in words. None says nothing."""
    if problem.unknown:
        return None
    domain = _needing_durations(domain.with_triggers_as_actions())
    goals = list(conjuncts(problem.goal))
    relaxation = Relaxation(PlanningTask(_allowing_no_time(domain), problem), (), _WORK)
    try:
        for _ in relaxation.rounds():
            goals = [goal for goal in goals if not relaxation.may_hold(goal, {})]
            if not goals:
                return None
    except TooLarge:
        return None
    relaxation.work = _WORK
    reason = f"nothing can reach the goal {_written(goals[0])}"
    try:
        chain = _Chain(PlanningTask(domain, problem), relaxation)
        return f"{reason}: {'; '.join(chain.behind(goals[0]))}"
    except TooLarge:
        return reason


def _needing_durations(domain: Domain) -> Domain:
    """A step cannot run if its duration has no value, or is negative."""
    actions = dict(domain.durative_actions)
    for name, action in actions.items():
        needs = [action.condition.start]
        for moment, bound in action.duration:
            if (
                moment == START
                and bound.operator == "="
                and any(fluents_in(bound.right))
            ):
                needs.append(Compare(">=", bound.right, 0))
        actions[name] = replace(
            action, condition=action.condition._replace(start=And(tuple(needs)))
        )
    return replace(domain, durative_actions=actions)


def _allowing_no_time(domain: Domain) -> Domain:
    """A step that lasts no time need not meet its `over all` condition."""
    actions = dict(domain.durative_actions)
    for name, action in actions.items():
        least = [
            each.right
            for _, each in action.duration
            if each.operator in ("=", ">=", ">")
        ]
        if not least:
            during: Condition = Or((action.condition.during, Compare("=", 0, 0)))
        elif isinstance(least[0], int | float) and least[0] > 0:
            continue
        else:
            during = Or((action.condition.during, Compare("<=", least[0], 0)))
        actions[name] = replace(
            action, condition=action.condition._replace(during=during)
        )
    return replace(domain, durative_actions=actions)


def _written(part: Signed) -> str:
    condition, positive = part
    return str(condition if positive else Not(condition))


class _Chain:
    """Follows what is missing back to a fact that no action brings about."""

    def __init__(self, task: PlanningTask, relaxation: Relaxation) -> None:
        self._task = task
        self._relaxation = relaxation
        self._seen: set[Signed] = set()

    def behind(self, part: Signed) -> Iterator[str]:
        for _ in range(_LINKS):
            self._seen.add(part)
            achievers = list(self._achievers(part))
            if not achievers:
                yield self._dead_end(part)
                return
            blocks = [block for each in achievers for block in self._blocks(*each)]
            if not blocks:
                yield f"each step that could bring about {_written(part)} is blocked too"
                return
            _, step, part = min(blocks, key=lambda block: block[0])
            yield f"{step} needs {_written(part)}"

    def _dead_end(self, part: Signed) -> str:
        condition, positive = part
        if isinstance(condition, Compare):
            for fluent in fluents_in(condition.left, condition.right):
                is_ground = not any(arg[0] == "?" for arg in fluent.args)
                if is_ground and fluent.ground({}) not in self._task.values:
                    return f"{fluent} has no value in :init"
            return "no action can move the numbers so far"
        if (
            not isinstance(condition, Atom)
            or condition.predicate in self._task.domain.derived
        ):
            return "no step that can run makes it hold"
        if positive:
            return f"{condition} is not in :init, and no action adds it"
        return f"{condition} is in :init, and no action deletes it"

    def _achievers(self, part: Signed) -> Iterator[Achiever]:
        atom, positive = part
        if not isinstance(atom, Atom):
            return
        for action in self._task.domain.all_actions.values():
            needs: list[Condition] = []
            for condition, effects in moments(action):
                needs.append(condition)
                for variables, guards, plain in branches(effects):
                    parameters = (*action.parameters, *variables)
                    for effect in plain:
                        if not isinstance(effect, Change) or effect.value != positive:
                            continue
                        binding = self._unified(effect.atom, atom, parameters)
                        if binding is None:
                            continue
                        names = tuple(each.name for each in action.parameters)
                        step = substitute(Atom(action.name, names), binding)
                        parts: list[Signed] = []
                        if not hides(variables, action.parameters):
                            for each in (*needs, *guards):
                                parts += conjuncts(substitute(each, binding))
                        yield (
                            str(step),
                            [p for p in parameters if p.name not in binding],
                            parts,
                        )

    def _unified(
        self, effect: Atom, atom: Atom, parameters: tuple[Parameter, ...]
    ) -> Binding | None:
        if effect.predicate != atom.predicate:
            return None
        types = dict(parameters)
        binding: dict[str, str] = {}
        for term, name in zip(effect.args, atom.args, strict=True):
            if name[0] == "?":
                continue
            if term in types and name in self._task.members(types[term]):
                term = binding.setdefault(term, name)
            if term != name:
                return None
        return binding

    def _blocks(
        self, step: str, free: list[Parameter], parts: list[Signed]
    ) -> Iterator[tuple[int, str, Signed]]:
        """For ways to take the step: how much is missing, and the first such thing."""
        relaxation = self._relaxation
        for parameter in free:
            if not self._task.members(parameter.types):
                yield (
                    _CHOICES,
                    step,
                    (Atom(f"an object of type {parameter.type}"), True),
                )
                return
        fixed = [
            part
            for part in parts
            if self._task.domain.is_static(part[0]) and not isinstance(part[0], Compare)
        ]
        ways = list(map(dict, islice(relaxation.matches(free, fixed), _CHOICES)))
        for binding in ways:
            ground = [
                (substitute(condition, binding), sign) for condition, sign in parts
            ]
            missing = [part for part in ground if not relaxation.may_hold(part, {})]
            if missing and self._seen.isdisjoint(missing):
                words = [binding.get(word, word) for word in step[1:-1].split()]
                yield len(missing), f"({' '.join(words)})", missing[0]
        if not ways:
            for part in fixed:
                if not relaxation.is_possible(free, [part]):
                    yield _CHOICES, step, part
                    return
