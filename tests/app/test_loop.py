"""The closed loop in the simulator, judged by the true state."""

import json
import math
import shutil
from dataclasses import replace

import pytest

from planproof import InputError, Limits, build_method, events, run, validate
from planproof.bench.judge import is_inside, misplaced
from planproof.llm.embedded import EmbeddedProposer
from planproof.robot.sim.scenes import TASKS
from planproof.robot.sim.simulation import Simulation
from planproof.verifier import And, Step

TRAY = ("pink tray", 0.5, 0.26)
RED_CANS = "Put all the red cans in the tray"


@pytest.mark.parametrize(("scene", "kind"), list(zip(TASKS, ("collision", "slip", "tamper"), strict=True)))
def test_each_scene_is_finished_despite_a_fault(scene, kind):
    result = run(TASKS[scene].instruction, scene=scene, state="incomplete", seed=3, disturb=[kind])
    assert [fault.kind for fault in result.disturbances] == [kind]
    assert (result.outcome, misplaced(TASKS[scene], result.world)) == ("complete", [])
    assert result.cycles > 1


@pytest.mark.parametrize("scene", TASKS)
def test_a_complete_scene_causes_no_grasp(scene):
    result = run(TASKS[scene].instruction, scene=scene, state="complete")
    assert (result.outcome, result.actions) == ("complete", 0)


def test_what_is_in_place_is_left_alone_and_the_record_validates(scene_file, tmp_path):
    scene = scene_file(
        TRAY, ("red can", 0.5, 0.26), ("red can", 0.4, 0), ("red can", 0.6, 0), ("blue can", 0.5, -0.2)
    )
    out = tmp_path / "run"
    result = run(RED_CANS, scene=scene, out=out)
    tray, placed, *moved, other = result.world
    assert (result.outcome, result.actions) == ("complete", 4)
    assert all(is_inside(can, tray) for can in moved)
    assert math.dist(placed.position[:2], (0.5, 0.26)) + math.dist(other.position[:2], (0.5, -0.2)) < 0.002
    log = [json.loads(line) for line in (out / "events.jsonl").read_text().splitlines()]
    plans = [event for event in log if event["event"] == "plan-approved"]
    assert [len(event["steps"]) for event in plans] == [4, 2]
    assert all(
        validate(out / "domain.pddl", out / event["problem"], out / event["plan"]).valid for event in plans
    )
    assert [event["event"] for event in log[-2:]] == ["looked", "finished"]


def test_a_three_cube_tower_is_built(scene_file):
    scene = scene_file(("red cube", 0.4, 0.1), ("green cube", 0.5, 0), ("blue cube", 0.6, -0.1))
    result = run("Stack the red cube on the green cube and the blue cube on the red cube", scene=scene)
    assert (result.outcome, result.actions) == ("complete", 4)
    for cube, height in zip(result.world, (0.06, 0.02, 0.10), strict=True):
        assert cube.position == pytest.approx((0.5, 0, height), abs=0.008)


@pytest.mark.parametrize(
    ("hidden", "cover"), [("red cube", "blue cube"), ("small red cube", "large blue cube")]
)
def test_a_hidden_goal_object_is_dug_out(scene_file, hidden, cover):
    scene = scene_file(TRAY, (hidden, 0.47, 0), (cover, {"on": 1}), ("red cube", 0.5, 0.26))
    result = run("Put all the red cubes in the tray", scene=scene)
    assert result.outcome == "complete"
    assert [is_inside(each, result.world[0]) for each in result.world[1:]] == [True, False, True]


def test_an_object_that_no_view_identifies_leaves_the_task_open(scene_file):
    scene = scene_file(
        TRAY,
        ("small white cube", 0.47, 0),
        ("large grey can", {"on": 1}),
        ("blue cube", {"on": 2}),
        ("white cube", 0.5, 0.26),
    )
    result = run("Put all the white cubes in the tray", scene=scene)
    assert (result.outcome == "complete") == is_inside(result.world[1], result.world[0])


def test_touching_objects_are_sorted(scene_file):
    result = run(
        "Put the cubes in the tray",
        scene=scene_file(TRAY, *(("red cube", 0.4 + 0.04 * n, 0) for n in range(3))),
    )
    assert (result.outcome, result.actions) == ("complete", 6)
    assert all(is_inside(cube, result.world[0]) for cube in result.world[1:])


@pytest.mark.parametrize(
    ("instruction", "cause"),
    [
        ("Put all the green cans in the left tray", "green can"),
        ("Put the red can in the tray", "could be"),
        ("Put the blue can in the left tray", "reach"),
        ("Put the red can in the left tray unless it is dented", "dented"),
    ],
)
def test_what_cannot_be_done_causes_no_action(scene_file, instruction, cause):
    scene = scene_file(TRAY, ("grey tray", 0.5, -0.26), ("red can", 0.5, 0), ("blue can", 0.85, 0))
    result = run(instruction, scene=scene)
    assert (result.outcome, result.actions) == ("abstained", 0)
    assert cause in result.reason


def test_room_is_counted_for_the_objects_that_the_goal_is_about(scene_file):
    limes = [("small green lime", 0.35 + 0.06 * n, 0) for n in range(5)]
    scene = scene_file(("white bowl", 0.5, 0.26), *limes, ("large red apple", 0.5, -0.2))
    seen = []

    def stop_at_the_plan(event):
        if isinstance(event, events.PlanApproved):
            seen.append(len(event.plan.steps))
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run("Put the limes in the bowl", scene=scene, listeners=[stop_at_the_plan])
    assert seen == [10]


@pytest.fixture
def meddled(tabletop, arm_loop):
    """Runs RED_CANS while `meddle` changes the world after each action."""

    def run_it(scene, meddle, limits=None):
        simulation = Simulation(scene, tabletop.categories)

        def tell(event):
            if isinstance(event, events.Acted):
                meddle(simulation.world, event.number)

        return arm_loop(RED_CANS, simulation.cell, tell, limits=limits or Limits()).run()

    return run_it


def test_a_class_that_lost_a_member_is_not_complete(meddled, scene_file):
    scene = scene_file(TRAY, ("red can", 0.4, 0.1), ("red can", 0.6, -0.2))
    ending = meddled(scene, lambda world, number: number == 2 and world.set_down(2, (1.5, 0), 0))
    assert (ending.outcome, ending.actions) == ("abstained", 2)
    assert "2 red cans had been seen" in ending.reason


def test_what_a_person_puts_in_place_is_not_touched(meddled, scene_file):
    scene = scene_file(TRAY, ("red can", 0.4, 0.1), ("red can", 0.6, -0.2))

    def help_out(world, number):
        if number == 2:
            world.set_down(2, (0.5, 0.26), 0)

    ending = meddled(scene, help_out)
    assert (ending.outcome, ending.actions) == ("complete", 2)


def test_the_cycles_are_bounded(meddled, scene_file):
    def undo(world, number):
        if number % 2 == 0:
            world.set_down(1, (0.4, 0), 0)

    ending = meddled(scene_file(TRAY, ("red can", 0.4, 0)), undo, Limits(cycles=2))
    assert (ending.outcome, ending.cycles, ending.actions) == ("failed", 2, 4)


class Spoiled(EmbeddedProposer):
    """A scripted fault: the built-in proposal, changed."""

    def __init__(self, spoil):
        self.spoil = spoil

    def propose(self, task, history=()):
        return self.spoil(super().propose(task), task)


DETOUR = (Step("grasp", ("blue_can_1",)), Step("put-down", ("blue_can_1",)))


@pytest.mark.parametrize(
    ("spoil", "kind"),
    [
        (lambda p, _: replace(p, steps=p.steps[::-1]), "precondition"),
        (lambda p, _: replace(p, steps=(), is_complete=True), "false-completion"),
        (lambda p, _: replace(p, steps=DETOUR + p.steps), "needless-step"),
    ],
)
def test_a_bad_proposal_never_reaches_the_arm(scene_file, spoil, kind):
    scene, heard = scene_file(TRAY, ("red can", 0.4, 0), ("blue can", 0.6, 0)), []
    result = run(
        RED_CANS,
        scene=scene,
        method=build_method(proposer=Spoiled(spoil), repair=False),
        limits=Limits(rounds=2),
        listeners=[heard.append],
    )
    assert (result.outcome, result.actions) == ("abstained", 0)
    assert kind in {finding.kind for finding in result.findings}
    assert sum(isinstance(event, events.Proposed) for event in heard) == 2


def test_the_frozen_goal_cannot_be_traded_for_an_easier_one(scene_file):
    proposer = Spoiled(lambda p, task: replace(p, goal=And(()), steps=()) if task.goal else p)
    result = run(
        RED_CANS,
        scene=scene_file(TRAY, ("red can", 0.4, 0)),
        disturb=["tamper"],
        method=build_method(proposer=proposer, repair=False),
    )
    assert result.outcome == "abstained"
    assert "goal-changed" in {finding.kind for finding in result.findings}


def test_an_interrupted_run_leaves_its_record(tmp_path):
    def interrupt(event):
        if isinstance(event, events.Acted):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(TASKS["cans"].instruction, out=tmp_path, listeners=[interrupt])
    last = json.loads((tmp_path / "events.jsonl").read_text().splitlines()[-1])
    assert (last["outcome"], last["actions"]) == ("failed", 1)
    assert "interrupted" in (tmp_path / "report.html").read_text()


@pytest.fixture
def own_pack(tabletop, tmp_path):
    def edit(*changes):
        folder = shutil.copytree(tabletop.domain_path.parent, tmp_path / "pack")
        for path in (folder / "domain.pddl", folder / "domain.toml"):
            text = path.read_text()
            for old, new in changes:
                text = text.replace(old, new)
            path.write_text(text)
        return folder

    return edit


def test_a_pack_can_rename_its_predicates_and_add_categories(own_pack, scene_file):
    added = """[categories]
sponge = { shape = "box", size = [0.08, 0.05, 0.025] }
basket = { shape = "box", size = [0.24, 0.14, 0.05], holds = true }
"""
    pack = own_pack(
        ("[categories]\n", added), ("hand-empty", "idle"), ("free-slots", "vacancies"), ("grasp", "take")
    )
    scene = scene_file(
        ("white basket", 0.5, 0.25), ("yellow sponge", 0.45, -0.1, {"yaw": 1}), ("yellow cube", 0.6, 0)
    )
    result = run("Put the sponges in the basket", scene=scene, domain=pack)
    assert result.outcome == "complete"
    assert [is_inside(each, result.world[0]) for each in result.world[1:]] == [True, False]


@pytest.mark.parametrize(("old", "new"), [('"pick"', '"pik"'), ('"in-work-area"', '"in-work-aera"')])
def test_a_pack_with_a_wrong_binding_is_refused(own_pack, old, new):
    with pytest.raises(InputError, match=f"did you mean '{old[1:-1]}'"):
        run(RED_CANS, domain=own_pack((old, new)))


@pytest.mark.parametrize("middle", ["red apple", "red bell pepper"])
def test_one_object_in_the_middle_of_a_bowl_leaves_room(scene_file, middle):
    scene = scene_file(
        ("white bowl", 0.5, 0.26), (middle, 0.5, 0.26), ("green apple", 0.4, 0), ("green apple", 0.6, 0)
    )
    result = run("Put the green apples in the bowl", scene=scene)
    assert (result.outcome, result.actions) == ("complete", 4)
    assert all(is_inside(each, result.world[0]) for each in result.world[1:])


def test_the_whole_edge_of_the_work_area_is_in_reach(scene_file):
    places = [(0.3, 0), (0.3, 0.06), (0.7, -0.38), (0.3, -0.38)]
    result = run(RED_CANS, scene=scene_file(TRAY, *(("red can", x, y) for x, y in places)))
    assert (result.outcome, result.actions) == ("complete", 8)


def test_a_named_object_is_not_swapped_for_a_twin(arm_loop, tabletop, scene_file):
    simulation = Simulation(scene_file(TRAY, ("red cube", 0.4, -0.1)), tabletop.categories)

    def confuse(event):
        if isinstance(event, events.Acted) and event.number == 2:
            simulation.world.set_down(1, (0.35, -0.3), 0)
            simulation.world.add(replace(simulation.world.props[1], position=(0.6, 0)))

    ending = arm_loop("Put the red cube in the tray", simulation.cell, confuse).run()
    assert (ending.outcome, ending.actions) == ("abstained", 2)
    assert "cannot be told apart" in ending.reason


def test_a_shorter_task_than_the_scenes_own_still_meets_its_fault():
    result = run("Put the green can into the pink tray", scene="cans", seed=7, disturb=["tamper"])
    assert [fault.kind for fault in result.disturbances] == ["tamper"]
