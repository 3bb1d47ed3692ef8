"""Is a domain the one that was meant?"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from planproof.verifier.analysis.action_parts import branches, moments
from planproof.verifier.difference.closest import closest
from planproof.verifier.difference.isomorphism import isomorphisms
from planproof.verifier.difference.likeness import likeness
from planproof.verifier.difference.problems import (
    TIME_LIMIT,
    Difference,
    Outcome,
    listing,
)
from planproof.verifier.difference.separation import separating_plan
from planproof.verifier.difference.structure import (
    Link,
    Renaming,
    Structure,
    normal_text,
    numbered,
    renamed,
    text_link,
    text_of,
)
from planproof.verifier.difference.trials import ActionPair, DomainPair
from planproof.verifier.finding import Finding
from planproof.verifier.grounding.budget import Deadline, GaveUp
from planproof.verifier.pddl.conditions import And, conjuncts, form, quantified
from planproof.verifier.pddl.domain import Action, Domain
from planproof.verifier.pddl.durative import MOMENTS, DurativeAction
from planproof.verifier.pddl.problem import Problem


def diff_domains(
    reference: Domain,
    candidate: Domain,
    problems: Sequence[Problem] = (),
    time_limit: float = TIME_LIMIT,
) -> Difference:
    """Equivalent, if they are written alike but for their names and their order.

    A predicate, function or type that both declare is taken to mean the same in both.
    The `problems` are the reference's, and are searched for a plan that tells them apart.
    """
    deadline = Deadline(time_limit)
    shared = _declared(reference) & _declared(candidate)
    ours, theirs = (_structure(each, shared) for each in (candidate, reference))
    with suppress(GaveUp):
        if (
            same := next(isomorphisms(ours, theirs, likeness, deadline), None)
        ) is not None:
            return Difference("equivalent", _plain(same), candidate.warnings)
    mapping = _matched(ours, theirs)
    findings = list(_findings(ours, theirs, mapping))
    pairs = list(_pairs(candidate, reference, mapping))
    symbols = {name: other for name, other in mapping.items() if " " not in name}
    found = separating_plan(
        DomainPair(reference, candidate, symbols, pairs), problems, deadline
    )
    if found is None:
        message = (
            "they are written differently, but no plan was found that tells them apart"
        )
        findings.append(Finding("undecided", message, severity="warning"))
    else:
        findings.append(found)
    verdict: Outcome = "undecided" if found is None else "different"
    return Difference(verdict, _plain(mapping), (*findings, *candidate.warnings))


def _declared(domain: Domain) -> set[str]:
    return {*domain.predicates, *domain.functions, *domain.types, *domain.constants}


def _structure(domain: Domain, shared: set[str]) -> Structure:
    """An action is named `action NAME`, and its parameter `?x of NAME`."""
    own = _declared(domain) - shared
    links: list[Link] = []
    for kind, table in (
        ("predicate", domain.predicates),
        ("function", domain.functions),
    ):
        for name in table.keys() & own:
            links.append((f"type {kind} \0 of {len(table[name].parameters)}", (name,)))
    for name, parents in domain.types.items():
        links += [
            text_link("declared", f"type {name} - {parent}", own) for parent in parents
        ]
    links += [
        text_link("declared", f"constant {name} - {kind}", own)
        for name, kind in domain.constants.items()
    ]
    links += [
        text_link("declared", str(each), own, heads=True) for each in domain.constraints
    ]
    for name, rules in domain.derived.items():
        for parameters, body in rules:
            rule = form(":derived", form(name, *parameters), normal_text((body, True)))
            rule = numbered(rule, parameters, "?")
            links.append(text_link("declared", rule, own, heads=True))
    kinds = {
        "action": domain.all_actions,
        "process": domain.processes,
        "event": domain.events,
    }
    for kind, actions in kinds.items():
        for action in actions.values():
            node = f"{kind} {action.name}"
            links.append((f"type {kind} \0", (node,)))
            variables = {
                each.name: f"{each.name} of {node}" for each in action.parameters
            }
            links += [("type parameter \0", (name,)) for name in variables.values()]
            for part, text in _with_repeats_counted(_parts(action)):
                label, args = text_link(part, text, {*own, *variables}, heads=True)
                links.append(renamed((f"{label}\0", (*args, node)), variables))
    return Structure((), links)


def _parts(action: Action | DurativeAction) -> Iterator[tuple[str, str]]:
    for parameter in action.parameters:
        yield "parameter", str(parameter)
    times: Sequence[str] = [""]
    if not isinstance(action, Action):
        times = [f"{moment}: " for moment in MOMENTS]
        for bound in action.duration:
            yield "condition", str(bound)
        for delayed in action.delayed:
            yield "condition", f"for a later effect: {delayed.condition}"
    for time, (condition, effects) in zip(times, moments(action), strict=True):
        for part in conjuncts(condition):
            yield "condition", time + normal_text(part)
        for variables, guards, plain in branches(effects):
            for effect in plain:
                text = str(effect)
                if guards:
                    text = form("when", normal_text((And(guards), True)), text)
                yield (
                    "effect",
                    time + numbered(quantified(variables, text), variables, "?each"),
                )


def _with_repeats_counted(
    parts: Iterable[tuple[str, str]],
) -> Iterator[tuple[str, str]]:
    """To add a fact twice is to add it once, but two increases add up."""
    for (part, text), count in Counter(parts).items():
        adds_up = part == "effect" and re.search(
            r"\((?:increase|decrease|scale-)", text
        )
        yield part, f"{text} {count} times" if count > 1 and adds_up else text


def _matched(ours: Structure, theirs: Structure) -> Renaming:
    """The closest renaming of everything, and then of each pair of actions' parameters."""
    rough = closest(ours, theirs, {"type": 1000})
    mapping = {}
    for name, other in rough.items():
        if " of " not in name and _kind(ours, name) == _kind(theirs, other):
            mapping[name] = other
    for name, other in list(mapping.items()):
        if " " in name:
            sides = _own(ours, name, mapping), _own(theirs, other, {})
            mapping |= closest(*sides, {})
    return mapping


def _kind(structure: Structure, name: str) -> list[str]:
    return [label for label, _ in structure.links_of[name] if label.startswith("type ")]


def _own(structure: Structure, action: str, mapping: Renaming) -> Structure:
    """An action's links, in which only its parameters are still to be named."""
    links = []
    for label, args in structure.links_of[action]:
        fixed = [mapping.get(name, name) if " of " not in name else "" for name in args]
        links.append(
            (f"{label} {fixed}", tuple(name for name in args if " of " in name))
        )
    return Structure((), links)


def _plain(mapping: Renaming) -> Renaming:
    """Of actions and declared names."""
    return {
        name.split()[-1]: other.split()[-1]
        for name, other in sorted(mapping.items())
        if " of " not in name
    }


def _findings(
    ours: Structure, theirs: Structure, mapping: Renaming
) -> Iterator[Finding]:
    names = {
        name: f"{name.split()[0]}' of it" for name in ours.names if " of " in name
    } | mapping
    links = {renamed(link, names) for link in ours.links}
    missing, extra = sorted(theirs.links - links), sorted(links - theirs.links)
    for side, structure, matched in (
        ("reference", theirs, set(mapping.values())),
        ("candidate", ours, set(mapping)),
    ):
        for name in structure.names:
            if " " in name and " of " not in name and name not in matched:
                yield Finding(
                    "action",
                    f"only the {side} has the {name}",
                    details={side: name.split()[-1]},
                )
    for name, other in sorted(mapping.items()):
        if " " not in name or " of " in name:
            continue
        texts = [
            [_said(link) for link in side if link[1][-1:] == (other,)]
            for side in (missing, extra)
        ]
        if any(texts):
            message = f"the {other} differs"
            if name != other:
                message += f", which the candidate calls {name.split()[-1]}"
            finding = listing("action", message, texts[0], texts[1])
            yield replace(
                finding, details={**finding.details, "action": other.split()[-1]}
            )
    texts = [
        [text_of(link) for link in side if link[0].startswith("declared")]
        for side in (missing, extra)
    ]
    if any(texts):
        yield listing(
            "declarations",
            "the types, constants, rules or constraints differ",
            texts[0],
            texts[1],
        )


def _said(link: Link) -> str:
    label, args = link
    return f"{label.partition(' ')[0]} {text_of((label[:-1], tuple(name.split()[0] for name in args[:-1])))}"


def _pairs(
    candidate: Domain, reference: Domain, mapping: Mapping[str, str]
) -> Iterator[ActionPair]:
    for name, action in candidate.all_actions.items():
        other = reference.all_actions.get(
            mapping.get(f"action {name}", "").removeprefix("action ")
        )
        partners = {}
        for parameter in action.parameters:
            if partner := mapping.get(f"{parameter.name} of action {name}"):
                partners[parameter.name] = partner.split()[0]
        yield ActionPair(action, other, partners)
    for name, other in reference.all_actions.items():
        if f"action {name}" not in mapping.values():
            yield ActionPair(None, other, {})
