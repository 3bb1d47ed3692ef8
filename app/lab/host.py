"""What a real cell needs of the computer: its libraries, and a real-time kernel."""

from collections.abc import Callable
from importlib.metadata import PackageNotFoundError, version

from planproof.lab.checks import Check
from planproof.perception.cameras.libraries import librealsense, opencv
from planproof.robot.franka.link import REALTIME_FIX, import_franky
from planproof.robot.franka.realtime import PRIORITY, shortcomings


def franka_extra() -> Check:
    return _extra("franka extra", ["franky-control"], import_franky)


def realsense_extra() -> Check:
    return _extra(
        "realsense extra",
        ["pyrealsense2", "opencv-python-headless"],
        librealsense,
        opencv,
    )


def _extra(name: str, packages: list[str], *imports: Callable[[], object]) -> Check:
    def check() -> Check:
        for load in imports:
            load()
        return Check(name, "ok", ", ".join(map(_versioned, packages)))

    return Check.of(name, check)


def _versioned(package: str) -> str:
    try:
        return f"{package} {version(package)}"
    except PackageNotFoundError:
        return f"{package} from another source"


def realtime(insisted: bool) -> Check:
    lacks = shortcomings()
    if not lacks:
        return Check(
            "real time",
            "ok",
            f"a PREEMPT_RT kernel, and priority {PRIORITY} is allowed",
        )
    message = ", and ".join(lacks)
    if insisted:
        return Check("real time", "failed", message, REALTIME_FIX)
    return Check("real time", "warning", message, REALTIME_FIX.partition("; or")[0])
