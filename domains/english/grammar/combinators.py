"""Parser combinators that return every way to read the words, so that ambiguity can be
seen.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, Generic, NamedTuple, TypeVar

T = TypeVar("T")
U = TypeVar("U")
V = TypeVar("V")
T_co = TypeVar("T_co", covariant=True)

MOST_PARSES = 64
MOST_WORK = 400_000
"""Words, summed over all the parses of all the rules."""


class TooAmbiguous(Exception):
    """One stretch of words has more than MOST_PARSES readings, or the whole takes over
    MOST_WORK.
    """


class Parse(NamedTuple, Generic[T_co]):
    value: T_co
    end: int
    strained: bool = False
    """Whether it leans on a construction that people only mean when nothing plainer
    fits.
    """


@dataclass
class Input:
    words: Sequence[str]
    furthest: int = 0
    """How many words the longest attempt got through."""
    work: int = 0
    memo: dict[tuple[object, int], list[Parse[Any]]] = field(default_factory=dict)


class Parser(Generic[T_co]):
    """`a | b` is either; `a + b` both, as a pair; `a >> b` and `a << b` both, keeping
    the one pointed at.
    """

    def __init__(self, run: Callable[[Input, int], Iterable[Parse[T_co]]]) -> None:
        self._run = run

    def __call__(self, text: Input, start: int) -> list[Parse[T_co]]:
        if (self, start) not in text.memo:
            parses = text.memo[self, start] = _plainest(self._run(text, start))
            text.work += sum(parse.end - start for parse in parses)
            if text.work > MOST_WORK:
                raise TooAmbiguous
        return text.memo[self, start]

    def __or__(self, other: "Parser[U]") -> "Parser[T_co | U]":
        return Parser(lambda text, start: [*self(text, start), *other(text, start)])

    def __add__(self, other: "Parser[U]") -> "Parser[tuple[T_co, U]]":
        return self.then(other, lambda first, second: (first, second))

    def __rshift__(self, other: "Parser[U]") -> "Parser[U]":
        return self.then(other, lambda _, second: second)

    def __lshift__(self, other: "Parser[object]") -> "Parser[T_co]":
        return self.then(other, lambda first, _: first)

    def then(self, other: "Parser[U]", join: Callable[[T_co, U], V]) -> "Parser[V]":
        def run(text: Input, start: int) -> Iterable[Parse[V]]:
            for first in self(text, start):
                for second in other(text, first.end):
                    strained = first.strained or second.strained
                    yield Parse(join(first.value, second.value), second.end, strained)

        return Parser(run)

    def expand(self, readings: Callable[[T_co], Iterable[U]]) -> "Parser[U]":
        """Turns each value into none, one or several."""

        def run(text: Input, start: int) -> Iterable[Parse[U]]:
            for parse in self(text, start):
                for value in readings(parse.value):
                    yield Parse(value, parse.end, parse.strained)

        return Parser(run)

    def map(self, change: Callable[[T_co], U]) -> "Parser[U]":
        return self.expand(lambda value: [change(value)])

    def means(self, value: U) -> "Parser[U]":
        return self.map(lambda _: value)

    def where(self, test: Callable[[T_co], object]) -> "Parser[T_co]":
        return self.expand(lambda value: [value] if test(value) else [])

    def otherwise(self, default: U) -> "Parser[T_co | U]":
        """Makes it optional."""
        return self | NOTHING.means(default)

    def strained(self) -> "Parser[T_co]":
        return Parser(
            lambda text, start: (Parse(p.value, p.end, True) for p in self(text, start))
        )

    def list_of(self, separator: "Parser[object]") -> "Parser[tuple[T_co, ...]]":
        """One or more."""
        more = separator >> self

        def run(text: Input, start: int) -> Iterable[Parse[tuple[T_co, ...]]]:
            found: list[Parse[tuple[T_co, ...]]] = [
                Parse((p.value,), p.end, p.strained) for p in self(text, start)
            ]
            while found:
                yield from found
                found = _plainest(
                    Parse(
                        (*so_far.value, p.value), p.end, so_far.strained or p.strained
                    )
                    for so_far in found
                    for p in more(text, so_far.end)
                )

        return Parser(run)

    def series(
        self: "Parser[tuple[T, ...]]", separator: "Parser[tuple[T, ...]]"
    ) -> "Parser[tuple[T, ...]]":
        """One or more in a row, with what the separators say between them."""
        more = separator.then(self, lambda between, following: between + following)
        rest = more.list_of(NOTHING).map(lambda parts: sum(parts, ())).otherwise(())
        return self.then(rest, lambda first, others: first + others)


NOTHING: Parser[None] = Parser(lambda _, start: [Parse(None, start)])


def later(parser: Callable[[], Parser[T]]) -> Parser[T]:
    """A rule that is defined further down, for recursion."""
    return Parser(lambda text, start: parser()(text, start))


def _plainest(parses: Iterable[Parse[T]]) -> list[Parse[T]]:
    distinct = list(dict.fromkeys(parses))
    plain_ends = {parse.end for parse in distinct if not parse.strained}
    kept = [
        parse for parse in distinct if not (parse.strained and parse.end in plain_ends)
    ]
    if len(kept) > MOST_PARSES * max(1, len({parse.end for parse in kept})):
        raise TooAmbiguous
    return kept


class Lexicon:
    """Makes the parsers that match words, and so knows every word that a grammar can
    account for.
    """

    def __init__(self) -> None:
        self.words: set[str] = set()

    def __call__(self, pattern: str) -> Parser[None]:
        """Matches a pattern such as `[please] (can|could) you | kindly`.

        Brackets do not nest.
        """
        return self.table({pattern: None})

    def table(self, meanings: dict[str, T]) -> Parser[T]:
        entries = []
        for pattern, meaning in meanings.items():
            entries += [(phrase, meaning) for phrase in _phrases(pattern)]
        return self.phrases(entries)

    def phrases(self, meanings: Iterable[tuple[tuple[str, ...], T]]) -> Parser[T]:
        entries: dict[tuple[str, ...], list[T]] = {}
        for phrase, meaning in meanings:
            entries.setdefault(phrase, []).append(meaning)
            self.words.update(phrase)
        lengths = sorted({len(phrase) for phrase in entries})

        def run(text: Input, start: int) -> Iterable[Parse[T]]:
            for length in lengths:
                end = start + length
                if end > len(text.words):
                    break
                for meaning in entries.get(tuple(text.words[start:end]), ()):
                    text.furthest = max(text.furthest, end)
                    yield Parse(meaning, end)

        return Parser(run)


def _phrases(pattern: str) -> Iterable[tuple[str, ...]]:
    for alternative in re.split(r"\|(?![^(\[]*[)\]])", pattern):
        slots = re.findall(r"\([^)]*\)|\[[^]]*\]|\S+", alternative)
        for choice in product(*map(_options, slots)):
            yield tuple(" ".join(choice).split())


def _options(slot: str) -> list[str]:
    """`(a|b)` is one of them, and `[a|b]` may also be nothing."""
    if slot.startswith("("):
        return slot[1:-1].split("|")
    if slot.startswith("["):
        return [*slot[1:-1].split("|"), ""]
    return [slot]
