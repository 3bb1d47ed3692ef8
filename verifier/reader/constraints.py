"""Reading PDDL3: trajectory constraints, and preferences there or in a condition."""

from collections.abc import Iterator

from planproof.verifier.finding import did_you_mean
from planproof.verifier.pddl.conditions import And, Condition, Forall, Parameter
from planproof.verifier.pddl.constraints import (
    OPERATORS,
    Constraint,
    Preference,
    Trajectory,
)
from planproof.verifier.reader.formulas import Formulas
from planproof.verifier.reader.outline import unsupported
from planproof.verifier.reader.scope import Variables
from planproof.verifier.reader.syntax import Node

Bound = tuple[Parameter, ...]


def members(
    formulas: Formulas,
    parent: Node,
    index: int,
    variables: Variables,
    what: str,
    bound: Bound = (),
) -> Iterator[tuple[Node, Variables, Bound]]:
    """Each list under any `and` and `forall`.

    With it come the variables in scope, and those bound on the way.
    """
    node = formulas.source.list_at(parent, index, what)
    if not node or node.head == "and":
        for position in range(1, len(node)):
            yield from members(formulas, node, position, variables, what, bound)
    elif node.head == "forall":
        more, inner = formulas.quantified(node, variables)
        yield from members(formulas, node, 2, inner, what, bound + more)
    else:
        yield node, variables, bound


def is_preference(node: Node) -> bool:
    """A predicate may be called `preference` too, but has no list as an argument."""
    return node.head == "preference" and isinstance(node[-1], Node)


def preference_name(formulas: Formulas, node: Node) -> str | None:
    """The body is then the last item."""
    formulas.scope.require(":preferences", node)
    if isinstance(node[1], Node):
        formulas.source.end_at(node, 2, "join several with (and ...)")
        return None
    formulas.source.end_at(node, 3, "join several with (and ...)")
    return formulas.source.name_at(node, 1, "the preference's name")


def hard_part(
    formulas: Formulas,
    parent: Node,
    index: int,
    variables: Variables,
    soft: list[Preference[Condition]],
    bound: Bound = (),
) -> Condition | None:
    """A condition without its preferences, which are added to `soft`.

    None if nothing else is there.
    """
    node = formulas.source.list_at(parent, index, "a condition")
    if is_preference(node):
        name = preference_name(formulas, node)
        preferred = formulas.condition(node, len(node) - 1, variables)
        soft.append(Preference(name, bound, preferred))
        return None
    if node.head == "forall":
        more, inner = formulas.quantified(node, variables)
        if (body := hard_part(formulas, node, 2, inner, soft, bound + more)) is None:
            return None
        formulas.scope.require(":universal-preconditions", node)
        return Forall(more, body)
    if node.head != "and":
        return formulas.condition(parent, index, variables)
    hard = []
    for position in range(1, len(node)):
        part = hard_part(formulas, node, position, variables, soft, bound)
        if part is not None:
            hard.append(part)
    if len(hard) == len(node) - 1 or len(hard) > 1:
        return And(tuple(hard))
    if hard:
        return hard[0]
    return None


def read_constraints(
    formulas: Formulas, section: Node
) -> tuple[tuple[Constraint, ...], tuple[Preference[Trajectory], ...]]:
    """The hard constraints and the preferences.

    Published problems often list several without an `and`.
    """
    formulas.scope.require(":constraints", section)
    hard = []
    soft = []
    for index in range(1, len(section)):
        found = members(formulas, section, index, {}, "a constraint")
        for node, variables, bound in found:
            if is_preference(node):
                name = preference_name(formulas, node)
                parts = members(
                    formulas, node, len(node) - 1, variables, "a constraint"
                )
                body = Trajectory(tuple(_constraint(formulas, *part) for part in parts))
                soft.append(Preference(name, bound, body))
            else:
                hard.append(_constraint(formulas, node, variables, bound))
    return tuple(hard), tuple(soft)


def _constraint(
    formulas: Formulas, node: Node, variables: Variables, bound: Bound
) -> Constraint:
    source = formulas.source
    operator = node.head
    first = 1
    if node[:2] == ["at", "end"]:
        operator = "at end"
        first = 2
    if operator not in OPERATORS:
        fix = did_you_mean(operator, OPERATORS, "operators")
        raise source.expected("a constraint such as '(always ...)'", node, 0, fix)
    times, conditions = OPERATORS[operator]
    middle = first + times
    last = middle + conditions
    source.end_at(node, last, "join several with (and ...)")
    for item in node[middle:]:
        if (
            isinstance(item, Node)
            and item.head in OPERATORS
            and isinstance(item[-1], Node)
        ):
            raise unsupported(source, "constraints inside one another", item)
    numbers = [formulas.number(node, index) for index in range(first, middle)]
    parts = [
        formulas.condition(node, index, variables) for index in range(middle, last)
    ]
    return Constraint(operator, tuple(numbers), tuple(parts), bound)
