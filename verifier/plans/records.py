"""Steps in data: the lists and objects of JSON, and the rows of a table."""

import re
from collections.abc import Callable, Mapping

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
from planproof.verifier.plans.lines import NUMBER, Line
from planproof.verifier.plans.loose_json import BrokenData, Value, read_data
from planproof.verifier.plans.vocabulary import PlanVocabulary

_ACTION_KEYS = (
    "action", "actionname", "pddl", "pddlaction", "operator", "op", "operation", "function", "functioncall",
    "name", "tool", "skill", "command", "move", "step", "actiontype", "type",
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


def plans_in(
    value: Value, words: PlanVocabulary, in_text: Callable[[Value], list[list[Line]]]
) -> list[list[Line]]:
    """Each plan that the value holds, at any depth. `in_text` finds those in a string."""
    content = value.content
    if isinstance(content, dict):
        fields = {key_of(key): field for key, field in content.items()}
        if fields and all(map(_NUMBERED_KEY.fullmatch, fields)):
            # An object's keys have no order, and writers sort them as text: 1, 10, 2.
            numbered = sorted(
                content, key=lambda key: int(re.sub(r"\D", "", key_of(key)))
            )
            return plans_in(
                Value(value.line, [content[key] for key in numbered]), words, in_text
            )
        named = [field for key, field in fields.items() if _PLAN_KEY.fullmatch(key)]
        if not named and is_known(line := read_record(value, words), words):
            return [[line]]
        others = [
            f
            for key, f in fields.items()
            if key.startswith("result") or not REMARK_KEY.fullmatch(key)
        ]
        for group in (named, others):
            held = {id(field): plans_in(field, words, in_text) for field in group}
            plans = [plan for some in held.values() for plan in some]
            if likely := [
                plan for plan in plans if any(is_known(line, words) for line in plan)
            ]:
                used = {
                    at
                    for at, some in held.items()
                    if any(plan in likely for plan in some)
                }
                others_fields = {
                    key: field
                    for key, field in content.items()
                    if id(field) not in used
                }
                beside = (
                    _beside(key_of(key), field, words)
                    for key, field in others_fields.items()
                )
                return [
                    *filter(None, beside),
                    *(_among(plan, others_fields, words) for plan in likely),
                ]
            # What is called a plan is one even if no step of it is known. Other lists may be anything.
            if group is named and plans:
                return [max(plans, key=len)]
        return next(
            (
                plans
                for f in others
                if isinstance(f.content, dict)
                and (plans := plans_in(f, words, in_text))
            ),
            [],
        )
    if not isinstance(content, list):
        return in_text(value) if content else []
    if (
        content
        and isinstance(content[0].content, str)
        and content[0].content in words.actions
    ):
        whole = read_record(value, words)
        if (
            whole.steps
            and whole.steps[0].args
            and words.are_objects(whole.steps[0].args)
        ):
            return [[whole]]
    lines = [read_record(item, words) for item in content]
    if not any(is_known(line, words) for line in lines):
        nested = [item for item in content if not isinstance(item.content, str)]
        plans = [plan for item in nested for plan in plans_in(item, words, in_text)]
        if likely := [
            plan for plan in plans if any(is_known(line, words) for line in plan)
        ]:
            return likely
    return [lines]


def _among(
    plan: list[Line], others: Mapping[str, Value], words: PlanVocabulary
) -> list[Line]:
    """The plan, with any doubt that the fields around it raise. Reasoning there may weigh other steps."""
    own = {step for line in plan for step in line.steps}
    for key, field in others.items():
        is_a_count = re.fullmatch(
            r"repeats?|repetitions|times|loops?|iterations", key_of(key)
        )
        doubtful = is_a_count and str(field) not in ("1", "false", "null")
        for text in texts_in(Value(field.line, {key: field})):
            named = set(steps_named(text, words))
            is_only_steps = named and len(re.findall(r"[\w-]+", text)) <= sum(
                1 + len(s.args) for s in named
            )
            comes_on_top = LATER_KEY.match(key_of(key)) or re.match(
                r"(?:and )?(?:then|finally|also)\b", text
            )
            is_stray = not named <= own and (
                is_only_steps or not REMARK_KEY.fullmatch(key_of(key))
            )
            doubtful = doubtful or is_stray or bool(comes_on_top and not named <= own)
        if doubtful and plan:
            return [*plan[:-1], plan[-1]._replace(doubt=f"{key}: {field}")]
    return plan


def _beside(key: str, field: Value, words: PlanVocabulary) -> list[Line]:
    """What a field next to the plan holds, if that may be further steps."""
    if REMARK_KEY.fullmatch(key):
        return []
    items = field.content if isinstance(field.content, list) else [field]
    lines = [read_record(item, words) for item in items]
    if _PLAN_KEY.fullmatch(key) and not isinstance(field.content, list):
        return []
    for line in lines:
        for text in [" ".join((step.action, *step.args)) for step in line.steps] or [
            line.rest
        ]:
            command = commanded(text, words)
            # A sentence may describe the plan or the task, unless its key says that it comes on top.
            if command and (
                LATER_KEY.match(key) or (line.steps and is_terse(text, command))
            ):
                return lines
    return []


def is_known(line: Line, words: PlanVocabulary) -> bool:
    return any(step.action in words.actions for step in line.steps)


def read_record(value: Value, words: PlanVocabulary) -> Line:
    """One step, as a string, a list or an object. What cannot be understood is garbled."""
    content, line = value.content, None
    if isinstance(content, str):
        line = _from_text(value, words)
    elif isinstance(content, list) and content:
        line = _applied(
            content[0],
            content[1] if len(content) == 2 else Value(value.line, content[1:]),
            words,
        )
    elif isinstance(content, dict):
        line = _from_fields(value.line, content, words)
    return line or Line(value.line, rest=str(value), kind="garbled", listed=True)


def _from_text(value: Value, words: PlanVocabulary) -> Line | None:
    text = " ".join(str(value).split())
    line = read_line(value.line, text, words)._replace(listed=True, bare=False)
    if line.is_step:
        return line
    if re.fullmatch(r"[\w -]+", text):
        action, *args = text.split()
        return Line(value.line, (Step(action, tuple(args)),), listed=True, bare=True)
    return None


def _from_fields(
    number: int, content: Mapping[str, Value], words: PlanVocabulary
) -> Line | None:
    fields = {key_of(key): field for key, field in content.items()}
    keys = [
        key
        for key in _ACTION_KEYS
        if key in fields and not re.fullmatch(NUMBER, str(fields[key]))
    ]
    heads = {key: read_record(fields[key], words) for key in keys}
    chosen = next(
        (key for key in keys if is_known(heads[key], words)), keys[0] if keys else None
    )
    if chosen is None:
        actions = [
            key
            for key in content
            if not REMARK_KEY.fullmatch(key_of(key)) and key_of(key) != "step"
        ]
        if len(actions) != 1 or (
            actions[0] not in words.actions and _PLAN_KEY.fullmatch(key_of(actions[0]))
        ):
            return None
        applied = _applied(Value(number, actions[0]), content[actions[0]], words)
        others = {key: field for key, field in content.items() if key != actions[0]}
        return applied and with_other_fields(applied, others, words)
    line: Line | None = heads[chosen]
    steps = heads[chosen].steps
    parameters = (
        {key_of(p.name) for p in words.actions.get(steps[0].action, ())}
        if steps
        else set()
    )
    others = {
        key: field for key, field in content.items() if field is not fields[chosen]
    }
    if len(steps) == 1 and not steps[0].args:
        loose = {
            key: field
            for key, field in content.items()
            if (key_of(key) in parameters and str(field) in words.objects)
            or not (
                key_of(key) in (*_ACTION_KEYS, *_TIME_KEYS)
                or REMARK_KEY.fullmatch(key_of(key))
            )
        }
        listed = next(
            (fields[key] for key in ARGUMENT_KEYS if key in fields),
            Value(number, loose),
        )
        line = _applied(Value(number, steps[0].action), listed, words)
        read = loose.values() if listed.content is loose else [listed]
        others = {
            key: field
            for key, field in others.items()
            if not any(field is each for each in read)
        }
        # The head may be an object with fields of its own.
        line = line and line._replace(
            doubt=heads[chosen].doubt, quotes=heads[chosen].quotes
        )
    if line is None:
        return None
    if line.steps:
        line = with_other_fields(line, others, words)
    times = (str(fields[key]) for key in _TIME_KEYS if key in fields)
    time = next((text for text in times if re.fullmatch(NUMBER, text)), line.time)
    duration = str(fields.get("duration"))
    return line._replace(
        number=number,
        time=time,
        duration=duration if re.fullmatch(NUMBER, duration) else line.duration,
    )


def _applied(head: Value, arguments: Value, words: PlanVocabulary) -> Line | None:
    action, content = head.content, arguments.content
    if not isinstance(action, str) or not re.fullmatch(r"[\w.-]+", action):
        return None
    if isinstance(content, str) and content.startswith(("{", "[")):
        # Tool calls hold their arguments as JSON inside a string.
        try:
            inner, end = read_data(content, 0, head.line)
        except BrokenData:
            return None
        if content[end:].split("#")[0].strip():
            return None
        content = inner.content
    if isinstance(content, dict):
        given = {
            key: field
            for key, field in content.items()
            if field.content not in (None, "", "-")
        }
        values = list(given.values())
    else:
        values = (
            content
            if isinstance(content, list)
            else [Value(head.line, content)]
            if content
            else []
        )
    if not all(isinstance(value.content, str) for value in values):
        return None
    if isinstance(content, dict):
        names = words.arranged(
            action, {key: str(field) for key, field in given.items()}
        )
    else:
        names = tuple(map(str, values))
    if isinstance(content, str):
        names = tuple(re.findall(r"[^\s,()]+", content))
    return Line(
        head.line, (Step(action, tuple(name.strip() for name in names)),), listed=True
    )
