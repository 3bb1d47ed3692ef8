"""A plug-in camera that sees the board from where franky-sim's arm really is."""

import runpy
from multiprocessing.connection import Client
from pathlib import Path

from planproof.perception.workspace import STOCK_HAND
from planproof.robot.model.arm_model import franka_model
from planproof.robot.model.kinematics import Kinematics


class BoardCamera:
    def __init__(self):
        self._rig = runpy.run_path(str(Path(__file__).with_name("rendered_board.py")))["Rig"].of("wrist")
        # Under the ready pose, in which franky-sim starts.
        self._rig.paper[0, 3] = 0.4
        self._kinematics = Kinematics(franka_model(STOCK_HAND, any_franka=False))

    def grab(self):
        with Client("control", "AF_UNIX") as server:
            server.send([])
            return self._rig.seen_from(self._kinematics.flange(server.recv()["qpos"][:7]))
