"""A goal and facts for the methods that write only a plan, so that the plan can be validated."""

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
    """The model is asked for what the task lacks, and the planner gets a task that has it."""

    def __init__(
        self, planner: Proposer, model: Model, states_goal: bool = True
    ) -> None:
        self._planner, self._writer, self._states_goal = (
            planner,
            ModelProposer(model, False),
            states_goal,
        )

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
        kept: Proposal | None = task.memory.get(_KEY) if history else None
        against = [
            review
            for latest in history[-1:]
            for review in latest.reviews
            if review.blocks
            and (review.checker in _OF_THE_STATEMENT or (kept and kept.faults))
        ]
        if kept and not against:
            return kept
        # Measured facts are told. Only a photograph has to be read.
        asked = replace(task, picture=None) if task.has("facts") else task
        earlier = [Round(len(history), kept, tuple(against))] if kept else []
        stated = task.memory[_KEY] = self._writer.propose(asked, earlier)
        return stated
