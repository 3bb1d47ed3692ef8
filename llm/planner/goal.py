"""From the entries of a reply's goal to one PDDL condition."""

from collections.abc import Mapping, Sequence
from typing import Any

from planproof.llm.planner.patterns import VARIABLE
from planproof.verifier import (
    And,
    Condition,
    Domain,
    Equals,
    Exists,
    Forall,
    Imply,
    InputError,
    Not,
    Parameter,
    read_condition,
)
from planproof.verifier.finding import did_you_mean
from planproof.verifier.pddl.conditions import substitute


def read_goal(
    entries: Sequence[Any], domain: Domain, objects: Mapping[str, str]
) -> Condition:
    """Raises `InputError`, whose message names the entry at fault."""
    parts = []
    for number, entry in enumerate(entries, 1):
        try:
            if isinstance(entry, str):
                parts.append(read_condition(entry, domain, objects))
            elif "pddl" in entry:
                parts.append(read_condition(entry["pddl"], domain, objects))
            else:
                parts.append(_class(entry, domain, objects))
        except InputError as error:
            message = (
                f"entry {number} of the goal cannot be read: {error.finding.message}"
            )
            raise InputError.of("bad-goal", message, fix=error.finding.fix) from None
    return _all(parts)


def _class(
    entry: Mapping[str, Any], domain: Domain, objects: Mapping[str, str]
) -> Condition:
    kind = entry["type"].strip().lower()
    if kind not in (*domain.types, "object"):
        raise InputError.of(
            "bad-goal",
            f"{kind!r} is no type",
            fix=did_you_mean(kind, domain.types, "types"),
        )
    which = [_about(text, kind, domain, objects) for text in entry["which"]]
    must = [_about(text, kind, domain, objects) for text in entry["must"]]
    if entry["how_many"] == "all":
        body = _all(must)
        if which:
            body = Imply(_all(which), body)
        return Forall((Parameter(VARIABLE, (kind,)),), body)
    variables = [f"{VARIABLE}{index}" for index in range(1, int(entry["how_many"]) + 1)]
    # Nested, so that evaluation drops a wrong choice before it makes the next.
    inner: list[Condition] = []
    while variables:
        variable = variables.pop()
        traits = [substitute(part, {VARIABLE: variable}) for part in which]
        claims = [substitute(part, {VARIABLE: variable}) for part in must]
        distinct = [Not(Equals(variable, earlier)) for earlier in variables]
        inner = [
            Exists(
                (Parameter(variable, (kind,)),),
                _all([*traits, *distinct, *claims, *inner]),
            )
        ]
    return inner[0]


def _about(
    text: str, kind: str, domain: Domain, objects: Mapping[str, str]
) -> Condition:
    """The reader takes closed conditions only, so a `forall` goes around the text."""
    closed = read_condition(f"(forall ({VARIABLE} - {kind}) {text}\n)", domain, objects)
    assert isinstance(closed, Forall)
    return closed.body


def _all(parts: Sequence[Condition]) -> Condition:
    unique = tuple(dict.fromkeys(parts))
    return unique[0] if len(unique) == 1 else And(unique)
