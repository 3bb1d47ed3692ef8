"""Conditions, numeric expressions and effects."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Set
from typing import TYPE_CHECKING

from planproof.verifier.finding import InputError, suggest
from planproof.verifier.pddl.conditions import (
    And,
    Arithmetic,
    Atom,
    Compare,
    Condition,
    Equals,
    Exists,
    Expression,
    Fluent,
    Forall,
    Imply,
    Not,
    Or,
    Parameter,
)
from planproof.verifier.pddl.effects import Change, Effect, ForEach, Update, When
from planproof.verifier.reader.outline import unsupported
from planproof.verifier.reader.scope import Scope, Variables
from planproof.verifier.reader.syntax import Node

if TYPE_CHECKING:
    from planproof.verifier.pddl.constraints import Preference

_NUMBER = re.compile(r"[-+]?(\d++\.?\d*+|\.\d++)(e[-+]?\d++)?", re.ASCII)
_COMPARISONS = ("<", "<=", "=", ">=", ">")
_UPDATES = ("assign", "increase", "decrease", "scale-up", "scale-down")
_KEYWORDS = {
    "and",
    "or",
    "not",
    "imply",
    "exists",
    "forall",
    "when",
    *_COMPARISONS,
    *_UPDATES,
}
_UNSUPPORTED = {
    "probabilistic": "probabilistic effects (PPDDL)",
    "oneof": "non-deterministic effects",
    "unknown": "uncertain initial states",
}
_MISPLACED = {
    "preference": "a preference belongs in a goal, precondition or constraint, under only 'and' and 'forall'",
    "is-violated": "'is-violated' belongs in the metric",
}
_ONE_PART = "join several with (and ...)"


class Formulas:
    """Each method reads the item at an index of a list, so that a stray word has a position too.

    `words` have a value without being declared, as `?duration` has. `preferences` can be counted here.
    """

    def __init__(
        self,
        scope: Scope,
        words: Mapping[str, Fluent] | None = None,
        preferences: Set[str] | None = None,
    ) -> None:
        self._words = words or {}
        self._preferences = preferences
        self.scope = scope
        self.source = scope.source
        self.domain = scope.domain

    def condition(self, parent: Node, index: int, variables: Variables) -> Condition:
        try:
            condition = self._condition(
                self.source.list_at(parent, index, "a condition"), variables
            )
        except InputError as error:
            self.source.report(error)
            self._skim(parent, index, variables, self.condition)
            return And()
        self.source.mark(condition, parent, index)
        return condition

    def _skim(
        self,
        parent: Node,
        index: int,
        variables: Variables,
        read: Callable[[Node, int, Variables], object],
    ) -> None:
        """Look for further faults inside a list whose head is unknown, such as a misspelt `and`."""
        node = parent[index] if index < len(parent) else ""
        if (
            isinstance(node, str)
            or node.head in _KEYWORDS
            or node.head in self.domain.predicates
        ):
            return
        if (
            node.head in _UNSUPPORTED
            or node.head in _MISPLACED
            or node.head in self.domain.functions
        ):
            return
        meant = suggest(node.head, _KEYWORDS)
        for position, item in enumerate(node[1:], 1):
            if isinstance(item, str):
                if item[0] == "?":
                    self.scope.term(node, position, variables)
            elif item.head.startswith("?"):
                variables = {
                    **variables,
                    **{each.name: each for each in self.scope.parameters(item)},
                }
            elif meant == "when" and position == 1:
                self.condition(node, position, variables)
            elif item.head not in self.domain.functions and item.head not in (
                "+",
                "-",
                "*",
                "/",
            ):
                read(node, position, variables)

    def _condition(self, node: Node, variables: Variables) -> Condition:
        head = node.head
        if not node or head == "and":
            return And(
                tuple([self.condition(node, i, variables) for i in range(1, len(node))])
            )
        match head:
            case "or":
                self.scope.require(":disjunctive-preconditions", node)
                return Or(
                    tuple(
                        [
                            self.condition(node, i, variables)
                            for i in range(1, len(node))
                        ]
                    )
                )
            case "not":
                self.source.end_at(node, 2, _ONE_PART)
                part = self.condition(node, 1, variables)
                if not isinstance(part, Equals | Compare):
                    self.scope.require(":negative-preconditions", node)
                return Not(part)
            case "imply":
                self.scope.require(":disjunctive-preconditions", node)
                self.source.end_at(node, 3, _ONE_PART)
                return Imply(
                    self.condition(node, 1, variables),
                    self.condition(node, 2, variables),
                )
            case "exists" | "forall":
                kind = "existential" if head == "exists" else "universal"
                self.scope.require(f":{kind}-preconditions", node)
                bound, inner = self.quantified(node, variables)
                return (Exists if head == "exists" else Forall)(
                    bound, self.condition(node, 2, inner)
                )
            case "<" | "<=" | "=" | ">=" | ">":
                return self._comparison(node, variables)
        return self.atom(node, variables, "a condition")

    def with_preferences(
        self, parent: Node, index: int, variables: Variables
    ) -> tuple[Condition, tuple[Preference[Condition], ...]]:
        """A goal or a precondition: its hard part and its preferences."""
        if not self.source.mentions_preferences:
            return self.condition(parent, index, variables), ()
        from planproof.verifier.reader.constraints import hard_part

        soft: list[Preference[Condition]] = []
        return hard_part(self, parent, index, variables, soft) or And(), tuple(soft)

    def quantified(
        self, node: Node, variables: Variables
    ) -> tuple[tuple[Parameter, ...], Variables]:
        bound = self.scope.parameters(
            self.source.list_at(node, 1, "a list of variables")
        )
        self.source.end_at(node, 3, _ONE_PART)
        return bound, {**variables, **{variable.name: variable for variable in bound}}

    def _comparison(self, node: Node, variables: Variables) -> Condition:
        self.source.end_at(node, 3)
        if node.head == "=" and len(node) == 3 and all(map(self._is_term, node[1:])):
            self.scope.require(":equality", node)
            return Equals(
                self.scope.term(node, 1, variables), self.scope.term(node, 2, variables)
            )
        self.scope.require(":numeric-fluents", node)
        return Compare(
            node.head,
            self.expression(node, 1, variables),
            self.expression(node, 2, variables),
        )

    def _is_term(self, item: Node | str) -> bool:
        return (
            isinstance(item, str)
            and item not in self._words
            and (
                item in self.scope.objects
                or not (item in self.domain.functions or _NUMBER.fullmatch(item))
            )
        )

    def atom(self, node: Node, variables: Variables, what: str) -> Atom:
        head = node.head
        if signature := self.domain.predicates.get(head):
            atom = Atom(head, self.scope.arguments(node, signature, variables))
            self.source.mark(atom, node)
            return atom
        if head in _UNSUPPORTED:
            raise unsupported(self.source, _UNSUPPORTED[head], node)
        if head in _MISPLACED:
            raise self.source.error("syntax", _MISPLACED[head], node, 0)
        if head.startswith(":"):
            raise self.source.expected(what, node, 0, "a ')' is missing before it")
        if not head or head in _KEYWORDS or head in self.domain.functions:
            raise self.source.expected(what, node, 0, None if head else _ONE_PART)
        if any(isinstance(item, Node) for item in node):
            meant = "when" if head == "if" else suggest(head, _KEYWORDS)
            if meant == "when" and what != "an effect":
                meant = "imply"
            if meant and not (meant in _UPDATES and what != "an effect"):
                message = f"'{head}' is not a keyword of PDDL"
                raise self.source.error(
                    "unknown-keyword", message, node, 0, f"did you mean '{meant}'?"
                )
        raise self.scope.undeclared("predicate", head, self.domain.predicates, node, 0)

    def number(self, parent: Node, index: int) -> float:
        if (
            index < len(parent)
            and isinstance(word := parent[index], str)
            and _NUMBER.fullmatch(word)
        ):
            if math.isfinite(value := float(word)):
                return value
            raise self.source.error(
                "too-large", "this number is too large", parent, index
            )
        raise self.source.expected("a number such as 2 or 0.5", parent, index)

    def expression(self, parent: Node, index: int, variables: Variables) -> Expression:
        item = parent[index] if index < len(parent) else ""
        if isinstance(item, str):
            if item in self._words:
                return self._words[item]
            if item == "#t":
                raise unsupported(self.source, "continuous effects", parent)
            if item[:1].isalpha():
                return self.fluent(parent, index, variables)
            return self.number(parent, index)
        if item.head == "is-violated" and self._preferences is not None:
            name = self.source.name_at(item, 1, "a preference's name")
            self.source.end_at(item, 2)
            if name not in self._preferences:
                raise self.scope.undeclared(
                    "preference", name, self._preferences, item, 1
                )
            return Fluent(item.head, (name,))
        if item.head not in ("+", "-", "*", "/"):
            return self.fluent(parent, index, variables)
        if item.head in "-/":
            self.source.end_at(item, 3)
        count = max(len(item), 2 if item.head == "-" else 3)
        return Arithmetic(
            item.head,
            tuple([self.expression(item, i, variables) for i in range(1, count)]),
        )

    def fluent(self, parent: Node, index: int, variables: Variables) -> Fluent:
        item = parent[index] if index < len(parent) else ""
        name = item if isinstance(item, str) else item.head
        if not name:
            raise self.source.expected("a function", parent, index)
        where = (parent, index) if isinstance(item, str) else (item, 0)
        signature = self.domain.functions.get(name)
        if signature is None:
            if name in _UNSUPPORTED:
                raise unsupported(self.source, _UNSUPPORTED[name], where[0])
            if name in _MISPLACED:
                raise self.source.error("syntax", _MISPLACED[name], *where)
            raise self.scope.undeclared("function", name, self.domain.functions, *where)
        if isinstance(item, Node):
            fluent = Fluent(name, self.scope.arguments(item, signature, variables))
            self.source.mark(fluent, item)
            return fluent
        if signature.parameters:
            raise self.source.error(
                "wrong-arity", f"'{name}' needs arguments: {signature}", *where
            )
        if name != "total-time":
            self.source.warn(
                "bare-function",
                f"'{name}' lacks its parentheses",
                *where,
                f"write ({name})",
            )
        return Fluent(name)

    def effects(
        self, parent: Node, index: int, variables: Variables, conditional: bool = False
    ) -> tuple[Effect, ...]:
        try:
            effects = self._effects(
                self.source.list_at(parent, index, "an effect"), variables, conditional
            )
        except InputError as error:
            self.source.report(error)
            self._skim(parent, index, variables, self.effects)
            return ()
        for effect in effects:
            self.source.mark(effect, parent, index)
        return effects

    def _effects(
        self, node: Node, variables: Variables, conditional: bool
    ) -> tuple[Effect, ...]:
        head = node.head
        if not node or head == "and":
            parts = [
                self.effects(node, i, variables, conditional)
                for i in range(1, len(node))
            ]
            return tuple(effect for part in parts for effect in part)
        if head == "forall":
            self.scope.require(":conditional-effects", node)
            bound, inner = self.quantified(node, variables)
            return (ForEach(bound, self.effects(node, 2, inner, conditional)),)
        if head == "when":
            self.scope.require(":conditional-effects", node)
            self.source.end_at(node, 3, _ONE_PART)
            if conditional:
                fix = "join the two conditions with 'and'"
                self.source.warn(
                    "nested-when",
                    "a 'when' inside another is not standard PDDL",
                    node,
                    0,
                    fix,
                )
            return (
                When(
                    self.condition(node, 1, variables),
                    self.effects(node, 2, variables, True),
                ),
            )
        if head in _UPDATES and not self._is_atom(node):
            self.source.end_at(node, 3)
            fluent = self.fluent(node, 1, variables)
            self.scope.require(
                ":action-costs"
                if fluent.function == "total-cost"
                else ":numeric-fluents",
                node,
            )
            return (Update(head, fluent, self.expression(node, 2, variables)),)
        if head == "not":
            self.source.end_at(node, 2, "negate each atom by itself")
            node = self.source.list_at(node, 1, "an atom")
        return (Change(self.basic_atom(node, variables, "an effect"), head != "not"),)

    def _is_atom(self, node: Node) -> bool:
        """A domain may call a predicate `assign`."""
        return node.head in self.domain.predicates and all(
            isinstance(item, str) for item in node
        )

    def basic_atom(self, node: Node, variables: Variables, what: str) -> Atom:
        """An atom that can be set, by an effect or in the initial state."""
        atom = self.atom(node, variables, what)
        if atom.predicate in self.domain.derived:
            message = (
                f"'{atom.predicate}' is derived from other facts, so it cannot be set"
            )
            raise self.source.error("derived-set", message, node, 0, "remove it")
        return atom
