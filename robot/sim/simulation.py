"""A simulated cell, set up from a scene's name or file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from planproof.domains.category import Category
from planproof.perception.workspace import Workspace
from planproof.robot.cell import Cell
from planproof.robot.disturbance import KINDS
from planproof.robot.guarded_arm import GuardedArm
from planproof.robot.motion.viewpoints import overview
from planproof.robot.safety import SafetyRules
from planproof.robot.sim.arm import SimArm
from planproof.robot.sim.camera import SimCamera
from planproof.robot.sim.faults import Disturbances
from planproof.robot.sim.scene_file import check_scans_apart, read_scene
from planproof.robot.sim.scenes import STATES, TASKS, Layout, built_in_scene
from planproof.robot.sim.world import PhysicsWorld
from planproof.verifier import InputError
from planproof.verifier.finding import suggest

SETTLING = 2.0
"""Seconds in which a scan, set down as its file has it, comes to rest."""


class Simulation:
    """`cell` is for the loop.

    `world`, `layout` and `disturbances` are the truth, for judges and reports.
    """

    def __init__(
        self,
        scene: str | PathLike[str],
        categories: Mapping[str, Category],
        *,
        state: str = "initial",
        seed: int = 0,
        disturb: Sequence[str] = (),
        workspace: Workspace | None = None,
    ) -> None:
        for kind in disturb:
            _check_choice(kind, KINDS, "disturbance")
        _check_choice(state, STATES, "state")
        if seed < 0:
            raise InputError.of("bad-option", f"the seed must be 0 or more, not {seed}")
        # A stream for each part, so that adding a disturbance does not change the scene
        # or the camera.
        placing, painting, sensing, disturbing = np.random.default_rng(seed).spawn(4)
        # The simulated table's top is always at 0.
        workspace = replace(workspace or Workspace(), table_height=0.0)
        if scene in TASKS:
            self.layout = built_in_scene(
                str(scene), state, categories, workspace, placing
            )
        else:
            self.layout = _from_file(Path(scene), state, categories, workspace)
        self.world = PhysicsWorld(self.layout.props, workspace, painting)
        if self.world.has_scans:
            check_scans_apart(self.world, Path(scene))
        arm = SimArm(self.world)
        look = overview(workspace)
        if reason := GuardedArm(arm, workspace, SafetyRules()).obstacle_at(look):
            message = f"the arm cannot start at its look pose, {look.where()}: {reason}"
            raise InputError.of("bad-cell", message)
        arm.start_at(look)
        if self.world.has_scans:
            self.world.wait(SETTLING)
        self.disturbances = Disturbances(
            self.world, disturb, self.layout.moves, disturbing
        )
        camera = SimCamera(self.world, sensing)
        self.cell = Cell(
            arm,
            camera,
            workspace,
            lambda: self.world.time,
            (look,),
            primitive=not self.world.has_scans,
        )


def _from_file(
    path: Path, state: str, categories: Mapping[str, Category], workspace: Workspace
) -> Layout:
    if not path.exists():
        if near := suggest(str(path), TASKS):
            fix = f"did you mean {near!r}?"
        else:
            fix = f"the built-in scenes are {', '.join(TASKS)}"
        raise InputError.of(
            "bad-scene",
            f"{str(path)!r} is neither a built-in scene nor a file",
            fix=fix,
        )
    if state != "initial":
        raise InputError.of(
            "bad-option", f"only the built-in scenes have a state {state!r}"
        )
    return Layout(tuple(read_scene(path, categories, workspace)))


def _check_choice(choice: str, known: Sequence[str], what: str) -> None:
    if choice not in known:
        raise InputError.of(
            "bad-option",
            f"there is no {what} {choice!r}",
            fix=f"choose from {', '.join(known)}",
        )
