"""An object from a user's MJCF file: one rigid body, such as a textured scan."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from planproof.perception.frame import Floats
from planproof.perception.scene import Vector

LARGEST = 0.6
ROLLING_FRICTION = 0.002
"""Without any, a nudged apple never stops."""


class BadModel(Exception):
    """Why a file cannot be an object on the table."""


@dataclass(frozen=True)
class Scan:
    path: Path
    centre: Vector
    """Of the box around it, in its body's frame."""
    extent: Vector
    turn: tuple[float, float, float, float]
    """How the file has it standing, as a quaternion."""


def read_scan(path: Path) -> Scan:
    spec = _spec_of(path)
    try:
        model = spec.compile()
    except ValueError as error:
        raise BadModel(_said(error)) from None
    if model.nbody != 2:
        raise BadModel(f"it has {model.nbody - 1} bodies, and an object is one")
    if (model.jnt_type != mujoco.mjtJoint.mjJNT_FREE).any():
        raise BadModel("it has a joint that is not free, and an object is rigid")
    geoms = np.flatnonzero(model.geom_bodyid == 1)
    if not (model.geom_contype[geoms] | model.geom_conaffinity[geoms]).any():
        raise BadModel("none of its geoms collides, so it would fall through the table")
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    corners = np.concatenate([_corners(model, data, geom) for geom in geoms]) - data.xpos[1]
    low, high = corners.min(axis=0), corners.max(axis=0)
    if max(high - low) > LARGEST:
        raise BadModel(f"it is {max(high - low):.3g} m long: give its lengths in metres")
    centre = data.xmat[1].reshape(3, 3).T @ (low + high) / 2
    return Scan(path, tuple(centre.tolist()), tuple((high - low).tolist()), tuple(data.xquat[1].tolist()))


def add_scan(spec: Any, name: str, scan: Scan, centre: Vector, yaw: float) -> None:
    source = _spec_of(scan.path)
    body = source.worldbody.first_body()
    if not body.joints:
        body.add_freejoint()
    for geom in body.geoms:
        geom.condim = 6
        geom.friction[2] = max(geom.friction[2], ROLLING_FRICTION)
    body.alt.type = mujoco.mjtOrientation.mjORIENTATION_QUAT
    body.pos, body.quat = np.split(pose_of(scan, centre, yaw), [3])
    for key in list(source.keys):
        source.delete(key)
    spec.worldbody.add_frame().attach_body(body, f"{name}/").name = name


def pose_of(scan: Scan, centre: Vector, yaw: float) -> Floats:
    """The position and quaternion of its body, when it stands with its centre there."""
    turn, offset = np.empty(4), np.empty(3)
    mujoco.mju_mulQuat(turn, np.array([np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)]), np.array(scan.turn))
    mujoco.mju_rotVecQuat(offset, np.array(scan.centre), turn)
    return np.concatenate([centre - offset, turn])


def _spec_of(path: Path) -> Any:
    if not path.is_file():
        raise BadModel("there is no such file")
    try:
        return mujoco.MjSpec.from_file(str(path.absolute()))
    except ValueError as error:
        raise BadModel(_said(error)) from None


def _said(error: ValueError) -> str:
    return " ".join(str(error).removeprefix("Error: ").split())[:300]


def _corners(model: Any, data: Any, geom: int) -> Floats:
    """A mesh's vertices, or the corners of the box around any other shape."""
    if model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_MESH:
        mesh = model.geom_dataid[geom]
        local = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    else:
        signs = 2 * np.indices((2, 2, 2)).reshape(3, -1).T - 1
        local = model.geom_aabb[geom, :3] + signs * model.geom_aabb[geom, 3:]
    return np.asarray(local @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom])
