"""The whole loop on nouns that the pack lacks. The detector is a stand-in: see stand_in.py."""

import json
import re

import pytest
from PIL import Image

from planproof import plan
from planproof.bench.judge import is_inside
from planproof.domains import Category
from planproof.environments.arm.environment import ArmEnvironment
from planproof.loop.cycle import Loop
from planproof.methods.method import build_method
from planproof.perception.naming.vocabulary import for_instruction
from planproof.record.run_folder import RunFolder
from planproof.robot.sim.simulation import Simulation
from planproof.settings import RunSettings
from planproof.verifier import read_domain, read_problem


def carry_out(instruction, tabletop, simulation, detector, folder):
    pack = for_instruction(tabletop, instruction, detector)
    record = RunFolder(folder, pack, simulation.cell.clock)
    settings = RunSettings(instruction, tabletop, build_method(), detector=detector)
    loop = Loop(settings, ArmEnvironment(simulation.cell, settings, record), record)
    return loop.run(), loop


def test_the_sponges_go_in_the_box(tabletop, household, stand_in, tmp_path):
    simulation = household(
        ("blue box", 0.5, 0.2), ("yellow sponge", 0.4, -0.1, {"yaw": 0.5}),
        ("green sponge", 0.58, -0.22, {"yaw": -1.0}), ("yellow sponge", 0.6, -0.05), ("red can", 0.4, -0.28),
    )  # fmt: skip
    detector = stand_in({"sponge": ["yellow", "green"], "box": ["blue"], "can": ["red"]}, bleed=2)
    finished, loop = carry_out("put the sponges in the box", tabletop, simulation, detector, tmp_path / "run")
    assert (finished.outcome, finished.actions) == ("complete", 6), finished.reason
    assert loop.state.goal.english.startswith("Every sponge is in blue_box")
    box, *things = simulation.world.truth()
    assert [is_inside(thing, box) for thing in things] == [True, True, True, False]
    domain = read_domain((tmp_path / "run/domain.pddl").read_text())
    problem = read_problem((tmp_path / "run/cycles/01/problem.pddl").read_text(), domain)
    assert ("has-category", "green_sponge_1", "sponge") in problem.init


def test_a_sponge_that_hides_another_stands_on_it(tabletop, household, stand_in, tmp_path):
    simulation = household(("yellow sponge", 0.45, -0.1), ("green sponge", 0.55, 0.1))
    instruction = "put the green sponge on the yellow sponge"
    detector = stand_in({"sponge": ["yellow", "green"]})
    finished, _ = carry_out(instruction, tabletop, simulation, detector, tmp_path / "run")
    assert (finished.outcome, finished.actions) == ("complete", 2), finished.reason
    assert simulation.world.truth()[1].position[2] == pytest.approx(0.042, abs=0.003)


def test_beside_a_tall_thing_the_hand_is_tilted(tabletop, scene_file, stand_in, tmp_path):
    kinds = {
        "wall": Category("wall", "box", (0.3, 0.09, 0.16)),
        "peg": Category("peg", "box", (0.03, 0.03, 0.045)),
    }
    scene = scene_file(("blue tray", 0.5, 0.28), ("green wall", 0.5, -0.17), ("red peg", 0.5, -0.1))
    simulation, leans = Simulation(scene, {**tabletop.categories, **kinds}), []
    simulation.world.watchers.append(
        lambda: leans.append(simulation.cell.arm.pose().lean_forward) if simulation.world.gripped() else None
    )
    detector = stand_in({"peg": ["red"], "tray": ["blue"]})
    finished, _ = carry_out("put the peg in the tray", tabletop, simulation, detector, tmp_path / "run")
    assert (finished.outcome, finished.actions) == ("complete", 2), finished.reason
    tray, wall, peg = simulation.world.truth()
    assert is_inside(peg, tray) and min(map(abs, leans)) > 0.5
    assert wall.position[:2] == pytest.approx((0.5, -0.17), abs=0.001)


def test_a_sponge_that_the_detector_misses_is_not_passed_over(tabletop, household, stand_in, tmp_path):
    simulation = household(("blue box", 0.5, 0.2), ("yellow sponge", 0.5, 0.2), ("green sponge", 0.5, -0.2))
    detector = stand_in({"sponge": ["yellow"], "box": ["blue"]})
    finished, _ = carry_out("put the sponges in the box", tabletop, simulation, detector, tmp_path / "run")
    assert (finished.outcome, finished.actions) == ("abstained", 0)
    assert "green_unknown_1" in finished.reason


def test_a_model_plans_for_new_nouns_on_a_photograph(household, stand_in, chat_server, script, tmp_path):
    simulation = household(("blue box", 0.5, 0.2), ("yellow sponge", 0.4, -0.1))
    Image.fromarray(simulation.cell.camera.capture().color).save(tmp_path / "table.png")
    said = {}

    def reply(body):
        if script.role_of(body) != "planner":
            return script.ScriptedModel([], fact_check={"answer": "cannot tell"})(body)
        marked = re.findall(r"^(\S+) - (\S+) at (\[.*\])$", script.text_of(body["messages"][1]), re.M)
        # Each box is loose by a third of its size, for the detector to tighten.
        for name, _, box in marked:
            x1, y1, x2, y2 = json.loads(box)
            said[name] = [x1 - (x2 - x1) // 3, y1, x2, y2 + (y2 - y1) // 3]
        answer = {"objects": [{"name": n, "type": kind, "bbox_2d": said[n]} for n, kind, _ in marked]}
        facts = ["on-table sponge_1", "has-category sponge_1 sponge", "fits-gripper sponge_1", "hand-empty"]
        facts += ["reachable sponge_1", "reachable box_1", "(= (free-slots box_1) 2)"]
        goal = {
            "how_many": "all",
            "type": "item",
            "which": ["(has-category ?x sponge)"],
            "must": ["(in ?x box_1)"],
        }
        steps = [script.step(answer, text) for text in ("(grasp sponge_1)", "(place sponge_1 box_1)")]
        return json.dumps(answer | {"facts": facts, "goal": [goal], "is_complete": False, "plan": steps})

    detector = stand_in({"sponge": ["yellow"], "box": ["blue"]})
    result = plan(
        "put the sponges in the box",
        image=tmp_path / "table.png",
        model=chat_server(reply).url,
        detector=detector,
        vouch=lambda _, goals: goals[0],
    )
    assert (result.outcome, result.goal, len(result.rounds)) == ("planned", "Every sponge is in box_1.", 1)
    refined = result.rounds[0].proposal.boxes["sponge_1"]
    assert refined[0] > said["sponge_1"][0] + 5 and refined[3] < said["sponge_1"][3] - 5
