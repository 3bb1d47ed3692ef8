"""Where a clause sends its things: `the left tray`, `the blue one`, `on top of it`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from planproof.domains.category import CABINET, DRAWER
from planproof.domains.english.grammar.syntax import (
    Adjective,
    Kind,
    Noun,
    Phrase,
    Place,
    Refusal,
    Unclear,
)
from planproof.domains.english.meaning.reference import TABLE, Referents
from planproof.domains.english.meaning.selection import (
    Selection,
    absent,
    is_plural,
    label_of,
    members_of,
)
from planproof.domains.english.meaning.traits import fits, trait_of
from planproof.domains.english.scene import Referent
from planproof.domains.words import listed

_MATCHING = Adjective("matching")


@dataclass(frozen=True)
class Destination:
    """In one of the containers, on the base, or with neither, on the table."""

    containers: tuple[Referent, ...] = ()
    base: Selection | None = None
    matching: bool = False
    unspecified: bool = False
    """Any of several will do: `a tray`."""
    is_unsaid: bool = False
    """No container was named, so there must be only one that is not forbidden."""


def only_destination(destinations: Sequence[Destination]) -> Destination:
    if len(destinations) > 1:
        raise Refusal(
            "The instruction names several places, but not which thing goes to which."
        )
    return destinations[0]


class Targets:
    def __init__(self, referents: Referents) -> None:
        self.referents = referents
        self.last: Destination | None = None
        self.last_by_side = False

    def resolve(self, place: Place, previous: Sequence[Selection]) -> list[Destination]:
        """`previous` is what the clause before was about."""
        match place.relation:
            case "table":
                destinations = [Destination()]
            case "away":
                destinations = [self._away()]
            case "in-last" | "there":
                destinations = [self._same_place(place)]
            case "on-last":
                if not previous or is_plural(previous):
                    raise Refusal("It is not clear what it should go on top of.")
                destinations = [
                    Destination(base=replace(previous[0], quantified=False))
                ]
            case _:
                destinations = []
                for phrase in place.things:
                    destinations += self._destinations(phrase, place.relation)
                self.last_by_side = any(map(_has_side, place.things))
        self.last = destinations[-1]
        return destinations

    def foreseen(self, place: Place) -> tuple[str, ...]:
        """The containers that a place names outright, without their counting as
        mentioned.
        """
        if place.relation in ("table", "by"):
            return (TABLE,)
        apart = Targets(Referents(self.referents.scene, self.referents.pack))
        try:
            destination = only_destination(apart.resolve(place, []))
        except Refusal:
            return ()
        return tuple(container.name for container in destination.containers)

    def _away(self) -> Destination:
        containers = self.referents.containers
        if not containers:
            raise absent("container", self.referents.scene, self.referents.pack)
        self.referents.named_containers += containers
        return Destination(containers, is_unsaid=True)

    def _same_place(self, place: Place) -> Destination:
        destination = self.last or Destination(
            tuple(self.referents.named_containers[-1:])
        )
        if place.relation == "in-last" and self.last and not self.last.containers:
            destination = Destination(tuple(self.referents.named_containers[-1:]))
        is_table = self.last == Destination() and place.relation == "there"
        fitting = True
        for phrase in place.things:
            for trait in map(trait_of, phrase.kinds):
                if not all(fits(trait, each) for each in destination.containers):
                    fitting = False
        if is_table or (
            destination.containers and fitting and not destination.unspecified
        ):
            return destination
        raise Refusal(
            "It is not clear which place is meant by 'it', 'there' or 'the same'."
        )

    def _destinations(self, phrase: Phrase, relation: str) -> list[Destination]:
        referents = self.referents
        if _MATCHING in _adjectives(phrase):
            return [self._matching(phrase, relation)]
        if not phrase.kinds[0].noun.word:
            # "To the left tray, and the others to the right" names a tray; "to the
            # right" alone does not.
            if _has_side(phrase) and not (
                self.last and self.last.containers and self.last_by_side
            ):
                raise Unclear(
                    "A side of the table is not a place to put things. "
                    "Name a container."
                )
            kinds = (
                replace(kind, noun=replace(kind.noun, number="one"))
                for kind in phrase.kinds
            )
            phrase = replace(phrase, kinds=tuple(kinds))
        if relation == "on" and any(each.drawer for each in referents.containers):
            phrase = _drawer_as_cabinet(phrase)
        holds = referents.is_container(phrase)
        if holds is None:
            holds = relation == "in" or bool(self.last and self.last.containers)
            is_on = holds and relation == "on" and not _has_side(phrase)
            if is_on and _any_fits(phrase, referents.items):
                if _any_fits(phrase, referents.containers):
                    raise Refusal(
                        "'On the ... one' could mean a container or an item. Name it."
                    )
                holds = False
        if holds:
            return self._containers(phrase)
        if relation == "in":
            raise Refusal(
                f"A {label_of(phrase.kinds, referents.pack)} is not a container."
            )
        bases = referents.select(phrase)
        if phrase.determiner == "each":
            bases = [base.only([thing]) for base in bases for thing in base.members]
        referents.mentioned += bases
        return [Destination(base=base) for base in bases]

    def _containers(self, phrase: Phrase) -> list[Destination]:
        if _has_side(phrase) and phrase.kinds[0].noun.number == "many":
            raise Refusal(
                "Name each container: in the plural, "
                "'the right ones' may mean the correct ones."
            )
        is_other = phrase.another or Adjective("other") in _adjectives(phrase)
        if is_other and self.last and self.last.unspecified:
            raise Refusal("Say which container is the one, and which the other.")
        if phrase.another:
            kinds = tuple(
                replace(k, adjectives=(Adjective("other"), *k.adjectives))
                for k in phrase.kinds
            )
            phrase = replace(phrase, kinds=kinds)
        destinations = []
        for found in self.referents.select(phrase, holds=True):
            if len(found.variables) > 1:
                raise Refusal(
                    f"Say which {len(found.variables)} of "
                    f"{listed(sorted(found.names))} are meant."
                )
            if found.variables:
                destinations.append(
                    Destination(found.members, unspecified=len(found.members) > 1)
                )
            else:
                destinations += [
                    Destination((container,)) for container in found.members
                ]
        return destinations

    def _matching(self, phrase: Phrase, relation: str) -> Destination:
        referents = self.referents
        if not referents.is_container(phrase):
            if relation != "in" or phrase.kinds[0].noun.categories:
                raise Refusal("Colours can only be matched with containers.")
            if not referents.containers:
                raise absent("container", referents.scene, referents.pack)
            return Destination(referents.containers, matching=True)
        found = referents.select(
            Phrase(phrase.kinds, "all", restrictions=phrase.restrictions), holds=True
        )
        return Destination(tuple(members_of(found)), matching=True)


def _drawer_as_cabinet(phrase: Phrase) -> Phrase:
    """What goes `on top of the drawer` goes on the whole chest of them."""
    kind = phrase.kinds[0]
    if kind.noun.categories != (DRAWER,) or _adjectives(phrase):
        return phrase
    return replace(phrase, kinds=(Kind((), Noun((CABINET,), "one", word=CABINET)),))


def _any_fits(phrase: Phrase, things: Sequence[Referent]) -> bool:
    traits = [trait_of(kind) for kind in phrase.kinds]
    return any(fits(trait, thing) for trait in traits for thing in things)


def _adjectives(phrase: Phrase) -> list[Adjective]:
    adjectives: list[Adjective] = []
    for kind in phrase.kinds:
        adjectives += kind.adjectives
    return adjectives + phrase.trailing_adjectives


def _has_side(phrase: Phrase) -> bool:
    return any(adjective.kind == "side" for adjective in _adjectives(phrase))
