"""The simulated cell's physics and true state.

Only the simulator and judges read this.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import mujoco
import numpy as np

from planproof.perception.frame import Floats
from planproof.perception.scene import Vector
from planproof.perception.workspace import Workspace
from planproof.robot.model import fr3
from planproof.robot.model.fr3 import new_spec
from planproof.robot.sim.prop import Prop, add_prop, shade
from planproof.robot.sim.rendering import furnish
from planproof.robot.sim.scan import add_scan, pose_of

TIMESTEP = 0.001
"""Twice this lets an object creep 3 mm through the fingers on each lift."""
TICK = 0.01
"""How often commands change and watchers run, in seconds."""

AWAKE_WITHIN = 0.07

TABLE_COLOR = (0.66, 0.56, 0.43)
TABLE_BACK = -0.2
FLOOR = -0.75
FLOOR_COLOR = (0.22, 0.23, 0.26)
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
    joints: dict[str, float] = field(default_factory=dict)
    """Of a fixture's parts, in metres or radians."""

    def to_json(self) -> dict[str, object]:
        position = [round(value, 4) for value in self.position]
        where = {
            "category": self.prop.category.name,
            "color": self.prop.color or None,
            "position": position,
        }
        if self.prop.scan is None:
            return dict(where)
        found = {
            "model": str(self.prop.scan.path),
            **where,
            "rotation": self.rotation.round(4).tolist(),
        }
        if self.joints:
            found["joints"] = {name: round(at, 4) for name, at in self.joints.items()}
        return dict(found)


class PhysicsWorld:
    def __init__(
        self, props: Sequence[Prop], workspace: Workspace, random: np.random.Generator
    ) -> None:
        self.workspace = workspace
        self.props = list(props)
        self.watchers: list[Callable[[], None]] = []
        self._random = random
        self._shades = [shade(prop.color or "white", random) for prop in props]
        self.model, self.data = self._build()
        self.data.qpos[:9] = self.data.ctrl[:] = (*fr3.READY, 0.04, 0.04)

    @property
    def time(self) -> float:
        return float(self.data.time)

    @property
    def has_scans(self) -> bool:
        return any(prop.scan for prop in self.props)

    def tick(self) -> None:
        # MuJoCo puts still objects to sleep, which saves most of the work, but it would
        # also freeze one in mid-air as the fingers let go. A body with any force
        # applied to it stays awake.
        props = slice(self.model.nbody - len(self._prop_of), None)
        offsets = self.data.xipos[props] - self.data.site_xpos[0]
        near = np.linalg.norm(offsets, axis=1) < self._awake_within[self._prop_of]
        self.data.xfrc_applied[props, 2] = 1e-12 * near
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
            rotation = body.xmat.reshape(3, 3).copy()
            centre = body.xpos
            joints = {}
            if prop.scan:
                centre = centre + rotation @ prop.scan.centre
                for name in prop.scan.joints:
                    joints[name] = float(self.data.joint(f"prop{index}/{name}").qpos[0])
            found.append(TrueObject(prop, tuple(centre.tolist()), rotation, joints))
        return found

    def gripped(self) -> int | None:
        """The index of the object that both fingers touch."""
        pairs = self.model.geom_bodyid[self.data.contact.geom]

        def touching(finger: str) -> set[int]:
            its_contacts = (pairs == self.model.body(finger).id).any(axis=1)
            return set(pairs[its_contacts].flat)

        between = touching("left") & touching("right")
        for index in range(len(self.props)):
            if self.model.body(f"prop{index}").id in between:
                return index
        return None

    def overlaps(self) -> dict[tuple[int, int], float]:
        """How deep pairs of objects are in each other, by their indices."""
        mujoco.mj_forward(self.model, self.data)
        first = self.model.nbody - len(self._prop_of)
        depths: dict[tuple[int, int], float] = {}
        for contact in self.data.contact:
            bodies = self.model.geom_bodyid[contact.geom] - first
            if bodies.min() < 0:
                continue
            one, other = sorted(self._prop_of[bodies].tolist())
            if one != other:
                depths[one, other] = max(
                    depths.get((one, other), 0.0), -float(contact.dist)
                )
        return depths

    def set_down(self, index: int, position: tuple[float, float], yaw: float) -> None:
        """A person's doing: stand an object on the table."""
        joint = self.data.joint(self.model.body(f"prop{index}").jntadr[0])
        prop = self.props[index]
        centre = (*position, prop.extent[2] / 2 + 0.001)
        if prop.scan:
            joint.qpos[:] = pose_of(prop.scan, centre, yaw)
        else:
            joint.qpos[:] = (*centre, np.cos(yaw / 2), 0, 0, np.sin(yaw / 2))
        joint.qvel[:] = 0
        mujoco.mj_forward(self.model, self.data)

    def add(self, prop: Prop) -> None:
        """A person's doing: bring another object."""
        before = self.data
        self.props.append(prop)
        self._shades.append(shade(prop.color or "white", self._random))
        self.model, self.data = self._build()
        self.data.time = before.time
        self.data.ctrl[:] = before.ctrl
        self.data.qpos[: before.qpos.size] = before.qpos
        self.data.qvel[: before.qvel.size] = before.qvel
        mujoco.mj_forward(self.model, self.data)

    def _build(self) -> tuple[Any, Any]:
        spec = new_spec()
        spec.option.timestep = TIMESTEP
        spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        # With the default friction cone a held object creeps out of the fingers.
        spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
        spec.option.impratio = 10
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
        spec.worldbody.add_geom(
            name="floor",
            type=plane,
            size=(3, 3, 1),
            pos=(0, 0, FLOOR),
            rgba=(*FLOOR_COLOR, 1),
            group=BACKDROP,
        )
        fr3.add_arm(spec, self.workspace.hand)
        for index, prop in enumerate(self.props):
            if prop.scan:
                add_scan(spec, f"prop{index}", prop.scan, prop.centre, prop.yaw)
            else:
                add_prop(spec, f"prop{index}", prop, self._shades[index])
        if self.has_scans:
            furnish(spec, TABLE_COLOR)
        self._awake_within = np.array([_awake_within(prop) for prop in self.props])
        self.spec = spec
        model = spec.compile()
        # The last bodies are the props', and a fixture has several.
        roots = [model.body(f"prop{index}").id for index in range(len(self.props))]
        self._prop_of = np.repeat(np.arange(len(roots)), np.diff([*roots, model.nbody]))
        return model, mujoco.MjData(model)


def _awake_within(prop: Prop) -> float:
    """A scan may be held far from its middle."""
    if prop.scan:
        return AWAKE_WITHIN + max(prop.extent) / 2
    return AWAKE_WITHIN
