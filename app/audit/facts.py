"""Hold a stated problem's facts to the measurements, and to the predicates' types."""

from collections.abc import Iterator
from math import isclose

from planproof.domains import Pack
from planproof.llm.task import Task
from planproof.verifier import Fact, Finding, Problem
from planproof.verifier.pddl.conditions import form, number_text


def fact_faults(task: Task, stated: Problem, truth: Problem) -> Iterator[Finding]:
    """An unknown fact contradicts nothing.

    Facts about an invented object go when the object does.
    """
    pack, source = task.pack, task.facts
    real = {*pack.domain.constants, *truth.objects}
    declared = {*pack.domain.constants, *stated.objects}
    for fact in sorted((stated.init ^ truth.init) - truth.unknown):
        if fact[0] in pack.domain.derived or not real.issuperset(fact[1:]):
            continue
        text = form(*fact)
        if fact in stated.init:
            message = f"{pack.say_fact(fact, holds=False)}: {text} is {source} as false"
            yield Finding(
                "wrong-fact", message, fix=f"remove {text}", details=_about(fact)
            )
        # What a picture does not show is told to the model, once it lists the object.
        elif pack.predicates[fact[0]].visible or declared.issuperset(fact[1:]):
            message = (
                f"{pack.say_fact(fact)}: {text} is {source} as true,"
                " and the problem leaves it out"
            )
            yield Finding(
                "missing-fact", message, fix=f"add {text}", details=_about(fact)
            )


def value_faults(task: Task, stated: Problem, truth: Problem) -> Iterator[Finding]:
    """A value may depend on the goal.

    The model was told it before there was one, so either is right.
    """
    for fluent, value in sorted(stated.values.items()):
        if fluent in truth.unknown or fluent not in truth.values:
            continue
        actual = truth.values[fluent]
        told = task.problem.values.get(fluent, actual)
        if not isclose(value, actual) and not isclose(value, told):
            text = form(*fluent)
            number = number_text(actual)
            yield Finding(
                "wrong-value",
                f"{task.pack.say_fact(fluent)} is {number}: {text} is not {value:g}",
                fix=f"set {text} to {number}",
                details={**_about(fluent), "value": actual},
            )


def ill_typed_facts(pack: Pack, stated: Problem) -> Iterator[Finding]:
    types = {**pack.domain.constants, **stated.objects}
    for fact in sorted(stated.init):
        if reason := type_fault(pack, fact, types):
            text = form(*fact)
            message = f"{text} is ill-typed: {reason}"
            yield Finding(
                "ill-typed-fact", message, fix=f"remove {text}", details=_about(fact)
            )


def type_fault(pack: Pack, fact: Fact, types: dict[str, str]) -> str | None:
    """Variables and undeclared names are passed over."""
    parameters = pack.domain.predicates[fact[0]].parameters
    for name, parameter in zip(fact[1:], parameters, strict=True):
        if name in types and not pack.domain.fits(types[name], parameter):
            return f"{name} is of the type {types[name]}, not {parameter.type}"
    return None


def _about(fact: Fact) -> dict[str, object]:
    return {"fact": form(*fact), "objects": list(fact[1:])}
