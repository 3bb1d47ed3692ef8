"""A model's thinking, which is no part of its answer, be that a plan or JSON."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_TAG = re.compile(
    r"[<\[](/?)"
    r"(think|thinking|thoughts?|reasoning|scratchpad|analysis|reflection)[>\]]",
    re.IGNORECASE,
)
# gpt-oss. A decoder that drops the special tokens leaves "assistantfinal".
_FINAL_CHANNEL = re.compile(
    r"<\|channel\|>\s*+final\b[^\n]{0,40}?<\|message\|>|assistantfinal"
)


class Thinking(NamedTuple):
    spans: Sequence[tuple[int, int]]
    """Where each finished thought starts and ends, with its tags, in order."""
    unclosed: str | None
    """The mark that is missing, if the text ends inside a thought."""


def is_thinking_tag(name: str) -> bool:
    return bool(_TAG.fullmatch(f"<{name}>"))


def opens_with_thinking(text: str) -> bool:
    return text.startswith("<") and bool(_TAG.match(text))


def find_thinking(text: str) -> Thinking:
    """A chat template may hold the opening tag, so a closing one alone counts too."""
    if answers := list(_FINAL_CHANNEL.finditer(text)):
        return Thinking([(0, answers[-1].end())], None)
    if "<|channel|>analysis" in text:
        return Thinking([], "<|channel|>final")
    spans: list[tuple[int, int]] = []
    start = 0
    opened = None
    seen = set()
    for tag in _TAG.finditer(text):
        name = tag[2].lower()
        is_closing = bool(tag[1])
        if not is_closing:
            if opened is None:
                start, opened = tag.start(), name
        elif name == opened:
            spans.append((start, tag.end()))
            opened = None
        elif opened is None or (name == "think" and name not in seen):
            # The template's thought may mention other tags without closing them.
            spans.append((0, tag.end()))
            opened = None
        seen.add(name)
    # A lone `[analysis]` is more likely a heading.
    if opened and text[start] == "<":
        return Thinking(spans, f"</{opened}>")
    return Thinking(spans, None)


def without_thinking(text: str, thinking: Thinking) -> str:
    """The line ends of the thoughts stay, so that line numbers stay right."""
    kept: list[str] = []
    position = len(text)
    for start, end in reversed(thinking.spans):
        kept.append(text[end:position])
        kept.append("\n" * text.count("\n", start, end))
        position = start
        if start == 0:
            break
    kept.append(text[:position])
    return "".join(reversed(kept))
