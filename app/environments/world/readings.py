"""Turn what a state reader returns into facts, and join those it does not read."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real

from planproof.domains import Pack
from planproof.environments.world.users_world import Readings
from planproof.verifier import Fact, InputError, Problem
from planproof.verifier.finding import counted, did_you_mean
from planproof.verifier.pddl.conditions import form
from planproof.verifier.plans.steps import read_step


def with_sources(pack: Pack) -> Pack:
    """If the pack calls nothing measured, all that can change is, but for the cost."""
    domain = pack.domain
    if measured_names(pack):
        return pack
    fixed = {
        *domain.static_predicates,
        *domain.derived,
        *domain.static_functions,
        "total-cost",
    }
    predicates = dict(pack.predicates)
    functions = dict(pack.functions)
    for specs in (predicates, functions):
        for name in specs.keys() - fixed:
            specs[name] = replace(specs[name], source="measured")
    return replace(pack, predicates=predicates, functions=functions)


def measured_names(pack: Pack) -> set[str]:
    specs = {**pack.predicates, **pack.functions}
    return {name for name, spec in specs.items() if spec.source == "measured"}


def joined(pack: Pack, remembered: Problem, readings: Readings) -> Problem:
    """What is measured but not reported is false or, if a fluent, has no value."""
    measured = measured_names(pack)
    true = {fact for fact in remembered.init if fact[0] not in measured}
    values = {
        fluent: value
        for fluent, value in remembered.values.items()
        if fluent[0] not in measured
    }
    unknown = {fact for fact in remembered.unknown if fact[0] not in measured}
    for key, value in _pairs(readings):
        fact = _fact(pack, remembered, key)
        is_fluent = fact[0] not in pack.domain.predicates
        if fact[0] not in measured:
            # Repeating what is known does no harm, but a contradiction would be dropped
            # unheard.
            known = (
                remembered.values.get(fact) if is_fluent else fact in remembered.init
            )
            if value is None or value == known:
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
            if value:
                true.add(fact)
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


def _pairs(readings: Readings) -> Iterable[tuple[object, object]]:
    if isinstance(readings, Mapping):
        return readings.items()
    return ((fact, True) for fact in readings)


def _names(key: object) -> Sequence[str]:
    if isinstance(key, str) and (step := read_step(key)):
        return (step.action, *step.args)
    if isinstance(key, tuple | list) and key and all(isinstance(n, str) for n in key):
        return key
    raise _refusal(key, "this is no fact", 'write "(on a b)" or ("on", "a", "b")')


def _fact(pack: Pack, problem: Problem, key: object) -> Fact:
    domain = pack.domain
    name, *args = map(str.lower, _names(key))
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
