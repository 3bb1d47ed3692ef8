"""Reading a domain."""

from __future__ import annotations

from typing import TYPE_CHECKING

from planproof.verifier.finding import InputError, counted, did_you_mean, suggest
from planproof.verifier.frozen import replace
from planproof.verifier.pddl.conditions import And, Atom, Condition, Parameter, leaves
from planproof.verifier.pddl.domain import Action, Domain, Rule, Signature, reachable
from planproof.verifier.pddl.effects import Effect
from planproof.verifier.reader import outline
from planproof.verifier.reader.formulas import Formulas
from planproof.verifier.reader.scope import Scope
from planproof.verifier.reader.syntax import Node, Part, Source

if TYPE_CHECKING:
    from planproof.verifier.pddl.constraints import Preference
    from planproof.verifier.pddl.durative import DurativeAction

SECTIONS = (
    ":requirements",
    ":types",
    ":constants",
    ":predicates",
    ":functions",
    ":constraints",
    ":derived",
    ":action",
    ":durative-action",
    ":process",
    ":event",
)
_DURATIVE_PARTS = (":parameters", ":duration", ":condition", ":effect")
_ACTION_PARTS = (":parameters", ":precondition", ":effect")


def read_domain(text: str, source: str = "<domain>") -> Domain:
    """Read a PDDL domain, or raise `InputError`.

    `source` names the text in findings.
    """
    file = Source(text, source)
    try:
        return domain_in(file)
    except InputError as error:
        from planproof.verifier.reader.bddl import check_not_bddl

        if error.finding.kind == "wrong-file":
            check_not_bddl(file)
        raise


def domain_in(file: Source) -> Domain:
    file.narrow_to("domain")
    file.refuse_foreign_comments()
    file.join_variables()
    name, define = outline.definition(file, file.parse(), "domain")
    found = outline.sections(file, define, SECTIONS)

    # The draft's tables fill up as they are read: each section may refer only to those
    # before it.
    types: dict[str, tuple[str, ...]] = {"object": ()}
    constants: dict[str, str] = {}
    predicates: dict[str, Signature] = {}
    functions: dict[str, Signature] = {}
    actions: dict[str, Action] = {}
    derived: dict[str, tuple[Rule, ...]] = {}
    requirements = outline.requirements(file, found[":requirements"])
    draft = Domain(
        name, requirements, types, constants, predicates, functions, actions, derived
    )
    scope = Scope(file, draft, in_domain=True)
    formulas = Formulas(scope)
    rules: list[tuple[Node, str, Rule]] = []

    for section in found[":types"]:
        with Part(file):
            _types(scope, section, types)
    for section in found[":constants"]:
        with Part(file):
            constants.update(scope.declare_objects(section))
    for section in found[":predicates"]:
        for index in range(1, len(section)):
            with Part(file):
                node = file.list_at(section, index, "a predicate such as '(on ?x ?y)'")
                _declare(scope, node, predicates)
    for section in found[":functions"]:
        with Part(file):
            _functions(scope, section, functions)
    for section in found[":derived"]:
        with Part(file):
            predicate, rule = _rule(formulas, section)
            derived[predicate] = (*derived.get(predicate, ()), rule)
            rules.append((section, predicate, rule))
    for each in rules:
        _check_stratified(scope, *each)
    for section in found[":action"]:
        with Part(file):
            action = _action(formulas, section)
            file.mark(action, section, 1)
            if actions.setdefault(action.name, action) is not action:
                raise _defined_twice(file, action.name, section)
    for section in found[":constraints"]:
        from planproof.verifier.reader.constraints import read_constraints

        with Part(file):
            hard, soft = read_constraints(formulas, section)
            draft = replace(draft, constraints=hard, preferences=soft)
    if found[":durative-action"]:
        durative = _durative_actions(formulas, found[":durative-action"])
        draft = replace(draft, durative_actions=durative)
    if found[":process"] or found[":event"]:
        processes = _triggers(formulas, found[":process"])
        draft = replace(
            draft, processes=processes, events=_triggers(formulas, found[":event"])
        )
    if scope.has_undeclared_cost:
        functions["total-cost"] = Signature("total-cost", ())
    return replace(draft, warnings=tuple(file.warnings))


def _types(scope: Scope, section: Node, types: dict[str, tuple[str, ...]]) -> None:
    source = scope.source
    scope.require(":typing", section)
    parents: dict[str, tuple[str, ...]] = {}
    listed: dict[str, tuple[str, ...]] = {}
    for index, above in scope.typed_list(section, 1, declaring=True):
        with Part(source):
            name = source.name_at(section, index, "a type's name")
            source.mark(f"type {name}", section, index)
            if name in above and name != "object":
                message = f"'{name}' is listed among its own children"
                source.warn("own-child", message, section, index, "remove it here")
                above = tuple(parent for parent in above if parent != name)
            listed[name] = tuple(dict.fromkeys(listed.get(name, ()) + above))
            above = tuple(parent for parent in above if parent != "object")
            if name == "object":
                _check_root_type(source, section, index, above)
                continue
            if name in parents and name in reachable(above, parents):
                message = f"'{name}' would be its own ancestor"
                fix = "give it another parent, or none"
                raise source.error("type-cycle", message, section, index, fix)
            parents[name] = tuple(dict.fromkeys(parents.get(name, ()) + above))
            if len(listed[name]) > 1:
                message = (
                    f"'{name}' has more than one parent: {', '.join(listed[name])}"
                )
                fix = "many planners take only one"
                source.warn("two-parents", message, section, index, fix)
            for parent in above:
                parents.setdefault(parent, ())
    for name, above in parents.items():
        types[name] = above or ("object",)


def _check_root_type(
    source: Source, section: Node, index: int, parents: tuple[str, ...]
) -> None:
    """Listing `object` among the types is needless, and giving it a parent is wrong."""
    if parents:
        message = (
            "'object' is the root of all types, "
            f"so it cannot be a kind of '{parents[0]}'"
        )
        raise source.error("object-parent", message, section, index, "rename this type")
    fix = "remove it from :types"
    source.warn("object-type", "'object' is built in", section, index, fix)


def _declare(scope: Scope, node: Node, table: dict[str, Signature]) -> None:
    source = scope.source
    name = source.name_at(node, 0, "a name")
    signature = Signature(name, scope.parameters(node, 1, placeholders=True))
    source.mark(signature, node, 0)
    first = table.setdefault(name, signature)
    if first is signature:
        return
    if [p.types for p in first.parameters] != [p.types for p in signature.parameters]:
        message = f"'{name}' is already declared as {first}"
        raise source.error("duplicate-name", message, node, 0, "rename one")
    message = f"'{name}' is declared twice"
    source.warn("repeated-declaration", message, node, 0, "remove one")


def _functions(scope: Scope, section: Node, table: dict[str, Signature]) -> None:
    source = scope.source
    scope.require(":action-costs", section)
    indices = iter(range(1, len(section)))
    for index in indices:
        item = section[index]
        if isinstance(item, Node):
            _declare(scope, item, table)
        elif item == "-":
            index = next(indices, len(section))
            result = source.name_at(section, index, "'number'")
            _check_numeric(scope, result, section, index)
        elif item.startswith("-"):
            message = "a space is missing after the '-'"
            source.warn("type-spacing", message, section, index)
            _check_numeric(scope, item[1:], section, index)
        else:
            name = source.name_at(section, index, "a function such as '(fuel ?truck)'")
            message = f"'{name}' lacks its parentheses"
            source.warn("bare-function", message, section, index, f"write ({name})")
            source.mark(table.setdefault(name, Signature(name, ())), section, index)


def _check_numeric(scope: Scope, result: str, section: Node, index: int) -> None:
    if result == "number":
        return
    if result in scope.domain.types:
        what = "functions whose values are objects"
        raise outline.unsupported(scope.source, what, section)
    raise scope.undeclared("type", result, ["number"], section, index)


def _rule(formulas: Formulas, section: Node) -> tuple[str, Rule]:
    scope, source = formulas.scope, formulas.source
    scope.require(":derived-predicates", section)
    head = source.list_at(section, 1, "the derived predicate, such as '(above ?x ?y)'")
    name = source.name_at(head, 0, "a predicate's name")
    if name not in scope.domain.predicates:
        raise scope.undeclared("predicate", name, scope.domain.predicates, head, 0)
    signature = scope.domain.predicates[name]
    parameters = scope.parameters(head, 1)
    if len(parameters) != len(signature.parameters):
        wanted = counted(len(signature.parameters), "argument")
        message = f"'{name}' takes {wanted}, not {len(parameters)}"
        fix = f"it is declared as {signature}"
        raise source.error(
            "wrong-arity", message, head, 0, fix, name=name, count=len(parameters)
        )
    source.end_at(section, 3, "join several conditions with (and ...)")
    variables = {parameter.name: parameter for parameter in parameters}
    rule = Rule(parameters, formulas.condition(section, 2, variables))
    source.mark(rule, head, 0)
    return name, rule


def _check_stratified(scope: Scope, section: Node, name: str, rule: Rule) -> None:
    for leaf, positive in leaves(rule.body):
        if (
            not positive
            and isinstance(leaf, Atom)
            and leaf.predicate in scope.domain.cycles[name]
        ):
            message = f"'{name}' depends on its own negation, through (not {leaf})"
            fix = "negate only predicates that do not depend on it"
            error = scope.source.error("not-stratified", message, section, 1, fix)
            scope.source.report(error)
            return


def _defined_twice(source: Source, name: str, section: Node) -> InputError:
    message = f"the {section.head.removeprefix(':').removeprefix('durative-')} '{name}' is defined twice"
    return source.error("duplicate-name", message, section, 1, "rename one")


def _durative_actions(
    formulas: Formulas, sections: list[Node]
) -> dict[str, DurativeAction]:
    from planproof.verifier.reader.durative import read_durative_action

    actions: dict[str, DurativeAction] = {}
    for section in sections:
        with Part(formulas.source):
            name, parameters, parts = _heading(formulas, section, _DURATIVE_PARTS)
            action = read_durative_action(formulas, section, name, parameters, parts)
            formulas.source.mark(action, section, 1)
            if (
                name in formulas.domain.actions
                or actions.setdefault(name, action) is not action
            ):
                raise _defined_twice(formulas.source, name, section)
    return actions


def _triggers(formulas: Formulas, sections: list[Node]) -> dict[str, Action]:
    """Processes, or events."""
    from planproof.verifier.reader.continuous import read_continuous

    triggers: dict[str, Action] = {}
    for section in sections:
        with Part(formulas.source):
            formulas.scope.require(":time", section)
            name, parameters, parts = _heading(formulas, section, _ACTION_PARTS)
            variables = {parameter.name: parameter for parameter in parameters}
            precondition: Condition = And()
            if at := parts.get(":precondition"):
                precondition = formulas.condition(section, at, variables)
            effects: tuple[Effect, ...] = ()
            if (at := parts.get(":effect")) and section.head == ":process":
                effects = read_continuous(formulas, section, at, variables)
            elif at:
                effects = formulas.effects(section, at, variables)
            trigger = Action(name, parameters, precondition, effects)
            formulas.source.mark(trigger, section, 1)
            if triggers.setdefault(name, trigger) is not trigger:
                raise _defined_twice(formulas.source, name, section)
    return triggers


def _action(formulas: Formulas, section: Node) -> Action:
    name, parameters, parts = _heading(formulas, section, _ACTION_PARTS)
    variables = {parameter.name: parameter for parameter in parameters}
    precondition: Condition = And()
    preferences: tuple[Preference[Condition], ...] = ()
    if at := parts.get(":precondition"):
        precondition, preferences = formulas.with_preferences(section, at, variables)
    effects: tuple[Effect, ...] = ()
    if at := parts.get(":effect"):
        effects = formulas.effects(section, at, variables)
    return Action(name, parameters, precondition, effects, preferences)


def _heading(
    formulas: Formulas, section: Node, keywords: tuple[str, ...]
) -> tuple[str, tuple[Parameter, ...], dict[str, int]]:
    """An action's name and parameters, and the index of what follows each keyword."""
    source = formulas.source
    name = source.name_at(section, 1, "the action's name")
    parts: dict[str, int] = {}
    index = 2
    while index < len(section):
        keyword = section[index]
        if keyword == ":vars":
            what = "PDDL 1.2 local variables (:vars)"
            raise outline.unsupported(source, what, section)
        if not isinstance(keyword, str) or keyword not in keywords:
            meant = _report_keyword(source, section, index, keywords)
            if meant is None:
                while index < len(section) and section[index] not in keywords:
                    index += 1
                continue
            keyword = meant
        if keyword in parts:
            message = f"'{name}' has a '{keyword}' already"
            fix = "merge the two"
            source.report(
                source.error("duplicate-section", message, section, index, fix)
            )
        parts[keyword] = index + 1
        index += 2
    parameters: tuple[Parameter, ...] = ()
    if at := parts.get(":parameters"):
        node = source.list_at(section, at, "a list of parameters")
        parameters = formulas.scope.parameters(node)
    return name, parameters, parts


def _report_keyword(
    source: Source, section: Node, index: int, keywords: tuple[str, ...]
) -> str | None:
    """Report that the item is none of the keywords. Returns the one it may misspell."""
    item = section[index]
    meant = None
    if isinstance(item, str):
        meant = suggest(item, keywords)
        fix = did_you_mean(item, keywords, "parts of an action")
    elif item.head.startswith(":"):
        fix = "a ')' is missing before it"
    else:
        fix = "join several with (and ...)"
    *others, last = [f"'{word}'" for word in keywords]
    wanted = f"{', '.join(others)} or {last}"
    source.report(source.expected(wanted, section, index, fix))
    return meant
