"""Draw a world that has textured objects, with MuJoCo's OpenGL renderer."""

import os
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

import mujoco
import numpy as np
from scipy import ndimage

from planproof.perception.frame import Floats
from planproof.verifier import InputError

if TYPE_CHECKING:
    from planproof.robot.sim.world import PhysicsWorld

NEAR, FAR = 0.01, 5.0
GRAIN = 512


def furnish(spec: Any, table_color: tuple[float, float, float]) -> None:
    """Add what only this renderer needs: a lamp, and the table's grain."""
    spec.visual.quality.offsamples, spec.visual.quality.shadowsize = 0, 2048
    spec.visual.headlight.ambient = (0.42,) * 3
    spec.visual.headlight.diffuse = (0.25,) * 3
    spec.visual.headlight.specular = (0.05,) * 3
    spec.stat.extent = 1.0
    spec.worldbody.add_light(
        name="lamp",
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
        diffuse=(0.38,) * 3,
        specular=(0.1,) * 3,
    )
    noise = np.random.default_rng(0).standard_normal((GRAIN, GRAIN))
    streaks = ndimage.gaussian_filter(noise, (40, 1.2), mode="wrap")
    wood = (1 + 0.04 * streaks / streaks.std())[..., None] * table_color
    texture = spec.add_texture(
        name="wood", type=mujoco.mjtTexture.mjTEXTURE_2D, width=GRAIN, height=GRAIN
    )
    texture.data = (255 * wood).astype(np.uint8).tobytes()
    material = spec.add_material(name="wood", specular=0.1)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "wood"
    spec.geom("table").material = "wood"
    spec.geom("table").rgba = (1, 1, 1, 1)


class Renderer:
    def __init__(
        self, world: "PhysicsWorld", size: tuple[int, int], focal: float, sun: Floats
    ) -> None:
        """Raises `InputError` where there is no OpenGL."""
        self._world = world
        self._size = size
        self._focal = focal
        self._sun = sun
        self._model: Any = None
        self._drawing: Any = None
        self._scene: Any = None
        gl_context()

    def render(self, pose: Floats) -> tuple[Floats, Floats]:
        """Colours from 0 to 1, and depth in metres, from a camera at that pose."""
        gl_context().make_current()
        model, data = self._world.model, self._world.data
        if model is not self._model:
            self._prepare(model)
        data.light_xdir[0] = -self._sun
        data.light_xpos[0] = np.array([0.5, 0, 0]) + 1.5 * self._sun
        everything = mujoco.mjtCatBit.mjCAT_ALL
        options = mujoco.MjvOption()
        options.sitegroup[:] = 0
        mujoco.mjv_updateScene(
            model, data, options, None, mujoco.MjvCamera(), everything, self._scene
        )
        self._aim(pose)
        width, height = self._size
        view = mujoco.MjrRect(0, 0, width, height)
        color = np.empty((height, width, 3), np.uint8)
        buffer = np.empty((height, width), np.float32)
        mujoco.mjr_render(view, self._scene, self._drawing)
        mujoco.mjr_readPixels(color, buffer, view, self._drawing)
        depth = NEAR * FAR / (NEAR + buffer[::-1] * np.float32(FAR - NEAR))
        return color[::-1].astype(np.float32) / 255, depth

    def _prepare(self, model: Any) -> None:
        model.vis.global_.offwidth, model.vis.global_.offheight = self._size
        self._model = model
        self._scene = mujoco.MjvScene(model, model.ngeom + 100)
        self._drawing = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        self._drawing.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._drawing)

    def _aim(self, pose: Floats) -> None:
        half_height = NEAR * self._size[1] / 2 / self._focal
        for eye in self._scene.camera:
            eye.pos, eye.forward, eye.up = pose[:3, 3], pose[:3, 2], -pose[:3, 1]
            eye.frustum_near, eye.frustum_far = NEAR, FAR
            eye.frustum_center = eye.frustum_width = 0
            eye.frustum_bottom, eye.frustum_top = -half_height, half_height
        headlight = self._scene.lights[0]
        headlight.pos, headlight.dir = pose[:3, 3], pose[:3, 2]


@cache
def gl_context() -> Any:
    """One for the process.

    On Linux it is EGL's, which needs no display, unless MUJOCO_GL says otherwise.
    """
    backend = "mujoco"
    if sys.platform == "linux" and not os.environ.get("MUJOCO_GL"):
        backend = "mujoco.egl"
    # Mesa and torch's triton each bring an LLVM. The process crashes if Mesa's is
    # loaded first.
    with suppress(ImportError):
        import_module("triton")
    try:
        context = import_module(backend).GLContext(1, 1)
        context.make_current()
        mujoco.MjrContext(mujoco.MjModel.from_xml_string("<mujoco/>"), 50).free()
    except (
        Exception
    ) as error:  # Each back end, and PyOpenGL under it, fails in a way of its own.
        raise InputError.of(
            "no-opengl",
            "a scene with model objects is drawn with OpenGL, "
            f"which does not start here: {error}",
            fix="on Debian or Ubuntu: apt install libegl1 libgl1 libgl1-mesa-dri, "
            "and leave MUJOCO_GL unset",
        ) from None
    return context
