"""The grammar of clauses that open and close drawers, and turn appliances on and off."""

from planproof.domains.english.grammar.combinators import Parser
from planproof.domains.english.grammar.places import MUST, PlaceGrammar
from planproof.domains.english.grammar.syntax import Operate

_BEFORE = {
    "open": "open | open up | (pull|slide) (open|out)",
    "close": "close | shut | close up | (push|slide) (in|shut|closed)",
    "switch-on": "(turn|switch) on",
    "switch-off": "(turn|switch|shut) off",
}
_AROUND = {
    "open": ("pull | slide | open", "open | out | up"),
    "close": ("push | slide", "[back] (in|shut|closed)"),
    "switch-on": ("turn | switch", "[back] on"),
    "switch-off": ("turn | switch | shut", "[back] off"),
}
_STATE = {
    "open": "open | opened",
    "close": "closed | shut",
    "switch-on": "[turned|switched] on",
    "switch-off": "[turned|switched] off",
}


def operating_clause(places: PlaceGrammar) -> Parser[Operate]:
    clauses = [_operation(places, how) for how in _BEFORE]
    return clauses[0] | clauses[1] | clauses[2] | clauses[3]


def _operation(places: PlaceGrammar, how: str) -> Parser[Operate]:
    say, nouns = places.nouns.say, places.nouns
    things = nouns.things.where(lambda said: not said.exceptions)
    verb, particle = _AROUND[how]
    state = say(_STATE[how])
    said = say(_BEFORE[how]) >> things | say(verb) >> things << say(particle)
    said |= things << say(MUST) << say("be") << state
    said |= say("(make sure|ensure) [that]") >> things << say("is | are") << state
    said |= say("leave | (i|we) (want|need|would like)") >> things << state
    return said.map(lambda found: Operate(found, how))
