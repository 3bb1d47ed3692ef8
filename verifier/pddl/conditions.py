"""Conditions and numeric expressions. `str()` of each is PDDL.

A term is a plain string: a variable if it starts with "?", otherwise an object's name.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from planproof.verifier.frozen import Record

Fact = tuple[str, ...]
"""A predicate or function and its objects: ("in", "red_can_1", "pink_tray")."""

Binding = Mapping[str, str]


def form(*parts: object) -> str:
    """The parts in parentheses: `form(*fact)` is a fact as PDDL."""
    return f"({' '.join(map(str, parts))})"


def number_text(value: float) -> str:
    """A number as PDDL has it: whole where it can be, and never with an exponent."""
    if value == int(value):
        return str(int(value))
    text = repr(float(value))
    if "e" not in text:
        return text
    from decimal import Decimal

    return format(Decimal(text), "f")


class Parameter(NamedTuple):
    """A variable and its type. Several types are an `either`."""

    name: str
    types: tuple[str, ...] = ("object",)

    @property
    def type(self) -> str:
        if len(self.types) == 1:
            return self.types[0]
        return form("either", *self.types)

    def __str__(self) -> str:
        return f"{self.name} - {self.type}"


def quantified(variables: Iterable[Parameter], text: str) -> str:
    """The text under one `forall` a variable, since an inner one may hide an outer."""
    for variable in reversed(list(variables)):
        text = form("forall", form(variable), text)
    return text


class Fluent(Record):
    function: str
    args: tuple[str, ...] = ()

    def ground(self, binding: Binding) -> Fact:
        return (self.function, *map(binding.get, self.args, self.args))

    def __str__(self) -> str:
        if self.function in ("?duration", "#t"):
            return self.function
        return form(self.function, *self.args)


class Arithmetic(Record):
    operator: str
    operands: tuple[Expression, ...]

    def __str__(self) -> str:
        return form(self.operator, *map(expression_text, self.operands))


Expression = float | Fluent | Arithmetic


def expression_text(expression: Expression) -> str:
    if isinstance(expression, Fluent | Arithmetic):
        return str(expression)
    return number_text(expression)


class Atom(Record):
    predicate: str
    args: tuple[str, ...] = ()

    def ground(self, binding: Binding) -> Fact:
        return (self.predicate, *map(binding.get, self.args, self.args))

    def __str__(self) -> str:
        return form(self.predicate, *self.args)


class Equals(Record):
    left: str
    right: str

    def __str__(self) -> str:
        return form("=", self.left, self.right)


class Compare(Record):
    operator: str
    left: Expression
    right: Expression

    def __str__(self) -> str:
        return form(
            self.operator, expression_text(self.left), expression_text(self.right)
        )


class Not(Record):
    part: Condition

    def __str__(self) -> str:
        return form("not", self.part)


class And(Record):
    parts: tuple[Condition, ...] = ()

    def __str__(self) -> str:
        return form("and", *self.parts)


class Or(Record):
    parts: tuple[Condition, ...] = ()

    def __str__(self) -> str:
        return form("or", *self.parts)


class Imply(Record):
    antecedent: Condition
    consequent: Condition

    def __str__(self) -> str:
        return form("imply", self.antecedent, self.consequent)


class Exists(Record):
    variables: tuple[Parameter, ...]
    body: Condition

    def __str__(self) -> str:
        return form("exists", form(*self.variables), self.body)


class Forall(Record):
    variables: tuple[Parameter, ...]
    body: Condition

    def __str__(self) -> str:
        return form("forall", form(*self.variables), self.body)


Condition = Atom | Equals | Compare | Not | And | Or | Imply | Exists | Forall

Signed = tuple[Condition, bool]
"""A condition (True) or its negation (False)."""


def children(condition: Condition, positive: bool = True) -> list[Signed]:
    """The conditions directly inside, each with its sign.

    That is the sign it has once negations are pushed inwards.
    """
    match condition:
        case And(parts) | Or(parts):
            return [(part, positive) for part in parts]
        case Not(part):
            return [(part, not positive)]
        case Imply(antecedent, consequent):
            return [(antecedent, not positive), (consequent, positive)]
        case Exists(_, body) | Forall(_, body):
            return [(body, positive)]
    return []


def conjuncts(condition: Condition, positive: bool = True) -> Iterator[Signed]:
    """Split a condition, or its negation, into the parts that must all hold."""
    conjunctions = (Not, And) if positive else (Not, Or, Imply)
    if isinstance(condition, conjunctions):
        for part, sign in children(condition, positive):
            yield from conjuncts(part, sign)
    else:
        yield condition, positive


def leaves(condition: Condition, positive: bool = True) -> Iterator[Signed]:
    """Every atom, equality and comparison, with its sign."""
    if isinstance(condition, Atom | Equals | Compare):
        yield condition, positive
    for part, sign in children(condition, positive):
        yield from leaves(part, sign)


def fluents_in(*expressions: Expression) -> Iterator[Fluent]:
    for expression in expressions:
        if isinstance(expression, Fluent):
            yield expression
        elif isinstance(expression, Arithmetic):
            yield from fluents_in(*expression.operands)


def _terms(leaf: Condition) -> list[str]:
    """The objects and variables in an atom, an equality or a comparison."""
    terms: list[str] = []
    match leaf:
        case Atom(_, args):
            terms += args
        case Equals(left, right):
            terms += (left, right)
        case Compare(_, first, second):
            for fluent in fluents_in(first, second):
                terms += fluent.args
    return terms


def free_variables(condition: Condition) -> set[str]:
    match condition:
        case Atom() | Equals() | Compare():
            return {term for term in _terms(condition) if term.startswith("?")}
        case Exists(variables, body) | Forall(variables, body):
            return free_variables(body) - {variable.name for variable in variables}
    free: set[str] = set()
    for part, _ in children(condition):
        free |= free_variables(part)
    return free


def substitute(condition: Condition, binding: Binding) -> Condition:
    """The condition with objects in place of its free variables."""
    match condition:
        case Atom(predicate):
            return Atom(predicate, condition.ground(binding)[1:])
        case Equals(left, right):
            return Equals(binding.get(left, left), binding.get(right, right))
        case Compare(operator, first, second):
            return Compare(
                operator, substitute_in(first, binding), substitute_in(second, binding)
            )
        case Not(part):
            return Not(substitute(part, binding))
        case And(parts) | Or(parts):
            return type(condition)(tuple([substitute(part, binding) for part in parts]))
        case Imply(antecedent, consequent):
            return Imply(
                substitute(antecedent, binding), substitute(consequent, binding)
            )
        case Exists(variables, body) | Forall(variables, body):
            outer = dict(binding)
            for variable in variables:
                outer.pop(variable.name, None)
            return type(condition)(variables, substitute(body, outer))


def substitute_in(expression: Expression, binding: Binding) -> Expression:
    match expression:
        case Fluent(function):
            return Fluent(function, expression.ground(binding)[1:])
        case Arithmetic(operator, operands):
            ground = [substitute_in(operand, binding) for operand in operands]
            return Arithmetic(operator, tuple(ground))
    return expression


def replaced_in(
    expression: Expression, words: Mapping[Fluent, Expression]
) -> Expression:
    """With expressions in place of words such as `?duration`."""
    if isinstance(expression, Arithmetic):
        operands = [replaced_in(operand, words) for operand in expression.operands]
        return Arithmetic(expression.operator, tuple(operands))
    if isinstance(expression, Fluent):
        return words.get(expression, expression)
    return expression


def named_objects(goal: Condition) -> frozenset[str]:
    """Every name in the goal.

    That includes constants such as colours, which are not in `problem.objects`.
    """
    terms: list[str] = []
    for leaf, _ in leaves(goal):
        terms += _terms(leaf)
    return frozenset(term for term in terms if not term.startswith("?"))
