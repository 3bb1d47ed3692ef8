"""The little English grammar that phrases need."""

import re
from collections.abc import Mapping, Sequence

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
NUMBER_WORDS = (
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
)  # fmt: skip

_VARIABLE = re.compile(r"\?[^\s,()]+")
_IRREGULAR_VERBS = {"is": "are", "has": "have", "does": "do", "was": "were"}
_SINGULARS = {
    "knives": "knife", "loaves": "loaf", "leaves": "leaf", "shelves": "shelf", "halves": "half",
    "scarves": "scarf", "mice": "mouse", "lenses": "lens", "buses": "bus", "cacti": "cactus", "kiwis": "kiwi",
    "lens": "lens", "canvas": "canvas",
}  # fmt: skip
_NO_SINGULAR = ("scissors", "pliers", "tongs", "tweezers", "goggles", "sunglasses")
_ENDING_IN_E = ("cookie", "brownie", "smoothie", "beanie", "axe", "quiche", "brioche")


def fill(phrase: str, values: Mapping[str, str]) -> str:
    """Fills the placeholders, and makes `a {category}` agree with what goes there."""
    phrase = re.sub(
        r"\ba (?=\{([^{}]*)\})",
        lambda m: with_article(values[m[1]]).split()[0] + " ",
        phrase,
    )
    return PLACEHOLDER.sub(lambda match: values[match[1]], phrase)


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def with_article(noun: str) -> str:
    if noun.startswith("one of "):
        return noun
    return f"{'an' if noun[:1] in tuple('aeiou') else 'a'} {noun}"


def plural(noun: str) -> str:
    head, of, tail = noun.partition(" of ")
    if head.rpartition(" ")[2] in _NO_SINGULAR:
        return noun
    if head.endswith(("s", "x", "z", "ch", "sh")):
        return f"{head}es{of}{tail}"
    return re.sub(r"(?<=[^aeiou])y$", "ie", head) + f"s{of}{tail}"


def singular(word: str) -> str:
    """The word itself where it is no plural, or has no singular."""
    if word in _SINGULARS:
        return _SINGULARS[word]
    if len(word) < 4 or word in _NO_SINGULAR or word.endswith(("ss", "us", "is")):
        return word
    if word[:-1] in _ENDING_IN_E:
        return word[:-1]
    return re.sub(
        r"(?<=ss|ch|sh|zz|to|go)es$|(?<=x)es$|s$", "", re.sub(r"(?<=..)ies$", "y", word)
    )


def number_word(number: int) -> str:
    return NUMBER_WORDS[number - 1] if 1 <= number <= len(NUMBER_WORDS) else str(number)


def base_form(verb: str) -> str:
    """`fits` as `fit`, and `is` as `are`: the form that goes with a plural subject."""
    return _IRREGULAR_VERBS.get(verb) or re.sub(
        r"(?<=[sx])es$|(?<=[cs]h)es$|s$", "", verb
    )


def agreeing(predicate: str, many: bool) -> str:
    """`is in the tray` for one subject, `are in the tray` for many."""
    if not many:
        return predicate
    verb, space, rest = predicate.partition(" ")
    rest = re.sub(
        r"\b(and|or) (is|has|does) ",
        lambda match: f"{match[1]} {base_form(match[2])} ",
        rest,
    )
    return base_form(verb) + space + rest


def is_about(clause: str, variable: str) -> bool:
    """Whether the variable is the clause's subject, and nothing else in it."""
    return (
        clause.startswith(f"{variable} ")
        and _VARIABLE.findall(clause).count(variable) == 1
    )


def mentions_once(clause: str, variable: str) -> bool:
    """Whether `every` or `a` can take the variable's place, with no negation or later variable to confuse."""
    found = _VARIABLE.findall(clause)
    return (
        found.count(variable) == 1
        and found[-1] == variable
        and not re.search(r"\bno(t|thing)?\b", clause)
    )


def named(clause: str, words: Mapping[str, str]) -> str:
    return _VARIABLE.sub(lambda match: words.get(match[0], match[0]), clause)


def negated(phrase: str) -> str:
    """Negates a phrase whose placeholders are still unfilled."""
    if phrase.startswith("nothing "):
        return "something " + phrase.removeprefix("nothing ")
    if not re.search(r"\b(no|not|never|and|or|some|every)\b", phrase):
        if re.match(r"(\{[^{}]*\}|the \w+) is ", phrase):
            return phrase.replace(" is ", " is not ", 1)
        if match := re.match(r"(\{[^{}]*\}|the \w+) (\w+s)\b(.*)", phrase):
            return f"{match[1]} does not {base_form(match[2])}{match[3]}"
    return f"it is not so that {phrase}"
