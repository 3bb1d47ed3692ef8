"""The chat completions format. Servers depart from it in small ways, so no field is taken for granted."""

import base64
import io
from typing import Any

from planproof.llm.backend import Message, Reply
from planproof.llm.backends.address import Secrets
from planproof.llm.backends.chat import opaque
from planproof.llm.backends.failures import Failure


def message_json(message: Message) -> dict[str, Any]:
    parts: list[dict[str, Any]] = []
    for image in message.images:
        file = io.BytesIO()
        opaque(image).save(file, "PNG", compress_level=3)
        url = "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
        parts.append({"type": "image_url", "image_url": {"url": url}})
    content = (
        [*parts, {"type": "text", "text": message.text}] if parts else message.text
    )
    return {"role": message.role, "content": content}


def read_completion(data: dict[str, Any], seconds: float, secrets: Secrets) -> Reply:
    match data.get("choices"):
        case [{"message": {**message}} as choice, *_]:
            ending = choice.get("finish_reason")
        case _:
            raise Failure("no-choices", "")
    text = message.get("content")
    if isinstance(text, list):
        text = "".join(
            str(p.get("text", ""))
            for p in text
            if isinstance(p, dict) and p.get("type") == "text"
        )
    text = text if isinstance(text, str) else ""
    if ending == "content_filter" or (message.get("refusal") and not text):
        raise Failure(
            "refusal",
            str(message.get("refusal") or "its content filter stopped the reply"),
        )
    if (
        not text.strip()
        and ending != "length"
        and (message.get("reasoning") or message.get("reasoning_content"))
    ):
        raise Failure("only-reasoning", "")
    usage = data["usage"] if isinstance(data.get("usage"), dict) else {}
    asked, given = (
        n if type(n) is int else None
        for n in map(usage.get, ("prompt_tokens", "completion_tokens"))
    )
    return Reply(
        secrets.hidden(text, shortest=8), ending == "length", asked, given, seconds
    )
