"""The grammar of clauses that swap things, line them up, hold one, or tidy the table."""

from planproof.domains.english.grammar.combinators import Parser
from planproof.domains.english.grammar.nouns import ANYTHING, TABLE
from planproof.domains.english.grammar.places import MUST, PUT, PlaceGrammar
from planproof.domains.english.grammar.syntax import (
    Clause,
    Kind,
    LineUp,
    MoveClause,
    Phrase,
    Place,
    Restriction,
    Swap,
    Take,
    Things,
)

_SWAP = "swap | switch | exchange | trade | interchange | swop | (swap|switch) (around|over)"
_SPOTS = "places | positions | spots | locations"
_ROW = "(a|one|a single) [nice|neat|tidy|little] [neat|straight] (line|row)"
_EACH_OTHER = (
    "[right] (next to|beside|near|close to|by) (each other|one another) | side by side"
)
EVERYTHING = Things((Phrase((Kind((), ANYTHING),), "all"),))
ALL_ON_THE_TABLE = Things(
    (Phrase((Kind((), ANYTHING),), "all", restrictions=(Restriction(Place("table")),)),)
)


def arranging_clause(places: PlaceGrammar) -> Parser[Clause]:
    return _swap(places) | _line_up(places) | _hold(places) | _tidy(places)


def _swap(places: PlaceGrammar) -> Parser[Swap]:
    say, things = places.nouns.say, places.nouns.things
    spots = "the (position|positions|place|places|spot|spots|location|locations) of"
    verb = say(_SWAP) >> say(
        f"[places|positions] | (places|positions) (of|between) | {spots}"
    )
    after = say("[around|round|over|with each other|with one another]")
    explained = say(
        "[,] so [that] each [one] (is|ends up|goes) where the other [one] (was|is)"
    ).otherwise(None)
    pair = things.map(lambda both: Swap((both,)))
    partner = say("with | for") >> say(f"[that of] | {spots}") >> things
    pair |= things.then(partner, lambda one, other: Swap((one, other)))
    trade = say(f"{_SWAP} | change | (swaps|switches|trades)") >> say(_SPOTS) | say(
        "swap | switch | be (swapped|switched|exchanged)"
    )
    both = things.map(lambda said: Swap((said,)))
    swaps = verb >> pair << after << explained
    swaps |= (say("make | have | let | get") >> both << say("[to]") << trade) << after
    swaps |= both << say(MUST) << trade << after
    swaps |= (
        say("(i|we) (want|need|would like)")
        >> both
        << (say("swapped | switched | exchanged") | say("to") >> trade)
        << after
    )
    swaps |= (things << say(MUST) << trade).then(
        say("with") >> things, lambda one, other: Swap((one, other))
    )
    swaps |= (
        say("(i|we) (want|need|would like)") >> things << say("to") << trade
    ).then(say("with") >> things, lambda one, other: Swap((one, other)))
    where = say("where") >> things << say("is | was | is now | currently is")
    return swaps | (say(f"{PUT} | move") >> things).then(
        where << say("[,] and (vice versa|the other way round|the other way around)"),
        lambda one, other: Swap((one, other)),
    )


def _line_up(places: PlaceGrammar) -> Parser[LineUp]:
    say, things = places.nouns.say, places.nouns.things
    in_a_row = say(f"(in|into|as) {_ROW} | in line | (to make|to form) {_ROW}")
    on_the_table = say(f"[on the table] | on {TABLE}")
    neatly = say("[neatly|nicely|straight]")
    lined = say("line up | align") >> things | say("line") >> things << say("up")
    lined |= things << say(MUST) << say("[all] be lined up")
    lined |= (
        say("get | (i|we) (want|need|would like)") >> things << say("[all] lined up")
    )
    lined = lined << neatly << (in_a_row | say(_EACH_OTHER)).otherwise(None)
    verb = say(
        f"{PUT} | get | move | lay out | set out | (i|we) (want|need|would like)"
    )
    lined |= verb >> things << say("[all|out|up]") << neatly << in_a_row
    lined |= things << say(MUST) << say("[all] (be|go|stand|form)") << in_a_row
    lined |= (
        say("make | form | build | create")
        >> say(_ROW)
        >> say("of | with | from | out of | using")
        >> things
    )
    direction = say("[,]") >> say.table(
        {"[from] left to right": "right_of", "[from] right to left": "left_of"}
    )
    rows = (
        lined << (say("[,]") >> say(_EACH_OTHER)).otherwise(None) << on_the_table
    ).then(direction.otherwise(None), LineUp)
    together = say(f"{PUT} | move | bring") >> things << say(_EACH_OTHER)
    return rows | together.map(lambda said: LineUp(said, is_pair=True))


def _hold(places: PlaceGrammar) -> Parser[Take]:
    """A plain `pick up X` is with the clauses that take things out."""
    say, things = places.nouns.say, places.nouns.things
    aloft = say(
        "[up] [there|still] | [up] in (the air|your gripper|your hand|the gripper)"
    )
    aloft <<= say("[for now] | for a (moment|second|sec|minute|bit|while)")
    hold = say(
        "hold | hold (up|on to|onto) | hang (on to|onto) | keep (hold of|holding)"
    )
    held = hold >> things << aloft
    held |= say("keep") >> things << say("in (your|the) (gripper|hand) | in the air")
    not_down = (
        say("do not (put|set) | without (putting|setting)") >> things << say("down")
    )
    held |= (not_down << say("[anywhere]")).where(lambda said: said.pronoun == "it")
    return held.map(Take)


def _tidy(places: PlaceGrammar) -> Parser[MoveClause]:
    """With no place named, it is the only container."""
    say, things = places.nouns.say, places.nouns.things
    whole = say("(clear|clean|tidy) [up|off]") >> say(f"{TABLE} | the whole table")
    whole = whole << say("[up|off]")
    whole |= say("(tidy|clean|clear) up [the mess|this mess]")
    tidied = whole.means(ALL_ON_THE_TABLE)
    away = say("put | pack | tidy | clear | stow") >> things << say("away")
    away |= say("(put|pack|tidy|clear|stow) away | (tidy|clean|clear) up") >> things
    away |= say("tidy | clean | clear | pack") >> things << say("up")
    off = say("clear | get | take") >> things.where(is_everything)
    tidied |= (off << say("off [of] | from") << say(TABLE)).means(ALL_ON_THE_TABLE)
    return (tidied | away).map(lambda said: MoveClause(said, Place("away")))


def is_everything(things: Things) -> bool:
    """`everything`, `all this stuff`, `the things on the table`."""
    if len(things.phrases) != 1 or things.exceptions or things.also:
        return False
    (phrase,) = things.phrases
    noun = phrase.kinds[0].noun
    is_any = noun.number == "many" and not (noun.categories or noun.stands_in)
    is_plain = len(phrase.kinds) == 1 and not (
        phrase.kinds[0].adjectives or phrase.count
    )
    is_anywhere = all(each.test == Place("table") for each in phrase.restrictions)
    return is_any and is_plain and is_anywhere
