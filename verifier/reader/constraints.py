"""Reading PDDL3: trajectory constraints, and the preferences among them or in a condition."""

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
    """Each list under any `and` and `forall`, with the variables in scope and those bound on the way."""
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
    """A predicate may be called `preference` too, but has no list among its arguments."""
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
    """A condition without its preferences, which are added to `soft`. None if nothing else is there."""
    node = formulas.source.list_at(parent, index, "a condition")
    if is_preference(node):
        name = preference_name(formulas, node)
        soft.append(
            Preference(name, bound, formulas.condition(node, len(node) - 1, variables))
        )
        return None
    if node.head == "forall":
        more, inner = formulas.quantified(node, variables)
        if (body := hard_part(formulas, node, 2, inner, soft, bound + more)) is None:
            return None
        formulas.scope.require(":universal-preconditions", node)
        return Forall(more, body)
    if node.head != "and":
        return formulas.condition(parent, index, variables)
    parts = [
        hard_part(formulas, node, i, variables, soft, bound)
        for i in range(1, len(node))
    ]
    hard = tuple(part for part in parts if part is not None)
    if len(hard) == len(parts) or len(hard) > 1:
        return And(hard)
    return hard[0] if hard else None


def read_constraints(
    formulas: Formulas, section: Node
) -> tuple[tuple[Constraint, ...], tuple[Preference[Trajectory], ...]]:
    """The hard constraints and the preferences. Published problems often list several without an `and`."""
    formulas.scope.require(":constraints", section)
    hard, soft = [], []
    for index in range(1, len(section)):
        for node, variables, bound in members(
            formulas, section, index, {}, "a constraint"
        ):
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
    operator, first = ("at end", 2) if node[:2] == ["at", "end"] else (node.head, 1)
    if operator not in OPERATORS:
        fix = did_you_mean(operator, OPERATORS, "operators")
        raise source.expected("a constraint such as '(always ...)'", node, 0, fix)
    times, conditions = OPERATORS[operator]
    middle, last = first + times, first + times + conditions
    source.end_at(node, last, "join several with (and ...)")
    for item in node[middle:]:
        if (
            isinstance(item, Node)
            and item.head in OPERATORS
            and isinstance(item[-1], Node)
        ):
            raise unsupported(source, "constraints inside one another", item)
    return Constraint(
        operator,
        tuple(formulas.number(node, index) for index in range(first, middle)),
        tuple(
            formulas.condition(node, index, variables) for index in range(middle, last)
        ),
        bound,
    )
