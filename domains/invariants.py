"""Hold a state to its pack's invariants."""

from collections.abc import Iterator

from planproof.verifier import Atom, Condition, Fact, Finding, Problem
from planproof.verifier.pddl.conditions import Binding, free_variables, substitute
from planproof.verifier.semantics.state import FALSE, TRUE, State
from planproof.verifier.semantics.task import Task

from .english import fill, listed
from .pack import Invariant, Pack


def broken_invariants(pack: Pack, problem: Problem) -> tuple[Finding, ...]:
    """Only what is known can break one: an unknown fact may be whichever way the invariant needs."""
    state, findings = State(Task(pack.domain, problem)), []
    for invariant, binding, options in _instances(pack, state):
        truths = {option: state.truth(option, {}) for option in options}
        true = [str(option) for option, truth in truths.items() if truth == TRUE]
        false = [str(option) for option, truth in truths.items() if truth == FALSE]
        if invariant.rule == "always":
            reason = f"{false[0]} is false" if false else None
        elif len(true) > 1:
            reason = f"{listed(true)} hold together"
        elif invariant.rule == "exactly-one" and len(false) == len(options):
            reason = f"none of these holds: {', '.join(false)}"
        else:
            reason = None
        if reason:
            rule = fill(invariant.phrase, {variable[1:]: name for variable, name in binding.items()})
            details = {"invariant": invariant.name, "objects": list(binding.values())}
            findings.append(Finding("invariant", f"it must be that {rule}\n{reason}", details=details))
    return tuple(findings)


def exclusive_groups(pack: Pack, problem: Problem) -> tuple[frozenset[Fact], ...]:
    """Ground facts of which at most one holds at a time, as `solve(exclusive=)` takes them."""
    groups = (
        frozenset(option.ground({}) for option in options if isinstance(option, Atom))
        for invariant, _, options in _instances(pack, State(Task(pack.domain, problem)))
        if invariant.rule != "always"
    )
    return tuple(group for group in dict.fromkeys(groups) if len(group) > 1)


def _instances(pack: Pack, state: State) -> Iterator[tuple[Invariant, Binding, list[Condition]]]:
    for invariant in pack.invariants:
        ranges = [
            (option, [variable for variable in invariant.over if variable.name in free_variables(option)])
            for option in invariant.options
        ]
        for binding in state.bindings(invariant.for_each, {}):
            options = (
                substitute(option, b) for option, over in ranges for b in state.bindings(over, binding)
            )
            yield invariant, binding, list(dict.fromkeys(options))
