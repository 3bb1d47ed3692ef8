"""How near each part of the arm comes to the table, to keep-out boxes, to what has been
seen, and to the arm itself.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import mujoco
import numpy as np

from planproof.perception.frame import Floats, Frame, Mask
from planproof.perception.geometry.blocks import Obstacle, Surroundings
from planproof.perception.workspace import Workspace
from planproof.robot.model.arm_model import FLANGE, GRIP, ArmModel
from planproof.robot.safety import A_LINK

MARGIN = 0.01
"""What a motion keeps from a keep-out box, and from a thing that it is not about."""
NOTICED = 0.04
NO_NEARER = 0.002
"""A part that starts within the margin may move, so long as it comes no nearer."""
JOINT_STEP = 0.02
NEIGHBOURING_LINKS = 2
"""Links with so few joints between them may overlap: their limits keep them apart."""
ROBOT_FRINGE = 0.012
"""A point this near the box around a part is the robot's."""

THE_HAND, ITSELF, TABLE = "the hand", "the arm itself", "the table"
_ROBOT, _OUTSIDE = {"contype": 1, "conaffinity": 1}, {"contype": 0, "conaffinity": 1}

Gaps = dict[tuple[str, str], float]
"""From a part to what it is near. Negative where they overlap."""


class CollisionChecker:
    def __init__(
        self, arm: ArmModel, workspace: Workspace, surroundings: Surroundings
    ) -> None:
        self._addresses = arm.addresses
        keep_out = [
            Obstacle.between(each.label, *each.corners) for each in workspace.keep_out
        ]
        keep_out += surroundings.clutter
        (x1, x2), (y1, y2) = workspace.table.x, workspace.table.y
        top = workspace.table_height
        table = Obstacle.between(TABLE, (x1, y1, top - 0.04), (x2, y2, top))
        blocks = [table, *keep_out, *surroundings.seen]

        spec = arm.spec.copy()
        _make_solid(spec)
        for block in blocks:
            _add(spec.worldbody, block, margin=NOTICED, **_OUTSIDE)
        load = surroundings.load
        if load:
            grip = spec.site(GRIP)
            carried = grip.parent.add_body(name="planproof_load", pos=grip.pos)
            _add(carried, load, **_ROBOT)
        self._model = model = spec.compile()
        self._data = mujoco.MjData(model)

        # The world's geoms come first, in the order in which they were added.
        self._outside = len(blocks)
        self._keep_out = range(1, 1 + len(keep_out))
        self._is_hand = self._hand_geoms(arm.ready)
        self._joints_above = _joints_above(model)[model.geom_bodyid]
        self._names = [block.name for block in blocks]
        for geom in range(self._outside, model.ngeom):
            body = model.body(model.geom_bodyid[geom]).name
            if load and body == "planproof_load":
                self._names.append(load.name)
            elif self._is_hand[geom]:
                self._names.append(THE_HAND)
            else:
                self._names.append(f"{A_LINK} {body}")
        self._overlap_at_rest = {
            (one, other) for one, other, _ in self._near(arm.ready)
        }

    def gaps(self, joints: Floats, with_hand: bool) -> Gaps:
        """Only those that are small.

        Unless `with_hand`, the hand and its load may be among the things that were
        seen: a grasp is planned against their very shapes. They are always held to the
        keep-out boxes.
        """
        gaps: Gaps = {}
        for first, second, gap in self._near(joints):
            other = self._names[first]
            if first >= self._outside:
                apart = abs(self._joints_above[first] - self._joints_above[second])
                if (
                    apart <= NEIGHBOURING_LINKS
                    or (first, second) in self._overlap_at_rest
                ):
                    continue
                other = ITSELF
            elif self._is_hand[second] and first not in self._keep_out:
                is_left_to_the_skill = other == TABLE or not with_hand
                if is_left_to_the_skill:
                    continue
            pair = self._names[second], other
            gaps[pair] = min(gap, gaps.get(pair, gap))
        return gaps

    def hit(
        self,
        joints: Floats,
        with_hand: bool,
        margin: float = MARGIN,
        at_start: Gaps | None = None,
    ) -> str | None:
        """What would be too near to what, in words."""
        for (part, other), gap in self.gaps(joints, with_hand).items():
            least = 0.0 if other == ITSELF else margin
            if at_start and (part, other) in at_start:
                least = min(least, at_start[part, other] - NO_NEARER)
            if gap < least:
                return f"{part} would hit {other}"
        return None

    def first_hit(
        self, start: Floats, stops: Sequence[Floats], with_hand: bool
    ) -> str | None:
        """On straight lines in joint space."""
        at_start = self.gaps(start, with_hand)
        for one, other in itertools.pairwise([start, *stops]):
            count = int(np.abs(other - one).sum() / JOINT_STEP / 2) + 2
            for joints in np.linspace(one, other, count)[1:]:
                if hit := self.hit(joints, with_hand, MARGIN, at_start):
                    return hit
        return None

    def pixels_in(self, frame: Frame, joints: Floats) -> Mask:
        """Where the frame shows the robot, or what it holds."""
        self._place(joints)
        model, data = self._model, self._data
        shown = np.zeros(frame.depth.shape, bool)
        signs = np.array(list(itertools.product((-1, 1), repeat=3)))
        for geom in range(self._outside, model.ngeom):
            rotation = data.geom_xmat[geom].reshape(3, 3)
            centre = data.geom_xpos[geom] + rotation @ model.geom_aabb[geom, :3]
            half = model.geom_aabb[geom, 3:] + ROBOT_FRINGE
            window = _window(frame, centre + signs * half @ rotation.T)
            if window is None:
                continue
            rows, columns = np.ogrid[window]
            depth = frame.depth[window]
            local = (frame.unproject(columns, rows, depth) - centre) @ rotation
            shown[window] |= (np.abs(local) < half).all(axis=-1) & (depth > 0)
        return shown

    def _place(self, joints: Floats) -> None:
        self._data.qpos[self._addresses] = joints
        mujoco.mj_kinematics(self._model, self._data)

    def _near(self, joints: Floats) -> Iterator[tuple[int, int, float]]:
        self._place(joints)
        mujoco.mj_collision(self._model, self._data)
        contacts = self._data.contact
        pairs = np.sort(contacts.geom, axis=1).tolist()
        for (first, second), gap in zip(pairs, contacts.dist.tolist(), strict=True):
            yield first, second, gap

    def _hand_geoms(self, joints: Floats) -> Mask:
        """Those that move with the last joint, and lie beyond the flange."""
        self._place(joints)
        model, flange = self._model, self._data.site(FLANGE)
        above = _joints_above(model)
        is_last = above[model.geom_bodyid] >= above[model.site(FLANGE).bodyid[0]]
        beyond = (self._data.geom_xpos - flange.xpos) @ flange.xmat[2::3]
        return np.asarray(is_last & (beyond > 0))


def _make_solid(spec: Any) -> None:
    """A link that has only shapes to look at collides with those."""
    for body in spec.bodies:
        solid = [geom for geom in body.geoms if geom.contype or geom.conaffinity]
        for geom in solid or body.geoms:
            geom.contype = geom.conaffinity = 1
            geom.margin = geom.gap = 0


def _add(body: Any, block: Obstacle, **settings: Any) -> None:
    shape, size = mujoco.mjtGeom.mjGEOM_BOX, np.divide(block.sides, 2)
    if block.is_round:
        shape, size = mujoco.mjtGeom.mjGEOM_CYLINDER, size[[0, 2, 2]]
    quat = np.empty(4)
    mujoco.mju_mat2Quat(quat, np.ravel(block.rotation))
    body.add_geom(type=shape, size=size, pos=block.centre, quat=quat, **settings)


def _joints_above(model: Any) -> np.ndarray:
    """For each body, how many joints lie between it and the base."""
    counts = np.array(model.body_jntnum)
    for body in range(1, model.nbody):
        counts[body] += counts[model.body_parentid[body]]
    return counts


def _window(frame: Frame, corners: Floats) -> tuple[slice, slice] | None:
    """The part of the picture in which a box may show."""
    columns, rows, depth = frame.project(corners)
    height, width = frame.depth.shape
    if depth.max() < 0.001:
        return None
    top, bottom = np.clip([rows.min(), rows.max() + 2], 0, height).astype(int)
    left, right = np.clip([columns.min(), columns.max() + 2], 0, width).astype(int)
    return np.s_[top:bottom, left:right]
