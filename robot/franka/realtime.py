"""Whether this computer can keep the robot's 1 kHz loop."""

import platform
import sys
from pathlib import Path

REALTIME_FLAG = Path("/sys/kernel/realtime")
"""All that libfranka goes by.

Mainline kernels, which have had PREEMPT_RT since 6.12, lack it.
"""
PRIORITY = 99


def is_flagged() -> bool:
    return REALTIME_FLAG.exists() and REALTIME_FLAG.read_text().strip() == "1"


def shortcomings() -> list[str]:
    lacks = []
    if not (is_flagged() or "PREEMPT_RT" in platform.version().split()):
        lacks.append("the kernel is not PREEMPT_RT")
    if not _may_take_priority():
        lacks.append(f"this user may not take real-time priority {PRIORITY}")
    return lacks


def _may_take_priority() -> bool:
    if sys.platform != "linux":
        return False
    import os
    import resource

    limit = resource.getrlimit(resource.RLIMIT_RTPRIO)[0]
    return os.geteuid() == 0 or limit == resource.RLIM_INFINITY or limit >= PRIORITY
