"""An arm with six joints, simulated in MuJoCo, as a robot of one's own."""

from pathlib import Path

import mujoco
import numpy as np

from planproof import Area, Hand, Robot, RobotCamera, Workspace

WIDTH, HEIGHT, FOCAL = 640, 480, 460.0
# It sits 6 cm to the +x side of the fingers, and looks along them.
CAMERA_ON_FLANGE = np.array([[0, -1, 0, 0.06], [1, 0, 0, 0], [0, 0, 1, 0.04], [0, 0, 0, 1]])
SERVO_LAG = 0.05


class SixJoints(Robot):
    name = "simulated six-joint arm"
    is_simulated = True
    speed = 0.5

    description = "cell.xml"
    flange = "flange"
    grip_distance = 0.1
    ready = (-0.3, 0, np.pi / 2, 0, -np.pi / 2, 0)
    workspace = Workspace(
        table=Area((0.2, 0.8), (-0.45, 0.45)),
        work_area=Area((0.3, 0.68), (-0.35, 0.35)),
        hand=Hand(
            max_opening=0.08,
            finger_width=0.018,
            finger_thickness=0.01,
            tip_below_grip=0.01,
            palm_above_grip=0.05,
            palm=(0.06, 0.12),
        ),
    )
    cameras = (
        RobotCamera("wrist", FOCAL, FOCAL, (WIDTH - 1) / 2, (HEIGHT - 1) / 2, CAMERA_ON_FLANGE, on_hand=True),
    )

    def connect(self):
        self.model = mujoco.MjModel.from_xml_path(str(Path(__file__).with_name("cell.xml")))
        self.data = mujoco.MjData(self.model)
        self.data.qpos[:8] = self.data.ctrl[:] = (*self.ready, 0.04, 0.04)
        self._wait(0.2)

    def joints(self):
        return self.data.qpos[:6]

    def follow(self, trajectory):
        began = self.data.time
        while (time := self.data.time - began) < trajectory.seconds + 0.2:
            self.data.ctrl[:6] = trajectory.at(time + SERVO_LAG)
            self._wait(0.01)

    def open(self, width):
        self.data.ctrl[6:] = width / 2
        self._wait(0.4)

    def close(self):
        self.data.ctrl[6:] = -0.01
        self._wait(0.4)

    def opening(self):
        return self.data.qpos[6:8].sum()

    def stop(self):
        self.data.ctrl[:6] = self.joints()

    def capture(self, camera):
        """By casting a ray through each pixel, which needs no OpenGL."""
        flange = self.data.body("flange")
        rotation = flange.xmat.reshape(3, 3)
        eye = flange.xpos + rotation @ CAMERA_ON_FLANGE[:3, 3]
        rows, columns = np.indices((HEIGHT, WIDTH)).reshape(2, -1)
        right, down = (columns - (WIDTH - 1) / 2) / FOCAL, (rows - (HEIGHT - 1) / 2) / FOCAL
        rays = np.column_stack([right, down, np.ones(rows.size)]) @ (rotation @ CAMERA_ON_FLANGE[:3, :3]).T
        geoms, depth, normals = np.empty(rows.size, np.int32), np.empty(rows.size), np.empty(rays.size)
        mujoco.mj_multiRay(
            self.model, self.data, eye, rays.ravel(), None, True, -1, geoms, depth, normals, rows.size, 3.0
        )
        light = 0.55 + 0.45 * normals[2::3].clip(0, 1)
        color = 255 * self.model.geom_rgba[geoms, :3] * (light * (geoms >= 0))[:, None]
        return color.astype(np.uint8).reshape(HEIGHT, WIDTH, 3), depth.clip(0).reshape(HEIGHT, WIDTH)

    def _wait(self, seconds):
        mujoco.mj_step(self.model, self.data, round(seconds / self.model.opt.timestep))
