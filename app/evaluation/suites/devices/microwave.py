"""A microwave oven with a door and a timer."""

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
class Microwave:
    door_open: bool = False
    loaded: bool = False
    timer: int = 0
    cooked: int = 0
    served: list[int] = field(default_factory=list)

    def door(self) -> None:
        self.door_open = not self.door_open

    def load(self) -> None:
        need(
            self.door_open and not self.loaded, "the door is shut, or a dish is inside"
        )
        self.loaded, self.cooked = True, 0

    def unload(self) -> None:
        need(self.door_open and self.loaded, "the door is shut, or no dish is inside")
        self.loaded = False
        self.served.append(self.cooked)

    def add_time(self) -> None:
        self.timer += 30

    def start(self) -> None:
        need(self.loaded and not self.door_open, "it is empty, or the door is open")
        self.cooked, self.timer = self.cooked + self.timer, 0


_CLASS = """\
class Device:
    def __init__(self):
        self.door_open, self.loaded, self.timer = False, False, 0
    def door(self):
        self.door_open = not self.door_open
    def load(self):
        if not self.door_open:
            self.door()
        self.loaded = True
    def unload(self):
        if not self.door_open:
            self.door()
        self.loaded = False
    def add_time(self):
        self.timer += 30
    def start(self):
        if not self.loaded:
            self.load()
        if self.door_open:
            self.door()
        self.timer = 0
"""

DEVICE = Device(
    Microwave,
    described(
        "Microwave Oven",
        {
            "door_open": flag("Whether the door is open."),
            "loaded": flag("Whether a dish is inside."),
            "timer": whole("The seconds that are set.", 0),
        },
        {
            "door": "Opens or shuts the door.",
            "load": "Puts the next dish in.",
            "unload": "Takes the dish out.",
            "add_time": "Adds 30 seconds to the timer.",
            "start": "Heats until the timer is at zero.",
        },
    ),
    _CLASS,
    (
        DeviceTask(
            "Set the timer to two minutes.",
            lambda d: d.timer == 120,
            "for _ in range(4): d.add_time()",
        ),
        DeviceTask(
            "Heat a dish for half a minute, and take it out.",
            lambda d: d.served == [30],
            "d.add_time(); d.start(); d.unload()",
        ),
        DeviceTask(
            "Heat one dish for a minute and another for three, take both out, and shut"
            " the door.",
            lambda d: sorted(d.served) == [60, 180] and not d.door_open,
            "for n in (2, 6):\n for _ in range(n): d.add_time()\n"
            " d.start(); d.unload()\nd.door()",
        ),
        DeviceTask(
            "Serve 15 dishes, each heated for 90 seconds.",
            lambda d: d.served == [90] * 15,
            "for _ in range(15):\n for _ in range(3): d.add_time()\n"
            " d.start(); d.unload()",
        ),
    ),
)
