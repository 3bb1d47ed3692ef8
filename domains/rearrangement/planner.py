"""Find the plan that a person would.

pyperplan gets the few steps that matter first, and more if it must.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from planproof.domains.invariants import exclusive_groups
from planproof.domains.pack import Pack
from planproof.domains.rearrangement.arrangement import Arrangement, Arranger
from planproof.domains.rearrangement.moves import (
    DISPLACING,
    PICK,
    PLACING,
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
from planproof.verifier.grounding.formula import Literal
from planproof.verifier.pddl.conditions import conjuncts, leaves

TIME_LIMIT = 10.0
"""Seconds, for each call to the planner."""


class Planned(NamedTuple):
    steps: tuple[Step, ...]
    notes: tuple[str, ...] = ()
    in_goal_order: bool = True


def find_plan(
    pack: Pack, problem: Problem, untouchable: Collection[str] = ()
) -> Planned | Abstention:
    """Nothing is pushed aside where there is a plan without that.

    A push is less sure than a grasp.
    """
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
        if solution.status != "solved":
            return _no_plan(moves, [solution.reason])
        return Planned(solution.steps)
    arrangement = Arranger(moves, exclusive).cheapest()
    if arrangement is None:
        causes = _doubts(moves)
        if not causes:
            causes = ["no arrangement of these objects satisfies the goal"]
        return _no_plan(moves, causes)

    evicted = _evictions(moves, arrangement)
    on_the_way = _on_the_way(problem)
    movers = moves.movers((*arrangement, *on_the_way), evicted)
    causes = moves.obstacles(arrangement, movers) + moves.obstacles(on_the_way, movers)
    causes = list(dict.fromkeys(causes))
    causes += _lack_of_room(moves, arrangement, movers)
    if causes:
        return _no_plan(moves, causes + _reasons_to_move(moves, arrangement, movers))

    notes: tuple[str, ...] = ()
    if evicted:
        notes = (f"To make room, {listed(evicted)} must go to the table.",)
    settled = replace(problem, goal=_as_goal(arrangement))
    for allow in _filters(moves, (*arrangement, *on_the_way), movers):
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
            items = [fact[1] for fact, _ in arrangement if len(fact) > 1]
            in_order = trips.follow(items)
            return Planned(trips.steps, notes, in_order)
    return _no_plan(moves, [solution.reason])


def _on_the_way(problem: Problem) -> Arrangement:
    """The facts that have to hold at some time, though not at the end."""
    literals = []
    for constraint in problem.constraints:
        if constraint.operator == "sometime":
            for part, sign in conjuncts(constraint.conditions[0]):
                if isinstance(part, Atom) and not constraint.variables:
                    literals.append(Literal(part.ground({}), sign))
    return tuple(literals)


def _as_goal(arrangement: Arrangement) -> And:
    parts: list[Atom | Not] = []
    for fact, positive in arrangement:
        atom = Atom(fact[0], fact[1:])
        parts.append(atom if positive else Not(atom))
    return And(tuple(parts))


def _lack_of_room(
    moves: Moves, arrangement: Arrangement, movers: Sequence[str]
) -> Iterator[str]:
    for container, (needed, free) in moves.shortfalls(arrangement, movers).items():
        slots = "slot" if needed == 1 else "slots"
        yield (
            f"there is no room in {container}:"
            f" it needs {needed} free {slots} and has {free:g}"
        )


def _evictions(moves: Moves, arrangement: Arrangement) -> list[str]:
    """Things that the goal says nothing of, and that take up room which it needs."""
    spoken_for: set[str] = set()
    for literal in arrangement:
        if literal.positive:
            spoken_for.update(literal.fact[1:])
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
    """Which steps the planner may use: the fewest first, and then ever more."""
    placings = moves.placings(arrangement, movers)
    needed = {*placings, *moves.pushes(arrangement)}
    needed.update(call for call in moves.asides if call[2] in movers)
    needed.update((PICK, name) for name in movers)
    placed = {placing[1] for placing in placings}
    homeless = {(TO_TABLE, name) for name in movers if name not in placed}
    parking = {(TO_TABLE, name) for name in movers}

    def only(calls: Collection[tuple[str, ...]]) -> Callable[[Step], bool]:
        def allow(step: Step) -> bool:
            skill = moves.pack.actions[step.action].skill
            return (
                skill not in (*DISPLACING, *PLACING.values())
                or (skill, *step.args) in calls
            )

        return allow

    def spares_the_untouchable(step: Step) -> bool:
        skill = moves.pack.actions[step.action].skill
        return skill not in DISPLACING or step.args[0] not in moves.untouchable

    yield only(needed | homeless)
    if parking != homeless:
        yield only(needed | parking)
    # A pack's own rules may call for steps that nothing above foresees.
    yield spares_the_untouchable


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
    doubts = []
    for name, missing in gaps.items():
        if missing:
            doubts.append(
                f"the goal may cover {name},"
                f" whose {listed(list(missing))} could not be measured"
            )
        else:
            doubts.append(f"it is not known whether {name}")
    return doubts


def _reasons_to_move(
    moves: Moves, arrangement: Arrangement, movers: Sequence[str]
) -> list[str]:
    """Why a stuck item matters, where the goal does not ask for it to move."""
    misplaced = {
        "".join(literal.fact[1:2])
        for literal in arrangement
        if not moves.is_met(literal)
    }
    reasons = []
    for facts in moves.blocks.values():
        for fact in facts:
            blocker = fact[1]
            if blocker not in movers or blocker in misplaced:
                continue
            if moves.why_stuck(blocker) and not moves.ring(blocker):
                reasons.append(moves.pack.say_fact(fact))
    return reasons


def _no_plan(moves: Moves, causes: Sequence[str]) -> Abstention:
    findings = [Finding("no-plan", cause) for cause in causes]
    return Abstention(
        f"No plan: {'; '.join(causes)}.",
        (*findings, *unmet(moves.pack.domain, moves.problem)),
    )
