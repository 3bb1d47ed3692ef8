"""Reading durative actions and timed initial literals."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from planproof.verifier.finding import InputError
from planproof.verifier.pddl.conditions import (
    And,
    Compare,
    Condition,
    Forall,
    Parameter,
)
from planproof.verifier.pddl.constraints import Preference
from planproof.verifier.pddl.durative import (
    DURATION,
    DURING,
    END,
    MOMENTS,
    START,
    Bound,
    Delayed,
    DurativeAction,
    Phases,
    TimedLiteral,
)
from planproof.verifier.pddl.effects import Change, Effect, ForEach, Update, When
from planproof.verifier.reader.constraints import (
    hard_part,
    is_preference,
    members,
    preference_name,
)
from planproof.verifier.reader.continuous import mentions_elapsed, read_continuous
from planproof.verifier.reader.formulas import Formulas
from planproof.verifier.reader.outline import unsupported
from planproof.verifier.reader.scope import Variables
from planproof.verifier.reader.syntax import Node, Part


class _Effects(NamedTuple):
    start: tuple[Effect, ...] = ()
    end: tuple[Effect, ...] = ()
    delayed: tuple[Delayed, ...] = ()
    continuous: tuple[Effect, ...] = ()


def read_durative_action(
    outer: Formulas,
    section: Node,
    name: str,
    parameters: tuple[Parameter, ...],
    parts: Mapping[str, int],
) -> DurativeAction:
    """`parts` gives the index of what follows each keyword."""
    formulas = Formulas(outer.scope, {DURATION.function: DURATION})
    source = formulas.source
    formulas.scope.require(":durative-actions", section)
    if ":duration" not in parts:
        fix = "add one such as ':duration (= ?duration 1)'"
        message = f"'{name}' has no ':duration'"
        source.report(source.error("missing-section", message, section, 1, fix))
    variables = {parameter.name: parameter for parameter in parameters}
    if DURATION.function in variables:
        message = "'?duration' is the step's duration, so it cannot be a parameter"
        index = parts[":parameters"]
        raise source.error("duplicate-variable", message, section, index, "rename it")
    duration: tuple[Bound, ...] = ()
    if at := parts.get(":duration"):
        try:
            duration = tuple(_bounds(formulas, section, at, variables, START))
        except InputError as error:
            source.report(formulas.advised(section, at, "expression") or error)
    soft: list[Preference[Phases]] = []
    condition = Phases()
    if at := parts.get(":condition"):
        condition = _phases(formulas, section, at, variables, soft)
    effects = _Effects()
    if at := parts.get(":effect"):
        effects = _effects(formulas, section, at, variables)
    start, end, delayed, continuous = effects
    return DurativeAction(
        name,
        parameters,
        duration,
        condition,
        start,
        end,
        delayed,
        tuple(soft),
        continuous,
    )


def read_timed_literals(
    formulas: Formulas, nodes: list[Node]
) -> tuple[TimedLiteral, ...]:
    found: dict[object, TimedLiteral] = {}
    for node in nodes:
        with Part(formulas.source):
            literal = _timed_literal(formulas, node)
            time, effect = literal
            target = effect.atom if isinstance(effect, Change) else effect.fluent
            first = found.setdefault((time, target), literal)
            if first != literal:
                message = f"this contradicts {first}"
                raise formulas.source.error("conflicting-init", message, node)
    return tuple(found.values())


def _timed_literal(formulas: Formulas, node: Node) -> TimedLiteral:
    source = formulas.source
    formulas.scope.require(":timed-initial-literals", node)
    time = formulas.number(node, 1)
    if time < 0:
        raise source.expected("a time of 0 or more", node, 1)
    literal = source.list_at(node, 2, "a fact")
    if literal.head == "=":
        source.end_at(literal, 3)
        fluent = formulas.fluent(literal, 1, {})
        return TimedLiteral(time, Update("assign", fluent, formulas.number(literal, 2)))
    negated = literal.head == "not"
    if negated:
        source.end_at(literal, 2)
        literal = source.list_at(literal, 1, "a fact")
    atom = formulas.basic_atom(literal, {}, "a fact")
    return TimedLiteral(time, Change(atom, not negated))


def _moment(node: Node) -> str | None:
    """`at` is a common predicate too, but then has no list among its arguments."""
    if len(node) > 2 and isinstance(node[1], str) and isinstance(node[2], Node):
        moment = f"{node.head} {node[1]}"
        if moment in MOMENTS:
            return moment
    return None


def _bounds(
    formulas: Formulas, parent: Node, index: int, variables: Variables, moment: str
) -> Iterator[Bound]:
    source = formulas.source
    wanted = "a constraint such as '(= ?duration 2)'"
    if index < len(parent) and str(parent[index])[0].isdigit():
        raise source.expected(
            wanted, parent, index, f"write (= ?duration {parent[index]})"
        )
    node = source.list_at(parent, index, wanted)
    if not node or node.head == "and":
        for position in range(1, len(node)):
            yield from _bounds(formulas, node, position, variables, moment)
        return
    source.end_at(node, 3)
    if (inner := _moment(node)) and inner != DURING:
        yield from _bounds(formulas, node, 2, variables, inner)
    elif node.head in ("=", "<=", ">=", "<", ">") and node[1:2] == [DURATION.function]:
        if node.head != "=":
            formulas.scope.require(":duration-inequalities", node)
        limit = formulas.expression(node, 2, variables)
        comparison = Compare(node.head, DURATION, limit)
        source.mark(comparison, parent, index)
        yield Bound(moment, comparison)
    else:
        raise source.expected(wanted, parent, index)


def _phases(
    formulas: Formulas,
    parent: Node,
    index: int,
    variables: Variables,
    soft: list[Preference[Phases]] | None,
) -> Phases:
    """Preferences are added to `soft`, where there may be any."""
    source = formulas.source
    found: dict[str, list[Condition]] = {moment: [] for moment in MOMENTS}
    timed = members(formulas, parent, index, variables, "a timed condition")
    for node, inner, bound in timed:
        if soft is not None and is_preference(node):
            name = preference_name(formulas, node)
            body = _phases(formulas, node, len(node) - 1, inner, None)
            soft.append(Preference(name, bound, body))
            continue
        if not (moment := _moment(node)):
            wanted = "'at start', 'over all' or 'at end'"
            fix = "say when it must hold, as in (at start ...)"
            source.report(source.expected(wanted, node, 0, fix))
            continue
        source.end_at(node, 3, "join several with (and ...)")
        part: Condition | None
        if soft is None:
            part = formulas.condition(node, 2, inner)
        else:
            untimed: list[Preference[Condition]] = []
            part = hard_part(formulas, node, 2, inner, untimed, bound)
            for each in untimed:
                body = _only_at(moment, each.body)
                soft.append(Preference(each.name, each.variables, body))
        if part is not None:
            for variable in reversed(bound):
                part = Forall((variable,), part)
            found[moment].append(part)
    return Phases(*map(_conjunction, found.values()))


def _only_at(moment: str, condition: Condition) -> Phases:
    conditions: dict[str, Condition] = dict.fromkeys(MOMENTS, And())
    conditions[moment] = condition
    return Phases(*conditions.values())


def _conjunction(parts: list[Condition]) -> Condition:
    if len(parts) == 1:
        return parts[0]
    return And(tuple(parts))


def _effects(
    formulas: Formulas, parent: Node, index: int, variables: Variables
) -> _Effects:
    source = formulas.source
    node = source.list_at(parent, index, "a timed effect")
    if not node or node.head == "and":
        parts = [_effects(formulas, node, i, variables) for i in range(1, len(node))]
        return _joined(parts)
    if node.head == "forall":
        formulas.scope.require(":conditional-effects", node)
        bound, inner = formulas.quantified(node, variables)
        return _for_each(bound, _effects(formulas, node, 2, inner))
    if node.head == "when":
        return _conditional(formulas, node, variables)
    moment = _moment(node)
    if moment in (START, END):
        source.end_at(node, 3, "join several with (and ...)")
        effects = formulas.effects(node, 2, variables)
        if moment == START:
            return _Effects(start=effects)
        return _Effects(end=effects)
    if not moment and mentions_elapsed(node):
        formulas.scope.require(":continuous-effects", node)
        return _Effects(continuous=read_continuous(formulas, parent, index, variables))
    # What is unsupported, such as a probabilistic effect, is better named than called
    # untimed.
    if moment:
        formulas.effects(node, 2, variables)
    else:
        formulas.effects(parent, index, variables)
    fix = "say when it happens, as in (at end ...)"
    source.report(source.expected("'at start' or 'at end'", node, 0, fix))
    return _Effects()


def _joined(parts: list[_Effects]) -> _Effects:
    return _Effects(*[sum(kind, ()) for kind in zip(*parts, strict=True)])


def _for_each(bound: tuple[Parameter, ...], effects: _Effects) -> _Effects:
    def quantified(inner: tuple[Effect, ...]) -> tuple[Effect, ...]:
        return (ForEach(bound, inner),) if inner else ()

    start, end, delayed, continuous = effects
    later = [each._replace(variables=bound + each.variables) for each in delayed]
    return _Effects(
        quantified(start), quantified(end), tuple(later), quantified(continuous)
    )


def _conditional(formulas: Formulas, node: Node, variables: Variables) -> _Effects:
    source = formulas.source
    formulas.scope.require(":conditional-effects", node)
    source.end_at(node, 3, "join several with (and ...)")
    condition = _phases(formulas, node, 1, variables, None)
    start, end, delayed, continuous = _effects(formulas, node, 2, variables)
    if delayed:
        raise unsupported(source, "nested conditional effects that span a step", node)
    if (start or continuous) and condition != Phases(start=condition.start):
        what = "an effect at the start" if start else "a continuous effect"
        message = f"{what} cannot depend on what holds later"
        raise source.error("syntax", message, node, 1)
    if start:
        start = (When(condition.start, start),)
    if continuous:
        continuous = (When(condition.start, continuous),)
    effects = _Effects(start, continuous=continuous)
    if not end:
        return effects
    if condition == Phases(end=condition.end):
        return effects._replace(end=(When(condition.end, end),))
    return effects._replace(delayed=(Delayed((), condition, end),))
