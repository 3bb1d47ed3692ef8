"""Findings for a goal that no state satisfies, or that no plan reaches."""

from collections.abc import Iterator, Sequence

from planproof.audit.consistency import Consistency
from planproof.audit.reachability import Reachability
from planproof.domains import Pack, broken_invariants, read_back
from planproof.domains.invariants import exclusive_groups
from planproof.domains.words import listed
from planproof.verifier import And, Atom, Condition, Finding, Not, Or, Problem, solve
from planproof.verifier.grounding.formula import (
    Formula,
    Junction,
    Literal,
    Test,
    conjuncts_of,
)
from planproof.verifier.grounding.grounder import Grounder
from planproof.verifier.pddl.conditions import conjuncts, form
from planproof.verifier.semantics.state import FALSE

_SOLVE_SECONDS = 2.0
_MOST_LEAVES = 12


def contradictions(
    pack: Pack, grounder: Grounder, consistency: Consistency
) -> Iterator[Finding]:
    """Also parts that unchanging facts deny, since those are false in every state."""
    goal = grounder.goal()
    if goal == FALSE:
        for part, sign in conjuncts(grounder.task.problem.goal):
            if grounder.formula(part, {}, sign) == FALSE:
                reason = "it is false because of facts that no action changes"
                yield _unreachable(pack, [part if sign else Not(part)], reason)
    elif consistency.clash(conjuncts_of(goal)):
        core = consistency.core(conjuncts_of(goal))
        clash, parts = consistency.clash(core), _conditions(core, grounder)
        rules = clash.rules[:3] if clash else ()
        lines = [
            f"the goal contradicts itself: {_said(pack, parts)}",
            *(f"it must be that {r}" for r in rules),
        ]
        details = {"parts": list(map(str, parts)), "invariants": list(rules)}
        yield Finding(
            "contradictory-goal", "\n".join(lines), fix=_without(parts), details=details
        )


def obstacles(
    pack: Pack, grounder: Grounder, consistency: Consistency
) -> Iterator[Finding]:
    problem, goal = grounder.task.problem, grounder.goal()
    reach = Reachability(grounder)
    if hopeless := [part for part in conjuncts_of(goal) if not reach.possible(part)]:
        for part in hopeless:
            yield _unreachable(
                pack,
                _conditions([part], grounder),
                "no step that can ever run brings it about",
            )
    elif broken_invariants(pack, problem):
        return  # The other proofs rest on the invariants.
    elif ring := reach.deadlock(goal, consistency):
        parts = _conditions(ring, grounder)
        message = f"the goal contradicts itself: {_said(pack, parts)}\nnone of these can be the last to come true"
        details = {"parts": list(map(str, parts)), "invariants": []}
        yield Finding(
            "contradictory-goal", message, fix=_without(parts), details=details
        )
    elif (scarce := reach.scarce(goal)) and _is_unsolvable(pack, problem):
        values = [
            f"{pack.say_fact(f)}, {form(*f)}, is {problem.values.get(f, 0):g}"
            for f in scarce
        ]
        yield _unreachable(
            pack,
            [problem.goal],
            f"no sequence of steps reaches it, and {listed(values)}",
        )


def _is_unsolvable(pack: Pack, problem: Problem) -> bool:
    """The planner reads an unknown fact as an obstacle, so its proof counts only where there is none."""
    if problem.unknown:
        return False
    groups = exclusive_groups(pack, problem)
    return (
        solve(pack.domain, problem, time_limit=_SOLVE_SECONDS, exclusive=groups).status
        == "unsolvable"
    )


def _unreachable(pack: Pack, parts: Sequence[Condition], reason: str) -> Finding:
    message = f"the goal cannot be reached: {_said(pack, parts)}\n{reason}"
    return Finding(
        "unreachable-goal",
        message,
        fix=_without(parts),
        details={"parts": list(map(str, parts))},
    )


def _said(pack: Pack, parts: Sequence[Condition]) -> str:
    return f"{read_back(pack, And(tuple(parts)))} {' '.join(map(str, parts))}"


def _without(parts: Sequence[Condition]) -> str:
    if len(parts) == 1:
        return f"state a goal that does not ask for {parts[0]}"
    return f"state a goal that does not ask for all of {listed(list(map(str, parts)))}"


def _conditions(formulas: Sequence[Formula], grounder: Grounder) -> list[Condition]:
    """Ground parts as conditions, or the goal as it was written if they are too long to read."""
    left = _MOST_LEAVES

    def written(formula: Formula) -> Condition:
        nonlocal left
        if isinstance(formula, Junction) and left >= 0:
            return (And if formula.conjunctive else Or)(
                tuple(map(written, formula.parts))
            )
        left -= 1
        if not isinstance(formula, Literal | Test):
            return Or() if formula == FALSE else And()
        leaf = (
            formula.comparison
            if isinstance(formula, Test)
            else Atom(formula.fact[0], formula.fact[1:])
        )
        return leaf if formula.positive else Not(leaf)

    conditions = list(map(written, formulas))
    return conditions if left >= 0 else [grounder.task.problem.goal]
