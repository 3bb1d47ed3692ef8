"""A simulated device with its description, a correct class and tasks.

It judges a traced plan.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from planproof.domains.thing_description.thing import Call, Field, thing_of
from planproof.verifier.files.json_files import is_number

Outcome = Literal["success", "failure", "error", "time-out"]


class Refused(Exception):
    """The device will not do this in the state that it is in."""


def need(condition: object, reason: str) -> None:
    if not condition:
        raise Refused(reason)


class DeviceTask(NamedTuple):
    instruction: str
    is_done: Callable[[Any], object]
    """Given the simulator after the plan."""
    solution: str
    """A program over the correct class, in which `d` is the device."""


@dataclass(frozen=True)
class Device:
    simulator: type
    """It has a method for each operation.

    An attribute that is no property of the description is hidden.
    """
    description: Mapping[str, Any]
    correct_class: str
    """Called `Device`.

    Its methods meet their own prerequisites, the hidden ones too.
    """
    tasks: tuple[DeviceTask, ...]
    hidden: str = ""
    """The rule that the description does not give."""

    @property
    def name(self) -> str:
        return str(self.description["title"]).lower().replace(" ", "-")

    @property
    def state(self) -> str:
        fresh = self.simulator()
        return ", ".join(
            f"{name} is {getattr(fresh, name)!r}"
            for name in self.description["properties"]
        )

    def judge(self, task: DeviceTask, calls: Sequence[Call]) -> tuple[Outcome, str]:
        """With the reason.

        A call that its description rules out is an error; one that it refuses, a
        failure.
        """
        simulator = self.simulator()
        operations = {each.name: each for each in thing_of(self.description).operations}
        for number, call in enumerate(calls, 1):
            inputs = operations[call.operation].inputs
            for field in inputs:
                if not _takes(field, call.values.get(field.name)):
                    return "error", f"step {number}, {call}, has no usable {field.name}"
            arguments = [call.values[field.name] for field in inputs]
            try:
                getattr(simulator, call.operation)(*arguments)
            except Refused as refusal:
                return "failure", f"step {number}, {call}, is refused: {refusal}"
        if not task.is_done(simulator):
            return "failure", "the task is not done at the end"
        return "success", ""


def _takes(field: Field, value: Any) -> bool:
    if field.kind == "number":
        return (
            is_number(value)
            and field.admits(value)
            and not (field.is_whole and value % 1)
        )
    if field.kind == "choice":
        return value in field.choices
    if field.kind == "flag":
        return isinstance(value, bool)
    return isinstance(value, str)


def described(
    title: str, properties: Mapping[str, Any], actions: Mapping[str, Any]
) -> dict[str, Any]:
    """A Thing Description. Properties are read-only unless they say otherwise."""
    return {
        "title": title,
        "properties": {
            name: {"readOnly": True} | schema for name, schema in properties.items()
        },
        "actions": {name: _action(each) for name, each in actions.items()},
    }


def _action(given: Any) -> Any:
    """One without inputs may be given as its description alone."""
    if isinstance(given, str):
        return {"description": given}
    return given


def flag(description: str) -> dict[str, Any]:
    return {"type": "boolean", "description": description}


def whole(description: str, least: int, most: int | None = None) -> dict[str, Any]:
    schema = {"type": "integer", "description": description, "minimum": least}
    if most is not None:
        schema["maximum"] = most
    return schema


def one_of(description: str, *choices: str) -> dict[str, Any]:
    return {"type": "string", "description": description, "enum": list(choices)}


def taking(description: str, **inputs: Any) -> dict[str, Any]:
    return {
        "description": description,
        "input": {"type": "object", "properties": inputs, "required": list(inputs)},
    }
