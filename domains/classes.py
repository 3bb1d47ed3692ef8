"""Who a goal is about.

A goal over a class also holds once the class has vanished, so the loop counts.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from planproof.domains.english.read_back.conditions import ConditionPhraser
from planproof.domains.english.read_back.quantifiers import (
    Description,
    condition_of,
    describe,
    first_variable,
    split_universal,
)
from planproof.domains.pack import Pack
from planproof.verifier import Condition, Exists, Forall, Parameter, Problem
from planproof.verifier.pddl.conditions import (
    Signed,
    children,
    free_variables,
    leaves,
)
from planproof.verifier.semantics.state import TRUE, State
from planproof.verifier.semantics.task import PlanningTask


@dataclass(frozen=True)
class GoalClass:
    description: str
    """`red can`. The same at every look, so it can be a key."""
    members: frozenset[str]
    """The objects that are known to belong."""
    required: bool = True
    """Whether the task cannot be complete while this class is empty.

    Of the alternatives in one universal (`red cubes and balls`, `fruit`), one with no
    members is not required as long as another has some.
    """


def goal_classes(pack: Pack, problem: Problem) -> tuple[GoalClass, ...]:
    """Each class that the problem's goal speaks for as a whole, one for each
    alternative.
    """
    state = State(PlanningTask(pack.domain, problem))
    found: dict[str, GoalClass] = {}
    for variable, guard, options in _universals(pack, problem.goal, True):
        # What a plan can change does not define a class: its members would leave it by
        # design.
        lasting = [
            p
            for p in guard
            if free_variables(p[0]) == {variable.name} and pack.domain.is_static(p[0])
        ]
        alternatives = describe(pack, variable.name, lasting)
        forbids = not any(sign for option in options for _, sign in leaves(*option))
        if forbids and not any(
            alternative.has_attributes for alternative in alternatives
        ):
            continue  # "Nothing is in the tray" needs nothing to exist.
        members = [_members(each, variable, state) for each in alternatives]
        for alternative, names in zip(alternatives, members, strict=True):
            description = ConditionPhraser(pack).noun_phrase(variable, [alternative])
            required = (
                bool(names)
                or not any(members)
                or (description in found and found[description].required)
            )
            found[description] = GoalClass(description, names, required)
    return tuple(found.values())


def _members(
    alternative: Description, variable: Parameter, state: State
) -> frozenset[str]:
    condition = condition_of(alternative.parts)
    return frozenset(
        name
        for name in state.task.members(variable.types)
        if state.truth(condition, {variable.name: name}) == TRUE
    )


def _universals(
    pack: Pack, condition: Condition, positive: bool
) -> Iterator[tuple[Parameter, list[Signed], list[Signed]]]:
    parts = children(condition, positive)
    if (
        isinstance(condition, Exists | Forall)
        and condition.variables
        and isinstance(condition, Forall) == positive
    ):
        variable, body = first_variable(
            condition.variables, condition.body, type(condition)
        )
        guard, parts = split_universal(pack, variable, body, positive)
        yield variable, guard, parts
    for part, sign in parts:
        yield from _universals(pack, part, sign)
