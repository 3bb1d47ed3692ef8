"""The grammar of where things go."""

from collections.abc import Iterable

from planproof.domains.english.grammar.combinators import Parser
from planproof.domains.english.grammar.nouns import IN, ON, TABLE, NounGrammar
from planproof.domains.english.grammar.sentences import SentenceGrammar
from planproof.domains.english.grammar.syntax import Kind, Phrase, Place, Reading

PUT = (
    "put | place | drop | set | lay | sort | deposit | store | stow | load | pack"
    " | group | arrange"
    " | position | toss | throw | chuck | dump | stick | pop | insert | tidy"
    " | organize | organise | separate | plop | plonk | bung | park | sit | stand | rest"
    " | tidy away | stash | tuck | slot | slip | putting | placing | dropping | setting"
    " | (put|tidy|pack|stow) away | (put|set|lay) down | put back | (tidy|pack) up"
    " | pick and place"
)
MUST = "should | must | shall | (has|have|need|needs|ought|is|are) to"


class PlaceGrammar:
    def __init__(self, nouns: NounGrammar) -> None:
        self.nouns = nouns
        say = nouns.say
        self.sentences = SentenceGrammar(say)
        self.opening = self.sentences.opening
        self.joiner = self.sentences.joiner

        at, onto = (
            self._places(IN, f"{ON} | above"),
            self._places("into | in to | to | over to", "onto | on to"),
        )
        by = nouns.by_landmark | self._where_it_is()
        self.place = say("[back|away|down|over|together]") >> (at | onto | by)
        so_that = say("so [that] it (is|is sitting|sits|stands|ends up) | until it is")
        onto |= so_that >> by
        onto |= say("to") >> by.where(lambda p: p.way not in ("left_of", "right_of"))
        nearer = say("(closer|nearer) to") >> nouns.phrase
        onto |= nearer.map(lambda p: Place("by", (p,), "next_to")).strained()
        self.place |= say("[back|down|over]") >> so_that >> by
        self.by_something = say("[back|down|over]") >> by
        # After "move", "in the tray" more likely says where a thing is now.
        self.destination = say("[back|away|down|over]") >> (at.strained() | onto)
        self.on_item = self.place.where(self.is_on_item)
        self.arrow = (say(": | ->") >> nouns.containers).map(
            lambda phrases: Place("in", phrases)
        )

    def _places(self, inside: str, on_top: str) -> Parser[Place]:
        say, things = self.nouns.say, self.nouns.places
        same = say("the same | that [same]") >> self.nouns.noun.where(self.nouns.holds)
        return (
            (say(inside) >> things).map(lambda p: Place("in", p))
            | (say(on_top) >> things).map(lambda p: Place("on", p))
            | (say("under | underneath | beneath | below") >> things).map(
                lambda p: Place("under", p)
            )
            | (say(f"{on_top} | to") >> say(TABLE)).means(Place("table"))
            | (say(inside) >> say("it | there | that")).means(Place("in-last"))
            | (say(inside) >> same).map(
                lambda noun: Place("in-last", (Phrase((Kind((), noun),)),))
            )
            | (say(on_top) >> say("it | that")).means(Place("on-last"))
            | say.table(
                {
                    "on top": Place("on-last"),
                    "there": Place("there"),
                    "inside | in": Place("in-last"),
                }
            )
        )

    def _where_it_is(self) -> Parser[Place]:
        say, phrase = self.nouns.say, self.nouns.phrase
        where = (
            say("where")
            >> phrase
            << say("is | was | is now | currently is | used to be")
        )
        where |= say("in [the] place of") >> phrase
        where |= say("in | into") >> phrase << say("s (place|spot)")
        return where.map(lambda p: Place("by", (p,), "in_place_of"))

    def is_on_item(self, place: Place) -> bool:
        holds = any(self.nouns.holds(phrase.kinds[0].noun) for phrase in place.things)
        return place.relation in ("on", "under", "on-last") and not holds


def chained(*readings: Reading) -> Reading:
    return flattened(readings)


def flattened(readings: Iterable[Reading]) -> Reading:
    return tuple(clause for reading in readings for clause in reading)
