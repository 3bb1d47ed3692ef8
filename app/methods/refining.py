"""Tighten a proposer's boxes with a detector."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from planproof.audit.boxes import is_proper
from planproof.llm.task import Proposal, Proposer, Task
from planproof.perception.detectors import Detector
from planproof.pictures import MODEL_SCALE, in_pixels, rescaled
from planproof.verifier import Abstention, Round


@dataclass(frozen=True)
class Refining:
    """A proposer whose boxes a detector tightens around what is in them, before they are audited."""

    proposer: Proposer
    detector: Detector

    @property
    def name(self) -> str:
        return self.proposer.name

    def propose(
        self, task: Task, history: Sequence[Round[Proposal]]
    ) -> Proposal | Abstention:
        proposal = self.proposer.propose(task, history)
        if isinstance(proposal, Abstention) or task.picture is None:
            return proposal
        image, groups = task.picture.plain, (proposal.boxes, *proposal.step_boxes)
        distinct = {
            str(box): box
            for group in groups
            for box in group.values()
            if is_proper(box)
        }
        if not distinct:
            return proposal
        tight = rescaled(
            self.detector.refine(image, in_pixels(distinct, image.size)),
            image.size,
            MODEL_SCALE,
        )
        boxes, *steps = (
            {name: tight.get(str(box), box) for name, box in group.items()}
            for group in groups
        )
        return replace(proposal, boxes=boxes, step_boxes=tuple(steps))
