"""Which built-in pack an instruction is carried out with, where none is named."""

import re

from planproof.domains.english.grammar.new_nouns import said_nouns
from planproof.domains.english.grammar.tokens import tokenize
from planproof.domains.loader import load_pack

PLAIN, WITH_RELATIONS = "tabletop", "arranging"
_RELATION = re.compile(
    r"\b(next to|besides?|near|by(?! (color|size|their|its|one))|close (to|by)|alongside"
    r"|adjacent|against|(left|right)( hand)?( side)? of(?! the table)"
    r"|(its|s) (left|right|place|spot)|(closer|nearer) to"
    r"|front of|infront|behind|back of|between|inbetween|middle of|swo?a?p\w*|switch\w*"
    r"|exchange\w*|trades?|interchange|places|place of|where(?! (it|they))|lines?|lined"
    r"|rows?|align)\b"
)


def default_pack(instruction: str) -> str:
    """The smaller one if it will do, since a model is shown all of a pack's actions.

    It will not for a relation, nor for a thing of unknown shape, whose top may be wide.
    """
    if _RELATION.search(" ".join(tokenize(instruction))):
        return WITH_RELATIONS
    pack = load_pack(PLAIN)
    known = {term.singular for term in pack.nouns()}
    if all(noun.singular in known for noun in said_nouns(instruction, pack)):
        return PLAIN
    return WITH_RELATIONS
