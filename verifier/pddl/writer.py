"""Domains, problems and plans as ordinary PDDL. The same data always gives the same text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from planproof.verifier.pddl.conditions import (
    Condition,
    Exists,
    Forall,
    children,
    form,
    number_text,
    quantified,
)
from planproof.verifier.pddl.problem import Problem, Step

if TYPE_CHECKING:
    from planproof.verifier.pddl.domain import Domain
    from planproof.verifier.pddl.durative import DurativeAction

_WIDTH = 100


def write_plan(steps: Iterable[Step]) -> str:
    return "".join(f"{step}\n" for step in steps)


def write_problem(problem: Problem) -> str:
    """PDDL cannot say that a fact is unknown, so those are listed as comments and read back as false."""
    init = [f"; unknown: {form(*fact)}" for fact in sorted(problem.unknown)]
    init += [form(*fact) for fact in sorted(problem.init - problem.unknown)]
    init += [
        form("=", form(*fluent), number_text(value))
        for fluent, value in sorted(problem.values.items())
        if fluent not in problem.unknown
    ]
    init += map(str, problem.timed_literals)
    sections = [
        form(":domain", problem.domain_name),
        _section(":objects", _typed(problem.objects.items())),
        _section(":init", init),
        _section(":goal", [_with_preferences(problem.goal, problem.soft_goals)]),
        *_constraints(problem),
    ]
    if problem.metric:
        sections.append(str(problem.metric))
    return f"(define (problem {problem.name})\n  " + "\n  ".join(sections) + ")\n"


def write_domain(domain: Domain) -> str:
    """Reading the text gives an equal domain. The requirements are those that were declared."""
    typed = len(domain.types) > 1
    parents = [
        (name, parent) for name, above in domain.types.items() for parent in above
    ]
    declarations = {
        ":requirements": [" ".join(sorted(domain.requirements))]
        if domain.requirements
        else [],
        ":types": [f"{name} - {parent}" for name, parent in parents],
        ":constants": _typed(domain.constants.items()),
        ":predicates": list(map(str, domain.predicates.values())),
        ":functions": list(map(str, domain.functions.values())),
    }
    sections = [
        _section(keyword, lines) for keyword, lines in declarations.items() if lines
    ]
    sections += _constraints(domain)
    for name, rules in domain.derived.items():
        sections += [
            _section(f":derived {form(name, *r.parameters)}", [_indented(r.body, 4)])
            for r in rules
        ]
    for action in domain.actions.values():
        lines = [
            f":parameters {form(*action.parameters)}",
            f":precondition {_with_preferences(action.precondition, action.preferences)}",
            f":effect {_conjunction(action.effects)}",
        ]
        sections.append(_section(f":action {action.name}", lines))
    sections += map(_durative_action, domain.durative_actions.values())
    text = (
        f"(define (domain {domain.name})"
        + "".join(f"\n  {section}" for section in sections)
        + ")\n"
    )
    # Without types, saying that a variable is an object would call for the requirement :typing.
    return text if typed else text.replace(" - object", "")


def _durative_action(action: DurativeAction) -> str:
    timed = {"at start": action.start_effects, "at end": action.end_effects}
    effects = [
        form(moment, effect) for moment, some in timed.items() for effect in some
    ]
    for variables, condition, some in action.delayed:
        effects.append(
            quantified(
                variables, form("when", condition, form("at end", form("and", *some)))
            )
        )
    lines = [
        f":parameters {form(*action.parameters)}",
        f":duration {action.duration[0] if len(action.duration) == 1 else form('and', *action.duration)}",
        f":condition {_conjunction([*action.condition.parts, *action.preferences])}",
        f":effect {_conjunction(effects)}",
    ]
    return _section(f":durative-action {action.name}", lines)


def _typed(names: Iterable[tuple[str, str]]) -> list[str]:
    # Untyped objects come last: a name takes the next type that follows it.
    by_type = sorted(names, key=lambda item: (item[1] == "object", item[1], item[0]))
    return [
        " ".join(name for name, _ in group)
        + ("" if type_name == "object" else f" - {type_name}")
        for type_name, group in groupby(by_type, key=lambda item: item[1])
    ]


def _constraints(owner: Domain | Problem) -> list[str]:
    parts = [*owner.constraints, *owner.preferences]
    return [_section(":constraints", [_conjunction(parts)])] if parts else []


def _with_preferences(condition: Condition, preferences: Sequence[object]) -> str:
    return (
        _conjunction([_indented(condition, 6), *preferences])
        if preferences
        else _indented(condition, 4)
    )


def _conjunction(parts: Sequence[object]) -> str:
    text = form("and", *parts)
    return (
        text
        if len(text) <= _WIDTH - 20
        else "(and" + "".join(f"\n      {part}" for part in parts) + ")"
    )


def _section(keyword: str, lines: list[str]) -> str:
    close = "\n  )" if lines and lines[-1].startswith(";") else ")"
    return f"({keyword}" + "".join(f"\n    {line}" for line in lines) + close


def _indented(condition: Condition, indent: int) -> str:
    text = str(condition)
    parts = children(condition)
    if not parts or indent + len(text) <= _WIDTH:
        return text
    head = type(condition).__name__.lower()
    if isinstance(condition, Exists | Forall):
        head += " " + form(*condition.variables)
    margin = "\n" + " " * (indent + 2)
    return (
        f"({head}"
        + "".join([margin + _indented(part, indent + 2) for part, _ in parts])
        + ")"
    )
