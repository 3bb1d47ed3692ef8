"""Findings for a goal that is about nothing."""

from collections.abc import Iterator

from planproof.audit.consistency import Consistency
from planproof.audit.facts import type_fault
from planproof.audit.objects import meant_name
from planproof.domains import Pack, goal_classes, read_back
from planproof.llm.task import Proposal, Task
from planproof.verifier import Atom, Condition, Exists, Finding, Forall, Problem, holds
from planproof.verifier.grounding.formula import conjuncts_of, negation
from planproof.verifier.grounding.grounder import Grounder
from planproof.verifier.pddl.conditions import conjuncts, leaves, named_objects

_RESTATE = "state what must be true once the instruction is carried out"


def strange_names(
    task: Task, proposal: Proposal, problem: Problem
) -> Iterator[Finding]:
    types = {**task.pack.domain.constants, **problem.objects}
    for name in sorted(named_objects(problem.goal) - types.keys()):
        meant = meant_name(task, proposal, name, types)
        fix = f"state a goal without {name}"
        if meant:
            fix = f"replace {name} with {meant} in the goal"
        yield Finding(
            "invented-goal-object",
            f"the goal is about {name}, and there is no such object",
            fix=fix,
            details={"object": name, "meant": meant},
        )
    for atom in dict.fromkeys(_atoms(problem.goal)):
        if reason := type_fault(task.pack, atom.ground({}), types):
            yield Finding(
                "ill-typed-goal",
                f"{atom} in the goal is ill-typed: {reason}",
                fix=f"state a goal without {atom}",
                details={"parts": [str(atom)]},
            )


def _atoms(goal: Condition) -> list[Atom]:
    return [leaf for leaf, _ in leaves(goal) if isinstance(leaf, Atom)]


def empty_classes(pack: Pack, problem: Problem) -> Iterator[Finding]:
    """Not while an object whose colour, say, is unknown could be a member."""
    read = {atom.predicate for atom in _atoms(problem.goal)}
    if any(fact[0] in read & pack.domain.static_predicates for fact in problem.unknown):
        return
    for each in goal_classes(pack, problem):
        if each.required and not each.members:
            yield Finding(
                "empty-class",
                f"the goal is about every {each.description}, and there is none",
                fix=f"state a goal that is not about every {each.description}",
                details={"class": each.description},
            )


def trivialities(
    pack: Pack, grounder: Grounder, consistency: Consistency
) -> Iterator[Finding]:
    """A goal that merely holds already is fine. One that cannot fail says nothing."""
    problem = grounder.task.problem
    goal = problem.goal
    denial = negation(grounder.goal())
    if not holds(pack.domain, problem) or _is_about_an_empty_type(goal, grounder):
        return
    at_rest = pack.goals.get("at-rest")
    if not any(leaves(goal)):
        reason = "it is empty"
    elif pack.domain.is_static(goal):
        reason = "it is only about facts that no action changes"
    elif consistency.clash(conjuncts_of(denial)):
        reason = "it holds whatever is done"
    elif at_rest and consistency.clash([denial, grounder.formula(at_rest, {})]):
        reason = f"it holds whenever {at_rest} does"
    else:
        return
    message = f"the goal asks for nothing: {read_back(pack, goal)} {goal}\n{reason}"
    yield Finding("trivial-goal", message, fix=_RESTATE, details={"parts": [str(goal)]})


def _is_about_an_empty_type(goal: Condition, grounder: Grounder) -> bool:
    """`Nothing is in the tray` is a fair goal, and met, on a table without items."""
    for part, sign in conjuncts(goal):
        if not isinstance(part, Exists | Forall):
            continue
        is_universal = isinstance(part, Forall) == sign
        if is_universal and not grounder.task.combinations(part.variables):
            return True
    return False
