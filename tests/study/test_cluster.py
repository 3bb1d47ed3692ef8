"""A Ray cluster of two nodes gives the local results. `make test-cluster` runs this."""

import json
import socket
import subprocess
import sys
import time
from importlib.util import find_spec

import pytest

pytestmark = pytest.mark.cluster

FRAIL = """
import os, pathlib, signal, time
from planproof.llm.papers.judge.rules import RuleChecker

class Frail(RuleChecker):
    def check(self, task, proposal):
        if node := os.environ.get("NODE"):
            pathlib.Path(node).touch()
            try:
                os.remove("kill-a-worker")
                os.kill(os.getpid(), signal.SIGKILL)
            except FileNotFoundError:
                pass
            while os.path.exists("hold"):
                pathlib.Path(f"{node}-held").touch()
                time.sleep(0.1)
        return super().check(task, proposal)
"""


@pytest.fixture(scope="module")
def cluster():
    if not find_spec("ray"):
        pytest.skip("the extra ray is not installed: run `make test-cluster`")
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip(
            "Ray listens on every interface, so it needs the network namespace of `make test-cluster`"
        )
    from ray.cluster_utils import Cluster

    nodes = Cluster()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        for name, options in (("head", {"include_dashboard": False}), ("second", {})):
            patch.setenv("NODE", name)
            nodes.add_node(num_cpus=1, object_store_memory=100 << 20, **options)
    yield nodes
    nodes.shutdown()


def started(*arguments, cwd):
    command = [sys.executable, "-m", "planproof", *map(str, arguments)]
    return subprocess.Popen(command, cwd=cwd, stdout=subprocess.PIPE, text=True)


def output(*arguments, cwd):
    return started(*arguments, cwd=cwd).communicate(timeout=600)[0]


def test_validate(cluster, case_file, generated, tmp_path):
    (tmp_path / "plan.txt").write_text("(pick-up a)")
    paths = [generated[0] | {"plan_text": None, "plan": name} for name in ("plan.txt", "absent.txt")]
    command = ["validate", "--batch", case_file([*generated * 3, *paths, {}]).name, "--json"]
    local = output(*command, cwd=tmp_path)
    assert len(local.splitlines()) == 147
    assert output(*command, "--ray", cluster.address, cwd=tmp_path) == local


def test_bench_with_a_model(cluster, chat_server, tmp_path, results_in):
    server = chat_server(lambda _: json.dumps({"marks": []}))
    for out, options in (("local", []), ("ray", ["--ray", cluster.address])):
        output(
            "bench", "cleaning", "--sample", 4, "--model", server.url, "--out", out, *options, cwd=tmp_path
        )
    assert len(results_in(tmp_path / "ray")) == 12
    assert results_in(tmp_path / "ray") == results_in(tmp_path / "local")


def test_compare_when_a_worker_and_then_a_node_is_killed(cluster, case_file, generated, tmp_path, results_in):
    (tmp_path / "frail.py").write_text(FRAIL)
    command = ["compare", case_file(generated * 8), "--checker", "symbolic", "frail.py:Frail", "--quiet"]
    output(*command, "--out", "local", cwd=tmp_path)
    for flag in ("kill-a-worker", "hold"):
        (tmp_path / flag).touch()
    with started(*command, "--out", "ray", "--ray", cluster.address, cwd=tmp_path) as process:
        while not all((tmp_path / f"{node}-held").exists() for node in ("head", "second")):
            assert process.poll() is None
            time.sleep(0.1)
        cluster.remove_node(next(iter(cluster.worker_nodes)), allow_graceful=False)
        (tmp_path / "hold").unlink()
        process.communicate(timeout=600)
    assert (process.returncode, (tmp_path / "kill-a-worker").exists()) == (0, False)
    assert results_in(tmp_path / "ray") == results_in(tmp_path / "local")


def test_an_address_with_no_cluster_is_named(cluster, case_file, generated, capsys):
    from planproof.cli import main

    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert (
            main(
                [
                    "validate",
                    "--batch",
                    str(case_file(generated)),
                    "--ray",
                    f"127.0.0.1:{unused.getsockname()[1]}",
                ]
            )
            == 2
        )
    assert "there is no Ray cluster at" in capsys.readouterr().err


def test_libero_episodes_bring_their_reports_back(cluster, stand_in_python, tmp_path):
    options = ["--suite", "stand_in", "--python", stand_in_python, "--detector", "built-in", "--tasks", "2"]
    printed = output(
        "bench", "libero", *options, "--ray", cluster.address, "--out", "out", "--json", cwd=tmp_path
    )
    (episode,) = json.loads(printed)["episodes"]
    assert (episode["outcome"], episode["cause"]) == ("abstained", "skill")
    assert (tmp_path / "out" / episode["report"]).is_file()
