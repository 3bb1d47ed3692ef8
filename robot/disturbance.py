"""The faults that a simulator can inject, as data."""

from dataclasses import dataclass

KINDS = ("slip", "tamper", "collision")


@dataclass(frozen=True)
class Fault:
    """A disturbance that happened.

    Reports and judges read this; the loop never does.
    """

    kind: str
    time: float
    description: str
