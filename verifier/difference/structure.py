"""Names and the labelled links between them, which is all that a renaming sees."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from functools import cached_property

from planproof.verifier.pddl.conditions import (
    And,
    Compare,
    Condition,
    Exists,
    Fact,
    Forall,
    Or,
    Parameter,
    Signed,
    children,
    conjuncts,
    form,
    number_text,
)
from planproof.verifier.semantics.task import PlanningTask

Link = tuple[str, tuple[str, ...]]
"""The part of a file and a text with a NUL for each name in it; and those names."""
Renaming = dict[str, str]

_WORD = re.compile(r"[^\s()]+")
_FIRST_WORD = re.compile(r"(?<=\()[^\s()]+")


class Structure:
    def __init__(self, names: Iterable[str], links: Iterable[Link]) -> None:
        self.links = frozenset(links)
        inner = {name for _, args in self.links for name in args}
        self.names = list(dict.fromkeys([*names, *sorted(inner)]))

    def plus(self, links: Iterable[Link]) -> Structure:
        return Structure(self.names, self.links.union(links))

    @cached_property
    def links_of(self) -> Mapping[str, list[Link]]:
        found: dict[str, list[Link]] = defaultdict(list)
        for link in sorted(self.links):
            for name in dict.fromkeys(link[1]):
                found[name].append(link)
        return found


def renamed(link: Link, renaming: Mapping[str, str]) -> Link:
    label, args = link
    return label, tuple([renaming.get(name, name) for name in args])


def text_of(link: Link) -> str:
    """Without the word that says which part of the file it is from."""
    label, args = link
    pieces = label.partition(" ")[2].split("\0")
    return "".join(
        piece + name for piece, name in zip(pieces, (*args, ""), strict=True)
    )


def fact_link(part: str, fact: Fact, names: Container[str], around: str = "{}") -> Link:
    """A constant stays in the label, so that no renaming moves it."""
    words = ["\0" if word in names else word for word in fact[1:]]
    args = tuple([word for word in fact[1:] if word in names])
    return f"{part} {around.replace('{}', form(fact[0], *words))}", args


def text_link(part: str, text: str, names: Container[str], heads: bool = False) -> Link:
    """With `heads`, a word that opens a list may be one of the names too."""
    args = []

    def slot(word: re.Match[str]) -> str:
        is_head = text[word.start() - 1] == "("
        if word[0] not in names or (is_head and not heads):
            return word[0]
        args.append(word[0])
        return "\0"

    return f"{part} {_WORD.sub(slot, text)}", tuple(args)


def initial_structure(task: PlanningTask) -> Structure:
    """The objects with their types, the initial state and the timed literals."""
    problem = task.problem
    names = {
        name: kind
        for name, kind in problem.objects.items()
        if name not in task.domain.constants
    }
    links: list[Link] = [(f"type \0 - {kind}", (name,)) for name, kind in names.items()]
    links += [fact_link("init", fact, names) for fact in problem.init]
    for fluent, value in task.values.items():
        links.append(
            fact_link("init", fluent, names, f"(= {{}} {number_text(float(value))})")
        )
    links += [text_link("init", str(each), names) for each in problem.timed_literals]
    return Structure(names, links)


def goal_links(goal: Condition, names: Container[str]) -> list[Link]:
    return [text_link("goal", normal_text(part), names) for part in conjuncts(goal)]


def normal_text(signed: Signed, depth: int = 0) -> str:
    """The same for conditions that differ only in their variables' names and in where
    their negations stand."""
    condition, positive = signed
    parts = children(condition, positive)
    if isinstance(condition, Exists | Forall):
        head = "forall" if isinstance(condition, Forall) == positive else "exists"
        inner = depth + len(condition.variables)
        text = form(head, form(*condition.variables), normal_text(parts[0], inner))
        return numbered(text, condition.variables, "?_", depth)
    if len(parts) == 1:
        return normal_text(parts[0], depth)
    if parts or isinstance(condition, And | Or):
        head = "and" if isinstance(condition, And) == positive else "or"
        texts = [normal_text(part, depth) for part in parts]
        # In the order of their predicates, which no renaming of objects changes.
        return form(head, *sorted(texts, key=_FIRST_WORD.findall))
    if isinstance(condition, Compare) and ">" in condition.operator:
        condition = Compare(
            condition.operator.replace(">", "<"), condition.right, condition.left
        )
    if positive:
        return str(condition)
    return form("not", condition)


def numbered(
    text: str, variables: Iterable[Parameter], prefix: str, after: int = 0
) -> str:
    """With numbers for the variables' names."""
    names = {each.name: f"{prefix}{at}" for at, each in enumerate(variables, after + 1)}
    return _WORD.sub(lambda word: names.get(word[0], word[0]), text)
