"""Loose words that tell someone to act, such as `wash mug` or `Pick up the mug from the shelf.`"""

import re
from itertools import takewhile

from planproof.verifier.pddl.problem import Step
from planproof.verifier.plans.vocabulary import PlanVocabulary

_WORD = re.compile(r"\w[\w'\u2019-]*+")
_LEAD = re.compile(
    r"(?:\W*+(?:first(?:ly)?|second(?:ly)?|then|next|finally|lastly|and|also|now|after that|afterwards?"
    r"|before that|at the end|oops|oh|please|(?:remember|don.t forget) to)(?![\w-]))*+\W*+"
)
_STEP_LABEL = re.compile(
    r"\W*+(?:and )?(?:(?:(?:first|next|last|final|extra|additional|one more|missing|bonus) )?(?:step|action)"
    r"|first|next|then|last|final(?:ly)?|lastly|also|afterwards?|after that|clean-?up)\s*+[:\u2013\u2014]"
)
_LINKS = frozenset(
    re.findall(
        r"\w+",
        "the up down off out over back away to on onto in into at from with and of for under",
    )
)
_FINITE = frozenset(
    re.findall(
        r"\w+", "is are was were has have will can must should ends stays remains"
    )
)
_NOT_VERBS = re.compile(
    r"a|an|i|we|you|it|they|that|there|here|both|all|each|every|no|not|none|only|so|but|or|if|when|once|while"
    r"|since|because|after|before|by|note|notice|see|let|hope|sure|ok|okay|done|goal|plan|final|initial|given"
    r"|what|which|where|why|how|our|your|my|these|those|one|two|object|item|\d.*|.*['\u2019].*"
    r"|.*[^s]s|.{2,}[^e]ed|.{3,}ing|.{4,}ly"
)
_NAME_WORDS = 3
CHANGES_A_STEP = re.compile(
    r"\b(?:twice|thrice|(?:\d++|two|three|four|five|several) times)\W*+$|(?<![\w-])[x\u00d7] ?[2-9]\d*+\W*+$"
    r"|^\W*+(?:[2-9]\d*+ ?[x\u00d7]\W*+$|(?:then |and )?(?:repeat(?:ed)?|skip(?:ped)?|omit(?:ted)?"
    r"|optional(?:ly)?|cancell?ed|undo (?:it|this|that|step)|only if|unless"
    r"|do not (?:do|run|execute|perform))\b)"
)
"""Words beside a step by which it is done more often, or perhaps not at all."""


def commanded(text: str, words: PlanVocabulary) -> Step | None:
    """The verb that opens the text and the objects that it names, if the verb acts on one of them."""
    lead = _LEAD.match(text)
    verb, *others = _WORD.findall(text[lead.end() if lead else 0 :]) or [""]
    if not _is_verb(verb, words):
        return None
    start = len(
        list(
            takewhile(lambda word: word in _LINKS and word not in words.objects, others)
        )
    )
    named = {
        at: name for at in range(len(others)) if (name := _object_at(others, at, words))
    }
    # After an article, an adjective may come first.
    direct = start in named or (start + 1 in named and "the" in others[:start])
    if not direct or not _FINITE.isdisjoint(
        set(others[start + 1 : start + 3]) - set(named.values())
    ):
        return None
    return Step(verb, tuple(named.values()))


def is_terse(text: str, command: Step) -> bool:
    """Whether the text has nothing but the command's verb and objects."""
    lead = _LEAD.match(text)
    return _WORD.findall(text[lead.end() if lead else 0 :]) == [
        command.action,
        *command.args,
    ]


def is_labelled_step(text: str, words: PlanVocabulary) -> bool:
    """`Final step: wash up`, but not `Next: nothing to do`."""
    label = _STEP_LABEL.match(text)
    verb = _WORD.search(text, label.end()) if label else None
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
    """Whether what follows a step on its line is one more, and not a description of it."""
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
    """An object's name may be written with spaces. One called `a` is not the article in `a plan`."""
    if names[at] in ("a", "an") and at + 1 < len(names):
        after = names[at + 1]
        if after not in _LINKS and after not in words.objects and after != "then":
            return None
    spellings = (
        joint.join(names[at : at + n])
        for n in range(_NAME_WORDS, 0, -1)
        for joint in "_-"
    )
    return next((name for name in spellings if name in words.objects), None)
