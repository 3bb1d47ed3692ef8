"""Say `there are such things` as a count or a tower where that is what it comes to."""

from collections import Counter
from collections.abc import Mapping
from itertools import combinations
from typing import TYPE_CHECKING

from planproof.domains.english.read_back.quantifiers import (
    condition_of,
    describe,
    first_variable,
    says_what_it_is,
    split_universal,
)
from planproof.domains.words import (
    agreeing,
    is_about,
    listed,
    mentions_once,
    named,
    number_word,
    with_article,
)
from planproof.verifier import (
    And,
    Atom,
    Condition,
    Equals,
    Exists,
    Forall,
    Imply,
    Or,
    Parameter,
)
from planproof.verifier.pddl.conditions import (
    Signed,
    conjuncts,
    free_variables,
    substitute,
)

if TYPE_CHECKING:
    from planproof.domains.english.read_back.conditions import ConditionPhraser

CHOSEN = "?chosen"
"""Stands for any of the things that a count has just picked out. What differs from it is `other`."""

Guards = Mapping[str, list[Signed]]


def say_existential(
    speaker: "ConditionPhraser", variables: list[Parameter], parts: list[Signed]
) -> str:
    variables, parts = _flattened(variables, parts)
    names = [variable.name for variable in variables]
    ways = [
        ((Equals(a, b), False), (Equals(b, a), False))
        for a, b in combinations(names, 2)
    ]
    all_differ = all(one in parts or other in parts for one, other in ways)
    if all_differ:
        parts = [part for part in parts if not any(part in pair for pair in ways)]
    guards: dict[str, list[Signed]] = {name: [] for name in names}
    claims: list[Signed] = []
    for part in parts:
        about = list(free_variables(part[0]) & set(names))
        is_guard = len(about) == 1 and says_what_it_is(speaker.pack, part[0], about[0])
        (guards[about[0]] if is_guard else claims).append(part)
    if all_differ and (
        text := _tower(speaker, variables, guards, claims)
        or _counts(speaker, variables, guards, claims)
    ):
        return text

    labels = {name: next(speaker.letters) for name in names}
    nouns = [_noun(speaker, variable, guards[variable.name]) for variable in variables]
    if all_differ and len(names) > 1 and len(set(nouns)) == 1:
        many = _noun(speaker, variables[0], guards[names[0]], many=True)
        things = f"{number_word(len(names))} {many} (call them {listed(list(labels.values()))})"
    else:
        things = listed(
            [
                f"{with_article(n)} (call it {labels[v]})"
                for v, n in zip(names, nouns, strict=True)
            ]
        )
        things += ", all different," * (all_differ and len(names) > 1)
    text = f"there {'is' if len(names) == 1 else 'are'} {things}"
    return named(
        f"{text} such that {speaker.joined(claims, 'and')}"
        if claims
        else text.rstrip(","),
        labels,
    )


def _flattened(
    variables: list[Parameter], parts: list[Signed]
) -> tuple[list[Parameter], list[Signed]]:
    """Pull nested existentials out, where that captures no variable."""
    for index, (part, sign) in enumerate(parts):
        if isinstance(part, Exists) and sign:
            taken = {variable.name for variable in variables}.union(
                *(free_variables(p) for p, _ in parts)
            )
            if not taken & {variable.name for variable in part.variables}:
                inner = [*parts[:index], *conjuncts(part.body), *parts[index + 1 :]]
                return _flattened([*variables, *part.variables], inner)
    return variables, parts


def _noun(
    speaker: "ConditionPhraser",
    variable: Parameter,
    guard: list[Signed],
    many: bool = False,
) -> str:
    return speaker.noun_phrase(
        variable, describe(speaker.pack, variable.name, guard), many
    )


def _renamed(parts: list[Signed], old: str, new: str) -> list[Signed]:
    return [(substitute(part, {old: new}), sign) for part, sign in parts]


def _tower(
    speaker: "ConditionPhraser",
    variables: list[Parameter],
    guards: Guards,
    claims: list[Signed],
) -> str | None:
    """All of a class but one rest on one of the class. Since only one thing fits on each, that is a tower."""
    pack, foot = speaker.pack, variables[0]
    match claims:
        case [*about_foot, (Forall((upper,), body), True)] if len(variables) == 1:
            guard, options = split_universal(pack, upper, body, True)
        case _:
            return None
    match options:
        case [(Exists((lower,), resting), True)] if (
            lower.types == upper.types == foot.types
        ):
            rests = (
                Atom(pack.measured_by("rests-on") or "", (upper.name, lower.name)),
                True,
            )
        case _:
            return None
    members = guards[foot.name]
    if set(guard) != {
        *_renamed(members, foot.name, upper.name),
        (Equals(upper.name, foot.name), False),
    }:
        return None
    if set(conjuncts(resting)) != {*_renamed(members, foot.name, lower.name), rests}:
        return None
    noun = _noun(speaker, foot, members, many=True)
    noun = noun if " that " in noun else noun.replace(" or ", " and ")
    text = (
        f"{noun.removeprefix('of ')} form"
        if noun.startswith("of ")
        else f"all the {noun} form"
    )
    if not about_foot:
        return f"{text} one tower"
    return f"{text} one tower in which {named(speaker.joined(about_foot, 'and'), {foot.name: 'the lowest'})}"


def _counts(
    speaker: "ConditionPhraser",
    variables: list[Parameter],
    guards: Guards,
    parts: list[Signed],
) -> str | None:
    """`At least two cubes are in the tray`, if what is said of each variable involves no other."""
    names = [variable.name for variable in variables]
    sequels = {
        part: text for part in parts if (text := _of_the_others(speaker, part, names))
    }
    claims = [part for part in parts if part not in sequels]
    if any(len(free_variables(part) & set(names)) != 1 for part, _ in claims):
        return None
    tally: Counter[tuple[Parameter, Condition, Condition]] = Counter()
    for name, types in variables:
        own = [part for part in claims if name in free_variables(part[0])]
        guard, claim = (
            condition_of(_renamed(said, name, names[0])) for said in (guards[name], own)
        )
        tally[Parameter(names[0], types), guard, claim] += 1
    clauses: list[str] = []
    for (variable, guard, claim), number in tally.items():
        noun = "other " * bool(clauses) + _noun(
            speaker, variable, [(guard, True)], many=number > 1
        )
        clause = _count(speaker, variable.name, noun, number, claim)
        if clause is None:
            return None
        clauses.append(clause)
    return ", and ".join([*clauses, *sequels.values()])


def _count(
    speaker: "ConditionPhraser", name: str, noun: str, number: int, claim: Condition
) -> str | None:
    subject = f"at least {number_word(number)} {noun.removeprefix('one ')}"
    if claim == And():
        return f"there {'is' if number == 1 else 'are'} {subject}"
    text = speaker.say(claim)
    if is_about(text, name):
        if number > 1 and " either " in text:
            return named(text, {name: f"each of {subject}"})
        return f"{subject} {agreeing(text.partition(' ')[2], number > 1)}"
    if number == 1 and isinstance(claim, Atom) and mentions_once(text, name):
        return named(text, {name: with_article(noun)})
    return None


def _of_the_others(
    speaker: "ConditionPhraser", part: Signed, chosen: list[str]
) -> str | None:
    """For a universal that leaves out all the chosen things, and says nothing else of them."""
    universal, sign = part
    if not (sign and isinstance(universal, Forall) and universal.variables):
        return None
    variable, body = first_variable(universal.variables, universal.body, Forall)
    guard, options = split_universal(speaker.pack, variable, body, True)
    excluded = {
        (Equals(a, b), False)
        for n in chosen
        for a, b in ((variable.name, n), (n, variable.name))
    }
    others = [part for part in guard if part not in excluded]
    left_out = set().union(
        *(free_variables(test) for test, _ in excluded.intersection(guard))
    )
    if not left_out >= set(chosen) or any(
        free_variables(p) & set(chosen) for p, _ in others + options
    ):
        return None
    premise = condition_of([*others, (Equals(variable.name, CHOSEN), False)])
    return speaker.universal(variable, Imply(premise, condition_of(options, Or)), True)
