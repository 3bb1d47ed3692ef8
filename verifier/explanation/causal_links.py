"""Which step provides what to which later step, or to the goal."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from planproof.verifier.explanation.support import Support
from planproof.verifier.explanation.trace import advance, reached_effects
from planproof.verifier.pddl.conditions import Fact, fluents_in, form
from planproof.verifier.pddl.effects import Update, When
from planproof.verifier.semantics.state import FALSE, State
from planproof.verifier.semantics.task import GroundStep, PlanningTask


class CausalLink(NamedTuple):
    """Steps are positions in the order of running, from 0.

    The goal comes after the last.

    A `carried` link joins two updates of a fluent: the later builds on the earlier
    one's value, which matters only if something goes on to read it.
    """

    producer: int
    consumer: int
    fact: Fact
    kind: Literal["true", "false", "value", "carried"]

    @property
    def text(self) -> str:
        if self.kind == "false":
            return form("not", form(*self.fact))
        return form(*self.fact)


def causal_links(task: PlanningTask, steps: Sequence[GroundStep]) -> list[CausalLink]:
    """The links among steps that all run. What the initial state provides has no link.

    A step also depends on whatever decides its conditional effects, whether or not they
    take place. So any set of steps that includes all of its producers runs, and has the
    same effects as in the whole plan.
    """
    recorder = _LinkRecorder(task)
    for position, step in enumerate(steps):
        recorder.enter(position, step)
    goal = Support.empty()
    goal.add(recorder.state, task.problem.goal, {})
    return [*recorder.links, *recorder.links_to(len(steps), goal)]


def serving(links: Iterable[CausalLink], ends: Iterable[int]) -> set[int]:
    """The ends, and the steps from which a chain of links leads to one of them."""
    import networkx

    needs = networkx.DiGraph()
    needs.add_node("ends")
    needs.add_edges_from(("ends", end) for end in ends)
    for producer, consumer, fact, kind in links:
        if kind in ("true", "false"):
            needs.add_edge(consumer, producer)
            continue
        # Each value of a fluent is a node, or else `total-cost` would tie every step to
        # the next.
        value = (fact, producer)
        if kind == "carried":
            needs.add_edge((fact, consumer), value)
        else:
            needs.add_edge(consumer, value)
        needs.add_edge(value, producer)
    needed = networkx.descendants(needs, "ends")
    return {node for node in needed if isinstance(node, int)}


class _LinkRecorder:
    """The state so far, and the step that last set each part of it."""

    def __init__(self, task: PlanningTask) -> None:
        self.state = State(task)
        self.links: list[CausalLink] = []
        self._changed: dict[str, dict[Fact, int]] = defaultdict(dict)
        self._updated: dict[str, dict[Fact, int]] = defaultdict(dict)
        self._defined: dict[Fact, int] = {}

    def enter(self, position: int, step: GroundStep) -> None:
        state = self.state
        support = Support.empty()
        needs, _, _, rest = step
        binding, conditions, effects = rest or ({}, (), ())
        support.facts.update(dict.fromkeys(needs))
        for part, positive in conditions:
            support.add(state, part, binding, positive)
        operators: dict[Fact, str] = {}
        for effect, inner in reached_effects(state, effects, binding):
            if isinstance(effect, When):
                support.add(state, effect.condition, inner)
            elif isinstance(effect, Update):
                for fluent_read in fluents_in(effect.amount):
                    support.fluents[fluent_read.ground(inner)] = None
                operators[effect.fluent.ground(inner)] = effect.operator
        self.links += self.links_to(position, support)
        for fluent, operator in operators.items():
            self._update(position, fluent, operator)
        state.changed()
        changes = advance(state, step)
        if changes is None:
            raise ValueError(f"the step at position {position} cannot run")
        for fact in changes.facts:
            self._changed[fact[0]][fact] = position

    def _update(self, position: int, fluent: Fact, operator: str) -> None:
        updated = self._updated[fluent[0]]
        if operator != "assign" and fluent in updated:
            self.links.append(CausalLink(updated[fluent], position, fluent, "carried"))
            if fluent in self._defined:
                # Even where nothing reads the result, a fluent with no value cannot be
                # increased.
                self.links.append(
                    CausalLink(self._defined[fluent], position, fluent, "value")
                )
        if fluent not in self.state.values:
            self._defined[fluent] = position
        updated[fluent] = position

    def links_to(self, consumer: int, support: Support) -> Iterator[CausalLink]:
        for symbol in sorted(support.symbols):
            support.facts.update(dict.fromkeys(self._changed[symbol]))
            support.fluents.update(dict.fromkeys(self._updated[symbol]))
        for fact in support.facts:
            producer = self._changed[fact[0]].get(fact)
            if producer is None:
                continue
            if self.state.fact(fact) == FALSE:
                yield CausalLink(producer, consumer, fact, "false")
            else:
                yield CausalLink(producer, consumer, fact, "true")
        for fluent in support.fluents:
            if (producer := self._updated[fluent[0]].get(fluent)) is not None:
                yield CausalLink(producer, consumer, fluent, "value")
