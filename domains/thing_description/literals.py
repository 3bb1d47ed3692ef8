"""PDDL has no numbers or texts as arguments, so a pack made from a description has an
object for each.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from planproof.domains.pack import Pack
from planproof.verifier import Problem
from planproof.verifier.pddl.conditions import number_text

THING_FILE = "thing.json"
AMOUNT, VALUE, WHOLE, TEXT = "amount", "value", "whole", "text"
LITERAL = re.compile(r"n(?P<number>-?\d{1,15}(?:_\d{1,20})?)|t-[a-z0-9-]*")


def amount(number: float) -> str:
    """`n37`, `n-5`, `n0_25`."""
    return "n" + number_text(number).replace(".", "_")


@lru_cache(maxsize=32)
def thing_file(pack: Pack) -> Path | None:
    file = pack.domain_path.with_name(THING_FILE)
    return file if file.is_file() else None


def with_literals(pack: Pack, problem: Problem, words: Iterable[object]) -> Problem:
    """The problem with the numbers and texts that the words, such as steps, name.

    Any other pack's is left as it is.
    """
    if thing_file(pack) is None:
        return problem
    objects, facts, values = (
        dict(problem.objects),
        set(problem.init),
        dict(problem.values),
    )
    for name in re.findall(r"[^\s()\"']+", " ".join(map(str, words)).lower()):
        match = LITERAL.fullmatch(name)
        if match is None or name in objects or name in pack.domain.constants:
            continue
        if not match["number"] and TEXT in pack.domain.types:
            objects[name] = TEXT
        elif match["number"] and AMOUNT in pack.domain.types:
            objects[name], values[VALUE, name] = (
                AMOUNT,
                float(match["number"].replace("_", ".")),
            )
            if WHOLE in pack.domain.predicates and values[VALUE, name] % 1 == 0:
                facts.add((WHOLE, name))
    return replace(problem, objects=objects, init=frozenset(facts), values=values)
