"""The picture that a model is shown, and its boxes on the model's scale and in pixels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from PIL import Image

from planproof.audit.boxes import is_proper
from planproof.llm.task import BOX_SCALE, Picture, Proposal, Proposer, Task
from planproof.loop.looking import Look
from planproof.perception.detectors import Detector
from planproof.perception.picture import mark
from planproof.perception.scene import Box
from planproof.verifier import Abstention, Round

Size = tuple[int, int]
_SCALE = (BOX_SCALE, BOX_SCALE)


def picture_of(image: Image.Image, boxes: Mapping[str, Box]) -> Picture:
    """From boxes in pixels."""
    return Picture(mark(image, boxes) if boxes else image, image, _rescaled(boxes, image.size, _SCALE))


def picture_of_look(look: Look) -> Picture:
    seen = {thing.name: thing.box for thing in look.scene.objects if thing.box and thing.presence == "seen"}
    return picture_of(Image.fromarray(look.frames[0].color), seen)


def in_pixels(boxes: Mapping[str, Box], size: Size) -> dict[str, Box]:
    return _rescaled(boxes, _SCALE, size)


def _rescaled(boxes: Mapping[str, Box], old: Size, new: Size) -> dict[str, Box]:
    x, y = new[0] / old[0], new[1] / old[1]
    return {
        name: (round(x1 * x), round(y1 * y), round(x2 * x), round(y2 * y))
        for name, (x1, y1, x2, y2) in boxes.items()
    }


@dataclass(frozen=True)
class Refining:
    """A proposer whose boxes a detector tightens around what is in them, before they are audited."""

    proposer: Proposer
    detector: Detector

    @property
    def name(self) -> str:
        return self.proposer.name

    def propose(self, task: Task, history: Sequence[Round[Proposal]]) -> Proposal | Abstention:
        proposal = self.proposer.propose(task, history)
        if isinstance(proposal, Abstention) or task.picture is None:
            return proposal
        image, groups = task.picture.plain, (proposal.boxes, *proposal.step_boxes)
        distinct = {str(box): box for group in groups for box in group.values() if is_proper(box)}
        if not distinct:
            return proposal
        tight = _rescaled(self.detector.refine(image, in_pixels(distinct, image.size)), image.size, _SCALE)
        boxes, *steps = ({name: tight.get(str(box), box) for name, box in group.items()} for group in groups)
        return replace(proposal, boxes=boxes, step_boxes=tuple(steps))
