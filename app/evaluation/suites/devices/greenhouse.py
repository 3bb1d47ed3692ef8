"""A greenhouse with a watering cart on a rail."""

from dataclasses import dataclass, field

from planproof.evaluation.suites.devices.device import (
    Device,
    DeviceTask,
    described,
    flag,
    need,
    whole,
)


@dataclass
class Greenhouse:
    bed: int = 1
    tank: int = 5
    vent_open: bool = False
    litres: dict[int, int] = field(default_factory=dict)

    def vent(self) -> None:
        self.vent_open = not self.vent_open

    def forward(self) -> None:
        need(self.bed < 12, "this is the last bed")
        self.bed += 1

    def back(self) -> None:
        need(self.bed > 1, "this is the first bed")
        self.bed -= 1

    def fill(self) -> None:
        need(self.bed == 1, "the tap is at bed 1")
        self.tank = 10

    def water(self) -> None:
        need(self.tank, "the tank is empty")
        self.tank -= 1
        self.litres[self.bed] = self.litres.get(self.bed, 0) + 1


_CLASS = """\
class Device:
    def __init__(self):
        self.bed, self.tank, self.vent_open = 1, 5, False
    def vent(self):
        self.vent_open = not self.vent_open
    def forward(self):  # There are 12 beds.
        self.bed += 1
    def back(self):
        self.bed -= 1
    def fill(self):
        while self.bed > 1:
            self.back()
        self.tank = 10
    def water(self):  # One litre. It comes back to this bed if it has to fill up.
        bed = self.bed
        if not self.tank:
            self.fill()
        while self.bed < bed:
            self.forward()
        self.tank -= 1
"""

DEVICE = Device(
    Greenhouse,
    described(
        "Greenhouse Cart",
        {
            "bed": whole("The bed that the cart is at.", 1, 12),
            "tank": whole("Litres in the cart.", 0, 10),
            "vent_open": flag("Whether the roof vent is open."),
        },
        {
            "vent": "Opens or shuts the vent.",
            "forward": "Goes to the next bed.",
            "back": "Goes to the bed before.",
            "fill": "Fills the tank from the tap at bed 1.",
            "water": "Gives this bed one litre.",
        },
    ),
    _CLASS,
    (
        DeviceTask(
            "It is stuffy in here. Let some air in.", lambda d: d.vent_open, "d.vent()"
        ),
        DeviceTask(
            "Give bed 3 two litres.",
            lambda d: d.litres == {3: 2},
            "d.forward(); d.forward(); d.water(); d.water()",
        ),
        DeviceTask(
            "Give each even bed one litre.",
            lambda d: d.litres == dict.fromkeys(range(2, 13, 2), 1),
            "for n in range(2, 13, 2):\n while d.bed < n: d.forward()\n d.water()",
        ),
        DeviceTask(
            "Give every bed four litres.",
            lambda d: d.litres == dict.fromkeys(range(1, 13), 4),
            "for n in range(1, 13):\n while d.bed < n: d.forward()\n"
            " for _ in range(4): d.water()",
        ),
    ),
)
