"""The whole loop on nouns that the pack lacks. The detector is a stand-in: see stand_in.py."""

import pytest

from planproof.bench.judge import is_inside
from planproof.cycle import Limits, Loop
from planproof.methods import build_method
from planproof.run_folder import RunFolder
from planproof.verifier import read_domain, read_problem
from planproof.vocabulary import for_instruction


def carry_out(instruction, tabletop, simulation, detector, folder):
    pack = for_instruction(tabletop, instruction, detector)
    record = RunFolder(folder, pack, simulation.cell.clock)
    loop = Loop(instruction, pack, simulation.cell, build_method(), Limits(), record, detector=detector)
    return loop.run(), loop


def test_the_sponges_go_in_the_box(tabletop, household, stand_in, tmp_path):
    simulation = household(
        ("blue box", 0.5, 0.2), ("yellow sponge", 0.4, -0.1, {"yaw": 0.5}),
        ("green sponge", 0.58, -0.22, {"yaw": -1.0}), ("yellow sponge", 0.6, -0.05), ("red can", 0.4, -0.28),
    )  # fmt: skip
    detector = stand_in({"sponge": ["yellow", "green"], "box": ["blue"], "can": ["red"]}, bleed=2)
    finished, loop = carry_out("put the sponges in the box", tabletop, simulation, detector, tmp_path / "run")
    assert (finished.outcome, finished.actions) == ("complete", 6), finished.reason
    assert loop.goal.english.startswith("Every sponge is in blue_box")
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


def test_a_sponge_that_the_detector_misses_is_not_passed_over(tabletop, household, stand_in, tmp_path):
    simulation = household(("blue box", 0.5, 0.2), ("yellow sponge", 0.5, 0.2), ("green sponge", 0.5, -0.2))
    detector = stand_in({"sponge": ["yellow"], "box": ["blue"]})
    finished, _ = carry_out("put the sponges in the box", tabletop, simulation, detector, tmp_path / "run")
    assert (finished.outcome, finished.actions) == ("abstained", 0)
    assert "green_unknown_1" in finished.reason
