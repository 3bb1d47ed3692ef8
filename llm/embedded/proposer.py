"""The proposer that needs no model: the built-in reader states the goal, and pyperplan finds the plan."""

from collections.abc import Sequence
from dataclasses import replace

from planproof.domains import named_objects
from planproof.llm.embedded.place_grammar import ORDER_WORDS
from planproof.llm.embedded.planning import find_plan
from planproof.llm.embedded.reader import left_alone, read_goal
from planproof.llm.embedded.tokens import tokenize
from planproof.llm.task import Proposal, Task
from planproof.verifier import Abstention, Round, holds


class EmbeddedProposer:
    name = "built-in reader and pyperplan (no language model)"

    def propose(self, task: Task, history: Sequence[Round[Proposal]] = ()) -> Proposal | Abstention:
        if history:
            # The same task always gets the same plan, so another round would only repeat it.
            return Abstention("The planner's only plan was sent back.", history[-1].findings)
        goal = task.goal
        if goal is None:
            if task.scene is None:
                return Abstention(
                    "The built-in reader needs an observed scene. For a problem alone, pass --model."
                )
            stated = read_goal(task.instruction, task.pack, task.scene)
            if isinstance(stated, Abstention):
                return stated
            goal = stated

        problem, named = replace(task.problem, goal=goal), named_objects(goal)
        if missing := sorted(named - problem.objects.keys() - task.pack.domain.constants.keys()):
            return Abstention(f"The goal is about {', '.join(missing)}, which this look did not find.")
        if holds(task.pack.domain, problem):
            return Proposal(goal, (), True, self.name)
        untouchable = (
            left_alone(task.instruction, task.pack, task.scene) & named if task.scene else frozenset()
        )
        planned = find_plan(task.pack, problem, untouchable)
        if isinstance(planned, Abstention):
            return planned
        notes = planned.notes
        if not planned.in_goal_order and ORDER_WORDS.intersection(tokenize(task.instruction)):
            notes += ("The steps are not in the instruction's order, which would not reach the goal.",)
        return Proposal(goal, planned.steps, False, self.name, notes)
