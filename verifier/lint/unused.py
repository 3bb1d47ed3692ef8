"""Declarations that nothing uses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from planproof.verifier.analysis.action_parts import conditions_of, moments
from planproof.verifier.finding import Finding, suggest
from planproof.verifier.lint.reading import Reading
from planproof.verifier.pddl.conditions import (
    Condition,
    Exists,
    Forall,
    Parameter,
    children,
    free_variables,
)
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.effects import Effect, ForEach, When
from planproof.verifier.pddl.problem import Problem

Problems = Sequence[tuple[Reading, Problem]]


def unused_findings(
    source: Reading, domain: Domain, problems: Problems, used: Collection[str]
) -> Iterator[Finding]:
    """Mentions are counted among the tokens, so one in an unreadable part counts."""
    yield from _predicates_and_functions(source, domain, problems, used)
    yield from _types(source, domain, problems, used)
    yield from _variables(source, domain)


def _predicates_and_functions(
    source: Reading, domain: Domain, problems: Problems, used: Collection[str]
) -> Iterator[Finding]:
    heads = Counter(word for before, word in pairwise(source.words) if before == "(")
    words = Counter(source.words)
    elsewhere = set(used)
    for reading, _ in problems:
        for section in reading.sections:
            if section.head not in (":init", ":objects"):
                elsewhere.update(reading.words_of(section))
    for kind, table, counts in (
        ("predicate", domain.predicates, heads),
        ("function", domain.functions, words),
    ):
        for name, signature in table.items():
            mentions = counts[name] - len(domain.derived.get(name, ()))
            if mentions <= 1 and name not in elsewhere:
                message = f"the {kind} '{name}' is never used"
                yield source.finding(
                    f"unused-{kind}", message, "remove it, or use it", signature
                )


def _variables(source: Reading, domain: Domain) -> Iterator[Finding]:
    for action in domain.all_actions.values():
        place = source.place(action)
        inside = Counter(source.words_of(place[0]) if place else ())
        for parameter in action.parameters:
            if inside[parameter.name] == 1:
                message = f"'{action.name}' never uses its parameter '{parameter.name}'"
                fix = "remove it, or add the condition or effect that is about it"
                yield source.finding("unused-parameter", message, fix, parameter)
        if source.is_whole(action):
            for condition in conditions_of(action):
                for variable in _idle_variables(condition):
                    yield _unused_variable(source, variable, action)
            for moment in moments(action):
                for variable in _idle_in_effects(moment.effects):
                    yield _unused_variable(source, variable, action)
    if source.errors:
        return
    for rules in domain.derived.values():
        for rule in rules:
            for variable in _idle_variables(Forall(rule.parameters, rule.body)):
                yield _unused_variable(source, variable, rule)


def _unused_variable(source: Reading, variable: Parameter, owner: object) -> Finding:
    message = f"the variable '{variable.name}' is never used"
    return source.finding(
        "unused-variable", message, "remove it, or use it", variable, owner
    )


def _types(
    source: Reading, domain: Domain, problems: Problems, used: Collection[str]
) -> Iterator[Finding]:
    sources = [source, *(reading for reading, _ in problems)]
    named = set()
    for name in domain.types:
        if name in used or any(each.has(f"mention {name}") for each in sources):
            named.add(name)
    named.discard("object")
    for name in domain.types.keys() - named - {"object"}:
        at = f"type {name}", f"parent {name}"
        if (
            not source.has(at[0])
            and (meant := suggest(name, named))
            and _lacks_members(domain, meant)
        ):
            message = f"the type '{name}' is only ever named as a parent"
            yield source.finding(
                "unused-type", message, f"did you mean '{meant}'?", *at
            )
        elif any(domain.is_subtype(other, name) for other in named):
            continue
        elif parents := [other for other in named if domain.is_subtype(name, other)]:
            message = f"nothing tells the type '{name}' from '{min(parents)}'"
            fix = "remove it, unless problems have objects of it"
            yield source.finding("unused-type", message, fix, *at, severity="note")
        else:
            yield source.finding(
                "unused-type",
                f"the type '{name}' is never used",
                "remove it, or use it",
                *at,
            )


def _lacks_members(domain: Domain, name: str) -> bool:
    return not any(name in parents for parents in domain.types.values())


def _idle_variables(condition: Condition) -> Iterator[Parameter]:
    if isinstance(condition, Exists | Forall):
        free = free_variables(condition.body)
        for variable in condition.variables:
            if variable.name not in free:
                yield variable
    for part, _ in children(condition):
        yield from _idle_variables(part)


def _idle_in_effects(effects: Sequence[Effect]) -> Iterator[Parameter]:
    for effect in effects:
        if isinstance(effect, ForEach):
            words = " ".join(map(str, effect.effects)).replace(")", " ").split()
            for variable in effect.variables:
                if variable.name not in words:
                    yield variable
        if isinstance(effect, ForEach | When):
            yield from _idle_in_effects(effect.effects)
