"""Where a clause sends its things: `the left tray`, `the blue one`, `on top of it`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from planproof.domains import listed
from planproof.llm.embedded.reference import Referents
from planproof.llm.embedded.selection import Selection, absent, label_of
from planproof.llm.embedded.syntax import Adjective, Kind, Phrase, Place, Refusal, Unclear
from planproof.perception.scene import SceneObject

_MATCHING = Adjective("matching")


@dataclass(frozen=True)
class Site:
    """In one of the containers, on the base, or with neither, on the table."""

    containers: tuple[SceneObject, ...] = ()
    base: Selection | None = None
    matching: bool = False
    unspecified: bool = False
    """`A tray`."""


class Targets:
    def __init__(self, referents: Referents) -> None:
        self.referents = referents
        self.last: Site | None = None
        self.last_by_side = False

    def resolve(self, place: Place, previous: Sequence[Selection]) -> list[Site]:
        """`previous` is what the clause before was about."""
        match place.relation:
            case "table":
                sites = [Site()]
            case "in-last" | "there":
                sites = [self._same_place(place)]
            case "on-last":
                if sum(len(selection.terms) for selection in previous) != 1:
                    raise Refusal("It is not clear what it should go on top of.")
                sites = [Site(base=previous[0])]
            case _:
                sites = [site for phrase in place.things for site in self._sites(phrase, place.relation)]
                self.last_by_side = any(map(_has_side, place.things))
        self.last = sites[-1]
        return sites

    def _same_place(self, place: Place) -> Site:
        if self.last and self.last.base is None and not self.last.unspecified:
            if self.last.containers or place.relation == "there":
                return self.last
        elif not self.last and self.referents.named_containers:
            return Site(tuple(self.referents.named_containers[-1:]))
        raise Refusal("It is not clear which place 'it' or 'there' stands for.")

    def _sites(self, phrase: Phrase, relation: str) -> list[Site]:
        referents = self.referents
        holds = referents.is_container(phrase)
        if _MATCHING in _adjectives(phrase):
            return [self._matching(phrase, relation)]
        if not phrase.kinds[0].noun.word:
            # "To the left tray, and the others to the right" names a tray; "to the right" alone does not.
            if _has_side(phrase) and not (self.last and self.last.containers and self.last_by_side):
                raise Unclear("A side of the table is not a place to put things. Name a container.")
            phrase = replace(
                phrase, kinds=tuple(replace(k, noun=replace(k.noun, number="one")) for k in phrase.kinds)
            )
        if holds is None:
            holds = relation == "in" or bool(self.last and self.last.containers)
            if holds and relation == "on" and not _has_side(phrase) and self._could_be_an_item(phrase):
                raise Refusal("'On the ... one' could mean a container or an item. Name it.")
        if not holds:
            if relation == "in":
                raise Refusal(f"A {label_of(phrase.kinds, referents.pack)} is not a container.")
            bases = referents.select(phrase)
            referents.mentioned += bases
            return [Site(base=base) for base in bases]

        sites = []
        for found in referents.select(phrase, holds=True):
            if len(found.variables) > 1:
                raise Refusal(f"Say which {len(found.variables)} of {listed(sorted(found.names))} are meant.")
            if phrase.determiner == "each" or (phrase.count or 0) > 1:
                sites += [Site((container,)) for container in found.members]
            else:
                sites.append(
                    Site(
                        found.members,
                        unspecified=bool(found.variables) and not phrase.partitive and len(found.members) > 1,
                    )
                )
        return sites

    def _could_be_an_item(self, phrase: Phrase) -> bool:
        try:
            return bool(self.referents.select(phrase, among=self.referents.items))
        except Refusal:
            return False

    def _matching(self, phrase: Phrase, relation: str) -> Site:
        kinds = [Kind(tuple(a for a in k.adjectives if a != _MATCHING), k.noun) for k in phrase.kinds]
        if not self.referents.is_container(phrase):
            if relation != "in" or kinds[0].noun.categories:
                raise Refusal("Colours can only be matched with containers.")
            if not self.referents.containers:
                raise absent("container", self.referents.scene, self.referents.pack)
            return Site(self.referents.containers, matching=True)
        restrictions = tuple(
            r
            for r in phrase.restrictions
            if _MATCHING not in _adjectives(Phrase(kinds=(), restrictions=(r,)))
        )
        found = self.referents.select(Phrase(tuple(kinds), "all", restrictions=restrictions), holds=True)
        return Site(tuple(thing for selection in found for thing in selection.members), matching=True)


def _adjectives(phrase: Phrase) -> list[Adjective]:
    trailing = [kind for r in phrase.restrictions if isinstance(r.test, tuple) for kind in r.test]
    return [adjective for kind in (*phrase.kinds, *trailing) for adjective in kind.adjectives]


def _has_side(phrase: Phrase) -> bool:
    return any(adjective.kind in ("side", "extreme") for adjective in _adjectives(phrase))
