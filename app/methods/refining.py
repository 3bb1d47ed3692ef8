"""Tighten a proposer's boxes with a detector."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from planproof.audit.boxes import is_proper
from planproof.llm.task import Proposal, Proposer, Task
from planproof.perception.detectors import Detector
from planproof.perception.scene import Box
from planproof.pictures import MODEL_SCALE, in_pixels, rescaled
from planproof.verifier import Abstention, Round


@dataclass(frozen=True)
class Refining:
    """A proposer whose boxes a detector tightens around what is in them, before they
    are audited.
    """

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
        image = task.picture.plain
        distinct = {}
        for group in (proposal.boxes, *proposal.step_boxes):
            for box in filter(is_proper, group.values()):
                distinct[str(box)] = box
        if not distinct:
            return proposal
        refined = self.detector.refine(image, in_pixels(distinct, image.size))
        tight = rescaled(refined, image.size, MODEL_SCALE)

        def tightened(boxes: Mapping[str, Box]) -> dict[str, Box]:
            return {name: tight.get(str(box), box) for name, box in boxes.items()}

        return replace(
            proposal,
            boxes=tightened(proposal.boxes),
            step_boxes=tuple(map(tightened, proposal.step_boxes)),
        )
