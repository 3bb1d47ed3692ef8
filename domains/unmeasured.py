"""The facts that no camera measures: those that the user gives, and those that steps
should have left.
"""

from dataclasses import replace

from planproof.domains.given import GivenFacts, Values, groundings
from planproof.domains.pack import Pack
from planproof.verifier import Fact, Problem


class UnmeasuredFacts:
    """A given fact is unknown until the user states it.

    A tracked one is assumed to start false.
    """

    def __init__(self, pack: Pack, given: GivenFacts | None = None) -> None:
        self._pack, self._given = pack, given or GivenFacts(pack)
        self._known = Values()
        self._is_checked = False
        domain = pack.domain
        self._to_be_given: list[str] = []
        self._tracked: list[str] = []
        for name, spec in {**pack.predicates, **pack.functions}.items():
            is_fixed = (
                name in domain.static_predicates or name in domain.static_functions
            )
            # What no action changes cannot be tracked, whatever the pack leaves unsaid.
            if spec.source == "given" or (spec.source == "tracked" and is_fixed):
                self._to_be_given.append(name)
            elif spec.source == "tracked":
                self._tracked.append(name)

    def added_to(self, measured: Problem) -> Problem:
        known = self._all_known(measured)
        unknown = (
            set(groundings(self._pack, measured, self._to_be_given)) - known.keys()
        )
        return with_values(
            self._pack, replace(measured, unknown=measured.unknown | unknown), known
        )

    def assumed(self, measured: Problem) -> frozenset[Fact]:
        """The tracked facts that are false only because nothing has said otherwise."""
        return (
            frozenset(groundings(self._pack, measured, self._tracked))
            - self._all_known(measured).keys()
        )

    def settle(self, problem: Problem) -> None:
        """The objects have their lasting names, so what was said of them holds wherever
        they go.
        """
        if not self._is_checked:
            self._given.check(problem)
            self._is_checked = True
        self._known = self._all_known(problem)

    def track(self, before: Problem, after: Problem) -> None:
        for fact, value in changes(self._pack, before, after).items():
            if fact[0] in self._tracked or fact[0] in self._to_be_given:
                self._known[fact] = value

    def _all_known(self, problem: Problem) -> Values:
        return {**self._given.values(problem), **self._known}


def changes(pack: Pack, before: Problem, after: Problem) -> Values:
    """The facts and fluents that have another value afterwards, or have one that was
    unknown.
    """
    changed = Values()
    for fact in (before.init ^ after.init) | (before.unknown - after.unknown):
        if fact[0] in pack.domain.predicates:
            changed[fact] = fact in after.init
    for fluent, value in after.values.items():
        if (
            value != before.values.get(fluent)
            or fluent in before.unknown - after.unknown
        ):
            changed[fluent] = value
    return changed


def with_values(pack: Pack, problem: Problem, values: Values) -> Problem:
    """Those about an object that is not there are passed over."""
    present = problem.objects.keys() | pack.domain.constants.keys()
    true, numbers, unknown = (
        set(problem.init),
        dict(problem.values),
        set(problem.unknown),
    )
    for fact, value in values.items():
        if not present.issuperset(fact[1:]):
            continue
        unknown.discard(fact)
        if fact[0] in pack.domain.functions:
            numbers[fact] = value
        elif value:
            true.add(fact)
        else:
            true.discard(fact)
    return replace(
        problem, init=frozenset(true), values=numbers, unknown=frozenset(unknown)
    )


def with_given(pack: Pack, given: GivenFacts, stated: Problem) -> Problem:
    """For a model's own facts: a given one that it leaves out is unknown, and the
    user's word wins.
    """
    names = [
        name
        for name, spec in {**pack.predicates, **pack.functions}.items()
        if spec.source == "given"
    ]
    unknown = set(groundings(pack, stated, names)) - stated.init - stated.values.keys()
    return with_values(
        pack, replace(stated, unknown=stated.unknown | unknown), given.values(stated)
    )
