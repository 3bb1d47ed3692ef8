"""A record's fields beside its step: whatever in them could change what is done."""

import re
from collections.abc import Iterator, Mapping

from planproof.verifier.pddl.problem import Step
from planproof.verifier.plans.commands import (
    CHANGES_A_STEP,
    bare_mentions,
    commanded,
    is_terse,
)
from planproof.verifier.plans.grammar import mentioned, read_line
from planproof.verifier.plans.lines import NUMBER, Line
from planproof.verifier.plans.loose_json import Value
from planproof.verifier.plans.markup import without_markup
from planproof.verifier.plans.vocabulary import PlanVocabulary

REMARK_KEY = re.compile(
    r"|n|no|id|index|order|(?:step)?(?:num(?:ber)?|id|no)|duration|end(?:time)?|cost"
    r"|why|status|confidence"
    r"|\w*?(?:descr|expla|reason|rationale|justif|comment|note"
    r"|thought|think|analysis|purpose|condition|effect"
    r"|state|result|outcome)\w*"
)
LATER_KEY = re.compile(
    r"then|next|after|before|final|last|extra|addition|more|clean"
    r"|remaining|follow|also|and"
)
_ORDINAL_KEY = re.compile(
    r"|i|n|nr|id|idx|index|order|position|seq(?:uence)?|step"
    r"|(?:step)?(?:num(?:ber)?|id|no|index)"
)
_COUNT_KEY = re.compile(
    r"\w*?(?:repeat|repetition|reps|times$|count$|loop|iteration)\w*"
)
_SWITCH_KEY = re.compile(
    r"if|when|unless|until|while|else|not"
    r"|(?:is)?(?:skip|disabl|optional|omit|ignor|exclu|cancel|undo|revers|negat)\w*"
)
_MEASURE_KEY = re.compile(
    r"t|\w*?(?:time|timestamp|start|duration|cost|score|confidence|prob|reward"
    r"|box|valid|success|feasible|ok)\w*"
)
_EARLIER_KEY = re.compile(r"after|requires|prev(?:ious)?|depend\w*")
_NOTHING = (
    "",
    "-",
    "null",
    "none",
    "n/a",
    "false",
    "no",
    "[]",
    "{}",
    "\u2013",
    "\u2014",
)
_NO_PUNCTUATION = str.maketrans("", "", " _-?#.*`()")


def key_of(text: str) -> str:
    return text.translate(_NO_PUNCTUATION)[:60]


def with_other_fields(
    line: Line, fields: Mapping[str, Value], words: PlanVocabulary
) -> Line:
    """The line with its number, the steps that its fields quote, and any doubt."""
    ordinal = line.ordinal
    for name, value in fields.items():
        if _ORDINAL_KEY.fullmatch(key_of(name)) and _number(value) is not None:
            ordinal = _number(value)
            break
    quotes = list(line.quotes)
    doubt = line.doubt
    for name, value in fields.items():
        if _may_change_the_step(key_of(name), value, line, ordinal, words):
            doubt = doubt or f"{name}: {value}"
        for text in texts_in(Value(value.line, {name: value})):
            quotes += steps_named(text, words)
    return line._replace(ordinal=ordinal, quotes=tuple(quotes), doubt=doubt)


def texts_in(value: Value) -> Iterator[str]:
    """Each key and string at any depth, and each list or object as one text."""
    content = value.content
    if isinstance(content, str):
        yield content
        return
    if isinstance(content, dict):
        yield from content
        for key, part in content.items():
            yield f"{key} {_flat(part)}"
    parts = _parts(value)
    if len(parts) > 1:
        yield _flat(value)
    for part in parts:
        yield from texts_in(part)


def steps_named(text: str, words: PlanVocabulary) -> list[Step]:
    """Whole steps of the domain's actions.

    A predicate may share an action's name, and is then a fact.
    """
    text = without_markup(text)
    found = []
    for step in (*mentioned(text, words), *bare_mentions(text, words)):
        if step.action not in words.actions or step.action in words.predicates:
            continue
        parameters = words.actions[step.action]
        if len(step.args) == len(parameters) and words.are_objects(step.args):
            found.append(step)
    return found


def _parts(value: Value) -> list[Value]:
    if isinstance(value.content, dict):
        return list(value.content.values())
    if isinstance(value.content, list):
        return value.content
    return []


def _flat(value: Value) -> str:
    if isinstance(value.content, str):
        return value.content
    return " ".join(map(_flat, _parts(value)))


def _arguments(line: Line) -> list[str]:
    names: list[str] = []
    for step in line.steps:
        names += step.args
    return names


def _number(value: Value) -> float | None:
    match = re.fullmatch(r"(?:step|action)?[ _#]*(\d{1,9})[.):]?", str(value))
    return int(match[1]) if match else None


def _may_change_the_step(
    key: str, value: Value, line: Line, ordinal: float | None, words: PlanVocabulary
) -> bool:
    text = str(value).strip()
    if _COUNT_KEY.fullmatch(key):
        return text not in (*_NOTHING, "1", "once")
    if key in ("enabled", "execute", "run", "active", "include", "do"):
        return text not in ("true", "yes", "1")
    if text in _NOTHING or (_ORDINAL_KEY.fullmatch(key) and _number(value) is not None):
        return False
    if _SWITCH_KEY.fullmatch(key):
        return text != "0"
    if any(_is_another_step(key, each, line, words) for each in texts_in(value)):
        return True
    if REMARK_KEY.fullmatch(key) or _MEASURE_KEY.fullmatch(key):
        return False
    parts = value.content if isinstance(value.content, list) else [value]
    if _EARLIER_KEY.fullmatch(key) or key == "next":
        numbers = [number for number in map(_number, parts) if number is not None]
        if key == "next":
            return any(ordinal is None or number != ordinal + 1 for number in numbers)
        return any(ordinal is None or number >= ordinal for number in numbers)
    if re.fullmatch(rf"{NUMBER}|true|yes", text):
        return True
    # Objects by themselves are arguments, and have to be the step's own.
    names = re.findall(r"[^\s,()]+", _flat(value))
    own = _arguments(line)
    if not names or not words.are_objects(names):
        return False
    is_reordered = (
        isinstance(value.content, list) and len(names) == len(own) and names != own
    )
    return is_reordered or not set(names) <= set(own)


def _is_another_step(key: str, text: str, line: Line, words: PlanVocabulary) -> bool:
    """A sentence may describe the step, unless it or its key says that it is more."""
    text = " ".join(text.split())
    if CHANGES_A_STEP.search(text):
        return True
    command = commanded(text, words)
    comes_on_top = bool(
        LATER_KEY.match(key)
        or re.match(r"(?:and )?(?:then|afterwards?|finally)\b", text)
    )
    read = read_line(0, text, words)
    steps = [
        step
        for step in read.steps
        if step.action not in words.predicates and step.action not in words.objects
    ]
    if steps and not (read.remarked or read.kind):
        is_applied = all(
            step.action in words.actions or (step.args and not read.bare)
            for step in steps
        )
        if is_applied and (comes_on_top or not set(steps) <= set(line.steps)):
            # An action's name alone only repeats the step's.
            return comes_on_top or any(
                step.args or step.action != line.steps[0].action for step in steps
            )
    if command is None:
        return comes_on_top and bool(steps_named(text, words))
    is_elsewhere = not set(command.args) <= set(_arguments(line))
    return comes_on_top or (
        is_terse(text, command) and is_elsewhere and not REMARK_KEY.fullmatch(key)
    )
