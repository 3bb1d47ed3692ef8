"""How the hand can hold a drawer's handle or a knob, and what is in its way."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from planproof.perception.affordances.grasp import (
    CAMERA_ABOVE_PALM,
    CAMERA_WIDTH,
    STANDOFF,
    facing,
)
from planproof.perception.frame import Floats
from planproof.perception.geometry.body import solid_points
from planproof.perception.geometry.joints import Drawer, Knob
from planproof.perception.scene import Scene, SceneObject
from planproof.perception.workspace import Hand, Workspace

ROLLS = (1.4, 1.48, 1.3, 1.15, 1.0)
"""From straight down. Nearly level, the palm clears both the table and the handle
above."""
AT_A_HANDLE, AT_A_RIDGE = 0.012, 0.007
"""The room on each side, before the fingers close."""
CLEAR = 0.004
PALM_HEIGHT = 0.1
STEP = 0.02


@dataclass(frozen=True)
class HandleGrasp:
    """The hand lies on its side, with one finger above the handle and one below."""

    yaw: float
    roll: float
    opening: float

    @property
    def axes(self) -> Floats:
        """As `hand_axes` has them."""
        ahead = np.array([math.cos(self.yaw), math.sin(self.yaw), 0])
        left, up = np.array([-ahead[1], ahead[0], 0]), np.array([0, 0, 1.0])
        cos, sin = math.cos(self.roll), math.sin(self.roll)
        return np.array([ahead, cos * left + sin * up, sin * left - cos * up])


def handle_grasps(drawer: Drawer, workspace: Workspace) -> list[HandleGrasp]:
    """Those that keep the hand above the table and over the work area, the best first."""
    hand = workspace.hand
    ends = np.array([drawer.handle_at(0.0), drawer.handle_at(drawer.travel + STEP)])
    if not workspace.work_area.contains(ends[:, 0], ends[:, 1]).all():
        return []
    opening = min(drawer.handle.thickness + 2 * AT_A_HANDLE, hand.max_opening)
    along = facing(drawer.front.outward + math.pi / 2, *ends[0, :2])
    grasps = []
    for yaw in (along, along - math.copysign(math.pi, along)):
        side = -math.copysign(1, math.sin(drawer.front.outward - yaw))
        for roll in ROLLS:
            below = hand.palm[1] / 2 * math.sin(roll)
            below -= hand.palm_above_grip * math.cos(roll)
            if drawer.handle.height - below > CLEAR:
                grasps.append(HandleGrasp(yaw, side * roll, opening))
    return grasps


def in_the_hands_way(
    thing: SceneObject, grasp: HandleGrasp, scene: Scene, hand: Hand
) -> list[SceneObject]:
    """Anywhere from the closed drawer to where the hand backs off from the open one."""
    drawer = thing.drawer
    assert drawer is not None, "it is a drawer"
    extensions = np.arange(0, drawer.travel + STANDOFF / 2, STEP)
    places = np.array([drawer.handle_at(each) for each in extensions])
    places[:, 2] += scene.table_height
    found = []
    for other in scene.objects:
        is_elsewhere = other.presence == "held" or other.inside == thing.name
        if other.name == thing.name or is_elsewhere:
            continue
        points = solid_points(other)
        # The fingers reach nearly to the front, and the palm does not.
        is_outside = drawer.front.local(points)[:, 0] > drawer.closed_at + 2 * CLEAR
        if _meets(points[is_outside], places, grasp.axes, grasp.opening, hand):
            found.append(other)
    return found


def blockers(thing: SceneObject, scene: Scene, workspace: Workspace) -> set[str]:
    """What has to go before the drawer can open: from its path, and from the hand's."""
    drawer = thing.drawer
    assert drawer is not None, "it is a drawer"
    start = drawer.outermost(drawer.extension)
    path = drawer.front.strip(
        start, max(drawer.outermost(drawer.travel), start + CLEAR)
    )
    names = set()
    for other in scene.objects:
        if other.drawer is None and other.presence != "held":
            points = solid_points(other)
            heights = points[path.distance(points) < 0, 2] - scene.table_height
            if ((heights > drawer.low - CLEAR) & (heights < drawer.high)).any():
                names.add(other.name)
    options = []
    for grasp in handle_grasps(drawer, workspace)[: len(ROLLS)]:
        others = in_the_hands_way(thing, grasp, scene, workspace.hand)
        # Another drawer is closed first, and is then out of the way.
        fixed = [each for each in others if each.drawer and each.drawer.is_closed]
        loose = {each.name for each in others if each.drawer is None}
        if not fixed:
            options.append(loose)
    if options:
        names |= min(options, key=len)
    return names


def in_the_way_of_a_turn(
    knob: Knob, yaws: Sequence[float], scene: Scene, hand: Hand
) -> Iterator[SceneObject]:
    place = np.array([knob_grip(knob, scene, hand)])
    opening = knob_opening(knob, hand)
    for other in scene.objects:
        if other.presence == "held":
            continue
        points = solid_points(other)
        is_apart = np.hypot(*(points[:, :2] - knob.centre).T) > knob.radius + 2 * CLEAR
        for yaw in np.linspace(yaws[0], yaws[-1], 7):
            axes = HandleGrasp(yaw, 0.0, opening).axes
            if _meets(points[is_apart], place, axes, opening, hand):
                yield other
                break


def knob_grip(knob: Knob, scene: Scene, hand: Hand) -> tuple[float, float, float]:
    """As low as the fingertips clear the disc, and the palm the ridge."""
    lowest = knob.foot + hand.tip_below_grip + CLEAR
    height = max(lowest, knob.top - hand.palm_above_grip + 2 * CLEAR)
    return *knob.centre, scene.table_height + height


def knob_opening(knob: Knob, hand: Hand) -> float:
    return min(knob.width + 2 * AT_A_RIDGE, hand.max_opening)


def _meets(
    points: Floats, places: Floats, axes: Floats, opening: float, hand: Hand
) -> bool:
    """Whether the hand, at any of the places, comes too near to any of the points."""
    palm = -hand.palm_above_grip
    fingers = hand.finger_width / 2, opening / 2 + hand.finger_thickness
    half_palm = hand.palm[0] / 2, hand.palm[1] / 2
    boxes = (
        ((-fingers[0], -fingers[1], palm), (*fingers, hand.tip_below_grip)),
        ((-half_palm[0], -half_palm[1], palm - PALM_HEIGHT), (*half_palm, palm)),
        (
            (0, -CAMERA_WIDTH / 2, palm - PALM_HEIGHT),
            (hand.camera_reach, CAMERA_WIDTH / 2, palm - CAMERA_ABOVE_PALM),
        ),
    )
    for place in places:
        local = (points - place) @ axes.T
        for low, high in boxes:
            is_within = (local > np.subtract(low, CLEAR)) & (
                local < np.add(high, CLEAR)
            )
            if is_within.all(axis=1).any():
                return True
    return False
