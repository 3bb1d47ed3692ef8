"""Watch moves for a broken invariant, and say what to change in the action that broke it."""

from collections.abc import Iterable, Iterator

from planproof.authoring.pack_lint.counterexamples import Counterexample
from planproof.domains.invariants import breach, instances, is_broken
from planproof.domains.pack import Pack
from planproof.verifier import Atom, Compare, Fact, Finding, Position
from planproof.verifier.analysis.walks import Transition
from planproof.verifier.finding import Severity, counted
from planproof.verifier.pddl.conditions import form, free_variables, leaves, number_text
from planproof.verifier.semantics.state import State
from planproof.verifier.semantics.task import PlanningTask

_STEPS_SHOWN = 12


class Watch:
    def __init__(self, pack: Pack, task: PlanningTask, problem: str) -> None:
        self._instances, self._problem = list(instances(pack, State(task))), problem

    def holds_in(self, state: State) -> bool:
        return not any(is_broken(each, state) for each in self._instances)

    def breaches(self, moves: Iterable[Transition]) -> Iterator[Counterexample]:
        """Of the moves that start where all invariants hold."""
        for (*plan, step), before, after in moves:
            broken = [each for each in self._instances if is_broken(each, after)]
            for each in broken if broken and self.holds_in(before) else ():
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
        subjects = {*step.args, *instance[1].values()}
        values = sorted(
            item for item in before.values.items() if subjects.issuperset(item[0][1:])
        )
        facts += [
            form("=", form(*fluent), number_text(float(value)))
            for fluent, value in values
        ]
        lines.append(f"in the state {' '.join(facts) or 'where no fact holds'}")
    elif len(plan) > _STEPS_SHOWN:
        last = " ".join(map(str, plan[-4:]))
        lines.append(
            f"in {problem}, after {counted(len(plan), 'step')} (--json has them) that end with {last}"
        )
    else:
        lines.append(
            f"in {problem}, {'after ' + ' '.join(map(str, plan)) if plan else 'at the start'}"
        )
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
    details |= {"problem": problem, "plan": [*map(str, plan)]} if problem else {}
    return Finding(
        "broken-invariant", "\n".join(lines), None, position, fix, severity, details
    )


def _fix(example: Counterexample) -> str:
    """A single fact that, had the step changed it too, would have kept the invariant."""
    step, before, after, instance, *_ = example
    domain = before.task.domain
    parameters = domain.actions[step.action].parameters
    names = {
        arg: parameter.name
        for parameter, arg in zip(parameters, step.args, strict=True)
    }
    read = [leaf for option in instance[2] for leaf, _ in leaves(option)]
    atoms = [
        each for each in read if isinstance(each, Atom) and not free_variables(each)
    ]
    mending = []
    for fact in dict.fromkeys(
        each.ground({}) for each in atoms if each.predicate not in domain.derived
    ):
        trial = after.copy()
        trial.facts ^= {fact}
        if (fact in before.facts) == (fact in after.facts) and not is_broken(
            instance, trial
        ):
            mending.append(fact)

    def lifted(fact: Fact, holds: bool) -> str:
        atom = form(
            fact[0],
            *(
                names.get(arg, arg if arg in domain.constants else "?other")
                for arg in fact[1:]
            ),
        )
        return atom if holds else form("not", atom)

    texts = list(
        dict.fromkeys(lifted(fact, fact not in after.facts) for fact in mending)
    )
    texts = [text for text in texts if "?other" not in text] or texts
    if not texts:
        is_numeric = any(isinstance(leaf, Compare) for leaf in read)
        return (
            "bound the value in its precondition"
            if is_numeric
            else "check its precondition and its effects"
        )
    choice = " or ".join(texts[:3])
    return f"add the effect {choice}" + (
        "" if example.is_certain else ", or a precondition that rules this out"
    )
