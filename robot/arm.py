"""A pose of the hand, a motion to it, and the ways in which that can fail."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from planproof.perception.frame import Floats
from planproof.perception.scene import Vector


@dataclass(frozen=True)
class Pose:
    """The grip point, between the fingertips.

    With all angles 0 the hand points down and closes along y.
    """

    position: Vector
    yaw: float = 0.0
    lean_forward: float = 0.0
    lean_left: float = 0.0
    elbow: float = 0.0
    """How far an arm with a spare joint swings its elbow out of the upright."""

    @classmethod
    def of(cls, position: Floats, rotation: Floats) -> "Pose":
        return cls(
            (float(position[0]), float(position[1]), float(position[2])),
            yaw=float(np.arctan2(rotation[1, 0], rotation[0, 0])),
            lean_forward=float(np.arcsin(np.clip(rotation[2, 0], -1, 1))),
            lean_left=float(np.arctan2(-rotation[2, 1], -rotation[2, 2])),
        )

    @property
    def angles(self) -> Vector:
        return self.yaw, self.lean_forward, self.lean_left

    def where(self) -> str:
        return "({:.3f}, {:.3f}, {:.3f})".format(*self.position)

    def towards(self, target: "Pose", share: float) -> "Pose":
        """So far along the straight line to `target`."""
        start = np.array([*self.position, *self.angles, self.elbow])
        end = np.array([*target.position, *target.angles, target.elbow])
        x, y, z, *angles = (start + (end - start) * share).tolist()
        return Pose((x, y, z), *angles)

    def turn_to(self, target: "Pose") -> float:
        turns = np.subtract(target.angles, self.angles)
        return float(max(*np.abs(turns), abs(target.elbow - self.elbow)))

    def at_height(self, z: float) -> "Pose":
        return replace(self, position=(self.position[0], self.position[1], z))

    def rotation(self) -> Floats:
        from scipy.spatial.transform import Rotation

        angles = [np.pi + self.lean_left, -self.lean_forward, self.yaw]
        return np.asarray(Rotation.from_euler("xyz", angles).as_matrix())


class Reflex(Exception):
    """The arm stopped itself. It stays stopped until `recover` is called."""

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(f"{kind} reflex: {detail}")
        self.kind = kind


class MotionRefused(Exception):
    """A motion was not started, because it is out of bounds or out of reach."""


class Halted(Exception):
    """The arm stands still, and the run cannot go on without a person."""


class LinkLost(Halted):
    """The robot no longer answers.

    Without commands it stops itself, and its fingers keep their grip.
    """


@dataclass(frozen=True)
class Motion:
    kind: str
    """move, move gently, open or close."""
    pose: Pose | None = None
    width: float | None = None

    def __str__(self) -> str:
        if self.pose:
            yaw = round(np.degrees(self.pose.yaw))
            return f"{self.kind} to {self.pose.where()}, yaw {yaw} degrees"
        preposition = "to" if self.kind == "open" else "on"
        return f"{self.kind} {preposition} {(self.width or 0) * 1000:.0f} mm"

    def to_json(self) -> dict[str, Any]:
        if self.pose is None:
            return {"kind": self.kind, "width": round(self.width or 0, 4)}
        fields = dict(vars(self.pose))
        if abs(self.pose.elbow) < 0.05:
            del fields["elbow"]
        return {
            "kind": self.kind,
            **{key: np.round(at, 4).tolist() for key, at in fields.items()},
        }
