"""A goal and facts for the methods that write only a plan, so that the plan can be
validated.
"""

from collections.abc import Sequence
from dataclasses import replace

from planproof.llm.model import Model
from planproof.llm.planner.proposer import ModelProposer
from planproof.llm.task import Proposal, Proposer, Task
from planproof.verifier import Abstention, Round

_KEY = "stated"
_OF_THE_STATEMENT = (
    "problem audit",
    "goal audit",
    "built-in reader",
    "goal critic",
    "fact check",
)


class Stating:
    """The model is asked for what the task lacks, and the planner gets a task that has
    it.
    """

    def __init__(
        self, planner: Proposer, model: Model, states_goal: bool = True
    ) -> None:
        self._planner = planner
        self._writer = ModelProposer(model, False)
        self._states_goal = states_goal

    @property
    def name(self) -> str:
        return self._planner.name

    def propose(
        self, task: Task, history: Sequence[Round[Proposal]]
    ) -> Proposal | Abstention:
        if task.has("facts") and not (self._states_goal and task.goal is None):
            return self._planner.propose(task, history)
        stated = self._statement(task, history)
        if isinstance(stated, Abstention) or stated.faults:
            return stated
        told = replace(task, goal=stated.goal if self._states_goal else task.goal)
        if not task.has("facts") and stated.stated and task.picture:
            picture = replace(
                task.picture, boxes={**stated.boxes, **task.picture.boxes}
            )
            told = replace(told, problem=stated.stated, picture=picture, facts="given")
        proposal = self._planner.propose(told, history)
        if isinstance(proposal, Abstention) or task.has("facts"):
            return proposal
        return replace(proposal, stated=stated.stated, boxes=stated.boxes)

    def _statement(
        self, task: Task, history: Sequence[Round[Proposal]]
    ) -> Proposal | Abstention:
        """It is written again only if it was at fault."""
        earlier = []
        kept: Proposal | None = task.memory.get(_KEY)
        if history and kept:
            against = [each for each in history[-1].reviews if each.blocks]
            if not kept.faults:
                against = [
                    each for each in against if each.checker in _OF_THE_STATEMENT
                ]
            if not against:
                return kept
            earlier.append(Round(len(history), kept, tuple(against)))
        if task.has("facts"):
            # Measured facts are told. Only a photograph has to be read.
            task = replace(task, picture=None)
        stated = self._writer.propose(task, earlier)
        task.memory[_KEY] = stated
        return stated
