"""What both back ends do around a request."""

import json
from dataclasses import replace
from time import sleep

from PIL import Image

from planproof.llm.backend import Message, Request

FIRST_PAUSE = 0.5
LONGEST_PAUSE = 30.0


def pause(failures: int, at_least: float = 0.0) -> None:
    sleep(min(max(at_least, FIRST_PAUSE * 2 ** (failures - 1)), LONGEST_PAUSE))


def opaque(image: Image.Image) -> Image.Image:
    """In RGB, over white, and without the file's metadata, which can say where a
    photograph was taken.
    """
    paper = Image.new("RGB", image.size, "white")
    layer = image.convert("RGBA")
    paper.paste(layer, mask=layer)
    return paper


def with_schema_in_prompt(request: Request) -> tuple[Message, ...]:
    """For a model whose decoding cannot be held to the schema."""
    if request.schema is None:
        return request.messages
    *earlier, last = request.messages
    schema = json.dumps(request.schema, separators=(",", ":"))
    text = f"{last.text}\n\nReply with JSON only, to this schema:\n{schema}"
    return (*earlier, replace(last, text=text))
