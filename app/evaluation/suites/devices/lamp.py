"""A desk lamp that dims in steps."""

from dataclasses import dataclass

from planproof.evaluation.suites.devices.device import (
    Device,
    DeviceTask,
    described,
    flag,
    need,
    one_of,
    whole,
)


@dataclass
class Lamp:
    on: bool = False
    level: int = 3
    tone: str = "warm"
    flashes: int = 0

    def toggle(self) -> None:
        self.on = not self.on
        self.flashes += self.on

    def brighter(self) -> None:
        need(self.on, "the lamp is off")
        self.level = min(10, self.level + 1)

    def dimmer(self) -> None:
        need(self.on, "the lamp is off")
        self.level = max(1, self.level - 1)

    def set_tone(self, value: str) -> None:
        self.tone = value


_CLASS = """\
class Device:
    def __init__(self):
        self.on, self.level, self.tone = False, 3, "warm"
    def toggle(self):
        self.on = not self.on
    def brighter(self):
        if not self.on:
            self.toggle()
        self.level = min(10, self.level + 1)
    def dimmer(self):
        if not self.on:
            self.toggle()
        self.level = max(1, self.level - 1)
    def set_tone(self, value):  # "warm" or "cold"
        self.tone = value
"""

DEVICE = Device(
    Lamp,
    described(
        "Desk Lamp",
        {
            "on": flag("Whether it shines."),
            "level": whole("The brightness.", 1, 10),
            "tone": one_of("The colour of the light.", "warm", "cold")
            | {"readOnly": False},
        },
        {
            "toggle": "Switches it on or off.",
            "brighter": "One level up, while it is on.",
            "dimmer": "One level down, while it is on.",
        },
    ),
    _CLASS,
    (
        DeviceTask("Turn on the lamp.", lambda d: d.on, "d.toggle()"),
        DeviceTask(
            "I need the brightest cold light that it has.",
            lambda d: (d.on, d.level, d.tone) == (True, 10, "cold"),
            "d.set_tone('cold')\nwhile d.level < 10: d.brighter()",
        ),
        DeviceTask(
            "Set it to its dimmest for tonight, and leave it off.",
            lambda d: (d.on, d.level) == (False, 1),
            "d.dimmer(); d.dimmer(); d.toggle()",
        ),
        DeviceTask(
            "Flash the lamp 60 times, and leave it off.",
            lambda d: (d.on, d.flashes) == (False, 60),
            "for _ in range(120): d.toggle()",
        ),
    ),
)
