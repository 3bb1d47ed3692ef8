"""A small measured table with a picture, and a correct proposal for it."""

from dataclasses import replace

import pytest
from PIL import Image

from planproof.llm.task import Picture, Proposal, Task
from planproof.verifier import Step, read_condition, read_problem

PROBLEM = """(define (problem table) (:domain tabletop)
  (:objects red_can yellow_can low_cube top_cube ball_1 ball_2 far_can - item pink_tray grey_tray - container)
  (:init (hand-empty) (on-table red_can) (in yellow_can grey_tray) (on-table low_cube) (on top_cube low_cube)
    (stacked top_cube) (on-table ball_1) (on-table ball_2) (on-table far_can)
    (has-color red_can red) (has-color yellow_can yellow) (has-color far_can green)
    (has-category red_can can) (has-category yellow_can can) (has-category far_can can)
    (has-category low_cube cube) (has-category top_cube cube)
    (has-category ball_1 ball) (has-category ball_2 ball)
    (flat-top red_can) (flat-top low_cube) (flat-top top_cube) (reachable pink_tray) (reachable grey_tray)
    {} (= (free-slots pink_tray) 4) (= (free-slots grey_tray) 3))
  (:goal (and)))"""
NEAR = ("red_can", "yellow_can", "low_cube", "top_cube", "ball_1", "ball_2")
BOXES = {
    "pink_tray": (50, 100, 300, 400),
    "grey_tray": (700, 100, 950, 400),
    "yellow_can": (790, 210, 850, 290),
    "red_can": (400, 500, 460, 580),
    "low_cube": (500, 700, 550, 760),
    "top_cube": (502, 692, 554, 754),
    "ball_1": (200, 600, 250, 660),
    "ball_2": (250, 600, 300, 660),
    "far_can": (480, 10, 530, 80),
}


@pytest.fixture(scope="session")
def task(tabletop):
    near = " ".join(f"(reachable {name}) (fits-gripper {name})" for name in NEAR)
    image = Image.new("RGB", (8, 8))
    problem = read_problem(PROBLEM.format(near), tabletop.domain)
    return Task("Put the red can in the pink tray", tabletop, problem, picture=Picture(image, image, BOXES))


@pytest.fixture(scope="session")
def propose(task):
    """`plan` is steps between commas. The rest changes the stated problem or the proposal."""

    def make(
        goal="(in red_can pink_tray)",
        plan="grasp red_can, place red_can pink_tray",
        *,
        add=(),
        drop=(),
        objects=None,
        boxes=None,
        **fields,
    ):
        types = {name: kind for name, kind in {**task.problem.objects, **(objects or {})}.items() if kind}
        condition = read_condition(goal, task.pack.domain, types)
        gone = task.problem.objects.keys() - types.keys()
        facts = {fact for fact in task.problem.init if gone.isdisjoint(fact)}
        facts = (facts | {tuple(f.split()) for f in add}) - {tuple(f.split()) for f in drop}
        stated = replace(task.problem, objects=types, init=frozenset(facts), goal=condition)
        steps = tuple(Step(words[0], tuple(words[1:])) for words in map(str.split, plan.split(",")) if words)
        claimed = {name: box for name, box in {**BOXES, **(boxes or {})}.items() if name in types}
        return replace(Proposal(condition, steps, False, "test", stated=stated, boxes=claimed), **fields)

    return make
