"""The words around clauses: courtesies, which mean nothing, and words of order."""

from planproof.domains.english.grammar.combinators import NOTHING, Lexicon, Parser
from planproof.domains.english.grammar.syntax import Order, Reading

ORDER_WORDS = frozenset(
    {"first", "then", "next", "after", "afterwards", "finally", "lastly"}
)
THEN, FIRST, LAST, RESUME = map(Order, ("then", "first", "last", "resume"))
AS_LISTED = Order("as listed")

_OPENING = (
    "please | kindly | now | also | just | robot | let us | go ahead and | go and"
    " | (hey|hi|hello|ok|okay|alright|all right|yo|right|so|um|uh|umm|hmm|er|well|oh|yeah)"
    " [robot|there|buddy] | (good morning|sorry|actually|maybe|quickly|real quick)"
    " | (can|could|would|will) (you|u|ya) [possibly|maybe] | (i|we) (want|need|would like)"
    " you to | you (should|must|need to|have to|can) | (i|we) need to | try (to|and)"
    " | (your|the) (task|job|goal) is to | task : | help me [to] | remember to"
    " | (be|make) sure to | make sure you | do not forget to | (can|could) we"
    " | would you be (so kind as|able|kind enough) to | any chance you (could|can)"
    " | do (me|us) a favor [and] | be a (dear|pal) and | (it is) time to | time to"
    " | (it would|that would) be (great|nice|good|lovely) if you could"
    " | i (was wondering|wonder) if you could | i would (love|like|appreciate) it if you"
    " [could] | when you (get|have) a (chance|moment|second|sec|minute)"
    " | if you (do not mind|could|can|would) | whatever you do | how about you"
    " | [the] order (matters|is important) | why do not you"
    " | let us see you | we are (done|finished) | carefully"
    " | gently | simply | likewise | similarly | meanwhile"
)
_CLOSING = (
    "please | for (me|us) | thanks [a lot|so much] | thank you [very much|so much] | cheers"
    " | ta | now | too | as well | also | again | though | ok | okay | real quick"
    " | if you (would|could|can|do not mind) | (would|will|could|can) (you|ya)"
    " | when you (get|have) a (chance|moment|second|sec|minute) | quickly | carefully"
    " | gently | neatly | one (by one|at a time) | whatever you do | instead | along the way | in the process"
)
_THEN = (
    "[only] then | next | finally | lastly | last of all | [only] (afterwards|afterward)"
    " | [only] after (that|this) | second | secondly | third | thirdly | followed by"
    " | [only] (once|when|after) (that is|you are|you have) (done|finished) [that]"
    " | [only] (once|when|after) it is (in|there|done) | (finish|end) by | to finish"
)
_FIRST = (
    "first | firstly | first (of all|off|thing) | before (that|this|anything else)"
    " | before you do (that|anything else) | (start|begin) by | to (start|begin) [with]"
)


class SentenceGrammar:
    def __init__(self, say: Lexicon) -> None:
        word: Parser[Reading] = say(_OPENING).means(())
        word |= say(_THEN).means((THEN,)) | say(_FIRST).means((FIRST,))
        self.opening: Parser[Reading] = (
            (word << say("[,|:]")).list_of(NOTHING).map(_one_order).otherwise(())
        )
        self.closing = (say("[,]") >> say(_CLOSING)).list_of(NOTHING).otherwise(())
        plain = say("[please]") >> say("[,] (and|while|whereas|but|so|plus) | , | :")
        self.joiner: Parser[Reading] = plain >> self.opening
        self.joiner |= say("[please] [,] then") >> self.opening.means((THEN,))
        self.when = say("[,]") >> say.table(
            {
                "first": FIRST,
                "last": LAST,
                "afterwards | afterward | next | second": THEN,
            }
        )
        self.thanks = (
            say(_CLOSING)
            | say("(hi|hello|hey) [robot|there] | that is (all|it) | what a mess")
        ).list_of(say("[,]"))

    def in_turn(self, clause: Parser[Reading]) -> Parser[Reading]:
        """With a word after it that says when: `the cans in the tray first`."""
        return clause | clause.then(self.when, _at_its_turn)


def _one_order(words: tuple[Reading, ...]) -> Reading:
    said = {order for word in words for order in word}
    for order in (THEN, FIRST):
        if order in said:
            return (order,)
    return ()


def _at_its_turn(reading: Reading, order: Order) -> Reading:
    if order == THEN:
        return (THEN, *reading)
    return (order, *reading, RESUME)
