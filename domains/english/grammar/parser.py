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
    words, grammar = tokenize(instruction), _grammar(pack)
    if not words:
        raise Refusal("The instruction is empty.")
    if len(words) > MOST_WORDS:
        raise Refusal(
            f"The instruction is longer than the built-in reader's {MOST_WORDS} words. {ADVICE}"
        )
    known = grammar.say.words
    if unknown := [
        w
        for w in dict.fromkeys(words)
        if w not in known and not grammar.nouns.is_object_name(w)
    ]:
        listed = ", ".join(map(repr, unknown))
        nouns = {
            word
            for term in pack.nouns()
            for word in f"{term.singular} {term.plural}".split()
        }
        slips = get_close_matches(
            unknown[0][:40], sorted(nouns | set(COLORS)), n=1, cutoff=0.8
        )
        guess = f" (did you mean '{slips[0]}'?)" if slips and len(unknown) == 1 else ""
        raise Refusal(f"The built-in reader does not know {listed}{guess}. {ADVICE}")

    try:
        return _parse(words, grammar)
    except Refusal:
        if len(lines := instruction.strip().splitlines()) < 2:
            raise
    # A line break that is not just wrapped text ends a sentence.
    return _parse(tokenize(" .\n".join(lines)), grammar)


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
    if text.furthest >= len(words):
        problem = (
            f"cannot make a whole request of the words up to {untokenize(words[-4:])!r}"
        )
    else:
        problem = f"cannot account for {untokenize(words[text.furthest : text.furthest + 6])!r}"
        if text.furthest:
            problem += f" after {untokenize(words[max(0, text.furthest - 3) : text.furthest])!r}"
    raise Refusal(f"The built-in reader {problem}. {ADVICE}")
