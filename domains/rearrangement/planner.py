"""Find the plan that a person would: pyperplan gets the few steps that matter first, and more if it must."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from planproof.domains.invariants import exclusive_groups
from planproof.domains.pack import Pack
from planproof.domains.rearrangement.arrangement import Arrangement, Arranger
from planproof.domains.rearrangement.moves import (
    PICK,
    PLACING,
    PUSH,
    PUSH_ASIDE,
    TO_TABLE,
    Moves,
)
from planproof.domains.rearrangement.trips import Trips
from planproof.domains.words import listed
from planproof.verifier import (
    Abstention,
    And,
    Atom,
    Compare,
    Finding,
    Not,
    Problem,
    Step,
    solve,
    unmet,
)
from planproof.verifier.pddl.conditions import leaves

TIME_LIMIT = 10.0
"""Seconds, for each call to the planner."""
_DISPLACING = (PICK, PUSH, PUSH_ASIDE)


class Planned(NamedTuple):
    steps: tuple[Step, ...]
    notes: tuple[str, ...] = ()
    in_goal_order: bool = True


def find_plan(
    pack: Pack, problem: Problem, untouchable: Collection[str] = ()
) -> Planned | Abstention:
    """A push is less sure than a grasp, so nothing is pushed aside where there is a plan without that."""
    planned = _plan(Moves(pack, problem, untouchable))
    if isinstance(planned, Abstention) and pack.carried_out_by(PUSH_ASIDE):
        moves = Moves(pack, problem, untouchable, push_aside=True)
        if moves.asides:
            return _plan(moves)
    return planned


def _plan(moves: Moves) -> Planned | Abstention:
    pack, problem = moves.pack, moves.problem
    exclusive = exclusive_groups(pack, problem)
    is_numeric = any(isinstance(leaf, Compare) for leaf, _ in leaves(problem.goal))
    if is_numeric or not pack.carried_out_by(PICK):
        solution = solve(
            pack.domain, problem, time_limit=TIME_LIMIT, exclusive=exclusive
        )
        return (
            Planned(solution.steps)
            if solution.status == "solved"
            else _no_plan(moves, [solution.reason])
        )
    arrangement = Arranger(moves, exclusive).cheapest()
    if arrangement is None:
        return _no_plan(
            moves,
            _doubts(moves) or ["no arrangement of these objects satisfies the goal"],
        )

    evicted = _evictions(moves, arrangement)
    movers = moves.movers(arrangement, evicted)
    causes = moves.obstacles(arrangement, movers) + [
        f"there is no room in {container}: it needs {needed} free slot{'s' * (needed != 1)} and has {free:g}"
        for container, (needed, free) in moves.shortfalls(arrangement, movers).items()
    ]
    if causes:
        return _no_plan(moves, causes + _reasons_to_move(moves, arrangement, movers))

    atoms = (
        (Atom(literal.fact[0], literal.fact[1:]), literal.positive)
        for literal in arrangement
    )
    settled = replace(
        problem, goal=And(tuple(atom if sign else Not(atom) for atom, sign in atoms))
    )
    for allow in _filters(moves, arrangement, movers):
        solution = solve(
            pack.domain,
            settled,
            time_limit=TIME_LIMIT,
            allow=allow,
            exclusive=exclusive,
        )
        if solution.status == "solved":
            trips = Trips(pack, settled, solution.steps)
            trips.shorten()
            in_order = trips.follow(
                [fact[1] for fact, _ in arrangement if len(fact) > 1]
            )
            notes = (
                (f"To make room, {listed(evicted)} must go to the table.",)
                if evicted
                else ()
            )
            return Planned(trips.steps, notes, in_order)
    return _no_plan(moves, [solution.reason])


def _evictions(moves: Moves, arrangement: Arrangement) -> list[str]:
    """Things that the goal says nothing of, and that take up room which it needs."""
    spoken_for = {
        name for literal in arrangement if literal.positive for name in literal.fact[1:]
    }
    evicted: list[str] = []
    for name, container in moves.slot_of.items():
        movers = moves.movers(arrangement, evicted)
        if container in moves.shortfalls(arrangement, movers) and name not in movers:
            going = set(moves.movers((), [name])) - set(movers)
            if not going & spoken_for and not any(map(moves.why_stuck, going)):
                evicted.append(name)
    return evicted


def _filters(
    moves: Moves, arrangement: Arrangement, movers: Sequence[str]
) -> Iterator[Callable[[Step], bool]]:
    placings = {
        placing
        for literal in arrangement
        if (placing := moves.placing(literal)) and placing[1] in movers
    }
    pushes = {
        *moves.pushes(arrangement),
        *(call for call in moves.asides if call[2] in movers),
    }
    needed = placings | pushes | {(PICK, name) for name in movers}
    homeless = {
        (TO_TABLE, name)
        for name in movers
        if not any(placing[1] == name for placing in placings)
    }
    parking = {(TO_TABLE, name) for name in movers}

    def only(calls: Collection[tuple[str, ...]]) -> Callable[[Step], bool]:
        def allow(step: Step) -> bool:
            skill = moves.pack.actions[step.action].skill
            return (
                skill not in (*_DISPLACING, *PLACING.values())
                or (skill, *step.args) in calls
            )

        return allow

    yield only(needed | homeless)
    if parking != homeless:
        yield only(needed | parking)
    # A pack's own rules may call for steps that nothing above foresees.
    yield (
        lambda step: (
            moves.pack.actions[step.action].skill not in _DISPLACING
            or step.args[0] not in moves.untouchable
        )
    )


def _doubts(moves: Moves) -> list[str]:
    read = {
        leaf.predicate
        for leaf, _ in leaves(moves.problem.goal)
        if isinstance(leaf, Atom)
    }
    gaps: dict[str, dict[str, None]] = {}
    for fact in sorted(fact for fact in moves.problem.unknown if fact[0] in read):
        measure = moves.measure(fact)
        if measure in ("color", "category", "size"):
            gaps.setdefault(fact[1], {})[measure.replace("color", "colour")] = None
        else:
            gaps[moves.pack.say_fact(fact)] = {}
    return [
        f"the goal may cover {name}, whose {listed(list(missing))} could not be measured"
        if missing
        else f"it is not known whether {name}"
        for name, missing in gaps.items()
    ]


def _reasons_to_move(
    moves: Moves, arrangement: Arrangement, movers: Sequence[str]
) -> list[str]:
    """Why a stuck item matters, where the goal does not ask for it to move."""
    misplaced = {
        "".join(literal.fact[1:2])
        for literal in arrangement
        if not moves.is_met(literal)
    }
    return [
        moves.pack.say_fact(fact)
        for facts in moves.blocks.values()
        for fact in facts
        if fact[1] in movers
        and fact[1] not in misplaced
        and moves.why_stuck(fact[1])
        and not moves.ring(fact[1])
    ]


def _no_plan(moves: Moves, causes: Sequence[str]) -> Abstention:
    findings = [Finding("no-plan", cause) for cause in causes]
    return Abstention(
        f"No plan: {'; '.join(causes)}.",
        (*findings, *unmet(moves.pack.domain, moves.problem)),
    )
