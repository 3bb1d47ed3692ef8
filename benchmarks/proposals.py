"""Correct proposals for simulated looks, as varied as an honest model's would be."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from random import Random

from PIL import Image

from interpreter import World
from planproof.domains import COLORS, load_pack
from planproof.domains.rearrangement.trips import Trips
from planproof.llm.embedded import EmbeddedProposer
from planproof.llm.task import BOX_SCALE, Picture, Proposal, Task
from planproof.observing import observe
from planproof.perception.facts import with_goal
from planproof.perception.look import Look
from planproof.perception.scene import Box
from planproof.perception.workspace import Workspace
from planproof.robot.sim.scenes import STATES, TASKS
from planproof.verifier import And, Condition, Exists, Forall, Imply, Not, Or, Step
from planproof.verifier.pddl.conditions import substitute

PACK = load_pack("tabletop")
SCENES = (*TASKS, "stacks")
JITTER = 0.15
"""Each edge of a box moves by up to this share of the box's width or height."""


@dataclass(frozen=True)
class Case:
    task: Task
    boxes: dict[str, Box]
    solution: Proposal

    def world(self) -> World:
        return World(PACK.domain, self.task.problem_of(self.solution))

    def is_solved_by(self, steps: Sequence[Step]) -> bool:
        return self.world().reaches(self.solution.goal, steps)

    def trips(self, steps: Sequence[Step]) -> list[tuple[Step, ...]]:
        return Trips(PACK, self.task.problem, steps).trips


def cases(scenes: Sequence[str], seeds: range) -> Iterator[Case]:
    """Raises if the built-in proposer abstains, so that no look is left out unnoticed."""
    for seed in seeds:
        for scene in scenes:
            if scene in TASKS:
                looks = [(TASKS[scene].instruction, observe(scene=scene, state=s, seed=seed)) for s in STATES]
            else:
                looks = list(_stacks(seed))
            yield from (_case(instruction, look) for instruction, look in looks)


def _stacks(seed: int) -> Iterator[tuple[str, Look]]:
    random = Random(seed)
    low, top, loose, inside = random.sample([color for color in COLORS if color != "pink"], 4)
    objects = [
        {"category": "tray", "color": "pink", "position": [0.5, 0.25]},
        {"category": "cube", "color": low, "size": "large", "position": [random.uniform(0.4, 0.6), -0.25]},
        {"category": "cube", "color": top, "on": 1},
        {"category": "cube", "color": loose, "position": [random.uniform(0.4, 0.6), -0.05]},
        {"category": "cube", "color": inside, "position": [0.53, 0.28]},
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "scene.json").write_text(json.dumps({"objects": objects}))
        look = observe(scene=Path(folder, "scene.json"), seed=seed)
    yield f"Stack the {low} cube on the {loose} cube, then the {inside} cube on the {low} cube", look
    yield f"Put the {low} cube and the {loose} cube in the pink tray", look


def _case(instruction: str, look: Look) -> Case:
    image = Image.fromarray(look.frames[0].color)
    boxes = {
        thing.name: _box(
            [edge * BOX_SCALE / side for edge, side in zip(thing.box, image.size * 2, strict=True)]
        )
        for thing in look.scene.objects
        if thing.box
    }
    task = Task(
        instruction,
        PACK,
        look.problem,
        look.scene,
        measure=cache(lambda goal: with_goal(look.problem, goal, look.scene, PACK, Workspace())),
        picture=Picture(image, image, boxes),
    )
    solution = EmbeddedProposer().propose(task)
    if not isinstance(solution, Proposal):
        raise SystemExit(f"{instruction}: {solution.reason}")
    return Case(task, boxes, solution)


def correct(case: Case, solution: Proposal, random: Random) -> Proposal:
    """The solution with the true problem stated, in another order and other words, and with shaky boxes."""
    trips = case.trips(solution.steps)
    random.shuffle(trips)
    steps = tuple(step for trip in trips for step in trip)
    steps = steps if case.world().reaches(solution.goal, steps) else solution.steps
    goal = _reworded(solution.goal, case.world(), random)
    boxes = {name: jittered(box, random) for name, box in case.boxes.items()}
    stated = replace(case.task.problem, goal=goal)
    return with_steps(case, replace(solution, goal=goal, stated=stated, boxes=boxes), steps, random)


def with_steps(case: Case, proposal: Proposal, steps: Sequence[Step], random: Random) -> Proposal:
    boxes = tuple(
        {n: jittered(case.boxes[n], random) for n in step.args if n in case.boxes} for step in steps
    )
    return replace(proposal, steps=tuple(steps), step_boxes=boxes)


def jittered(box: Box, random: Random) -> Box:
    sides = (box[2] - box[0], box[3] - box[1]) * 2
    return _box(
        [edge + side * random.uniform(-JITTER, JITTER) for edge, side in zip(box, sides, strict=True)]
    )


def _box(edges: Sequence[float]) -> Box:
    x1, y1, x2, y2 = (min(BOX_SCALE, max(0, round(edge))) for edge in edges)
    return x1, y1, x2, y2


def _reworded(goal: Condition, world: World, random: Random) -> Condition:
    match goal:
        case And(parts):
            return And(tuple(_reworded(part, world, random) for part in random.sample(parts, len(parts))))
        case Forall(variables, Imply(guard, claim)) if PACK.domain.is_static(guard):
            members = [each for each in world.bindings(variables, {}) if world.holds(guard, each)]
            forms: list[Condition] = [
                goal,
                Forall(variables, Or((Not(guard), claim))),
                Not(Exists(variables, And((guard, Not(claim))))),
                And(tuple(substitute(claim, member) for member in members)),
            ]
            return random.choice(forms)
    return goal
