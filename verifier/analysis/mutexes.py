"""Invariants that follow from a STRIPS domain's actions, whatever the objects.

A group is found as in Fast Downward's translator (Helmert, 2009): start from one
predicate, and add to it what an action deletes where it adds one more.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product
from typing import NamedTuple

from planproof.verifier.pddl.conditions import Atom, Equals, conjuncts
from planproof.verifier.pddl.domain import Action, Domain
from planproof.verifier.pddl.effects import Change

_CANDIDATES = 2000

Terms = tuple[str, ...]


class MutexGroup(NamedTuple):
    """Facts of these predicates belong together if they agree in the given columns.

    If one of them at most is true at first, no step makes two true. If it `stays_full`,
    no step makes the last one false either.
    """

    columns: dict[str, tuple[int, ...]]
    stays_full: bool = False

    def key(self, predicate: str, args: Sequence[str]) -> Terms | None:
        if predicate not in self.columns:
            return None
        return tuple(args[column] for column in self.columns[predicate])


class _Strips(NamedTuple):
    needs: list[Atom]
    adds: list[Atom]
    deletes: list[Atom]
    unequal: list[set[str]]


def _strips(action: Action) -> _Strips:
    parts = list(conjuncts(action.precondition))
    changes = [each for each in action.effects if isinstance(each, Change)]
    return _Strips(
        [part for part, positive in parts if positive and isinstance(part, Atom)],
        list(dict.fromkeys(each.atom for each in changes if each.value)),
        [each.atom for each in changes if not each.value],
        [
            {part.left, part.right}
            for part, positive in parts
            if not positive and isinstance(part, Equals)
        ],
    )


def mutex_groups(domain: Domain) -> list[MutexGroup]:
    """For a domain whose adds and deletes are all unconditional."""
    actions = list(map(_strips, domain.actions.values()))
    pending = []
    for name, signature in domain.predicates.items():
        if name not in domain.static_predicates and name not in domain.derived:
            every = range(len(signature.parameters))
            for count in {len(every), max(len(every) - 1, 0)}:
                pending += [
                    MutexGroup({name: each}) for each in combinations(every, count)
                ]
    found = []
    seen: set[object] = set()
    for group in pending:
        identity = frozenset(group.columns.items())
        if identity in seen or len(seen) > _CANDIDATES:
            continue
        seen.add(identity)
        for action in actions:
            if (fault := _fault(group, action)) is not None:
                pending += fault
                break
        else:
            emptied = [
                each for action in actions for each in _where_emptied(group, action)
            ]
            stays_full = all(_keeps_full(group, action) for action in actions)
            found.append(group._replace(stays_full=stays_full))
            pending += emptied
    return found


def _fault(group: MutexGroup, action: _Strips) -> list[MutexGroup] | None:
    """None if the action keeps the group. Otherwise larger groups that it may keep."""
    spent = [atom for atom in action.deletes if atom in action.needs]
    payers = []
    for atom in action.adds:
        key = group.key(atom.predicate, atom.args)
        if key is None:
            continue
        able = [each for each in spent if group.key(each.predicate, each.args) == key]
        if atom in action.needs:
            able = [atom]
        if not able:
            return [larger for each in spent for larger in _with(group, each, key)]
        payers.append((key, able[0]))
    # Two adds may fall into one group. If two facts of it pay, the step cannot run.
    for (key, payer), (other_key, other) in combinations(payers, 2):
        are_apart = any(
            {a, b} in action.unequal for a, b in zip(key, other_key, strict=True)
        )
        if payer.predicate == other.predicate and not are_apart:
            return []
    return None


def _keeps_full(group: MutexGroup, action: _Strips) -> bool:
    added = {group.key(atom.predicate, atom.args) for atom in action.adds} | {None}
    return all(group.key(atom.predicate, atom.args) in added for atom in action.deletes)


def _where_emptied(group: MutexGroup, action: _Strips) -> Iterator[MutexGroup]:
    """Larger groups that the action may keep full."""
    added = {group.key(atom.predicate, atom.args) for atom in action.adds}
    for atom in action.deletes:
        key = group.key(atom.predicate, atom.args)
        if key is not None and key not in added:
            for each in action.adds:
                yield from _with(group, each, key)


def _with(group: MutexGroup, atom: Atom, key: Terms) -> Iterator[MutexGroup]:
    if atom.predicate in group.columns:
        return
    for columns in permutations(range(len(atom.args)), len(key)):
        if tuple(atom.args[column] for column in columns) == key:
            yield MutexGroup({**group.columns, atom.predicate: columns})


def acyclic_predicates(domain: Domain, groups: Sequence[MutexGroup]) -> list[str]:
    """Those of two arguments in which no step closes a cycle, as `on` in a stack.

    The groups must hold in the initial state, for all objects.
    """
    actions = list(map(_strips, domain.actions.values()))
    found = []
    for name, signature in domain.predicates.items():
        if (
            len(signature.parameters) != 2
            or name in domain.static_predicates
            or name in domain.derived
        ):
            continue
        if all(_closes_no_cycle(name, action, groups) for action in actions):
            found.append(name)
    return found


def _closes_no_cycle(name: str, action: _Strips, groups: Sequence[MutexGroup]) -> bool:
    """It joins two different things, of which one is at a loose end."""
    links = [atom.args for atom in action.adds if atom.predicate == name]
    if len(links) != 1:
        return not links
    [(source, target)] = links

    def needed(group: MutexGroup, term: str) -> set[str]:
        return {
            each.predicate
            for each in action.needs
            if group.key(each.predicate, each.args) == (term,)
        }

    are_two = {source, target} in action.unequal
    is_loose = False
    for group in groups:
        pairs = product(needed(group, source), needed(group, target))
        are_two = are_two or any(first != second for first, second in pairs)
        for column, term in ((1, source), (0, target)):
            if group.columns.get(name) == (column,) and needed(group, term) - {name}:
                is_loose = True
    return are_two and is_loose
