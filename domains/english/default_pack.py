"""Which built-in pack an instruction is carried out with, where none is named."""

import re

from planproof.domains.english.grammar.new_nouns import said_nouns
from planproof.domains.english.grammar.tokens import tokenize
from planproof.domains.loader import load_pack

PLAIN, WITH_RELATIONS, WITH_FIXTURES = "tabletop", "arranging", "furniture"
_FIXTURE = re.compile(
    r"(^|[.,] |\b(and|then|please|you|first|to) )(open|shut|close(?! (to|by)))\b"
    r"|\b(turn|switch)\w* ((on|off)\b|.* (on|off)($| [.,]| and| then| please))"
    r"|\b(in|into|inside|top of|out of|from|pull|push|slide|out) (the|a|all|every)( \w+){0,2} drawers?\b"
    r"|\bdrawers? .*\b(open|closed|shut)\b"
)
_RELATION = re.compile(
    r"\b(next to|besides?|near|by(?! (color|size|their|its|one))|close (to|by)|alongside"
    r"|adjacent|against|(left|right)( hand)?( side)? of(?! the table)"
    r"|(its|s) (left|right|place|spot)|(closer|nearer) to"
    r"|front of|infront|behind|back of|between|inbetween|middle of|swo?a?p\w*|switch\w*"
    r"|exchange\w*|trades?|interchange|places|place of|where(?! (it|they))|lines?|lined"
    r"|rows?|align)\b"
)


def default_pack(instruction: str) -> str:
    """The smallest that will do, since a model is shown all of a pack's actions.

    The plain one will not for a relation, nor for a thing of unknown shape, whose top may be wide.
    """
    words = " ".join(tokenize(instruction))
    if _FIXTURE.search(words):
        return WITH_FIXTURES
    if _RELATION.search(words):
        return WITH_RELATIONS
    pack = load_pack(PLAIN)
    known = {term.singular for term in pack.nouns()}
    if all(noun.singular in known for noun in said_nouns(instruction, pack)):
        return PLAIN
    return WITH_RELATIONS
