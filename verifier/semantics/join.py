"""The order in which to look for objects that satisfy a quantified condition.

Trying every tuple is hopeless for "5 of these 16". So nested quantifiers are merged, each conjunct is tested
as soon as its variables are bound, and interchangeable variables take their objects in rising order.
"""

from collections.abc import Sequence
from typing import NamedTuple

from planproof.verifier.pddl.conditions import (
    Equals,
    Exists,
    Forall,
    Parameter,
    Signed,
    conjuncts,
    free_variables,
)


class JoinLevel(NamedTuple):
    variable: Parameter
    tests: list[Signed]
    """The conjuncts that can be tested once this variable is bound."""
    rising: bool
    """Whether only objects after that of the previous level need trying."""
    context: tuple[str, ...]
    """The earlier variables that this and later levels refer to: their outcome depends on no others."""


class Join(NamedTuple):
    """Are there objects, one a level, that pass all tests?"""

    tests: list[Signed]
    levels: list[JoinLevel]


def witness_search(quantifier: Exists | Forall) -> Join:
    """The search for an example of an `exists`, or for a counterexample to a `forall`."""
    variables = list(quantifier.variables)
    taken = free_variables(quantifier) | {variable.name for variable in variables}
    pending = list(conjuncts(quantifier.body, isinstance(quantifier, Exists)))
    tests: list[Signed] = []
    for part, positive in pending:
        if (
            isinstance(part, Exists | Forall)
            and isinstance(part, Exists) == positive
            and taken.isdisjoint(
                names := [variable.name for variable in part.variables]
            )
        ):
            variables += part.variables
            taken.update(names)
            pending += conjuncts(part.body, positive)
        else:
            tests.append((part, positive))

    groups: list[list[Parameter]] = []
    for variable in variables:
        group = next(
            (group for group in groups if _interchangeable(group[0], variable, tests)),
            None,
        )
        if group is None:
            groups.append([variable])
        else:
            group.append(variable)
    # Rising order keeps a group's objects distinct, so its inequalities need no testing.
    implied = {
        (a.name, b.name) for group in groups for a in group for b in group if a != b
    }
    tests = [test for test in tests if _distinguished(test) not in implied]
    rising = {variable.name for group in groups for variable in group[1:]}
    return join(
        [variable for group in groups for variable in group], tests, frozenset(rising)
    )


def join(
    variables: Sequence[Parameter],
    tests: Sequence[Signed],
    rising: frozenset[str] = frozenset(),
) -> Join:
    names = [variable.name for variable in variables]
    used = [free_variables(part).intersection(names) for part, _ in tests]
    ready = [max(map(names.index, uses), default=-1) for uses in used]
    levels = []
    for depth, variable in enumerate(variables):
        later = {
            name
            for uses, at in zip(used, ready, strict=True)
            if at >= depth
            for name in uses
        }
        here = [test for test, at in zip(tests, ready, strict=True) if at == depth]
        context = tuple(name for name in names[:depth] if name in later)
        levels.append(JoinLevel(variable, here, variable.name in rising, context))
    return Join([test for test, at in zip(tests, ready, strict=True) if at < 0], levels)


def _distinguished(test: Signed) -> tuple[str, str] | None:
    part, positive = test
    return (
        (part.left, part.right) if isinstance(part, Equals) and not positive else None
    )


def _interchangeable(
    first: Parameter, second: Parameter, tests: Sequence[Signed]
) -> bool:
    """Whether the two must differ, and swapping their names leaves the tests as they are."""
    pair = (first.name, second.name)
    if first.types != second.types or not any(
        _distinguished(test) in (pair, pair[::-1]) for test in tests
    ):
        return False
    swap = dict([pair, pair[::-1]])
    return {_words(test, {}) for test in tests} == {
        _words(test, swap) for test in tests
    }


def _words(test: Signed, renamed: dict[str, str]) -> tuple[object, ...]:
    part, positive = test
    if isinstance(part, Equals):
        return positive, frozenset(
            renamed.get(term, term) for term in (part.left, part.right)
        )
    words = str(part).replace("(", "( ").replace(")", " )").split()
    return positive, *map(renamed.get, words, words)
