"""The little English grammar that phrases need.

Plurals and singulars come from `inflection`. `inflect` knows more, articles too, but
takes over a second to import, and `validate` says "is a can" of ordinary input.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

import inflection

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
NUMBER_WORDS = (
    "one", "two", "three", "four", "five", "six",
    "seven", "eight", "nine", "ten", "eleven", "twelve",
)  # fmt: skip

_VARIABLE = re.compile(r"\?[^\s,()]+")
_IRREGULAR_VERBS = {"is": "are", "has": "have", "does": "do", "was": "were"}

# The library's rules go by endings, and misread these things of a kitchen or a desk.
_VERBS = (
    "is",
    "has",
    "was",
    "can",
    "may",
    "must",
    "should",
    "will",
    "exists",
    "works",
    "runs",
    "moves",
)
_NO_VERBS = (
    "towards",
    "besides",
    "always",
    "upstairs",
    "downstairs",
    "outdoors",
    "indoors",
    "sideways",
    "gas",
)
_PLURALS = {
    "loaf": "loaves",
    "leaf": "leaves",
    "lens": "lenses",
    "canvas": "canvases",
    "cactus": "cacti",
    "mouse": "mice",
}
_SINGULARS = {many: one for one, many in _PLURALS.items()}
_NO_SINGULAR = ("scissors", "pliers", "tongs", "tweezers", "goggles", "sunglasses")
_ENDINGS_THAT_TAKE_S = (
    "ave", "eve", "ove", "live", "dive", "rive", "valve", "urve", "erve", "give",
    "cookie", "brownie", "smoothie", "beanie", "quiche", "brioche",
    "axe", "base", "slice", "blouse", "canoe", "aloe", "oboe",
    "afe", "golf", "kiwi", "ta", "ia", "ium", "ottoman",
)  # fmt: skip

# The article goes by the first sound, which the library does not know.
_VOWEL_SOUND = re.compile(
    r"hour|honest|honou?r|heir|(?!eu|ewe|one\b|u[bfklrstv][aeiou]|uni(?![dmn]))[aeiou]"
)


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
    article = "an" if _VOWEL_SOUND.match(noun) else "a"
    return f"{article} {noun}"


def plural(noun: str) -> str:
    """`can of soup` has its number on the word before `of`."""
    head, of, tail = noun.partition(" of ")
    modifiers, space, word = head.rpartition(" ")
    return modifiers + space + _plural_word(word) + of + tail


@lru_cache(maxsize=1024)
def _plural_word(word: str) -> str:
    if word in _NO_SINGULAR:
        return word
    if word in _PLURALS:
        return _PLURALS[word]
    if word.endswith(_ENDINGS_THAT_TAKE_S):
        return f"{word}s"
    if word.endswith(("s", "z")) and singular(word) == word:
        return f"{word}es"
    return inflection.pluralize(word)


@lru_cache(maxsize=1024)
def singular(word: str) -> str:
    """The word itself where it is no plural, or has no singular."""
    if word in _SINGULARS:
        return _SINGULARS[word]
    if len(word) < 4 or word in _NO_SINGULAR or word in _PLURALS:
        return word
    # Any word of an instruction comes here, and the library takes each for a plural.
    if not word.endswith(("s", "feet", "teeth", "geese", "children", "people")):
        return word
    if word[:-1].endswith(_ENDINGS_THAT_TAKE_S) or re.fullmatch(".ies|[th]oes", word):
        return word[:-1]
    if word.endswith(("us", "is")):
        return word
    return inflection.singularize(word)


def number_word(number: int) -> str:
    if 1 <= number <= len(NUMBER_WORDS):
        return NUMBER_WORDS[number - 1]
    return str(number)


def base_form(verb: str) -> str:
    """`fits` as `fit`, and `is` as `are`: the form that goes with a plural subject."""
    if verb in _IRREGULAR_VERBS:
        return _IRREGULAR_VERBS[verb]
    if re.fullmatch(r"\w{2,}ies", verb):
        return verb[:-3] + "y"
    return re.sub(r"(?<=[sx])es$|(?<=[cs]h)es$|s$", "", verb)


def with_verb(words: str, has_object: bool) -> str:
    """A predicate's name as what follows its subject: `is on`, but `craves`."""
    first, _, rest = words.partition(" ")
    if first == "have":
        return f"has {rest}".strip()
    # Alone, a word in -s may as well be a plural: `(chips ?x)`.
    is_followed = has_object or bool(rest)
    looks_like_verb = (
        re.fullmatch(r"\w+[^isu]s", first) and rest.partition(" ")[0] != "of"
    )
    if first in _VERBS or (is_followed and looks_like_verb and first not in _NO_VERBS):
        return words
    return f"is {words}"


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
    """Whether `every` or `a` can take the variable's place.

    A negation or a later variable would confuse its scope.
    """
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
