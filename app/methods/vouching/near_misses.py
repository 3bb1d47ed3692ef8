"""Goals that are almost a given one, yet surely ask for something else here."""

from collections.abc import Callable, Iterator
from itertools import islice
from random import Random
from typing import NamedTuple

from planproof.domains import Pack, read_back
from planproof.methods.vouching.comparison import GoalComparison
from planproof.verifier import And, Atom, Condition, Exists, Forall, Imply, Not, Problem
from planproof.verifier.pddl.conditions import conjuncts, leaves, substitute

FEWEST = 3
"""A critic that guesses then gets the goal and all of these right once in 16 times."""
_MOST_TRIES = 8


class NearMiss(NamedTuple):
    kind: str
    goal: Condition
    english: str


def near_misses(pack: Pack, problem: Problem) -> list[NearMiss]:
    """One of each kind that the problem's goal has room for, and more while there are
    too few.
    """
    goal = problem.goal
    comparison = GoalComparison(pack, problem)
    random = Random(str(goal))
    said = {read_back(pack, goal)}

    def usable(kind: str, candidates: list[Condition]) -> Iterator[NearMiss]:
        random.shuffle(candidates)
        for other in candidates[:_MOST_TRIES]:
            english = read_back(pack, other)
            if english in said or not comparison.is_possible(other):
                continue
            if comparison.agrees(other, goal) or comparison.agrees(goal, other):
                continue
            said.add(english)
            yield NearMiss(kind, other, english)

    kinds = {
        "other place": _other_names(pack, problem, places=True),
        "other thing": _other_names(pack, problem, places=False),
        "dropped clause": _dropped_clauses(goal),
        "dropped condition": _with_one_part_changed(goal, _wider_classes),
        "wrong count": _with_one_part_changed(
            goal, lambda part: _other_counts(part, pack)
        ),
    }
    sources = [usable(kind, list(candidates)) for kind, candidates in kinds.items()]
    found: list[NearMiss] = []
    for source in sources:
        found += islice(source, 1)
    opposites = usable("opposite", list(_with_one_part_changed(goal, _opposites)))
    for source in (*sources, opposites):
        found += islice(source, max(FEWEST - len(found), 0))
    return found


def _other_names(pack: Pack, problem: Problem, places: bool) -> Iterator[Condition]:
    """A place is a later argument of a fact that actions change.

    Any other name says which thing.
    """
    domain = pack.domain
    types = {**domain.constants, **problem.objects}
    in_use = set(problem.objects)
    for fact in problem.init:
        in_use.update(fact[1:])
    names = set()
    for atom, _ in leaves(problem.goal):
        if isinstance(atom, Atom):
            for index, name in enumerate(atom.args):
                is_place = index > 0 and atom.predicate not in domain.static_predicates
                if name in types and is_place == places:
                    names.add(name)
    for name in sorted(names):
        appearance = _appearance(name, pack, problem)
        for other in sorted(in_use - {name}):
            # "A red can" may well mean either of two.
            is_twin = appearance and appearance == _appearance(other, pack, problem)
            if types.get(other) == types[name] and not is_twin:
                yield substitute(problem.goal, {name: other, other: name})


def _appearance(name: str, pack: Pack, problem: Problem) -> set[tuple[str, ...]]:
    lasting = {
        each for each in pack.domain.static_predicates if pack.predicates[each].visible
    }
    return {
        (fact[0], *fact[2:])
        for fact in problem.init
        if fact[0] in lasting and fact[1:2] == (name,)
    }


def _parts(condition: Condition) -> list[Condition]:
    return [part if positive else Not(part) for part, positive in conjuncts(condition)]


def _all(parts: list[Condition]) -> Condition:
    if len(parts) == 1:
        return parts[0]
    return And(tuple(parts))


def _with_one_part_changed(
    goal: Condition, changes: Callable[[Condition], Iterator[Condition]]
) -> Iterator[Condition]:
    parts = _parts(goal)
    for index, part in enumerate(parts):
        for changed in changes(part):
            yield _all([*parts[:index], changed, *parts[index + 1 :]])


def _dropped_clauses(goal: Condition) -> Iterator[Condition]:
    parts = _parts(goal)
    if len(parts) > 1:
        for index in range(len(parts)):
            yield _all(parts[:index] + parts[index + 1 :])


def _wider_classes(part: Condition) -> Iterator[Condition]:
    if isinstance(part, Forall) and isinstance(part.body, Imply):
        for guard in _dropped_clauses(part.body.antecedent):
            yield Forall(part.variables, Imply(guard, part.body.consequent))


def _other_counts(part: Condition, pack: Pack) -> Iterator[Condition]:
    """One for all, one fewer of several, or all for one."""
    if isinstance(part, Forall) and isinstance(part.body, Imply):
        yield Exists(
            part.variables, _all([*_parts(part.body.antecedent), part.body.consequent])
        )
    elif isinstance(part, Exists):
        inner = _parts(part.body)
        own: list[Condition] = [each for each in inner if not isinstance(each, Exists)]
        guard = [each for each in own if pack.domain.is_static(each)]
        claims = [each for each in own if each not in guard]
        if own and len(own) < len(inner):
            yield Exists(part.variables, _all(own))
        if guard and claims:
            yield Forall(part.variables, Imply(_all(guard), _all(claims)))


def _opposites(part: Condition) -> Iterator[Condition]:
    if isinstance(part, Forall) and isinstance(part.body, Imply):
        yield Forall(
            part.variables, Imply(part.body.antecedent, Not(part.body.consequent))
        )
    elif isinstance(part, Not):
        yield part.part
    else:
        yield Not(part)
