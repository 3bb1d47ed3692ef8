"""A naive PDDL interpreter that shares only the syntax tree with the validator, to judge it independently."""

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

from planproof.verifier import (
    And,
    Atom,
    Compare,
    Condition,
    Domain,
    Equals,
    Exists,
    Expression,
    Fluent,
    Forall,
    Imply,
    Not,
    Or,
    Parameter,
    Problem,
    Step,
)  # fmt: skip
from planproof.verifier.pddl.effects import Change, Effect, ForEach, Update, When

COMPARE = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt}
SIGN = {"increase": 1, "decrease": -1}

Binding = Mapping[str, str]


class World:
    """No unknown facts, recursive rules or arithmetic."""

    def __init__(self, domain: Domain, problem: Problem) -> None:
        self.domain, self.types = domain, {**domain.constants, **problem.objects}
        self.facts, self.values = set(problem.init), dict(problem.values)

    def reaches(self, goal: Condition, steps: Iterable[Step]) -> bool:
        return all(map(self.apply, steps)) and self.holds(goal, {})

    def apply(self, step: Step) -> bool:
        action = self.domain.actions[step.action]
        binding = {parameter.name: name for parameter, name in zip(action.parameters, step.args, strict=True)}
        if binding not in self.bindings(action.parameters, {}) or not self.holds(
            action.precondition, binding
        ):
            return False
        effects = list(self.effects(action.effects, binding))
        self.facts -= {e.atom.ground(b) for e, b in effects if isinstance(e, Change) and not e.value}
        self.facts |= {e.atom.ground(b) for e, b in effects if isinstance(e, Change) and e.value}
        for effect, inner in effects:
            if isinstance(effect, Update):
                self.values[effect.fluent.ground(inner)] += SIGN[effect.operator] * self.value(
                    effect.amount, inner
                )
        return True

    def holds(self, condition: Condition, binding: Binding) -> bool:
        match condition:
            case Atom(predicate) if predicate in self.domain.derived:
                names = condition.ground(binding)[1:]
                return any(
                    self.holds(body, {p.name: name for p, name in zip(parameters, names, strict=True)})
                    for parameters, body in self.domain.derived[predicate]
                )
            case Atom():
                return condition.ground(binding) in self.facts
            case Equals(left, right):
                return binding.get(left, left) == binding.get(right, right)
            case Compare(sign, first, second):
                return bool(COMPARE[sign](self.value(first, binding), self.value(second, binding)))
            case Not(part):
                return not self.holds(part, binding)
            case Imply(premise, claim):
                return not self.holds(premise, binding) or self.holds(claim, binding)
            case And(parts) | Or(parts):
                return (all if isinstance(condition, And) else any)(self.holds(p, binding) for p in parts)
            case Forall(variables, body) | Exists(variables, body):
                truths = (self.holds(body, inner) for inner in self.bindings(variables, binding))
                return all(truths) if isinstance(condition, Forall) else any(truths)

    def value(self, expression: Expression, binding: Binding) -> float:
        return (
            self.values[expression.ground(binding)]
            if isinstance(expression, Fluent)
            else float(str(expression))
        )

    def bindings(self, variables: Sequence[Parameter], outer: Binding) -> list[Binding]:
        choices = [
            [(v.name, n) for n, kind in self.types.items() if self.domain.fits(kind, v)] for v in variables
        ]
        return [{**outer, **dict(pairs)} for pairs in product(*choices)]

    def effects(
        self, effects: Iterable[Effect], binding: Binding
    ) -> Iterator[tuple[Change | Update, Binding]]:
        for effect in effects:
            if isinstance(effect, ForEach):
                for inner in self.bindings(effect.variables, binding):
                    yield from self.effects(effect.effects, inner)
            elif not isinstance(effect, When):
                yield effect, binding
            elif self.holds(effect.condition, binding):
                yield from self.effects(effect.effects, binding)
