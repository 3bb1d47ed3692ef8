"""Exchanges with a model as records, and a back end that answers from them."""

import hashlib
import json
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from planproof.llm.backend import ModelError, Reply, Request
from planproof.verifier.finding import counted


@dataclass(frozen=True)
class Exchange:
    purpose: str
    model: str
    messages: tuple[Mapping[str, Any], ...]
    """Each one's `role` and `text`, and a digest of each of its `images`."""
    digest: str
    """Of all that the model was given: texts, pixels and schema."""
    reply: str
    cut_off: bool = False
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    seconds: float = 0.0

    @classmethod
    def of(cls, request: Request, model: str, reply: Reply) -> "Exchange":
        messages = _messages(request)
        return cls(
            request.purpose,
            model,
            messages,
            _digest(messages, request),
            reply.text,
            reply.cut_off,
            reply.prompt_tokens,
            reply.completion_tokens,
            reply.seconds,
        )

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"messages": [dict(message) for message in self.messages]}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Exchange":
        """Raises `ValueError`, naming the field at fault."""
        if not isinstance(data, Mapping):
            raise ValueError("it is not a JSON object")
        given = {name: data[name] for name in _TYPES if name in data}
        for name, (types, required) in _TYPES.items():
            if name in given and not isinstance(given[name], types):
                raise ValueError(f"its '{name}' is of the wrong type")
            if name not in given and required:
                raise ValueError(f"its '{name}' is missing")
        for message in given["messages"]:
            has_text = isinstance(message, Mapping) and isinstance(
                message.get("text"), str
            )
            if not has_text:
                raise ValueError("one of its messages has no text")
        given["messages"] = tuple(given["messages"])
        return cls(**given)


# For each field: the types that it may have, and whether it is required.
_TYPES: dict[str, tuple[tuple[type, ...], bool]] = {
    "purpose": ((str,), True),
    "model": ((str,), True),
    "digest": ((str,), True),
    "reply": ((str,), True),
    "prompt_tokens": ((int, type(None)), False),
    "completion_tokens": ((int, type(None)), False),
    "messages": ((list, tuple), True),
    "cut_off": ((bool,), False),
    "seconds": ((int, float), False),
}


def _messages(request: Request) -> tuple[Mapping[str, Any], ...]:
    messages = []
    for message in request.messages:
        images = [_image_digest(image) for image in message.images]
        messages.append({"role": message.role, "text": message.text, "images": images})
    return tuple(messages)


def _image_digest(image: Any) -> str:
    pixels = repr(image.size).encode() + image.convert("RGBA").tobytes()
    return hashlib.sha256(pixels).hexdigest()[:16]


def _digest(messages: tuple[Mapping[str, Any], ...], request: Request) -> str:
    text = json.dumps([messages, request.schema], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


class Replay:
    """Gives each request the replies that it got before, in their order."""

    def __init__(self, records: Iterable[Mapping[str, Any]], name: str) -> None:
        self.name = name
        exchanges = []
        for number, record in enumerate(records, 1):
            try:
                exchanges.append(Exchange.from_json(record))
            except ValueError as error:
                raise ModelError.of(
                    "bad-record", f"recorded reply {number} cannot be used: {error}"
                ) from None
        # A planner and a critic may share one file.
        self._left = deque(
            [each for each in exchanges if each.model == name] or exchanges
        )
        self._given: list[str] = []
        self.is_reworded = False
        """Whether the prompts have changed since the recording."""

    def complete(self, request: Request) -> Reply:
        messages = _messages(request)
        digest = _digest(messages, request)
        for each in self._left:
            if each.digest == digest or (
                self.is_reworded and _asks_the_same(each, request, messages)
            ):
                self._left.remove(each)
                self._given.append(digest)
                return Reply(
                    each.reply,
                    each.cut_off,
                    each.prompt_tokens,
                    each.completion_tokens,
                    each.seconds,
                )
        why = self._why_unanswered(request, messages, digest)
        raise ModelError.of(
            "not-recorded",
            f"the recording has no reply to this request of the {request.purpose}: "
            f"{why}",
            fix=(
                "replay with the same inputs and the same version of planproof, "
                "or ask the model again"
            ),
        )

    def _why_unanswered(
        self, request: Request, messages: tuple[Mapping[str, Any], ...], digest: str
    ) -> str:
        for due in self._left:
            if due.purpose == request.purpose:
                return _difference(due.messages, messages)
        if digest in self._given:
            times = counted(self._given.count(digest), "time")
            return f"it was recorded {times}, and is now made once more"
        return f"no reply to the {request.purpose} is left"


def _asks_the_same(
    recorded: Exchange, request: Request, messages: tuple[Mapping[str, Any], ...]
) -> bool:
    """The planner's answers stand in their order.

    Another stands if its question has only gained lines, however its rules are worded.
    """
    if recorded.purpose != request.purpose:
        return False
    if _pictures(recorded.messages) != _pictures(messages):
        return False
    return request.purpose == "planner" or _lines(recorded.messages) <= _lines(messages)


def _pictures(messages: Iterable[Mapping[str, Any]]) -> list[Any]:
    return [message.get("images") for message in messages]


def _lines(messages: Iterable[Mapping[str, Any]]) -> set[str]:
    lines = set()
    for message in messages:
        if message.get("role") != "system":
            lines.update(message["text"].split("\n"))
    return lines


def _difference(
    recorded: tuple[Mapping[str, Any], ...], asked: tuple[Mapping[str, Any], ...]
) -> str:
    for number, (then, now) in enumerate(zip(recorded, asked, strict=False), 1):
        if then["text"] != now["text"]:
            same = _common_length(then["text"], now["text"])
            line = now["text"].count("\n", 0, same) + 1
            around = slice(max(0, same - 20), same + 40)
            was, has = then["text"][around], now["text"][around]
            return (
                f"line {line} of message {number} has {has!r} where "
                f"the next recorded one has {was!r}"
            )
        if then.get("images") != now["images"]:
            return f"message {number} shows another picture than the next recorded one"
    if len(recorded) != len(asked):
        return (
            f"it has {counted(len(asked), 'message')}, "
            f"and the next recorded one has {len(recorded)}"
        )
    return "its schema differs from the next recorded one's"


def _common_length(one: str, other: str) -> int:
    """How many characters the two begin with alike."""
    for index, (mine, theirs) in enumerate(zip(one, other, strict=False)):
        if mine != theirs:
            return index
    return min(len(one), len(other))
