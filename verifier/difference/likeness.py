"""How alike two names are, such as `b10` and `block10`."""

import re
from functools import lru_cache


@lru_cache(maxsize=100_000)
def likeness(first: str, second: str) -> float:
    """From 0 to 1, which only equal names have."""
    if first == second:
        return 1.0
    shorter, longer = sorted((_words(first), _words(second)), key=len)
    total = 0.0
    for word in shorter:
        # In `blue_block_on_green`, the earlier colour is the thing's own.
        total += max(_alike(word, other) * 0.97**at for at, other in enumerate(longer))
    return 0.99 * total / max(len(longer), 1)


def _words(name: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", name)


def _alike(first: str, second: str) -> float:
    if first.lstrip("0") == second.lstrip("0"):
        return 1.0
    if first.isdecimal() or second.isdecimal():
        return 0.0
    if first.startswith(second) or second.startswith(first):
        return 0.6
    if min(len(first), len(second)) > 2 and (first in second or second in first):
        return 0.5
    return 0.0
