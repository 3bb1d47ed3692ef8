"""Name what a detector found in a photograph."""

from collections.abc import Iterable
from dataclasses import dataclass

from planproof.domains import Pack
from planproof.domains.category import safe_words
from planproof.perception.detectors.detector import Found
from planproof.perception.scene import Box


@dataclass(frozen=True)
class Named:
    name: str
    category: str | None
    """A key of the pack's categories, or None for a phrase that it lacks."""
    holds: bool
    """Whether the pack calls it a container."""
    box: Box


def named(found: Iterable[Found], pack: Pack) -> list[Named]:
    """Names such as `coffee_mug_2`, numbered from the picture's left.

    None is a constant of the domain.
    """
    used = set(pack.domain.constants)
    things = []
    for each in sorted(found, key=lambda each: each.box):
        words = safe_words(each.phrase) or "unknown"
        name = _unused_name(words.replace(" ", "_"), used)
        used.add(name)
        if category := pack.categories.get(words):
            things.append(Named(name, words, bool(category.holds), each.box))
        else:
            things.append(Named(name, None, False, each.box))
    return things


def _unused_name(stem: str, used: set[str]) -> str:
    number = 1
    while f"{stem}_{number}" in used:
        number += 1
    return f"{stem}_{number}"
