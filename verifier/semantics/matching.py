"""Find the objects for which a conjunction holds by joining facts, which beats trying every tuple."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from planproof.verifier.pddl.conditions import (
    Atom,
    Binding,
    Fact,
    Parameter,
    Signed,
    free_variables,
)
from planproof.verifier.semantics.task import PlanningTask


class Facts:
    """A growing set of facts, which can be looked up by some of their arguments."""

    def __init__(self, facts: Iterable[Fact]) -> None:
        self.all: set[Fact] = set()
        self.of: dict[str, list[Fact]] = defaultdict(list)
        self._indexes: dict[str, dict[tuple[int, ...], dict[Fact, list[Fact]]]] = (
            defaultdict(dict)
        )
        for fact in sorted(facts):
            self.add(fact)

    def add(self, fact: Fact) -> None:
        if fact not in self.all:
            self.all.add(fact)
            self.of[fact[0]].append(fact)
            for columns, index in self._indexes[fact[0]].items():
                index.setdefault(
                    tuple([fact[column] for column in columns]), []
                ).append(fact)

    def index(self, predicate: str, columns: tuple[int, ...]) -> dict[Fact, list[Fact]]:
        indexes = self._indexes[predicate]
        if columns not in indexes:
            index = indexes[columns] = {}
            for fact in self.of[predicate]:
                index.setdefault(
                    tuple([fact[column] for column in columns]), []
                ).append(fact)
        return indexes[columns]


class _Stage(NamedTuple):
    """Look rows up by the terms that are known, and bind the variables in the other columns."""

    rows: dict[Fact, list[Fact]]
    known: list[str]
    binds: list[tuple[int, str, Collection[str]]]
    repeats: list[tuple[int, str]]
    tests: list[Signed]


class Pattern:
    """Atoms that must be among the facts, and further tests, over some variables."""

    def __init__(
        self,
        task: PlanningTask,
        variables: Iterable[Parameter],
        atoms: Iterable[Atom],
        tests: Iterable[Signed],
    ) -> None:
        self._members = {
            variable.name: task.members(variable.types) for variable in variables
        }
        names = self._members.keys()
        with_names = [(atom, names & set(atom.args)) for atom in atoms]
        self._ground = [atom.ground({}) for atom, used in with_names if not used]
        self._atoms = [(atom, used) for atom, used in with_names if used]
        self._tests = [(test, names & free_variables(test[0])) for test in tests]
        self.tried = 0
        """How many rows it has looked at."""

    def matches(
        self,
        facts: Facts,
        passes: Callable[[Signed, Binding], bool],
        wanted: Collection[str] | None = None,
        limit: float = float("inf"),
    ) -> Iterator[Binding]:
        """One binding, changed in place. Matches that differ in no `wanted` variable may be left out.

        It stops early once `tried` is past the limit.
        """
        if not facts.all.issuperset(self._ground) or not all(
            facts.of[a.predicate] for a, _ in self._atoms
        ):
            return
        if not all(passes(test, {}) for test, used in self._tests if not used):
            return
        stages = self._stages(facts)
        needed = [
            i
            for i, s in enumerate(stages)
            if any(wanted is None or b[1] in wanted for b in s.binds)
        ]
        last = max(needed, default=-1)
        binding: dict[str, str] = {}
        # A loop over a stack, since a ground domain's preconditions can be longer than recursion allows.
        rows: list[Iterator[Fact]] = []
        descend = True
        while True:
            if descend and len(rows) == len(stages):
                yield binding
                del rows[last + 1 :]
            elif descend:
                stage = stages[len(rows)]
                rows.append(
                    iter(
                        stage.rows.get(
                            tuple(map(binding.get, stage.known, stage.known)), ()
                        )
                    )
                )
            if not rows or self.tried > limit:
                return
            descend = self._advance(stages[len(rows) - 1], rows[-1], binding, passes)
            if not descend:
                rows.pop()

    def _advance(
        self,
        stage: _Stage,
        rows: Iterator[Fact],
        binding: dict[str, str],
        passes: Callable[[Signed, Binding], bool],
    ) -> bool:
        _, _, binds, repeats, tests = stage
        for row in rows:
            self.tried += 1
            for column, name, members in binds:
                if row[column] not in members:
                    break
                binding[name] = row[column]
            else:
                if repeats and any(
                    row[column] != binding[name] for column, name in repeats
                ):
                    continue
                if not tests or all(passes(test, binding) for test in tests):
                    return True
        return False

    def _stages(self, facts: Facts) -> list[_Stage]:
        """Next comes the atom that is likely to give the fewest rows; last, variables that are in none."""
        stages: list[_Stage] = []
        bound: set[str] = set()
        atoms, tests = list(self._atoms), [each for each in self._tests if each[1]]

        def breadth(entry: tuple[Atom, set[str]]) -> float:
            atom, used = entry
            share = len(used - bound) / len(atom.args)
            return float(len(facts.of[atom.predicate]) ** share) if share else 0

        while atoms or len(bound) < len(self._members):
            if atoms:
                atom, _ = atoms.pop(
                    min(range(len(atoms)), key=lambda number: breadth(atoms[number]))
                )
                terms = list(enumerate(atom.args, 1))
                known = [
                    (column, term)
                    for column, term in terms
                    if term in bound or term not in self._members
                ]
                index = facts.index(
                    atom.predicate, tuple([column for column, _ in known])
                )
                free = [each for each in terms if each not in known]
            else:
                name = next(name for name in self._members if name not in bound)
                known, free, index = (
                    [],
                    [(0, name)],
                    {(): [(member,) for member in self._members[name]]},
                )
            binds, repeats = [], []
            for column, name in free:
                if name in bound:
                    repeats.append((column, name))
                else:
                    binds.append((column, name, self._members[name]))
                    bound.add(name)
            ready = [test for test, used in tests if used <= bound]
            tests = [each for each in tests if not each[1] <= bound]
            stages.append(
                _Stage(index, [term for _, term in known], [*binds], repeats, ready)
            )
        return stages
