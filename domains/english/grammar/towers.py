"""The grammar of clauses that ask for a tower."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from planproof.domains.english.grammar.combinators import Parser
from planproof.domains.english.grammar.nouns import ON, NounGrammar
from planproof.domains.english.grammar.places import MUST, PUT, PlaceGrammar
from planproof.domains.english.grammar.syntax import (
    Kind,
    Noun,
    Phrase,
    Position,
    Things,
    Tower,
    TowerLevel,
)

_TOWER = "(a|one|a single) (tower|stack|pile|column)"
_BUILD = "build | make | create | form | construct | assemble | stack"
_SHAPE = (
    "(on|on top of|onto|upon|atop) (each other|one another)"
    " | one on [top of] (the other|another)"
    f" | (in|into|as) {_TOWER} | to (make|form|build) {_TOWER}"
)
_POSITIONS: dict[str, Position] = {
    "(at|on) [the] bottom | (at|as) the base | first | lowest": "bottom",
    "in the middle | in between": "middle",
    "on top | (at|on) the top | last | highest": "top",
    "next": "next",
    "above (it|that) | on [top of] (it|that)": "above",
}
_UPWARDS = {
    "[from] [the] bottom (to|to the) top | from the bottom up | bottom up": True,
    "[from] [the] top (to|to the) bottom | from the top down | top down": False,
}


def tower_clause(places: PlaceGrammar) -> Parser[Tower]:
    nouns = places.nouns
    say, things = nouns.say, nouns.things
    stack = say("stack | pile | (stack|pile) up") >> things << say("[up|together]")
    stack |= things << say(MUST) << say("[all] be stacked [up]")
    one = (stack | say(PUT) >> things | say("use") >> things) << say(_SHAPE)
    one |= (
        say(_BUILD) >> say(_TOWER) >> say("of | from | with | out of | using") >> things
    )
    compound = nouns.number.otherwise(None).then(
        nouns.noun.where(lambda noun: noun.categories), _made_of
    )
    one |= say(_BUILD) >> say("a") >> compound << say("tower | stack")

    towers = one.map(Tower) | stack.map(lambda t: Tower(t, said_to_be_one=False))
    towers |= (say(_BUILD) >> say(_TOWER)).means(Tower(None))
    location = places.place.where(lambda place: place.relation in ("in", "on", "table"))
    placed = towers.then(location, lambda tower, place: replace(tower, place=place))
    # "A tower of the cubes in the tray" may as well say where the cubes are.
    placed = (
        placed.where(lambda tower: not _is_doubtful(tower))
        | placed.where(_is_doubtful).strained()
    )
    towers |= towers.then(
        say("[,] [in order]") >> say.table(_UPWARDS), _in_listed_order
    ).where(lambda t: len(t.levels) > 1)
    as_listed = towers.where(lambda tower: not tower.levels) << say(
        "[,] in (that|this) order"
    )
    towers |= as_listed.map(lambda tower: _in_listed_order(tower, True)).where(
        lambda t: len(t.levels) > 1
    )
    towers |= _in_sequence(nouns)
    graded = (
        (towers | placed)
        .where(lambda tower: not tower.levels)
        .then(_size_order(nouns), lambda tower, lowest: replace(tower, by_size=lowest))
    )
    graded |= graded.where(lambda tower: not tower.place).then(
        location, lambda tower, place: replace(tower, place=place)
    )
    # A plain "stack A on B" is a move, and has a rule there.
    plain = placed.where(
        lambda tower: (
            tower.said_to_be_one or not (tower.place and places.is_on_item(tower.place))
        )
    )
    levels = _levels(nouns)
    unordered = (towers | placed).where(lambda tower: not tower.levels)
    return (
        towers
        | plain
        | graded
        | unordered.then(levels, lambda tower, order: replace(tower, levels=order))
    )


def _in_sequence(nouns: NounGrammar) -> Parser[Tower]:
    """`Stack the red cube, then the green cube`: the first goes at the bottom."""
    say = nouns.say
    one = nouns.phrase.where(lambda p: len(p.kinds) == 1 and not p.restrictions)
    one = one.where(lambda p: p.is_single(p.kinds[0]) or not p.kinds[0].noun.word)
    sequence = say("stack [first]") >> one.list_of(
        say("[,] (then|and then|followed by|and finally)")
    )
    return sequence.where(lambda phrases: len(phrases) > 1).map(
        lambda p: Tower(None, _whole(True, p))
    )


def _size_order(nouns: NounGrammar) -> Parser[Literal["largest", "smallest"]]:
    """Which goes at the bottom.

    `From smallest to largest` alone does not say from which end it counts.
    """
    say = nouns.say
    large = say("[the] (largest|biggest) [one]")
    small = say("[the] smallest [one]")
    low = say("(at|on) [the] bottom | first")
    high = say("on top | (at|on) the top | last")
    by_size = say("[,] (by|according to|in order of|ordered by|sorted by) [their] size")
    lead, gap = say("[,|:] [with]"), say(", | [,] and")

    def ends(bottom: Parser[None], top: Parser[None]) -> Parser[None]:
        one_end = bottom >> low | top >> high
        both = bottom >> low >> gap >> top >> high | top >> high >> gap >> bottom >> low
        ranged = (
            say("[,|:] [in order] [from]") >> bottom >> say("[at the bottom] to") >> top
        )
        which_end = high | lead >> (one_end | both)
        # The largest usually goes at the bottom, so only then may the end go unsaid.
        if bottom is large:
            which_end = which_end.otherwise(None)
        ranged = ranged >> which_end
        return by_size.otherwise(None) >> ranged | by_size >> lead >> (one_end | both)

    largest: Parser[Literal["largest", "smallest"]] = (
        by_size | ends(large, small)
    ).means("largest")
    smallest: Parser[Literal["largest", "smallest"]] = ends(small, large).means(
        "smallest"
    )
    return largest | smallest


def _levels(nouns: NounGrammar) -> Parser[tuple[TowerLevel, ...]]:
    """`red at the bottom, then green, and blue on top`, or
    `red, green, blue from bottom to top`.
    """
    say, one = nouns.say, nouns.phrase.where(lambda phrase: len(phrase.kinds) == 1)
    gap = say("[,] (and|then|and then|followed by|and finally|finally) | ,")
    position = say("[is|goes]") >> say.table(_POSITIONS)
    marked = one.then(
        position.otherwise(None), lambda phrase, at: TowerLevel(phrase, at or "next")
    )
    plain = say("[in the order]") >> one.list_of(gap).where(
        lambda phrases: len(phrases) > 1
    )
    upwards = (
        say("[,]")
        >> say("[in order|in the order|ordered]")
        >> say.table(_UPWARDS)
        << say("[,|:]")
    )
    chain = one.list_of(say(ON)).where(lambda phrases: len(phrases) > 1)
    listed = marked.list_of(gap).where(
        lambda levels: levels[0].position not in ("next", "above")
    )
    listed |= plain.then(upwards, lambda phrases, up: _whole(up, phrases))
    listed |= chain.map(lambda phrases: _from_bottom(reversed(phrases)))
    # Unless words of its own lead into the order, something must part it from the
    # things before.
    led_in = upwards.then(plain, _whole) | (
        say("starting (with|from)") >> one.list_of(gap)
    ).map(_from_bottom)
    led_in |= (say("in the order") >> plain).then(
        upwards, lambda phrases, up: _whole(up, phrases)
    )
    return say(", | : | [,|:] (with|so that)") >> listed | say("[,|:]") >> led_in


def _from_bottom(phrases: Iterable[Phrase]) -> tuple[TowerLevel, ...]:
    return tuple(
        TowerLevel(phrase, "next" if index else "bottom")
        for index, phrase in enumerate(phrases)
    )


def _whole(upwards: bool, phrases: tuple[Phrase, ...]) -> tuple[TowerLevel, ...]:
    *lower, top = _from_bottom(phrases if upwards else reversed(phrases))
    return (*lower, replace(top, position="top", ends_list=True))


def _is_doubtful(tower: Tower) -> bool:
    return (
        tower.said_to_be_one
        and tower.things is not None
        and tower.place is not None
        and tower.place.relation == "in"
    )


def _in_listed_order(tower: Tower, upwards: bool) -> Tower:
    """`The red, green and blue cubes from bottom to top`."""
    if tower.things is None or tower.things.exceptions or not tower.things.phrases:
        return tower
    each = []
    for phrase in tower.things.phrases:
        each += [replace(phrase, kinds=(kind,)) for kind in phrase.kinds]
    return Tower(None, _whole(upwards, tuple(each)))


def _made_of(number: int | None, noun: Noun) -> Things:
    """`A three-cube tower`, or `a cube tower`."""
    kinds = (Kind((), replace(noun, number="many")),)
    return Things((Phrase(kinds, "count" if number else "all", number),))
