"""Turn Ctrl-C, SIGTERM and a closed terminal into one exception, raised once and never
inside a write.
"""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from planproof.run_result import RunResult

_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP")
    if hasattr(signal, name)
]


class Interrupted(KeyboardInterrupt):
    """A signal ended the work.

    By the time that a caller sees this, the arm stands still.
    """

    def __init__(self, number: int) -> None:
        message = "interrupted"
        if number != signal.SIGINT:
            message += f" by {signal.Signals(number).name}"
        super().__init__(message)
        self.status = 128 + number
        """What a shell reports for a program that the signal ended."""
        self.result: RunResult | None = None


class Interrupts:
    """A context manager.

    Later signals are ignored, so that none cuts short the stop or the record.
    """

    def __init__(self) -> None:
        self._before: dict[int, signal.Handlers] = {}
        self._pending: int | None = None
        self._holds = 0
        self._raised = False

    def __enter__(self) -> "Interrupts":
        if threading.current_thread() is threading.main_thread():
            for number in filter(_is_free, _SIGNALS):
                self._before[number] = signal.signal(number, self._receive)  # type: ignore[assignment]
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._before.items():
            signal.signal(number, handler)

    @contextmanager
    def held_back(self) -> Iterator[None]:
        """Only for work during which the arm stands still."""
        self._holds += 1
        try:
            yield
        finally:
            self._holds -= 1
        self._deliver()

    def _receive(self, number: int, _: FrameType | None) -> None:
        self._pending = self._pending or number
        self._deliver()

    def _deliver(self) -> None:
        if self._pending and not (self._holds or self._raised):
            self._raised = True
            raise Interrupted(self._pending)


def _is_free(number: int) -> bool:
    """A program's own handler stays, and so does `nohup`.

    A script's background job has SIGINT ignored.
    """
    handler = signal.getsignal(number)
    if number == signal.SIGINT:
        return handler in (signal.SIG_DFL, signal.default_int_handler, signal.SIG_IGN)
    return handler == signal.SIG_DFL
