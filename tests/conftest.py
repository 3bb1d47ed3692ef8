import base64
import hashlib
import html
import json
import os
import re
import runpy
import shutil
import socket
import subprocess
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest

# The tests run in several processes, whose threads would only fight over the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def shared() -> Path:
    """The outside reference data, which lies beside the checkout because it may not be redistributed."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data is not at ../shared/data")
    return folder


@pytest.fixture(scope="session")
def tabletop():
    from planproof.domains import load_pack

    return load_pack("tabletop")


@pytest.fixture
def scene_file(tmp_path):
    """Writes a scene from entries such as ("red can", 0.5, 0.1) or ("small red cube", {"on": 0})."""

    def write(*entries):
        objects = []
        for words, *rest in entries:
            size, _, remainder = words.partition(" ")
            entry = {"size": size} if size in ("small", "large") else {}
            entry["color"], _, entry["category"] = (remainder if entry else words).partition(" ")
            entry |= rest.pop() if isinstance(rest[-1], dict) else {}
            objects.append(entry | ({"position": rest} if rest else {}))
        path = tmp_path / "scene.json"
        path.write_text(json.dumps({"objects": objects}))
        return path

    return write


@pytest.fixture
def arm_loop(tabletop):
    """`arm_loop(instruction, cell, tell, **settings)` is the loop on a cell that a test has set up."""
    from planproof import build_method
    from planproof.environments.arm.environment import ArmEnvironment
    from planproof.loop.cycle import Loop
    from planproof.settings import RunSettings

    def make(instruction, cell, tell=lambda event: None, **given):
        settings = RunSettings(instruction, **{"pack": tabletop, "method": build_method(), **given})
        return Loop(settings, ArmEnvironment(cell, settings, tell), tell)

    return make


@pytest.fixture
def chat_server():
    """`chat_server(reply, models=...)` starts a scripted server: see `ChatServer`."""
    server_type = runpy.run_path(str(Path(__file__).with_name("chat_server.py")))["ChatServer"]
    servers = []

    def start(reply, **options):
        servers.append(server_type(reply, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
    for server in servers:
        if server.errors:
            raise server.errors[0]


@pytest.fixture(scope="session")
def script():
    """The module `scripted_model`."""
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("scripted_model.py"))))


@pytest.fixture(scope="session")
def _rig_type():
    if not all(map(find_spec, ("franky", "franky_sim"))):
        pytest.skip("the extras franka and franky-sim are not installed: run `make test-franka`")
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip(
            "franky-sim listens on every interface, so it needs a network namespace with only loopback;"
            " `make test-franka` makes one where `unshare --map-root-user --net` is allowed"
        )
    return runpy.run_path(str(Path(__file__).parent / "franka" / "rig.py"))["Rig"]


@pytest.fixture
def franka(_rig_type, scene_file):
    """`franka(*scene entries)` starts franky-sim with that scene: see `Rig`."""
    rigs = []

    def start(*entries, serving=True, **options):
        rigs.append(_rig_type(scene_file(*entries).parent, **options))
        if serving:
            rigs[-1].serve()
        return rigs[-1]

    yield start
    for rig in rigs:
        rig.close()


@pytest.fixture
def scripted():
    """`scripted(planner=[...], target_judge=...)` is a model whose replies are scripted by who asks.

    A script is a reply, a function of the prompt, or a list of those whose last one repeats.
    """
    from planproof.llm.backend import Reply
    from planproof.llm.model import Model

    class Script:
        name = "scripted"

        def __init__(self, scripts):
            self.scripts, self.requests = scripts, []

        def prompts(self, role):
            return [text for asker, text, _ in self.requests if asker == role]

        def complete(self, request):
            role = "_".join(request.purpose.replace("(", "").replace(")", "").split())
            prompt = "\n".join(message.text for message in request.messages)
            script = self.scripts.get(role, self.scripts.get("anyone"))
            assert script is not None, f"nothing is scripted for the {request.purpose}"
            reply = (
                script[min(len(self.prompts(role)), len(script) - 1)] if isinstance(script, list) else script
            )
            self.requests.append((role, prompt, request))
            reply = reply(prompt) if callable(reply) else reply
            return Reply(reply if isinstance(reply, str) else json.dumps(reply), False, 100, 10, 0.5)

    return lambda **scripts: Model(Script(scripts))


@pytest.fixture
def in_browser(tmp_path):
    """Opens a page in Chromium with a script added, and gives what that leaves in `seen`."""
    browser = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if browser is None:
        pytest.skip("Chromium is not installed")

    def look(page, script, address=""):
        script = f"(async () => {{ {script} document.body.dataset.seen = JSON.stringify(seen); }})();"
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        text = page.read_text(encoding="utf-8").replace("'sha256-", f"'sha256-{digest}' 'sha256-", 1)
        if "script-src" not in text:
            text = text.replace(
                "default-src 'none';", f"default-src 'none'; script-src 'sha256-{digest}';", 1
            )
        copy = tmp_path / "driven.html"
        copy.write_text(text.replace("</body>", f"<script>{script}</script></body>"), encoding="utf-8")
        offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        options = ["--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={tmp_path / 'profile'}"]
        options += ["--window-size=1280,800", "--virtual-time-budget=500"]
        command = [browser, *options, *offline, "--dump-dom", copy.as_uri() + address]
        # Headless Chromium now and then stalls, or prints the page before the script has ended.
        for _ in range(4):
            with suppress(subprocess.TimeoutExpired):
                shown = subprocess.run(command, capture_output=True, text=True, timeout=40, check=True).stdout
                if seen := re.search('data-seen="(.*?)"', shown):
                    return json.loads(html.unescape(seen[1]))
            shutil.rmtree(tmp_path / "profile", ignore_errors=True)
        pytest.fail("the script never came to its end")

    return look


@pytest.fixture(scope="session")
def opengl():
    from planproof.robot.sim.rendering import gl_context
    from planproof.verifier import InputError

    try:
        gl_context()
    except InputError as error:
        pytest.skip(error.finding.message)
