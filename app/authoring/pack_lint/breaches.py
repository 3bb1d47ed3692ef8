"""Watch moves for a broken invariant, and say what to change in the action at fault."""

from collections.abc import Iterable, Iterator, Sequence

from planproof.authoring.pack_lint.counterexamples import Counterexample
from planproof.domains.invariants import breach, instances, is_broken
from planproof.domains.pack import Pack
from planproof.verifier import Atom, Compare, Condition, Fact, Finding, Position, Step
from planproof.verifier.analysis.walks import Transition
from planproof.verifier.finding import Severity, counted
from planproof.verifier.pddl.conditions import form, free_variables, leaves, number_text
from planproof.verifier.semantics.state import State
from planproof.verifier.semantics.task import PlanningTask

_STEPS_SHOWN = 12
_OTHER = "?other"
"""Stands for an object that the action does not name."""


class Watch:
    def __init__(self, pack: Pack, task: PlanningTask, problem: str) -> None:
        self._instances = list(instances(pack, State(task)))
        self._problem = problem

    def holds_in(self, state: State) -> bool:
        return not any(is_broken(each, state) for each in self._instances)

    def breaches(self, moves: Iterable[Transition]) -> Iterator[Counterexample]:
        """Of the moves that start where all invariants hold."""
        for (*plan, step), before, after in moves:
            broken = [each for each in self._instances if is_broken(each, after)]
            if not broken or not self.holds_in(before):
                continue
            for each in broken:
                yield Counterexample(
                    step, before, after, each, False, tuple(plan), self._problem
                )


def breach_finding(
    example: Counterexample, position: Position | None, severity: Severity = "error"
) -> Finding:
    step, before, after, instance, _, plan, problem = example
    rule, reason = breach(instance, after).message.split("\n")
    lines = [f"'{step.action}' breaks the invariant '{instance[0].name}'", rule]
    facts = [form(*fact) for fact in sorted(before.facts)]
    if problem is None:
        facts += _relevant_values(example)
        lines.append(f"in the state {' '.join(facts) or 'where no fact holds'}")
    else:
        lines.append(f"in {problem}, {_way_there(plan)}")
    lines.append(f"{step} can run, and then {reason}")
    fix = _fix(example)
    if severity != "error":
        fix += "; if that state cannot occur, add an invariant that says so"
    details = {
        "action": step.action,
        "invariant": instance[0].name,
        "step": str(step),
        "state": facts,
    }
    if problem:
        details |= {"problem": problem, "plan": [*map(str, plan)]}
    return Finding(
        "broken-invariant", "\n".join(lines), None, position, fix, severity, details
    )


def _relevant_values(example: Counterexample) -> list[str]:
    """The numbers, before the step, of the objects that it and the invariant name."""
    _, binding, _ = example.instance
    subjects = {*example.step.args, *binding.values()}
    texts = []
    for fluent, value in sorted(example.before.values.items()):
        if subjects.issuperset(fluent[1:]):
            texts.append(form("=", form(*fluent), number_text(float(value))))
    return texts


def _way_there(plan: Sequence[Step]) -> str:
    if not plan:
        return "at the start"
    if len(plan) <= _STEPS_SHOWN:
        return "after " + " ".join(map(str, plan))
    last = " ".join(map(str, plan[-4:]))
    return f"after {counted(len(plan), 'step')} (--json has them) that end with {last}"


def _fix(example: Counterexample) -> str:
    _, _, options = example.instance
    read: list[Condition] = []
    for option in options:
        read += [leaf for leaf, _ in leaves(option)]
    effects = [_as_effect(fact, example) for fact in _mending_facts(example, read)]
    effects = list(dict.fromkeys(effects))
    effects = [effect for effect in effects if _OTHER not in effect] or effects
    if not effects:
        if any(isinstance(leaf, Compare) for leaf in read):
            return "bound the value in its precondition"
        return "check its precondition and its effects"
    fix = f"add the effect {' or '.join(effects[:3])}"
    if not example.is_certain:
        fix += ", or a precondition that rules this out"
    return fix


def _mending_facts(example: Counterexample, read: list[Condition]) -> Iterator[Fact]:
    """Each fact that, had the step changed it too, would have kept the invariant."""
    before, after = example.before, example.after
    for leaf in read:
        if not isinstance(leaf, Atom) or free_variables(leaf):
            continue
        if leaf.predicate in before.task.domain.derived:
            continue
        fact = leaf.ground({})
        if (fact in before.facts) != (fact in after.facts):
            continue
        trial = after.copy()
        trial.facts ^= {fact}
        if not is_broken(example.instance, trial):
            yield fact


def _as_effect(fact: Fact, example: Counterexample) -> str:
    """The effect that would change the fact, in terms of the action's parameters."""
    domain = example.before.task.domain
    parameters = domain.actions[example.step.action].parameters
    names = {constant: constant for constant in domain.constants}
    for parameter, arg in zip(parameters, example.step.args, strict=True):
        names[arg] = parameter.name
    atom = form(fact[0], *(names.get(arg, _OTHER) for arg in fact[1:]))
    if fact in example.after.facts:
        return form("not", atom)
    return atom
