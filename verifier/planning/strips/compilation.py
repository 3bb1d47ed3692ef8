"""From ground actions to plain STRIPS.

A proposition says that a variable has a value: a fact is true, false or unknown; a
counter is 3. A step becomes one operator for each case of the variables that decide its
precondition and conditional effects.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from planproof.verifier import limits
from planproof.verifier.grounding.budget import Deadline, GaveUp
from planproof.verifier.grounding.formula import (
    Formula,
    Junction,
    Leaf,
    Literal,
    conjuncts_of,
    junction,
    rewrite,
    variables_of,
)
from planproof.verifier.grounding.grounder import GroundAction, GroundEffect
from planproof.verifier.pddl.conditions import Fact, fluents_in, form
from planproof.verifier.planning.strips.task import Operator, Strips
from planproof.verifier.planning.strips.variables import Variables
from planproof.verifier.semantics.arithmetic import (
    COMPARISONS,
    Undefined,
    calculate,
    updated,
)
from planproof.verifier.semantics.state import FALSE, TRUE, UNKNOWN
from planproof.verifier.semantics.transition import after

if TYPE_CHECKING:
    from planproof.verifier.planning.strips.variables import Value

Case = Mapping[Fact, "Value"]


class Compilation:
    """`strips` is the task.

    `escapes` are the operators left out because they take a counter out of range.
    """

    def __init__(
        self,
        variables: Variables,
        actions: Sequence[GroundAction],
        goal: Formula,
        exclusive: Iterable[Collection[Fact]],
        deadline: Deadline,
    ) -> None:
        self._variables = variables
        self._deadline = deadline
        self._rivals: dict[Fact, list[Fact]] = defaultdict(list)
        for group in exclusive:
            for fact in group:
                self._rivals[fact] += [other for other in group if other != fact]
        self._masks: dict[object, int] = {}
        self._operators: list[Operator] = []
        self._gates: dict[tuple[Formula, int], int] = {}
        self._ahead: dict[int, int] = defaultdict(int)
        self.escapes: list[Operator] = []

        # Real steps need `acting`. A goal that is more than a conjunction is proved
        # afterwards, by operators that pass a token from `acting` through the formula.
        acting = self._mask("acting")
        literals, rest = _split(variables.relaxed(goal))
        wanted = self._needs(literals)
        if rest == TRUE:
            wanted |= acting
        else:
            done = self._mask("done")
            wanted |= done
            self._ahead[done] = wanted
            self._connect(acting, rest, done)
        # Of operators that serve equally well pruning keeps the first, so steps that
        # involve less go first.
        for action in sorted(actions, key=lambda action: len(action.step.args)):
            self._compile(action, acting)
        init = acting
        for variable in variables.relevant:
            init |= self._masks.get((variable, variables.initial(variable)), 0)
        self.strips = Strips(init, wanted, self._operators)

    def _mask(self, proposition: object) -> int:
        return self._masks.setdefault(proposition, 1 << len(self._masks))

    def _needs(self, case: Iterable[tuple[Fact, Value]]) -> int:
        return sum({self._mask(pair) for pair in case})

    def _connect(self, token: int, formula: Formula, then: int) -> None:
        """Add operators that turn `token` into `then` just where the formula holds."""
        if isinstance(formula, Junction) and not formula.conjunctive:
            for part in formula.parts:
                self._connect(token, part, then)
        elif isinstance(formula, Junction):
            literals, rest = _split(formula)
            if rest != TRUE:
                for part in reversed(conjuncts_of(rest)):
                    then = self._gate(part, then)
            self._pass(token, self._needs(literals), then)
        else:
            for case, _ in self._cases({}, formula, []):
                self._pass(token, self._needs(case.items()), then)

    def _gate(self, formula: Formula, then: int) -> int:
        """A token that can be turned into `then` just where the formula holds."""
        if (formula, then) not in self._gates:
            self._gates[formula, then] = self._mask(("gate", len(self._masks)))
            self._connect(self._gates[formula, then], formula, then)
        return self._gates[formula, then]

    def _pass(self, token: int, needs: int, then: int) -> None:
        # Using up what the rest of the proof does not need lets `cannot_balance` count
        # it.
        self._ahead[token] |= needs | self._ahead[then]
        self._add(
            Operator(None, token | needs, then, token | (needs & ~self._ahead[then]))
        )

    def _add(self, operator: Operator) -> None:
        self._operators.append(operator)
        if len(self._operators) > limits.OPERATORS:
            raise GaveUp(
                f"the task needs more than {limits.OPERATORS:,} STRIPS operators"
            )

    def _compile(self, action: GroundAction, acting: int) -> None:
        variables = self._variables
        literals, rest = _split(variables.relaxed(action.precondition))
        required = dict(literals)
        if len(required) < len(literals):
            return
        # What is the same in every case is worked out once.
        effects = [
            effect for effect in action.effects if effect.target in variables.relevant
        ]
        varying_targets = set()
        for effect in effects:
            if effect.guard != TRUE or effect.target in variables.counters:
                varying_targets.add(effect.target)
        varying = [effect for effect in effects if effect.target in varying_targets]
        fixed = [effect for effect in effects if effect.target not in varying_targets]
        fixed_adds, fixed_deletes = self._changes(required, fixed)
        needs = acting | self._needs(literals)
        for case, fired in self._cases(required, rest, varying):
            asked = needs | self._needs(list(case.items())[len(required) :])
            try:
                adds, deletes = self._changes(case, fired)
            except Undefined:
                continue
            except OverflowError:
                self.escapes.append(Operator(action.step, asked, 0, 0))
                continue
            self._add(
                Operator(action.step, asked, adds | fixed_adds, deletes | fixed_deletes)
            )

    def _cases(
        self, case: Case, condition: Formula, effects: list[GroundEffect]
    ) -> Iterator[tuple[Case, list[GroundEffect]]]:
        """Each extension of the case that meets the condition and settles effects."""
        self._deadline.left()
        decide = partial(self._decide, case)
        condition = rewrite(condition, decide)
        if condition in (FALSE, UNKNOWN):
            return
        live = []
        for effect in effects:
            guard = rewrite(effect.guard, decide)
            if guard != FALSE:
                live.append(effect._replace(guard=guard))
        for variable in self._asked(condition, live):
            if variable not in case:
                break
        else:
            yield case, live
            return
        taken = any(case.get(rival) == TRUE for rival in self._rivals.get(variable, ()))
        for value in self._variables.values(variable):
            if not (taken and value == TRUE):
                yield from self._cases({**case, variable: value}, condition, live)

    def _asked(self, condition: Formula, effects: list[GroundEffect]) -> Iterator[Fact]:
        yield from variables_of(condition)
        for effect in effects:
            yield from variables_of(effect.guard)
        for effect in effects:
            yield from (fluent.ground({}) for fluent in fluents_in(effect.amount))
            reads_old_value = effect.is_numeric and effect.operator != "assign"
            if effect.guard == UNKNOWN or reads_old_value:
                yield effect.target

    def _decide(self, case: Case, leaf: Leaf) -> Formula:
        if isinstance(leaf, Literal):
            truth = case.get(leaf.fact)
            if not isinstance(truth, int):
                return leaf
            return truth if leaf.positive else TRUE - truth
        if not all(fluent in case for fluent in leaf.fluents):
            return leaf
        comparison = leaf.comparison
        try:
            left = calculate(comparison.left, {}, case.get)
            right = calculate(comparison.right, {}, case.get)
        except Undefined:
            return FALSE
        if left is None or right is None:
            return UNKNOWN
        if COMPARISONS[comparison.operator](left, right) == leaf.positive:
            return TRUE
        return FALSE

    def _changes(self, case: Case, effects: list[GroundEffect]) -> tuple[int, int]:
        """The adds and deletes of effects whose guards are settled.

        Raises `OverflowError` for an escape.
        """
        by_target = defaultdict(list)
        for effect in effects:
            by_target[effect.target].append(effect)
        adds = deletes = 0
        for target, group in by_target.items():
            values = self._variables.values(target)
            new = _new_value(case, target, group)
            if target in self._variables.counters and new not in values:
                raise OverflowError(form(*target))
            adds |= self._mask((target, new))
            if target in case:
                values = (case[target],)
            for old in values:
                if old != new:
                    deletes |= self._mask((target, old))
        return adds, deletes


def _new_value(case: Case, target: Fact, effects: list[GroundEffect]) -> Value:
    if effects[0].is_numeric:
        updates = []
        for effect in effects:
            amount = None
            if effect.guard == TRUE:
                amount = calculate(effect.amount, {}, case.get)
            updates.append((effect.operator, amount))
        return updated(lambda: case[target], updates)
    fired = {"add": FALSE, "delete": FALSE}
    for effect in effects:
        truth = TRUE if effect.guard == TRUE else UNKNOWN
        fired[effect.operator] = max(fired[effect.operator], truth)
    # The old truth is in the case whenever it matters, which is under an unknown guard.
    return after(int(case.get(target) or FALSE), fired["delete"], fired["add"])


def _split(formula: Formula) -> tuple[list[tuple[Fact, Value]], Formula]:
    """The values that the formula plainly requires, and the rest of it."""
    literals: list[tuple[Fact, Value]] = []
    rest = []
    for part in conjuncts_of(formula):
        if isinstance(part, Literal):
            literals.append((part.fact, TRUE if part.positive else FALSE))
        else:
            rest.append(part)
    return literals, junction(True, rest)
