"""Variables that may stand for objects which a predicate does not take.

Strict readers refuse these.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from planproof.verifier.analysis.action_parts import branches, moments
from planproof.verifier.finding import Finding
from planproof.verifier.lint.reading import Reading
from planproof.verifier.pddl.conditions import (
    Atom,
    Condition,
    Exists,
    Forall,
    Parameter,
    children,
)
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.effects import Change

Variables = Mapping[str, Parameter]


def width_findings(source: Reading, domain: Domain) -> Iterator[Finding]:
    told: set[int] = set()
    for atom, variables in _uses(domain):
        parameters = domain.predicates[atom.predicate].parameters
        for term, wanted in zip(atom.args, parameters, strict=True):
            variable = variables.get(term)
            if variable is None or id(variable) in told:
                continue
            if _is_wider(domain, variable, wanted):
                told.add(id(variable))
                message = (
                    f"'{term}' may be any '{variable.type}',"
                    f" but {atom} takes only '{wanted.type}'"
                )
                fix = f"write '{term} - {wanted.type}'"
                yield source.finding("wide-type", message, fix, variable, atom)


def _is_wider(domain: Domain, variable: Parameter, wanted: Parameter) -> bool:
    """Whether some of the variable's objects fit, but not all."""
    if all(domain.fits(name, wanted) for name in variable.types):
        return False
    return any(
        name in domain.types and domain.fits(name, variable) for name in wanted.types
    )


def _uses(domain: Domain) -> Iterator[tuple[Atom, Variables]]:
    for rules in domain.derived.values():
        for rule in rules:
            yield from _atoms(rule.body, _with({}, rule.parameters))
    for action in domain.all_actions.values():
        outer = _with({}, action.parameters)
        for condition, effects in moments(action):
            yield from _atoms(condition, outer)
            for branch in branches(effects):
                changed = [
                    effect.atom
                    for effect in branch.effects
                    if isinstance(effect, Change)
                ]
                for each in (*branch.conditions, *changed):
                    yield from _atoms(each, _with(outer, branch.variables))


def _atoms(
    condition: Condition, variables: Variables
) -> Iterator[tuple[Atom, Variables]]:
    if isinstance(condition, Atom):
        yield condition, variables
    elif isinstance(condition, Exists | Forall):
        variables = _with(variables, condition.variables)
    for part, _ in children(condition):
        yield from _atoms(part, variables)


def _with(variables: Variables, more: Iterable[Parameter]) -> Variables:
    return {**variables, **{each.name: each for each in more}}
