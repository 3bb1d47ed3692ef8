"""The grammar of clauses that send things somewhere."""

from dataclasses import replace

from planproof.domains.english.grammar.arranging import ALL_ON_THE_TABLE
from planproof.domains.english.grammar.combinators import NOTHING, Parser
from planproof.domains.english.grammar.nouns import ANYTHING, ON, TABLE
from planproof.domains.english.grammar.places import (
    MUST,
    PUT,
    PlaceGrammar,
    chained,
    flattened,
)
from planproof.domains.english.grammar.sentences import FIRST, RESUME, THEN
from planproof.domains.english.grammar.syntax import (
    Adjective,
    CountSense,
    Forbid,
    Kind,
    MoveClause,
    Phrase,
    Place,
    Reading,
    Things,
    Topic,
)

_CARRY = (
    "move | transfer | bring | carry | take | shift | relocate | send | return"
    " | deliver | clear | transport"
    " | get | collect | gather | gather up | (move|bring) (over|back) | moving"
    " | scoot | reposition"
)
_SHIFT = (
    "move | moving | shift | scoot | bring | relocate | reposition | (move|bring) over"
)
_SORT = (
    "sort | sort out | organize | organise | separate | arrange | split | split up"
    " | tidy | tidy up"
)


class MoveGrammar:
    def __init__(self, places: PlaceGrammar) -> None:
        self.places = places
        self.nouns = places.nouns
        self.joiner = places.joiner
        self.say = say = places.nouns.say
        self.by_color = say("[,] (by|according to|based on) [their|its] (color|colors)")
        done = "[put|placed|moved|sorted|dropped|transferred]"
        self.goes = say("[all|both] (go|goes|belong|belongs|end up|ends up)")
        self.goes |= say(MUST) >> say(f"[all|both] (go|end up|sit|stand|be) {done}")
        self.verbless = self._pairs(say("[:|->]") >> places.place | places.arrow)
        # "The apple beside the lemon, …" more likely goes on to say what to do with it.
        self.verbless = (
            self.verbless.where(lambda said: not _goes_by_something(said))
            | self.verbless.where(_goes_by_something).strained()
        )
        labelled = self.nouns.containers.then(say(":") >> self.nouns.things, _fill)
        self.verbless |= labelled.series(self.joiner)
        self.commands = self._commands()
        self.statements = self._statements()
        self.clause = (
            self.commands
            | self.statements
            | self._stacking()
            | self._filling()
            | self._sorting()
        )

    def _move(self, place: Parser[Place]) -> Parser[Reading]:
        """`X in Y`, and what may follow it."""
        say, things = self.say, self.nouns.things
        moves = things.then(
            say("[all|both|one by one|one at a time]") >> place, MoveClause
        )
        # "Out of the tray and into the bowl".
        sourced = things.where(
            lambda said: any(r.source for p in said.phrases for r in p.restrictions)
        )
        moves |= sourced.then(say("[,] and") >> self.places.place, MoveClause)
        moves |= (moves << say("[,] respectively")).map(
            lambda move: replace(move, respectively=True)
        )
        moves |= (
            (moves << self.by_color) | (things << self.by_color).then(place, MoveClause)
        ).map(_matching)
        moves |= moves.where(lambda m: not m.things.exceptions).then(
            self.nouns.exceptions, _with_exceptions
        )
        counted = moves.where(
            lambda m: [p.determiner for p in m.things.phrases] == ["count"]
        )
        moves |= (say("only") >> moves).map(lambda move: replace(move, limit="only"))
        moves |= (say("exactly | precisely") >> counted).map(
            lambda move: replace(move, limit="exactly")
        )
        elsewhere = say("[,] which") >> self.goes >> self.places.place
        company = say(
            "[,] (along|together) with"
            " | [,] and (do the same|the same goes|likewise) (for|with)"
        )
        company |= say("[,] and so (does|do|should)")
        anywhere = moves.where(
            lambda m: [p.determiner for p in m.place.things] in (["count"], ["any"])
        )
        barred = say("[,] (but|just) not") >> self.nouns.phrase.map(
            lambda phrase: Forbid(Things(pronoun="them"), Place("in", (phrase,)))
        )
        likewise = company >> things | say("[,] and") >> things << say("too | as well")
        return (
            moves.map(lambda move: (move,))
            | anywhere + barred
            | moves.where(lambda move: move.things.exceptions).then(
                elsewhere,
                lambda move, where: (move, MoveClause(Things(pronoun="which"), where)),
            )
            | moves.then(
                likewise,
                lambda move, others: (move, MoveClause(others, Place("there"))),
            )
        )

    def _pairs(self, place: Parser[Place]) -> Parser[Reading]:
        """`A in B, and C in D`: the verb is said once."""
        say = self.say
        pairs = self.places.sentences.in_turn(self._move(place)).series(self.joiner)
        # "The cans in the tray, and then the cubes" go there too.
        named = self.nouns.things.where(_is_plainly_named)
        also = named.map(lambda things: MoveClause(things, Place("there")))
        later = self.joiner.where(lambda order: order == (THEN,)) | say("[,] before")
        sequel: Parser[Reading] = (later >> also << say("[after|after that|last]")).map(
            lambda m: (THEN, m)
        )
        sequel |= (say("[,] [but] [only] after") >> also).map(
            lambda m: (FIRST, m, RESUME)
        )
        sequels = sequel.list_of(NOTHING).map(flattened)
        return pairs | pairs.then(sequels.strained(), chained)

    def _commands(self) -> Parser[Reading]:
        say, place = self.say, self.places.place
        pairs = self._pairs(place)
        fronted = place.then(
            say("[,]") >> say(f"{PUT} | go | goes") >> self.nouns.things,
            lambda p, t: (MoveClause(t, p),),
        )
        fronted |= (
            (say(PUT) >> place)
            .then(self.nouns.things, lambda p, t: (MoveClause(t, p),))
            .strained()
        )
        excepting = self.nouns.exceptions << say(",") << self.places.opening
        whole = self.nouns.things.where(lambda things: not things.exceptions)
        wanted = self._pairs(
            say("[to be|to go|to end up|to sit] [put|placed|moved|sitting]") >> place
        )
        # "Take the cube behind the can" says where it is, and "move" where it goes.
        shifted = self.places.by_something | self.places.destination
        by_something = shifted.where(lambda p: p.relation == "by")
        return (
            say(PUT) >> say("[:]") >> pairs
            | say(_CARRY) >> self._pairs(self.places.destination)
            | say("add") >> pairs.map(lambda reading: _counting(reading, "more"))
            | say("(i|we) (want|need|would like)") >> wanted.map(_in_all)
            | say("[would you|do you] mind")
            >> say(
                "putting | placing | moving | sorting | dropping | setting | popping | standing | stacking"
            )
            >> pairs
            | say("have") >> self._pairs(say("sit | stand | go | end up") >> place)
            | say(_SHIFT) >> self._pairs(shifted).where(_goes_by_something)
            | say("slide | nudge") >> self._pairs(by_something)
            | fronted
            | (
                say("(clear|clean|tidy) [off|up]")
                >> say(TABLE)
                >> self.places.destination
            )
            .where(lambda where: where.relation == "in")
            .map(lambda where: (MoveClause(ALL_ON_THE_TABLE, where),))
            | excepting.then(
                say(f"{PUT} | move") >> whole.then(place, MoveClause), _excepted_first
            )
        )

    def _statements(self) -> Parser[Reading]:
        say, place = self.say, self.places.place
        stacked = say(MUST) >> say("be stacked") >> self.places.on_item
        rule = self._move(self.goes >> place | stacked).map(_as_a_rule)
        rule = self.places.sentences.in_turn(rule)
        rule |= rule.then(self.joiner.then(self._pairs(place), chained), chained)
        is_there = (
            say("(is|are) [all|both] [put|placed]") >> place
            | self.goes >> place
            | stacked
        )
        is_there |= say("(is|are) stacked") >> self.places.on_item
        # A bare "X is in Y" describes the table. It asks for something only after words
        # such as these.
        more = self.joiner >> say("[that]") >> self._pairs(is_there | place)
        self.outcome = (
            self._move(is_there).then(more.otherwise(()), chained).map(_in_all)
        )
        return (
            rule.map(_in_all)
            | say("(make sure|ensure|make it so) [that] | see to it that")
            >> self.outcome
        )

    def _stacking(self) -> Parser[Reading]:
        """`Stack the cubes in the tray` is not here: it asks for a tower."""
        say, nouns = self.say, self.nouns
        stack = say("stack | pile | balance | stacking")
        more = self.joiner.then(self._pairs(self.places.place), chained).otherwise(())
        item = nouns.phrase.where(
            lambda p: len(p.kinds) == 1 and not nouns.holds(p.kinds[0].noun)
        )
        link = say("[,] [which goes]")
        chain = (
            item.list_of(link >> say(ON))
            .where(lambda phrases: len(phrases) > 2)
            .map(_one_on_the_next)
        )
        # "Put A on B on C" may also be about the A that is on B now.
        chains = stack >> chain | say(PUT) >> chain.strained()
        topped = (say("[,] with") >> self.nouns.things << say("on top")).map(
            lambda things: (MoveClause(things, Place("on-last")),)
        )
        stacked = stack >> self._move(self.places.on_item) | chains
        heading = say("(build|make) a (tower|stack)") >> say(
            "by (stacking|putting|placing) | : [stack|put|place]"
        )
        return (stacked | stacked.then(topped, chained)).then(
            more, chained
        ) | heading >> self._pairs(self.places.on_item)

    def _filling(self) -> Parser[Reading]:
        say, containers, things = self.say, self.nouns.containers, self.nouns.things

        filled = containers.then(say("with") >> things, _fill).series(self.joiner)
        holds = say(MUST) >> say("contain | hold | get | have") | say(
            "gets | takes | is for"
        )
        return say("fill | load") >> filled | containers.then(
            holds >> things, _fill
        ).map(_in_all)

    def _sorting(self) -> Parser[Reading]:
        say = self.say
        anywhere = Place("in", (Phrase((Kind((), ANYTHING),)),))
        by_color = (say("sort") >> self.nouns.things << self.by_color).map(
            lambda things: (_matching(MoveClause(things, anywhere)),)
        )
        # In "sort the cans: red into ...", what follows says it all, and the heading
        # only lends it a noun.
        topic = say("[the|all the|all|these]") >> self.nouns.noun.where(
            lambda noun: noun.number != "one" and not self.nouns.holds(noun)
        )
        topic = topic | say("[everything|the table|these|them]").means(ANYTHING)
        heading = (
            say(_SORT)
            >> topic
            << self.by_color.otherwise(None)
            << say("[as follows|like this]")
        )
        bare = self.nouns.noun.where(
            lambda noun: self.nouns.holds(noun) and noun.number == "many"
        )
        into = (
            heading << say("(in|into) [the]") << bare << self.by_color.otherwise(None)
        )
        heading |= say("put away") >> topic | say("put") >> topic << say("away")
        detail = say(": | , | . | [,] with") >> (self.verbless | self.statements)
        detail |= (
            say(": | .") >> self.commands
            | say("[,] (so|such) that | [,] so") >> self.outcome
        )
        detail |= say("[,|by] (putting|placing|moving)") >> self._pairs(
            self.places.place
        )
        topics = heading.map(Topic) | into.map(
            lambda noun: Topic(noun, names_containers=True)
        )
        return by_color | topics.then(detail, lambda first, reading: (first, *reading))


def _goes_by_something(reading: Reading) -> bool:
    moves = [each for each in reading if isinstance(each, MoveClause)]
    return any(move.place.relation == "by" for move in moves)


def _is_plainly_named(things: Things) -> bool:
    """With nothing after its noun that could be where it goes."""
    return bool(things.phrases) and not any(
        isinstance(restriction.test, Place)
        for phrase in things.phrases
        for restriction in phrase.restrictions
    )


def _fill(containers: tuple[Phrase, ...], contents: Things) -> Reading:
    return (MoveClause(contents, Place("in", containers)),)


def _counting(reading: Reading, sense: CountSense) -> Reading:
    return tuple(
        replace(each, sense=sense) if isinstance(each, MoveClause) else each
        for each in reading
    )


def _in_all(reading: Reading) -> Reading:
    """For words that describe how the table is to be, and not what is to be done."""
    return _counting(reading, "in all")


def _one_on_the_next(phrases: tuple[Phrase, ...]) -> Reading:
    """From the second link on, a clause's subject is the base of the one before."""
    moves = [
        MoveClause(Things(pronoun="base"), Place("on", (base,))) for base in phrases[2:]
    ]
    return (MoveClause(Things(phrases[:1]), Place("on", phrases[1:2])), *moves)


def _as_a_rule(reading: Reading) -> Reading:
    """`Any red can goes in the tray` is about all of them;
    `put any red can in the tray`, about one.
    """
    move, *sequel = reading
    assert isinstance(move, MoveClause)
    phrases = (
        replace(p, determiner="each") if p.determiner == "any" else p
        for p in move.things.phrases
    )
    return (replace(move, things=replace(move.things, phrases=tuple(phrases))), *sequel)


def _with_exceptions(move: MoveClause, exceptions: tuple[Phrase, ...]) -> MoveClause:
    return replace(
        move, things=replace(move.things, exceptions=exceptions), exceptions_trail=True
    )


def _excepted_first(exceptions: tuple[Phrase, ...], move: MoveClause) -> Reading:
    return (replace(move, things=replace(move.things, exceptions=exceptions)),)


def _matching(move: MoveClause) -> MoveClause:
    """`By colour`: each thing goes to the container of its own colour."""
    matching = Adjective("matching")
    if not move.place.things:
        anything = Phrase((Kind((matching,), ANYTHING),))
        return replace(move, place=Place("on", (anything,)))
    phrases = []
    for phrase in move.place.things:
        kinds = tuple(
            replace(kind, adjectives=(*kind.adjectives, matching))
            for kind in phrase.kinds
        )
        phrases.append(replace(phrase, kinds=kinds))
    return replace(move, place=Place(move.place.relation, tuple(phrases)))
