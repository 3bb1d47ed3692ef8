"""Have a model write code for a task on a device, and trace it."""

import json
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from planproof.domains.thing_description.thing import Call, Operation, Thing, thing_of
from planproof.llm.backend import Message, Request
from planproof.llm.model import Model
from planproof.llm.papers.coding import tracing
from planproof.llm.papers.coding.confinement import Caps, Stopped
from planproof.llm.replies.schemas import array, record, text

VARIANTS = {
    "class": "the description becomes a class, and the task becomes code",
    "steps": "a plain list of steps",
    "program": "a program over the actions, without loops",
    "program-loops": "a program over the actions, with loops",
    "no-descriptions": "`class`, with every description removed",
    "generic-names": "`class`, with the actions called action1, action2, ...",
    "both": "`class`, with no descriptions and generic names",
    "given-class": "`class`, where a correct class is given",
}
_FENCED = re.compile(r"```([\w+-]*)[ \t]*\n(.*?)(?:```|\Z)", re.DOTALL)
_STARTS_AS_CODE = re.compile(
    r"\s*(?:(?:class|def|import|from|for|while)\s|#|[\w.]+(?:\(|\s*=))"
)


@dataclass(frozen=True)
class Traced:
    calls: tuple[Call, ...]
    """By the operations' real names. Empty if the code was `stopped`."""
    code: str
    stopped: Stopped | None = None


class Programmer:
    def __init__(
        self,
        model: Model,
        variant: str = "class",
        caps: Caps | None = None,
        given_class: str | None = None,
        classes: dict[str, str] | None = None,
    ) -> None:
        """`classes` holds those that this model has written, by prompt, and may be
        shared.
        """
        self.model = model
        self._variant = variant
        self._caps = caps or Caps()
        self._given = given_class
        self._classes = {} if classes is None else classes

    def trace(
        self,
        description: Mapping[str, Any],
        state: str,
        task: str,
        findings: Sequence[str] = (),
        earlier: str = "",
    ) -> Traced:
        """`findings` are those against the `earlier` code.

        Without any, a class is written once for all tasks.
        """
        shown = _ablated(description, self._variant)
        thing = thing_of(shown)
        operations = zip(
            thing.operations, thing_of(description).operations, strict=True
        )
        real = {renamed.name: true.name for renamed, true in operations}
        values = {
            "description": json.dumps(shown, ensure_ascii=False),
            "methods": [*map(_signature, thing.operations)],
            "names": [each.name for each in thing.operations],
            "state": state,
            "task": task,
            "findings": findings,
            "earlier": earlier[:4000],
        }
        pieces: list[str] = []
        try:
            calls = self._calls(thing, values, pieces)
        except Stopped as stop:
            return Traced((), "\n\n".join(pieces), stop)
        return Traced(
            tuple(Call(real[each.operation], each.values) for each in calls),
            "\n\n".join(pieces),
        )

    def _calls(
        self, thing: Thing, values: dict[str, Any], pieces: list[str]
    ) -> list[Call]:
        if self._variant == "steps":
            return self._from_steps(thing, values, pieces)
        if self._variant.startswith("program"):
            loops = self._variant != "program"
            prompt = self.model.prompt("code_program", **values, loops=loops)
            self._write("programmer", prompt, pieces)
            return tracing.trace_functions(thing, pieces[0], self._caps)
        return self._from_class(thing, values, pieces)

    def _from_steps(
        self, thing: Thing, values: dict[str, Any], pieces: list[str]
    ) -> list[Call]:
        message = Message("user", self.model.prompt("code_steps", **values))
        request = Request("step lister", (message,), record(steps=array(text(120))))
        shape = record(steps=array(text(), most=self._caps.steps))
        answer = self.model.ask(request, shape)
        pieces.append(answer.text)
        if answer.fault:
            raise Stopped("syntax", answer.fault.message)
        return tracing.read_calls(thing, answer.value["steps"])

    def _from_class(
        self, thing: Thing, values: dict[str, Any], pieces: list[str]
    ) -> list[Call]:
        prompt = self.model.prompt("code_class", **values)
        if known := self._given or self._classes.get(prompt):
            pieces.append(known)
        else:
            self._write("class writer", prompt, pieces)
            self._classes[prompt] = pieces[0]
        pieces[0] = tracing.definitions(pieces[0])
        prompt = self.model.prompt("code_task", **values, definition=pieces[0])
        self._write("programmer", prompt, pieces)
        return tracing.trace_class(thing, pieces[0], pieces[1], self._caps)

    def _write(self, purpose: str, prompt: str, pieces: list[str]) -> None:
        answer = self.model.ask(Request(purpose, (Message("user", prompt),)))
        pieces.append(_code(answer.text))
        if answer.fault:
            raise Stopped("syntax", answer.fault.message)


def _code(reply: str) -> str:
    """The blocks that are marked as Python, or else the first one.

    Others tend to show output.
    """
    before, _, after = reply.partition("```")
    # Some models begin with the code, and close a fence that they never opened.
    if (
        reply.count("```") % 2
        and _STARTS_AS_CODE.match(before)
        and not after[:1].strip()
    ):
        reply = f"```python\n{reply}"
    blocks = _FENCED.findall(reply)
    chosen = [code for language, code in blocks if language.lower().startswith("py")]
    if blocks and not chosen:
        chosen = [blocks[0][1]]
    return "\n".join(textwrap.dedent(code).strip("\n") for code in chosen) or reply


def _signature(operation: Operation) -> str:
    inputs = []
    for field in operation.inputs:
        inputs.append(field.name if field.is_required else f"{field.name}=None")
    return f"{operation.name}({', '.join(inputs)})"


def _ablated(description: Mapping[str, Any], variant: str) -> dict[str, Any]:
    shown = {
        key: value for key, value in description.items() if key != "format" and value
    }
    if variant in ("generic-names", "both"):
        renamed = {}
        for number, action in enumerate(shown.get("actions", {}).values(), 1):
            untitled = {key: value for key, value in action.items() if key != "title"}
            renamed[f"action{number}"] = untitled
        shown["actions"] = renamed
    if variant in ("no-descriptions", "both"):
        shown = _undescribed(shown)
    return shown


def _undescribed(part: Any) -> Any:
    """A property may itself be called `description`."""
    if not isinstance(part, dict):
        return part
    kept = {}
    for key, value in part.items():
        if not (key == "description" and isinstance(value, str)):
            kept[key] = _undescribed(value)
    return kept
