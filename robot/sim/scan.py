"""An object from a user's MJCF file: one rigid body, such as a textured scan, or a
fixture with parts that slide or turn."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from planproof.perception.frame import Floats
from planproof.perception.scene import Vector
from planproof.robot.sim.shell import is_filled, shell_of, surface_samples

LARGEST = 0.6
UNDRAWN = 3
"""MuJoCo draws no geom of this group or a later one."""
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
    shell: tuple[Floats, ...] = field(default=(), compare=False, repr=False)
    """What collides in place of its own pieces, where those fill a visible hollow."""
    inertia: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)
    joints: tuple[str, ...] = ()
    """Of its parts. What has any is fixed to the table."""


def read_scan(path: Path) -> Scan:
    spec = _spec_of(path)
    try:
        model = spec.compile()
    except ValueError as error:
        raise BadModel(_said(error)) from None
    joints = _joints_of_parts(model)
    geoms = np.flatnonzero(model.geom_bodyid > 0)
    if not (model.geom_contype[geoms] | model.geom_conaffinity[geoms]).any():
        raise BadModel("none of its geoms collides, so it would fall through the table")
    if (model.geom_group[geoms] >= UNDRAWN).all():
        raise BadModel(
            f"none of its geoms is in a group below {UNDRAWN}, "
            "so no camera would see it"
        )
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    corners = (
        np.concatenate([_corners(model, data, int(geom)) for geom in geoms])
        - data.xpos[1]
    )
    low, high = corners.min(axis=0), corners.max(axis=0)
    if max(high - low) > LARGEST:
        raise BadModel(
            f"it is {max(high - low):.3g} m long: give its lengths in metres"
        )
    centre = data.xmat[1].reshape(3, 3).T @ (low + high) / 2
    size = tuple((high - low).tolist())
    turn = tuple(data.xquat[1].tolist())
    if joints:
        return Scan(path, tuple(centre.tolist()), size, turn, joints=joints)
    inertia = {
        key: getattr(model, f"body_{key}")[1].copy()
        for key in ("mass", "inertia", "ipos", "iquat")
    }
    return Scan(path, tuple(centre.tolist()), size, turn, _shell(model, data), inertia)


def _joints_of_parts(model: Any) -> tuple[str, ...]:
    """None for a rigid object."""
    outermost = np.count_nonzero(model.body_parentid[1:] == 0)
    of_parts = np.flatnonzero(model.jnt_bodyid > 1)
    if outermost != 1 or (model.nbody > 2 and not len(of_parts)):
        raise BadModel(f"it has {model.nbody - 1} bodies, and an object is one")
    own = model.jnt_type[model.jnt_bodyid == 1]
    if (own != mujoco.mjtJoint.mjJNT_FREE).any():
        raise BadModel("it has a joint that is not free, and an object is rigid")
    if len(own) and len(of_parts):
        raise BadModel("it has parts that move, so it is fixed: remove its free joint")
    names = tuple(model.joint(joint).name for joint in of_parts)
    if not all(names) or (model.jnt_type[of_parts] == mujoco.mjtJoint.mjJNT_BALL).any():
        raise BadModel("each joint of its parts has to be a named slide or hinge")
    return names


def _shell(model: Any, data: Any) -> tuple[Floats, ...]:
    """In the body's frame. Geoms that are not meshes are as their author meant them."""
    shown, pieces = [], []
    for geom in np.flatnonzero(model.geom_bodyid == 1).tolist():
        if model.geom_type[geom] != mujoco.mjtGeom.mjGEOM_MESH:
            return ()
        vertices = (_corners(model, data, geom) - data.xpos[1]) @ data.xmat[1].reshape(
            3, 3
        )
        if model.geom_group[geom] < UNDRAWN:
            shown.append(vertices[mesh_of(model, geom)[1]])
        if model.geom_contype[geom] | model.geom_conaffinity[geom]:
            pieces.append(vertices)
    surface, normals = surface_samples(np.concatenate(shown))
    if not is_filled(surface, normals, pieces):
        return ()
    return tuple(shell_of(surface))


def add_scan(spec: Any, name: str, scan: Scan, centre: Vector, yaw: float) -> None:
    source = _spec_of(scan.path)
    body = source.worldbody.first_body()
    if not (body.joints or scan.joints):
        body.add_freejoint()
    if scan.shell:
        _collide_with_shell(source, body, scan)
    for geom in body.geoms:
        geom.condim = 6
        geom.friction[2] = max(geom.friction[2], ROLLING_FRICTION)
    body.alt.type = mujoco.mjtOrientation.mjORIENTATION_QUAT
    body.pos, body.quat = np.split(pose_of(scan, centre, yaw), [3])
    for key in list(source.keys):
        source.delete(key)
    spec.worldbody.add_frame().attach_body(body, f"{name}/").name = name


def _collide_with_shell(source: Any, body: Any, scan: Scan) -> None:
    body.explicitinertial = True
    body.fullinertia[0] = np.nan
    body.ialt.type = mujoco.mjtOrientation.mjORIENTATION_QUAT
    for key, value in scan.inertia.items():
        setattr(body, key, value)
    for geom in body.geoms:
        geom.contype = geom.conaffinity = 0
    for number, vertices in enumerate(scan.shell):
        mesh = source.add_mesh(name=f"shell piece {number}", uservert=vertices.ravel())
        body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH,
            meshname=mesh.name,
            group=UNDRAWN,
            contype=1,
            conaffinity=1,
        )


def pose_of(scan: Scan, centre: Vector, yaw: float) -> Floats:
    """The position and quaternion of its body, when it stands with its centre there."""
    turn, offset = np.empty(4), np.empty(3)
    mujoco.mju_mulQuat(
        turn, np.array([np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)]), np.array(scan.turn)
    )
    mujoco.mju_rotVecQuat(offset, np.array(scan.centre), turn)
    return np.concatenate([centre - offset, turn])


def mesh_of(model: Any, geom: int) -> tuple[Any, Any]:
    """A mesh geom's vertices, in its own frame, and its faces."""
    mesh = model.geom_dataid[geom]
    vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    return vertices, model.mesh_face[model.mesh_faceadr[mesh] :][
        : model.mesh_facenum[mesh]
    ]


def _spec_of(path: Path) -> Any:
    if not path.is_file():
        raise BadModel("there is no such file")
    if path.suffix != ".xml":
        raise BadModel("MuJoCo reads MJCF only from a file whose name ends in .xml")
    try:
        return mujoco.MjSpec.from_file(str(path.absolute()))
    except ValueError as error:
        raise BadModel(_said(error)) from None


def _said(error: ValueError) -> str:
    return " ".join(str(error).removeprefix("Error: ").split())[:300]


def _corners(model: Any, data: Any, geom: int) -> Floats:
    """A mesh's vertices, or the corners of the box around any other shape."""
    if model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_MESH:
        local, _ = mesh_of(model, geom)
    else:
        signs = 2 * np.indices((2, 2, 2)).reshape(3, -1).T - 1
        local = model.geom_aabb[geom, :3] + signs * model.geom_aabb[geom, 3:]
    return np.asarray(
        local @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom]
    )
