"""Loose words that tell someone to act.

Such as `wash mug`, or `Pick up the mug from the shelf.`
"""

import re

from planproof.verifier.pddl.problem import Step
from planproof.verifier.plans.vocabulary import PlanVocabulary

_WORD = re.compile(r"\w[\w'\u2019-]*+")
_LEAD = re.compile(
    r"(?:\W*+(?:first(?:ly)?|second(?:ly)?|then|next|finally|lastly|and|also|now"
    r"|after that|afterwards?|before that|at the end|oops|oh|please"
    r"|(?:remember|don.t forget) to)(?![\w-]))*+\W*+"
)
_STEP_LABEL = re.compile(
    r"\W*+(?:and )?"
    r"(?:(?:(?:first|next|last|final|extra|additional|one more|missing|bonus) )?"
    r"(?:step|action)"
    r"|first|next|then|last|final(?:ly)?|lastly|also|afterwards?|after that|clean-?up)"
    r"\s*+[:\u2013\u2014]"
)
_LINKS = frozenset(
    re.findall(
        r"\w+",
        "the up down off out over back away to on onto in into "
        "at from with and of for under",
    )
)
_FINITE = frozenset(
    re.findall(
        r"\w+", "is are was were has have will can must should ends stays remains"
    )
)
_NOT_VERBS = re.compile(
    r"a|an|i|we|you|it|they|that|there|here|both|all|each|every|no|not|none|only|so"
    r"|but|or|if|when|once|while"
    r"|since|because|after|before|by|note|notice|see|let|hope"
    r"|sure|ok|okay|done|goal|plan|final|initial|given"
    r"|what|which|where|why|how|our|your|my|these|those|one|two"
    r"|object|item|\d.*|.*['\u2019].*"
    r"|.*[^s]s|.{2,}[^e]ed|.{3,}ing|.{4,}ly"
)
_NAME_WORDS = 3
CHANGES_A_STEP = re.compile(
    r"\b(?:twice|thrice|(?:\d++|two|three|four|five|several) times)\W*+$"
    r"|(?<![\w-])[x\u00d7] ?[2-9]\d*+\W*+$"
    r"|^\W*+(?:[2-9]\d*+ ?[x\u00d7]\W*+$"
    r"|(?:then |and )?(?:repeat(?:ed)?|skip(?:ped)?|omit(?:ted)?"
    r"|optional(?:ly)?|cancell?ed|undo (?:it|this|that|step)|only if|unless"
    r"|do not (?:do|run|execute|perform))\b)"
)
"""Words beside a step by which it is done more often, or perhaps not at all."""


def commanded(text: str, words: PlanVocabulary) -> Step | None:
    """The verb that opens the text and the objects named, if it acts on one of them."""
    verb, *others = _words_after_lead(text) or [""]
    if not _is_verb(verb, words):
        return None
    start = 0
    for word in others:
        if word not in _LINKS or word in words.objects:
            break
        start += 1
    named = {}
    for at in range(len(others)):
        if name := _object_at(others, at, words):
            named[at] = name
    # After an article, an adjective may come first.
    direct = start in named or (start + 1 in named and "the" in others[:start])
    following = set(others[start + 1 : start + 3]) - set(named.values())
    if not direct or not _FINITE.isdisjoint(following):
        return None
    return Step(verb, tuple(named.values()))


def is_terse(text: str, command: Step) -> bool:
    """Whether the text has nothing but the command's verb and objects."""
    return _words_after_lead(text) == [command.action, *command.args]


def _words_after_lead(text: str) -> list[str]:
    if lead := _LEAD.match(text):
        text = text[lead.end() :]
    return _WORD.findall(text)


def is_labelled_step(text: str, words: PlanVocabulary) -> bool:
    """`Final step: wash up`, but not `Next: nothing to do`."""
    label = _STEP_LABEL.match(text)
    if label is None:
        return False
    verb = _WORD.search(text, label.end())
    return verb is not None and _is_verb(verb[0], words)


def bare_mentions(text: str, words: PlanVocabulary) -> list[Step]:
    """Each action in the text that is followed by as many objects as it takes."""
    names = _WORD.findall(text)
    found = []
    for at, name in enumerate(names):
        if count := len(words.actions.get(name, ())):
            args = names[at + 1 : at + 1 + count]
            if (
                len(args) == count
                and words.are_objects(args)
                and _object_at(names, at + count, words)
            ):
                found.append(Step(name, tuple(args)))
    return found


def is_further_step(remark: str, step: Step, words: PlanVocabulary) -> bool:
    """Whether what follows a step on its line is one more, and not its description."""
    command = commanded(remark, words)
    if command is None:
        return False
    elsewhere = not set(command.args) <= set(step.args)
    arrow = remark.lstrip().startswith(("->", "-->", "=>", "\u2192"))
    if not is_terse(remark, command):
        return arrow and elsewhere
    return (
        arrow
        or elsewhere
        or (command.action in words.actions and command.action != step.action)
    )


def _is_verb(word: str, words: PlanVocabulary) -> bool:
    if word in words.actions:
        return True
    known = (
        word in words.objects
        or word in words.predicates
        or word in _LINKS
        or word in _FINITE
    )
    return bool(word) and not known and not _NOT_VERBS.fullmatch(word)


def _object_at(names: list[str], at: int, words: PlanVocabulary) -> str | None:
    """An object's name may be written with spaces.

    One called `a` is not the article in `a plan`.
    """
    if names[at] in ("a", "an") and at + 1 < len(names):
        after = names[at + 1]
        if after not in _LINKS and after not in words.objects and after != "then":
            return None
    for length in range(_NAME_WORDS, 0, -1):
        for joint in "_-":
            name = joint.join(names[at : at + length])
            if name in words.objects:
                return name
    return None
