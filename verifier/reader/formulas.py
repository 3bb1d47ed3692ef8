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
from planproof.verifier.pddl.domain import Signature
from planproof.verifier.pddl.effects import Change, Effect, ForEach, Update, When
from planproof.verifier.reader.outline import unsupported
from planproof.verifier.reader.scope import Scope, Variables
from planproof.verifier.reader.syntax import Node

if TYPE_CHECKING:
    from planproof.verifier.pddl.constraints import Preference
    from planproof.verifier.reader.habits import Role

_NUMBER = re.compile(r"[-+]?(\d++\.?\d*+|\.\d++)(e[-+]?\d++)?", re.ASCII)
_ARITHMETIC = ("+", "-", "*", "/")
_SMALL_POWERS = [[f"{power}{end}"] for power in range(2, 7) for end in ("", ".0")]
_BEYOND_ARITHMETIC = ("^", "pow", "sqrt", "exp", "log", "sin", "cos", "tan", "abs")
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
    "preference": (
        "a preference belongs in a goal, precondition or constraint, "
        "under only 'and' and 'forall'"
    ),
    "is-violated": "'is-violated' belongs in the metric",
}
_ONE_PART = "join several with (and ...)"


class Formulas:
    """A reader of formulas in one scope.

    Each method reads the item at an index of a list, so that a stray word has a
    position too.

    `words` have a value without being declared, as `?duration` has. `preferences` can
    be counted here.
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

    def with_word(self, word: Fluent) -> Formulas:
        return Formulas(self.scope, {**self._words, word.function: word})

    def condition(self, parent: Node, index: int, variables: Variables) -> Condition:
        try:
            node = self.source.list_at(parent, index, "a condition")
            condition = self._condition(node, variables)
        except InputError as error:
            advised = self.advised(parent, index, "condition")
            self.source.report(advised or error)
            if not advised:
                self._skim(parent, index, variables, self.condition)
            return And()
        self.source.mark(condition, parent, index)
        return condition

    def advised(self, parent: Node, index: int, role: Role) -> InputError | None:
        """For a refused item that follows a known habit, what to write instead."""
        from planproof.verifier.reader.habits import advice

        node = parent[index] if index < len(parent) else ""
        if isinstance(node, Node) and (found := advice(node, role, self.domain)):
            return self.source.error("syntax", found.message, node, fix=found.fix)
        return None

    def _skim(
        self,
        parent: Node,
        index: int,
        variables: Variables,
        read: Callable[[Node, int, Variables], object],
    ) -> None:
        """Look for more faults in a list with an unknown head, as a misspelt `and`."""
        node = parent[index] if index < len(parent) else ""
        if isinstance(node, str) or self._is_known(node.head):
            return
        meant = suggest(node.head, _KEYWORDS)
        for position, item in enumerate(node[1:], 1):
            if isinstance(item, str):
                if item[0] == "?":
                    self.scope.term(node, position, variables)
            elif item.head.startswith("?"):
                bound = {each.name: each for each in self.scope.parameters(item)}
                variables = {**variables, **bound}
            elif meant == "when" and position == 1:
                self.condition(node, position, variables)
            elif (
                item.head not in self.domain.functions and item.head not in _ARITHMETIC
            ):
                read(node, position, variables)

    def _is_known(self, head: str) -> bool:
        return (
            head in _KEYWORDS
            or head in self.domain.predicates
            or head in self.domain.functions
            or head in _UNSUPPORTED
            or head in _MISPLACED
        )

    def _condition(self, node: Node, variables: Variables) -> Condition:
        head = node.head
        if not node or head == "and":
            parts = [self.condition(node, i, variables) for i in range(1, len(node))]
            return And(tuple(parts))
        match head:
            case "or":
                self.scope.require(":disjunctive-preconditions", node)
                indices = range(1, len(node))
                return Or(tuple([self.condition(node, i, variables) for i in indices]))
            case "not":
                self.source.end_at(node, 2, _ONE_PART)
                part = self.condition(node, 1, variables)
                if not isinstance(part, Equals | Compare):
                    self.scope.require(":negative-preconditions", node)
                return Not(part)
            case "imply":
                self.scope.require(":disjunctive-preconditions", node)
                self.source.end_at(node, 3, _ONE_PART)
                antecedent = self.condition(node, 1, variables)
                return Imply(antecedent, self.condition(node, 2, variables))
            case "exists":
                self.scope.require(":existential-preconditions", node)
                bound, inner = self.quantified(node, variables)
                return Exists(bound, self.condition(node, 2, inner))
            case "forall":
                self.scope.require(":universal-preconditions", node)
                bound, inner = self.quantified(node, variables)
                return Forall(bound, self.condition(node, 2, inner))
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
        listed = self.source.list_at(node, 1, "a list of variables")
        bound = self.scope.parameters(listed)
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
        left = self.expression(node, 1, variables)
        right = self.expression(node, 2, variables)
        return Compare(node.head, left, right)

    def _is_term(self, item: Node | str) -> bool:
        if not isinstance(item, str) or item in self._words:
            return False
        if item in self.scope.objects:
            return True
        return item not in self.domain.functions and not _NUMBER.fullmatch(item)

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
        if not head:
            raise self.source.expected(what, node, 0, _ONE_PART)
        if head in _KEYWORDS or head in self.domain.functions:
            raise self.source.expected(what, node, 0)
        if meant := _keyword_meant(node, in_effect=what == "an effect"):
            message = f"'{head}' is not a keyword of PDDL"
            fix = f"did you mean '{meant}'?"
            raise self.source.error("unknown-keyword", message, node, 0, fix)
        raise self.scope.undeclared("predicate", head, self.domain.predicates, node, 0)

    def number(self, parent: Node, index: int) -> float:
        if (
            index < len(parent)
            and isinstance(word := parent[index], str)
            and _NUMBER.fullmatch(word)
        ):
            if math.isfinite(value := float(word)):
                return value
            message = "this number is too large"
            raise self.source.error("too-large", message, parent, index)
        raise self.source.expected("a number such as 2 or 0.5", parent, index)

    def expression(self, parent: Node, index: int, variables: Variables) -> Expression:
        item = parent[index] if index < len(parent) else ""
        if isinstance(item, str):
            if item in self._words:
                return self._words[item]
            if item == "#t":
                message = "'#t' belongs in a continuous effect"
                fix = "put it in a process, or in a durative action's effect with no 'at' around it"
                raise self.source.error("syntax", message, parent, index, fix)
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
        if item.head == "^" and item[2:] in _SMALL_POWERS:
            base = self.expression(item, 1, variables)
            return Arithmetic("*", (base,) * int(self.number(item, 2)))
        if item.head not in _ARITHMETIC:
            return self.fluent(parent, index, variables)
        if item.head in "-/":
            self.source.end_at(item, 3)
        # Reading an operand that is not there is what reports it as missing.
        fewest = 1 if item.head == "-" else 2
        indices = range(1, max(len(item), fewest + 1))
        operands = [self.expression(item, i, variables) for i in indices]
        return Arithmetic(item.head, tuple(operands))

    def fluent(self, parent: Node, index: int, variables: Variables) -> Fluent:
        item = parent[index] if index < len(parent) else ""
        if isinstance(item, str):
            name = item
            where = (parent, index)
        else:
            name = item.head
            where = (item, 0)
        if not name:
            raise self.source.expected("a function", parent, index)
        signature = self.domain.functions.get(name)
        if signature is None and name == "total-cost" and self.scope.in_domain:
            signature = Signature(name, ())
            self.scope.has_undeclared_cost = True
            message = "'total-cost' is not declared"
            fix = "add (total-cost) to :functions"
            self.source.warn("undeclared-cost", message, *where, fix)
        if signature is None:
            if name in _UNSUPPORTED:
                raise unsupported(self.source, _UNSUPPORTED[name], where[0])
            if name in _BEYOND_ARITHMETIC:
                what = f"'{name}' and other functions beyond + - * / and small whole powers"
                raise unsupported(self.source, what, where[0])
            if name in _MISPLACED:
                raise self.source.error("syntax", _MISPLACED[name], *where)
            raise self.scope.undeclared("function", name, self.domain.functions, *where)
        if isinstance(item, Node):
            fluent = Fluent(name, self.scope.arguments(item, signature, variables))
            self.source.mark(fluent, item)
            return fluent
        if signature.parameters:
            message = f"'{name}' needs arguments: {signature}"
            raise self.source.error("wrong-arity", message, *where)
        if name != "total-time":
            message = f"'{name}' lacks its parentheses"
            self.source.warn("bare-function", message, *where, f"write ({name})")
        return Fluent(name)

    def effects(
        self, parent: Node, index: int, variables: Variables, conditional: bool = False
    ) -> tuple[Effect, ...]:
        try:
            node = self.source.list_at(parent, index, "an effect")
            effects = self._effects(node, variables, conditional)
        except InputError as error:
            advised = self.advised(parent, index, "effect")
            self.source.report(advised or error)
            if not advised:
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
            effects: list[Effect] = []
            for index in range(1, len(node)):
                effects += self.effects(node, index, variables, conditional)
            return tuple(effects)
        if head == "forall":
            self.scope.require(":conditional-effects", node)
            bound, inner = self.quantified(node, variables)
            return (ForEach(bound, self.effects(node, 2, inner, conditional)),)
        if head == "when":
            self.scope.require(":conditional-effects", node)
            self.source.end_at(node, 3, _ONE_PART)
            if conditional:
                message = "a 'when' inside another is not standard PDDL"
                fix = "join the two conditions with 'and'"
                self.source.warn("nested-when", message, node, 0, fix)
            condition = self.condition(node, 1, variables)
            return (When(condition, self.effects(node, 2, variables, True)),)
        if head in _UPDATES and not self._is_atom(node):
            self.source.end_at(node, 3)
            fluent = self.fluent(node, 1, variables)
            if fluent.function == "total-cost":
                self.scope.require(":action-costs", node)
            else:
                self.scope.require(":numeric-fluents", node)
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


def _keyword_meant(node: Node, in_effect: bool) -> str | None:
    """The keyword that an unknown head may stand for. An atom would hold no lists."""
    if not any(isinstance(item, Node) for item in node):
        return None
    meant = "when" if node.head == "if" else suggest(node.head, _KEYWORDS)
    if in_effect:
        return meant
    if meant == "when":
        return "imply"
    if meant in _UPDATES:
        return None
    return meant
