"""What people and models write in place of PDDL, and what they should write.

The reader asks here only after it has refused a list.
"""

from collections.abc import Container, Sequence
from typing import Literal, NamedTuple

from planproof.verifier.pddl.conditions import form
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.reader.syntax import Node

Role = Literal["condition", "effect", "fact", "expression"]
Item = Node | str

_SPELLINGS = {
    "==": "=",
    "=<": "<=",
    "≤": "<=",
    "≥": ">=",
    "&&": "and",
    "&": "and",
    "||": "or",
    "|": "or",
    "!": "not",
    ":=": "assign",
    "+=": "increase",
    "-=": "decrease",
    "*=": "scale-up",
}
_UNEQUAL = ("!=", "<>", "≠", "~=", "/=")
_COMPARISONS = ("=", "<", "<=", ">", ">=")
_UPDATE_BY = {"+": "increase", "-": "decrease", "*": "scale-up", "/": "scale-down"}
_UPDATES = ("assign", *_UPDATE_BY.values())
_LOOSEST_FIRST = (
    ("or",),
    ("and",),
    (*_UPDATES, *_COMPARISONS, *_UNEQUAL),
    ("+", "-"),
    ("*", "/"),
)
_OPERATORS = {operator for level in _LOOSEST_FIRST for operator in level}
_CONNECTIVES = {
    "condition": ("and", "or", "not", "imply", "exists", "forall"),
    "effect": ("and", "forall", "when"),
    "fact": ("and",),
}
"""What is wrong inside one of these has had its own advice."""
_INFIX = "PDDL puts an operator before its operands"


class Advice(NamedTuple):
    message: str
    fix: str


def advice(node: Node, role: Role, domain: Domain) -> Advice | None:
    """For a list that cannot be read in this role. A `write` fix replaces the list."""
    if node.head in _CONNECTIVES.get(role, ()) or node.head in domain.predicates:
        return None
    prefixed = _prefixed(node)
    if misuse := _misuse(prefixed, role, domain.functions):
        return misuse
    if prefixed == node:
        return None
    message = _INFIX
    if node.head in _UNEQUAL or node.head in _SPELLINGS:
        message = f"PDDL has no '{node.head}'"
    for item in node[1:]:
        if item in _UNEQUAL:
            message = f"PDDL has no '{item}'"
    return Advice(message, f"write {_text(prefixed)}")


def _misuse(node: Node, role: Role, functions: Container[str]) -> Advice | None:
    head, parts = node.head, node[1:]
    if head in functions and role != "expression" and parts and _is_value(parts[-1]):
        operator = "assign" if role == "effect" else "="
        message = f"'{head}' is a function, and its value is not an argument"
        return _write(message, operator, Node(node[:-1]), parts[-1])
    if role == "effect":
        return _in_effect(node, functions)
    if role == "fact":
        return _in_init(node, functions)
    if role != "condition":
        return None
    if head == "when" and len(parts) == 2:
        return _write("'when' belongs in an effect", "imply", *parts)
    if head in _UPDATES:
        fix = "move it to :effect, or compare with one of = < <= > >="
        return Advice(f"'{head}' is an effect, not a condition", fix)
    if head in functions:
        fix = f"compare it, as in (> {_text(node)} 0)"
        return Advice(f"'{head}' is a function, so it is neither true nor false", fix)
    return None


def _in_effect(node: Node, functions: Container[str]) -> Advice | None:
    head, parts = node.head, node[1:]
    if len(parts) == 2 and _is_fluent(parts[0], functions):
        if head == "=":
            return _write("'=' compares, and changes nothing", *_update(*parts))
        if head in _UPDATE_BY:
            message = f"'{head}' computes, and changes nothing"
            return _write(message, _UPDATE_BY[head], *parts)
    if head == "imply" and len(parts) == 2:
        return _write("'imply' belongs in a condition", "when", *parts)
    if head == "or":
        fix = "write an action for each outcome, or (when CONDITION EFFECT) for each"
        return Advice("an effect cannot be a choice: 'or' belongs in a condition", fix)
    if head == "exists":
        fix = "make the variable a parameter, or use 'forall' to change them all"
        return Advice("an effect must say which object it changes", fix)
    if head in _COMPARISONS:
        fix = "move it to :precondition, or put the effect under 'when'"
        return Advice(f"'{head}' compares, and changes nothing", fix)
    if head == "not" and len(parts) == 1 and isinstance(parts[0], Node):
        inner = parts[0]
        if inner.head in ("and", "or"):
            negated = [Node(["not", part]) for part in inner[1:]]
            return _write("an effect negates each atom by itself", "and", *negated)
    if head in functions:
        fix = f"give it a value, as in (assign {_text(node)} 1)"
        return Advice(f"'{head}' is a function, so it is neither true nor false", fix)
    return None


def _in_init(node: Node, functions: Container[str]) -> Advice | None:
    head, parts = node.head, node[1:]
    message = "a value in :init is written (= (FUNCTION ...) NUMBER)"
    if head == "assign" and len(parts) == 2:
        return _write(message, "=", *parts)
    if head == "=" and len(parts) == 1 and isinstance(parts[0], Node):
        parts = list(parts[0])
    if head == "=" and len(parts) > 1 and _is_number(parts[-1]):
        if isinstance(parts[0], str) and parts[0] in functions:
            return _write(message, "=", Node(parts[:-1]), parts[-1])
        return None
    if head in functions:
        return Advice(message, f"give it a value, as in (= {_text(node)} 0)")
    if head in ("forall", "exists", "or", "when", "imply"):
        return Advice(f":init cannot hold '{head}'", "list each fact that is true")
    return None


def _update(fluent: Item, value: Item) -> tuple[Item, ...]:
    """`f = f + 1` is an increase."""
    if isinstance(value, Node) and value.head in _UPDATE_BY and value[1:-1] == [fluent]:
        return _UPDATE_BY[value.head], fluent, value[2]
    return "assign", fluent, value


def _prefixed(node: Node) -> Node:
    """The same list with every operator first, and spelt as PDDL does."""
    items: list[Item] = []
    for item in node:
        if isinstance(item, Node):
            items.append(_prefixed(item))
        else:
            items.append(_SPELLINGS.get(item, item))
    if not items or (node.head.startswith("?") and items[-2:-1] == ["-"]):
        return node  # A list of typed variables.
    head = items[0]
    if head in (*_UPDATES, *_COMPARISONS) and len(items) > 3:
        right = _by_precedence(items[2:])
        if any(_is_operator(item) for item in items[3:]) and not _is_operator(items[2]):
            return Node([head, items[1], right])
    if _is_operator(head):
        return _applied(str(head), items[1:])
    if not any(map(_is_operator, items[1:-1])):
        return Node(items)
    whole = _by_precedence(items)
    return whole if isinstance(whole, Node) else Node(items)


def _by_precedence(items: Sequence[Item]) -> Item:
    if len(items) == 1:
        return items[0]
    for level in _LOOSEST_FIRST:
        for index in range(len(items) - 2, 0, -1):
            if items[index] in level:
                left = _by_precedence(items[:index])
                right = _by_precedence(items[index + 1 :])
                return _applied(str(items[index]), [left, right])
    return Node(items)


def _applied(operator: str, operands: Sequence[Item]) -> Node:
    if operator in _UNEQUAL:
        return Node(["not", Node(["=", *operands])])
    return Node([operator, *operands])


def _is_operator(item: Item) -> bool:
    return isinstance(item, str) and item in _OPERATORS


def _is_fluent(item: Item, functions: Container[str]) -> bool:
    return (item.head if isinstance(item, Node) else item) in functions


def _is_value(item: Item) -> bool:
    return isinstance(item, Node) or _is_number(item)


def _is_number(item: Item) -> bool:
    return isinstance(item, str) and item.lstrip("+-").replace(".", "", 1).isdecimal()


def _write(message: str, *items: Item) -> Advice:
    return Advice(message, f"write {_text(Node(items))}")


def _text(item: Item) -> str:
    if isinstance(item, str):
        return item
    return form(*map(_text, item))
