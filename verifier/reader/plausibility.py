"""How unlike PDDL a way of nesting some tokens is, by its grammar and by its indentation."""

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
    *(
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
    ),
    *(
        "always",
        "sometime",
        "at-most-once",
        "sometime-after",
        "sometime-before",
        "hold-after",
        "hold-during",
    ),
}
_ACTIONS = (":action", ":durative-action")


class _List:
    __slots__ = ("at", "bound", "columns", "items", "token")

    def __init__(self, at: int, token: Token, bound: frozenset[str]) -> None:
        self.at, self.token, self.bound = at, token, bound
        self.items: list[tuple[int, str]] = []
        """The index and the word of each. A list's word is '(' and its head."""
        self.columns: set[int] = set()

    @property
    def head(self) -> str:
        return self.items[0][1] if self.items else ""


def oddities(tokens: list[Token], depth: int) -> list[tuple[int, float]]:
    """Each token at which something is odd, with a weight, in order. `depth` is how they should change it."""
    found: list[tuple[int, float]] = []
    top = _List(0, Token("(", 0, 0, -1, -1), frozenset())
    stack, closes = [top], depth < 0
    quantified: set[str] = set()
    variables: list[tuple[int, str]] = []
    for index, token in enumerate(tokens):
        word, inside = token.word, stack[-1]
        leads = index > 0 and tokens[index - 1].line != token.line
        if word == ")":
            if inside is top:
                found += [] if closes and index == len(tokens) - 1 else [(index, WRONG)]
                continue
            if leads and token.column not in (inside.token.column, inside.token.indent):
                found.append((index, UNTIDY))
            stack.pop()
            if _close(inside, stack[-1], found):
                stack[-1].bound |= {word for _, word in inside.items}
                quantified.update(
                    [word for _, word in inside.items]
                    if stack[-1].head[0] != ":"
                    else ()
                )
            continue
        if leads and word != "(" and word[0] != ":" and inside.head[:1].isalpha():
            found.append((index, UNUSUAL))
        if leads and token.column <= inside.token.indent:
            found.append((index, UNUSUAL))
        elif leads and token.column not in inside.columns:
            found.append((index, UNTIDY if inside.columns else UNTIDY / 3))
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
    found += [(index, WRONG) for index, word in variables if word in quantified]
    found += [
        (index, WRONG)
        for number, (index, word) in enumerate(top.items)
        if number or word[0] != "("
    ]
    return sorted(found)


def _close(inner: _List, outer: _List, found: list[tuple[int, float]]) -> bool:
    """Returns whether the list declares variables."""
    binds = bool(outer.items) and outer.items[-1][1] in (
        "forall",
        "exists",
        ":parameters",
    )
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
        for number, (index, word) in enumerate(items[1:]):
            if word[0] != ":("[number % 2] or word[:2] == "(:":
                yield index, WRONG
        if len(items) % 2 == 0 or items[0][1][0] in ":(":
            yield at, WRONG
        return
    for index, word in items:
        is_list = word[0] == "("
        if word.lstrip("(")[:1] == ":" and (is_list or head != ":requirements"):
            yield index, WRONG
        elif not is_list:
            if head in _LISTS_ONLY or word in _LISTS_ONLY or word in _BINARY:
                yield index, WRONG
            elif head in _BINARY and head != "=" and word[0].isalpha():
                yield index, UNUSUAL
            elif (
                word[0].isdigit()
                and head[0].isalpha()
                and head not in _MIXED
                and head not in _BINARY
            ):
                yield index, UNTIDY
        elif not _may_hold(head, word[1:], [word for _, word in items]):
            yield index, WRONG
    wanted = _PARTS.get(
        head, 2 if head in _BINARY or head in ("over", ":metric") else len(items)
    )
    if len(items) != wanted:
        yield items[wanted][0] if len(items) > wanted else at, WRONG
    elif (head in ("and", "or") and len(items) < 2) or (
        head == ":metric" and items[1][1][0] != "("
    ):
        yield at, UNTIDY


def _may_hold(head: str, inner: str, items: list[str]) -> bool:
    """Whether a list with this head and these items may have a list with the inner head among them."""
    if head == "at":
        return len(items) == 2 and (
            items[0] in ("start", "end") or items[0][0].isdigit()
        )
    if head in _BINARY:
        return inner not in _BINARY - {"/"} and inner not in _LISTS_ONLY
    return inner == "either" or head in _LISTS_ONLY or head in _MIXED
