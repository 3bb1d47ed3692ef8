"""Take a quantified condition apart into the class that it is about and what it says of
that class.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from planproof.domains.pack import Pack
from planproof.domains.words import plural
from planproof.verifier import (
    And,
    Atom,
    Condition,
    Equals,
    Exists,
    Forall,
    Imply,
    Not,
    Or,
    Parameter,
)
from planproof.verifier.pddl.conditions import (
    Signed,
    children,
    conjuncts,
    free_variables,
    leaves,
)

ATTRIBUTES = ("size", "color", "category")
"""The measurements that make up a noun phrase, in the order that English has them."""
_MOST_ALTERNATIVES = 40


@dataclass(frozen=True)
class Description:
    """One alternative of a class: `small red can`, and whatever does not fit before the
    noun.
    """

    size: str = ""
    color: str = ""
    category: str = ""
    others: tuple[Signed, ...] = ()
    parts: tuple[Signed, ...] = ()
    """All that a member has to satisfy."""

    @property
    def has_attributes(self) -> bool:
        return bool(self.size or self.color or self.category)

    def noun(self, pack: Pack, variable: Parameter, many: bool = False) -> str:
        """Without `others`."""
        if self.category:
            noun = self.category
        elif variable.type == "object":
            noun = "thing"
        else:
            noun = " or ".join(variable.types)
        noun = noun.replace("_", " ")
        if many and noun in pack.categories:
            noun = pack.categories[noun].plural
        elif many:
            noun = plural(noun)
        return " ".join(word for word in (self.size, self.color, noun) if word)


def condition_of(
    parts: Iterable[Signed], connective: type[And | Or] = And
) -> Condition:
    plain = tuple(part if sign else Not(part) for part, sign in parts)
    return plain[0] if len(plain) == 1 else connective(plain)


def attribute(pack: Pack, condition: Condition, variable: str) -> str | None:
    """Which attribute of the variable the condition fixes, if it is such an atom."""
    if (
        isinstance(condition, Atom)
        and len(condition.args) == 2
        and condition.args[0] == variable
    ):
        measure = pack.predicates[condition.predicate].measure
        if measure in ATTRIBUTES and not condition.args[1].startswith("?"):
            return measure
    return None


def says_what_it_is(pack: Pack, condition: Condition, variable: str) -> bool:
    """Whether it is only about the variable's attributes or identity."""
    return variable in free_variables(condition) and all(
        attribute(pack, leaf, variable)
        or (isinstance(leaf, Equals) and variable in (leaf.left, leaf.right))
        for leaf, _ in leaves(condition)
    )


def names_in(condition: Condition, variable: str) -> list[str]:
    """The objects, if the condition only says that the variable is one of several."""
    if not isinstance(condition, Or) or len(condition.parts) < 2:
        return []
    names = []
    for option in condition.parts:
        if not isinstance(option, Equals) or option.left != variable:
            return []
        if option.right.startswith("?"):
            return []
        names.append(option.right)
    return names


def split_universal(
    pack: Pack, variable: Parameter, body: Condition, positive: bool
) -> tuple[list[Signed], list[Signed]]:
    """The body, or its negation, as a guard on the variable and options of which one
    must then hold.
    """
    if isinstance(body, Imply) and positive:
        guard, options = split_universal(pack, variable, body.consequent, True)
        premises = list(conjuncts(body.antecedent))
        if all(variable.name in free_variables(part) for part, _ in premises):
            return [*premises, *guard], options
    denied = list(conjuncts(body, not positive))
    guard = [part for part in denied if says_what_it_is(pack, part[0], variable.name)]
    if len(guard) == len(denied):
        guard = guard[:-1]
    return guard, [
        (part, not sign) for part, sign in denied if (part, sign) not in guard
    ]


def first_variable(
    variables: Sequence[Parameter], body: Condition, quantifier: type[Exists | Forall]
) -> tuple[Parameter, Condition]:
    """With the body, under a quantifier for the other variables if there are any."""
    first, *others = variables
    if others:
        return first, quantifier(tuple(others), body)
    return first, body


def describe(pack: Pack, variable: str, guard: Iterable[Signed]) -> list[Description]:
    """The class's alternatives: `red cubes and balls` has two."""
    found = [Description()]
    for part in guard:
        found = _narrowed(pack, variable, found, part)
    return list(dict.fromkeys(found))


def _narrowed(
    pack: Pack, variable: str, found: list[Description], signed: Signed
) -> list[Description]:
    for part, sign in conjuncts(*signed):
        options = children(part, sign) if isinstance(part, And | Or | Imply) else []
        about_attributes = any(
            positive and attribute(pack, leaf, variable)
            for leaf, positive in leaves(part, sign)
        )
        are_few = len(options) * len(found) <= _MOST_ALTERNATIVES
        if options and about_attributes and are_few:
            alternatives = []
            for option in options:
                alternatives += _narrowed(pack, variable, found, option)
            found = alternatives
        else:
            found = [_with(pack, variable, each, part, sign) for each in found]
    return found


def _with(
    pack: Pack, variable: str, description: Description, part: Condition, sign: bool
) -> Description:
    if (part, sign) in description.parts:
        return description
    description = replace(description, parts=(*description.parts, (part, sign)))
    name = attribute(pack, part, variable)
    if sign and name and isinstance(part, Atom) and not getattr(description, name):
        fixed: dict[str, Any] = {name: part.args[1]}
        return replace(description, **fixed)
    return replace(description, others=(*description.others, (part, sign)))
