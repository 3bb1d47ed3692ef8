"""Hold a state to its pack's invariants."""

from collections.abc import Iterator

from planproof.verifier import Atom, Compare, Condition, Fact, Finding, Problem
from planproof.verifier.pddl.conditions import Binding, fluents_in, free_variables, leaves, substitute
from planproof.verifier.semantics.state import FALSE, TRUE, State
from planproof.verifier.semantics.task import Task

from .english import fill, listed
from .pack import Invariant, Pack

Instance = tuple[Invariant, Binding, list[Condition]]
"""An invariant for one binding of its `for_each`, with its ground options."""


def broken_invariants(pack: Pack, problem: Problem) -> tuple[Finding, ...]:
    """Only what is known can break one: an unknown fact may be whichever way the invariant needs."""
    state = State(Task(pack.domain, problem))
    return tuple(breach(each, state) for each in instances(pack, state) if is_broken(each, state))


def is_broken(instance: Instance, state: State) -> bool:
    rule, truths = instance[0].rule, [state.truth(option, {}) for option in instance[2]]
    if rule == "always":
        return FALSE in truths
    return truths.count(TRUE) > 1 or (rule == "exactly-one" and not any(truths))


def breach(instance: Instance, state: State) -> Finding:
    """Why an instance that is broken is so."""
    invariant, binding, options = instance
    truths = {option: state.truth(option, {}) for option in options}
    true = [str(option) for option, truth in truths.items() if truth == TRUE]
    false = [option for option, truth in truths.items() if truth == FALSE]
    others = ", ".join(map(str, false))
    if invariant.rule == "always":
        reason, fix = f"{false[0]} is false{_numbers(state, false[0])}", _mending(state, false[0])
    elif true:
        reason, fix = f"{listed(true)} hold together", f"keep only one of {listed(true)}"
    else:
        reason, fix = f"none of these holds: {others}", f"add one of {others}"
    details = {
        "invariant": invariant.name,
        "objects": list(binding.values()),
        "true": true,
        "false": list(map(str, false)),
    }
    message = f"it must be that {say_invariant(invariant, binding)}\n{reason}"
    return Finding("invariant", message, fix=fix, details=details)


def say_invariant(invariant: Invariant, binding: Binding) -> str:
    return fill(invariant.phrase, {variable[1:]: name for variable, name in binding.items()})


def _numbers(state: State, condition: Condition) -> str:
    tests = [leaf for leaf, _ in leaves(condition) if isinstance(leaf, Compare) and not free_variables(leaf)]
    fluents = dict.fromkeys(fluent for test in tests for fluent in fluents_in(test.left, test.right))
    values = {fluent: state.values.get(fluent.ground({})) for fluent in fluents}
    said = [f"{f} {'has no value' if v is None else f'is {float(v):g}'}" for f, v in values.items()]
    return f", as {listed(said)}" if said else ""


def _mending(state: State, condition: Condition) -> str:
    """The single changes of fact that would make a false condition true."""
    changes = []
    for atom in dict.fromkeys(leaf for leaf, _ in leaves(condition) if isinstance(leaf, Atom)):
        if not free_variables(atom):
            trial, fact = state.copy(), atom.ground({})
            trial.facts ^= {fact}
            if trial.truth(condition, {}) == TRUE:
                changes.append(f"{'remove' if fact in state.facts else 'add'} {atom}")
    return ", or ".join(sorted(changes)) or f"change the facts so that {condition} holds"


def exclusive_groups(pack: Pack, problem: Problem) -> tuple[frozenset[Fact], ...]:
    """Ground facts of which at most one holds at a time, as `solve(exclusive=)` takes them."""
    groups = (
        frozenset(option.ground({}) for option in options if isinstance(option, Atom))
        for invariant, _, options in instances(pack, State(Task(pack.domain, problem)))
        if invariant.rule != "always"
    )
    return tuple(group for group in dict.fromkeys(groups) if len(group) > 1)


def instances(pack: Pack, state: State) -> Iterator[Instance]:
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
