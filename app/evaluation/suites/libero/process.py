"""Start the server in the interpreter that has LIBERO, and put requests to it."""

import pickle
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from planproof.verifier import InputError

SERVER = Path(__file__).with_name("server.py")
PATIENCE = 5.0
"""Seconds for it to end, once its input has."""
_FIX = "give --python an interpreter that has LIBERO: see docs/robot/libero.md"


class LiberoProcess:
    """It ends when this process does, since its input is then closed."""

    def __init__(self, python: str) -> None:
        self._python = python
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        # Neither the server's folder nor the current one may stand in for a module.
        start = (
            "import sys; sys.path[:] = filter(None, sys.path); import runpy; "
            f"runpy.run_path({str(SERVER)!r}, run_name='__main__')"
        )
        try:
            self._process = subprocess.Popen(
                [python, "-c", start],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                cwd=tempfile.gettempdir(),
            )
        except OSError as error:
            self._log.close()
            message = f"{python} cannot be run: {error.strerror}"
            raise InputError.of("libero", message, fix=_FIX) from None

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def call(self, name: str, *arguments: object) -> Any:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers, "both are pipes"
        try:
            pickle.dump((name, arguments), requests, protocol=4)
            requests.flush()
            has_worked, answer = pickle.load(answers)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            message = f"LIBERO's process has ended: {self._last_words()}"
            self.close()
            raise InputError.of("libero", message, fix=_FIX) from None
        except BaseException:
            # The answer would be taken for that to the next request.
            self._process.kill()
            raise
        if not has_worked:
            raise InputError.of("libero", f"in {self._python}: {answer}", fix=_FIX)
        return answer

    def close(self) -> None:
        with suppress(OSError, ValueError, subprocess.TimeoutExpired):
            self._process.communicate(timeout=PATIENCE)
        self._process.kill()
        self._process.wait()

    def _last_words(self) -> str:
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        return lines[-1] if lines else "it said nothing"
