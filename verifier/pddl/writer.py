"""Problems and plans as ordinary PDDL. The same data always gives the same text."""

from collections.abc import Iterable
from itertools import groupby

from .conditions import Condition, Exists, Forall, children, form, number_text
from .problem import Problem, Step

_WIDTH = 100


def write_plan(steps: Iterable[Step]) -> str:
    return "".join(f"{step}\n" for step in steps)


def write_problem(problem: Problem) -> str:
    """PDDL cannot say that a fact is unknown, so those are listed as comments and read back as false."""
    # Untyped objects come last: a name takes the next type that follows it.
    by_type = sorted(problem.objects.items(), key=lambda item: (item[1] == "object", item[1], item[0]))
    objects = [
        " ".join(name for name, _ in group) + ("" if type_name == "object" else f" - {type_name}")
        for type_name, group in groupby(by_type, key=lambda item: item[1])
    ]
    init = [f"; unknown: {form(*fact)}" for fact in sorted(problem.unknown)]
    init += [form(*fact) for fact in sorted(problem.init - problem.unknown)]
    init += [
        form("=", form(*fluent), number_text(value))
        for fluent, value in sorted(problem.values.items())
        if fluent not in problem.unknown
    ]
    sections = [
        form(":domain", problem.domain_name),
        _section(":objects", objects),
        _section(":init", init),
        _section(":goal", [_indented(problem.goal, 4)]),
    ]
    if problem.metric:
        sections.append(str(problem.metric))
    return f"(define (problem {problem.name})\n  " + "\n  ".join(sections) + ")\n"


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
    return f"({head}" + "".join([margin + _indented(part, indent + 2) for part, _ in parts]) + ")"
