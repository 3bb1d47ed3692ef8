"""A task's states as hashable values, and its steps as moves between them.

This is for searching in this process.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from planproof.verifier.analysis.reachability import reachable_facts
from planproof.verifier.grounding.budget import Deadline
from planproof.verifier.grounding.formula import (
    Formula,
    Literal,
    conjuncts_of,
    variables_of,
)
from planproof.verifier.grounding.grounder import GroundAction, Grounder
from planproof.verifier.pddl.conditions import Fact, fluents_in
from planproof.verifier.pddl.domain import reachable
from planproof.verifier.pddl.problem import Step
from planproof.verifier.planning.strips.task import bits
from planproof.verifier.semantics.state import TRUE, State
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.transition import run

if TYPE_CHECKING:
    from planproof.verifier.semantics.arithmetic import Number

    Rest = tuple[frozenset[tuple[Fact, Number]], frozenset[Fact]]
    """The values that matter, and what is unknown."""

World = tuple[int, int]
"""The true facts as a bit mask, and the number under which the rest is filed."""


class Move(NamedTuple):
    """If `plain`, the masks say everything.

    Otherwise they are a guide, and the validator's rules decide.
    """

    step: Step
    needs: int
    forbids: int
    adds: int
    deletes: int
    plain: bool


class Space:
    """`goal` is a move without effects, which can be made where the goal holds."""

    def __init__(self, task: PlanningTask, deadline: Deadline) -> None:
        self.task = task
        self.deadline = deadline
        grounder = Grounder(task, deadline)
        goal = grounder.goal()
        actions = grounder.actions(None)
        self._masks: dict[Fact, int] = {}
        self._facts: list[Fact] = []
        self._rests: list[Rest] = []
        self._filed: dict[Rest, int] = {}
        self._successors: dict[World, list[tuple[Move, World]]] = {}
        # A number that nothing reads, such as the cost so far, must not make two
        # states differ.
        self._read = _variables_read(goal, actions, task)
        self._scratch = State(task)
        static = task.domain.static_predicates
        self._static = {fact for fact in self._scratch.facts if fact[0] in static}
        self.start = self._world(self._scratch)

        self.goal = self._move(GroundAction(Step(""), goal, []))
        moves = [self._move(action) for action in actions]
        reached = reachable_facts(self.start[0], moves)
        self.moves = [move for move in moves if not move.needs & ~reached]
        self.by_step = {move.step: move for move in self.moves}

    def after(self, world: World, move: Move) -> World | None:
        """None if the move cannot be made."""
        facts = world[0]
        if move.needs & ~facts or move.forbids & facts:
            return None
        if move.plain:
            return facts & ~move.deletes | move.adds, world[1]
        state = self._state(world)
        if move is self.goal:
            if state.truth(self.task.problem.goal, {}) != TRUE:
                return None
            return world
        ground = self.task.ground(move.step)
        if ground is None or run(state, [ground]) is not None:
            return None
        return self._world(state)

    def successors(self, world: World) -> list[tuple[Move, World]]:
        if world not in self._successors:
            self.deadline.left()
            if len(self._successors) > 20_000:
                self._successors.clear()
            false = ~world[0]
            found = []
            for move in self.moves:
                if move.needs & false:
                    continue
                new = self.after(world, move)
                if new and new != world:
                    found.append((move, new))
            self._successors[world] = found
        return self._successors[world]

    def _move(self, action: GroundAction) -> Move:
        derived = self.task.domain.derived
        plain = not self.task.problem.unknown
        needs, forbids, adds, deletes = [], [], [], []
        for part in conjuncts_of(action.precondition):
            if not isinstance(part, Literal) or part.fact[0] in derived:
                plain = plain and part == TRUE
            elif part.positive:
                needs.append(part.fact)
            else:
                forbids.append(part.fact)
        for effect in action.effects:
            if effect.is_numeric:
                plain = plain and effect.target not in self._read
                continue
            plain = plain and effect.guard == TRUE
            if effect.operator == "add":
                adds.append(effect.target)
            elif effect.guard == TRUE:
                deletes.append(effect.target)
        return Move(
            action.step,
            self._mask(needs),
            self._mask(forbids),
            self._mask(adds),
            self._mask(deletes),
            plain,
        )

    def _mask(self, facts: Iterable[Fact]) -> int:
        mask = 0
        for fact in facts:
            if fact not in self._masks:
                self._masks[fact] = 1 << len(self._facts)
                self._facts.append(fact)
            mask |= self._masks[fact]
        return mask

    def _world(self, state: State) -> World:
        # What a recursive rule reads is not known here, so with derived predicates
        # every number counts.
        everything = any(self.task.domain.cycles.values())
        values = frozenset(
            item for item in state.values.items() if everything or item[0] in self._read
        )
        rest = (values, frozenset(state.unknown))
        if rest not in self._filed:
            self._filed[rest] = len(self._rests)
            self._rests.append(rest)
        return self._mask(sorted(state.facts - self._static)), self._filed[rest]

    def _state(self, world: World) -> State:
        state = self._scratch
        values, unknown = self._rests[world[1]]
        state.facts = self._static.union(map(self._facts.__getitem__, bits(world[0])))
        state.values = {**self.task.values, **dict(values)}
        state.unknown = set(unknown)
        state.changed()
        return state


def _variables_read(
    goal: Formula, actions: list[GroundAction], task: PlanningTask
) -> set[Fact]:
    """Those that decide whether a step can run or the goal holds, and their inputs."""
    read = set(variables_of(goal))
    sources: dict[Fact, set[Fact]] = defaultdict(set)
    for action in actions:
        read.update(variables_of(action.precondition))
        for effect in action.effects:
            read.update(variables_of(effect.guard))
        updates = [effect for effect in action.effects if effect.is_numeric]
        times_updated = Counter(effect.target for effect in updates)
        for effect in updates:
            inputs = {fluent.ground({}) for fluent in fluents_in(effect.amount)}
            sources[effect.target] |= inputs
            # A step cannot run if it reads no value, divides by zero, or changes a
            # number in two ways.
            read |= {effect.target, *inputs} - task.values.keys()
            if effect.operator == "scale-down" or "(/ " in str(effect.amount):
                read |= inputs
            if times_updated[effect.target] > 1:
                read |= inputs
    return reachable(read, sources)
