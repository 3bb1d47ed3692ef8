"""The plan messages of ROSPlan and PlanSys2, as `rostopic echo` and its kin print them.

They are written again as timed steps, each on the line where it began.
"""

import re
import struct
from collections.abc import Iterator
from typing import TYPE_CHECKING

from planproof.verifier.finding import InputError
from planproof.verifier.plans.lines import NUMBER
from planproof.verifier.plans.vocabulary import PlanVocabulary

if TYPE_CHECKING:
    from yaml import Node

_MESSAGE = re.compile(
    r"""\b(?:dispatch_time|action_id)["']?:"""
    r"""|^[ \t]*+items:\s++-\s++time:|\A\s*+data:\s++["'|]""",
    re.MULTILINE,
)
# `ros2 service call` prints its answer as Python does.
_PLAN_ITEM = re.compile(
    rf"planitem\(time=({NUMBER}), action='([^'\n]*+)', duration=({NUMBER})\)"
)
_BEFORE = re.compile(r"^[ \t]*+(?:\$ |warning:|```).*", re.MULTILINE)
_ACTION_END = "1"
"""An Esterel plan has each step twice: this is the type of its second node."""


def steps_of_messages(text: str, words: PlanVocabulary, source: str) -> str | None:
    """None if the text is no such message. Raises `InputError` for a broken one."""
    if items := _PLAN_ITEM.findall(text):
        return "\n".join(
            f"{_as_sent(time)}: {step} [{_as_sent(duration)}]"
            for time, step, duration in items
        )
    if not _MESSAGE.search(text):
        return None
    import yaml

    try:
        messages = list(yaml.compose_all(_BEFORE.sub("", text), yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        if "dispatch_time" not in text and "items:" not in text:
            return None
        mark = getattr(error, "problem_mark", None)
        line = mark and mark.line + 1
        reason = "this ROS message is not well-formed YAML"
        raise InputError.of("no-plan", reason, source, line) from None
    rows = [""] * (text.count("\n") + 1)
    outputs = []
    for message in messages:
        if (data := _fields(message).get("data")) and isinstance(data.value, str):
            outputs.append(data.value)
        records = list(_records(message))
        if records and records[0] is not message and any(rows):
            rows[message.start_mark.line] = "another plan:"
        for record in records:
            line = record.start_mark.line
            while rows[line]:
                line += 1
                rows.append("")
            rows[line] = _step(record, words, source)
    if outputs:
        return "\nanother plan:\n".join(outputs)
    if not any(rows):
        return None
    return "\n".join(rows)


def _fields(node: "Node") -> "dict[str, Node]":
    if node.id != "mapping":  # type: ignore[attr-defined]
        return {}
    return {str(key.value): value for key, value in node.value}


def _records(node: "Node", depth: int = 0) -> "Iterator[Node]":
    """The parts of a message that are one step each."""
    fields = _fields(node)
    if "node_type" in fields and fields["node_type"].value == _ACTION_END:
        return
    if "dispatch_time" in fields or "action_id" in fields or "time" in fields:
        if "name" not in fields or fields["name"].value:
            yield node
    elif isinstance(node.value, list) and depth < 4:
        for part in fields.values() or node.value:
            yield from _records(part, depth + 1)


def _step(record: "Node", words: PlanVocabulary, source: str) -> str:
    fields = _fields(record)
    line = record.start_mark.line + 1
    start = fields.get("dispatch_time") or fields.get("time")
    duration = fields.get("duration")
    action = fields.get("name") or fields.get("action")
    if not (start and duration and action) or not all(
        re.fullmatch(NUMBER, str(number.value)) for number in (start, duration)
    ):
        message = "this step of the message lacks its action, time or duration"
        raise InputError.of("cut-off", message, source, line)
    step = str(action.value)
    if parameters := fields.get("parameters"):
        named = {}
        for at, pair in enumerate(map(_fields, parameters.value)):
            if "value" not in pair:
                message = "a parameter of this step has no value"
                raise InputError.of("cut-off", message, source, line)
            key = str(pair["key"].value) if "key" in pair else ""
            named[key if key not in named else str(at)] = str(pair["value"].value)
        step = f"({' '.join((step, *words.arranged(step, named)))})"
    step = " ".join(step.split())
    return f"{_as_sent(start.value)}: {step} [{_as_sent(duration.value)}]"


def _as_sent(number: str) -> str:
    """The messages hold 32-bit floats, so 0.667 is printed as 0.666999995708."""
    value = float(number)
    if value > 1e30:
        return number
    single = struct.pack("f", value)
    shortest = (f"{value:.{places}f}" for places in range(3, 10))
    return next(
        (text for text in shortest if struct.pack("f", float(text)) == single), number
    )
