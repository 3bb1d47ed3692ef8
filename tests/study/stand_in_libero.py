"""A server with LIBERO's requests and none of LIBERO: planproof's own simulator, among plain shapes."""

import json
import tempfile
from pathlib import Path

import numpy as np

from planproof import Workspace
from planproof.bench.judge import is_inside
from planproof.domains import load_pack
from planproof.evaluation.suites.libero.panda import HAND
from planproof.evaluation.suites.libero.server import RATE, serve
from planproof.robot.model import fr3
from planproof.robot.sim import camera
from planproof.robot.sim.simulation import Simulation

# Each instruction, and the goal by which it is judged. The second is judged by another than it states.
TASKS = [
    ("pick the red cube and place it in the tray", ["in", "cube", "tray"]),
    ("pick the red cube and place it in the tray", ["in", "can", "tray"]),
    ("pour the can", ["pour", "can"]),
]
FRONT = np.array([[0, 0.8, -0.6, 1.1], [1, 0, 0, 0], [0, -0.6, -0.8, 0.75], [0, 0, 0, 1]])


class StandIn:
    def suite(self, name):
        print("what a library prints must not get in the way")
        return {"starts": [2] * len(TASKS)} if name == "stand_in" else {"known": ["stand_in"]}

    def begin(self, name, task, start):
        objects = [
            {"category": "tray", "color": "pink", "position": [0.5, 0.2]},
            {"category": "cube", "color": "red", "position": [0.45, -0.1 - 0.05 * start]},
            {"category": "can", "color": "blue", "position": [0.6, -0.05]},
        ]
        with tempfile.TemporaryDirectory() as folder:
            scene = Path(folder, "scene.json")
            scene.write_text(json.dumps({"objects": objects}))
            simulation = Simulation(scene, load_pack("tabletop").categories, workspace=Workspace(hand=HAND))
        self.world, self.arm, self.camera = simulation.world, simulation.cell.arm, simulation.cell.camera
        instruction, self.goal = TASKS[task]
        self.at_start, self.highest, self.steps = self.places(), {}, 0
        return instruction

    def joints(self):
        return self.arm.joints().tolist()

    def opening(self):
        return self.arm.opening()

    def follow(self, path):
        for joints in (*path, *[path[-1]] * 8):
            for command in np.linspace(self.world.data.ctrl[:7].copy(), joints, 6)[1:]:
                self.world.data.ctrl[:7] = command
                self.world.wait(1 / RATE / 5)
            self.steps += 1
            for name, (_, _, z) in self.places().items():
                self.highest[name] = max(z, self.highest.get(name, z))

    def hold(self):
        self.arm.stop()

    def move_fingers(self, width):
        self.arm.open(width) if width else self.arm.close()

    def calibration(self):
        hand, link = (self.pose_of(name) for name in ("hand", "link7"))
        wrist = np.linalg.inv(link) @ hand @ fr3.CAMERA_IN_HAND
        lens = {"size": (camera.WIDTH, camera.HEIGHT), "focal": camera.FOCAL}
        return {"front": {**lens, "pose": FRONT.tolist()}, "wrist": {**lens, "pose": wrist.tolist()}}

    def capture(self, name):
        color, depth = self.camera._cast(
            FRONT if name == "front" else self.pose_of("hand") @ fr3.CAMERA_IN_HAND
        )
        return (255 * color).clip(0, 255).astype(np.uint8).tobytes(), depth.astype(np.float32).tobytes()

    def judge(self):
        truth = {each.prop.category.name: each for each in self.world.truth()}
        relation, *names = self.goal
        return {
            "success": relation == "in" and is_inside(*(truth[name] for name in names)),
            "was_met": False,
            "steps": self.steps,
            "goal": [self.goal],
            "at_start": self.at_start,
            "highest": self.highest,
        }

    def places(self):
        return {each.prop.category.name: list(each.position) for each in self.world.truth()}

    def pose_of(self, name):
        body, pose = self.world.data.body(name), np.eye(4)
        pose[:3, :3], pose[:3, 3] = body.xmat.reshape(3, 3), body.xpos
        return pose


if __name__ == "__main__":
    serve(StandIn())
