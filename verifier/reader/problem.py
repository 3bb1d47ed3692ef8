"""Reading a problem, or a single condition."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from planproof.verifier.finding import InputError
from planproof.verifier.frozen import replace
from planproof.verifier.pddl.conditions import And, Condition, Fact, form, number_text
from planproof.verifier.pddl.domain import Domain, Signature
from planproof.verifier.pddl.problem import Metric, Problem
from planproof.verifier.reader import outline
from planproof.verifier.reader.bulk import Bulk
from planproof.verifier.reader.formulas import Formulas
from planproof.verifier.reader.scope import Scope
from planproof.verifier.reader.syntax import Node, Part, Source

if TYPE_CHECKING:
    from planproof.verifier.pddl.durative import TimedLiteral

SECTIONS = (
    ":domain",
    ":requirements",
    ":objects",
    ":init",
    ":goal",
    ":constraints",
    ":metric",
    ":length",
)


def read_problem(text: str, domain: Domain, source: str = "<problem>") -> Problem:
    """Read a PDDL problem for the domain, or raise `InputError`.

    `source` names the text in findings.
    """
    if problem := _read_in_bulk(Source(text, source), domain):
        return problem
    file = Source(text, source)
    try:
        return problem_in(file, domain)
    except InputError:
        from planproof.verifier.reader.bddl import check_not_bddl

        check_not_bddl(file)
        raise


def read_condition(
    text: str,
    domain: Domain,
    objects: Mapping[str, str],
    source: str = "<condition>",
    check_types: bool = True,
) -> Condition:
    """Read one closed condition, such as a goal.

    It may name these objects and the domain's constants.

    There is nowhere to return a warning, so an ill-typed atom raises `InputError`.
    """
    file = Source(text, source)
    top = file.parse()
    if not top:
        raise InputError.of("syntax", "expected a condition, found nothing", source)
    scope = Scope(file, domain)
    scope.objects.update(objects)
    condition = Formulas(scope).condition(top, 0, {})
    if len(top) > 1:
        fix = "join several with (and ...)"
        raise file.expected("the end of the condition", top, 1, fix)
    for warning in file.warnings:
        if check_types and warning.kind == "ill-typed":
            raise InputError(replace(warning, severity="error"))
    return condition


def _read_in_bulk(source: Source, domain: Domain) -> Problem | None:
    """None if anything is amiss.

    Only the reader that goes fact by fact can say what and where.
    """
    source.narrow_to("problem")
    bulk = Bulk(source.code)
    if not bulk.span:
        return None
    try:
        problem, denied = _read(source, domain, bulk.span)
    except InputError:
        return None
    if denied or not bulk.values.keys().isdisjoint(problem.values):
        return None
    if not bulk.is_sound(domain, {**domain.constants, **problem.objects}):
        return None
    return replace(
        problem,
        init=problem.init.union(bulk.facts),
        values={**bulk.values, **problem.values},
    )


def problem_in(source: Source, domain: Domain) -> Problem:
    source.narrow_to("problem")
    return _read(source, domain)[0]


def _read(
    source: Source, domain: Domain, skip: tuple[int, int] | None = None
) -> tuple[Problem, bool]:
    """The problem, and whether its `:init` denies any fact."""
    source.refuse_foreign_comments()
    name, define = outline.definition(source, source.parse(skip), "problem")
    found = outline.sections(source, define, SECTIONS)
    if not found[":goal"]:
        message = "the problem has no ':goal'"
        fix = "add (:goal ...)"
        source.report(source.error("missing-section", message, define, 0, fix))
    for keyword in (":domain", ":init"):
        if not found[keyword]:
            message = f"the problem has no '{keyword}'"
            fix = f"add ({keyword} ...)"
            source.warn("missing-section", message, define, 0, fix, keyword)
    domain_name = _domain_name(source, found[":domain"], domain)

    scope = Scope(source, domain, outline.requirements(source, found[":requirements"]))
    formulas = Formulas(scope)
    objects: dict[str, str] = {}
    for section in found[":objects"]:
        with Part(source):
            objects.update(scope.declare_objects(section))
    facts, values, timed = _init(formulas, found[":init"])
    init = frozenset(fact for fact, true in facts.items() if true)
    problem = Problem(
        name, domain_name, objects, init, values, And(), timed_literals=timed
    )
    for section in found[":goal"]:
        with Part(source):
            source.end_at(section, 2, "join several goals with (and ...)")
            goal, soft_goals = formulas.with_preferences(section, 1, {})
            source.mark(goal, section, 0)
            problem = replace(problem, goal=goal, soft_goals=soft_goals)
    for section in found[":constraints"]:
        from planproof.verifier.reader.constraints import read_constraints

        with Part(source):
            hard, soft = read_constraints(formulas, section)
            problem = replace(problem, constraints=hard, preferences=soft)
    for section in found[":metric"]:
        with Part(source):
            problem = replace(problem, metric=_metric(scope, section, problem))
    return replace(problem, warnings=tuple(source.warnings)), len(init) < len(facts)


def _domain_name(source: Source, sections: list[Node], domain: Domain) -> str:
    name = domain.name
    for section in sections:
        with Part(source):
            name = source.name_at(section, 1, "the domain's name")
            source.end_at(section, 2)
            if name != domain.name:
                message = (
                    f"the problem is for the domain '{name}', "
                    f"but this one is '{domain.name}'"
                )
                fix = f"write (:domain {domain.name})"
                source.warn("domain-name", message, section, 1, fix)
    return name


def _init(
    formulas: Formulas, sections: list[Node]
) -> tuple[dict[Fact, bool], dict[Fact, float], tuple[TimedLiteral, ...]]:
    source = formulas.source
    facts: dict[Fact, bool] = {}
    values: dict[Fact, float] = {}
    timed: list[Node] = []
    lists = list(sections)
    for section in lists:
        source.mark(":init", section, 0)
        for index in range(1, len(section)):
            try:
                node = source.list_at(section, index, "a fact")
                if node.head == "and":
                    lists.append(node)
                    message = "':init' is a plain list of facts"
                    fix = "remove the '(and' and its ')'"
                    raise source.error("and-in-init", message, node, 0, fix)
                if node.head == "at" and len(node) == 3 and isinstance(node[2], Node):
                    timed.append(node)
                elif node.head == "=":
                    _value(formulas, node, values)
                else:
                    _fact(formulas, node, facts)
            except InputError as error:
                source.report(formulas.advised(section, index, "fact") or error)
    if not timed:
        return facts, values, ()
    from planproof.verifier.reader.durative import read_timed_literals

    return facts, values, read_timed_literals(formulas, timed)


def _value(formulas: Formulas, node: Node, values: dict[Fact, float]) -> None:
    fluent = formulas.fluent(node, 1, {}).ground({})
    value = formulas.number(node, 2)
    formulas.source.end_at(node, 3)
    if values.setdefault(fluent, value) != value:
        message = f"{form(*fluent)} is already set to {number_text(values[fluent])}"
        raise formulas.source.error("conflicting-init", message, node, 2, "remove one")


def _fact(formulas: Formulas, node: Node, facts: dict[Fact, bool]) -> None:
    source = formulas.source
    negated = node.head == "not"
    if negated:
        message = "a fact that is not listed is false already"
        source.warn("negative-init", message, node, 0, "remove it")
        source.end_at(node, 2)
        node = source.list_at(node, 1, "a fact")
    fact = formulas.basic_atom(node, {}, "a fact").ground({})
    if facts.setdefault(fact, not negated) == negated:
        message = f"{form(*fact)} is listed as both true and false"
        raise source.error("conflicting-init", message, node, fix="remove one")


def _metric(scope: Scope, section: Node, problem: Problem) -> Metric:
    direction = scope.source.name_at(section, 1, "'minimize' or 'maximize'")
    if direction not in ("minimize", "maximize"):
        raise scope.source.expected("'minimize' or 'maximize'", section, 1)
    scope.source.end_at(section, 3)
    functions = {"total-time": Signature("total-time", ()), **scope.domain.functions}
    timed = Scope(scope.source, replace(scope.domain, functions=functions))
    timed.objects = scope.objects
    formulas = Formulas(timed, preferences=problem.preference_names(scope.domain))
    try:
        return Metric(direction, formulas.expression(section, 2, {}))
    except InputError as error:
        raise formulas.advised(section, 2, "expression") or error from None
