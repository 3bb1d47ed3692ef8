"""Record how every body moves, for a report to play back."""

from typing import Any

import mujoco
import numpy as np

from planproof.robot.sim.world import World

RATE = 10
"""Samples a second."""


class Recording:
    def __init__(self, world: World) -> None:
        self._world = world
        self._tracks: list[list[list[float]]] = []
        self._last = np.empty((0, 7))
        self._next = 0.0
        self._sample()
        world.watchers.append(self._sample)

    def _sample(self) -> None:
        now, data = self._world.time, self._world.data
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
        """Each body has its shapes, in its own frame, and a track of time, x y z and a w x y z quaternion.

        A track has a sample only where the body has moved. A body does not exist before its first sample.
        Sizes are MuJoCo's: half-sizes, radius first for a capsule or cylinder, whose axis is z.
        """
        model = self._world.model
        bodies = [
            {"name": model.body(body).name, "shapes": [], "track": track}
            for body, track in enumerate(self._tracks)
        ]
        for index in range(model.ngeom):
            geom = model.geom(index)
            kind = mujoco.mjtGeom(int(geom.type[0])).name.removeprefix("mjGEOM_").lower()
            if kind != "plane" and geom.bodyid[0] < len(bodies):
                shape = {
                    "size": geom.size,
                    "position": geom.pos,
                    "rotation": geom.quat,
                    "color": geom.rgba[:3],
                }
                numbers = {key: value.astype(float).round(4).tolist() for key, value in shape.items()}
                bodies[geom.bodyid[0]]["shapes"].append({"type": kind, **numbers})
        return {"format": 1, "rate": RATE, "duration": round(self._world.time, 2), "bodies": bodies}
