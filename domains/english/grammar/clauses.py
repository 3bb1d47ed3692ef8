"""The grammar of whole instructions, with the clauses that take out, empty, unstack,
push and leave alone.
"""

from dataclasses import replace

from planproof.domains.english.grammar.combinators import NOTHING, Lexicon, Parser
from planproof.domains.english.grammar.moves import MoveGrammar
from planproof.domains.english.grammar.nouns import ANYTHING, NounGrammar
from planproof.domains.english.grammar.places import (
    MUST,
    PlaceGrammar,
    chained,
    flattened,
)
from planproof.domains.english.grammar.syntax import (
    Clause,
    Empty,
    Keep,
    Kind,
    MoveClause,
    Phrase,
    Place,
    PushClause,
    Reading,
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
    "pick | pick (up|out) | grab | grasp | lift up | fetch | find | collect"
    " | gather | gather up | select"
)


class Grammar:
    def __init__(self, pack: Pack) -> None:
        self.say = say = Lexicon()
        self.nouns = NounGrammar(pack, say)
        self.places = places = PlaceGrammar(self.nouns)
        moves = MoveGrammar(places)

        single: Parser[Clause] = (
            self._take() | self._empty() | self._unstack() | self._keep()
        )
        clause = (
            moves.clause
            | self._push()
            | (single | tower_clause(places)).map(lambda one: (one,))
        )
        # A clause with no verb may only open a sentence: "don't touch A and B in the
        # tray" has just one.
        first = places.opening >> (clause | moves.verbless) << places.closing
        further = places.joiner >> clause | say("[,]") >> self._aside().map(
            lambda keep: (keep,)
        )
        more = (further << places.closing).list_of(NOTHING).map(flattened).otherwise(())
        sentence = say("[and|but]") >> first.then(more, chained)
        sentence |= say("thanks | thank you | please | (hi|hello|hey) [robot]").means(
            ()
        )
        self.instruction: Parser[Reading] = (
            sentence.list_of(say(".")).map(flattened).where(bool)
        )

    def _take(self) -> Parser[Take]:
        say, things = self.say, self.nouns.things
        take = say("take | lift | get | pull")
        takes = ((say(_PICK) | take) >> things << say("[up]")).map(Take)
        takes |= (
            say("for")
            >> things.where(lambda t: t.phrases and t.phrases[0].determiner == "each")
        ).map(Take)
        out = (say("remove") | take >> say("out")) >> things | take >> things << say(
            "out | off"
        )
        out |= (take | say("move | clear | pick")) >> things.where(_has_source)
        takes |= out.map(lambda taken: Take(taken, out=True))
        return takes | takes.where(lambda taken: not taken.things.exceptions).then(
            self.nouns.exceptions,
            lambda taken, but: Take(replace(taken.things, exceptions=but), taken.out),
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
        forbidden = say("(do not|never) (touch|move|disturb) | ignore")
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
