"""The steps that can run in a state."""

from collections.abc import Iterator

from planproof.verifier.pddl.conditions import Atom, Binding, Signed, conjuncts
from planproof.verifier.pddl.domain import Action
from planproof.verifier.pddl.problem import Step
from planproof.verifier.semantics.arithmetic import Undefined
from planproof.verifier.semantics.matching import Facts, Pattern
from planproof.verifier.semantics.state import TRUE, State
from planproof.verifier.semantics.transition import GroundEffects


def applicable_steps(state: State) -> list[Step]:
    """Of the actions that take no time, in the domain's order and then by name."""
    facts = Facts(state.facts)
    steps = []
    for action in state.task.domain.actions.values():
        effects = state.task.domain.templates[action.name].effects
        found = []
        for binding in bindings_where(state, facts, action):
            try:
                if effects:
                    GroundEffects(state, effects, binding)
            except Undefined:
                continue
            found.append(tuple(binding[each.name] for each in action.parameters))
        steps += [Step(action.name, args) for args in sorted(found)]
    return steps


def bindings_where(state: State, facts: Facts, action: Action) -> Iterator[Binding]:
    """Those that meet its precondition: one binding, changed in place."""
    atoms: list[Atom] = []
    tests: list[Signed] = []
    for part, positive in conjuncts(action.precondition):
        if (
            positive
            and isinstance(part, Atom)
            and part.predicate not in state.task.domain.derived
        ):
            atoms.append(part)
        else:
            tests.append((part, positive))

    def passes(test: Signed, binding: Binding) -> bool:
        return state.truth(test[0], binding, test[1]) == TRUE

    return Pattern(state.task, action.parameters, atoms, tests).matches(facts, passes)
