"""The grammar of whole instructions, with the clauses that take out, empty, unstack,
push and leave alone.
"""

from dataclasses import replace

from planproof.domains.english.grammar.arranging import arranging_clause
from planproof.domains.english.grammar.combinators import NOTHING, Lexicon, Parser
from planproof.domains.english.grammar.moves import MoveGrammar
from planproof.domains.english.grammar.nouns import ANYTHING, NounGrammar
from planproof.domains.english.grammar.operating import operating_clause
from planproof.domains.english.grammar.places import (
    MUST,
    PlaceGrammar,
    chained,
    flattened,
)
from planproof.domains.english.grammar.prohibitions import (
    alternative_ruled_out,
    prohibition,
)
from planproof.domains.english.grammar.sentences import AS_LISTED, FIRST, RESUME, THEN
from planproof.domains.english.grammar.syntax import (
    Clause,
    Empty,
    Forbid,
    Keep,
    Kind,
    LineUp,
    MoveClause,
    Order,
    Phrase,
    Place,
    PushClause,
    Reading,
    Swap,
    Take,
    Things,
    Unstack,
)
from planproof.domains.english.grammar.towers import tower_clause
from planproof.domains.pack import Pack

_STAY = (
    "alone | be | put | untouched | in place | as (is|it is|they are)"
    " | in (its|their) (place|places)"
    " | [exactly|right] where (it is|they are) | there"
)
_SIDES = ("left", "right")
_PICK = (
    "pick (up|out) | grab | grasp | grip | lift up | raise | snag"
    " | (take|get|grab) hold of"
)
_POINT_OUT = (
    "find | fetch | collect | gather | gather up | select | locate | look (at|for)"
    " | [do you|you] see | (start|begin) with"
)


class Grammar:
    def __init__(self, pack: Pack) -> None:
        self.say = say = Lexicon()
        self.nouns = NounGrammar(pack, say)
        self.places = places = PlaceGrammar(self.nouns)
        moves = MoveGrammar(places)

        sentences = places.sentences
        single: Parser[Clause] = (
            self._take() | self._empty() | self._unstack() | self._keep()
        )
        single |= tower_clause(places) | arranging_clause(places) | prohibition(places)
        if pack.has_fixtures:
            single |= operating_clause(places)
        listed = moves.clause << say("[,] in (that|this) order")
        listed = listed.where(lambda said: not any(map(_stacks, said)))
        clause = (
            moves.clause | listed.map(lambda said: (*said, AS_LISTED)) | self._push()
        )
        clause |= sentences.in_turn(single.map(lambda one: (one,)))
        clause |= self._in_order(clause, moves.outcome)
        # A clause with no verb may only open a sentence: "don't touch A and B in the
        # tray" has just one.
        first = places.opening.then(clause | moves.verbless, chained)
        first |= self._topic().then(
            places.opening >> clause.where(_speaks_of_it), chained
        )
        aside: Parser[Clause] = say("[,]") >> self._aside() | alternative_ruled_out(
            places
        )
        aside |= say("[,] without [ever] (putting|placing|dropping|stacking)") >> (
            self.nouns.negated_things.then(places.place, Forbid)
        )
        further = places.joiner.then(clause, chained) | aside.map(lambda one: (one,))
        more = (further << sentences.closing).list_of(NOTHING).map(flattened)
        sentence = say("[and|but]") >> (first << sentences.closing).then(
            more.otherwise(()), _sentence
        )
        sentence |= sentences.thanks.means(())
        self.instruction: Parser[Reading] = (
            sentence.list_of(say(".")).map(flattened).where(_asks_something)
        )

    def _in_order(
        self, clause: Parser[Reading], state: Parser[Reading]
    ) -> Parser[Reading]:
        """`A before you B`, and `after B, A`."""
        say, opening = self.say, self.places.opening
        before = say("before [you]") >> clause
        after = say("[only] (after|once) [you|you have]") >> clause
        after |= say("[only] (after|once|when)") >> state
        main = say("[,]") >> opening >> clause
        return (
            clause.then(say("[,]") >> before, lambda a, b: (*a, THEN, *b))
            | clause.then(
                say("[,] [but]") >> after, lambda a, b: (*a, FIRST, *b, RESUME)
            )
            | before.then(main, lambda b, a: (*b, FIRST, *a, RESUME))
            | after.then(main, lambda b, a: (*b, THEN, *a))
        )

    def _topic(self) -> Parser[Reading]:
        """`The cube by the tray: put it in the bowl`."""
        say = self.say
        things = self.nouns.things.where(lambda said: said.phrases)
        topic = self.places.opening >> things << say(", | : | .")
        return topic.map(lambda said: (Take(said, is_pointed_out=True),)).strained()

    def _take(self) -> Parser[Take]:
        say, things = self.say, self.nouns.things
        take = say("take | lift | get | pull | pick | fish")
        aloft = say(
            "[up] | up (off|from) the table | [up] (in|with) (your|the) (gripper|hand)"
        )
        takes = (say(_PICK) >> things << aloft).map(Take)
        # With no sequel, "take it out of the tray" is about where it ends.
        takes |= (take >> things << aloft).map(
            lambda said: Take(said, is_pointed_out=_has_source(said))
        )
        pointed = say(_POINT_OUT) >> things << say("[there|over there]")
        pointed |= say("there (is|are)") >> things.map(_definite)
        each = things.where(lambda t: t.phrases and t.phrases[0].determiner == "each")
        pointed |= say("for") >> each
        takes |= pointed.map(lambda said: Take(said, is_pointed_out=True))
        out = (say("remove") | take >> say("out")) >> things | take >> things << say(
            "out | off"
        )
        out |= (take | say("move | clear")) >> things.where(_has_source)
        takes |= out.map(lambda taken: Take(taken, out=True))
        return takes | takes.where(lambda taken: not taken.things.exceptions).then(
            self.nouns.exceptions,
            lambda taken, but: replace(
                taken, things=replace(taken.things, exceptions=but)
            ),
        )

    def _empty(self) -> Parser[Empty]:
        say, containers = self.say, self.nouns.containers
        emptied = (
            say("empty | clear | unload | (empty|clear|clean) out")
            >> containers
            << say("[out]")
        )
        emptied |= containers << say(MUST) << say("be (empty|emptied)")
        emptied |= (
            say("(make sure|ensure) [that]") >> containers << say("(is|are) empty")
        )
        return emptied.then(self.places.place.otherwise(None), Empty).then(
            self.nouns.exceptions.otherwise(()),
            lambda empty, but: replace(empty, exceptions=but),
        )

    def _unstack(self) -> Parser[Unstack]:
        say, everything = self.say, Things((Phrase((Kind((), ANYTHING),), "all"),))
        tower = "the (tower|stack|towers|stacks)"
        whole = say(
            f"(unstack|dismantle|disassemble|take apart|take down) {tower}"
            f" | take {tower} (apart|down)"
        )
        return (
            say("unstack") >> self.nouns.things.otherwise(everything)
            | whole.means(everything)
        ).map(Unstack)

    def _push(self) -> Parser[Reading]:
        say = self.say
        to = "[over|across|back] (to|onto) (the|your|the robot's)"
        side = say.table(
            {f"{to} {s} [hand] side [of the table] | {to} {s} | {s}": s for s in _SIDES}
        )
        push = self.nouns.things.then(side, PushClause)
        push |= push.where(lambda said: not said.things.exceptions).then(
            self.nouns.exceptions,
            lambda said, but: PushClause(
                replace(said.things, exceptions=but), said.side
            ),
        )
        # With two pushes in a clause, an exception at the end could belong to both.
        plain = self.nouns.things.then(side, PushClause).list_of(self.places.joiner)
        return say("push | slide | shove") >> (plain | push.map(lambda one: (one,)))

    def _keep(self) -> Parser[Keep | MoveClause]:
        say, things = self.say, self.nouns.things
        stays = (
            things
            << (say(MUST) | say("[can]"))
            << say("stay | stays | remain | remains")
        )
        forbidden = say(
            "(do not|never) (touch|move|disturb|pick up) | ignore | hands off"
        )
        kept = (
            (say("leave | keep") >> things | stays)
            << say(_STAY)
            << say("[on the table]")
            | say("leave") >> things
            | say("keep") >> things.where(_has_place)
            | stays << say("[on the table]")
            | forbidden >> self.nouns.negated_things
            | things << say("(should|must) not (move|be moved|be touched)")
        )
        # "Keep the cubes in the tray" may also be about cubes that are not there yet.
        moved = (say("keep") >> things).then(
            self.places.place.strained(),
            lambda kept, place: MoveClause(kept, place, sense="in all"),
        )
        pronoun = things.where(lambda said: said.pronoun)
        moved |= (say("leave") >> pronoun).then(self.places.place, MoveClause)
        return kept.map(Keep) | moved

    def _aside(self) -> Parser[Keep]:
        say = self.say
        leaving = (
            say("[while] (leaving|keeping)")
            >> self.nouns.things
            << say(_STAY).otherwise(None)
        )
        return (
            leaving
            | say("without (touching|moving|disturbing)") >> self.nouns.negated_things
        ).map(Keep)


def _sentence(first: Reading, more: Reading) -> Reading:
    """`First` reaches no further than its sentence."""
    clauses = (*first, *more)
    if FIRST in clauses:
        return (*clauses, RESUME)
    return clauses


def _stacks(clause: Clause) -> bool:
    """`In that order` then says which is at the bottom."""
    return isinstance(clause, MoveClause) and clause.place.relation == "on"


def _speaks_of_it(reading: Reading) -> bool:
    clause = reading[0]
    if isinstance(clause, Swap):
        return bool(clause.things[0].pronoun)
    return isinstance(clause, MoveClause | Take | LineUp) and bool(
        clause.things.pronoun
    )


def _asks_something(reading: Reading) -> bool:
    return not all(isinstance(clause, Order) for clause in reading)


def _definite(things: Things) -> Things:
    """`There is a cube by the bowl` speaks of one that is there, and not of any."""
    phrases = []
    for phrase in things.phrases:
        if phrase.determiner == "count":
            phrase = replace(phrase, determiner="the")
        phrases.append(phrase)
    return replace(things, phrases=tuple(phrases))


def _has_source(things: Things) -> bool:
    """Whether it says `out of the tray`.

    `From the table` leaves open where they should go.
    """
    return bool(things.phrases) and all(
        any(
            r.source and isinstance(r.test, Place) and r.test.relation != "table"
            for r in p.restrictions
        )
        for p in things.phrases
    )


def _has_place(things: Things) -> bool:
    return any(
        isinstance(r.test, Place)
        for phrase in things.phrases[-1:]
        for r in phrase.restrictions
    )
