"""The order in which to look for objects that satisfy a quantified condition.

Trying every tuple is hopeless for "5 of these 16". So nested quantifiers are merged,
each conjunct is tested as soon as its variables are bound, and interchangeable
variables take their objects in rising order.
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
    """The earlier variables that this and later levels refer to.

    Their outcome depends on no others.
    """


class Join(NamedTuple):
    """Are there objects, one a level, that pass all tests?"""

    tests: list[Signed]
    levels: list[JoinLevel]


def witness_search(quantifier: Exists | Forall) -> Join:
    """The search for an example of an `exists`, or a counterexample to a `forall`."""
    variables, tests = _flattened(quantifier)
    ordered: list[Parameter] = []
    rising: set[str] = set()
    # Rising order keeps a group's objects distinct, so its inequalities need no
    # testing.
    implied: set[tuple[str, str]] = set()
    for group in _interchangeable_groups(variables, tests):
        ordered += group
        names = [variable.name for variable in group]
        rising.update(names[1:])
        for first in group:
            implied.update(
                (first.name, other.name) for other in group if other != first
            )
    tests = [test for test in tests if _distinguished(test) not in implied]
    return join(ordered, tests, frozenset(rising))


def _flattened(quantifier: Exists | Forall) -> tuple[list[Parameter], list[Signed]]:
    """Its variables and conjuncts, with those of nested quantifiers that can merge."""
    variables = list(quantifier.variables)
    taken = free_variables(quantifier) | {variable.name for variable in variables}
    pending = list(conjuncts(quantifier.body, isinstance(quantifier, Exists)))
    tests: list[Signed] = []
    for part, positive in pending:
        if isinstance(part, Exists | Forall) and isinstance(part, Exists) == positive:
            names = [variable.name for variable in part.variables]
            if taken.isdisjoint(names):
                variables += part.variables
                taken.update(names)
                pending += conjuncts(part.body, positive)
                continue
        tests.append((part, positive))
    return variables, tests


def _interchangeable_groups(
    variables: Sequence[Parameter], tests: Sequence[Signed]
) -> list[list[Parameter]]:
    groups: list[list[Parameter]] = []
    for variable in variables:
        for group in groups:
            if _interchangeable(group[0], variable, tests):
                group.append(variable)
                break
        else:
            groups.append([variable])
    return groups


def join(
    variables: Sequence[Parameter],
    tests: Sequence[Signed],
    rising: frozenset[str] = frozenset(),
) -> Join:
    names = [variable.name for variable in variables]
    at_once: list[Signed] = []
    ready: list[list[Signed]] = [[] for _ in variables]
    # For each variable, the deepest level at which a test refers to it.
    last_use: dict[str, int] = {}
    for test in tests:
        used = free_variables(test[0]).intersection(names)
        if not used:
            at_once.append(test)
            continue
        depth = max(map(names.index, used))
        ready[depth].append(test)
        for name in used:
            last_use[name] = max(depth, last_use.get(name, 0))
    levels = []
    for depth, variable in enumerate(variables):
        context = tuple(
            name for name in names[:depth] if last_use.get(name, 0) >= depth
        )
        levels.append(
            JoinLevel(variable, ready[depth], variable.name in rising, context)
        )
    return Join(at_once, levels)


def _distinguished(test: Signed) -> tuple[str, str] | None:
    """The two terms, if the test is that they differ."""
    part, positive = test
    if isinstance(part, Equals) and not positive:
        return part.left, part.right
    return None


def _interchangeable(
    first: Parameter, second: Parameter, tests: Sequence[Signed]
) -> bool:
    """Whether the two must differ, and swapping them leaves the tests as they are."""
    if first.types != second.types:
        return False
    swap = {first.name: second.name, second.name: first.name}
    if swap.items().isdisjoint(map(_distinguished, tests)):
        return False
    as_written = {_words(test, {}) for test in tests}
    swapped = {_words(test, swap) for test in tests}
    return as_written == swapped


def _words(test: Signed, renamed: dict[str, str]) -> tuple[object, ...]:
    part, positive = test
    if isinstance(part, Equals):
        terms = (part.left, part.right)
        return positive, frozenset(map(renamed.get, terms, terms))
    words = str(part).replace("(", "( ").replace(")", " )").split()
    return positive, *map(renamed.get, words, words)
