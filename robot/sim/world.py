"""The simulated cell's physics and true state. Only the simulator and judges read this."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from planproof.perception.frame import Floats
from planproof.perception.scene import Vector
from planproof.perception.workspace import Workspace
from planproof.robot.sim import fr3
from planproof.robot.sim.prop import Prop, add_prop, shade

TIMESTEP = 0.001
"""Twice this lets an object creep 3 mm through the fingers on each lift."""
TICK = 0.01
"""How often commands change and watchers run, in seconds."""

AWAKE_WITHIN = 0.07

TABLE_COLOR = (0.66, 0.56, 0.43)
TABLE_BACK = -0.2
FLOOR = -0.75
BACKDROP = 1
"""The geom group of the table and the floor."""

# By itself, MuJoCo prints its warnings and leaves a log file in the working folder.
if mujoco.get_mju_user_warning() is None:
    mujoco.set_mju_user_warning(logging.getLogger("planproof.mujoco").info)


@dataclass(frozen=True, eq=False)
class TrueObject:
    """Where an object really is."""

    prop: Prop
    position: Vector
    rotation: Floats

    def to_json(self) -> dict[str, object]:
        position = [round(value, 4) for value in self.position]
        return {"category": self.prop.category.name, "color": self.prop.color, "position": position}


class World:
    def __init__(self, props: Sequence[Prop], workspace: Workspace, random: np.random.Generator) -> None:
        self.workspace = workspace
        self.props = list(props)
        self.watchers: list[Callable[[], None]] = []
        self._random = random
        self._shades = [shade(prop.color, random) for prop in props]
        self.model, self.data = self._build()
        self.data.qpos[:9] = self.data.ctrl[:] = (*fr3.READY, 0.04, 0.04)

    @property
    def time(self) -> float:
        return float(self.data.time)

    def tick(self) -> None:
        # MuJoCo puts still objects to sleep, which saves most of the work, but it would also freeze one in
        # mid-air as the fingers let go. A body with any force applied to it stays awake.
        props = slice(self.model.nbody - len(self.props), None)
        offsets = self.data.xpos[props] - self.data.site_xpos[0]
        self.data.xfrc_applied[props, 2] = 1e-12 * ((offsets * offsets).sum(axis=1) < AWAKE_WITHIN**2)
        mujoco.mj_step(self.model, self.data, round(TICK / TIMESTEP))
        for watcher in self.watchers:
            watcher()

    def wait(self, seconds: float) -> None:
        for _ in range(round(seconds / TICK)):
            self.tick()

    def truth(self) -> list[TrueObject]:
        """The scene's objects in their order, then any that were added."""
        found = []
        for index, prop in enumerate(self.props):
            body = self.data.body(f"prop{index}")
            found.append(TrueObject(prop, tuple(body.xpos.tolist()), body.xmat.reshape(3, 3).copy()))
        return found

    def gripped(self) -> int | None:
        """The index of the object that both fingers touch."""
        pairs = self.model.geom_bodyid[self.data.contact.geom]
        left, right = (
            set(pairs[(pairs == self.model.body(f).id).any(axis=1)].flat) for f in ("left", "right")
        )
        return next(
            (i for i in range(len(self.props)) if self.model.body(f"prop{i}").id in left & right), None
        )

    def set_down(self, index: int, position: tuple[float, float], yaw: float) -> None:
        """A person's doing: stand an object on the table."""
        joint = self.data.joint(self.model.body(f"prop{index}").jntadr[0])
        height = self.props[index].extent[2] / 2 + 0.001
        joint.qpos[:] = (*position, height, np.cos(yaw / 2), 0, 0, np.sin(yaw / 2))
        joint.qvel[:] = 0
        mujoco.mj_forward(self.model, self.data)

    def add(self, prop: Prop) -> None:
        """A person's doing: bring another object."""
        before = self.data
        self.props.append(prop)
        self._shades.append(shade(prop.color, self._random))
        self.model, self.data = self._build()
        self.data.time, self.data.ctrl[:] = before.time, before.ctrl
        self.data.qpos[: before.qpos.size], self.data.qvel[: before.qvel.size] = before.qpos, before.qvel
        mujoco.mj_forward(self.model, self.data)

    def _build(self) -> tuple[Any, Any]:
        spec = new_spec()
        spec.option.timestep = TIMESTEP
        spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        # With the default friction cone a held object creeps out of the fingers.
        spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
        spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP
        spec.default.geom.solref = (0.008, 1)
        spec.default.geom.friction = (0.7, 0.003, 0)
        table = self.workspace.table
        spec.worldbody.add_geom(
            name="table",
            type=mujoco.mjtGeom.mjGEOM_BOX,
            size=((table.x[1] - TABLE_BACK) / 2, (table.y[1] - table.y[0]) / 2, 0.02),
            pos=((table.x[1] + TABLE_BACK) / 2, (table.y[1] + table.y[0]) / 2, -0.02),
            rgba=(*TABLE_COLOR, 1),
            group=BACKDROP,
        )
        plane = mujoco.mjtGeom.mjGEOM_PLANE
        spec.worldbody.add_geom(name="floor", type=plane, size=(3, 3, 1), pos=(0, 0, FLOOR), group=BACKDROP)
        fr3.add_arm(spec, self.workspace.hand)
        for index, prop in enumerate(self.props):
            add_prop(spec, f"prop{index}", prop, self._shades[index])
        model = spec.compile()
        return model, mujoco.MjData(model)


def new_spec() -> Any:
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    return spec
