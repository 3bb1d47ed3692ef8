"""Reading the plain facts and values that open `:init`, as sets.

They are nearly all of a large problem.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby
from operator import itemgetter

from planproof.verifier.pddl.conditions import Fact
from planproof.verifier.pddl.domain import Domain, Signature

_VALUE = r"\(\s*+=\s*+\(([^()?]++)\)\s*+(-?[0-9]++(?:\.[0-9]*+)?)\s*+\)"
_RUN = re.compile(
    r"\(\s*:init((?:\s*+\((?:[^()?]++|\s*+=\s*+\([^()?]++\)[^()?]++)\))++)"
)


class Bulk:
    """`span` is where the run lies in the code.

    Nothing here says what is wrong, only whether anything is.
    """

    def __init__(self, code: str) -> None:
        match = _RUN.search(code)
        self.span: tuple[int, int] | None = None
        text = ""
        if match:
            self.span = match.span(1)
            text = match[1]
        pieces = [text]
        if "=" in text:
            pieces = re.split(_VALUE, text)
        # The pieces come in threes: plain facts, a fluent, and its value.
        self._fluents = _split(pieces[1::3])
        self._numbers = list(map(float, pieces[2::3]))
        plain = "".join(pieces[::3])
        self._plain = "=" not in plain
        self.facts = _split(plain.replace("(", "").split(")")[:-1])
        self.values = dict(zip(self._fluents, self._numbers, strict=True))

    def is_sound(self, domain: Domain, objects: Mapping[str, str]) -> bool:
        basic = {
            name: each
            for name, each in domain.predicates.items()
            if name not in domain.derived
        }
        return (
            self._plain
            and list(map(self.values.get, self._fluents)) == self._numbers
            and all(map(math.isfinite, self._numbers))
            and _well_typed(self.facts, basic, domain, objects)
            and _well_typed(self._fluents, domain.functions, domain, objects)
        )


def _split(texts: Iterable[str]) -> list[Fact]:
    return list(map(tuple, map(str.split, texts)))


def _well_typed(
    facts: list[Fact],
    signatures: Mapping[str, Signature],
    domain: Domain,
    objects: Mapping[str, str],
) -> bool:
    if not all(facts):
        return False
    by_name: dict[str, list[Fact]] = defaultdict(list)
    for name, run in groupby(facts, itemgetter(0)):
        by_name[name] += run
    for name, group in by_name.items():
        signature = signatures.get(name)
        if not signature or set(map(len, group)) != {len(signature.parameters) + 1}:
            return False
        for column, parameter in enumerate(signature.parameters, 1):
            for type_name in set(map(objects.get, map(itemgetter(column), group))):
                if type_name is None or not domain.fits(type_name, parameter):
                    return False
    return True
