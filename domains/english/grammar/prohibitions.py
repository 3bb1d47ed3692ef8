"""The grammar of clauses that say where things must not go."""

from planproof.domains.english.grammar.arranging import EVERYTHING
from planproof.domains.english.grammar.combinators import Parser
from planproof.domains.english.grammar.places import PUT, PlaceGrammar
from planproof.domains.english.grammar.syntax import Forbid, Place, Things

_NOT = (
    "do not [ever] | never | (be|make) sure (not to|you do not|to not)"
    " | be careful not to | under no circumstances"
    " | you (are not allowed to|must not|should not|may not|cannot)"
)
_MAY_NOT = (
    "(must|should|may|can|does|do|shall) (not|never) | cannot | (is|are) not (to|allowed to)"
    " | never"
)
_GO = "go | goes | end up | ends up | belong | get | be (put|placed|stacked)"


def prohibition(places: PlaceGrammar) -> Parser[Forbid]:
    say, things = places.nouns.say, places.nouns.negated_things
    place = places.place << say("[at any point|at any time|ever|at all]")
    verb = say(f"{PUT} | stack | move")
    rules = say(_NOT) >> verb >> things.then(place, Forbid)
    rules |= say(_NOT) >> say("let") >> things.then(say(_GO) >> place, Forbid)
    ing = say("(avoid|no) (putting|placing|dropping|stacking)")
    rules |= ing >> things.then(place, Forbid)
    sure = say("[make sure|make sure that|ensure|ensure that]")
    rules |= sure >> things.then(say(_MAY_NOT) >> say(_GO) >> place, Forbid)
    rules |= things.then(say("(is|are) not allowed") >> place, Forbid)
    rules |= say("no") >> things.then(say("[go|goes|allowed]") >> place, Forbid)
    nothing = sure >> say("nothing [should|must|may|can] [go|goes|end up|ends up]")
    rules |= (nothing >> place).map(lambda where: Forbid(EVERYTHING, where))

    out_of = say("out of") >> places.nouns.containers.map(lambda p: Place("in", p))
    out_of |= say("out [of it|of there]").means(Place("in-last"))
    out_of |= say("off [of]") >> places.nouns.places.map(lambda p: Place("on", p))
    rules |= say("keep | leave") >> things.then(out_of, Forbid)
    stays = say("stay | stays | (should|must|has to|needs to) (stay|be kept)")
    rules |= sure >> things.then(stays >> out_of, Forbid)
    unused = say(_NOT) >> say("use") >> places.nouns.containers
    return rules | unused.map(lambda p: Forbid(EVERYTHING, Place("in", p)))


def alternative_ruled_out(places: PlaceGrammar) -> Parser[Forbid]:
    """`…, not in the bowl`."""
    ruled_out = places.nouns.say("[,] [and|but] (not|never)") >> places.place
    return ruled_out.map(lambda place: Forbid(Things(pronoun="them"), place))
