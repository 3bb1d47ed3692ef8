"""What a cell's file says of its arm."""

from dataclasses import dataclass

WEAKEST_GRIP = 30.0
"""Newtons. The Franka Hand is specified to hold with 30 to 70."""


@dataclass(frozen=True)
class ArmSettings:
    address: str | None = None
    """No default, so that nothing connects to a robot that the user did not name."""
    speed: float = 0.1
    """The share of the joints' limits on velocity."""
    realtime: bool = True
    """Whether to insist on a real-time kernel."""
    grip_force: float = WEAKEST_GRIP
    contact_force: float = 30.0
    """Newtons at the hand from which the robot stops itself."""
