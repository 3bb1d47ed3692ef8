"""Serves LIBERO over standard input and output. It is run by the interpreter that has
LIBERO, so it imports nothing of planproof, and keeps to Python 3.8.

A request is a pickled method name with its arguments. Only Python's own types pass,
since the two sides may have different versions of NumPy.
"""

from __future__ import annotations

import os
import pickle
import sys
import traceback
from typing import Any

import numpy as np

CAMERAS = {"front": "agentview", "wrist": "robot0_eye_in_hand"}
WIDTH, HEIGHT = 1280, 960
STIFFNESS = 300.0
"""Of robosuite's joint controller. At its default of 50 a joint moves 0.2 rad/s."""
LAG = 2 / STIFFNESS**0.5
"""Seconds by which critically damped joints trail their target."""
RATE = 20
SETTLING_STEPS = 10
"""A start has its objects in the air, so every evaluation first lets them land."""
MOST_WAITING = 12
FINGER_TRAVEL = 0.08


class Libero:
    def __init__(self) -> None:
        self._env: Any = None
        self._task: tuple[str, int] | None = None
        self._steps = 0
        self._was_met = False
        self._highest: dict[str, float] = {}

    def suite(self, name: str) -> dict[str, Any]:
        """The number of starts of each task, or else the suites that there are."""
        from libero.libero import benchmark

        suites = benchmark.get_benchmark_dict()
        if name not in suites:
            return {"known": sorted(suites)}
        suite = suites[name]()
        tasks = range(suite.get_num_tasks())
        return {"starts": [len(suite.get_task_init_states(task)) for task in tasks]}

    def begin(self, name: str, task: int, start: int) -> str:
        """Returns the instruction."""
        from libero.libero import benchmark
        from libero.libero.envs import OffScreenRenderEnv

        suite = benchmark.get_benchmark_dict()[name]()
        if self._task != (name, task):
            if self._env:
                self._env.close()
            self._env = OffScreenRenderEnv(
                bddl_file_name=suite.get_task_bddl_file_path(task),
                controller="JOINT_POSITION",
                control_freq=RATE,
                use_camera_obs=False,
                ignore_done=True,
                hard_reset=False,
            )
            self._task = name, task
        env = self._env
        self._robot = env.robots[0]
        self._robot.controller_config.update(
            kp=STIFFNESS, output_max=1.0, output_min=-1.0
        )
        # A start does not hold where the furniture is: that is drawn at each reset.
        env.seed(start)
        env.reset()
        env.set_init_state(suite.get_task_init_states(task)[start])
        self._target = np.array(self.joints())
        self._aim_fingers(FINGER_TRAVEL)
        for _ in range(SETTLING_STEPS):
            self._step(self._target)
        self._steps = 0
        self._at_start = self._places()
        self._highest = {}
        self._was_met = False
        return str(env.language_instruction)

    # What a robot knows, and can do.

    def joints(self) -> list[float]:
        return [float(each) for each in self._robot._joint_positions]

    def opening(self) -> float:
        indices = self._robot._ref_gripper_joint_pos_indexes
        return float(np.abs(self._env.sim.data.qpos[indices]).sum())

    def follow(self, path: list[list[float]]) -> None:
        """It has a row of joints for each control step."""
        self._target = np.array(path[-1])
        lead = round(LAG * RATE)
        for joints in path[min(lead, len(path) - 1) :]:
            self._step(np.array(joints))
        for _ in range(MOST_WAITING):
            if np.abs(self._target - self.joints()).max() < 0.002:
                return
            self._step(self._target)

    def hold(self) -> None:
        self._target = np.array(self.joints())

    def move_fingers(self, width: float) -> None:
        """Until they have come to rest."""
        self._aim_fingers(width)
        for _ in range(2 * MOST_WAITING):
            before = self.opening()
            self._step(self._target)
            if abs(self.opening() - before) < 0.0004:
                return

    def calibration(self) -> dict[str, Any]:
        """Each camera's size and lens, and its pose from the base or from the last link."""
        from robosuite.utils import camera_utils

        sim = self._env.sim
        found = {}
        for name, camera in CAMERAS.items():
            mount = "robot0_link7" if name == "wrist" else "robot0_base"
            pose = camera_utils.get_camera_extrinsic_matrix(sim, camera)
            lens = camera_utils.get_camera_intrinsic_matrix(sim, camera, HEIGHT, WIDTH)
            relative = np.linalg.inv(self._pose_of(mount)) @ pose
            found[name] = {
                "size": (WIDTH, HEIGHT),
                "focal": float(lens[0, 0]),
                "pose": relative.tolist(),
            }
        return found

    def capture(self, name: str) -> tuple[bytes, bytes]:
        from robosuite.utils import camera_utils

        sim = self._env.sim
        color, depth = sim.render(
            camera_name=CAMERAS[name], width=WIDTH, height=HEIGHT, depth=True
        )
        metres = camera_utils.get_real_depth_map(sim, depth.clip(0, 1))
        return color[::-1].tobytes(), metres[::-1].astype(np.float32).tobytes()

    # The true state, for judging an episode that has ended.

    def judge(self) -> dict[str, Any]:
        goal = self._env.env.parsed_problem["goal_state"]
        return {
            "success": bool(self._env.check_success()),
            "was_met": self._was_met,
            "steps": self._steps,
            "goal": [list(map(str, fact)) for fact in goal],
            "at_start": self._at_start,
            "at_end": self._places(),
            "highest": self._highest,
        }

    def _step(self, joints: Any) -> None:
        # The last number would change the fingers' target, which is set directly.
        _, _, is_met, _ = self._env.step([*(joints - self.joints()), 0.0])
        self._was_met = self._was_met or bool(is_met)
        self._steps += 1
        for name, (_, _, z) in self._places().items():
            self._highest[name] = max(z, self._highest.get(name, z))

    def _aim_fingers(self, width: float) -> None:
        share = 2 * width / FINGER_TRAVEL - 1
        self._robot.gripper.current_action = np.array([share, -share])

    def _places(self) -> dict[str, list[float]]:
        data = self._env.sim.data
        base = data.get_body_xpos("robot0_base")
        bodies = self._env.env.obj_body_id
        return {name: (data.body_xpos[bodies[name]] - base).tolist() for name in bodies}

    def _pose_of(self, body: str) -> Any:
        pose = np.eye(4)
        pose[:3, :3] = self._env.sim.data.get_body_xmat(body)
        pose[:3, 3] = self._env.sim.data.get_body_xpos(body)
        return pose


def serve(server: object) -> None:
    """Until the input ends. Each answer is whether the call worked, and its result."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a library prints or asks must not get into the conversation.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    while True:
        try:
            name, arguments = pickle.load(requests)
        except EOFError:
            return
        try:
            answer = True, getattr(server, name)(*arguments)
        except Exception as error:
            traceback.print_exc()
            answer = False, f"{type(error).__name__}: {error}"
        pickle.dump(answer, answers, protocol=4)
        answers.flush()


if __name__ == "__main__":
    if sys.platform == "linux":
        os.environ.setdefault("MUJOCO_GL", "egl")
    serve(Libero())
