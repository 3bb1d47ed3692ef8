"""Names whose `- type` was forgotten, so that they take the next one in the list."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from planproof.verifier.finding import Finding, Severity
from planproof.verifier.lint.reading import Reading
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.reader.syntax import Node

_NAMED = 3


class Declared(NamedTuple):
    """A name in a typed list."""

    name: str
    type: str
    node: Node
    position: int

    @property
    def run_end(self) -> int:
        """The index of the `-` that gives it its type, or else the list's length."""
        for index in range(self.position, len(self.node)):
            if str(self.node[index]).startswith("-"):
                return index
        return len(self.node)


def blame_object_types(
    source: Reading, domain: Domain, objects: Mapping[str, str]
) -> None:
    """Where the uses of objects agree on another type, their list gets the error."""
    declared = []
    for name, type_name in objects.items():
        if (place := source.place(f"object {name}")) and place[1] is not None:
            declared.append(Declared(name, type_name, place[0], place[1]))
    if source.errors:
        _blame(source, domain, declared, source.errors[:], Counter(source.words))
    if not source.errors:
        source.warnings += _named_for_another_type(source, domain, declared)


def blame_parameter_types(source: Reading, domain: Domain) -> None:
    for action in domain.with_triggers_as_actions().all_actions.values():
        if not (section := source.place(action)):
            continue
        if not (errors := source.errors_in(section[0])):
            continue
        declared = []
        for each in action.parameters:
            if (place := source.place(each)) and place[1] is not None:
                declared.append(Declared(each.name, each.type, place[0], place[1]))
        words = Counter(source.words_of(section[0]))
        _blame(source, domain, declared, errors, words)


def _blame(
    source: Reading,
    domain: Domain,
    declared: Sequence[Declared],
    errors: Sequence[Finding],
    words: Counter[str],
) -> None:
    misuses: dict[str, list[Finding]] = defaultdict(list)
    for error in errors:
        if "wanted" in error.details and not str(error.fix).startswith("swap"):
            misuses[error.details["name"]].append(error)
    wanted: dict[str, str] = {}
    for each in declared:
        uses = misuses.get(each.name, [])
        meant = _type_that_fits(domain, uses)
        # A predicate that takes any object says nothing against it.
        if meant and 2 * len(uses) >= words[each.name] - 1:
            wanted[each.name] = meant
    for _, members in groupby(declared, lambda each: (id(each.node), each.run_end)):
        run = list(members)
        for before, each in pairwise(run):
            # Nothing uses `r2`, but it is numbered like the `r1` before it.
            is_idle_twin = words[each.name] == 1 and _stem(each) == _stem(before)
            if is_idle_twin and before.name in wanted:
                wanted[each.name] = wanted[before.name]
        for meant, group in _groups(run, wanted):
            uses = [error for each in group for error in misuses[each.name]]
            has_own_type = (
                group[-1].position + 1 == group[-1].run_end < len(run[0].node)
            )
            if has_own_type and len(uses) < 2:
                continue
            if has_own_type:
                source.errors.append(_wrong_type(source, group, meant, len(uses)))
                continue
            source.errors[:] = [each for each in source.errors if each not in uses]
            source.errors.append(
                _forgotten(source, group, meant, "ill-typed", "its uses need", "error")
            )


def _stem(declared: Declared) -> str:
    return declared.name.rstrip("0123456789")


def _groups(
    run: Sequence[Declared], wanted: Mapping[str, str]
) -> Iterator[tuple[str, list[Declared]]]:
    """Neighbours that need the same other type."""
    for meant, members in groupby(run, lambda each: wanted.get(each.name)):
        if meant:
            yield meant, list(members)


def _type_that_fits(domain: Domain, misuses: Sequence[Finding]) -> str | None:
    types = dict.fromkeys(str(error.details["wanted"]) for error in misuses)
    for candidate in types:
        if all(domain.is_subtype(candidate, other) for other in types):
            return candidate
    return None


def _named_for_another_type(
    source: Reading, domain: Domain, declared: Sequence[Declared]
) -> Iterator[Finding]:
    """As in `red_block blue_block arm - robot`, where nothing else is a block."""
    held = {*domain.constants.values(), *(each.type for each in declared)}
    empty = {
        name
        for name in domain.types
        if not any(domain.is_subtype(each, name) for each in held)
    }
    if not empty:
        return
    named: dict[str, str] = {}
    for each in declared:
        words = re.findall(r"[^\W\d_]+", each.name)
        if each.type not in words and (types := sorted(empty.intersection(words))):
            named[each.name] = types[0]
    suspects = [each for each in declared if each.name in named]
    for end, members in groupby(suspects, lambda each: each.run_end):
        run = list(members)
        if run[-1].position + 1 == end < len(run[-1].node):
            continue
        for meant, group in _groups(run, named):
            why = "its name suggests"
            yield _forgotten(source, group, meant, "missing-type", why, "warning")


def _forgotten(
    source: Reading,
    group: Sequence[Declared],
    meant: str,
    kind: str,
    why: str,
    severity: Severity,
) -> Finding:
    last = group[-1]
    message = f"'- {meant}' is missing after {_listed(group)}\n"
    if last.run_end == len(last.node):
        message += "a name with no type after it is a plain 'object'"
    else:
        message += f"a name takes the next type in its list, here '{last.type}'"
    message += f", but {why} '{meant}'"
    position = source.position(last.node, last.position)
    fix = f"write '{last.name} - {meant}'"
    return Finding(kind, message, None, position, fix, severity)


def _wrong_type(
    source: Reading, group: Sequence[Declared], meant: str, uses: int
) -> Finding:
    last = group[-1]
    message = f"the type of {_listed(group)} fits none of its {uses} uses"
    position = source.position(last.node, last.position)
    return Finding("ill-typed", message, None, position, f"give it the type '{meant}'")


def _listed(group: Sequence[Declared]) -> str:
    names = [f"'{each.name}'" for each in group]
    if len(names) > _NAMED:
        return f"{names[0]} ... {names[-1]}"
    return ", ".join(names)
