"""The grammar of where things go, and of the words that join clauses."""

from collections.abc import Iterable

from planproof.domains.english.grammar.combinators import NOTHING, Parser
from planproof.domains.english.grammar.nouns import IN, ON, TABLE, NounGrammar
from planproof.domains.english.grammar.syntax import Kind, Phrase, Place, Reading

ORDER_WORDS = frozenset(
    {"first", "then", "next", "after", "afterwards", "finally", "lastly"}
)

PUT = (
    "put | place | drop | set | lay | sort | deposit | store | stow | load | pack"
    " | group | arrange"
    " | position | toss | throw | chuck | dump | stick | pop | insert | tidy"
    " | organize | organise | separate"
    " | (put|tidy|pack|stow) away | (put|set|lay) down | put back | (tidy|pack) up"
    " | pick and place"
)
MUST = "should | must | shall | (has|have|need|needs|ought|is|are) to"

_OPENING = (
    "please | kindly | now | also | just | first | firstly | first of all | then"
    " | next | finally | lastly"
    " | afterwards | after that | (hey|hi|hello|ok|okay|alright) [robot] | robot"
    " | let us | go ahead and"
    " | (can|could|would|will) you | (i|we) (want|need|would like) you to"
    " | you (should|must|need to|have to)"
    " | (i|we) need to | try to | (your|the) (task|job|goal) is to | task :"
    " | help me [to] | remember to"
    " | (be|make) sure to | make sure you | do not forget to"
    " | would you be so kind as to | carefully"
    " | gently | simply | likewise | similarly | meanwhile"
)
_CLOSING = (
    "please | for me | thanks | thank you | now | too | as well | also | again"
    " | if you would | carefully"
    " | gently | one (by one|at a time)"
)


class PlaceGrammar:
    def __init__(self, nouns: NounGrammar) -> None:
        self.nouns = nouns
        say = nouns.say
        self.opening = (say(_OPENING) << say("[,|:]")).list_of(NOTHING).otherwise(())
        self.closing = (say("[,]") >> say(_CLOSING)).list_of(NOTHING).otherwise(())
        joiner = (
            say("[,] (and|while|whereas|but|then) | , | first [,] [and] then")
            << self.opening
        )
        self.joiner = say("[please]") >> joiner

        at, onto = (
            self._places(IN, f"{ON} | above"),
            self._places("into | in to | to | over to", "onto | on to"),
        )
        self.place = say("[back|away|down|over|together]") >> (at | onto)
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
            | say.table({"on top": Place("on-last"), "there": Place("there")})
        )

    def is_on_item(self, place: Place) -> bool:
        holds = any(self.nouns.holds(phrase.kinds[0].noun) for phrase in place.things)
        return place.relation in ("on", "under", "on-last") and not holds


def chained(*readings: Reading) -> Reading:
    return flattened(readings)


def flattened(readings: Iterable[Reading]) -> Reading:
    return tuple(clause for reading in readings for clause in reading)
