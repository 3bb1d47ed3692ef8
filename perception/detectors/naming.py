"""Name what a detector found in a photograph."""

import itertools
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
    """Names such as `coffee_mug_2`, numbered from the picture's left. None is a constant of the domain."""
    used, things = set(pack.domain.constants), []
    for each in sorted(found, key=lambda each: each.box):
        words = safe_words(each.phrase) or "unknown"
        stem, category = words.replace(" ", "_"), pack.categories.get(words)
        name = next(
            name for n in itertools.count(1) if (name := f"{stem}_{n}") not in used
        )
        used.add(name)
        things.append(
            Named(
                name,
                words if category else None,
                bool(category and category.holds),
                each.box,
            )
        )
    return things
