"""What each step of a plan changes, up to the first that cannot run."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from planproof.verifier.explanation.unmet import plain
from planproof.verifier.pddl.conditions import Binding, Fact, form, number_text
from planproof.verifier.pddl.effects import Change, Effect, ForEach, Update, When
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Step
from planproof.verifier.rendering import printable
from planproof.verifier.semantics.state import FALSE, TRUE, UNKNOWN, State
from planproof.verifier.semantics.task import GroundStep, PlanningTask
from planproof.verifier.semantics.transition import run


class StateChanges(NamedTuple):
    """How the state after a step differs from the one before.

    `values` has each fluent's old and new one.
    """

    added: tuple[Fact, ...]
    deleted: tuple[Fact, ...]
    unknown: tuple[Fact, ...]
    values: Mapping[Fact, tuple[float | None, float | None]]

    @property
    def facts(self) -> tuple[Fact, ...]:
        return self.added + self.deleted + self.unknown

    def marked(self) -> list[tuple[str, str]]:
        """Each change as a sign and its text."""
        marked = []
        for sign, facts in (
            ("+", self.added),
            ("-", self.deleted),
            ("?", self.unknown),
        ):
            for fact in facts:
                marked.append((sign, form(*fact)))
        for fluent, (old, new) in self.values.items():
            text = f"{form(*fluent)}: {_value_text(old)} -> {_value_text(new)}"
            marked.append(("=", text))
        return marked

    def lines(self) -> list[str]:
        lines = [f"  {sign} {text}" for sign, text in self.marked()]
        return lines or ["  changes nothing"]

    def to_json(self) -> dict[str, Any]:
        values = {}
        for fluent, (old, new) in self.values.items():
            values[form(*fluent)] = {"from": old, "to": new}
        return {
            "added": [form(*fact) for fact in self.added],
            "deleted": [form(*fact) for fact in self.deleted],
            "unknown": [form(*fact) for fact in self.unknown],
            "values": values,
        }


class TracedStep(NamedTuple):
    number: int
    step: Step
    changes: StateChanges


@dataclass(frozen=True)
class Trace:
    """`steps` are those that ran, in the order of running.

    `stopped` is the number of one that could not.
    """

    steps: tuple[TracedStep, ...] = ()
    stopped: int | None = None

    def lines(self) -> list[str]:
        lines = []
        for number, step, changes in self.steps:
            lines += [f"step {number}: {step}", *changes.lines()]
        if self.stopped is not None:
            lines.append(f"step {self.stopped} cannot run")
        return [printable(line) for line in lines]

    def to_json(self) -> dict[str, Any]:
        steps = []
        for number, step, changes in self.steps:
            steps.append({"step": number, "action": str(step), **changes.to_json()})
        return {"steps": steps, "stopped": self.stopped, "limitation": None}


def trace(task: PlanningTask, plan: Plan) -> Trace:
    """For a plan without time. Derived facts follow from the others, and are left out."""
    state = State(task)
    ground = task.ground_all(plan.steps)
    steps: list[TracedStep] = []
    for index in plan.order or range(len(ground)):
        step = ground[index]
        if step is None or (changes := advance(state, step)) is None:
            return Trace(tuple(steps), index + 1)
        steps.append(TracedStep(index + 1, plan.steps[index], changes))
    return Trace(tuple(steps))


def advance(state: State, step: GroundStep) -> StateChanges | None:
    """Apply one step. None if it cannot run."""
    _, deletes, adds, rest = step
    outer, _, effects = rest or ({}, (), ())
    facts = deletes + adds
    fluents = []
    for effect, binding in reached_effects(state, effects, outer):
        if isinstance(effect, Change):
            facts.append(effect.atom.ground(binding))
        elif isinstance(effect, Update):
            fluents.append(effect.fluent.ground(binding))
    truths = {fact: state.fact(fact) for fact in facts}
    values = {fluent: _value(state, fluent) for fluent in fluents}
    if run(state, [step]) is not None:
        return None
    became: dict[int, list[Fact]] = {TRUE: [], FALSE: [], UNKNOWN: []}
    for fact, before in truths.items():
        if (after := state.fact(fact)) != before:
            became[after].append(fact)
    moved = {}
    for fluent, old in values.items():
        if (new := _value(state, fluent)) != old:
            moved[fluent] = (old, new)
    return StateChanges(
        tuple(became[TRUE]), tuple(became[FALSE]), tuple(became[UNKNOWN]), moved
    )


def reached_effects(
    state: State, effects: Sequence[Effect], binding: Binding
) -> Iterator[tuple[Change | Update | When, Binding]]:
    """Each effect that may take place in this state, and each `when` on the way."""
    for effect in effects:
        if isinstance(effect, ForEach):
            for inner in state.bindings(effect.variables, binding):
                yield from reached_effects(state, effect.effects, inner)
            continue
        yield effect, binding
        if isinstance(effect, When) and state.truth(effect.condition, binding) != FALSE:
            yield from reached_effects(state, effect.effects, binding)


def _value(state: State, fluent: Fact) -> float | None:
    if fluent in state.unknown or fluent not in state.values:
        return None
    return plain(state.values[fluent])


def _value_text(value: float | None) -> str:
    if value is None:
        return "no value"
    return number_text(value)
