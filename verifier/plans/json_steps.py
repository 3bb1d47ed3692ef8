"""Steps in data: the lists and objects of JSON, and the rows of a table."""

import re
from collections.abc import Callable, Iterable, Mapping

from planproof.verifier.pddl.problem import Step
from planproof.verifier.plans.commands import commanded, is_terse
from planproof.verifier.plans.fields import (
    LATER_KEY,
    REMARK_KEY,
    key_of,
    steps_named,
    texts_in,
    with_other_fields,
)
from planproof.verifier.plans.grammar import read_line
from planproof.verifier.plans.lines import NUMBER, Line, steps_in
from planproof.verifier.plans.loose_json import BrokenData, Value, read_data
from planproof.verifier.plans.steps import step_of
from planproof.verifier.plans.vocabulary import PlanVocabulary

_ACTION_KEYS = (
    "action", "actionname", "pddl", "pddlaction", "operator", "op", "operation",
    "function", "functioncall", "name", "tool", "skill", "command", "move", "step",
    "actiontype", "type",
)  # fmt: skip
ARGUMENT_KEYS = (
    "args",
    "arguments",
    "parameters",
    "params",
    "objects",
    "input",
    "inputs",
    "actioninput",
)
_TIME_KEYS = ("time", "start", "starttime", "timestamp", "t")
_PLAN_KEY = re.compile(
    r"\w*(?:plan|steps|actions|sequence|solution|answer|moves|calls)s?"
)
_NUMBERED_KEY = re.compile(r"(?:step|action)?(\d{1,9})")
_COUNT_KEY = re.compile(r"repeats?|repetitions|times|loops?|iterations")

Plans = list[list[Line]]
TextReader = Callable[[Value], Plans]
"""Finds the plans in a string."""


def plans_in(value: Value, words: PlanVocabulary, in_text: TextReader) -> Plans:
    """Each plan that the value holds, at any depth."""
    content = value.content
    if isinstance(content, dict):
        return _plans_in_object(value.line, content, words, in_text)
    if isinstance(content, list):
        return _plans_in_list(value.line, content, words, in_text)
    if content:
        return in_text(value)
    return []


def _plans_in_object(
    number: int, content: dict[str, Value], words: PlanVocabulary, in_text: TextReader
) -> Plans:
    fields = _by_key(content)
    if fields and all(map(_NUMBERED_KEY.fullmatch, fields)):
        # An object's keys have no order, and writers sort them as text: 1, 10, 2.
        keys = sorted(content, key=lambda key: int(re.sub(r"\D", "", key_of(key))))
        return _plans_in_list(number, [content[key] for key in keys], words, in_text)
    named = [field for key, field in fields.items() if _PLAN_KEY.fullmatch(key)]
    if not named:
        line = read_record(Value(number, content), words)
        if is_known(line, words):
            return [[line]]
    others = []
    for key, field in fields.items():
        if key.startswith("result") or not REMARK_KEY.fullmatch(key):
            others.append(field)
    for group in (named, others):
        plans = []
        likely = []
        unused = dict(content)
        for field in group:
            held = plans_in(field, words, in_text)
            plans += held
            if known := _with_known_steps(held, words):
                likely += known
                unused = _without(unused, [field])
        if likely:
            return _with_neighbours(likely, unused, words)
        # What is called a plan is one even if no step of it is known. Other lists may
        # be anything.
        if group is named and plans:
            return [max(plans, key=len)]
    for field in others:
        if isinstance(field.content, dict) and (
            held := plans_in(field, words, in_text)
        ):
            return held
    return []


def _plans_in_list(
    number: int, items: list[Value], words: PlanVocabulary, in_text: TextReader
) -> Plans:
    first = items[0].content if items else None
    if isinstance(first, str) and first in words.actions:
        # The list may be one step: ["pick-up", "mug"].
        line = read_record(Value(number, items), words)
        if line.steps and line.steps[0].args and words.are_objects(line.steps[0].args):
            return [[line]]
    lines = [read_record(item, words) for item in items]
    if has_known_step(lines, words):
        return [lines]
    nested = []
    for item in items:
        if not isinstance(item.content, str):
            nested += plans_in(item, words, in_text)
    return _with_known_steps(nested, words) or [lines]


def _with_known_steps(plans: Plans, words: PlanVocabulary) -> Plans:
    return [plan for plan in plans if has_known_step(plan, words)]


def _by_key(content: Mapping[str, Value]) -> dict[str, Value]:
    return {key_of(key): field for key, field in content.items()}


def _without(content: Mapping[str, Value], used: Iterable[Value]) -> dict[str, Value]:
    """By identity, since two fields may well be equal."""
    identities = set(map(id, used))
    return {key: field for key, field in content.items() if id(field) not in identities}


def _with_neighbours(
    plans: Plans, others: Mapping[str, Value], words: PlanVocabulary
) -> Plans:
    """Further steps in the other fields count as rival plans."""
    found = []
    for key, field in others.items():
        if lines := _steps_beside(key_of(key), field, words):
            found.append(lines)
    for plan in plans:
        found.append(_with_doubt(plan, others, words))
    return found


def _with_doubt(
    plan: list[Line], others: Mapping[str, Value], words: PlanVocabulary
) -> list[Line]:
    """The plan, with any doubt that the fields around it raise."""
    own = set(steps_in(plan))
    for key, field in others.items():
        if plan and _raises_doubt(key, field, own, words):
            return [*plan[:-1], plan[-1]._replace(doubt=f"{key}: {field}")]
    return plan


def _raises_doubt(
    name: str, field: Value, own: set[Step], words: PlanVocabulary
) -> bool:
    key = key_of(name)
    if _COUNT_KEY.fullmatch(key) and str(field) not in ("1", "false", "null"):
        return True
    for text in texts_in(Value(field.line, {name: field})):
        named = set(steps_named(text, words))
        if named <= own:
            continue
        if LATER_KEY.match(key) or re.match(r"(?:and )?(?:then|finally|also)\b", text):
            return True
        # Reasoning may weigh other steps, but then it has words of its own.
        words_in_steps = sum(1 + len(step.args) for step in named)
        is_only_steps = len(re.findall(r"[\w-]+", text)) <= words_in_steps
        if is_only_steps or not REMARK_KEY.fullmatch(key):
            return True
    return False


def _steps_beside(key: str, field: Value, words: PlanVocabulary) -> list[Line]:
    """What a field next to the plan holds, if that may be further steps."""
    if REMARK_KEY.fullmatch(key):
        return []
    if isinstance(field.content, list):
        lines = [read_record(item, words) for item in field.content]
    elif _PLAN_KEY.fullmatch(key):
        return []
    else:
        lines = [read_record(field, words)]
    for line in lines:
        texts = [" ".join((step.action, *step.args)) for step in line.steps]
        for text in texts or [line.rest]:
            command = commanded(text, words)
            # A sentence may describe the plan or the task, unless its key says that it
            # comes on top.
            if command and (
                LATER_KEY.match(key) or (line.steps and is_terse(text, command))
            ):
                return lines
    return []


def is_known(line: Line, words: PlanVocabulary) -> bool:
    return any(step.action in words.actions for step in line.steps)


def has_known_step(lines: Iterable[Line], words: PlanVocabulary) -> bool:
    return any(is_known(line, words) for line in lines)


def read_record(value: Value, words: PlanVocabulary) -> Line:
    """One step, as a string, a list or an object. Anything else is garbled."""
    line = None
    match value.content:
        case str():
            line = _from_text(value, words)
        case [head, arguments]:
            line = _applied(head, arguments, words)
        case [head, *rest]:
            line = _applied(head, Value(value.line, rest), words)
        case dict(content):
            line = _from_fields(value.line, content, words)
    return line or Line(value.line, rest=str(value), kind="garbled", listed=True)


def _from_text(value: Value, words: PlanVocabulary) -> Line | None:
    text = " ".join(str(value).split())
    line = read_line(value.line, text, words)._replace(listed=True, bare=False)
    if line.is_step:
        return line
    if re.fullmatch(r"[\w -]+", text):
        return Line(value.line, (step_of(text),), listed=True, bare=True)
    return None


def _from_fields(
    number: int, content: Mapping[str, Value], words: PlanVocabulary
) -> Line | None:
    fields = _by_key(content)
    action = _action_field(fields, words)
    if action is None:
        return _from_action_as_key(number, content, words)
    field, line = action
    others = _without(content, [field])
    if len(line.steps) == 1 and not line.steps[0].args:
        name = line.steps[0].action
        arguments, used = _arguments(number, name, content, fields, words)
        applied = _applied(Value(number, name), arguments, words)
        if applied is None:
            return None
        others = _without(others, used)
        # The action's field may be an object with fields of its own.
        line = applied._replace(doubt=line.doubt, quotes=line.quotes)
    if line.steps:
        line = with_other_fields(line, others, words)
    return line._replace(
        number=number,
        time=_first_number(fields, _TIME_KEYS) or line.time,
        duration=_first_number(fields, ["duration"]) or line.duration,
        end=_first_number(fields, ["end", "endtime"]) or line.end,
    )


def _action_field(
    fields: Mapping[str, Value], words: PlanVocabulary
) -> tuple[Value, Line] | None:
    """The first that has a known action, or else the first that could have one."""
    first = None
    for key in _ACTION_KEYS:
        if key not in fields or re.fullmatch(NUMBER, str(fields[key])):
            continue
        line = read_record(fields[key], words)
        if is_known(line, words):
            return fields[key], line
        if first is None:
            first = fields[key], line
    return first


def _from_action_as_key(
    number: int, content: Mapping[str, Value], words: PlanVocabulary
) -> Line | None:
    """`{"pick-up": ["mug", "desk"]}`."""
    keys = []
    for key in content:
        if not REMARK_KEY.fullmatch(key_of(key)) and key_of(key) != "step":
            keys.append(key)
    if len(keys) != 1:
        return None
    action = keys[0]
    if action not in words.actions and _PLAN_KEY.fullmatch(key_of(action)):
        return None
    others = dict(content)
    line = _applied(Value(number, action), others.pop(action), words)
    if line is None:
        return None
    return with_other_fields(line, others, words)


def _arguments(
    number: int,
    action: str,
    content: Mapping[str, Value],
    fields: Mapping[str, Value],
    words: PlanVocabulary,
) -> tuple[Value, list[Value]]:
    """The arguments of an action that is named alone, and the fields that give them."""
    for key in ARGUMENT_KEYS:
        if key in fields:
            return fields[key], [fields[key]]
    parameters = {key_of(each.name) for each in words.actions.get(action, ())}
    loose = {}
    for name, field in content.items():
        key = key_of(name)
        is_parameter = key in parameters and str(field) in words.objects
        is_reserved = key in (*_ACTION_KEYS, *_TIME_KEYS) or REMARK_KEY.fullmatch(key)
        if is_parameter or not is_reserved:
            loose[name] = field
    return Value(number, loose), list(loose.values())


def _first_number(fields: Mapping[str, Value], keys: Iterable[str]) -> str | None:
    for key in keys:
        if key in fields and re.fullmatch(NUMBER, str(fields[key])):
            return str(fields[key])
    return None


def _applied(head: Value, arguments: Value, words: PlanVocabulary) -> Line | None:
    action = head.content
    if not isinstance(action, str) or not re.fullmatch(r"[\w.-]+", action):
        return None
    text = arguments.content
    if isinstance(text, str) and text.startswith(("{", "[")):
        # Tool calls hold their arguments as JSON inside a string.
        try:
            arguments, end = read_data(text, 0, head.line)
        except BrokenData:
            return None
        if text[end:].split("#")[0].strip():
            return None
    names = _argument_names(action, arguments, words)
    if names is None:
        return None
    step = Step(action, tuple(map(str.strip, names)))
    return Line(head.line, (step,), listed=True)


def _argument_names(
    action: str, arguments: Value, words: PlanVocabulary
) -> Iterable[str] | None:
    """None if an argument is not a string."""
    content = arguments.content
    if content is None:
        return ()
    if isinstance(content, str):
        return re.findall(r"[^\s,()]+", content)
    if isinstance(content, list):
        if all(isinstance(item.content, str) for item in content):
            return map(str, content)
        return None
    named = {}
    for key, field in content.items():
        if field.content in (None, "", "-"):
            continue
        if not isinstance(field.content, str):
            return None
        named[key] = field.content
    return words.arranged(action, named)
