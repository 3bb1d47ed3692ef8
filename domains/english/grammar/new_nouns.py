"""Pick out an instruction's nouns, by where they stand among the words that the reader
knows.

An unknown word before a noun stays with it: `wooden cubes` must not come to mean all
cubes.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from planproof.domains.category import COLORS
from planproof.domains.english.grammar.parser import MOST_WORDS, known_words
from planproof.domains.english.grammar.tokens import tokenize
from planproof.domains.pack import Pack
from planproof.domains.words import plural, singular

LONGEST = 5


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_DETERMINERS = _words(
    "the a an all any each every both some another this "
    "these those my your our its their"
)
_OBJECT_STARTS = _DETERMINERS | _words("it them everything anything me us")
_QUALITIES = _words(
    "small little tiny medium big large huge smallest biggest "
    "largest smaller bigger larger left right"
    " leftmost rightmost middle other remaining empty matching same"
    " colored nearest closest farthest furthest"
    " tallest shortest one two three four five six seven eight"
    " nine ten several few many more of"
) | set(COLORS)
_PLACES = _words(
    "front rear corner corners edge edges row rows line lines "
    "circle sides area spot half floor ground"
    " surface counter scene picture image photo view way reach"
    " turn colors sizes shape shapes type types"
    " kinds category categories arm gripper piles groups pairs"
)
_OTHERS = _words(
    "near beside behind around across against toward towards through "
    "outside until unless before because when"
    " once than how why who whose here was were been being am had"
    " does did may might cannot no none nothing"
    " something somewhere anywhere elsewhere very quite"
    " really always instead either per via"
    " give push slide wipe hand pass grip hide show look tell put"
)
_NOUNS_TOO = _words(
    "stick sticks pack packs container containers piece pieces top tops stand"
)
_ALSO_THINGS = _words("drawer shelf compartment")
"""The grammar has them in `the top drawer of the cabinet`."""
_INTO = _words("in into inside within fill empty")
_TOWARDS = _words("to from on onto out")
_AFTER_A_NAME = _INTO | _TOWARDS | {"and", ","}
_NOUNS_IN_LY = _words("jelly lolly dolly butterfly fly")
_NOUNS_IN_ING = _words(
    "pudding dressing seasoning topping frosting stuffing dumpling"
    " bearing bushing coupling housing fitting earring"
)
_VESSELS = _words(
    "box bin basket crate bucket tub pot pan dish plate "
    "drawer bag carton container caddy tote"
)
_BESIDE = _words("top atop upon under beneath below")
_BY = _words(
    "beside near by behind between alongside against front where layer drawer shelf"
)
_BEFORE_TO = _words("next close closest nearest closer nearer farthest away adjacent")
_RECEIVES = _words("contain contains hold holds gets takes")
_PREDICATES = _words("go goes belong belongs should must need needs are is")


@dataclass(frozen=True)
class SaidNoun:
    singular: str
    plural: str
    holds: bool
    """Whether the instruction puts something in it."""
    is_moved: bool
    """Whether it is never a place that something goes to or comes from."""


def said_nouns(instruction: str, pack: Pack) -> list[SaidNoun]:
    """The pack's own and new ones, in the order of their first mention."""
    words = tokenize(instruction)[:MOST_WORDS]
    singulars = {}
    for term in pack.nouns():
        singulars[term.plural] = singulars[term.singular] = term.singular
    runs = _runs(
        words, known_words(pack), set(singulars), _hyphenated(instruction, pack)
    )
    nouns: dict[str, SaidNoun] = {}
    holder_ended = place_ended = landmark_ended = -1
    subjects: set[str] = set()
    for start, end in runs:
        phrase = words[max(start, end - LONGEST) : end]
        said = " ".join(phrase)
        one = singulars.get(said) or _singular_of(phrase)
        lead = _before_modifiers(words, start)
        before, after = _word_at(words, lead), _word_at(words, end)
        # "In the box and the bin" lists containers; "in the box and the mugs in the
        # bin" does not.
        is_listed = before in ("and", "or") and after not in _INTO | _TOWARDS
        holds = (
            before in _INTO
            or (before in _TOWARDS and one.split()[-1] in _VESSELS)
            or (is_listed and lead == holder_ended)
        )
        is_place = (
            holds
            or before in _TOWARDS | _BESIDE
            or after in _RECEIVES
            or (is_listed and lead == place_ended)
        )
        is_landmark = _is_landmark(words, lead) or (
            before == "and" and lead == landmark_ended
        )
        landmark_ended = end if is_landmark and before == "between" else -1
        if is_landmark:
            holds = is_place = False
        else:
            subjects.add(one)
        holder_ended = end if holds else -1
        place_ended = end if is_place else -1
        earlier = nouns.get(one, SaidNoun(one, plural(one), False, True))
        many = earlier.plural if said == one else said
        nouns[one] = SaidNoun(
            one, many, holds or earlier.holds, earlier.is_moved and not is_place
        )
    # What is only ever a landmark may be a container or an item, as its shape has it.
    return [
        replace(noun, is_moved=noun.is_moved and one in subjects)
        for one, noun in nouns.items()
    ]


def _is_landmark(words: Sequence[str], lead: int) -> bool:
    """`lead` is where the word before the noun and its adjectives is."""
    before = _word_at(words, lead)
    following = words[lead + 1 : lead + 3]
    if before in ("to", "from"):
        is_to_a_side = following[:1] == ("the",) and following[-1] in ("left", "right")
        return _word_at(words, lead - 1) in _BEFORE_TO or is_to_a_side
    return before in _BY


def _before_modifiers(words: Sequence[str], start: int) -> int:
    """Where the word before a noun's determiners and adjectives is, or else -1."""
    modifiers = (_DETERMINERS | _QUALITIES) - _INTO
    index = start - 1
    while index >= 0 and words[index] in modifiers:
        index -= 1
    return index


def _word_at(words: Sequence[str], index: int) -> str:
    """A full stop, beyond either end."""
    if 0 <= index < len(words):
        return words[index]
    return "."


def _singular_of(phrase: Sequence[str]) -> str:
    """`boxes of crackers` has its number on the word before `of`."""
    head = phrase.index("of") - 1 if "of" in phrase else len(phrase) - 1
    return " ".join([*phrase[:head], singular(phrase[head]), *phrase[head + 1 :]])


def _hyphenated(instruction: str, pack: Pack) -> frozenset[tuple[str, str]]:
    """Pairs of words that a hyphen makes one name of: `cheez-it`."""
    pairs = re.findall(r"([a-z]+)-(?=([a-z]+))", instruction.lower())
    return frozenset(pair for pair in pairs if pair[0] not in known_words(pack))


def _runs(
    words: Sequence[str],
    known: frozenset[str],
    terms: set[str],
    hyphenated: frozenset[tuple[str, str]],
) -> Iterator[tuple[int, int]]:
    """Where each run of words that could name a thing starts and ends."""
    in_terms = {word for term in terms for word in term.split()}
    closed = (
        (known - in_terms - _ALSO_THINGS)
        | _OBJECT_STARTS
        | _QUALITIES
        | _PLACES
        | _OTHERS
    )
    padded = [*words, ".", "."]

    def could_name(index: int) -> bool:
        word = padded[index]
        if {(padded[index - 1], word), (word, padded[index + 1])} & hyphenated:
            return True
        if word in _ALSO_THINGS and padded[index + 1] == "of":
            return False
        if word == "orange":
            return _is_an_orange(padded, index, could_name(index + 1))
        adverb = word.endswith("ly") and word not in _NOUNS_IN_LY
        plain = word.isalnum() and not word.isdigit() and len(word) <= 30 and not adverb
        # What stands right before "the" is a verb or a preposition.
        return plain and word not in closed and padded[index + 1] not in _OBJECT_STARTS

    end = 0
    for start in range(len(words)):
        if start < end or not could_name(start):
            continue
        end = start + 1
        while not _ends_a_name(
            padded[end - 1], padded[end], padded[end + 1], start > 0
        ):
            # "The cups standing in …" have a verb, and "the pudding and …" has none.
            participle = len(padded[end]) > 6 and padded[end].endswith(("ing", "ed"))
            participle &= _could_be_a_verb(padded[end], padded[end + 1], known)
            # A colour amid a name is part of it: `the sakura pink bowl`.
            is_amid = padded[end] in COLORS and could_name(end + 1)
            if participle or not (
                could_name(end) or is_amid or padded[end] in _NOUNS_TOO
            ):
                break
            end += 1
        if padded[end] == "of" and could_name(end + 1):
            end += 2
            while could_name(end):
                end += 1
        opens = start == 0 or padded[start - 1] in (".", "then", "please", "you", "not")
        alone = end == start + 1 and padded[end] in _AFTER_A_NAME | {"->"}
        if opens and not alone and padded[end] not in _PREDICATES:
            start += 1  # An instruction opens with its verb.
        if start < end:
            yield start, end


def _could_be_a_verb(word: str, following: str, known: frozenset[str]) -> bool:
    if word in _NOUNS_IN_ING:
        return False
    return word in known or following not in ("and", ",", ".")


def _ends_a_name(word: str, following: str, after_that: str, is_object: bool) -> bool:
    """A plural does, unless a singular follows that ends the phrase:
    `the sports ball in`.
    """
    if singular(word) == word:
        return False
    goes_on = singular(following) == following and after_that in _AFTER_A_NAME | {"."}
    return not (is_object and goes_on)


def _is_an_orange(words: Sequence[str], index: int, noun_follows: bool) -> bool:
    """And not the colour, as in `the orange cup`, `the orange one` and
    `the orange and red cups`.
    """
    after = words[index + 1]
    if noun_follows:
        return after in ("juice", "peel", "slice")
    lists_colors = after in ("and", "or", ",") and words[index + 2] in COLORS
    is_said_of = words[index - 1] in ("is", "are", "not", "non")
    return not (
        lists_colors
        or is_said_of
        or after in ("one", "ones", "colored", "thing", "things", "object")
    )
