"""A pen plotter on a grid."""

from dataclasses import dataclass, field

from planproof.evaluation.suites.devices.device import (
    Device,
    DeviceTask,
    described,
    flag,
    need,
    one_of,
    taking,
    whole,
)


@dataclass
class Plotter:
    x: int = 0
    y: int = 0
    pen_down: bool = False
    inked: set[tuple[int, int]] = field(default_factory=set)

    def pen(self) -> None:
        self.pen_down = not self.pen_down
        self._ink()

    def step(self, way: str) -> None:
        x, y = (
            self.x + {"east": 1, "west": -1}.get(way, 0),
            self.y + {"north": 1, "south": -1}.get(way, 0),
        )
        need(0 <= x <= 40 and 0 <= y <= 40, "that is off the paper")
        self.x, self.y = x, y
        self._ink()

    def _ink(self) -> None:
        if self.pen_down:
            self.inked.add((self.x, self.y))


_CLASS = """\
class Device:
    def __init__(self):
        self.x, self.y, self.pen_down = 0, 0, False
    def pen(self):
        self.pen_down = not self.pen_down
    def step(self, way):  # "north", "east", "south" or "west"; one millimetre
        self.x += {"east": 1, "west": -1}.get(way, 0)
        self.y += {"north": 1, "south": -1}.get(way, 0)
"""

DEVICE = Device(
    Plotter,
    described(
        "Pen Plotter",
        {
            "x": whole("Millimetres east.", 0, 40),
            "y": whole("Millimetres north.", 0, 40),
            "pen_down": flag("Whether the pen draws."),
        },
        {
            "pen": "Lowers or lifts the pen.",
            "step": taking(
                "Moves one millimetre.",
                way=one_of("Which way.", "north", "east", "south", "west"),
            ),
        },
    ),
    _CLASS,
    (
        DeviceTask(
            "Draw a line 5 mm to the east.",
            lambda d: d.inked == {(x, 0) for x in range(6)},
            "d.pen()\nfor _ in range(5): d.step('east')",
        ),
        DeviceTask(
            "Make one dot, 3 mm east and 7 mm north of here.",
            lambda d: d.inked == {(3, 7)},
            "for way in ['east'] * 3 + ['north'] * 7: d.step(way)\nd.pen()",
        ),
        DeviceTask(
            "Make a dot at every fourth millimetre of the southern edge, from 0 to 20.",
            lambda d: d.inked == {(x, 0) for x in range(0, 21, 4)},
            "for _ in range(6):\n d.pen(); d.pen()\n for _ in range(4): d.step('east')",
        ),
        DeviceTask(
            "Draw a square with sides of 30 mm, and one corner here.",
            lambda d: (
                d.inked
                == {(x, y) for x in range(31) for y in range(31) if {x, y} & {0, 30}}
            ),
            "d.pen()\nfor way in ('east', 'north', 'west', 'south'):\n"
            " for _ in range(30): d.step(way)",
        ),
    ),
)
