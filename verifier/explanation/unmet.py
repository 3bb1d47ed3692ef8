"""Why a condition fails: the ground literals at fault, with witnesses and values."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from planproof.verifier.frozen import Record
from planproof.verifier.pddl.conditions import (
    Atom,
    Binding,
    Compare,
    Condition,
    Exists,
    Fact,
    Forall,
    Imply,
    Not,
    Or,
    children,
    conjuncts,
    fluents_in,
    number_text,
    substitute,
)
from planproof.verifier.semantics.arithmetic import Undefined, calculate
from planproof.verifier.semantics.state import FALSE, TRUE, UNKNOWN, State

if TYPE_CHECKING:
    from planproof.verifier.semantics.arithmetic import Number

_REASONS = 4
_REASON_DEPTH = 4
# Past this many variables there are too many tuples to list, and each is the same
# failure in another order.
_WITNESS_VARIABLES = 3


class Miss(Record):
    """A ground condition that is not as it should be: true if `wanted`, else false."""

    condition: Condition
    wanted: bool
    unknown: bool
    witness: Binding
    reasons: list[str]
    values: dict[str, float | None]

    @property
    def literal(self) -> Condition:
        if self.wanted:
            return self.condition
        return Not(self.condition)

    def __str__(self) -> str:
        return self._text

    @cached_property
    def _literal_text(self) -> str:
        return str(self.literal)

    @cached_property
    def _text(self) -> str:
        if self.unknown:
            text = f"{self.condition} is unknown"
        elif isinstance(self.condition, Compare):
            text = f"{self.literal} is false"
        elif self.wanted:
            text = f"{self.condition} is false"
        else:
            text = f"{self.condition} is true, and must not be"
        if self.witness:
            choices = [f"{name} = {value}" for name, value in self.witness.items()]
            text += f" (for {', '.join(choices)})"
        if self.reasons:
            text += f": {'; '.join(self.reasons)}"
        return text

    def to_json(self) -> dict[str, Any]:
        return {
            "literal": self._literal_text,
            "unknown": self.unknown,
            "witness": dict(self.witness),
            "values": dict(self.values),
        }


def plain(number: Number) -> float:
    """An exact number as JSON has it."""
    if number.denominator == 1:
        return int(number)
    return float(number)


def short_text(number: Number | float) -> str:
    """To nine decimals, for times and for what moves with time."""
    return number_text(round(float(number), 9))


def misses(
    state: State,
    condition: Condition,
    binding: Binding,
    positive: bool = True,
    witness: Binding | None = None,
    depth: int = 0,
) -> Iterator[Miss]:
    """Each part that keeps the condition, or its negation, from being true."""
    witness = witness or {}
    for part, sign in conjuncts(condition, positive):
        truth = state.truth(part, binding, sign)
        if truth == TRUE:
            continue
        if (
            isinstance(part, Exists | Forall)
            and isinstance(part, Forall) == sign
            and _listable(state, part)
        ):
            for inner in state.bindings(part.variables, binding):
                chosen = dict(witness)
                for variable in part.variables:
                    chosen[variable.name] = inner[variable.name]
                yield from misses(state, part.body, inner, sign, chosen, depth)
        elif isinstance(part, Imply) and state.truth(part.antecedent, binding) == TRUE:
            yield from misses(state, part.consequent, binding, sign, witness, depth)
        else:
            ground = substitute(part, binding)
            miss = Miss(ground, sign, truth == UNKNOWN, witness, [], {})
            if depth < _REASON_DEPTH:
                _add_reasons(state, miss, depth + 1)
            yield miss


def _listable(state: State, quantifier: Exists | Forall) -> bool:
    levels = state.task.join(quantifier).levels
    tuples = 1
    for level in levels:
        tuples *= len(state.task.members(level.variable.types))
    return len(levels) <= _WITNESS_VARIABLES and tuples <= 100_000


def _add_reasons(state: State, miss: Miss, depth: int) -> None:
    condition = miss.condition
    domain = state.task.domain
    inner: list[Iterator[Miss]] = []
    if isinstance(condition, Compare):
        _add_values(state, miss, condition)
    elif isinstance(condition, Exists) and miss.wanted and not miss.unknown:
        miss.reasons.append("no choice of objects satisfies it")
    elif isinstance(condition, Or | Imply):
        for part, sign in children(condition, miss.wanted):
            inner.append(misses(state, part, {}, sign, depth=depth))
    elif (
        isinstance(condition, Atom)
        and miss.wanted
        and not domain.cycles.get(condition.predicate)
    ):
        for parameters, body in domain.derived.get(condition.predicate, ()):
            pairs = zip(parameters, condition.args, strict=True)
            binding = {parameter.name: arg for parameter, arg in pairs}
            inner.append(misses(state, body, binding, depth=depth))
    for found in inner[:_REASONS]:
        if first := next(found, None):
            miss.reasons.append(str(first))
    if len(inner) > _REASONS:
        miss.reasons.append(f"and {len(inner) - _REASONS} more")


def _value_text(state: State, fluent: Fact, value: Number) -> str:
    if not state.task.domain.is_hybrid:
        return number_text(plain(value))
    text = short_text(value)
    for speed in state.ahead.get(fluent, ())[1:]:
        if abs(float(speed)) > 1e-20:
            return f"{text} and {'rising' if speed > 0 else 'falling'}"
    return text


def _add_values(state: State, miss: Miss, comparison: Compare) -> None:
    for fluent in dict.fromkeys(fluents_in(comparison.left, comparison.right)):
        miss.values[str(fluent)] = None
        try:
            value = state.value(fluent.ground({}))
        except Undefined as reason:
            miss.reasons.append(str(reason))
            continue
        if value is None:
            miss.reasons.append(f"the value of {fluent} is unknown")
        else:
            miss.values[str(fluent)] = plain(value)
            miss.reasons.append(
                f"{fluent} is {_value_text(state, fluent.ground({}), value)}"
            )
    if (
        None not in miss.values.values()
        and state.truth(comparison, {}, not miss.wanted) == FALSE
    ):
        try:
            for side in (comparison.left, comparison.right):
                calculate(side, {}, state.value)
        except Undefined as reason:
            miss.reasons.append(str(reason))
