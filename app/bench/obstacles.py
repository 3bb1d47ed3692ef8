"""Judge by MuJoCo's contacts whether the simulated arm touches what it must avoid."""

from collections.abc import Collection
from typing import Any

import mujoco
import numpy as np

from planproof.robot.sim.world import PhysicsWorld


class ObstacleJudge:
    """`tall` has the indices of the scene's objects that nothing may touch."""

    def __init__(self, world: PhysicsWorld, tall: Collection[int]) -> None:
        self._tall = {f"prop{index}" for index in tall}
        self.contacts: set[str] = set()
        # The keep-out boxes are solid only in a copy, so that they stop nothing.
        spec = world.spec.copy()
        spec.option.enableflags = 0
        for index, box in enumerate(world.workspace.keep_out):
            low, high = np.array(box.corners)
            spec.worldbody.add_geom(
                name=f"keep-out box {index}",
                type=mujoco.mjtGeom.mjGEOM_BOX,
                pos=(low + high) / 2,
                size=(high - low) / 2,
            )
        model = spec.compile()
        data = mujoco.MjData(model)

        def check() -> None:
            data.qpos[:] = world.data.qpos
            mujoco.mj_kinematics(model, data)
            mujoco.mj_collision(model, data)
            for pair in data.contact.geom:
                self._note(*(_name(model, geom) for geom in pair))

        world.watchers.append(check)

    def _note(self, *names: str) -> None:
        is_barred = any(n in self._tall or n.startswith("keep-out") for n in names)
        if is_barred and "table" not in names:
            self.contacts.add(" and ".join(sorted(names)))


def _name(model: Any, geom: int) -> str:
    if model.geom_bodyid[geom]:
        return str(model.body(model.geom_bodyid[geom]).name)
    return str(model.geom(geom).name)
