"""A folder as a lab would have it, with franky-sim for its robot."""

import itertools
import json
import os
import subprocess
import sys
import time
from multiprocessing.connection import Client
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from planproof.perception.calibration.stored import Calibration, save_calibration
from planproof.robot.model.fr3 import CAMERA_IN_HAND

HERE = Path(__file__).parent
WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
# The ports are fixed, so each server takes a loopback address of its own.
ADDRESSES = (f"127.0.{WORKER + 1}.{number % 250 + 1}" for number in itertools.count())


class Rig:
    def __init__(self, folder, speed=0.5, more=""):
        self.folder, self.address, self._processes = folder, next(ADDRESSES), []
        (folder / "planproof.toml").write_text(
            f'[robot]\naddress = "{self.address}"\nrealtime = false\nspeed = {speed}\n'
            f"[camera]\nsource = {json.dumps(f'{HERE}/camera.py:WristCamera')}\n{more}"
        )
        hand = np.eye(4)
        hand[:3, :3] = Rotation.from_euler("z", -np.pi / 4).as_matrix()
        save_calibration(Calibration("wrist", hand @ CAMERA_IN_HAND), folder / "calibration.json")

    def serve(self):
        server = self._start(HERE / "server.py", ".", self.address, stdout=subprocess.PIPE)
        assert server.stdout.readline() == "ready\n"

    def _start(self, *arguments, **streams):
        self._processes.append(
            subprocess.Popen([sys.executable, *arguments], cwd=self.folder, text=True, **streams)
        )
        return self._processes[-1]

    def close(self):
        for process in self._processes:
            process.kill()
            process.communicate()

    def truth(self, faults=()):
        """MuJoCo's state, and a log of it at each motion and fault."""
        # A socket's path has to be short.
        here = os.open(self.folder, os.O_PATH)
        with Client(f"/proc/self/fd/{here}/control", "AF_UNIX") as server:
            os.close(here)
            server.send(list(faults))
            return server.recv()

    def at_rest(self):
        while (truth := self.truth())["speed"] > 0.002 and not truth["moving"]:
            time.sleep(0.05)
        return truth

    def inject(self, do, *arguments, when):
        """Faults fire in the order given. `when` is now, moving, low or carrying."""
        self.truth([{"do": do, "with": arguments, "when": when}])
        if when == "now":
            self.truth()

    def begin(self, *arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return self._start("-m", "planproof", *arguments, **pipes)

    def finish(self, process, answers=""):
        """Its exit status, its JSON and its standard error."""
        out, err = process.communicate(answers, timeout=900)
        assert "Traceback" not in err, err
        return process.returncode, json.loads(out), err

    def planproof(self, *arguments, answers=""):
        return self.finish(self.begin(*arguments, "--json"), answers)

    def events(self, run="run"):
        """Also checks that the folder is whole."""
        folder = self.folder / run
        events = [json.loads(line) for line in (folder / "events.jsonl").read_text().splitlines()]
        assert events[-1]["event"] == "finished"
        assert events[-1]["outcome"].capitalize() in (folder / "report.html").read_text()
        assert not list(folder.rglob("*.partial"))
        for event in events:
            for name in (*event.get("frames", ()), *map(event.get, ("picture", "problem", "plan"))):
                assert name is None or (folder / name).exists()
        return events
