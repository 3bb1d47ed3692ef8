"""One line of `doctor`'s report."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from planproof.robot.arm import Halted
from planproof.verifier import InputError


@dataclass(frozen=True)
class Check:
    name: str
    status: Literal["ok", "warning", "failed", "skipped"]
    """A run cannot start while one has `failed`."""
    message: str
    fix: str | None = None

    @classmethod
    def of(cls, name: str, check: Callable[[], "Check"]) -> "Check":
        """What would stop a run is a failure here, in the same words."""
        try:
            return check()
        except InputError as error:
            finding = error.finding
            message = finding.message
            if finding.position and finding.position.file:
                message = f"{finding.position.file}: {message}"
            return cls(name, "failed", message, finding.fix)
        except Halted as error:
            return cls(
                name,
                "failed",
                str(error),
                "check the cable, and the robot's state in Desk",
            )
