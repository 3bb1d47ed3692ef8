"""Look at the table: once from above, and from other angles where that leaves doubt."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from planproof.domains import Pack
from planproof.domains.english.reader import all_spoken_of
from planproof.domains.given import GivenFacts
from planproof.domains.unmeasured import UnmeasuredFacts
from planproof.perception.detectors import Detector
from planproof.perception.facts import check_measurable, measure
from planproof.perception.fixtures.handles import sides_of
from planproof.perception.frame import Camera, Frame
from planproof.perception.geometry.clutter import clutter
from planproof.perception.look import Look
from planproof.perception.naming.asking import Choose
from planproof.perception.perceiver import Perceiver
from planproof.perception.scene import Scene
from planproof.perception.tracking.tracker import Tracker
from planproof.perception.workspace import Workspace
from planproof.robot.arm import Halted, MotionRefused, Pose, Reflex
from planproof.robot.cell import Cell
from planproof.robot.guarded_arm import back_off
from planproof.robot.motion import viewpoints
from planproof.robot.skills.handler import Handler
from planproof.verifier import Problem

MOST_MORE_VIEWS = 6
SAME_VIEW = 0.05
FIRST_RISE = 0.35
"""Before anything has been seen, the hand goes straight up this far above the table."""
TABLE_ERROR = 0.02
STILL_IN_QUESTION = 0.25
"""A name's score from which it is worth a view, though all has been found."""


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
        instruction: str = "",
    ) -> None:
        """`announce` is told of each motion before it begins, and may raise to forbid
        it.
        """
        check_measurable(pack)
        self._cell = cell
        self._pack = pack
        self._tracker = tracker
        self._handler = handler
        self._announce = announce
        self._interrupted = interrupted
        self._time = 0.0
        table = cell.workspace.table if cell.is_known else None
        self._perceiver = Perceiver(
            pack.categories.values(),
            table,
            tracker,
            detector,
            cell.primitive,
            pack.has_fixtures,
        )
        self._choose = choose
        self._scene = Scene((), cell.workspace.table_height)
        self._number = 0
        self._unmeasured = UnmeasuredFacts(pack, given)
        self._model_facts = model_facts
        self._instruction = instruction

    def glance(self) -> Look:
        """Begin a new look, with a frame from each of the cell's look poses."""
        self._number += 1
        self._perceiver.begin_look()
        if self._cell.still_views:
            for _ in range(self._cell.still_views):
                self._capture(self._cell.camera)
        else:
            for pose in self._cell.looks:
                self._go_to(pose)
                self._capture(self._cell.camera)
            for camera in self._cell.other_cameras:
                self._capture(camera)
        return self._look()

    def look_closer(self) -> Look:
        """Add frames to this look until nothing is hidden or in doubt, or no viewpoint
        is left.
        """
        if self._cell.camera_on_wrist and not self._cell.still_views:
            self._add_views()
        if self._choose and self._number == 1:
            self._note(self._perceiver.clarified(self._scene, self._choose))
        return self._look()

    def _add_views(self) -> None:
        workspace = self._cell.workspace
        for half in viewpoints.sweep(workspace):
            if self._has_more_to_find() and self._is_out_of_view(side=half.yaw):
                self._look_from(half)
        if self._scene.held and self._scene.held.body:
            # Leaning would swing it, and only a fitted shape is known to be small.
            return
        tried: list[Pose] = []
        most = len(self._perceiver.frames) + MOST_MORE_VIEWS
        while len(self._perceiver.frames) < most and len(tried) < 3 * MOST_MORE_VIEWS:
            pose = self._next_view(tried)
            if pose is None:
                break
            tried.append(pose)
            self._look_from(pose)

    def _next_view(self, tried: list[Pose]) -> Pose | None:
        workspace = self._cell.workspace
        views = _helpful_views(self._scene, self._pack, workspace)
        if not self._has_more_to_find():
            views = _naming_views(self._scene, workspace, least=STILL_IN_QUESTION)
        for view in views:
            pose = viewpoints.within(view, workspace)
            if not any(_alike(pose, earlier) for earlier in tried):
                return pose
        return None

    def _has_more_to_find(self) -> bool:
        """Not once all that the instruction is about has been found for sure.

        Among real things, each further view takes the models several seconds.
        """
        scene = self._scene
        names = all_spoken_of(self._instruction, self._pack, scene)
        if names is None or self._cell.primitive:
            return True
        things = [scene[name] for name in names]
        return any(
            each.body is None or each.lacks_depth or each.presence == "hidden"
            for each in things
        )

    def track(self, before: Problem, after: Problem) -> None:
        """Keep what no camera sees, from the state that the successful actions should
        have left.
        """
        self._unmeasured.track(before, after)

    def settle(self, look: Look) -> None:
        """End this look. Its objects keep their names from now on."""
        self._tracker.remember(self._scene)
        self._unmeasured.settle(look.problem)

    def _is_out_of_view(self, side: float) -> bool:
        """Whether a blind spot on the left (positive) or the right lies outside every
        frame so far.
        """
        middle = sum(self._cell.workspace.work_area.y) / 2
        for x, y in self._scene.blind_spots:
            spot = np.array([x, y, self._scene.table_height])
            is_seen = (frame.in_view(spot) for frame in self._perceiver.frames)
            if (y - middle) * side > 0 and not any(is_seen):
                return True
        return False

    def _look_from(self, pose: Pose) -> None:
        """Unless the arm cannot go there."""
        try:
            self._go_to(pose)
        except MotionRefused:
            return
        self._capture(self._cell.camera)

    def _go_to(self, pose: Pose) -> None:
        arm, workspace = self._cell.arm, self._cell.workspace
        while _is_away(arm.pose(), pose):
            if thing := viewpoints.in_the_way(pose, self._scene, workspace):
                raise MotionRefused(
                    f"the look pose at {pose.where()} is too low to "
                    f"pass over {thing.name}"
                )
            self._announce(pose)
            try:
                # A person who was asked may have guided the arm meanwhile.
                now = arm.pose()
                clear = min(pose.position[2], workspace.table_height + FIRST_RISE)
                has_seen_nothing = self._number == 1 and not self._perceiver.frames
                if has_seen_nothing and now.position[2] < clear:
                    arm.move(now.at_height(clear), gently=True)
                self._handler.go_to_look(pose, self._scene)
                return
            except Reflex as reflex:
                self._interrupted(reflex)
                back_off(arm)

    def _capture(self, camera: Camera) -> None:
        self._handler.check_grip()
        frame = camera.capture()
        if not self._cell.still_views:
            frame = self._handler.without_robot(frame, self._scene)
        self._perceiver.add(frame)
        self._time = self._cell.clock()
        self._note(self._perceiver.scene())
        if reason := misplaced_table(self._scene.table_height, self._cell.workspace):
            raise Halted(reason)

    def _note(self, scene: Scene) -> None:
        columns = clutter(self._perceiver.frames, scene, self._cell.workspace.table)
        self._scene = replace(scene, clutter=columns)

    def _look(self) -> Look:
        look = measured_look(
            self._number,
            self._perceiver.frames,
            self._scene,
            self._pack,
            self._cell.workspace,
            self._unmeasured,
        )
        return self._model_facts(replace(look, time=self._time))


def measured_look(
    number: int,
    frames: tuple[Frame, ...],
    scene: Scene,
    pack: Pack,
    workspace: Workspace,
    unmeasured: UnmeasuredFacts,
    *,
    settle: bool = False,
) -> Look:
    """The scene's measured facts, joined with those that no camera sees.

    `settle` is for a look that gets no further frames: the given facts must fit it.
    """
    measured = measure(scene, pack, workspace, frames)
    if settle:
        unmeasured.settle(measured)
    problem = unmeasured.added_to(measured)
    assumed = unmeasured.assumed(measured)
    return Look(number, frames, scene, problem, workspace, assumed=assumed)


def misplaced_table(measured: float, workspace: Workspace) -> str | None:
    """One of the two is wrong, and motions would rest on both."""
    if abs(measured - workspace.table_height) <= TABLE_ERROR:
        return None
    heights = (
        f"a height of {measured:.3f} m, "
        f"but the cell has it at {workspace.table_height:.3f} m"
    )
    return (
        f"the camera sees the table at {heights}: set height under [table], "
        "or calibrate again"
    )


def _helpful_views(scene: Scene, pack: Pack, workspace: Workspace) -> Iterator[Pose]:
    sized = {
        name
        for name, kind in pack.categories.items()
        if kind.has_shape and not kind.holds
    }
    if pack.has_fixtures and not any(thing.drawer for thing in scene.objects):
        # Drawers count only once the whole of their cabinet's front has been seen.
        for thing in scene.objects:
            if thing.instance and sides_of(thing.instance.points):
                yield from viewpoints.portraits(thing, scene, workspace)
    yield from _naming_views(scene, workspace)
    for thing in scene.objects:
        x, y, _ = thing.position
        if thing.naming:
            if thing.lacks_depth or thing.presence == "hidden":
                yield viewpoints.above(x, y, scene)
            continue
        is_unsized = thing.size is None and thing.category in sized
        # Another angle often brings back the depth that a glint took.
        unnamed = (
            None in (thing.category, thing.color) or is_unsized or thing.lacks_depth
        )
        covered = any(other.on == thing.name for other in scene.objects)
        is_seen = thing.presence == "seen"
        if is_seen and unnamed and not (covered or thing.doubtful):
            yield viewpoints.above(x, y, scene)
        if thing.presence == "hidden" or (is_seen and (unnamed or thing.doubtful)):
            yield from viewpoints.around(x, y, scene)
    for x, y in scene.blind_spots:
        yield viewpoints.above(x, y, scene)
    for x, y in scene.blind_spots:
        yield from viewpoints.around(x, y, scene)


def _naming_views(
    scene: Scene, workspace: Workspace, least: float = 0.0
) -> Iterator[Pose]:
    """Of the sides of what the instruction may mean, the likeliest first."""
    unsettled = []
    for thing in scene.objects:
        is_nameless = thing.instance and not thing.instance.name
        if thing.naming and thing.naming.unsettled > least and is_nameless:
            unsettled.append((thing.naming.unsettled, thing))
    unsettled.sort(key=lambda pair: pair[0], reverse=True)
    for _, thing in unsettled:
        yield from viewpoints.portraits(thing, scene, workspace)


def _is_away(now: Pose, pose: Pose) -> bool:
    return math.dist(now.position, pose.position) > 0.002 or now.turn_to(pose) > 0.02


def _alike(one: Pose, other: Pose) -> bool:
    return (
        math.dist(one.position, other.position) < SAME_VIEW and one.turn_to(other) < 0.2
    )
