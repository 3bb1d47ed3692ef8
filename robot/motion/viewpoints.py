"""Where the hand goes so that its camera sees the table, or one place on it."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from planproof.perception.frame import Floats
from planproof.perception.scene import Scene, SceneObject
from planproof.perception.workspace import Workspace
from planproof.robot.arm import Pose
from planproof.robot.safety import leeway, lowest_point, out_of_bounds

OVERVIEW = Pose((0.36, 0.0, 0.69), lean_forward=0.1)
"""From here a D435's colour lens shows the whole of the usual work area."""

CAMERA_AHEAD, CAMERA_BEHIND = 0.068, 0.041
"""Where the camera sits from the grip point: in front, and back along the fingers."""
PORTRAIT_DISTANCE, STEEPEST_PORTRAIT = 0.28, 1.0
STEEPEST_FORWARD = 0.7
"""Leaning further forward straightens the wrist, and the arm may find no way on."""
LEAN = 0.75
LOWEST_LOOK, LOWEST_OVERVIEW = 0.2, 0.55
"""Above the table."""
HIGHEST_LOOK = 0.74
"""Above the base. The arm is then nearly straight."""


def overview(workspace: Workspace) -> Pose:
    """`OVERVIEW` for another cell.

    It is as near to that work area's middle, and as high as the arm allows.
    """
    area = workspace.work_area
    usual = Workspace()
    x, y, z = OVERVIEW.position
    x = max(x + float(np.mean(area.x) - np.mean(usual.work_area.x)), area.x[0])
    z = min(z + workspace.table_height, HIGHEST_LOOK)
    z = max(z, workspace.table_height + LOWEST_OVERVIEW)
    z += usual.hand.palm_above_grip - workspace.hand.palm_above_grip
    return replace(OVERVIEW, position=(x, y + float(np.mean(area.y)), z))


def sweep(workspace: Workspace) -> list[Pose]:
    """Two poses that show the table around the work area: its left and right halves.

    The hand is turned, so that the picture's long side runs away from the robot.
    """
    x, y, z = overview(workspace).position
    poses = []
    for side, edge in ((1, workspace.table.y[1]), (-1, workspace.table.y[0])):
        outward = math.atan2(
            0.48 * abs(edge - y) - CAMERA_AHEAD, z - workspace.table_height
        )
        pose = Pose((x + 0.04, y, z), side * math.pi / 2, outward, -side * 0.16)
        poses.append(within(pose, workspace))
    return poses


def unfit_look(pose: Pose, workspace: Workspace) -> str | None:
    """Why a cell cannot have this look pose.

    The hand may go there before anything has been seen.
    """
    if reason := out_of_bounds(pose, workspace):
        return reason
    if pose.position[2] < workspace.table_height + LOWEST_LOOK:
        return f"it is under {LOWEST_LOOK} m above the table"
    return None


def in_the_way(pose: Pose, scene: Scene, workspace: Workspace) -> SceneObject | None:
    """A thing that the hand, or what it holds, would not clear at this height."""
    hanging = scene.held.extent[2] if scene.held else 0.0
    lowest = min(lowest_point(pose, workspace.hand), pose.position[2] - hanging)
    for thing in scene.objects:
        if thing.presence != "held" and thing.top > lowest - 0.01:
            return thing
    return None


def within(pose: Pose, workspace: Workspace) -> Pose:
    """The nearest pose over the work area."""
    area = workspace.work_area
    beyond = leeway(workspace) - 0.002
    x, y, z = pose.position
    x = min(max(x, area.x[0] - beyond), area.x[1] + beyond)
    y = min(max(y, area.y[0] - beyond), area.y[1] + beyond)
    return replace(pose, position=(x, y, z))


def above(x: float, y: float, scene: Scene) -> Pose:
    """For looking down into a gap."""
    height = max(scene.table_height + 0.38, _clear_height(scene))
    return Pose((min(x - CAMERA_AHEAD, 0.62), y, height))


def around(x: float, y: float, scene: Scene) -> Iterator[Pose]:
    """For seeing the sides of what stands at a place, from the table's middle first."""
    height = _clear_height(scene)
    forward = min(x - CAMERA_AHEAD, 0.64)
    sides = (1, -1) if y > 0 else (-1, 1)
    for side in sides:
        if abs(y - side * 0.22) < 0.48:
            yield Pose((forward, y - side * 0.22, height), lean_left=side * LEAN)
    if x > 0.55:
        yield Pose((x - 0.28, y, height), lean_forward=LEAN)
    else:
        yield Pose((x + 0.12, y, height), lean_forward=-0.55)


def portraits(thing: SceneObject, scene: Scene, workspace: Workspace) -> Iterator[Pose]:
    """For reading its sides, from all round.

    Those that show most of what has not been seen come first.
    """
    height = _clear_height(scene) + CAMERA_BEHIND
    target = np.array(thing.position)
    distance = max(PORTRAIT_DISTANCE, 1.8 * max(thing.extent))
    views = []
    for bearing in np.radians(np.arange(0, 360, 45)):
        direction = np.array([np.cos(bearing), np.sin(bearing)])
        eye = np.array([*target[:2] + distance * direction, height])
        # The work area may hold the hand back, and the camera is then aimed anew from
        # there.
        for _ in range(3):
            pose = within(_aimed(eye, target), workspace)
            eye = pose.position + pose.rotation() @ (CAMERA_AHEAD, 0, -CAMERA_BEHIND)
        pose = pose.at_height(max(pose.position[2], _clear_height(scene)))
        offset = eye - target
        if (
            np.hypot(*offset[:2]) > max(0.6 * offset[2], 0.2)
            and pose.lean_forward < STEEPEST_FORWARD
        ):
            views.append((offset / np.linalg.norm(offset), pose))
    seen = []
    if thing.instance:
        seen = [sighting.direction for sighting in thing.instance.sightings]
    views.sort(
        key=lambda view: max((float(view[0] @ each) for each in seen), default=0.0)
    )
    return (pose for _, pose in views)


def _aimed(eye: Floats, target: Floats) -> Pose:
    ahead, left, up = (target - eye) / np.linalg.norm(target - eye)
    leans = np.clip(
        [math.atan2(ahead, -up), math.asin(left)], -STEEPEST_PORTRAIT, STEEPEST_PORTRAIT
    )
    pose = Pose((0, 0, 0), 0.0, *leans.tolist())
    x, y, z = (eye - pose.rotation() @ (CAMERA_AHEAD, 0, -CAMERA_BEHIND)).tolist()
    return replace(pose, position=(x, y, z))


def _clear_height(scene: Scene) -> float:
    tops = [thing.top + 0.09 for thing in scene.objects if thing.presence != "held"]
    tops += [top + 0.09 for _, _, top in scene.clutter]
    return max([scene.table_height + 0.18, *tops])
