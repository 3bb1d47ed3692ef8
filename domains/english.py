"""The little English grammar that phrases need."""

import re
from collections.abc import Mapping, Sequence

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
NUMBER_WORDS = (
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
)  # fmt: skip

_IRREGULAR_VERBS = {"is": "are", "has": "have", "does": "do", "was": "were"}


def fill(phrase: str, values: Mapping[str, str]) -> str:
    """Fills the placeholders, and makes `a {category}` agree with what goes there."""
    phrase = re.sub(r"\ba (?=\{([^{}]*)\})", lambda m: with_article(values[m[1]]).split()[0] + " ", phrase)
    return PLACEHOLDER.sub(lambda match: values[match[1]], phrase)


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def with_article(noun: str) -> str:
    return f"{'an' if noun[:1] in tuple('aeiou') else 'a'} {noun}"


def plural(noun: str) -> str:
    head, of, tail = noun.partition(" of ")
    if head.endswith(("s", "x", "z", "ch", "sh")):
        return f"{head}es{of}{tail}"
    return re.sub(r"(?<=[^aeiou])y$", "ie", head) + f"s{of}{tail}"


def number_word(number: int) -> str:
    return NUMBER_WORDS[number - 1] if 1 <= number <= len(NUMBER_WORDS) else str(number)


def base_form(verb: str) -> str:
    """`fits` as `fit`, and `is` as `are`: the form that goes with a plural subject."""
    return _IRREGULAR_VERBS.get(verb) or re.sub(r"(?<=[sx])es$|(?<=[cs]h)es$|s$", "", verb)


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
