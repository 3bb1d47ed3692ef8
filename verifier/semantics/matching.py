"""Find the objects for which a conjunction holds.

Joining facts beats trying every tuple.
"""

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
                key = tuple([fact[column] for column in columns])
                index.setdefault(key, []).append(fact)

    def index(self, predicate: str, columns: tuple[int, ...]) -> dict[Fact, list[Fact]]:
        indexes = self._indexes[predicate]
        if columns not in indexes:
            index = indexes[columns] = {}
            for fact in self.of[predicate]:
                key = tuple([fact[column] for column in columns])
                index.setdefault(key, []).append(fact)
        return indexes[columns]


class _Stage(NamedTuple):
    """Look rows up by the known terms, and bind the variables in the other columns."""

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
        self._ground: list[Fact] = []
        self._atoms: list[tuple[Atom, set[str]]] = []
        for atom in atoms:
            if used := names & set(atom.args):
                self._atoms.append((atom, used))
            else:
                self._ground.append(atom.ground({}))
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
        """One binding, changed in place.

        Matches that differ in no `wanted` variable may be left out.

        It stops early once `tried` is past the limit.
        """
        if not facts.all.issuperset(self._ground):
            return
        if not all(facts.of[atom.predicate] for atom, _ in self._atoms):
            return
        if not all(passes(test, {}) for test, used in self._tests if not used):
            return
        stages = self._stages(facts)
        last_wanted = -1
        for depth, stage in enumerate(stages):
            for _, name, _ in stage.binds:
                if wanted is None or name in wanted:
                    last_wanted = depth
        binding: dict[str, str] = {}
        # A loop over a stack, since a ground domain's preconditions can be longer than
        # recursion allows.
        rows: list[Iterator[Fact]] = []
        descend = True
        while True:
            if descend and len(rows) == len(stages):
                yield binding
                del rows[last_wanted + 1 :]
            elif descend:
                stage = stages[len(rows)]
                key = tuple(map(binding.get, stage.known, stage.known))
                rows.append(iter(stage.rows.get(key, ())))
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
        """The order of the join.

        Next comes the atom that is likely to give the fewest rows. Variables that are
        in no atom come last.
        """
        stages: list[_Stage] = []
        bound: set[str] = set()
        atoms = list(self._atoms)
        tests = [(test, used) for test, used in self._tests if used]

        def breadth(number: int) -> float:
            atom, used = atoms[number]
            share = len(used - bound) / len(atom.args)
            if not share:
                return 0
            return float(len(facts.of[atom.predicate]) ** share)

        while atoms or len(bound) < len(self._members):
            if atoms:
                atom, _ = atoms.pop(min(range(len(atoms)), key=breadth))
                stage = self._atom_stage(facts, atom, bound)
            else:
                name = next(name for name in self._members if name not in bound)
                stage = self._variable_stage(name)
                bound.add(name)
            waiting = []
            for test, used in tests:
                if used <= bound:
                    stage.tests.append(test)
                else:
                    waiting.append((test, used))
            tests = waiting
            stages.append(stage)
        return stages

    def _atom_stage(self, facts: Facts, atom: Atom, bound: set[str]) -> _Stage:
        """Without its tests. The variables that it binds are added to `bound`."""
        known: dict[int, str] = {}
        free: dict[int, str] = {}
        for column, term in enumerate(atom.args, 1):
            if term in bound or term not in self._members:
                known[column] = term
            else:
                free[column] = term
        rows = facts.index(atom.predicate, tuple(known))
        stage = _Stage(rows, list(known.values()), [], [], [])
        for column, name in free.items():
            if name in bound:
                stage.repeats.append((column, name))
            else:
                stage.binds.append((column, name, self._members[name]))
                bound.add(name)
        return stage

    def _variable_stage(self, name: str) -> _Stage:
        """Without its tests. It tries every object of the variable's type."""
        members = self._members[name]
        rows: list[Fact] = [(member,) for member in members]
        return _Stage({(): rows}, [], [(0, name, members)], [], [])
