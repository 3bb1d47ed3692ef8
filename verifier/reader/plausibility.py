"""How unlike PDDL a nesting of tokens is, by its grammar and by its indentation."""

from __future__ import annotations

from collections.abc import Iterator

from planproof.verifier.reader.tokens import Token

WRONG, UNUSUAL, UNTIDY = 3.0, 1.0, 0.3

_PARTS = {
    "not": 1,
    "when": 2,
    "imply": 2,
    "forall": 2,
    "exists": 2,
    ":goal": 1,
    ":derived": 2,
}
"""These take so many lists, and no words."""
_LISTS_ONLY = {"and", "or", ":predicates", ":init", ":constraints", "define", *_PARTS}
_BINARY = {
    "=",
    "<",
    "<=",
    ">",
    ">=",
    "/",
    "assign",
    "increase",
    "decrease",
    "scale-up",
    "scale-down",
}
_MIXED = {
    "+",
    "-",
    "*",
    "at",
    "over",
    "preference",
    ":functions",
    ":metric",
    "within",
    "always-within",
    "always",
    "sometime",
    "at-most-once",
    "sometime-after",
    "sometime-before",
    "hold-after",
    "hold-during",
}
_ACTIONS = (":action", ":durative-action", ":process", ":event")
_BINDERS = ("forall", "exists", ":parameters")


class _List:
    __slots__ = ("at", "bound", "columns", "items", "token")

    def __init__(self, at: int, token: Token, bound: frozenset[str]) -> None:
        self.at = at
        self.token = token
        self.bound = bound
        self.items: list[tuple[int, str]] = []
        """The index and the word of each. A list's word is '(' and its head."""
        self.columns: set[int] = set()

    @property
    def head(self) -> str:
        if not self.items:
            return ""
        return self.items[0][1]


def oddities(tokens: list[Token], depth: int) -> list[tuple[int, float]]:
    """Each token at which something is odd, with a weight, in order.

    `depth` is how they should change it.
    """
    found: list[tuple[int, float]] = []
    top = _List(0, Token("(", 0, 0, -1, -1), frozenset())
    stack = [top]
    quantified: set[str] = set()
    variables: list[tuple[int, str]] = []
    for index, token in enumerate(tokens):
        word = token.word
        inside = stack[-1]
        starts_line = index > 0 and tokens[index - 1].line != token.line
        if word == ")":
            if inside is top:
                closes_file = depth < 0 and index == len(tokens) - 1
                if not closes_file:
                    found.append((index, WRONG))
                continue
            opening = inside.token
            if starts_line and token.column not in (opening.column, opening.indent):
                found.append((index, UNTIDY))
            stack.pop()
            outer = stack[-1]
            if _close(inside, outer, found):
                declared = {word for _, word in inside.items}
                outer.bound |= declared
                if outer.head[0] != ":":
                    quantified |= declared
            continue
        if starts_line:
            for weight in _layout_oddities(token, inside):
                found.append((index, weight))
        if inside.items:
            inside.columns.add(token.column)
        if word == "(":
            stack.append(_List(index, token, inside.bound))
        else:
            inside.items.append((index, word))
            if word[0] == "?" and word not in inside.bound and inside.head[0] != "?":
                variables.append((index, word))
    while len(stack) > 1:
        _close(stack.pop(), stack[-1], found)
    for index, word in variables:
        if word in quantified:
            found.append((index, WRONG))
    for number, (index, word) in enumerate(top.items):
        if number > 0 or word[0] != "(":
            found.append((index, WRONG))
    return sorted(found)


def _layout_oddities(token: Token, inside: _List) -> Iterator[float]:
    """What is odd about starting a line of the list with this token."""
    if token.word != "(" and token.word[0] != ":" and inside.head[:1].isalpha():
        yield UNUSUAL
    if token.column <= inside.token.indent:
        yield UNUSUAL
    elif not inside.columns:
        yield UNTIDY / 3
    elif token.column not in inside.columns:
        yield UNTIDY


def _close(inner: _List, outer: _List, found: list[tuple[int, float]]) -> bool:
    """Returns whether the list declares variables."""
    binds = bool(outer.items) and outer.items[-1][1] in _BINDERS
    if binds and inner.items and inner.head[0] != "?":
        found.append((inner.at, WRONG))
    elif not binds and inner.head[:1] in ("(", "?"):
        found.append((inner.at + 1, WRONG))
    elif inner.items:
        found += _misfits(inner.head, inner.items[1:], inner.at)
    elif not binds:
        found.append((inner.at, UNUSUAL))
    outer.items.append((inner.at, "(" + inner.head))
    return binds


def _misfits(
    head: str, items: list[tuple[int, str]], at: int
) -> Iterator[tuple[int, float]]:
    if head in _ACTIONS:
        yield from _action_misfits(items, at)
        return
    for index, word in items:
        is_list = word[0] == "("
        if word.lstrip("(")[:1] == ":" and (is_list or head != ":requirements"):
            yield index, WRONG
        elif not is_list:
            if weight := _word_oddity(head, word):
                yield index, weight
        elif not _may_hold(head, word[1:], items):
            yield index, WRONG
    wanted = _PARTS.get(head, len(items))
    if head in _BINARY or head in ("over", ":metric"):
        wanted = 2
    if len(items) > wanted:
        yield items[wanted][0], WRONG
    elif len(items) < wanted:
        yield at, WRONG
    elif (head in ("and", "or") and len(items) < 2) or (
        head == ":metric" and items[1][1][0] != "("
    ):
        yield at, UNTIDY


def _action_misfits(
    items: list[tuple[int, str]], at: int
) -> Iterator[tuple[int, float]]:
    """An action has a name, and then keywords and lists in turn."""
    for number, (index, word) in enumerate(items[1:]):
        expected = ":" if number % 2 == 0 else "("
        if word[0] != expected or word[:2] == "(:":
            yield index, WRONG
    if len(items) % 2 == 0 or items[0][1][0] in ":(":
        yield at, WRONG


def _word_oddity(head: str, word: str) -> float:
    """How odd the word is in a list with this head: 0 if not at all."""
    if head in _LISTS_ONLY or word in _LISTS_ONLY or word in _BINARY:
        return WRONG
    if head in _BINARY:
        if head != "=" and word[0].isalpha():
            return UNUSUAL
    elif word[0].isdigit() and head[0].isalpha() and head not in _MIXED:
        return UNTIDY
    return 0


def _may_hold(head: str, inner: str, items: list[tuple[int, str]]) -> bool:
    """Whether a list with this head and these items may hold one headed `inner`."""
    if head == "at":
        _, time = items[0]
        return len(items) == 2 and (time in ("start", "end") or time[0].isdigit())
    if head in _BINARY:
        return inner not in _BINARY - {"/"} and inner not in _LISTS_ONLY
    return inner == "either" or head in _LISTS_ONLY or head in _MIXED
