"""franky-sim in a process of its own, with a scene on its table and faults to inject.

Run as `server.py FOLDER ADDRESS`. It reads FOLDER/scene.json, and takes requests at FOLDER/control.
"""

import json
import os
import select
import sys
import time
import xml.etree.ElementTree as ET
from multiprocessing.connection import Listener
from pathlib import Path

import numpy as np
from franky_sim import FrankaRobotServer, SimulationServer
from franky_sim.franka_gripper_protocol import GripperCommand, GripperCommandStatus
from franky_sim.franka_robot_protocol import (
    AutomaticErrorRecoveryCommand,
    BaseCommand,
    MoveStatus,
    RobotCommand,
    RobotMode,
)
from franky_sim.mujoco_simulator import MujocoSimulator

from planproof.domains import load_pack
from planproof.perception.workspace import Workspace
from planproof.robot.model.arm_model import FRANKA_READY as READY
from planproof.robot.model.fr3 import new_spec
from planproof.robot.sim.prop import add_prop
from planproof.robot.sim.scene_file import read_scene

# Places in libfranka's list of errors.
ERRORS = {"contact": 7, "discontinuity": 15, "communication": 25}


class Cell:
    def __init__(self, folder, address):
        self.folder = folder
        self.props = read_scene(folder / "scene.json", load_pack("tabletop").categories, Workspace())
        self.sim = MujocoSimulator()
        self.sim.init()
        self.sim.scene.find("option").attrib |= {"cone": "elliptic", "impratio": "10"}
        self.sim.add_robot(initial_q=tuple(READY))
        spec = new_spec()
        for index, prop in enumerate(self.props):
            add_prop(spec, f"prop{index}", prop, (1, 1, 1))
        spec.compile()
        self.sim.worldbody.extend(ET.fromstring(spec.to_xml()).find("worldbody"))
        self.server = SimulationServer(self.sim, hostname_candidates=[address])
        self.server.init()
        self.robot = self.server.robot_servers[0]
        self.faults, self.log = [], []
        self.mode, self.errors = None, (False,) * 41
        self.motions, self.fastest, self.lowest, self._motion = 0, 0.0, 1.0, 0
        self.speed, self._joints = 0.0, READY
        self._patch()

    def _patch(self):
        """franky-sim has no errors of its own."""
        cell, state, recover = self, FrankaRobotServer.robot_state.fget, AutomaticErrorRecoveryCommand.handle

        def with_errors(server):
            if cell.mode is None:
                return state(server)
            return state(server).replace(robot_mode=cell.mode, errors=cell.errors, reflex_reason=cell.errors)

        def recovering(command, server):
            if cell.mode == RobotMode.kReflex:
                cell.mode, cell.errors = None, (False,) * 41
                cell.note("recovered")
            recover(command, server)

        FrankaRobotServer.robot_state = property(with_errors)
        AutomaticErrorRecoveryCommand.handle = recovering

    def truth(self):
        data = self.sim.data
        hand = data.body("robot0_hand")
        return {
            "qpos": data.qpos.tolist(),
            "grip": (hand.xpos + 0.1034 * hand.xmat.reshape(3, 3)[:, 2]).tolist(),
            "rotation": hand.xmat.tolist(),
            "speed": self.speed,
            "moving": bool(self.robot.current_motion_id),
            "objects": [data.body(f"prop{index}").xpos.tolist() for index in range(len(self.props))],
            **{key: getattr(self, key) for key in ("motions", "fastest", "lowest")},
        }

    def note(self, what):
        self.log.append({"what": what, **self.truth()})

    def serve(self):
        with Listener(str(self.folder / "control"), "AF_UNIX") as control:
            print("ready", flush=True)
            while True:
                for _ in range(10):
                    self._step()
                self._watch()
                if select.select([control._listener._socket], [], [], 0)[0]:
                    with control.accept() as client:
                        self.faults += client.recv()
                        client.send({**self.truth(), "log": self.log})

    def _step(self):
        """In a motion it waits for each command, so that a busy machine loses no packets."""
        moving, udp = self.robot.current_motion_id, self.robot._FrankaServer__udp_socket
        if moving != self._motion:
            self.motions += bool(moving)
            self._motion = moving
            self.note("began" if moving else "ended")
        self.server.run_once(realtime=not moving)
        if self.robot.current_motion_id and udp and udp.fileno() >= 0:
            select.select([udp], [], [], 0.05)

    def _watch(self):
        # From positions, because franky-sim's servos chatter at the rate of its steps.
        joints = self.sim.data.qpos[:7].copy()
        self.speed, self._joints = float(np.abs(joints - self._joints).max() / 0.01), joints
        now = self.truth()
        self.fastest, self.lowest = max(self.fastest, now["speed"]), min(self.lowest, now["grip"][2])
        under_way = now["moving"] and now["speed"] > 0.1
        holds = {
            "now": True,
            "moving": under_way,
            "low": now["moving"] and now["grip"][2] < 0.06,
            "carrying": under_way and any(position[2] > 0.12 for position in now["objects"]),
        }
        if self.faults and holds[self.faults[0]["when"]]:
            fault = self.faults.pop(0)
            self.note(fault["do"])
            getattr(self, f"_{fault['do']}")(*fault["with"])

    def _abort(self, status, mode):
        motion, self.mode = self.robot.current_motion_id, mode
        self.robot.stop_motion(send_preemption_signal=False)
        self.robot.reset_current_motion_id()
        if motion:
            BaseCommand.send_response(self.robot._tcp_socket, RobotCommand.kMove, motion, status)

    def _reflex(self, kind):
        self.errors = tuple(index == ERRORS[kind] for index in range(41))
        self._abort(MoveStatus.kReflexAborted, RobotMode.kReflex)

    def _user_stop(self):
        self._abort(MoveStatus.kEmergencyAborted, RobotMode.kUserStopped)

    def _jam(self):
        def refuse(width, speed, force, inner, outer, command_id, socket):
            kinds = GripperCommand.kGrasp, command_id, GripperCommandStatus.kFail
            BaseCommand.send_response(socket, *kinds, command_type_struct="H", status_type_struct="H")

        self.robot.gripper_server.start_grasp = refuse

    def _snatch(self, index, x, y):
        self.sim.data.joint(self.sim.model.body(f"prop{index}").jntadr[0]).qpos[:2] = x, y

    def _signal(self, process, number):
        os.kill(process, number)

    def _speak(self, version):
        from franky_sim import franka_server

        def refuse(command, server, command_type_struct="I"):
            header = franka_server.MessageHeader(command.command_type, command.command_id, 3)
            answer = bytes([1]) + version.to_bytes(2, "little")
            command.client_socket.sendall(header.to_bytes(command_type_struct) + answer)

        franka_server.ConnectCommand.handle = refuse

    def _die(self):
        (self.folder / "last.json").write_text(json.dumps(self.truth()))
        os._exit(1)

    def _freeze(self):
        (self.folder / "last.json").write_text(json.dumps(self.truth()))
        time.sleep(600)


if __name__ == "__main__":
    Cell(Path(sys.argv[1]), sys.argv[2]).serve()
