"""A wrist RGB-D camera with seeded imperfections.

Among primitive shapes it casts rays, and needs no display and no GL. Textured models
are rendered.
"""

import itertools

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from planproof.perception.frame import Floats, Frame, Mask
from planproof.robot.model import fr3
from planproof.robot.sim.rendering import Renderer
from planproof.robot.sim.world import (
    BACKDROP,
    FLOOR,
    FLOOR_COLOR,
    TABLE_BACK,
    TABLE_COLOR,
    PhysicsWorld,
)

# A D435i's aligned frames have the colour lens's view: 69 by 43 degrees.
WIDTH, HEIGHT, FOCAL = 848, 480, 612.0
NEAREST = 0.17

DEPTH_NOISE = 0.002
DEPTH_WARP = 0.0008
"""The height of a smooth error across the image."""
MOUNT_SHIFT, MOUNT_TURN = 0.002, np.radians(0.1)
"""How far the camera really is from where its calibration says."""
EDGE_HOLES, STRAY_HOLES = 0.6, 0.003
COLOR_NOISE = 2.5

CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))


class SimCamera:
    name = "simulated wrist camera"

    def __init__(self, world: PhysicsWorld, random: np.random.Generator) -> None:
        self._world = world
        self._random = random
        self._mount_error = np.eye(4)
        self._mount_error[:3, :3] = Rotation.from_rotvec(
            _unit(random.normal(size=3)) * MOUNT_TURN
        ).as_matrix()
        self._mount_error[:3, 3] = _unit(random.normal(size=3)) * MOUNT_SHIFT
        self._sun = _unit(np.array([*random.uniform(-0.6, 0.6, 2), 1.0])).astype(
            np.float32
        )
        self._light = (
            random.uniform(0.85, 1.08) * random.uniform(0.96, 1.04, 3)
        ).astype(np.float32)
        self._falloff = random.uniform(-0.12, 0.12, 2).astype(np.float32)
        rows, columns = np.indices((HEIGHT, WIDTH), dtype=np.float32)
        right = (columns - (WIDTH - 1) / 2) / FOCAL
        down = (rows - (HEIGHT - 1) / 2) / FOCAL
        self._rays = np.stack([right, down, np.ones_like(right)], axis=-1)
        phase = random.uniform(0, 2 * np.pi, 2).tolist()
        self._warp = (
            DEPTH_WARP * np.sin(3 * right + phase[0]) * np.sin(4 * down + phase[1])
        )
        self._renderer: Renderer | None = None
        if world.has_scans:
            self._renderer = Renderer(world, (WIDTH, HEIGHT), FOCAL, self._sun)

    def capture(self) -> Frame:
        self._world.wait(0.1)
        hand = self._world.data.body("hand")
        hand_to_base = np.eye(4)
        hand_to_base[:3, :3] = hand.xmat.reshape(3, 3)
        hand_to_base[:3, 3] = hand.xpos
        believed = hand_to_base @ fr3.CAMERA_IN_HAND
        draw = self._renderer.render if self._renderer else self._cast
        color, depth = draw(believed @ self._mount_error)
        across = (
            self._rays[..., 0] * self._falloff[0]
            + self._rays[..., 1] * self._falloff[1]
        )
        color = color * (1 + across)[..., None]
        color *= self._light * np.float32(255 * self._random.uniform(0.97, 1.03))
        color += (
            self._random.standard_normal(color.shape, dtype=np.float32) * COLOR_NOISE
        )
        pixels = np.clip(color, 0, 255).astype(np.uint8)
        lens = FOCAL, FOCAL, (WIDTH - 1) / 2, (HEIGHT - 1) / 2
        return Frame(
            pixels,
            self._measure(depth),
            *lens,
            believed,
            primitive=self._renderer is None,
        )

    def _cast(self, pose: Floats) -> tuple[Floats, Floats]:
        origin = pose[:3, 3].copy()
        rays = (self._rays.reshape(-1, 3) @ pose[:3, :3].T.astype(np.float32)).reshape(
            HEIGHT, WIDTH, 3
        )
        color, depth = self._backdrop(origin, rays)

        near = self._near_geoms(pose)
        count = int(near.sum())
        geoms = np.empty(count, np.int32)
        distances = np.empty(count)
        normals = np.empty(count * 3)
        groups = np.array([group != BACKDROP for group in range(6)], np.uint8)
        model, data = self._world.model, self._world.data
        cast = rays[near].astype(float).ravel()
        mujoco.mj_multiRay(
            model,
            data,
            origin,
            cast,
            groups,
            True,
            -1,
            geoms,
            distances,
            normals,
            count,
            3.0,
        )
        hit = (geoms >= 0) & (distances < depth[near])
        rows, columns = (axis[hit] for axis in np.nonzero(near))
        depth[rows, columns] = distances[hit]
        color[rows, columns] = (
            model.geom_rgba[geoms[hit], :3]
            * self._lit(normals.reshape(-1, 3)[hit])[:, None]
        )
        return color, depth

    def _lit(self, normals: Floats) -> Floats:
        return np.asarray(
            0.45 + 0.1 * normals[..., 2] + 0.47 * np.maximum(normals @ self._sun, 0)
        )

    def _backdrop(self, origin: Floats, rays: Floats) -> tuple[Floats, Floats]:
        """The table and the floor fill most of the image, and need no ray casting."""
        x, y, z = origin.tolist()
        descent = np.maximum(-rays[..., 2], 0.05)
        x_hit, y_hit = x + rays[..., 0] * z / descent, y + rays[..., 1] * z / descent
        table = self._world.workspace.table
        on_table = (
            (x_hit > TABLE_BACK)
            & (x_hit < table.x[1])
            & (y_hit > table.y[0])
            & (y_hit < table.y[1])
        )
        grain = 1 + 0.025 * np.sin(260 * x_hit + 3 * np.sin(9 * y_hit))
        paints = (
            np.array([FLOOR_COLOR, TABLE_COLOR]) * self._lit(np.array([0, 0, 1.0]))
        ).astype(np.float32)
        color = (
            paints.take(on_table.view(np.uint8), axis=0)
            * np.where(on_table, grain, 1)[..., None]
        )
        return color, np.where(on_table, np.float32(z), np.float32(z - FLOOR)) / descent

    def _near_geoms(self, pose: Floats) -> Mask:
        """The pixels that a geom's bounding box covers."""
        model, data = self._world.model, self._world.data
        near = np.zeros((HEIGHT, WIDTH), bool)
        for geom in np.flatnonzero(model.geom_group != BACKDROP):
            box = model.geom_aabb[geom, :3] + CORNERS * model.geom_aabb[geom, 3:]
            corners = box @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom]
            local = (corners - pose[:3, 3]) @ pose[:3, :3]
            if local[:, 2].max() > 0.02:
                pixels = local[:, :2] / np.maximum(local[:, 2:], 0.02) * FOCAL + (
                    WIDTH / 2,
                    HEIGHT / 2,
                )
                left, top = np.maximum(pixels.min(axis=0) - 1, 0).astype(int)
                right, bottom = np.maximum(pixels.max(axis=0) + 2, 0).astype(int)
                near[top:bottom, left:right] = True
        return near

    def _measure(self, depth: Floats) -> Floats:
        edge = np.zeros(depth.shape, bool)
        across = np.abs(np.diff(depth, axis=1)) > 0.008
        down = np.abs(np.diff(depth, axis=0)) > 0.008
        edge[:, 1:] |= across
        edge[:, :-1] |= across
        edge[1:] |= down
        edge[:-1] |= down
        luck = self._random.random(depth.shape, dtype=np.float32)
        lost = (edge & (luck < EDGE_HOLES)) | (luck < STRAY_HOLES) | (depth < NEAREST)
        noisy = (
            depth
            + self._warp
            + self._random.standard_normal(depth.shape, dtype=np.float32) * DEPTH_NOISE
        )
        return np.where(lost, np.float32(0), np.round(noisy, 3))


def _unit(vector: Floats) -> Floats:
    return np.asarray(vector / np.linalg.norm(vector))
