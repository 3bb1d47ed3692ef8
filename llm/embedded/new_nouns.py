"""Pick out the nouns that a pack lacks, by where they stand among the words that the reader knows.

An unknown word before a noun stays with it: `wooden cubes` must not come to mean all cubes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from planproof.domains import COLORS, Pack
from planproof.domains.english import plural, singular
from planproof.llm.embedded.tokens import tokenize
from planproof.llm.embedded.wording import MOST_WORDS, known_words

LONGEST = 4


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_DETERMINERS = _words("the a an all any each every both some another this these those my your our its their")
_OBJECT_STARTS = _DETERMINERS | _words("it them everything anything me us")
_QUALITIES = _words(
    "small little tiny medium big large huge smallest biggest largest smaller bigger larger left right"
    " leftmost rightmost middle other remaining empty matching same colored nearest closest farthest furthest"
    " tallest shortest one two three four five six seven eight nine ten several few many more of"
) | set(COLORS)
_PLACES = _words(
    "front rear corner corners edge edges row rows line lines circle sides area spot half floor ground"
    " surface counter scene picture image photo view way reach turn colors sizes shape shapes type types"
    " kinds category categories arm gripper piles groups pairs"
)
_OTHERS = _words(
    "near beside behind around across against toward towards through outside until unless before because when"
    " once than how why who whose here was were been being am had does did may might cannot no none nothing"
    " something somewhere anywhere elsewhere very quite really always instead either per via"
    " give push slide wipe hand pass grip hide show look tell put"
)
_NOUNS_TOO = _words("stick sticks pack packs container containers piece pieces top tops")
_INTO = _words("in into inside within fill empty")
_TOWARDS = _words("to from on onto out")
_VESSELS = _words("box bin basket crate bucket tub pot pan dish plate drawer bag carton container caddy tote")
_PREDICATES = _words("go goes belong belongs should must need needs are is")


@dataclass(frozen=True)
class NewNoun:
    singular: str
    plural: str
    holds: bool
    """Whether the instruction puts something in it."""


def new_nouns(instruction: str, pack: Pack) -> list[NewNoun]:
    """In the order of their first mention."""
    words = tokenize(instruction)[:MOST_WORDS]
    terms = {form for term in pack.nouns() for form in (term.singular, term.plural)}
    nouns: dict[str, NewNoun] = {}
    holder_ended = -1
    for start, end in _runs(words, known_words(pack), terms):
        phrase = words[max(start, end - LONGEST) : end]
        one = " ".join([*phrase[:-1], singular(phrase[-1])])
        lead = start - 1
        while lead >= 0 and words[lead] in _DETERMINERS | _QUALITIES and words[lead] not in _INTO:
            lead -= 1
        before, after = words[lead] if lead >= 0 else ".", words[end] if end < len(words) else "."
        # "In the box and the bin" lists containers; "in the box and the mugs in the bin" does not.
        listed = lead == holder_ended and before in ("and", "or") and after not in _INTO | _TOWARDS
        holds = before in _INTO or listed or (before in _TOWARDS and one.split()[-1] in _VESSELS)
        holder_ended = end if holds else -1
        said = " ".join(phrase)
        if one not in terms and said not in terms:
            earlier = nouns.get(one, NewNoun(one, plural(one), False))
            nouns[one] = NewNoun(one, earlier.plural if said == one else said, holds or earlier.holds)
    return [*nouns.values()]


def _runs(words: Sequence[str], known: frozenset[str], terms: set[str]) -> Iterator[tuple[int, int]]:
    """Where each run of words that could name a thing starts and ends."""
    closed = (known - terms) | _OBJECT_STARTS | _QUALITIES | _PLACES | _OTHERS
    padded = [*words, "."]

    def could_name(index: int) -> bool:
        word = padded[index]
        adverb = word.endswith("ly") and word not in ("jelly", "lolly", "dolly", "butterfly", "fly")
        plain = word.isalnum() and not word.isdigit() and len(word) <= 30 and not adverb
        # What stands right before "the" is a verb or a preposition.
        return plain and word not in closed and padded[index + 1] not in _OBJECT_STARTS

    end = 0
    for start in range(len(words)):
        if start < end or not could_name(start):
            continue
        end = start + 1
        while singular(padded[end - 1]) == padded[end - 1] or padded[end - 1] in ("sports", "glasses"):
            participle = len(padded[end]) > 6 and padded[end].endswith(("ing", "ed"))
            if participle or not (could_name(end) or padded[end] in _NOUNS_TOO):
                break
            end += 1
        opens = start == 0 or padded[start - 1] in (".", "then", "please", "you", "not")
        alone = end == start + 1 and padded[end] in _INTO | _TOWARDS | {"and", ",", "->"}
        if opens and not alone and padded[end] not in _PREDICATES:
            start += 1  # An instruction opens with its verb.
        if start < end:
            yield start, end
