"""The grammar of whole instructions: clauses that move, keep, empty, stack and unstack."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from planproof.domains import Pack
from planproof.llm.embedded.noun_grammar import ANYTHING, IN, ON, TABLE, NounGrammar
from planproof.llm.embedded.parsing import NOTHING, Parser, Vocabulary
from planproof.llm.embedded.syntax import (
    Adjective,
    Empty,
    Keep,
    Kind,
    Level,
    Move,
    Phrase,
    Place,
    Reading,
    Take,
    Things,
    Tower,
    Unstack,
)

ORDER_WORDS = frozenset({"first", "then", "next", "after", "afterwards", "finally", "lastly"})

_PUT = (
    "put | place | drop | set | lay | sort | deposit | store | stow | load | pack | add | collect | gather"
    " | gather up | group | arrange | position | toss | throw | stick | pop | insert | get | tidy | tidy up"
    " | organize | organise | separate | put away | put back | put down | set down | pick and place | rest"
)
_CARRY = "move | transfer | bring | carry | take | shift | relocate | send | return | deliver | clear"
_OPENING = (
    "please | kindly | now | also | just | first | firstly | then | next | finally | lastly | afterwards"
    " | after that | (hey|hi|hello|ok|okay) [robot] | robot | (can|could|would|will) you | let us | go ahead and"
    " | (i|we) (want|need|would like) you to | you (should|must|need to|have to) | (i|we) need to | try to"
    " | your (task|job|goal) is to | the (task|goal) is to | help me [to] | be sure to | make sure to"
    " | make sure you | remember to | would you be so kind as to"
)
_CLOSING = "please | for me | thanks | thank you | now | too | as well | also | again | if you would"
_STAY = (
    "alone | be | untouched | in place | as (is|it is|they are) | [exactly|right] where (it is|they are)"
    " | in (its|their) (place|places) | there"
)
_MUST = "should | must | (has|have|need|needs|ought|is|are) to"
_TOWER = "(a|one|a single) (tower|stack|pile|column)"


class Grammar:
    def __init__(self, pack: Pack) -> None:
        self.say = say = Vocabulary()
        self.nouns = nouns = NounGrammar(pack, say)
        self.things = nouns.things
        self.opening = (say(_OPENING) << say("[,|:]")).list_of(NOTHING).otherwise(())
        closing = (say("[,]") >> say(_CLOSING)).list_of(NOTHING).otherwise(())
        self.joiner = say("[,] (and|while|but|then) | ,") << self.opening

        at, onto = self._places(IN, ON), self._places("into | in to | to | over to", "onto | on to")
        self.place = say("[back|away|down|over|together]") >> (at | onto)
        # After "move", "in the tray" more likely says where a thing is now.
        self.destination = say("[back|away|down|over]") >> (at.strained() | onto)

        clause = self._moves() | self._takes() | self._keeps() | self._towers()
        # A clause with no verb may only open a sentence: "don't touch A and B in the tray" has just one.
        first = self.opening >> (clause | self._pairs(say("[:|->]") >> self.place | self._arrow()))
        more = (self.joiner >> clause << closing).list_of(NOTHING).map(_joined).otherwise(())
        sentence = (first << closing).then(more, lambda head, tail: head + tail)
        sentence = say("[and|but]") >> sentence | say("thanks | thank you | please | hi | hello").means(())
        self.instruction: Parser[Reading] = sentence.list_of(say(".")).map(_joined).where(bool)

    def _places(self, inside: str, on_top: str) -> Parser[Place]:
        say, things = self.say, self.nouns.places
        return (
            (say(inside) >> things).map(lambda p: Place("in", p))
            | (say(on_top) >> things).map(lambda p: Place("on", p))
            | (say("under | underneath | beneath | below") >> things).map(lambda p: Place("under", p))
            | (say(f"{on_top} | to") >> say(TABLE)).means(Place("table"))
            | (say(inside) >> say("it | there | that | the same (tray|bowl|container|one)")).means(
                Place("in-last")
            )
            | (say(on_top) >> say("it | that")).means(Place("on-last"))
            | say.table({"on top": Place("on-last"), "there": Place("there")})
        )

    def _is_on_item(self, place: Place) -> bool:
        holds = any(self.nouns.holds(phrase.kinds[0].noun) for phrase in place.things)
        return place.relation in ("on", "under", "on-last") and not holds

    def _arrow(self) -> Parser[Place]:
        return (self.say(": | ->") >> self.nouns.containers).map(lambda p: Place("in", p))

    def _move(self, place: Parser[Place]) -> Parser[Reading]:
        """`X in Y`, and what may follow it."""
        say, nouns = self.say, self.nouns
        moves = self.things.then(say("[all|both]") >> place, Move)
        moves |= (moves << say("[,] respectively")).map(lambda move: replace(move, respectively=True))
        moves |= (moves << say("[,] one (by one|at a time)")) | (moves << self._by_color()).map(_matching)
        moves |= (self.things << self._by_color()).then(place, Move).map(_matching)
        moves |= moves.where(lambda move: not move.things.exceptions).then(nouns.exceptions, _with_exceptions)
        sequel = say("[,] which") >> self._goes() >> self.place
        return moves.map(lambda move: (move,)) | moves.where(lambda move: move.things.exceptions).then(
            sequel, lambda move, where: (move, Move(Things(pronoun="which"), where))
        )

    def _by_color(self) -> Parser[None]:
        return self.say("[,] (by|according to) [their] color")

    def _goes(self) -> Parser[None]:
        say = self.say
        done = "[put|placed|moved|sorted|dropped|transferred]"
        return say("[all|both] (go|goes|belong|belongs|end up|ends up)") | say(_MUST) >> say(
            f"[all|both] (go|end up|sit|be) {done}"
        )

    def _pairs(self, place: Parser[Place]) -> Parser[Reading]:
        """`A in B, and C in D`: the verb is said once."""
        return self._move(place).list_of(self.joiner).map(_joined)

    def _moves(self) -> Parser[Reading]:
        say, nouns, place = self.say, self.nouns, self.place
        gently = say("[carefully|gently]")
        put = gently >> say(_PUT) >> say("[:]") >> self._pairs(place)
        # "Stack the cubes in the tray" asks for a tower, which is another rule's.
        on_item = place.where(self._is_on_item)
        put |= (
            gently
            >> say("stack | pile | balance")
            >> self._move(on_item).then((self.joiner >> self._pairs(place)).otherwise(()), lambda a, b: a + b)
        )
        carry = gently >> say(_CARRY) >> self._pairs(self.destination)
        wish = say("(i|we) (want|need|would like)") >> self._pairs(say("[to be|to go|to end up]") >> place)
        stacked = say(_MUST) >> say("be stacked") >> on_item
        state = self._move(self._goes() >> place | stacked).map(_as_a_rule)
        ensure = say("make sure [that] | ensure [that] | make it so [that] | see to it that")
        is_there = say("(is|are) [all|both] [put|placed]") | self._goes()
        state |= ensure >> self._move(is_there >> place)
        # Only a clause that began with "make sure" can go on with "and X is in Y".
        state |= (ensure >> self._move(is_there >> place)).then(
            self.joiner >> say("[that]") >> self._pairs(is_there.otherwise(None) >> place), lambda a, b: a + b
        )
        state |= state.then(self.joiner >> self._pairs(place), lambda a, b: a + b)

        def fill(containers: tuple[Phrase, ...], things: Things) -> Reading:
            return (Move(things, Place("in", containers)),)

        filled = nouns.containers.then(say("with") >> self.things, fill).list_of(self.joiner).map(_joined)
        holds = say(_MUST) >> say("contain | hold | get") | say("gets | takes | is for")
        fronted = place.then(
            say("[,]") >> say(f"{_PUT} | go | goes") >> self.things, lambda p, t: (Move(t, p),)
        )
        sort = (say("sort") >> self.things << self._by_color()).map(
            lambda things: (_matching(Move(things, Place("in", (Phrase((Kind((), ANYTHING),)),)))),)
        )
        heading = say("sort | organize | organise | separate") >> say("[the] (objects|items|things) : | :")
        return (
            put | carry | wish | state | fronted | sort
            | say("fill | load") >> filled
            | nouns.containers.then(holds >> self.things, fill)
            | heading >> self._pairs(place | self._arrow())
        )  # fmt: skip

    def _takes(self) -> Parser[Reading]:
        say, nouns, things = self.say, self.nouns, self.things
        pick = say(
            "pick | pick up | grab | grasp | take | lift | lift up | get | fetch | find | collect | gather"
        )
        pick |= say("gather up | pick out")
        takes = (pick >> things << say("[up]")).map(lambda t: Take(t, out=_has_source(t)))
        takes |= (say("remove | (take|lift|get|pull) out") >> things).map(lambda t: Take(t, out=True))
        takes |= (say("take | lift | get | pull") >> things << say("out")).map(lambda t: Take(t, out=True))
        takes |= (say("move | pull | clear") >> things.where(_has_source)).map(lambda t: Take(t, out=True))
        takes |= takes.where(lambda take: not take.things.exceptions).then(
            nouns.exceptions, lambda take, but: replace(take, things=replace(take.things, exceptions=but))
        )
        emptied = say("empty | clear | unload | (empty|clear|clean) out") >> nouns.containers << say("[out]")
        emptied |= nouns.containers << say(_MUST) << say("be (empty|emptied)")
        emptied |= say("make sure [that] | ensure [that]") >> nouns.containers << say("(is|are) empty")
        empties = emptied.then(self.place.otherwise(None), Empty).then(
            nouns.exceptions.otherwise(()), lambda empty, but: replace(empty, exceptions=but)
        )
        everything = Things((Phrase((Kind((), ANYTHING),), "all"),))
        unstacked = say("unstack") >> things.otherwise(everything) | (
            say("unstack | dismantle | disassemble | take (apart|down)")
            >> say("the (tower|stack|towers|stacks)")
            | say("take the (tower|stack|towers|stacks) (apart|down)")
        ).means(everything)
        return (takes | empties | unstacked.map(Unstack)).map(lambda clause: (clause,))

    def _keeps(self) -> Parser[Reading]:
        say, nouns = self.say, self.nouns
        left = say("leave | keep | leaving | keeping") >> self.things
        placed = left.where(lambda t: t.phrases and _has_place(t.phrases[-1]))
        forbidden = say("(do not|never) (touch|move|disturb) | without (touching|moving|disturbing) | ignore")
        stays = (
            left << say(_STAY) << say("[on the table]")
            | placed
            | say("leave | leaving") >> self.things
            | forbidden >> nouns.things_of(nouns.negated_phrases)
            | self.things
            << (say(_MUST) | say("[can]"))
            << say("stay | stays | remain | remains")
            << say(f"{_STAY} | put")
            | self.things << say("(should|must) not (move|be moved|be touched)")
        )
        on_table = (
            self.things << (say(_MUST) | say("[can]")) << say("(stay|stays|remain|remains) on the table")
        )
        return (stays | on_table).map(lambda things: (Keep(things),))

    def _towers(self) -> Parser[Reading]:
        say, nouns = self.say, self.nouns
        each_other = "(on|on top of|onto|upon) (each other|one another) | one on [top of] (the other|another)"
        shape = say(f"{each_other} | (in|into) {_TOWER} | to (make|form|build) {_TOWER}")
        build = say("build | make | create | form | construct | assemble | stack")
        stacked = (
            say("stack | pile | (stack|pile) up")
            >> self.things
            << say("[up|together]")
            << shape.otherwise(None)
        )
        stacked |= say(_PUT) >> self.things << shape
        stacked |= build >> say(_TOWER) >> say("of | from | with | out of | using") >> self.things
        stacked |= say("use") >> self.things << say(f"to (make|form|build) {_TOWER}")
        towers: Parser[Tower] = stacked.map(Tower) | (build >> say(_TOWER)).means(Tower(None))
        sized = (nouns.number.otherwise(None) + nouns.noun.where(lambda noun: noun.categories)) << say(
            "tower | stack"
        )
        towers |= (build >> say("a") >> sized).map(
            lambda n: Tower(
                Things((Phrase((Kind((), replace(n[1], number="many")),), "count" if n[0] else "all", n[0]),))
            )
        )
        site = self.place.where(lambda place: place.relation in ("in", "on", "table"))
        towers |= towers.then(site, lambda tower, place: replace(tower, place=place))
        levels = say("[,|:]") >> say("[with]") >> self._levels()
        return (towers | towers.then(levels, lambda tower, ls: replace(tower, levels=ls))).map(lambda t: (t,))

    def _levels(self) -> Parser[tuple[Level, ...]]:
        """`red at the bottom, then green, and blue on top`, or `red, green, blue from bottom to top`."""
        say, one = self.say, self.nouns.phrase.where(lambda phrase: len(phrase.kinds) == 1)
        positions: dict[str, Literal["bottom", "middle", "top", "next", "above"]] = {
            "(at|on) [the] bottom | (at|as) the base | first | lowest": "bottom",
            "in the middle | in between": "middle",
            "on top | (at|on) the top | last | highest": "top",
            "next": "next",
            "above (it|that) | on [top of] (it|that)": "above",
        }
        gap = say("[,] (and|then|and then|followed by|and finally|finally) | ,")
        marked = one.then(say.table(positions).otherwise(None), lambda p, at: Level(p, at or "next"))
        listed = marked.list_of(gap).where(lambda levels: levels[0].position not in ("next", "above"))
        plain = one.map(lambda phrase: Level(phrase, "next")).list_of(gap)
        upwards = say.table({
            "[from] [the] bottom (to|to the) top | from the bottom up | bottom up": True,
            "[from] [the] top (to|to the) bottom | from the top down | top down": False,
        })  # fmt: skip
        upwards = say("[,]") >> say("[in order|in the order|ordered]") >> upwards << say("[,|:]")
        plain = say("[in the order]") >> plain
        chain = one.list_of(say(ON)).where(lambda phrases: len(phrases) > 1)
        return (
            listed
            | upwards.then(plain, lambda up, levels: _from_bottom(levels if up else reversed(levels)))
            | plain.then(upwards, lambda levels, up: _from_bottom(levels if up else reversed(levels)))
            | chain.map(lambda phrases: _from_bottom(Level(p, "next") for p in reversed(phrases)))
        )


def _joined(readings: Iterable[Reading]) -> Reading:
    return tuple(clause for reading in readings for clause in reading)


def _as_a_rule(reading: Reading) -> Reading:
    """`Any red can goes in the tray` is about all of them; `put any red can in the tray`, about one."""
    move, *sequel = reading
    assert isinstance(move, Move)
    phrases = tuple(
        replace(p, determiner="each") if p.determiner == "any" else p for p in move.things.phrases
    )
    return (replace(move, things=replace(move.things, phrases=phrases)), *sequel)


def _from_bottom(levels: Iterable[Level]) -> tuple[Level, ...]:
    first, *above = levels
    return (replace(first, position="bottom"), *above)


def _with_exceptions(move: Move, exceptions: tuple[Phrase, ...]) -> Move:
    return replace(move, things=replace(move.things, exceptions=exceptions), exceptions_trail=True)


def _matching(move: Move) -> Move:
    """`By colour`: each thing goes to the container of its own colour."""
    matching = Adjective("matching")
    phrases = tuple(
        replace(p, kinds=tuple(replace(k, adjectives=(*k.adjectives, matching)) for k in p.kinds))
        for p in move.place.things
    )
    return replace(
        move, place=Place(move.place.relation, phrases or (Phrase((Kind((matching,), ANYTHING),)),))
    )


def _has_source(things: Things) -> bool:
    """Whether it says `out of the tray`. `From the table` leaves open where they should go."""
    return bool(things.phrases) and all(
        any(
            r.source and isinstance(r.test, Place) and r.test.relation != "table" for r in phrase.restrictions
        )
        for phrase in things.phrases
    )


def _has_place(phrase: Phrase) -> bool:
    return any(isinstance(restriction.test, Place) for restriction in phrase.restrictions)
