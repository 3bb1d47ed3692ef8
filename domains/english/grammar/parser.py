"""From an instruction's text to its readings, or to the words that stand in the way."""

from difflib import get_close_matches
from functools import lru_cache

from planproof.domains.category import COLORS
from planproof.domains.english.grammar.clauses import Grammar
from planproof.domains.english.grammar.combinators import Input, TooAmbiguous
from planproof.domains.english.grammar.syntax import ADVICE, NoSkill, Reading, Refusal
from planproof.domains.english.grammar.tokens import tokenize, untokenize
from planproof.domains.pack import Pack

MOST_WORDS = 300
_FOR_FIXTURES = frozenset({"open", "close", "shut"})
_NO_SKILL_TO = frozenset({"turn", "rotate", "flip", "pour", "press", "wipe", "cut"})
_BEFORE_A_VERB = frozenset({".", ",", "and", "then", "please", "you", "first", "to"})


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
    _check_skills(words, pack)
    if unknown:
        raise _unknown_words(unknown, pack)

    try:
        return _parse(words, grammar)
    except Refusal:
        if len(lines := instruction.strip().splitlines()) < 2:
            raise
    # A line break that is not just wrapped text ends a sentence.
    return _parse(tokenize(" .\n".join(lines)), grammar)


def _check_skills(words: tuple[str, ...], pack: Pack) -> None:
    """A verb that no wording would help with is refused by its name."""
    for before, word in zip((".", *words), words, strict=False):
        if before not in _BEFORE_A_VERB:
            continue
        message = f"The pack '{pack.name}' has no skill to {word} things."
        is_switching = word == "turn" and not {"on", "off"}.isdisjoint(words)
        if word in _FOR_FIXTURES or is_switching:
            if not pack.has_fixtures:
                raise NoSkill(f"{message} Try --domain furniture.")
        elif word in _NO_SKILL_TO:
            raise NoSkill(message)
    pushes = not {"push", "shove"}.isdisjoint(words)
    if pushes and not {"front", "behind", "between", "beside"}.isdisjoint(words):
        raise NoSkill(
            f"The pack '{pack.name}' has no skill to push things up to others."
        )


def likely_meant(word: str, pack: Pack) -> str | None:
    """For a typing mistake. Names of things come before other words."""
    names: set[str] = set(COLORS)
    for term in pack.nouns():
        names.update(term.singular.split(), term.plural.split())
    for vocabulary, cutoff in ((names, 0.8), (known_words(pack), 0.83)):
        swapped = [each for each in sorted(vocabulary) if _has_swap(word, each)]
        near = swapped or get_close_matches(word[:40], sorted(vocabulary), 1, cutoff)
        if near and near[0] != word:
            return near[0]
    return None


def _has_swap(word: str, meant: str) -> bool:
    """Two neighbouring letters in each other's place, which difflib thinks far off."""
    for index in range(len(word) - 1):
        if word[:index] + word[index + 1] + word[index] + word[index + 2 :] == meant:
            return True
    return False


def _unknown_words(unknown: list[str], pack: Pack) -> Refusal:
    said = []
    for word in unknown:
        near = likely_meant(word, pack)
        said.append(f"{word!r} (did you mean '{near}'?)" if near else repr(word))
    return Refusal(f"The built-in reader does not know {', '.join(said)}. {ADVICE}")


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
