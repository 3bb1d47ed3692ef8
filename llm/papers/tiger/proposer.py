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
    """Once the first plan has passed, the model is not asked again: a later cycle plans the same subgoals."""

    def __init__(self, model: Model) -> None:
        self.model, self.name = model, model.name

    def propose(
        self, task: Task, history: Sequence[Round[Proposal]]
    ) -> Proposal | Abstention:
        if task.cycle > 1 and _KEY in task.memory:
            proposal = self._planned(task, *task.memory[_KEY])
            if findings := history[-1].findings if history else proposal.faults:
                return Abstention(
                    "the subgoals are fixed, and cannot be met in this scene", findings
                )
            return proposal
        findings_before = [
            line
            for latest in history[-1:]
            for line in briefing.feedback_lines(latest.findings)
        ]
        reply = ""
        try:
            planned = outline(
                self.model, task.pack, briefing.wish(task), findings_before
            )
            reply = planned.reply
            members: dict[str, list[str]] = {}
            for word, count in planned.counts.items():
                # Two keywords of one subgoal are two things.
                others = {
                    other
                    for each in planned.subgoals
                    if word in each.args
                    for other in each.args
                }
                taken = {name for other in others for name in members.get(other, ())}
                free = [
                    name
                    for name in _candidates(task, planned, word)
                    if name not in taken
                ]
                members[word] = ground(self.model, task, word, count, free)
        except UnusableSubgoals as error:
            return unreadable(self.name, error.fault, error.reply or reply)
        wanted = targets(task.pack, task.problem, grounded(planned.subgoals, members))
        if isinstance(wanted, Finding):
            return unreadable(self.name, wanted, reply)
        task.memory[_KEY] = wanted, reply
        return self._planned(task, wanted, reply)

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
        options = product(
            *([name] if each == word else samples.values() for each in subgoal.args)
        )
        return any(
            meaning(task.pack, Subgoal(subgoal.verb, args), types) is not None
            for args in options
        )

    kinds = {
        kind
        for kind, name in samples.items()
        if all(can_stand(name, each) for each in uses)
    }
    return [
        name
        for name, kind in (types if uses else task.problem.objects).items()
        if kind in kinds
    ]
