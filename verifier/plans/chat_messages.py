"""A model's reply as trainers and clients hand it over: text, or chat messages."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from planproof.verifier.finding import InputError


def reply_text(reply: object) -> str | None:
    """Of the assistant's last turn. None if that is blank, as a content may be."""
    if isinstance(reply, str | None):
        return reply
    messages: list[Any] = list(reply) if isinstance(reply, list | tuple) else [reply]
    if not messages or not all(map(_is_message, messages)):
        fix = (
            "pass one reply: its text, or its messages as "
            '[{"role": "assistant", "content": ...}]'
        )
        raise InputError.of(
            "bad-reply",
            f"the reply is {_described(reply)}, not text or chat messages",
            fix=fix,
        )
    answers = [
        message
        for message in messages
        if message.get("role", "assistant") in ("assistant", "model")
    ]
    if not answers:
        raise InputError.of(
            "bad-reply",
            "none of these messages is the assistant's",
            fix="pass the completion",
        )
    content = answers[-1].get("content")
    if isinstance(content, list | tuple):
        content = _text_of_parts(content)
    # An agent may give its steps as tool calls, over several turns.
    calls: list[object] = []
    for message in answers:
        calls += message.get("tool_calls") or ()
    texts = []
    if calls:
        texts.append(json.dumps(calls, default=str))
    if content:
        texts.append(content)
    return "\n".join(texts) or None


def _text_of_parts(parts: Iterable[object]) -> str:
    texts = []
    for part in parts:
        if isinstance(part, Mapping) and "text" in str(part.get("type")):
            texts.append(str(part.get("text") or ""))
    return "".join(texts)


def _is_message(given: object) -> bool:
    if not isinstance(given, Mapping) or not (
        "content" in given or "tool_calls" in given
    ):
        return False
    return isinstance(given.get("content"), str | list | tuple | None)


def _described(given: object) -> str:
    if isinstance(given, list | tuple):
        for item in given:
            if not _is_message(item):
                return f"a {type(given).__name__} with {type(item).__name__} in it"
    return type(given).__name__
