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
"""Stands for any of the things that a count has just picked out.

What differs from it is `other`.
"""

Guards = Mapping[str, list[Signed]]


def say_existential(
    phraser: "ConditionPhraser", variables: list[Parameter], parts: list[Signed]
) -> str:
    variables, parts = _flattened(variables, parts)
    names = [variable.name for variable in variables]
    inequalities = [_inequality(a, b) for a, b in combinations(names, 2)]
    all_differ = all(not ways.isdisjoint(parts) for ways in inequalities)
    if all_differ:
        implied = set().union(*inequalities)
        parts = [part for part in parts if part not in implied]
    guards, claims = _guards_and_claims(phraser, names, parts)
    if all_differ:
        if text := _tower(phraser, variables, guards, claims):
            return text
        if text := _counts(phraser, variables, guards, claims):
            return text

    labels = {name: next(phraser.letters) for name in names}
    things = _introduced(phraser, variables, guards, labels, all_differ)
    verb = "is" if len(names) == 1 else "are"
    text = f"there {verb} {things}"
    if not claims:
        return named(text.rstrip(","), labels)
    return named(f"{text} such that {phraser.joined(claims, 'and')}", labels)


def _inequality(one: str, other: str) -> set[Signed]:
    """Both ways to write that they differ."""
    return {(Equals(one, other), False), (Equals(other, one), False)}


def _guards_and_claims(
    phraser: "ConditionPhraser", names: list[str], parts: list[Signed]
) -> tuple[Guards, list[Signed]]:
    """What each variable is, and all else that is said of them."""
    guards: dict[str, list[Signed]] = {name: [] for name in names}
    claims: list[Signed] = []
    for part in parts:
        about = list(free_variables(part[0]) & set(names))
        if len(about) == 1 and says_what_it_is(phraser.pack, part[0], about[0]):
            guards[about[0]].append(part)
        else:
            claims.append(part)
    return guards, claims


def _introduced(
    phraser: "ConditionPhraser",
    variables: list[Parameter],
    guards: Guards,
    labels: Mapping[str, str],
    all_differ: bool,
) -> str:
    """`two cans (call them A and B)`, or `a can (call it A) and a cube (call it B)`."""
    nouns = [_noun(phraser, variable, guards[variable.name]) for variable in variables]
    are_several = all_differ and len(variables) > 1
    if are_several and len(set(nouns)) == 1:
        many = _noun(phraser, variables[0], guards[variables[0].name], many=True)
        letters = listed(list(labels.values()))
        return f"{number_word(len(variables))} {many} (call them {letters})"
    things = [
        f"{with_article(noun)} (call it {labels[variable.name]})"
        for variable, noun in zip(variables, nouns, strict=True)
    ]
    if are_several:
        return f"{listed(things)}, all different,"
    return listed(things)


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
    phraser: "ConditionPhraser",
    variable: Parameter,
    guard: list[Signed],
    many: bool = False,
) -> str:
    return phraser.noun_phrase(
        variable, describe(phraser.pack, variable.name, guard), many
    )


def _renamed(parts: list[Signed], old: str, new: str) -> list[Signed]:
    return [(substitute(part, {old: new}), sign) for part, sign in parts]


def _tower(
    phraser: "ConditionPhraser",
    variables: list[Parameter],
    guards: Guards,
    claims: list[Signed],
) -> str | None:
    """All of a class but one rest on one of the class.

    Since only one thing fits on each, that is a tower.
    """
    pack, foot = phraser.pack, variables[0]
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
    noun = _noun(phraser, foot, members, many=True)
    if " that " not in noun:
        noun = noun.replace(" or ", " and ")
    subject = noun.removeprefix("of ") if noun.startswith("of ") else f"all the {noun}"
    if not about_foot:
        return f"{subject} form one tower"
    condition = named(phraser.joined(about_foot, "and"), {foot.name: "the lowest"})
    return f"{subject} form one tower in which {condition}"


def _counts(
    phraser: "ConditionPhraser",
    variables: list[Parameter],
    guards: Guards,
    parts: list[Signed],
) -> str | None:
    """`At least two cubes are in the tray`, if what is said of each variable involves
    no other.
    """
    names = [variable.name for variable in variables]
    sequels = {
        part: text for part in parts if (text := _of_the_others(phraser, part, names))
    }
    claims = [part for part in parts if part not in sequels]
    if any(len(free_variables(part) & set(names)) != 1 for part, _ in claims):
        return None
    counts: Counter[tuple[Parameter, Condition, Condition]] = Counter()
    for name, types in variables:
        own = [part for part in claims if name in free_variables(part[0])]
        guard = condition_of(_renamed(guards[name], name, names[0]))
        claim = condition_of(_renamed(own, name, names[0]))
        counts[Parameter(names[0], types), guard, claim] += 1
    clauses: list[str] = []
    for (variable, guard, claim), number in counts.items():
        noun = _noun(phraser, variable, [(guard, True)], many=number > 1)
        if clauses:
            noun = f"other {noun}"
        clause = _count(phraser, variable.name, noun, number, claim)
        if clause is None:
            return None
        clauses.append(clause)
    return ", and ".join([*clauses, *sequels.values()])


def _count(
    phraser: "ConditionPhraser", name: str, noun: str, number: int, claim: Condition
) -> str | None:
    subject = f"at least {number_word(number)} {noun.removeprefix('one ')}"
    if claim == And():
        return f"there {'is' if number == 1 else 'are'} {subject}"
    text = phraser.say(claim)
    if is_about(text, name):
        if number > 1 and " either " in text:
            return named(text, {name: f"each of {subject}"})
        return f"{subject} {agreeing(text.partition(' ')[2], number > 1)}"
    if number == 1 and isinstance(claim, Atom) and mentions_once(text, name):
        return named(text, {name: with_article(noun)})
    return None


def _of_the_others(
    phraser: "ConditionPhraser", part: Signed, chosen: list[str]
) -> str | None:
    """For a universal that leaves out all the chosen things, and says nothing else of
    them.
    """
    universal, sign = part
    if not (sign and isinstance(universal, Forall) and universal.variables):
        return None
    variable, body = first_variable(universal.variables, universal.body, Forall)
    guard, options = split_universal(phraser.pack, variable, body, True)
    excluded: set[Signed] = set()
    for name in chosen:
        excluded |= _inequality(variable.name, name)
    left_out: set[str] = set()
    for test, _ in excluded.intersection(guard):
        left_out.update(free_variables(test))
    if not left_out >= set(chosen):
        return None
    others = [part for part in guard if part not in excluded]
    if any(free_variables(test) & set(chosen) for test, _ in others + options):
        return None
    premise = condition_of([*others, (Equals(variable.name, CHOSEN), False)])
    return phraser.universal(variable, Imply(premise, condition_of(options, Or)), True)
