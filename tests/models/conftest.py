"""Real models and servers. Nothing is skipped for a missing dependency: `make test-all` installs them."""

import socket
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path

import pytest

SERVE = Path(__file__).resolve().parents[2] / "benchmarks" / "serve_gguf.py"


@pytest.fixture(scope="session")
def smolvlm() -> str:
    return "HuggingFaceTB/SmolVLM-256M-Instruct"


@pytest.fixture(scope="session")
def llama_server(smolvlm, tmp_path_factory):
    """The base URL of a llama.cpp server with SmolVLM-256M."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = tmp_path_factory.mktemp("llama") / "server.log"
    with log.open("w") as output:
        command = [sys.executable, SERVE, smolvlm, "--port", str(port)]
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT)
    try:
        deadline = time.monotonic() + 900  # The first time, the weights are downloaded and converted.
        while not is_ready(port):
            if process.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"llama-server did not start:\n{log.read_text(errors='replace')[-3000:]}")
            time.sleep(0.5)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()


def is_ready(port):
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()
