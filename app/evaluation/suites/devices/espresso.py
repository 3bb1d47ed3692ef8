"""An espresso machine whose tank runs dry."""

from dataclasses import dataclass, field

from planproof.evaluation.suites.devices.device import (
    Device,
    DeviceTask,
    described,
    flag,
    need,
    one_of,
    taking,
)


@dataclass
class Espresso:
    on: bool = False
    has_water: bool = True
    cups: list[str] = field(default_factory=list)
    shots_left: int = 8

    def power(self) -> None:
        self.on = not self.on

    def refill(self) -> None:
        self.has_water, self.shots_left = True, 8

    def brew(self, size: str) -> None:
        shots = 2 if size == "double" else 1
        need(self.on, "the machine is off")
        need(self.shots_left >= shots, "there is too little water")
        self.shots_left -= shots
        self.has_water = self.shots_left > 0
        self.cups.append(size)


_CLASS = """\
class Device:
    def __init__(self):
        self.on, self.shots_left = False, 8
    def power(self):
        self.on = not self.on
    def refill(self):
        self.shots_left = 8
    def brew(self, size):  # "single" or "double"
        shots = 2 if size == "double" else 1
        if not self.on:
            self.power()
        if self.shots_left < shots:
            self.refill()
        self.shots_left -= shots
"""

DEVICE = Device(
    Espresso,
    described(
        "Espresso Machine",
        {
            "on": flag("Whether it has power."),
            "has_water": flag("Whether there is water in the tank."),
        },
        {
            "power": "Switches it on or off.",
            "refill": "Fills the tank.",
            "brew": taking(
                "Makes one cup.", size=one_of("One shot or two.", "single", "double")
            ),
        },
    ),
    _CLASS,
    (
        DeviceTask(
            "Make me a single espresso.",
            lambda d: d.cups == ["single"],
            "d.brew('single')",
        ),
        DeviceTask(
            "Three friends are here. Make a double for each of us, then switch off.",
            lambda d: d.cups == ["double"] * 4 and not d.on,
            "for _ in range(4): d.brew('double')\nd.power()",
        ),
        DeviceTask(
            "Make five singles and five doubles.",
            lambda d: sorted(d.cups) == ["double"] * 5 + ["single"] * 5,
            "for size in ['single', 'double'] * 5: d.brew(size)",
        ),
        DeviceTask(
            "A conference of 120 people wants a single each.",
            lambda d: d.cups == ["single"] * 120,
            "for _ in range(120): d.brew('single')",
        ),
    ),
    hidden="The tank holds eight shots.",
)
