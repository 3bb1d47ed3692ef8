"""Which parts of the work area no look shows, and which the arm cannot reach."""

import itertools
from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from planproof.environments.arm.cell_file import CellFile
from planproof.environments.arm.stills import StillCamera
from planproof.lab.checks import Check
from planproof.perception.frame import Floats, Frame, Mask
from planproof.perception.scene import Scene, Vector
from planproof.perception.tracking.tracker import Tracker
from planproof.perception.workspace import Area, Workspace
from planproof.robot.arm import MotionRefused, Pose
from planproof.robot.cell import Cell
from planproof.robot.guarded_arm import GuardedArm
from planproof.robot.model.arm_model import ArmModel
from planproof.robot.motion.rehearsal import RehearsalArm
from planproof.robot.safety import SafetyRules
from planproof.robot.skills.handler import Handler

STEP = 0.01
TALL = 0.07
"""A place counts as shown if a thing this high is in the picture from foot to top."""
SMALL = 0.02
NEAREST = 0.2
"""Metres. A D435 gives no depth much nearer than this."""


def uncovered(views: Sequence[Frame], workspace: Workspace) -> tuple[float, list[Area]]:
    """The share of the work area in no view, and a rectangle round each such part."""
    return _uncovered(views, workspace.work_area, workspace.table_height, TALL)


def blind_areas(
    views: Sequence[Frame], workspace: Workspace
) -> tuple[float, list[Area]]:
    """The same for the whole table, where a small thing could lie unseen."""
    table = workspace.table
    inner = Area(
        (table.x[0] + SMALL, table.x[1] - SMALL),
        (table.y[0] + SMALL, table.y[1] - SMALL),
    )
    return _uncovered(views, inner, workspace.table_height, SMALL)


def _uncovered(
    views: Sequence[Frame], area: Area, height: float, tall: float
) -> tuple[float, list[Area]]:
    xs, ys = _grid(*area.x), _grid(*area.y)
    x, y = np.meshgrid(xs, ys, indexing="ij")
    foot = np.stack([x, y, np.full(x.shape, height)], axis=-1)
    shown = np.zeros(x.shape, bool)
    for view in views:
        shown |= _in_view(view, foot) & _in_view(view, foot + np.array([0, 0, tall]))
    parts = []
    for along, across in ndimage.find_objects(ndimage.label(~shown)[0]):
        part_x, part_y = xs[along], ys[across]
        parts.append(Area((part_x[0], part_x[-1]), (part_y[0], part_y[-1])))
    return float(1 - shown.mean()), parts


def _grid(low: float, high: float) -> Floats:
    return np.linspace(low, high, round((high - low) / STEP) + 1)


def _in_view(view: Frame, points: Floats) -> Mask:
    return np.asarray(view.in_view(points) & (view.project(points)[2] > NEAREST))


def reach_check(file: CellFile) -> Check:
    looks, grasps = out_of_reach(file.looks, file.workspace, file.arm_model)
    if looks:
        message = f"the arm cannot reach the look pose at {looks[0].where()}"
        fix = "teach one with `planproof calibrate --teach`"
        return Check("reach", "failed", message, fix)
    if grasps:
        places = ", ".join("({:.2f}, {:.2f})".format(*place) for place in grasps)
        message = f"the arm cannot grasp at {places}"
        return Check("reach", "warning", message, "shrink [work_area]")
    message = "the look poses and the work area's edges are within reach"
    return Check("reach", "ok", message)


def out_of_reach(
    looks: Sequence[Pose], workspace: Workspace, model: ArmModel | None = None
) -> tuple[list[Pose], list[Vector]]:
    """The look poses that the arm cannot take, and the places where it cannot grasp.

    The places that are tried lie on the work area's edge.
    """
    area = workspace.work_area
    empty = Scene((), workspace.table_height)

    def reaches(look: Pose, place: Vector | None = None) -> bool:
        try:
            arm = RehearsalArm(workspace, look, lambda: None, model)
            if not place and GuardedArm(arm, workspace, SafetyRules()).obstacle_at(
                look
            ):
                return False
            if place:
                handler = Handler(
                    Cell(arm, StillCamera("none", ()), workspace, lambda: 0.0),
                    Tracker(),
                )
                handler.travel_to(place, empty)
                handler.come_down(place, empty)
        except MotionRefused:
            return False
        return True

    edge = itertools.product(area.x, (area.y[0], sum(area.y) / 2, area.y[1]))
    places = [(x, y, workspace.table_height + 0.02) for x, y in edge]
    far_looks = [look for look in looks if not reaches(look)]
    far_places = [place for place in places if not reaches(looks[-1], place)]
    return far_looks, far_places
