"""Teach a pack the nouns of an instruction, where things are found by their names."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from planproof.domains import COLORS, Category, Pack
from planproof.domains.category import DRAWER, NO_SIZE, Mention, safe_words
from planproof.domains.english.grammar.new_nouns import SaidNoun, said_nouns
from planproof.domains.english.grammar.supports import said_supports
from planproof.perception.detectors import Detector, finds_objects
from planproof.verifier import write_domain
from planproof.verifier.frozen import replace as changed

MOST_NOUNS = 24
"""Each costs a model some time."""


def for_instruction(
    pack: Pack, instruction: str, detector: Detector | None, primitive: bool = True
) -> Pack:
    """The pack with a category, of no known shape, for each noun that it lacks; or the
    very same pack.

    Every category that the instruction speaks of has its `mention`.
    """
    if detector is None or not finds_objects(detector, primitive):
        return pack
    terms = {term.singular: term for term in pack.nouns()}
    groups = {}
    for each in pack.groups.values():
        for word in (each.name, *each.synonyms):
            groups[word] = each
    added: dict[str, Category] = {}
    for noun in said_nouns(instruction, pack)[:MOST_NOUNS]:
        mention = Mention(noun.singular, noun.is_moved)
        group = groups.get(noun.singular)
        if group and not detector.names_alone and not _is_taught(group.members, pack):
            # The fruit on a real table is not only the pack's apples, lemons and limes.
            holds = pack.categories[group.members[0]].holds
            added[group.name] = Category(
                group.name, "unknown", NO_SIZE, holds, group.plural, mention=mention
            )
            alone = replace(group, members=(group.name,))
            pack = replace(pack, groups={**pack.groups, group.name: alone})
        elif noun.singular in terms:
            for name in terms[noun.singular].categories:
                own = pack.categories[name]
                said = mention
                if group or detector.names_alone:
                    said = replace(mention, phrase=name)
                is_fixed = name == DRAWER and pack.has_fixtures
                holds = own.holds and (is_fixed or not noun.is_moved)
                added[name] = replace(own, holds=holds, mention=said)
        elif name := category_name(noun.singular, pack):
            added[name] = _category(name, noun)
    pack = with_categories(pack, added)
    for name in said_supports(instruction, pack):
        category = pack.categories[name]
        if category.mention:
            bearing = replace(category, mention=replace(category.mention, bears=True))
            pack = with_categories(pack, {name: bearing})
    return pack


def with_categories(pack: Pack, added: Mapping[str, Category]) -> Pack:
    """The new ones are constants of its domain, and `domain_path` is a file that
    declares them."""
    if not added:
        return pack
    new = [each for each in added.values() if each.name not in pack.categories]
    pack = replace(pack, categories={**pack.categories, **added})
    predicate = pack.measured_by("category")
    if not new or predicate is None:
        return pack
    parameters = pack.domain.predicates[predicate].parameters
    if len(parameters) != 2:
        return pack
    constants = {each.symbol: parameters[1].types[0] for each in new}
    domain = changed(pack.domain, constants={**pack.domain.constants, **constants})
    return replace(pack, domain=domain, domain_path=_stored(write_domain(domain)))


def category_name(noun: str, pack: Pack) -> str:
    """One name means one thing in PDDL, and `orange` is a colour already."""
    name = safe_words(noun)
    if name in COLORS or name.replace(" ", "_") in pack.domain.constants:
        if name == "orange":
            return "orange fruit"
        return f"{name} object"
    return name


def _is_taught(members: tuple[str, ...], pack: Pack) -> bool:
    return any(pack.categories[name].pictures for name in members)


def _category(name: str, noun: SaidNoun) -> Category:
    synonyms = () if noun.singular == name else (noun.singular,)
    mention = Mention(noun.singular, noun.is_moved)
    return Category(
        name, "unknown", NO_SIZE, noun.holds, noun.plural, synonyms, mention=mention
    )


def _stored(text: str) -> Path:
    path = Path(
        _scratch().name, hashlib.sha256(text.encode()).hexdigest()[:16], "domain.pddl"
    )
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


@cache
def _scratch() -> TemporaryDirectory[str]:
    """Removed when the process ends."""
    return TemporaryDirectory(prefix="planproof-")
