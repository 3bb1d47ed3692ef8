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
    """An object's name, or a variable that stands for one that is still to be chosen.
    """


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
    return _combined(Every, traits)


def some(traits: Iterable[Trait]) -> Trait:
    return _combined(Some, traits)


def _combined(connective: type[Every | Some], traits: Iterable[Trait]) -> Trait:
    """Flat, and with each trait once."""
    flat: list[Trait] = []
    for trait in traits:
        flat += _operands(connective, trait)
    distinct = tuple(dict.fromkeys(flat))
    if len(distinct) == 1:
        return distinct[0]
    return connective(distinct)


def _operands(connective: type[Every | Some], trait: Trait) -> tuple[Trait, ...]:
    if isinstance(trait, connective):
        return trait.traits
    return (trait,)


def without(trait: Trait, unwanted: Trait) -> Trait:
    """What both share is said once.

    Cubes without red cubes are cubes that are not red.
    """
    kept = list(_operands(Every, trait))
    for option in _operands(Some, unwanted):
        parts = _operands(Every, option)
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
            if thing.size is None:
                return None
            return thing.size == value
        case Is(term):
            return thing.name == term
        case Lacks(inner):
            answer = fits(inner, thing)
            if answer is None:
                return None
            return not answer
        case Every(traits) | Some(traits):
            answers = {fits(part, thing) for part in traits}
            # One true part settles `Some`, and one false part settles `Every`.
            decisive = isinstance(trait, Some)
            if decisive in answers:
                return decisive
            if None in answers:
                return None
            return not decisive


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
        case Every(traits):
            return joined(And, [written(part, term, pack) for part in traits])
        case Some(traits):
            return joined(Or, [written(part, term, pack) for part in traits])


def joined(connective: type[And | Or], conditions: Iterable[Condition]) -> Condition:
    flat: list[Condition] = []
    for condition in conditions:
        if isinstance(condition, connective):
            flat += condition.parts
        else:
            flat.append(condition)
    parts = tuple(dict.fromkeys(flat))
    if len(parts) == 1:
        return parts[0]
    return connective(parts)
