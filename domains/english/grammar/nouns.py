"""The grammar of the phrases that name things:
`all the small red cubes and balls in the left tray`.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

from planproof.domains.category import COLORS, DRAWER
from planproof.domains.english.grammar.combinators import (
    NOTHING,
    Input,
    Lexicon,
    Parse,
    Parser,
    later,
)
from planproof.domains.english.grammar.lists import ListItem, scopes, share_adjectives
from planproof.domains.english.grammar.syntax import (
    Adjective,
    Kind,
    Noun,
    Phrase,
    Place,
    Restriction,
    Things,
)
from planproof.domains.english.grammar.tokens import tokenize
from planproof.domains.pack import Pack
from planproof.domains.words import NUMBER_WORDS

IN = "in | inside [of] | within"
ON = "on | on [the] top of | atop | upon"
TABLE = "[the] (table|tabletop|desk|table top|workbench)"

_ADJECTIVES = {
    "small | little | tiny | small (sized|size)": Adjective("size", "small"),
    "medium | (medium|mid|normal|regular) (sized|size)": Adjective("size", "medium"),
    "big | large | huge | (large|big) (sized|size)": Adjective("size", "large"),
    "smallest | littlest | tiniest": Adjective("extreme", "smallest"),
    "biggest | largest": Adjective("extreme", "largest"),
    "smaller": Adjective("extreme", "smaller"),
    "bigger | larger": Adjective("extreme", "larger"),
    "leftmost | left most | far left": Adjective("extreme", "leftmost"),
    "rightmost | right most | far right": Adjective("extreme", "rightmost"),
    "middle | center | central": Adjective("extreme", "middle"),
    "closest | nearest | closer | nearer | near": Adjective("extreme", "closest"),
    "farthest | farther | far | most distant": Adjective("extreme", "farthest"),
    "front | frontmost": Adjective("extreme", "front"),
    "rear | backmost": Adjective("extreme", "back"),
    "top | topmost": Adjective("extreme", "top"),
    "bottom": Adjective("extreme", "bottom"),
    "left [hand] [side]": Adjective("side", "left"),
    "right [hand] [side]": Adjective("side", "right"),
    "other | remaining | leftover": Adjective("other"),
    "empty": Adjective("empty"),
    "matching | (matching|same) (color|colored) | color (matched|matching)"
    " | corresponding": Adjective("matching"),
}
_OF_DRAWERS = {
    "upper | uppermost | highest": Adjective("extreme", "top"),
    "lower | lowest | bottommost": Adjective("extreme", "bottom"),
}
_SIDE = "(on|at) (the|your|the robot's) {} [hand] [side] [of the table]"
_AFTER_NOUN = {
    _SIDE.format("left"): Adjective("side", "left"),
    _SIDE.format("right"): Adjective("side", "right"),
    "(on|at) the far left | farthest [to the|on the] left": Adjective(
        "extreme", "leftmost"
    ),
    "(on|at) the far right | farthest [to the|on the] right": Adjective(
        "extreme", "rightmost"
    ),
    "(that|which) (is|are) left [over] | left over | that (remain|remains)": Adjective(
        "other"
    ),
    "in the (middle|center)": Adjective("extreme", "middle"),
    "(in|at|from) the (middle|center) of the table"
    " | (in|at|from) [the] table (center|middle)": Adjective("extreme", "center"),
    "(in|at) the (front|very front) [of the table]": Adjective("extreme", "front"),
    "(in|at) the (back|rear|very back) [of the table] | farthest back": Adjective(
        "extreme", "back"
    ),
    "[the] (closest|nearest|closer|nearer) [to] (you|the robot|the arm|the base|your base)"
    " | [the] (closest|nearest)": Adjective("extreme", "closest"),
    "[the] (farthest|farther|further) [away] from (you|the robot|the arm|the base|your base)"
    " | [the] farthest [away|out]": Adjective("extreme", "farthest"),
    "(of|with) (the same|its|their|its own|their own) color"
    " | (of|with) [the|a] (matching|corresponding) color"
    " | (that matches|that match|which matches|matching)"
    " (its|their|in) (color|colors)": Adjective("matching"),
}
_TO_THE = "[on|to|at] [the] [immediate] {} [hand] [side] of"
WAYS = {
    "next to | beside | besides | near [to] | by | close (to|by) | alongside | adjacent to"
    " | [up] against": "next_to",
    _TO_THE.format("left"): "left_of",
    _TO_THE.format("right"): "right_of",
    "in front of | infront of | (to|at) the front of": "in_front_of",
    "behind | in back of": "behind",
}
_COMPARTMENT = "(the|a) [top|upper|open] (layer|drawer|shelf|compartment) of"
PRECISELY = "[somewhere|exactly|halfway|midway]"
ANYTHING = Noun(word="things")


class NounGrammar:
    """Its nouns come from the pack."""

    def __init__(self, pack: Pack, say: Lexicon) -> None:
        self.pack = pack
        self.say = say
        self.conjunction = say(
            "[,] (and|and also|as well as|along with|together with|plus) | ,"
        )
        numbers = {f"{word} | {n}": n for n, word in enumerate(NUMBER_WORDS, 1)}
        numbers |= {str(n): n for n in range(13, 100)}
        self.number = say.table(numbers)
        self.color = say.table(
            {f"{c} [colored]": Adjective("color", c) for c in COLORS}
        )
        self.adjective = (
            self.color
            # "All the reds cans" is a common typo.
            | say.table(
                {f"{c}s": Adjective("color", c) for c in COLORS if c != "orange"}
            )
            | say.table({f"non {c}": Adjective("not-color", c) for c in COLORS})
            | say.table(_ADJECTIVES)
        )
        if pack.has_fixtures:
            self.adjective |= say.table(_OF_DRAWERS)
        self.noun = self._nouns()
        self.kinds = self._kinds(self.conjunction)
        self.phrase: Parser[Phrase] = self._phrase(self.kinds)
        self.phrases = self.phrase.list_of(self.conjunction).expand(scopes)
        self.containers = self.phrases.where(
            lambda ps: all(self.holds(p.kinds[0].noun) for p in ps)
        )
        self.by_landmark = self._by_landmark()
        self.places = self.phrase.map(lambda p: (p,)) | self.containers
        either = self.conjunction | say("[,] (or|nor)")
        negated_phrases = (
            self._phrase(self._kinds(either)).list_of(either).expand(scopes)
        )
        self.exceptions = (
            say(
                "[,] (except|except for|but|but not|and not|not|just not|other "
                "than|apart from|aside from|excluding"
                "|with the exception of|save for|minus)"
            )
            >> negated_phrases
        )
        both = say("both") >> self.phrases.where(
            lambda ps: sum(len(p.kinds) for p in ps) == 2
        )
        self.things = self._things(self.phrases | both) | (
            say("all") >> self.exceptions
        ).expand(_all_but)
        excepted = (
            say("[,] (except|except for|other than|apart from|aside from|excluding)")
            >> self.phrases
        )
        self.things |= (
            (self.phrases + excepted)
            .then(
                self.conjunction >> self.phrases,
                lambda first, also: Things(*first, also=also),
            )
            .where(_resumes)
        )
        self.negated_things = self._things(negated_phrases)

    def _by_landmark(self) -> Parser[Place]:
        """`next to the bowl`, and `between the two trays`."""
        say = self.say
        # "Each other" is no landmark.
        phrase = self.phrase.where(
            lambda p: p.kinds[0].noun.word or p.determiner == "the"
        )
        way = say(PRECISELY) >> say.table(WAYS)
        nearest = say("right | just | directly | immediately") >> say.table(WAYS)
        one = way.then(phrase, lambda way, p: Place("by", (p,), way))
        one |= nearest.then(
            phrase, lambda way, p: Place("by", (p,), way, is_nearest=True)
        )
        one |= ((way | nearest) << say("it | that")).map(
            lambda way: Place("by", way=way, points_back=True)
        )
        side = say.table({f"(to|on) its {s}": f"{s}_of" for s in ("left", "right")})
        one |= side.map(lambda way: Place("by", way=way, points_back=True))
        hand = say.table({f"s {s} [hand] [side]": f"{s}_of" for s in ("left", "right")})
        one |= (say("[just|directly]") >> say("to | on | at") >> phrase).then(
            hand, lambda p, way: Place("by", (p,), way)
        )
        between = say(f"{PRECISELY} | right | directly") >> say(
            "[in] between | inbetween | in the (middle|gap|space) between | in the middle of"
        )
        ends = phrase.map(lambda p: (p,)) | (phrase + (say("and") >> phrase))
        two = between >> ends.expand(scopes).where(_could_be_two)
        one |= (between >> say("them | those")).means(
            Place("by", way="between", points_back=True)
        )
        return one | two.map(lambda phrases: Place("by", phrases, "between"))

    def _things(self, phrases: Parser[tuple[Phrase, ...]]) -> Parser[Things]:
        it, them = Things(pronoun="it"), Things(pronoun="them")
        pronoun = self.say.table(
            {
                "it | that": it,
                "(them|they) [all|both] | (all|both|each|either|any) of them"
                " | those | these": them,
                "(the|its|their) contents": them,
            }
        )
        return pronoun | phrases.then(
            (self.exceptions << self.say("[,]")).otherwise(()), Things
        )

    def is_object_name(self, word: str) -> bool:
        symbols = "|".join(
            re.escape(category.symbol) for category in self.pack.categories.values()
        )
        return (
            "_" in word
            and re.fullmatch(rf"([a-z]+_)*({symbols})(_\d+)?", word) is not None
        )

    def _nouns(self) -> Parser[Noun]:
        def names(text: Input, start: int) -> Iterable[Parse[Noun]]:
            if start < len(text.words) and self.is_object_name(
                word := text.words[start]
            ):
                text.furthest = max(text.furthest, start + 1)
                yield Parse(Noun(number="one", name=word, word=word), start + 1)

        holders = tuple(
            name for name, category in self.pack.categories.items() if category.holds
        )
        words = []
        for word in ("thing", "object", "item"):
            words.append(Noun(number="one", word=word))
        for word in ("things", "objects", "items", "stuff"):
            words.append(Noun(number="many", word=word))
        words.append(Noun(number="one", stands_in=True, word="one"))
        words.append(Noun(number="many", stands_in=True, word="ones"))
        if holders:
            words += [
                Noun(holders, "one", word="container"),
                Noun(holders, "many", word="containers"),
            ]
        for term in self.pack.nouns():
            overlaps = any(
                self.pack.categories[name].mention for name in term.categories
            )
            one = Noun(term.categories, "one", word=term.singular, overlaps=overlaps)
            words.append(replace(one, number="mass") if term.uncountable else one)
            words.append(replace(one, number="many", word=term.plural))
        common_nouns = self.say.phrases((tokenize(noun.word), noun) for noun in words)
        return common_nouns | Parser(names)

    def _kinds(self, conjunction: Parser[object]) -> Parser[tuple[Kind, ...]]:
        adjectives = self.adjective.list_of(NOTHING)
        # In "the small, red cube" the comma joins; in "the red, green and blue cubes"
        # it lists.
        sized = self.adjective.where(lambda a: a.kind == "size") << self.say(",")
        adjectives |= sized.then(self.color, lambda size, color: (size, color))
        item = adjectives.otherwise(()).then(self.noun, ListItem)
        # "The top" and "the middle" are places, not things with their noun left out.
        alone = adjectives.where(
            lambda said: (
                not {"top", "bottom", "middle", "front", "back", "closest", "farthest"}
                & {a.value for a in said}
            )
        )
        item |= alone.map(lambda said: ListItem(said, None))
        lists = item.list_of(conjunction).expand(
            lambda items: share_adjectives(items, self.pack)
        )
        return lists.where(
            lambda kinds: len({self.holds(k.noun) for k in kinds if k.noun.word}) < 2
        )

    def holds(self, noun: Noun) -> bool:
        return any(self.pack.categories[name].holds for name in noun.categories)

    def _counts(self) -> Parser[Phrase]:
        """`two`, `at least two` and `two more`, still without a noun."""
        say, number = self.say, self.number
        some = (say("[any]") >> number).map(lambda n: Phrase((), "count", n))
        some |= (say("at least") >> number).map(
            lambda n: Phrase((), "count", n, sense="in all")
        )
        more = number << say("more | further | additional | extra")
        more |= say("another") >> number
        more |= say("(a|an) (further|additional|extra)").means(1)
        return some | more.map(lambda n: Phrase((), "count", n, sense="more"))

    def _determiner(self, some: Parser[Phrase]) -> Parser[Phrase]:
        say, number = self.say, self.number
        start = say.table(
            {
                "the | that | this | my | our | (its|their) [own]": Phrase((), "the"),
                "[absolutely] all [the|of the|these|of these|those|of those]"
                " | all [of] (this|that|my)"
                " | these | those": Phrase((), "all"),
                "(each|every|each and every) [single] one of the | each of the": Phrase(
                    (), "each"
                ),
                "each | (every|each and every) [single]": Phrase((), "each"),
                "any": Phrase((), "any"),
                "both [the|of the]": Phrase((), "the", 2),
                "a | an | a single": Phrase((), "count", 1),
                "another": Phrase((), "count", 1, another=True),
                "a (pair|couple) of": Phrase((), "count", 2),
            }
        )
        start |= (
            say("the | those | these | all [the|of the]") >> number << say("[of the]")
        ).map(lambda n: Phrase((), "the", n))
        either = say("either").means(Phrase((), "count", 1, partitive=True))
        part = (some | either) << say("of the")
        partitive = part.map(lambda p: replace(p, partitive=True))
        return start | (some | either | partitive)

    def _phrase(self, kinds: Parser[tuple[Kind, ...]]) -> Parser[Phrase]:
        say = self.say
        some = self._counts()
        start = self._determiner(some)
        phrase = start.otherwise(Phrase((), "none")).then(
            kinds, lambda p, k: replace(p, kinds=k)
        )
        phrase = phrase.where(_agrees)
        counted = phrase.where(
            lambda p: p.determiner == "count" and len(p.kinds) == 1 and not p.another
        )
        counted = counted.where(
            lambda p: p.kinds[0].noun.categories and not self.holds(p.kinds[0].noun)
        )
        phrase |= (counted << say("of (each|every) color")).map(
            lambda p: replace(p, per_color=True)
        )

        which = say("whichever | whatever") >> kinds.map(Phrase)
        which = which.then(
            say("is | are") >> later(lambda: self._test),
            lambda p, test: replace(p, restrictions=(Restriction(test),)),
        )
        phrase |= which
        other = (Adjective("other"),)
        ones = Noun(stands_in=True, word="ones")
        rest = Phrase((Kind(other, Noun(word="rest")),), "all")
        phrase |= say.table(
            {
                "everything | all | anything | it all | whatever is": Phrase(
                    (Kind((), ANYTHING),), "all"
                ),
                "(everything|anything|all) else": Phrase(
                    (Kind(other, ANYTHING),), "all"
                ),
                "[all|all of] the (rest|remainder)": rest,
                "(whatever|what|everything that) (is left|remains) [over]": rest,
                "[all|all of] the (others|rest of them) | (all|any) others": Phrase(
                    (Kind(other, ones),), "all"
                ),
                "[all] those": Phrase((Kind((), ones),), "all"),
                "another": Phrase(
                    (Kind((), replace(ones, number="one")),), "count", 1, another=True
                ),
            }
        )
        phrase |= (say("[all|all of] the (rest|remainder) of the") >> kinds).map(
            lambda ks: Phrase(
                tuple(replace(k, adjectives=other + k.adjectives) for k in ks), "all"
            )
        )
        phrase |= some.map(lambda p: replace(p, kinds=(Kind((), ones),)))
        phrase |= (say("everything | anything | all things") >> self.color).map(
            lambda color: Phrase((Kind((color,), ANYTHING),), "all")
        )
        phrase |= (say("the contents of") >> later(lambda: self.phrase)).map(
            lambda p: Phrase(
                (Kind((), ANYTHING),),
                "all",
                restrictions=(Restriction(Place("in", (p,))),),
            )
        )
        # After anything but a container, "to the left" says where it goes.
        sides = say.table(
            {
                f"to (the|your) {side}": Adjective("side", side)
                for side in ("left", "right")
            }
        )
        phrase |= phrase.where(lambda p: self.holds(p.kinds[0].noun)).then(
            sides,
            lambda p, side: replace(
                p, restrictions=(Restriction((Kind((side,), ANYTHING),)),)
            ),
        )
        if self.pack.has_fixtures:
            phrase |= self._of_a_cabinet(phrase)
        phrase <<= say("[you see|that you see|you can see|you can find|you find]")
        restrictions = self._restriction().list_of(NOTHING).otherwise(())
        return phrase.then(
            restrictions, lambda p, r: replace(p, restrictions=p.restrictions + r)
        )

    def _of_a_cabinet(self, phrase: Parser[Phrase]) -> Parser[Phrase]:
        """`the top drawer of the cabinet`. People call a whole chest of them a drawer
        too."""

        def is_a_drawer(said: Phrase) -> bool:
            return said.kinds[0].noun.categories == (DRAWER,)

        def owned(drawer: Phrase, owner: Phrase) -> Phrase:
            if is_a_drawer(owner):
                return drawer
            within = Restriction(Place("by", (owner,), "within"))
            return replace(drawer, restrictions=(within,))

        return phrase.where(is_a_drawer).then(self.say("of") >> phrase, owned)

    def _restriction(self) -> Parser[Restriction]:
        say, phrase = self.say, later(lambda: self.phrase)
        after_noun = say.table(_AFTER_NOUN).map(lambda a: (Kind((a,), ANYTHING),))
        place = (
            (say(IN) >> phrase).map(lambda p: Place("in", (p,)))
            | (say(ON) >> phrase).map(lambda p: Place("on", (p,)))
            | (say("under | underneath | beneath") >> phrase).map(
                lambda p: Place("under", (p,))
            )
            | (say("on") >> say(TABLE)).means(Place("table"))
            | later(lambda: self.by_landmark)
            | (say(IN) >> say(_COMPARTMENT) >> phrase).map(
                lambda p: Place("by", (p,), "within")
            )
        )
        rank = say("[the]") >> say.table(
            {
                "(closest|nearest|closer|nearer) [to]": "closest",
                "(farthest|farther|further) [away] from": "farthest",
            }
        )
        ranked = rank.then(phrase, lambda way, p: Place("by", (p,), way))
        ranked |= (rank << say("it")).map(lambda way: Place("by", (), way, True))
        sources = later(lambda: self.places).where(
            lambda phrases: not any(map(_is_direction, phrases))
        )
        out_of = say("from [inside|within] | out (of|from) | off [of]")
        origin = (out_of >> sources).map(lambda p: Place("in", p))
        origin |= (say("from | off [of]") >> say(TABLE)).means(Place("table"))
        origin |= (say("from [on|the] top of | off the top of") >> phrase).map(
            lambda p: Place("on", (p,))
        )
        origin |= say("(from|out of) (it|there)").means(Place("in-last"))

        plain = self.adjective.where(lambda a: a.kind in ("color", "size"))
        quality = plain.list_of(say("[and]")).where(
            lambda q: len({a.kind for a in q}) == len(q)
        )
        named = say("[a|an]") >> quality.otherwise(()).then(
            self.noun.where(lambda n: n.categories), Kind
        )
        options = (quality.map(lambda q: Kind(q, ANYTHING)) | named).list_of(
            say("[,] (or|nor) | ,")
        )
        posture = say("[sitting|lying|standing|resting|located]")
        test = self._test = options | posture >> (after_noun | place | ranked)
        that_is = say("(that|which) (is|are)")
        now = say("[currently|now|still|already]")
        return (
            (
                after_noun
                | ranked
                | say(
                    "currently | [currently] (sitting|lying|standing|resting|located)"
                )
                >> (place | ranked | after_noun)
            ).map(Restriction)
            | (say("(left|remaining|still) on") >> say(TABLE)).means(
                Restriction(Place("table"))
            )
            # "The cans in the tray" far more often names where they should go than
            # where they are.
            | place.map(Restriction).strained()
            | origin.map(lambda p: Restriction(p, source=True))
            | (that_is >> now >> test).map(Restriction)
            | (that_is >> say("(not|neither) [already|yet]") >> test).map(
                lambda t: Restriction(t, True)
            )
            | (say("not [already|yet]") >> place).map(lambda p: Restriction(p, True))
        )


def _could_be_two(phrases: tuple[Phrase, ...]) -> bool:
    kinds = _kinds_in(phrases)
    return len(kinds) == 2 or (len(kinds) == 1 and kinds[0].noun.number != "one")


def _kinds_in(phrases: Iterable[Phrase]) -> list[Kind]:
    return list(chain.from_iterable(phrase.kinds for phrase in phrases))


def _categories(nouns: Iterable[Noun]) -> set[str]:
    return set(chain.from_iterable(noun.categories for noun in nouns))


def _all_but(exceptions: tuple[Phrase, ...]) -> Iterable[Things]:
    """`All but the red cubes` may also mean all the other cubes."""
    kinds = _kinds_in(exceptions)
    counted = all(phrase.determiner == "count" for phrase in exceptions)
    if all((kind.adjectives or counted) and kind.noun.categories for kind in kinds):
        wholes = dict.fromkeys(Kind((), kind.noun) for kind in kinds)
        yield Things((Phrase(tuple(wholes), "all"),), exceptions)


def _resumes(things: Things) -> bool:
    """Whether what follows the exceptions cannot be one of them, as a ball is no
    exception to cubes.
    """
    before = [kind.noun for kind in _kinds_in(things.phrases)]
    after = [kind.noun for kind in _kinds_in(things.also)]
    return (
        all(noun.categories for noun in before + after)
        and _categories(before).isdisjoint(_categories(after))
        and things.also[0].determiner != "none"
        and bool(things.exceptions[-1].kinds[-1].noun.word)
    )


def _is_direction(phrase: Phrase) -> bool:
    """`From left` and `from largest` start an order. They name no place."""
    kind = phrase.kinds[0]
    ranked = any(adjective.kind in ("side", "extreme") for adjective in kind.adjectives)
    return ranked and phrase.determiner == "none" and not kind.noun.word


def _agrees(phrase: Phrase) -> bool:
    """A count must match its noun: in `two cubes and a ball` the list under `two` ends
    at `cubes`.
    """
    numbers = {kind.noun.number for kind in phrase.kinds if kind.noun.word}
    if phrase.partitive or phrase.count is None:
        return True
    if phrase.count == 1:
        return "many" not in numbers
    return "one" not in numbers
