"""Where the uses of a name agree with each other, its declaration is to blame."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from planproof.verifier.finding import Finding, counted, suggest
from planproof.verifier.lint.reading import Reading
from planproof.verifier.pddl.domain import Domain


def blame_findings(
    source: Reading,
    domain: Domain,
    others: Sequence[Finding],
    elsewhere: Collection[str],
) -> Iterator[Finding]:
    """`others` are the errors in the other files, and `elsewhere` their words.

    Each is a vote for a spelling.
    """
    words = Counter(source.words)
    tables: dict[str, Mapping[str, object]] = {
        "unknown-predicate": domain.predicates,
        "unknown-function": domain.functions,
        "unknown-action": domain.all_actions,
        "unknown-type": {
            name: f"type {name}" for name in domain.types if source.has(f"type {name}")
        },
        "unknown-object": {name: f"object {name}" for name in domain.constants},
    }
    for kind, table in tables.items():
        idle = {
            name: thing
            for name, thing in table.items()
            if words[name] == 1 and name not in elsewhere
        }
        yield from _misspelt(source, kind, [*source.errors, *others], idle, elsewhere)
    for action in domain.all_actions.values():
        if place := source.place(action):
            inside = Counter(source.words_of(place[0]))
            idle = {
                each.name: each for each in action.parameters if inside[each.name] == 1
            }
            yield from _misspelt(
                source, "unbound-variable", source.errors_in(place[0]), idle, ()
            )
    yield from _wrong_arities(source, domain, others, words)


def _wrong_arities(
    source: Reading, domain: Domain, others: Sequence[Finding], words: Counter[str]
) -> Iterator[Finding]:
    for name, errors in _by_name([*source.errors, *others], "wrong-arity").items():
        counts = {error.details["count"] for error in errors}
        here = sum(error in source.errors for error in errors)
        all_uses_fail = here == words[name] - 1
        uses_agree = len(errors) > 1 and len(counts) == 1
        if all_uses_fail and uses_agree and (here or len({*_files(errors)}) > 1):
            signature = domain.predicates.get(name) or domain.functions[name]
            has = counted(len(signature.parameters), "parameter")
            message = (
                f"'{name}' is declared with {has}, but its uses give it {counts.pop()}"
            )
            yield source.finding(
                "wrong-arity",
                message,
                "declare it as it is used",
                signature,
                severity="error",
            )


def _misspelt(
    source: Reading,
    kind: str,
    errors: Iterable[Finding],
    idle: Mapping[str, object],
    elsewhere: Collection[str],
) -> Iterator[Finding]:
    for name, uses in _by_name(errors, kind).items():
        if (declared := suggest(name, idle)) and len(uses) + (name in elsewhere) > 1:
            message = f"'{declared}' is declared here, but its uses spell it '{name}'"
            yield source.finding(
                kind,
                message,
                f"did you mean '{name}'?",
                idle[declared],
                severity="error",
            )


def _files(errors: Iterable[Finding]) -> Iterator[str | None]:
    return (error.position.file for error in errors if error.position)


def _by_name(errors: Iterable[Finding], kind: str) -> dict[str, list[Finding]]:
    found = defaultdict(list)
    for error in errors:
        if error.kind == kind and "name" in error.details:
            found[error.details["name"]].append(error)
    return found
