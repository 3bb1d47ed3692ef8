"""A wrist camera in franky-sim's scene, as a plug-in. It shows MuJoCo's state as noisy colour and depth."""

from multiprocessing.connection import Client
from pathlib import Path

import mujoco
import numpy as np

from planproof.domains import load_pack
from planproof.perception.workspace import STOCK_HAND, Workspace
from planproof.robot.sim.camera import SimCamera
from planproof.robot.sim.scene_file import read_scene
from planproof.robot.sim.world import PhysicsWorld


class WristCamera:
    name = "rendered wrist camera"

    def __init__(self):
        workspace, random = Workspace(hand=STOCK_HAND), np.random.default_rng(0)
        props = read_scene(Path("scene.json"), load_pack("tabletop").categories, workspace)
        self._stage = PhysicsWorld(props, workspace, random)
        self._stage.wait = lambda seconds: None
        self._stage.model.opt.enableflags = 0
        self._camera = SimCamera(self._stage, random)

    def grab(self):
        with Client("control", "AF_UNIX") as server:
            server.send([])
            self._stage.data.qpos[:] = server.recv()["qpos"]
        mujoco.mj_forward(self._stage.model, self._stage.data)
        return self._camera.capture()
