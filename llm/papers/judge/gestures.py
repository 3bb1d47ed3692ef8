"""What a step does, as far as its words say: `Driver.PickUp('Mug')`, `(pick-up mug)` or
`pick up the mug`.
"""

import re
from typing import NamedTuple

_KINDS = {
    "say": "say|speak|text|ask|tell",
    "move": (
        "move(?= -?\\d)|turn left|turn right|navigation|navigate"
        "|go|goto|walk|pan|look|forward|backward"
    ),
    "on": "toggle on|switch on|turn on",
    "off": "toggle off|switch off|turn off",
    "pick": "pick up|pickup|pick|grasp|grab|take out|take|unstack|lift",
    "put": "put a on b|put down|put into|put on|put|place|stack|drop",
    "pour": "pour from a into b|pour",
    "open": "open",
    "close": "close|shut",
}
_VERB = re.compile(
    "|".join(f"(?P<{kind}>{verbs})\\b" for kind, verbs in _KINDS.items())
)
FAILED = " (failed)"
NUMBERING = re.compile(r"^\s*(?:\d+[.):]|[-*])\s+")
_AGENT = re.compile(r"^\s*[A-Za-z]+\.(?=[A-Za-z]+\()")
_HUMP = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[A-Za-z])[-_](?=[A-Za-z])"
)
_FILLER = re.compile(r"\b(?:the|an?(?= )|in|into|on|onto|to|from|at|with|of)\b")


class Gesture(NamedTuple):
    kind: str
    """One of `_KINDS`, `failed`, or else the step's first word. A comment is speech."""
    things: tuple[str, ...]
    verb: str


def gesture_of(step: str) -> Gesture:
    text = _AGENT.sub("", NUMBERING.sub("", step)).strip()
    if text.endswith(FAILED):
        return Gesture("failed", (), "")
    if text.startswith((";", "#")):
        return Gesture("say", (), "")
    if call := re.fullmatch(r"([\w-]+)\((.*)\)", text, re.DOTALL):
        head = call[1]
        things = [part.strip(" '\"") for part in call[2].split(",")]
    elif text.startswith("("):
        head, *things = text.strip("()").split() or [""]
    else:
        text = text.lower().rstrip(".")
        verb = _VERB.match(text) or re.match(r"\S*", text)
        assert verb is not None
        head = verb[0]
        things = _FILLER.split(text[verb.end() :])
    named = tuple(thing.strip().lower() for thing in things if thing.strip())
    head = _HUMP.sub(" ", head).lower()
    found = _VERB.match(" ".join([head, *named[:1]]))
    if found and found.lastgroup:
        return Gesture(found.lastgroup, named, head)
    return Gesture(head, named, head)
