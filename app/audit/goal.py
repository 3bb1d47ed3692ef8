"""The audit of a goal.

Whether it is the one that the instruction means is for the critic to say.
"""

from contextlib import suppress

from planproof.audit.consistency import Consistency, OpenGrounder
from planproof.audit.feasibility import contradictions, obstacles
from planproof.audit.review import review_of
from planproof.audit.subject import empty_classes, strange_names, trivialities
from planproof.llm.task import Need, Proposal, Task
from planproof.verifier import Condition, Finding, InputError, Review, check_plan, holds
from planproof.verifier.grounding.budget import Deadline, GaveUp
from planproof.verifier.pddl.conditions import conjuncts
from planproof.verifier.semantics.task import PlanningTask

_GROUNDING_SECONDS = 10.0


class GoalAudit:
    """Is the goal about something, free of contradiction and within reach?

    Once it is frozen: is it kept?
    """

    name = "goal audit"
    needs: tuple[Need, ...] = ()

    def check(self, task: Task, proposal: Proposal) -> Review:
        if task.goal is not None:
            return review_of(self.name, _changes(task.goal, proposal.goal))
        try:
            return review_of(self.name, _faults(task, proposal))
        except InputError as error:
            return review_of(self.name, [error.finding])


def _changes(frozen: Condition, goal: Condition) -> list[Finding]:
    if set(conjuncts(goal)) == set(conjuncts(frozen)):
        return []
    details = {"goal": str(frozen)}
    return [
        Finding(
            "goal-changed",
            "the goal is not the frozen one",
            fix=f"keep {frozen}",
            details=details,
        )
    ]


def _faults(task: Task, proposal: Proposal) -> list[Finding]:
    """Only the first kind of fault is reported, since later ones follow from it."""
    pack = task.pack
    problem = task.problem_of(proposal)
    findings = list(strange_names(task, proposal, problem))
    if not findings:
        findings = list(empty_classes(pack, problem))
    if findings:
        return findings
    planning = PlanningTask(pack.domain, problem)
    # Timed literals change facts that no action does, which the grounder would take
    # for fixed.
    if planning.is_temporal:
        return []
    # A valid plan proves the goal possible, unless it starts from facts that may
    # themselves not be.
    is_reached = check_plan(pack.domain, problem, proposal.steps).valid
    is_possible = is_reached and task.has("facts")
    if is_possible and not holds(pack.domain, problem):
        return []
    with suppress(GaveUp, RecursionError):
        grounder = OpenGrounder(planning, Deadline(_GROUNDING_SECONDS), one_way=False)
        consistency = Consistency(pack, grounder)
        findings += trivialities(pack, grounder, consistency)
        if not findings and not is_possible:
            findings += contradictions(pack, grounder, consistency)
        if not findings and not is_reached:
            findings += obstacles(pack, grounder, consistency)
    return findings
