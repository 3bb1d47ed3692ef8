"""Look at the table: once from above, and from other angles where that leaves doubt."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from planproof.domains import Pack
from planproof.domains.given import GivenFacts
from planproof.domains.unmeasured import UnmeasuredFacts
from planproof.perception.detectors import Detector
from planproof.perception.facts import check_measurable, measure
from planproof.perception.look import Look
from planproof.perception.naming.asking import Choose
from planproof.perception.perceiver import Perceiver
from planproof.perception.scene import Scene
from planproof.perception.tracking.tracker import Tracker
from planproof.perception.workspace import Workspace
from planproof.robot.arm import Halted, MotionRefused, Pose, Reflex
from planproof.robot.cell import Cell
from planproof.robot.motion import viewpoints
from planproof.robot.safety import back_off
from planproof.robot.skills.handler import Handler
from planproof.verifier import Problem

MOST_MORE_VIEWS = 6
SAME_VIEW = 0.05
FIRST_RISE = 0.35
"""Before anything has been seen, the hand goes straight up this far above the table."""
TABLE_ERROR = 0.02


class Observer:
    def __init__(
        self,
        cell: Cell,
        pack: Pack,
        tracker: Tracker,
        handler: Handler,
        detector: Detector | None = None,
        announce: Callable[[Pose], None] = lambda pose: None,
        interrupted: Callable[[Reflex], None] = lambda reflex: None,
        choose: Choose | None = None,
        given: GivenFacts | None = None,
        model_facts: Callable[[Look], Look] = lambda look: look,
    ) -> None:
        """`announce` is told of each motion before it begins, and may raise to forbid it."""
        check_measurable(pack)
        self._announce, self._interrupted, self._time = announce, interrupted, 0.0
        self._cell, self._pack, self._tracker, self._handler = (
            cell,
            pack,
            tracker,
            handler,
        )
        table = cell.workspace.table if cell.is_known else None
        self._perceiver = Perceiver(
            pack.categories.values(), table, tracker, detector, cell.primitive
        )
        self._choose = choose
        self._scene = Scene((), cell.workspace.table_height)
        self._number = 0
        self._unmeasured, self._model_facts = UnmeasuredFacts(pack, given), model_facts

    def glance(self) -> Look:
        """Begin a new look, with a frame from each of the cell's look poses."""
        self._number += 1
        self._perceiver.begin_look()
        for _ in range(self._cell.still_views):
            self._capture()
        for pose in () if self._cell.still_views else self._cell.looks:
            self._go_to(pose)
            self._capture()
        return self._look()

    def look_closer(self) -> Look:
        """Add frames to this look until nothing is hidden or in doubt, or no viewpoint is left."""
        if self._cell.camera_on_wrist and not self._cell.still_views:
            self._add_views()
        if self._choose and self._number == 1:
            self._scene = self._perceiver.clarified(self._scene, self._choose)
        return self._look()

    def _add_views(self) -> None:
        workspace = self._cell.workspace
        for half in viewpoints.sweep(workspace):
            if self._is_out_of_view(side=half.yaw):
                self._look_from(half)
        if self._scene.held and self._scene.held.body:
            # Leaning would swing it, and only a fitted shape is known to be small.
            return
        tried: list[Pose] = []
        most = len(self._perceiver.frames) + MOST_MORE_VIEWS
        while len(self._perceiver.frames) < most and len(tried) < 3 * MOST_MORE_VIEWS:
            views = (
                viewpoints.within(p, workspace)
                for p in _helpful_views(self._scene, self._pack, workspace)
            )
            pose = next(
                (p for p in views if not any(_alike(p, each) for each in tried)), None
            )
            if pose is None:
                break
            tried.append(pose)
            self._look_from(pose)

    def track(self, before: Problem, after: Problem) -> None:
        """Keep what no camera sees, from the state that the successful actions should have left."""
        self._unmeasured.track(before, after)

    def settle(self, look: Look) -> None:
        """End this look. Its objects keep their names from now on."""
        self._tracker.remember(self._scene)
        self._unmeasured.settle(look.problem)

    def _is_out_of_view(self, side: float) -> bool:
        """Whether a blind spot on the left (positive) or the right lies outside every frame so far."""
        middle = sum(self._cell.workspace.work_area.y) / 2
        for x, y in self._scene.blind_spots:
            spot = np.array([x, y, self._scene.table_height])
            if (y - middle) * side > 0 and not any(
                frame.in_view(spot) for frame in self._perceiver.frames
            ):
                return True
        return False

    def _look_from(self, pose: Pose) -> None:
        """Unless the arm cannot go there."""
        try:
            self._go_to(pose)
        except MotionRefused:
            return
        self._capture()

    def _go_to(self, pose: Pose) -> None:
        arm, workspace = self._cell.arm, self._cell.workspace
        while (
            math.dist((now := arm.pose()).position, pose.position) > 0.002
            or now.turn_to(pose) > 0.02
        ):
            if thing := viewpoints.in_the_way(pose, self._scene, workspace):
                raise MotionRefused(
                    f"the look pose at {pose.where()} is too low to pass over {thing.name}"
                )
            self._announce(pose)
            try:
                # A person who was asked may have guided the arm meanwhile.
                now, clear = (
                    arm.pose(),
                    min(pose.position[2], workspace.table_height + FIRST_RISE),
                )
                if (
                    self._number == 1
                    and not self._perceiver.frames
                    and now.position[2] < clear
                ):
                    arm.move(now.at_height(clear), gently=True)
                self._handler.retreat(self._scene)
                arm.move(pose)
                return
            except Reflex as reflex:
                self._interrupted(reflex)
                back_off(arm)

    def _capture(self) -> None:
        self._handler.check_grip()
        self._perceiver.add(self._cell.camera.capture())
        self._time, self._scene = self._cell.clock(), self._perceiver.scene()
        if reason := misplaced_table(self._scene.table_height, self._cell.workspace):
            raise Halted(reason)

    def _look(self) -> Look:
        frames, workspace = self._perceiver.frames, self._cell.workspace
        measured = measure(self._scene, self._pack, workspace, frames)
        problem, assumed = (
            self._unmeasured.added_to(measured),
            self._unmeasured.assumed(measured),
        )
        look = Look(
            self._number,
            frames,
            self._scene,
            problem,
            workspace,
            self._time,
            assumed=assumed,
        )
        return self._model_facts(look)


def misplaced_table(measured: float, workspace: Workspace) -> str | None:
    """One of the two is wrong, and motions would rest on both."""
    if abs(measured - workspace.table_height) <= TABLE_ERROR:
        return None
    heights = f"a height of {measured:.3f} m, but the cell has it at {workspace.table_height:.3f} m"
    return f"the camera sees the table at {heights}: set height under [table], or calibrate again"


def _helpful_views(scene: Scene, pack: Pack, workspace: Workspace) -> Iterator[Pose]:
    sized = {
        name
        for name, kind in pack.categories.items()
        if kind.has_shape and not kind.holds
    }
    yield from _naming_views(scene, workspace)
    for thing in scene.objects:
        x, y, _ = thing.position
        if thing.naming:
            if thing.lacks_depth or thing.presence == "hidden":
                yield viewpoints.above(x, y, scene)
            continue
        unnamed = None in (thing.category, thing.color) or (
            thing.size is None and thing.category in sized
        )
        covered = any(other.on == thing.name for other in scene.objects)
        # Another angle often brings back the depth that a glint took.
        unnamed = unnamed or thing.lacks_depth
        if thing.presence == "seen" and unnamed and not (covered or thing.doubtful):
            yield viewpoints.above(x, y, scene)
        if thing.presence == "hidden" or (
            thing.presence == "seen" and (unnamed or thing.doubtful)
        ):
            yield from viewpoints.around(x, y, scene)
    for x, y in scene.blind_spots:
        yield viewpoints.above(x, y, scene)
    for x, y in scene.blind_spots:
        yield from viewpoints.around(x, y, scene)


def _naming_views(scene: Scene, workspace: Workspace) -> Iterator[Pose]:
    """Of the sides of what the instruction may mean, the likeliest first."""
    unsettled = [
        (thing.naming.unsettled, thing)
        for thing in scene.objects
        if thing.naming
        and thing.naming.unsettled
        and thing.instance
        and not thing.instance.name
    ]
    unsettled.sort(key=lambda pair: pair[0], reverse=True)
    for _, thing in unsettled:
        yield from viewpoints.portraits(thing, scene, workspace)


def _alike(one: Pose, other: Pose) -> bool:
    return (
        math.dist(one.position, other.position) < SAME_VIEW and one.turn_to(other) < 0.2
    )
