"""Domains, problems and plans as ordinary PDDL.

The same data always gives the same text.
"""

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
from planproof.verifier.pddl.effects import Effect, ForEach, When
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Problem, Step

if TYPE_CHECKING:
    from planproof.verifier.pddl.domain import Action, Domain
    from planproof.verifier.pddl.durative import DurativeAction

_WIDTH = 100


def write_plan(steps: Iterable[Step]) -> str:
    return "".join(f"{step}\n" for step in steps)


def plan_lines(plan: Plan) -> list[str]:
    """One line a step, with its time and duration if it has them."""
    lines = []
    for index, step in enumerate(plan.steps):
        time = plan.times[index] if plan.times else None
        duration = plan.durations[index] if plan.durations else None
        line = plan.garbled.get(index, str(step))
        if time is not None:
            line = f"{number_text(float(time))}: {line}"
        # The digits say how closely a duration is meant.
        if duration is not None and plan.rounding and plan.rounding[index] * 200 == 1:
            line += f" [{float(duration):.2f}]"
        elif duration is not None:
            line += f" [{number_text(float(duration))}]"
        lines.append(line)
    if plan.end is not None:
        lines.append(f"{number_text(float(plan.end))}: @PlanEND")
    return lines


def write_problem(problem: Problem) -> str:
    """Unknown facts are listed as comments, and read back as false.

    PDDL cannot say that a fact is unknown.
    """
    init = [f"; unknown: {form(*fact)}" for fact in sorted(problem.unknown)]
    init += [form(*fact) for fact in sorted(problem.init - problem.unknown)]
    for fluent, value in sorted(problem.values.items()):
        if fluent not in problem.unknown:
            init.append(form("=", form(*fluent), number_text(value)))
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
    return _definition("problem", problem.name, sections)


def write_domain(domain: Domain) -> str:
    """Reading the text gives an equal domain.

    The requirements are those that were declared.
    """
    sections = _declarations(domain) + _constraints(domain)
    for name, rules in domain.derived.items():
        for parameters, body in rules:
            head = form(name, *parameters)
            sections.append(_section(f":derived {head}", [_indented(body, 4)]))
    sections += map(_action, domain.actions.values())
    sections += map(_durative_action, domain.durative_actions.values())
    sections += [_action(each, ":process") for each in domain.processes.values()]
    sections += [_action(each, ":event") for each in domain.events.values()]
    text = _definition("domain", domain.name, sections)
    if len(domain.types) > 1:
        return text
    # Without types, saying that a variable is an object would call for the requirement
    # :typing.
    return text.replace(" - object", "")


def _definition(kind: str, name: str, sections: list[str]) -> str:
    return f"(define ({kind} {name}){_on_own_lines(sections, 2)})\n"


def _declarations(domain: Domain) -> list[str]:
    requirements = []
    if domain.requirements:
        requirements.append(" ".join(sorted(domain.requirements)))
    types = []
    for name, parents in domain.types.items():
        for parent in parents:
            types.append(f"{name} - {parent}")
    declarations = {
        ":requirements": requirements,
        ":types": types,
        ":constants": _typed(domain.constants.items()),
        ":predicates": list(map(str, domain.predicates.values())),
        ":functions": list(map(str, domain.functions.values())),
    }
    return [_section(key, lines) for key, lines in declarations.items() if lines]


def _action(action: Action, keyword: str = ":action") -> str:
    lines = [
        f":parameters {form(*action.parameters)}",
        f":precondition {_with_preferences(action.precondition, action.preferences)}",
        f":effect {_conjunction(action.effects)}",
    ]
    return _section(f"{keyword} {action.name}", lines)


def _durative_action(action: DurativeAction) -> str:
    effects = [form("at start", effect) for effect in action.start_effects]
    effects += [form("at end", effect) for effect in action.end_effects]
    effects += map(_continuous, action.continuous)
    for variables, condition, delayed in action.delayed:
        at_end = form("at end", form("and", *delayed))
        effects.append(quantified(variables, form("when", condition, at_end)))
    duration = form("and", *action.duration)
    if len(action.duration) == 1:
        duration = str(action.duration[0])
    lines = [
        f":parameters {form(*action.parameters)}",
        f":duration {duration}",
        f":condition {_conjunction([*action.condition.parts, *action.preferences])}",
        f":effect {_conjunction(effects)}",
    ]
    return _section(f":durative-action {action.name}", lines)


def _continuous(effect: Effect) -> str:
    if not isinstance(effect, When | ForEach):
        return str(effect)
    inner = form("and", *map(_continuous, effect.effects))
    if isinstance(effect, When):
        return form("when", form("at start", effect.condition), inner)
    return form("forall", form(*effect.variables), inner)


def _typed(names: Iterable[tuple[str, str]]) -> list[str]:
    # Untyped objects come last: a name takes the next type that follows it.
    by_type = sorted(names, key=lambda item: (item[1] == "object", item[1], item[0]))
    lines = []
    for type_name, group in groupby(by_type, key=lambda item: item[1]):
        line = " ".join(name for name, _ in group)
        if type_name != "object":
            line += f" - {type_name}"
        lines.append(line)
    return lines


def _constraints(owner: Domain | Problem) -> list[str]:
    parts = [*owner.constraints, *owner.preferences]
    if not parts:
        return []
    return [_section(":constraints", [_conjunction(parts)])]


def _with_preferences(condition: Condition, preferences: Sequence[object]) -> str:
    if not preferences:
        return _indented(condition, 4)
    return _conjunction([_indented(condition, 6), *preferences])


def _conjunction(parts: Sequence[object]) -> str:
    text = form("and", *parts)
    if len(text) <= _WIDTH - 20:
        return text
    return f"(and{_on_own_lines(parts, 6)})"


def _section(keyword: str, lines: list[str]) -> str:
    body = _on_own_lines(lines, 4)
    if lines and lines[-1].startswith(";"):
        # A comment would swallow the closing parenthesis.
        body += "\n  "
    return f"({keyword}{body})"


def _indented(condition: Condition, indent: int) -> str:
    text = str(condition)
    parts = children(condition)
    if not parts or indent + len(text) <= _WIDTH:
        return text
    head = type(condition).__name__.lower()
    if isinstance(condition, Exists | Forall):
        head += " " + form(*condition.variables)
    lines = [_indented(part, indent + 2) for part, _ in parts]
    return f"({head}{_on_own_lines(lines, indent + 2)})"


def _on_own_lines(parts: Iterable[object], indent: int) -> str:
    margin = " " * indent
    return "".join(f"\n{margin}{part}" for part in parts)
