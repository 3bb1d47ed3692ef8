"""Spread pieces of work over threads, local processes or a Ray cluster.

Memory does not grow with their number.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from planproof.verifier.finding import InputError

if TYPE_CHECKING:
    from concurrent.futures import Future

Piece = TypeVar("Piece")
Result = TypeVar("Result")
Submit = Callable[[Callable[[Any], Any], Any], "Future[Any]"]
_RAY_RETRIES = 5
_CONNECTING_SECONDS = 5


class Workers(NamedTuple):
    """`jobs` is how many pieces run at once.

    By default it is one for each core, here or in the cluster.
    """

    jobs: int | None = None
    ray: str | None = None
    """A cluster's address."""
    threads: bool = False
    """For work that mostly waits."""


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_chunks(items: Iterable[Piece], size: int) -> Iterator[list[Piece]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])


def spread(
    work: Callable[[Piece], Result],
    pieces: Iterable[Piece],
    workers: Workers,
    ordered: bool = True,
) -> Generator[tuple[Piece, Result], None, None]:
    """Each piece with its result: in their order, or else as they come.

    Both must pickle, and so must `work`.
    """
    if workers.ray is None and (workers.jobs or cores()) == 1:
        for piece in pieces:
            yield piece, work(piece)
        return
    from concurrent.futures import FIRST_COMPLETED, wait

    rest = iter(pieces)
    with _pool(workers) as (submit, window):
        running = {submit(work, piece): piece for piece in islice(rest, window)}
        while running:
            ready: Iterable[Future[Any]] = running
            if not ordered:
                ready = wait(running, return_when=FIRST_COMPLETED).done
            first = next(iter(ready))
            yield running[first], first.result()
            del running[first]
            for piece in islice(rest, 1):
                running[submit(work, piece)] = piece


def _pool(workers: Workers) -> AbstractContextManager[tuple[Submit, int]]:
    """Gives a way to submit work, and how many pieces to keep under way."""
    if workers.ray:
        return _cluster(workers)
    if workers.threads:
        return _threads(workers)
    return _processes(workers)


@contextmanager
def _threads(workers: Workers) -> Iterator[tuple[Submit, int]]:
    """Unlike a pool's, these threads do not hold up Ctrl-C for a slow model."""
    from concurrent.futures import Future
    from threading import Thread

    def submit(work: Callable[[Any], Any], piece: Any) -> Future[Any]:
        future: Future[Any] = Future()

        def run() -> None:
            try:
                future.set_result(work(piece))
            except BaseException as error:
                future.set_exception(error)

        Thread(target=run, daemon=True).start()
        return future

    yield submit, workers.jobs or cores()


@contextmanager
def _processes(workers: Workers) -> Iterator[tuple[Submit, int]]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    jobs = min(workers.jobs or cores(), max(2, cores()))
    pool = ProcessPoolExecutor(jobs, initializer=_follow_the_parent)
    try:
        yield pool.submit, 3 * jobs
    except BrokenExecutor:
        fix = "if memory ran out, lower --jobs"
        raise InputError.of(
            "worker-lost", "a worker's process was ended from outside", fix=fix
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_the_parent() -> None:
    """A worker ends at once and in silence on Ctrl-C, or if its parent is killed."""
    import multiprocessing
    import signal
    from threading import Thread

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    # Each worker has one core, also for the libraries that it has yet to load.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    if torch := sys.modules.get("torch"):
        # A fork has none of its parent's threads, and a user's checker would wait for
        # them for ever.
        torch.set_num_threads(1)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(workers: Workers) -> Iterator[tuple[Submit, int]]:
    try:
        import ray
    except ImportError:
        raise InputError.of(
            "missing-extra",
            "--ray needs Ray",
            fix="run `pip install '.[ray]'` in planproof's source folder",
        ) from None
    was_connected = ray.is_initialized()
    if not was_connected:
        _connect(ray, str(workers.ray))
    # Ray runs a task again if its worker or its node is lost, and not if it raises.
    task = ray.remote(max_retries=_RAY_RETRIES)(_in_folder)
    folder = os.getcwd()
    try:
        yield (
            lambda work, piece: task.remote(folder, work, piece).future(),
            workers.jobs or 3 * max(1, int(ray.cluster_resources().get("CPU", 1))),
        )
    except ray.exceptions.RayError as error:
        if isinstance(cause := getattr(error, "cause", None), InputError):
            raise InputError(cause.finding) from None
        reason = str(cause or error).strip().splitlines()[-1]
        message = f"the cluster could not do the work: {reason}"
        raise InputError.of(
            "worker-lost", message, fix="every node needs this version of planproof"
        ) from None
    finally:
        if not was_connected:
            ray.shutdown()


def _connect(ray: Any, address: str) -> None:
    import socket

    host, _, port = address.removeprefix("ray://").rpartition(":")
    try:
        # Ray itself would keep trying for many minutes.
        if port.isdecimal():
            socket.create_connection(
                (host.strip("[]"), int(port)), _CONNECTING_SECONDS
            ).close()
        ray.init(address, log_to_driver=False, logging_level="ERROR")
    except (OSError, ValueError, OverflowError, RuntimeError) as error:
        fix = "give the HOST:PORT that `ray start --head` printed, or 'auto'"
        raise InputError.of(
            "unreachable", f"there is no Ray cluster at {address!r}: {error}", fix=fix
        ) from None


def _in_folder(folder: str, work: Callable[[Piece], Result], piece: Piece) -> Result:
    """Where the node has the caller's folder, relative paths mean the same."""
    if os.path.isdir(folder):
        os.chdir(folder)
    return work(piece)
