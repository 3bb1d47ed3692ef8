"""The delete relaxation of a task that is not grounded.

`reachability` answers the same question from a list of every ground step. Lint cannot
use it: it takes temporal tasks, domains with faulty actions, and problems far too large
to ground. So here the actions are rules, matched against the facts found so far.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import product
from typing import TYPE_CHECKING

from planproof.verifier.analysis.action_parts import (
    branches,
    conditions_of,
    hides,
    moments,
    numeric_needs,
)
from planproof.verifier.analysis.ranges import Ranges
from planproof.verifier.pddl.conditions import (
    And,
    Atom,
    Binding,
    Compare,
    Condition,
    Equals,
    Exists,
    Forall,
    Parameter,
    Signed,
    children,
    conjuncts,
    leaves,
)
from planproof.verifier.pddl.domain import Action
from planproof.verifier.pddl.effects import Change, Effect
from planproof.verifier.semantics.matching import Facts, Pattern
from planproof.verifier.semantics.task import PlanningTask

if TYPE_CHECKING:
    from planproof.verifier.pddl.durative import DurativeAction

_RAN, _DELETED = "ran ", "not "
"""No predicate has a space in its name, so these mark facts of our own."""


class TooLarge(Exception):
    """The allowance of work is used up."""


class _Rule:
    """Whenever the pattern matches, the heads can hold."""

    def __init__(self, pattern: Pattern, heads: list[Atom], reads: set[str]) -> None:
        self.pattern = pattern
        self.heads = heads
        self.reads = sorted(reads)
        self.wanted: set[str] = set()
        for head in heads:
            self.wanted.update(term for term in head.args if term[0] == "?")
        self.seen: list[int] | None = None
        """How many facts each predicate that it reads had, when it was last tried."""
        self.is_spent = False


class Relaxation:
    def __init__(self, task: PlanningTask, unsure: Collection[str], work: int) -> None:
        """Facts and values of the `unsure` names may be anything.

        `work` counts rows and objects tried.
        """
        self._task = task
        self._unsure = set(unsure)
        self.work = work
        self._ranges = Ranges(task, unsure)
        self._facts = Facts(task.problem.init)
        self._rules: list[_Rule] = []
        for _, effect in task.problem.timed_literals:
            if isinstance(effect, Change):
                self._facts.add(_head(effect).ground({}))
        asked = [task.problem.goal]
        for name, rules in task.domain.derived.items():
            for parameters, body in rules:
                head = Atom(name, tuple(each.name for each in parameters))
                self._add(parameters, [body], [head])
                asked.append(body)
        for action in task.domain.all_actions.values():
            asked += conditions_of(action)
        read = _reads(And(tuple(asked)))
        for action in task.domain.all_actions.values():
            self._add_action(action, read)

    def _add_action(self, action: Action | DurativeAction, read: set[str]) -> None:
        needs: list[Condition] = [*numeric_needs(action)]
        for condition, effects in moments(action):
            needs.append(condition)
            for variables, conditions, plain in branches(effects):
                heads = _heads(plain, read)
                if not heads:
                    continue
                parameters = action.parameters + variables
                if hides(variables, action.parameters):
                    untyped = [Parameter(each.name) for each in parameters]
                    self._add(untyped, [], heads)
                else:
                    self._add(parameters, [*needs, *conditions], heads)
        self._add(action.parameters, needs, [Atom(_RAN + action.name)])

    def _add(
        self,
        variables: Sequence[Parameter],
        conditions: list[Condition],
        heads: list[Atom],
    ) -> None:
        whole = And(tuple(conditions))
        self._rules.append(
            _Rule(self._pattern(variables, conjuncts(whole)), heads, _reads(whole))
        )

    def _pattern(
        self, variables: Iterable[Parameter], parts: Iterable[Signed]
    ) -> Pattern:
        atoms: list[Atom] = []
        tests: list[Signed] = []
        for part, positive in parts:
            if (
                positive
                and isinstance(part, Atom)
                and part.predicate not in self._unsure
            ):
                atoms.append(part)
            else:
                tests.append((part, positive))
        return Pattern(self._task, variables, atoms, tests)

    def has_run(self, action: str) -> bool:
        return (_RAN + action,) in self._facts.all

    def rounds(self) -> Iterator[None]:
        """Each round adds facts. They end when nothing more can be added."""
        facts = self._facts
        size = -1
        while size != len(facts.all):
            size = len(facts.all)
            yield
            for rule in self._rules:
                seen = [len(facts.of[name]) for name in rule.reads]
                if seen == rule.seen or rule.is_spent:
                    continue
                rule.seen = seen
                found = []
                for binding in self._matches(rule.pattern, rule.wanted):
                    for head in rule.heads:
                        found.append(head.ground(binding))
                self.work -= len(found) // 2 + 1
                rule.is_spent = bool(found) and not rule.wanted
                for fact in found:
                    facts.add(fact)

    def is_possible(
        self, variables: Iterable[Parameter], parts: Iterable[Signed]
    ) -> bool:
        return any(True for _ in self._matches(self._pattern(variables, parts), ()))

    def matches(
        self,
        variables: Sequence[Parameter],
        parts: Iterable[Signed],
        wanted: Collection[str] | None = None,
    ) -> Iterator[Binding]:
        """One binding, changed in place. Those that differ in no `wanted` variable may be left out."""
        names = [variable.name for variable in variables] if wanted is None else wanted
        return self._matches(self._pattern(variables, parts), names)

    def _matches(self, pattern: Pattern, wanted: Collection[str]) -> Iterator[Binding]:
        before = pattern.tried
        yield from pattern.matches(
            self._facts, self.may_hold, wanted, before + self.work
        )
        self._spend(pattern.tried - before)

    def _spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            raise TooLarge

    def may_hold(self, signed: Signed, binding: Binding) -> bool:
        condition, positive = signed
        self._spend(1)
        if isinstance(condition, Atom):
            fact = condition.ground(binding)
            if fact[0] in self._unsure:
                return True
            if positive:
                return fact in self._facts.all
            return (
                fact not in self._task.problem.init
                or (_DELETED + fact[0], *fact[1:]) in self._facts.all
            )
        if isinstance(condition, Equals):
            left, right = condition.left, condition.right
            return (binding.get(left, left) == binding.get(right, right)) == positive
        if isinstance(condition, Compare):
            return self._ranges.may_hold(condition, binding, positive)
        if isinstance(condition, Exists | Forall):
            names = [variable.name for variable in condition.variables]
            members = [self._task.members(each.types) for each in condition.variables]
            body = condition.body, positive
            answers = (
                self.may_hold(body, {**binding, **dict(zip(names, row, strict=True))})
                for row in product(*members)
            )
            conjunctive = isinstance(condition, Forall) == positive
        else:
            parts = children(condition, positive)
            answers = (self.may_hold(part, binding) for part in parts)
            conjunctive = isinstance(condition, And) == positive
        return all(answers) if conjunctive else any(answers)


def _reads(condition: Condition) -> set[str]:
    names = set()
    for leaf, positive in leaves(condition):
        if not isinstance(leaf, Atom):
            continue
        if positive:
            names.add(leaf.predicate)
        else:
            names.add(_DELETED + leaf.predicate)
    return names


def _heads(effects: Iterable[Effect], read: set[str]) -> list[Atom]:
    heads = []
    for effect in effects:
        if isinstance(effect, Change):
            head = _head(effect)
            # Deletes that nothing asks about are not worth finding.
            if effect.value or head.predicate in read:
                heads.append(head)
    return heads


def _head(change: Change) -> Atom:
    if change.value:
        return change.atom
    return Atom(_DELETED + change.atom.predicate, change.atom.args)
