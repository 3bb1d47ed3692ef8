"""Tell from a server's count of tokens that it dropped part of a prompt, as Ollama does
without a word.
"""

import re
from collections.abc import Sequence

from planproof.llm.backend import Message

_LEAST_COUNT = 256
"""A smaller count is a stand-in, or leaves out what was cached."""
_SLACK = 8


def is_too_few(counted: int, messages: Sequence[Message]) -> bool:
    """Tokenizers do not join words or numbers, so each of those takes a token
    at least.
    """
    words = sum(len(re.findall(r"[^\W\d_]+|\d+", message.text)) for message in messages)
    return _LEAST_COUNT <= counted < 0.9 * words


def is_at_a_limit(counted: int) -> bool:
    """A prompt is cut to the context's length or to half of it, and those are powers of
    two.
    """
    return any(abs(counted - 2**power) <= _SLACK for power in range(9, 21))
