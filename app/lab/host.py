"""What a real cell needs of the computer: its libraries, and a real-time kernel."""

import sys
from collections.abc import Callable
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from planproof.lab.checks import Check
from planproof.perception.cameras.libraries import librealsense, opencv
from planproof.robot.franka.link import REALTIME_FIX, import_franky

REALTIME_FLAG = Path("/sys/kernel/realtime")
"""The file that libfranka reads."""
PRIORITY = 99


def franka_extra() -> Check:
    return _extra("franka extra", ["franky-control"], import_franky)


def realsense_extra() -> Check:
    return _extra("realsense extra", ["pyrealsense2", "opencv-python-headless"], librealsense, opencv)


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
    lacks = []
    if not (REALTIME_FLAG.exists() and REALTIME_FLAG.read_text().strip() == "1"):
        lacks.append("the kernel is not PREEMPT_RT")
    if not _may_take_priority():
        lacks.append(f"this user may not take real-time priority {PRIORITY}")
    if not lacks:
        return Check("real time", "ok", f"a PREEMPT_RT kernel, and priority {PRIORITY} is allowed")
    fix = REALTIME_FIX if insisted else REALTIME_FIX.partition("; or")[0]
    return Check("real time", "failed" if insisted else "warning", ", and ".join(lacks), fix)


def _may_take_priority() -> bool:
    if sys.platform != "linux":
        return False
    import os
    import resource

    limit = resource.getrlimit(resource.RLIMIT_RTPRIO)[0]
    return os.geteuid() == 0 or limit == resource.RLIM_INFINITY or limit >= PRIORITY
