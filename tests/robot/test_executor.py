from dataclasses import replace

import pytest

from planproof.environments.arm.looking import Observer
from planproof.perception.tracking.tracker import Tracker
from planproof.robot.executor import Executor, Unchecked
from planproof.robot.sim.simulation import Simulation
from planproof.robot.skills.handler import Handler
from planproof.verifier import Step, approve

STEPS = (Step("grasp", ("red_cube_1",)), Step("put-down", ("red_cube_1",)))


@pytest.fixture
def bench(scene_file, tabletop):
    simulation = Simulation(scene_file(("red cube", 0.5, 0)), tabletop.categories)
    tracker = Tracker()
    handler = Handler(simulation.cell, tracker)
    lookout = Observer(simulation.cell, tabletop, tracker, handler)
    look = lookout.glance()
    lookout.settle(look)
    return simulation, Executor(simulation.cell, tabletop, handler), look


def test_only_a_plan_approved_for_this_state_moves_the_arm(bench, tabletop):
    simulation, executor, look = bench
    before = simulation.world.time
    with pytest.raises(TypeError, match="approved"):
        next(executor.advance(STEPS, look.problem, look.scene, look.time))
    plan = approve(tabletop.domain, look.problem, STEPS)
    with pytest.raises(ValueError, match="another state"):
        next(executor.advance(plan, replace(look.problem, init=frozenset()), look.scene, look.time))
    assert (simulation.world.time, executor.begun) == (before, 0)


def test_an_empty_grasp_is_noticed_and_stops_the_plan(bench, tabletop):
    simulation, executor, look = bench
    simulation.world.set_down(0, (0.4, 0.3), 0)
    attempts = executor.advance(
        approve(tabletop.domain, look.problem, STEPS), look.problem, look.scene, look.time
    )
    assert [attempt.outcome for attempt in attempts] == ["empty-grasp"]


def test_only_a_simulated_arm_takes_an_unchecked_plan(bench, tabletop):
    simulation, executor, look = bench
    simulation.cell.arm.is_simulated = False
    with pytest.raises(TypeError, match="approved"):
        next(
            executor.advance(
                Unchecked(tabletop.domain, look.problem, STEPS), look.problem, look.scene, look.time
            )
        )
    assert executor.begun == 0
