"""A goods lift that takes one crate at a time."""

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
class Lift:
    floor: int = 0
    gate_open: bool = False
    loaded: bool = False
    delivered: list[int] = field(default_factory=list)

    def gate(self) -> None:
        self.gate_open = not self.gate_open

    def up(self) -> None:
        need(
            not self.gate_open and self.floor < 9,
            "the gate is open, or this is the top",
        )
        self.floor += 1

    def down(self) -> None:
        need(
            not self.gate_open and self.floor > 0,
            "the gate is open, or this is the bottom",
        )
        self.floor -= 1

    def load(self) -> None:
        need(
            self.gate_open and self.floor == 0 and not self.loaded,
            "no crate can come in",
        )
        self.loaded = True

    def unload(self) -> None:
        need(self.gate_open and self.loaded, "no crate can go out")
        self.loaded = False
        self.delivered.append(self.floor)


_CLASS = """\
class Device:
    def __init__(self):
        self.floor, self.gate_open, self.loaded = 0, False, False
    def gate(self):
        self.gate_open = not self.gate_open
    def up(self):
        if self.gate_open:
            self.gate()
        self.floor += 1
    def down(self):
        if self.gate_open:
            self.gate()
        self.floor -= 1
    def load(self):  # Goes to the store on floor 0 first.
        while self.floor > 0:
            self.down()
        if not self.gate_open:
            self.gate()
        self.loaded = True
    def unload(self):
        if not self.gate_open:
            self.gate()
        self.loaded = False
"""

DEVICE = Device(
    Lift,
    described(
        "Goods Lift",
        {
            "floor": whole("Where it is.", 0, 9),
            "gate_open": flag("It moves only with the gate shut."),
            "loaded": flag("Whether it holds a crate."),
        },
        {
            "gate": "Opens or shuts the gate.",
            "up": "Goes up one floor.",
            "down": "Goes down one floor.",
            "load": "Takes one crate from the store on floor 0.",
            "unload": "Leaves the crate on this floor.",
        },
    ),
    _CLASS,
    (
        DeviceTask(
            "Send the lift to the fourth floor.",
            lambda d: d.floor == 4,
            "for _ in range(4): d.up()",
        ),
        DeviceTask(
            "Bring a crate to floor 2.",
            lambda d: d.delivered == [2],
            "d.load(); d.up(); d.up(); d.unload()",
        ),
        DeviceTask(
            "Bring two crates to the top floor, and come back down.",
            lambda d: (d.delivered, d.floor) == ([9, 9], 0),
            "for _ in range(2):\n d.load()\n while d.floor < 9: d.up()\n d.unload()\n"
            "while d.floor: d.down()",
        ),
        DeviceTask(
            "Every floor above the store needs one crate.",
            lambda d: sorted(d.delivered) == list(range(1, 10)),
            "for n in range(1, 10):\n d.load()\n while d.floor < n: d.up()\n"
            " d.unload()",
        ),
    ),
)
