"""A model's reply as trainers and clients hand it over: text, or chat messages."""

import json
from collections.abc import Mapping
from typing import Any

from planproof.verifier.finding import InputError


def reply_text(reply: object) -> str | None:
    """Of the last turn of the assistant. None if that is blank, as a message's content may be."""
    if isinstance(reply, str | None):
        return reply
    messages: list[Any] = list(reply) if isinstance(reply, list | tuple) else [reply]
    if not messages or not all(map(_is_message, messages)):
        fix = 'pass one reply: its text, or its messages as [{"role": "assistant", "content": ...}]'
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
        parts = [
            part
            for part in content
            if isinstance(part, Mapping) and "text" in str(part.get("type"))
        ]
        content = "".join(str(part.get("text") or "") for part in parts)
    # An agent may give its steps as tool calls, over several turns.
    calls = [call for message in answers for call in message.get("tool_calls") or ()]
    texts = [json.dumps(calls, default=str)] if calls else []
    if content:
        texts.append(content)
    return "\n".join(texts) or None


def _is_message(given: object) -> bool:
    if not isinstance(given, Mapping) or not (
        "content" in given or "tool_calls" in given
    ):
        return False
    return isinstance(given.get("content"), str | list | tuple | None)


def _described(given: object) -> str:
    if isinstance(given, list | tuple) and given:
        odd = next(each for each in given if not _is_message(each))
        return f"a {type(given).__name__} with {type(odd).__name__} in it"
    return type(given).__name__
