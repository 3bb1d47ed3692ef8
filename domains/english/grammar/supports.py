"""Which nouns an instruction says that something is on or in: `the cup on the book`."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass

from planproof.domains.english.grammar.parser import readings
from planproof.domains.english.grammar.syntax import Place, Refusal, Restriction
from planproof.domains.pack import Pack


def said_supports(instruction: str, pack: Pack) -> set[str]:
    """Their categories. One that some reading takes for a destination is not among
    them."""
    try:
        by_reading = [set(_supports(each)) for each in readings(instruction, pack)]
    except Refusal:
        return set()
    return set.intersection(*by_reading)


def _supports(node: object) -> Iterator[str]:
    match node:
        case Restriction(Place(relation, things, way), negated=False):
            if relation in ("in", "on") or way == "within":
                for phrase in things:
                    for kind in phrase.kinds:
                        yield from kind.noun.categories
        case tuple():
            for part in node:
                yield from _supports(part)
        case _ if is_dataclass(node):
            for field in fields(node):
                yield from _supports(getattr(node, field.name))
