"""Turn what a state reader returns into facts, and join them with those that it does not read."""

import math
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real

from planproof.domains import Pack
from planproof.environments.world.users_world import Readings
from planproof.verifier import Fact, InputError, Problem
from planproof.verifier.finding import counted, did_you_mean
from planproof.verifier.pddl.conditions import form


def with_sources(pack: Pack) -> Pack:
    """A pack that calls nothing measured has all that can change read from the world, but for its cost."""
    domain = pack.domain
    if measured_names(pack):
        return pack
    fixed = {
        *domain.static_predicates,
        *domain.derived,
        *domain.static_functions,
        "total-cost",
    }
    predicates, functions = (
        {
            name: spec if name in fixed else replace(spec, source="measured")
            for name, spec in specs.items()
        }
        for specs in (pack.predicates, pack.functions)
    )
    return replace(pack, predicates=predicates, functions=functions)


def measured_names(pack: Pack) -> set[str]:
    specs = {**pack.predicates, **pack.functions}
    return {name for name, spec in specs.items() if spec.source == "measured"}


def joined(pack: Pack, remembered: Problem, readings: Readings) -> Problem:
    """A measured fact that is not reported is false, and a measured fluent that is not has no value."""
    measured = measured_names(pack)
    true = {fact for fact in remembered.init if fact[0] not in measured}
    values = {
        fluent: value
        for fluent, value in remembered.values.items()
        if fluent[0] not in measured
    }
    unknown = {fact for fact in remembered.unknown if fact[0] not in measured}
    for key, value in (
        readings.items()
        if isinstance(readings, Mapping)
        else ((each, True) for each in readings)
    ):
        fact = _fact(pack, remembered, key)
        is_fluent = fact[0] not in pack.domain.predicates
        if fact[0] not in measured:
            # Repeating what is known does no harm, but a contradiction would be dropped unheard.
            if value is None or value == (
                remembered.values.get(fact) if is_fluent else fact in remembered.init
            ):
                continue
            raise _refusal(
                key,
                f"'{fact[0]}' is not measured",
                'give it source = "measured" in domain.toml',
            )
        if value is None:
            unknown.add(fact)
        elif (
            is_fluent
            and isinstance(value, Real)
            and not isinstance(value, bool)
            and math.isfinite(value)
        ):
            values[fact] = float(value)
        elif not is_fluent and value in (True, False):
            true |= {fact} if value else set()
        else:
            wanted = "a number" if is_fluent else "True or False"
            raise _refusal(
                key,
                f"its value is {value!r}",
                f"in a dict, give it {wanted}, or None if unknown",
            )
    return replace(
        remembered, init=frozenset(true), values=values, unknown=frozenset(unknown)
    )


def _fact(pack: Pack, problem: Problem, key: object) -> Fact:
    domain = pack.domain
    words = (
        key.strip().removeprefix("(").removesuffix(")").split()
        if isinstance(key, str)
        else key
    )
    if not (
        isinstance(words, tuple | list)
        and words
        and all(isinstance(word, str) for word in words)
    ):
        raise _refusal(key, "this is no fact", 'write "(on a b)" or ("on", "a", "b")')
    name, *args = (word.lower() for word in words)
    signature = domain.predicates.get(name) or domain.functions.get(name)
    if signature is None:
        fix = did_you_mean(name, [*domain.predicates, *domain.functions], "predicates")
        raise _refusal(key, f"'{name}' is not declared", fix)
    if name in domain.derived:
        raise _refusal(key, f"'{name}' is derived from other facts", "leave it out")
    if len(args) != len(signature.parameters):
        wanted = counted(len(signature.parameters), "argument")
        raise _refusal(
            key, f"'{name}' takes {wanted}", f"it is declared as {signature}"
        )
    for arg, parameter in zip(args, signature.parameters, strict=True):
        kind = problem.objects.get(arg) or domain.constants.get(arg)
        if kind is None:
            fix = did_you_mean(arg, [*problem.objects, *domain.constants], "objects")
            raise _refusal(key, f"the problem has no object '{arg}'", fix)
        if not domain.fits(kind, parameter):
            raise _refusal(
                key,
                f"'{arg}' is no '{parameter.type}'",
                f"it is declared as {signature}",
            )
    return (name, *args)


def _refusal(key: object, reason: str, fix: str) -> InputError:
    shown = form(*key) if isinstance(key, tuple) else key
    return InputError.of(
        "bad-reading", f"the world reports {shown}, but {reason}", fix=fix
    )
