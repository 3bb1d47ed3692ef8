"""Hold a state to its pack's invariants."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from planproof.domains.pack import Invariant, Pack
from planproof.domains.words import fill, listed
from planproof.verifier import (
    And,
    Atom,
    Compare,
    Condition,
    Fact,
    Finding,
    Fluent,
    Problem,
)
from planproof.verifier.pddl.conditions import (
    Binding,
    Forall,
    fluents_in,
    free_variables,
    leaves,
    substitute,
)
from planproof.verifier.semantics.matching import Facts, Pattern
from planproof.verifier.semantics.state import FALSE, TRUE, State
from planproof.verifier.semantics.task import PlanningTask

Instance = tuple[Invariant, Binding, list[Condition]]
"""An invariant for one binding of its `for_each`, with its ground options."""
_Matches = tuple[list[str], dict[Fact, list[Condition]]]
"""An option's `for_each` variables, and its ground atoms by those variables' values."""
_OPTIONS_SHOWN = 12


def broken_invariants(pack: Pack, problem: Problem) -> tuple[Finding, ...]:
    """Only what is known can break one: an unknown fact may be whichever way the
    invariant needs.
    """
    state = State(PlanningTask(pack.domain, problem))
    return tuple(breach(each, state) for each in broken_instances(pack, state))


def broken_instances(pack: Pack, state: State) -> Iterator[Instance]:
    """It takes time in proportion to the facts, and not to the facts that there could
    be.
    """
    for invariant in pack.invariants:
        variables = (*invariant.for_each, *invariant.over)
        if invariant.rule == "always" and all(
            state.truth(Forall(variables, option), {}) != FALSE
            for option in invariant.options
        ):
            continue
        for instance in instances_among(invariant, state, state.facts | state.unknown):
            if is_broken(instance, state):
                yield _instance(invariant, instance[1], state)


def instances_among(
    invariant: Invariant, state: State, facts: Iterable[Fact]
) -> Iterator[Instance]:
    """The invariant's instances, without options that count any other fact."""
    indexed = Facts(facts)
    matched: dict[Condition, _Matches] = {}
    if invariant.rule != "always":
        derived = state.task.domain.derived
        for option in invariant.options:
            if isinstance(option, Atom) and option.predicate not in derived:
                matched[option] = _matches(invariant, option, state, indexed)
    for binding in state.bindings(invariant.for_each, {}):
        options: list[Condition] = []
        for option in invariant.options:
            if option in matched:
                outer, found = matched[option]
                options += found.get(tuple(binding[name] for name in outer), ())
            else:
                options += _ground(invariant, option, binding, state)
        yield invariant, binding, list(dict.fromkeys(options))


def _matches(invariant: Invariant, atom: Atom, state: State, facts: Facts) -> _Matches:
    declared = (*invariant.for_each, *invariant.over)
    variables = [each for each in declared if each.name in atom.args]
    outer = [each.name for each in invariant.for_each if each.name in atom.args]
    pattern = Pattern(state.task, variables, [atom], ())
    found: dict[Fact, list[Condition]] = defaultdict(list)
    for match in pattern.matches(facts, lambda *_: True):
        found[tuple(match[name] for name in outer)].append(substitute(atom, match))
    return outer, found


def is_broken(instance: Instance, state: State) -> bool:
    invariant, _, options = instance
    rule = invariant.rule
    truths = [state.truth(option, {}) for option in options]
    if rule == "always":
        return FALSE in truths
    return truths.count(TRUE) > 1 or (rule == "exactly-one" and not any(truths))


def breach(instance: Instance, state: State) -> Finding:
    """Why an instance that is broken is so."""
    invariant, binding, options = instance
    truths = {option: state.truth(option, {}) for option in options}
    true = [str(option) for option, truth in truths.items() if truth == TRUE]
    false = [option for option, truth in truths.items() if truth == FALSE]
    others = ", ".join(map(str, false[:_OPTIONS_SHOWN]))
    if len(false) > _OPTIONS_SHOWN:
        others += f", and {len(false) - _OPTIONS_SHOWN} more"
    if invariant.rule == "always":
        reason = f"{false[0]} is false{_numbers(state, false[0])}"
        fix = _mending(state, false[0])
    elif true:
        reason = f"{listed(true)} hold together"
        fix = f"keep only one of {listed(true)}"
    else:
        reason = f"none of these holds: {others}"
        fix = f"add one of {others}"
    details = {
        "invariant": invariant.name,
        "objects": list(binding.values()),
        "true": true,
        "false": list(map(str, false)),
    }
    message = f"it must be that {say_invariant(invariant, binding)}\n{reason}"
    return Finding("invariant", message, fix=fix, details=details)


def say_invariant(invariant: Invariant, binding: Binding) -> str:
    return fill(
        invariant.phrase, {variable[1:]: name for variable, name in binding.items()}
    )


def _numbers(state: State, condition: Condition) -> str:
    """`, as (load) is 3`: the values that the condition compares."""
    fluents: list[Fluent] = []
    for leaf, _ in leaves(condition):
        if isinstance(leaf, Compare) and not free_variables(leaf):
            fluents += fluents_in(leaf.left, leaf.right)
    if not fluents:
        return ""
    said = []
    for fluent in dict.fromkeys(fluents):
        value = state.values.get(fluent.ground({}))
        if value is None:
            said.append(f"{fluent} has no value")
        else:
            said.append(f"{fluent} is {float(value):g}")
    return f", as {listed(said)}"


def _mending(state: State, condition: Condition) -> str:
    """The single changes of fact that would make a false condition true."""
    changes = []
    for atom in dict.fromkeys(
        leaf for leaf, _ in leaves(condition) if isinstance(leaf, Atom)
    ):
        if not free_variables(atom):
            trial, fact = state.copy(), atom.ground({})
            trial.facts ^= {fact}
            if trial.truth(condition, {}) == TRUE:
                changes.append(f"{'remove' if fact in state.facts else 'add'} {atom}")
    return (
        ", or ".join(sorted(changes)) or f"change the facts so that {condition} holds"
    )


def exclusive_groups(pack: Pack, problem: Problem) -> tuple[frozenset[Fact], ...]:
    """Ground facts of which at most one holds at a time, as `solve(exclusive=)` takes
    them.
    """
    state = State(PlanningTask(pack.domain, problem))
    groups = []
    for invariant, _, options in instances(pack, state):
        if invariant.rule == "always":
            continue
        atoms = [_as_atom(each, pack, state) for each in options]
        group = frozenset(atom.ground({}) for atom in atoms if atom)
        if len(group) > 1:
            groups.append(group)
    return tuple(dict.fromkeys(groups))


def _as_atom(option: Condition, pack: Pack, state: State) -> Atom | None:
    """The one fact that it comes to, once what never changes is filled in."""
    if isinstance(option, And):
        fixed = [part for part in option.parts if pack.domain.is_static(part)]
        others = [part for part in option.parts if part not in fixed]
        if len(others) == 1 and all(state.truth(part, {}) == TRUE for part in fixed):
            option = others[0]
    return option if isinstance(option, Atom) else None


def instances(pack: Pack, state: State) -> Iterator[Instance]:
    for invariant in pack.invariants:
        for binding in state.bindings(invariant.for_each, {}):
            yield _instance(invariant, binding, state)


def _instance(invariant: Invariant, binding: Binding, state: State) -> Instance:
    options = []
    for option in invariant.options:
        options += _ground(invariant, option, binding, state)
    return invariant, binding, list(dict.fromkeys(options))


def _ground(
    invariant: Invariant, option: Condition, binding: Binding, state: State
) -> list[Condition]:
    over = [
        variable
        for variable in invariant.over
        if variable.name in free_variables(option)
    ]
    return [substitute(option, each) for each in state.bindings(over, binding)]
