"""What is known at one moment: the frames, the objects in them, and the facts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from planproof.domains import Pack
from planproof.perception.detectors import Detector
from planproof.perception.frame import Frame
from planproof.perception.scene import Scene
from planproof.perception.workspace import Workspace
from planproof.verifier import Fact, Problem


@dataclass(frozen=True)
class Look:
    """What is known at one moment."""

    number: int
    frames: tuple[Frame, ...]
    scene: Scene
    problem: Problem
    """The measured and tracked facts, with no goal."""
    workspace: Workspace = field(default_factory=Workspace)
    """What the facts were measured against."""
    time: float = 0.0
    """Of its last frame, on the cell's clock."""
    unplaced: str | None = None
    """Why the camera's pose is a guess. Sizes and heights then hold, but x and y are
    not the robot's."""
    pack: Pack | None = None
    """What its facts are stated in: the pack, with the nouns that were looked for."""
    detector: Detector | None = None
    found: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each phrase that `observe` was asked to find, the objects that it surely
    means."""
    assumed: frozenset[Fact] = frozenset()
    """The tracked facts that are false only because nothing has said otherwise."""

    def to_json(self) -> dict[str, Any]:
        problem = self.problem
        values = [
            f"(= {_written(fluent)} {value:g})"
            for fluent, value in sorted(problem.values.items())
        ]
        return {
            "objects": [thing.to_json() for thing in self.scene.objects],
            "facts": [*map(_written, sorted(problem.init)), *values],
            "unknown": [*map(_written, sorted(problem.unknown))],
            "blind_spots": [
                [round(x, 3), round(y, 3)] for x, y in self.scene.blind_spots
            ],
        }


def _written(fact: Fact) -> str:
    return f"({' '.join(fact)})"
