"""Which things a phrase stands for at the first look."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from planproof.domains.english.grammar.syntax import (
    Adjective,
    CountSense,
    Kind,
    Refusal,
    Unclear,
)
from planproof.domains.english.meaning.traits import Is, Trait, fits, some, without
from planproof.domains.english.scene import Referent, SceneDescription
from planproof.domains.pack import Pack
from planproof.domains.words import listed, plural


@dataclass(frozen=True)
class Selection:
    label: str
    trait: Trait
    members: tuple[Referent, ...]
    quantified: bool = False
    """Whether it also covers a thing of its class that turns up later."""
    variables: tuple[str, ...] = ()
    """For a count: one for each of the members that are to be chosen."""
    is_rest: bool = False
    partitive: bool = False
    sense: CountSense | None = None

    @classmethod
    def of(cls, label: str, members: Iterable[Referent]) -> "Selection":
        things = tuple(members)
        return cls(label, some(Is(thing.name) for thing in things), things)

    @property
    def names(self) -> frozenset[str]:
        return frozenset(thing.name for thing in self.members)

    @property
    def terms(self) -> tuple[str, ...]:
        return self.variables or tuple(thing.name for thing in self.members)

    @property
    def taken(self) -> Trait:
        """Tells the things that it ends up standing for from all others."""
        if self.quantified:
            return self.trait
        return some(map(Is, self.terms))

    def only(self, members: Iterable[Referent]) -> "Selection":
        """These members by name: where a thing stands may change, so it defines no
        class.
        """
        return replace(Selection.of(self.label, members), is_rest=self.is_rest)

    def minus(self, other: "Selection") -> "Selection":
        """Without `other`.

        A class that has no member in common with it now may still have one later.
        """
        if not (self.names & other.names or (self.quantified and other.quantified)):
            return self
        trait = without(self.trait, other.taken)
        members = tuple(thing for thing in self.members if fits(trait, thing))
        # Which members are left depends on which ones a count takes, so they cannot be
        # named.
        quantified = self.quantified or (bool(other.variables) and not self.variables)
        return replace(self, trait=trait, members=members, quantified=quantified)


def members_of(selections: Iterable[Selection]) -> list[Referent]:
    """In order. A thing that is in two of them comes twice."""
    members: list[Referent] = []
    for selection in selections:
        members += selection.members
    return members


def is_plural(selections: Iterable[Selection]) -> bool:
    return sum(len(selection.terms) for selection in selections) > 1


def label_of(kinds: Sequence[Kind], pack: Pack, also: Sequence[Adjective] = ()) -> str:
    """`red can`, or `red cube or red ball`."""
    singular = {term.plural: term.singular for term in pack.nouns()}
    singular |= {
        "things": "thing",
        "objects": "object",
        "items": "item",
        "containers": "container",
    }
    labels = []
    for kind in kinds:
        words = [_said(adjective) for adjective in (*also, *kind.adjectives)]
        noun = singular.get(kind.noun.word, kind.noun.word)
        if kind.noun.stands_in or noun == "rest":
            noun = " or ".join(kind.noun.categories) or "thing"
        labels.append(" ".join([*words, noun]))
    return " or ".join(labels)


def _said(adjective: Adjective) -> str:
    word = adjective.value or adjective.kind
    if adjective.kind.startswith("not-"):
        return f"non-{word}"
    return word


def absent(label: str, scene: SceneDescription, pack: Pack) -> Refusal:
    return Refusal(f"There is no {label}. {inventory(scene, pack)}")


def close_call(label: str, candidates: Sequence[Referent]) -> Refusal:
    places = [
        f"{thing.name} at ({thing.position[0]:.2f}, {thing.position[1]:.2f})"
        for thing in candidates
    ]
    return Unclear(
        f"It is not sure what '{label}' means here. It could be {listed(places, 'or')}."
    )


def inventory(scene: SceneDescription, pack: Pack) -> str:
    if not scene.objects:
        return "The table is empty."
    counts: Counter[tuple[str | None, str | None, str | None]] = Counter()
    for thing in scene.objects:
        size = None if thing.size == "medium" else thing.size
        counts[size, thing.color, thing.category] += 1
    plurals = {term.singular: term.plural for term in pack.nouns()}
    entries = []
    for (size, color, category), count in counts.items():
        noun = (category or "unidentified object").replace("_", " ")
        if count > 1:
            noun = plurals.get(noun) or plural(noun)
        entries.append(" ".join(filter(None, [str(count), size, color, noun])))
    return f"On the table: {listed(entries)}."
