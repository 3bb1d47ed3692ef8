"""Classes of things, as tests that can be tried on a scene and written as PDDL."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from planproof.domains.english.grammar.syntax import Kind, Refusal
from planproof.domains.english.scene import Referent
from planproof.domains.pack import Pack
from planproof.verifier import And, Atom, Condition, Equals, Not, Or


@dataclass(frozen=True)
class Has:
    measure: Literal["color", "category", "size"]
    value: str
    overlaps: bool = field(default=False, compare=False)
    """Whether a thing may have this value and another."""


@dataclass(frozen=True)
class Is:
    term: str
    """An object's name, or a variable that stands for one that is still to be chosen."""


@dataclass(frozen=True)
class Lacks:
    trait: "Trait"


@dataclass(frozen=True)
class Every:
    traits: "tuple[Trait, ...]"


@dataclass(frozen=True)
class Some:
    traits: "tuple[Trait, ...]"


Trait = Has | Is | Lacks | Every | Some


def every(traits: Iterable[Trait]) -> Trait:
    flat = dict.fromkeys(
        t
        for trait in traits
        for t in (trait.traits if isinstance(trait, Every) else [trait])
    )
    return next(iter(flat)) if len(flat) == 1 else Every(tuple(flat))


def some(traits: Iterable[Trait]) -> Trait:
    flat = dict.fromkeys(
        t
        for trait in traits
        for t in (trait.traits if isinstance(trait, Some) else [trait])
    )
    return next(iter(flat)) if len(flat) == 1 else Some(tuple(flat))


def without(trait: Trait, unwanted: Trait) -> Trait:
    """What both share is said once: cubes without red cubes are cubes that are not red."""
    kept = list(trait.traits if isinstance(trait, Every) else (trait,))
    for option in unwanted.traits if isinstance(unwanted, Some) else (unwanted,):
        parts = option.traits if isinstance(option, Every) else (option,)
        if any(_exclude_each_other(a, b) for a in kept for b in parts):
            continue
        difference = every(part for part in parts if part not in kept)
        for index, own in enumerate(kept):
            # Fruit without lemons is apples and limes.
            if (
                isinstance(difference, Has)
                and isinstance(own, Some)
                and _are_values_of(own, difference)
            ):
                kept[index] = some(value for value in own.traits if value != difference)
                break
        else:
            kept.append(Lacks(difference))
    return every(kept)


def _are_values_of(options: Some, test: Has) -> bool:
    if test.overlaps:
        return False
    return all(
        isinstance(option, Has) and option.measure == test.measure
        for option in options.traits
    )


def _exclude_each_other(first: Trait, second: Trait) -> bool:
    match first, second:
        case Has(), Has():
            differ = first.measure == second.measure and first.value != second.value
            return differ and not (first.overlaps or second.overlaps)
        case (Lacks(inner), other) | (other, Lacks(inner)) if inner == other:
            return True
        case (Some(options), other) | (other, Some(options)):
            return all(_exclude_each_other(option, other) for option in options)
        case (Every(parts), other) | (other, Every(parts)):
            return any(_exclude_each_other(part, other) for part in parts)
    return False


def trait_of(kind: Kind) -> Trait:
    """What a thing must be, leaving out where it must stand."""
    traits: list[Trait] = []
    for adjective in kind.adjectives:
        match adjective.kind:
            case "color" | "size":
                traits.append(Has(adjective.kind, adjective.value))
            case "not-color":
                traits.append(Lacks(Has("color", adjective.value)))
    if kind.noun.categories:
        traits.append(
            some(
                Has("category", name, kind.noun.overlaps)
                for name in kind.noun.categories
            )
        )
    if kind.noun.name:
        traits.append(Is(kind.noun.name.replace("gray", "grey")))
    return every(traits)


def fits(trait: Trait, thing: Referent) -> bool | None:
    """None where it turns on something that could not be measured."""
    match trait:
        case Has("category", value):
            return thing.is_a(value)
        case Has("color", value):
            return thing.has_color(value)
        case Has(_, value):
            return None if thing.size is None else thing.size == value
        case Is(term):
            return thing.name == term
        case Lacks(inner):
            answer = fits(inner, thing)
            return None if answer is None else not answer
        case Every(traits) | Some(traits):
            answers, decisive = (
                {fits(t, thing) for t in traits},
                isinstance(trait, Some),
            )
            return (
                decisive
                if decisive in answers
                else None
                if None in answers
                else not decisive
            )


def written(trait: Trait, term: str, pack: Pack) -> Condition:
    match trait:
        case Has(measure, value):
            predicate = pack.measured_by(measure)
            if predicate is None:
                raise Refusal(
                    f"The pack '{pack.name}' has no predicate that measures {measure}."
                )
            return Atom(predicate, (term, value.replace(" ", "_")))
        case Is(other):
            return Equals(term, other)
        case Lacks(inner):
            return Not(written(inner, term, pack))
        case Every(traits) | Some(traits):
            return joined(
                And if isinstance(trait, Every) else Or,
                [written(t, term, pack) for t in traits],
            )


def joined(connective: type[And | Or], conditions: Iterable[Condition]) -> Condition:
    parts = dict.fromkeys(
        p for c in conditions for p in (c.parts if isinstance(c, connective) else [c])
    )
    return next(iter(parts)) if len(parts) == 1 else connective(tuple(parts))
