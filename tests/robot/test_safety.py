"""The rules that hold for any arm, shown on the simulated one."""

import math
from dataclasses import replace

import pytest

from planproof import events
from planproof.perception.tracking.tracker import Tracker
from planproof.perception.workspace import STOCK_HAND, Area, Workspace
from planproof.robot.arm import MotionRefused, Pose
from planproof.robot.guarded_arm import GuardedArm
from planproof.robot.safety import SafetyRules, check_line, out_of_bounds
from planproof.robot.sim.simulation import Simulation

RAISED = Workspace(hand=STOCK_HAND, table_height=0.1)


@pytest.fixture
def simulation(scene_file, tabletop):
    return Simulation(scene_file(("pink tray", 0.5, -0.2), ("red cube", 0.45, 0.1)), tabletop.categories)


@pytest.fixture
def loop(simulation, arm_loop):
    def make(tell=lambda event: None, ask=None, **changes):
        cell, instruction = replace(simulation.cell, **changes), "Put the red cube in the pink tray"
        return arm_loop(instruction, cell, tell, ask=ask)

    return make


@pytest.mark.parametrize(
    ("pose", "reason"),
    [
        (Pose((0.5, 0, 0.105)), "hit the table"),
        (Pose((0.5, 0, 0.125), lean_left=0.8), "hit the table"),
        (Pose((0.5, 0.4, 0.3)), "outside the work area"),
        (Pose((0.5, 0, 0.3), yaw=math.inf), "not a number"),
        (Pose((0.5, 0, 0.5), lean_forward=1.5), "does not point down"),
    ],
)
def test_bounds(pose, reason):
    assert reason in out_of_bounds(pose, RAISED)
    assert out_of_bounds(Pose((0.5, 0, 0.111)), RAISED) is None


def test_a_hand_just_out_of_bounds_may_come_back_and_one_far_out_may_not_move():
    check_line(Pose((0.72, 0, 0.3)), Pose((0.5, 0, 0.3)), RAISED)
    with pytest.raises(MotionRefused, match="guide it"):
        check_line(Pose((0.1, 0.5, 0.3)), Pose((0.5, 0, 0.3)), RAISED)


def test_a_locked_arm_does_nothing(simulation):
    arm, before = GuardedArm(simulation.cell.arm, RAISED, SafetyRules(), locked=True), simulation.world.time
    for motion in (lambda: arm.move(Pose((0.5, 0, 0.3))), lambda: arm.open(0.01), arm.close, arm.recover):
        with pytest.raises(MotionRefused):
            motion()
    assert simulation.world.time == before


def test_no_motion_of_a_run_leaves_a_narrow_work_area(scene_file, tabletop, arm_loop):
    workspace = Workspace(work_area=Area((0.36, 0.62), (-0.3, 0.15)))
    scene = scene_file(("pink tray", 0.5, -0.2), ("red cube", 0.6, 0.13), ("blue cube", {"on": 1}))
    simulation, visited = Simulation(scene, tabletop.categories, workspace=workspace), []
    simulation.world.watchers.append(lambda: visited.append(simulation.cell.arm.pose().position))
    instruction = "Put the blue cube in the pink tray"
    ending = arm_loop(instruction, simulation.cell).run()
    assert ending.outcome == "complete"
    assert all(workspace.work_area.contains(x, y, 0.013) for x, y, _ in visited)


def test_a_pose_without_depth_is_refused(loop, monkeypatch):
    scene = Tracker.scene

    def shiny(tracker, survey):
        seen = scene(tracker, survey)
        return replace(
            seen, objects=tuple(replace(each, lacks_depth=not each.holds) for each in seen.objects)
        )

    monkeypatch.setattr(Tracker, "scene", shiny)
    monkeypatch.setattr("planproof.environments.arm.looking.MOST_MORE_VIEWS", 1)
    ending = loop().run()
    assert (ending.outcome, ending.actions) == ("failed", 0)
    assert "depth of red_cube_1 is missing" in ending.reason


def test_a_stale_look_is_taken_again(loop, simulation):
    outcomes = []

    def dawdle(event):
        if isinstance(event, events.PlanApproved) and event.cycle == 1:
            simulation.world.data.time += 31
        elif isinstance(event, events.Acted):
            outcomes.append((event.attempt.outcome, "stale" in event.attempt.detail))

    ending = loop(dawdle, rules=SafetyRules(oldest_look=30)).run()
    assert (ending.outcome, ending.actions) == ("complete", 2)
    assert outcomes == [("refused", True), ("done", False), ("done", False)]


def test_a_plan_that_changed_while_the_person_read_it_is_shown_again(loop, simulation):
    asked = []

    def ask(question):
        asked.append(question)
        if len(asked) == 1:
            simulation.world.add(replace(simulation.world.props[1], color="blue", bottom=0.041))
            simulation.world.wait(0.3)
        return len(asked) == 1

    ending = loop(ask=ask).run()
    assert (ending.outcome, ending.actions, len(asked)) == ("abstained", 0, 2)
    assert ["blue_cube_1" in question for question in asked] == [False, True]


def test_any_exception_stops_the_arm_with_its_grip_kept(loop, simulation):
    heard = []

    def fail_once_lifted():
        if simulation.world.truth()[1].position[2] > 0.1:
            simulation.world.watchers.clear()
            raise ZeroDivisionError("a bug")

    simulation.world.watchers.append(fail_once_lifted)
    with pytest.raises(ZeroDivisionError):
        loop(heard.append).run()
    simulation.world.wait(1)
    assert simulation.world.truth()[1].position[2] == pytest.approx(0.1, abs=0.02)
    assert heard[-2].attempt.outcome == "stopped"
    assert (heard[-1].outcome, heard[-1].holding) == ("failed", "red_cube_1")
    assert heard[-1].reason.startswith("ZeroDivisionError: a bug")


def test_a_fixed_camera_is_not_carried_about(loop):
    looks = []
    ending = loop(looks.append, camera_on_wrist=False).run()
    assert ending.outcome == "complete"
    assert {len(event.look.frames) for event in looks if isinstance(event, events.Looked)} == {1}


def test_a_look_pose_lower_than_what_was_seen_is_refused(loop, simulation):
    ending = loop(looks=(*simulation.cell.looks, Pose((0.45, 0.1, 0.04)))).run()
    assert (ending.outcome, "too low to pass over" in ending.reason) == ("failed", True)
    assert simulation.cell.arm.pose().position[2] > 0.5


def test_an_arm_that_was_guided_during_the_question_rises_from_where_it_then_is(loop, simulation):
    arm, low = simulation.cell.arm, []
    arm.move(Pose((0.35, -0.3, 0.2)))

    def ask(question):
        if "Move to look?" in question:
            arm.move(Pose((0.6, 0.3, 0.1)))
            simulation.world.watchers.append(lambda: low.append(arm.pose().position))
        return "Move to look?" in question

    assert loop(ask=ask).run().outcome == "abstained"
    assert max(math.dist((x, y), (0.6, 0.3)) for x, y, z in low if z < 0.3) < 0.005


def test_a_listener_that_fails_does_not_cost_the_ending(loop, simulation):
    heard = []

    def tell(event):
        heard.append(event)
        if isinstance(event, events.Acted):
            raise BrokenPipeError

    def interrupt_as_the_fingers_close():
        if simulation.cell.arm.opening() < 0.045:
            simulation.world.watchers.clear()
            raise KeyboardInterrupt

    simulation.world.watchers.append(interrupt_as_the_fingers_close)
    with pytest.raises(BrokenPipeError):
        loop(tell).run()
    assert (heard[-1].outcome, heard[-1].holding) == ("failed", "red_cube_1")
