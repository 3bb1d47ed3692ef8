"""The `(define ...)` frame that domains and problems share.

That is the sections, their order, and the requirements.
"""

from collections.abc import Iterable, Sequence

from planproof.verifier.finding import InputError, did_you_mean, suggest
from planproof.verifier.reader.syntax import Node, Source

_IMPLIED = {
    ":adl": ":typing :negative-preconditions :disjunctive-preconditions :equality"
    " :existential-preconditions :universal-preconditions :conditional-effects",
    ":quantified-preconditions": ":existential-preconditions :universal-preconditions",
    ":disjunctive-preconditions": ":negative-preconditions",
    ":fluents": ":numeric-fluents :action-costs",
    ":numeric-fluents": ":action-costs",
    ":timed-initial-literals": ":durative-actions",
    ":duration-inequalities": ":durative-actions",
    ":continuous-effects": ":durative-actions",
    ":time": ":continuous-effects :durative-actions :numeric-fluents :action-costs",
}
REQUIREMENTS = {
    *_IMPLIED,
    *" ".join(_IMPLIED.values()).split(),
    ":strips",
    ":derived-predicates",
    ":domain-axioms",
    ":object-fluents",
    ":durative-actions",
    ":duration-inequalities",
    ":timed-initial-literals",
    ":preferences",
    ":constraints",
    ":probabilistic-effects",
    ":rewards",
    ":non-deterministic",
    ":hierarchy",
    ":method-preconditions",
}
_UNSUPPORTED_SECTIONS = {
    ":task": "hierarchical tasks (HDDL)",
    ":method": "hierarchical methods (HDDL)",
    ":htn": "task networks (HDDL)",
    ":axiom": "PDDL 1.2 axioms",
    ":extends": "domain extensions",
    ":timeless": "timeless facts",
    ":goal-reward": "rewards (PPDDL)",
}
_REPEATABLE = (":action", ":durative-action", ":derived", ":process", ":event")


def unsupported(source: Source, what: str, node: Node) -> InputError:
    return source.error("unsupported", f"{what} are not supported", node, 0)


def definition(source: Source, top: Node, kind: str) -> tuple[str, Node]:
    """The name and the list of `(define (KIND name) ...)`.

    It must be all that the file holds.
    """
    if not top:
        message = f"there is no {kind} here: the text is empty"
        raise InputError.of("empty-file", message, source.name)
    first = 0
    if isinstance(top[0], Node) and top[0].head == "in-package":
        first = 1
    if (
        first >= len(top)
        or not isinstance(define := top[first], Node)
        or define.head != "define"
    ):
        raise source.expected(f"'(define ({kind} NAME) ...)'", top, first)
    header = source.list_at(define, 1, f"'({kind} NAME)'")
    if header.head != kind and header.head in ("domain", "problem"):
        message = f"this is a {header.head}, but a {kind} was expected"
        fix = "the order is domain, problem, plan"
        raise source.error("wrong-file", message, header, 0, fix)
    if header.head != kind:
        raise source.expected(f"'{kind}'", header, 0)
    name = source.name_at(header, 1, f"the {kind}'s name")
    source.end_at(header, 2)
    source.mark("define", define)
    if len(top) > first + 1:
        line = source.position(define, len(define)).line
        fix = f"the ')' on line {line} closes the definition"
        source.report(source.expected("the end of the file", top, first + 1, fix))
    return name, define


def sections(
    source: Source, define: Node, order: Sequence[str]
) -> dict[str, list[Node]]:
    """The sections by keyword.

    The repeatable ones come last in `order`, and may be mixed.
    """
    found: dict[str, list[Node]] = {keyword: [] for keyword in order}
    latest = order[0]
    for index in range(2, len(define)):
        try:
            section, keyword = _section(source, define, index, order)
        except InputError as error:
            source.report(error)
            continue
        if found[keyword] and keyword not in _REPEATABLE:
            message = f"there is a '{keyword}' section already"
            fix = "merge the two"
            source.report(source.error("duplicate-section", message, section, 0, fix))
        if order.index(keyword) >= order.index(latest):
            latest = keyword
        elif keyword not in _REPEATABLE:
            message = f"'{keyword}' belongs before '{latest}'"
            source.warn("section-order", message, section, 0)
        found[keyword].append(section)
    return found


def _section(
    source: Source, define: Node, index: int, order: Sequence[str]
) -> tuple[Node, str]:
    section = source.list_at(define, index, "a section")
    keyword = section.head
    if keyword in _UNSUPPORTED_SECTIONS:
        raise unsupported(source, _UNSUPPORTED_SECTIONS[keyword], section)
    if keyword in order:
        return section, keyword
    meant = suggest(":" + keyword.lstrip(":"), order)
    if not keyword.startswith(":") and f":{keyword}" not in order:
        fix = "look for a ')' too many before it"
        raise source.expected("a section", define, index, fix)
    message = f"'{keyword}' is not a section here"
    fix = did_you_mean(keyword, order, "sections")
    error = source.error("unknown-section", message, section, 0, fix)
    if meant is None:
        raise error
    source.report(error)
    return section, meant


def requirements(source: Source, found: Iterable[Node]) -> frozenset[str]:
    declared = set()
    for section in found:
        for index, word in enumerate(section[1:], 1):
            if not isinstance(word, str):
                wanted = "a requirement such as ':typing'"
                source.report(source.expected(wanted, section, index))
                continue
            if word not in REQUIREMENTS:
                message = f"'{word}' is not a requirement"
                fix = did_you_mean(word, REQUIREMENTS, "requirements")
                source.warn("unknown-requirement", message, section, index, fix, word)
            declared.add(word)
    return frozenset(declared)


def with_implied(declared: Iterable[str]) -> set[str]:
    names = set()
    for word in declared:
        names.add(word)
        names.update(_IMPLIED.get(word, "").split())
    return names
