"""Record how every body moves, for a report to play back."""

from typing import Any

import mujoco
import numpy as np

from planproof.robot.sim.scan import UNDRAWN, mesh_of
from planproof.robot.sim.world import TABLE_COLOR, PhysicsWorld

RATE = 10
"""Samples a second."""
MESH_CELL = 0.006


class MotionRecording:
    def __init__(self, world: PhysicsWorld) -> None:
        self._world = world
        self._tracks: list[list[list[float]]] = []
        self._last = np.empty((0, 7))
        self._next = 0.0
        self._sample()
        world.watchers.append(self._sample)

    def _sample(self) -> None:
        now = self._world.time
        data = self._world.data
        if now < self._next:
            return
        self._next = now + 1 / RATE - 1e-6
        poses = np.hstack([data.xpos, data.xquat]).round(4)
        for body, pose in enumerate(poses):
            if body == len(self._tracks):
                self._tracks.append([])
            elif np.abs(pose - self._last[body]).max() < 2e-4:
                poses[body] = self._last[body]
                continue
            self._tracks[body].append([round(now, 2), *pose.tolist()])
        self._last = poses

    def to_json(self) -> dict[str, Any]:
        """Each body has its shapes, in its own frame, and a track.

        A track's sample is the time, x y z and a w x y z quaternion. There is one only
        where the body has moved. A body does not exist before its first sample.

        Sizes are MuJoCo's: half-sizes, radius first for a capsule or cylinder, whose
        axis is z. A mesh has `triangles`: nine numbers for each, in millimetres.
        """
        model = self._world.model
        bodies = [
            {"name": model.body(body).name, "shapes": [], "track": track}
            for body, track in enumerate(self._tracks)
        ]
        for index in range(model.ngeom):
            geom = model.geom(index)
            kind = mujoco.mjtGeom(int(geom.type[0])).name
            kind = kind.removeprefix("mjGEOM_").lower()
            is_drawn = kind != "plane" and geom.group[0] < UNDRAWN
            if is_drawn and geom.bodyid[0] < len(bodies):
                bodies[geom.bodyid[0]]["shapes"].append(_shape(model, geom, kind))
        return {
            "format": 1,
            "rate": RATE,
            "duration": round(self._world.time, 2),
            "bodies": bodies,
        }


def _shape(model: Any, geom: Any, kind: str) -> dict[str, Any]:
    shape: dict[str, Any] = {
        "type": kind,
        "size": _rounded(geom.size),
        "position": _rounded(geom.pos),
        "rotation": _rounded(geom.quat),
        "color": _rounded(geom.rgba[:3]),
    }
    if kind == "mesh":
        shape["triangles"] = _coarse_mesh(model, geom)
        shape["color"] = _mean_color(model, geom)
    elif geom.name == "table":
        shape["color"] = list(TABLE_COLOR)
    return shape


def _rounded(values: Any) -> list[float]:
    return list(values.astype(float).round(4).tolist())


def _coarse_mesh(model: Any, geom: Any) -> list[int]:
    """The vertices in each cell of a grid become one."""
    vertices, faces = mesh_of(model, geom.id)
    _, first, cell = np.unique(
        (vertices / MESH_CELL).round(), axis=0, return_index=True, return_inverse=True
    )
    faces = np.unique(cell[faces], axis=0)
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    return list((1000 * vertices[first][faces]).round().astype(int).ravel().tolist())


def _mean_color(model: Any, geom: Any) -> list[float]:
    """Of its texture, where its vertices lie on it."""
    material, mesh = geom.matid[0], geom.dataid[0]
    if material < 0:
        return _rounded(geom.rgba[:3])
    color = model.mat_rgba[material, :3].astype(float)
    texture = model.mat_texid[material, mujoco.mjtTextureRole.mjTEXROLE_RGB]
    if texture >= 0 and model.mesh_texcoordnum[mesh]:
        pixels = model.tex(texture).data[..., :3]
        first = model.mesh_texcoordadr[mesh]
        places = model.mesh_texcoord[first : first + model.mesh_texcoordnum[mesh]] % 1
        columns, rows = (places * pixels.shape[1::-1]).astype(int).T
        color = color * np.median(pixels[rows, columns], axis=0) / 255
    return list(color.round(4).tolist())
