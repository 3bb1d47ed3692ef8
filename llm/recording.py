"""Exchanges with a model as records, and a back end that answers from them."""

import hashlib
import json
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import zip_longest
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
        counts = reply.prompt_tokens, reply.completion_tokens, reply.seconds
        digest = _digest(messages, request)
        return cls(
            request.purpose, model, messages, digest, reply.text, reply.cut_off, *counts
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
            if (required or name in given) and not isinstance(given.get(name), types):
                raise ValueError(
                    f"its '{name}' is {'of the wrong type' if name in given else 'missing'}"
                )
        if not all(
            isinstance(m, Mapping) and isinstance(m.get("text"), str)
            for m in given["messages"]
        ):
            raise ValueError("one of its messages has no text")
        given["messages"] = tuple(given["messages"])
        return cls(**given)


_TYPES: dict[str, tuple[tuple[type, ...], bool]] = {
    **dict.fromkeys(("purpose", "model", "digest", "reply"), ((str,), True)),
    **dict.fromkeys(("prompt_tokens", "completion_tokens"), ((int, type(None)), False)),
    "messages": ((list, tuple), True),
    "cut_off": ((bool,), False),
    "seconds": ((int, float), False),
}


def _messages(request: Request) -> tuple[Mapping[str, Any], ...]:
    def pixels(image: Any) -> str:
        return hashlib.sha256(
            repr(image.size).encode() + image.convert("RGBA").tobytes()
        ).hexdigest()[:16]

    return tuple(
        {"role": m.role, "text": m.text, "images": [*map(pixels, m.images)]}
        for m in request.messages
    )


def _digest(messages: tuple[Mapping[str, Any], ...], request: Request) -> str:
    return hashlib.sha256(
        json.dumps([messages, request.schema], sort_keys=True).encode()
    ).hexdigest()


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
        due = next(
            (each for each in self._left if each.purpose == request.purpose), None
        )
        if due:
            why = _difference(due.messages, messages)
        elif digest in self._given:
            why = f"it was recorded {counted(self._given.count(digest), 'time')}, and is now made once more"
        else:
            why = f"no reply to the {request.purpose} is left"
        raise ModelError.of(
            "not-recorded",
            f"the recording has no reply to this request of the {request.purpose}: {why}",
            fix="replay with the same inputs and the same version of planproof, or ask the model again",
        )


def _asks_the_same(
    recorded: Exchange, request: Request, messages: tuple[Mapping[str, Any], ...]
) -> bool:
    """The planner's answers stand in their order. Another stands if its question has only gained lines."""
    pictures = [
        [message.get("images") for message in each]
        for each in (recorded.messages, messages)
    ]
    if recorded.purpose != request.purpose or pictures[0] != pictures[1]:
        return False
    then, now = (
        {line for m in each for line in m["text"].split("\n")}
        for each in (recorded.messages, messages)
    )
    return request.purpose == "planner" or then <= now


def _difference(
    recorded: tuple[Mapping[str, Any], ...], asked: tuple[Mapping[str, Any], ...]
) -> str:
    for number, (then, now) in enumerate(zip(recorded, asked, strict=False), 1):
        if then["text"] != now["text"]:
            pairs = zip_longest(then["text"], now["text"])
            same = next(index for index, (old, new) in enumerate(pairs) if old != new)
            line = now["text"].count("\n", 0, same) + 1
            was, has = (
                each["text"][max(0, same - 20) : same + 40] for each in (then, now)
            )
            return f"line {line} of message {number} has {has!r} where the next recorded one has {was!r}"
        if then.get("images") != now["images"]:
            return f"message {number} shows another picture than the next recorded one"
    if len(recorded) != len(asked):
        return f"it has {counted(len(asked), 'message')}, and the next recorded one has {len(recorded)}"
    return "its schema differs from the next recorded one's"
