"""Keywords, subgoals, grounding, and a plan for each subgoal in turn."""

from collections.abc import Sequence
from itertools import product

from planproof.llm import briefing
from planproof.llm.model import Model
from planproof.llm.papers.tiger.grounder import ground
from planproof.llm.papers.tiger.legs import Target, goal_of, plan_in_turn, targets
from planproof.llm.papers.tiger.planner import Outline, UnusableSubgoals, outline
from planproof.llm.papers.tiger.subgoals import FIND, VERBS, Subgoal, grounded, meaning
from planproof.llm.task import Proposal, Task, unreadable
from planproof.verifier import Abstention, Finding, Round

_KEY = "tiger"


class Tiger:
    """Once the first plan has passed, the model is not asked again: a later cycle plans
    the same subgoals.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.name = model.name

    def propose(
        self, task: Task, history: Sequence[Round[Proposal]]
    ) -> Proposal | Abstention:
        if task.cycle > 1 and _KEY in task.memory:
            proposal = self._planned(task, *task.memory[_KEY])
            findings = history[-1].findings if history else proposal.faults
            if findings:
                return Abstention(
                    "the subgoals are fixed, and cannot be met in this scene", findings
                )
            return proposal
        feedback = []
        if history:
            feedback = briefing.feedback_lines(history[-1].findings)
        instruction = briefing.instruction_of(task)
        reply = ""
        try:
            planned = outline(self.model, task.pack, instruction, feedback)
            reply = planned.reply
            members = self._members(task, planned)
        except UnusableSubgoals as error:
            return unreadable(self.name, error.fault, error.reply or reply)
        wanted = targets(task.pack, task.problem, grounded(planned.subgoals, members))
        if isinstance(wanted, Finding):
            return unreadable(self.name, wanted, reply)
        task.memory[_KEY] = wanted, reply
        return self._planned(task, wanted, reply)

    def _members(self, task: Task, planned: Outline) -> dict[str, list[str]]:
        """The objects that each keyword stands for. Raises `UnusableSubgoals`."""
        members: dict[str, list[str]] = {}
        for word, count in planned.counts.items():
            # Two keywords of one subgoal are two things.
            taken: set[str] = set()
            for subgoal in planned.subgoals:
                if word in subgoal.args:
                    for other in subgoal.args:
                        taken.update(members.get(other, ()))
            candidates = _candidates(task, planned, word)
            free = [name for name in candidates if name not in taken]
            members[word] = ground(self.model, task, word, count, free)
        return members

    def _planned(self, task: Task, wanted: Sequence[Target], reply: str) -> Proposal:
        goal = goal_of(wanted) if task.goal is None else task.goal
        legs = plan_in_turn(
            task.pack, task.problem_for(goal), wanted, resuming=task.cycle > 1
        )
        if isinstance(legs, Finding):
            return unreadable(self.name, legs, reply)
        steps = tuple(step for leg in legs for step in leg.steps)
        note = "Subgoals: " + "; ".join(str(target.subgoal) for target in wanted)
        return Proposal(goal, steps, not steps, self.name, (note,), reply=reply)


def _candidates(task: Task, planned: Outline, word: str) -> list[str]:
    """The objects of which all the keyword's subgoals can be said."""
    types = {**task.pack.domain.constants, **task.problem.objects}
    samples = {kind: name for name, kind in types.items()}
    can_find = any(template in task.pack.goals for template in VERBS[FIND])
    uses = [
        each
        for each in planned.subgoals
        if word in each.args and (can_find or each.verb != FIND)
    ]

    def can_stand(name: str, subgoal: Subgoal) -> bool:
        choices = [[name] if arg == word else samples.values() for arg in subgoal.args]
        for args in product(*choices):
            if meaning(task.pack, Subgoal(subgoal.verb, args), types) is not None:
                return True
        return False

    kinds = set()
    for kind, sample in samples.items():
        if all(can_stand(sample, subgoal) for subgoal in uses):
            kinds.add(kind)
    objects = types if uses else task.problem.objects
    return [name for name, kind in objects.items() if kind in kinds]
