"""What skills rely on, held against both arms. Positions are judged by MuJoCo's state."""

import math
from types import SimpleNamespace

import numpy as np
import pytest

from planproof.environments.arm import devices
from planproof.perception.workspace import STOCK_HAND, Workspace
from planproof.robot.arm import MotionRefused, Pose, Reflex
from planproof.robot.guarded_arm import GuardedArm
from planproof.robot.safety import SafetyRules
from planproof.robot.sim.simulation import Simulation
from planproof.robot.skills.handler import EMPTY

CUBE = ("red cube", 0.5, 0.0)
ABOVE, AT = Pose((0.5, 0.0, 0.15)), Pose((0.5, 0.0, 0.02))


@pytest.fixture(params=["sim", pytest.param("franky", marks=pytest.mark.franky)])
def bench(request, scene_file, tabletop):
    """An arm; `truth()` gives its grip point, its hand's rotation and the cube; `touch()` makes a reflex."""
    if request.param == "sim":
        simulation = Simulation(scene_file(CUBE), tabletop.categories, workspace=Workspace(hand=STOCK_HAND))
        world = simulation.world
        arm = GuardedArm(simulation.cell.arm, simulation.cell.workspace, SafetyRules())

        def truth():
            world.wait(0.3)
            rotation = world.data.body("hand").xmat.reshape(3, 3)
            return world.data.site("grip").xpos.copy(), rotation.copy(), world.truth()[0].position

        def touch():
            arm.close()
            arm.move(AT, gently=True)

        yield SimpleNamespace(arm=arm, truth=truth, touch=touch)
        return
    rig = request.getfixturevalue("franka")(CUBE)

    def truth():
        now = rig.at_rest()
        return now["grip"], np.reshape(now["rotation"], (3, 3)), now["objects"][0]

    def touch():
        rig.inject("reflex", "contact", when="low")
        arm.move(AT, gently=True)

    with devices.arm_of(devices.described(rig.folder), moving=True) as arm:
        yield SimpleNamespace(arm=arm, truth=truth, touch=touch)


def test_a_move_ends_where_it_was_sent_and_the_arm_knows_where_it_is(bench):
    target = Pose((0.42, -0.2, 0.3), yaw=-0.7, lean_forward=0.2, lean_left=-0.3)
    bench.arm.move(target)
    position, rotation, _ = bench.truth()
    assert math.dist(position, target.position) < 0.002
    assert rotation == pytest.approx(target.rotation(), abs=0.01)
    assert math.dist(bench.arm.pose().position, position) < 0.001
    flange = bench.arm.flange()
    assert math.dist(flange[:3, 3] + 0.1034 * flange[:3, 2], position) < 0.001
    assert flange[:3, :3] @ [math.sqrt(0.5), -math.sqrt(0.5), 0] == pytest.approx(rotation[:, 0], abs=0.005)


def test_the_fingers_tell_air_from_an_object_and_keep_it_through_a_stop(bench):
    arm = bench.arm
    arm.move(ABOVE)
    arm.close()
    assert arm.opening() < EMPTY
    arm.open(0.06)
    assert arm.opening() == pytest.approx(0.06, abs=0.003)
    arm.move(AT, gently=True)
    arm.close()
    assert arm.opening() == pytest.approx(0.04, abs=0.004)
    arm.move(ABOVE)
    arm.stop()
    assert bench.truth()[2][2] == pytest.approx(0.15, abs=0.005)
    arm.open(1.0)
    assert arm.opening() == pytest.approx(0.08, abs=0.003)


def test_what_is_out_of_bounds_or_reach_is_refused_before_any_motion(bench):
    before, *_ = bench.truth()
    for position in (0.8, 0, 0.2), (0.5, 0.5, 0.2), (0.5, 0, 0.005), (0.7, 0.38, 1.1), (math.nan, 0, 0.2):
        with pytest.raises(MotionRefused):
            bench.arm.move(Pose(position))
    assert math.dist(bench.truth()[0], before) < 0.001


def test_after_a_reflex_the_arm_stands_until_it_has_recovered(bench):
    bench.arm.move(ABOVE)
    with pytest.raises(Reflex) as caught:
        bench.touch()
    assert caught.value.kind == "contact"
    with pytest.raises(Reflex):
        bench.arm.move(ABOVE)
    assert bench.truth()[0][2] < 0.07
    bench.arm.recover()
    bench.arm.move(ABOVE)
    assert math.dist(bench.truth()[0], ABOVE.position) < 0.002
