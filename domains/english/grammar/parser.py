"""From an instruction's text to its readings, or to the words that stand in the way."""

from difflib import get_close_matches
from functools import lru_cache

from planproof.domains.category import COLORS
from planproof.domains.english.grammar.clauses import Grammar
from planproof.domains.english.grammar.combinators import Input, TooAmbiguous
from planproof.domains.english.grammar.syntax import ADVICE, Reading, Refusal
from planproof.domains.english.grammar.tokens import tokenize, untokenize
from planproof.domains.pack import Pack

MOST_WORDS = 300


@lru_cache(maxsize=4)
def _grammar(pack: Pack) -> Grammar:
    return Grammar(pack)


def known_words(pack: Pack) -> frozenset[str]:
    return frozenset(_grammar(pack).say.words)


@lru_cache(maxsize=16)
def readings(instruction: str, pack: Pack) -> tuple[Reading, ...]:
    """Every way to account for all of the words. Raises Refusal if there is none."""
    words = tokenize(instruction)
    grammar = _grammar(pack)
    if not words:
        raise Refusal("The instruction is empty.")
    if len(words) > MOST_WORDS:
        raise Refusal(
            f"The instruction is longer than the built-in reader's {MOST_WORDS} words. "
            f"{ADVICE}"
        )
    unknown = []
    for word in dict.fromkeys(words):
        if word not in grammar.say.words and not grammar.nouns.is_object_name(word):
            unknown.append(word)
    if unknown:
        raise _unknown_words(unknown, pack)

    try:
        return _parse(words, grammar)
    except Refusal:
        if len(lines := instruction.strip().splitlines()) < 2:
            raise
    # A line break that is not just wrapped text ends a sentence.
    return _parse(tokenize(" .\n".join(lines)), grammar)


def _unknown_words(unknown: list[str], pack: Pack) -> Refusal:
    message = f"The built-in reader does not know {', '.join(map(repr, unknown))}"
    if len(unknown) == 1:
        vocabulary: set[str] = set(COLORS)
        for term in pack.nouns():
            vocabulary.update(term.singular.split(), term.plural.split())
        near = get_close_matches(unknown[0][:40], sorted(vocabulary), n=1, cutoff=0.8)
        if near:
            message += f" (did you mean '{near[0]}'?)"
    return Refusal(f"{message}. {ADVICE}")


def _parse(words: tuple[str, ...], grammar: Grammar) -> tuple[Reading, ...]:
    text = Input(words)
    try:
        found = tuple(
            parse.value
            for parse in grammar.instruction(text, 0)
            if parse.end == len(words)
        )
    except (TooAmbiguous, RecursionError):
        raise Refusal(
            f"The instruction can be read in too many ways. {ADVICE}"
        ) from None
    if found:
        return found
    stuck = text.furthest
    if stuck >= len(words):
        ending = untokenize(words[-4:])
        problem = f"cannot make a whole request of the words up to {ending!r}"
    else:
        problem = f"cannot account for {untokenize(words[stuck : stuck + 6])!r}"
        if stuck:
            problem += f" after {untokenize(words[max(0, stuck - 3) : stuck])!r}"
    raise Refusal(f"The built-in reader {problem}. {ADVICE}")
