"""The chat completions format.

Servers depart from it in small ways, so no field is taken for granted.
"""

import base64
import io
from typing import Any

from planproof.llm.backend import Message, Reply
from planproof.llm.backends.address import Secrets
from planproof.llm.backends.chat import opaque
from planproof.llm.backends.failures import Failure


def message_json(message: Message) -> dict[str, Any]:
    if not message.images:
        return {"role": message.role, "content": message.text}
    parts: list[dict[str, Any]] = []
    for image in message.images:
        file = io.BytesIO()
        opaque(image).save(file, "PNG", compress_level=3)
        url = "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
        parts.append({"type": "image_url", "image_url": {"url": url}})
    parts.append({"type": "text", "text": message.text})
    return {"role": message.role, "content": parts}


def read_completion(data: dict[str, Any], seconds: float, secrets: Secrets) -> Reply:
    match data.get("choices"):
        case [{"message": {**message}} as choice, *_]:
            ending = choice.get("finish_reason")
        case _:
            raise Failure("no-choices", "")
    text = _text_of(message.get("content"))
    refusal = message.get("refusal")
    if ending == "content_filter" or (refusal and not text):
        raise Failure("refusal", str(refusal or "its content filter stopped the reply"))
    has_reasoning = message.get("reasoning") or message.get("reasoning_content")
    if has_reasoning and not text.strip() and ending != "length":
        raise Failure("only-reasoning", "")
    return Reply(
        secrets.hidden(text, shortest=8),
        cut_off=ending == "length",
        prompt_tokens=_count(data.get("usage"), "prompt_tokens"),
        completion_tokens=_count(data.get("usage"), "completion_tokens"),
        seconds=seconds,
    )


def _text_of(content: object) -> str:
    if isinstance(content, str):
        return content
    text = ""
    if isinstance(content, list):
        for part in content:
            if isinstance(part, dict) and part.get("type") == "text":
                text += str(part.get("text", ""))
    return text


def _count(usage: object, key: str) -> int | None:
    if isinstance(usage, dict) and type(usage.get(key)) is int:
        return int(usage[key])
    return None
