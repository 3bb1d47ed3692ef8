"""Teach a pack the nouns of an instruction, where a detector can find things by their names."""

import hashlib
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from planproof.domains import COLORS, Category, Pack
from planproof.domains.category import safe_words
from planproof.llm.embedded.new_nouns import NewNoun, new_nouns
from planproof.verifier import write_domain
from planproof.verifier.record import replace as changed

if TYPE_CHECKING:
    from planproof.perception.detectors import Detector

MOST_NOUNS = 12
"""Each costs the detector a pass over every frame."""


def for_instruction(pack: Pack, instruction: str, detector: "Detector | None") -> Pack:
    """The pack with a category, of no known shape, for each noun that it lacks; or the very same pack.

    The new categories are constants of its domain, and `domain_path` is a file that declares them.
    """
    if detector is None or not detector.finds_phrases:
        return pack
    categories = (_category(noun, pack) for noun in new_nouns(instruction, pack)[:MOST_NOUNS])
    added = {each.name: each for each in categories if each.name and each.name not in pack.categories}
    if not added:
        return pack
    pack = replace(pack, categories={**pack.categories, **added})
    predicate = pack.measured_by("category")
    if predicate is None or len(parameters := pack.domain.predicates[predicate].parameters) != 2:
        return pack
    constants = {each.symbol: parameters[1].types[0] for each in added.values()}
    domain = changed(pack.domain, constants={**pack.domain.constants, **constants})
    return replace(pack, domain=domain, domain_path=_stored(write_domain(domain)))


def _category(noun: NewNoun, pack: Pack) -> Category:
    name = safe_words(noun.singular)
    # One name means one thing in PDDL, and `orange` is a colour already.
    if name in COLORS or name.replace(" ", "_") in pack.domain.constants:
        name += " fruit" if name == "orange" else " object"
    synonyms = () if noun.singular in (name, *COLORS) else (noun.singular,)
    return Category(name, "unknown", (0.0, 0.0, 0.0), noun.holds, noun.plural, synonyms)


def _stored(text: str) -> Path:
    path = Path(_scratch().name, hashlib.sha256(text.encode()).hexdigest()[:16], "domain.pddl")
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


@cache
def _scratch() -> TemporaryDirectory[str]:
    """Removed when the process ends."""
    return TemporaryDirectory(prefix="planproof-")
