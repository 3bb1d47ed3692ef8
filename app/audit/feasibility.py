"""Findings for a goal that no state satisfies, or that no plan reaches."""

from collections.abc import Iterator, Sequence

from planproof.audit.consistency import Consistency
from planproof.audit.reachability import deadlock, scarce_counters
from planproof.domains import Pack, broken_invariants, read_back
from planproof.domains.invariants import exclusive_groups
from planproof.domains.words import listed
from planproof.verifier import And, Atom, Condition, Finding, Not, Or, Problem, solve
from planproof.verifier.analysis.reachability import RelaxedTask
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
        clash = consistency.clash(core)
        rules = clash.rules[:3] if clash else ()
        reasons = [f"it must be that {rule}" for rule in rules]
        yield _contradictory(pack, _conditions(core, grounder), reasons, rules)


def obstacles(
    pack: Pack, grounder: Grounder, consistency: Consistency
) -> Iterator[Finding]:
    """Three quick proofs that no plan reaches the goal.

    Where none applies, the goal gets the benefit of the doubt.
    """
    problem = grounder.task.problem
    goal = grounder.goal()
    relaxed = RelaxedTask(grounder)
    hopeless = [part for part in conjuncts_of(goal) if not relaxed.is_reachable(part)]
    if hopeless:
        reason = "no step that can ever run brings it about"
        for part in hopeless:
            yield _unreachable(pack, _conditions([part], grounder), reason)
    elif broken_invariants(pack, problem):
        return  # The other proofs rest on the invariants.
    elif ring := deadlock(relaxed, goal, consistency):
        reason = "none of these can be the last to come true"
        yield _contradictory(pack, _conditions(ring, grounder), [reason], ())
    elif (scarce := scarce_counters(relaxed, goal)) and _is_unsolvable(pack, problem):
        values = []
        for fluent in scarce:
            value = problem.values.get(fluent, 0)
            values.append(f"{pack.say_fact(fluent)}, {form(*fluent)}, is {value:g}")
        reason = f"no sequence of steps reaches it, and {listed(values)}"
        yield _unreachable(pack, [problem.goal], reason)


def _is_unsolvable(pack: Pack, problem: Problem) -> bool:
    """The planner's proof counts only where no fact is unknown.

    It reads an unknown fact as an obstacle.
    """
    if problem.unknown:
        return False
    groups = exclusive_groups(pack, problem)
    solution = solve(pack.domain, problem, time_limit=_SOLVE_SECONDS, exclusive=groups)
    return solution.status == "unsolvable"


def _contradictory(
    pack: Pack, parts: Sequence[Condition], reasons: Sequence[str], rules: Sequence[str]
) -> Finding:
    lines = [f"the goal contradicts itself: {_said(pack, parts)}", *reasons]
    return Finding(
        "contradictory-goal",
        "\n".join(lines),
        fix=_without(parts),
        details={"parts": list(map(str, parts)), "invariants": list(rules)},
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
    """Ground parts as conditions, or the goal as written if they are too long."""
    left = _MOST_LEAVES

    def written(formula: Formula) -> Condition:
        nonlocal left
        if isinstance(formula, Junction) and left >= 0:
            parts = tuple(map(written, formula.parts))
            return And(parts) if formula.conjunctive else Or(parts)
        left -= 1
        if isinstance(formula, Literal | Test):
            return _leaf_condition(formula)
        if formula == FALSE:
            return Or()
        return And()

    conditions = list(map(written, formulas))
    if left < 0:
        return [grounder.task.problem.goal]
    return conditions


def _leaf_condition(leaf: Literal | Test) -> Condition:
    if not leaf.positive:
        return Not(_unsigned(leaf))
    return _unsigned(leaf)


def _unsigned(leaf: Literal | Test) -> Condition:
    if isinstance(leaf, Test):
        return leaf.comparison
    return Atom(leaf.fact[0], leaf.fact[1:])
