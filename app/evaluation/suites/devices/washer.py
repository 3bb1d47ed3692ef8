"""A washing machine that locks its door."""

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
class Washer:
    door_open: bool = False
    drum: str = "empty"
    has_soap: bool = False
    locked: bool = False
    washed_at: int = 0
    done: list[int] = field(default_factory=list)

    def door(self) -> None:
        need(not self.locked, "the door is locked while there is water")
        self.door_open = not self.door_open

    def load(self) -> None:
        need(
            self.door_open and self.drum == "empty",
            "the door is shut, or the drum is full",
        )
        self.drum = "dirty"

    def add_soap(self) -> None:
        self.has_soap = True

    def wash(self, degrees: int) -> None:
        need(
            self.drum != "empty" and self.has_soap and not self.door_open,
            "it is not ready",
        )
        self.drum, self.has_soap, self.locked, self.washed_at = (
            "clean",
            False,
            True,
            degrees,
        )

    def drain(self) -> None:
        self.locked = False

    def unload(self) -> None:
        need(
            self.door_open and self.drum == "clean",
            "the door is shut, or nothing is clean",
        )
        self.drum = "empty"
        self.done.append(self.washed_at)


_CLASS = """\
class Device:
    def __init__(self):
        self.door_open, self.drum, self.has_soap, self.locked = False, "empty", False, False
    def door(self):
        if self.locked:
            self.drain()
        self.door_open = not self.door_open
    def load(self):
        if not self.door_open:
            self.door()
        self.drum = "dirty"
    def add_soap(self):
        self.has_soap = True
    def wash(self, degrees):
        if self.drum == "empty":
            self.load()
        if not self.has_soap:
            self.add_soap()
        if self.door_open:
            self.door()
        self.drum, self.has_soap, self.locked = "clean", False, True
    def drain(self):
        self.locked = False
    def unload(self):
        if not self.door_open:
            self.door()
        self.drum = "empty"
"""

DEVICE = Device(
    Washer,
    described(
        "Washing Machine",
        {
            "door_open": flag("Whether the door is open."),
            "drum": one_of("What is in it.", "empty", "dirty", "clean"),
            "has_soap": flag("A wash uses the soap up."),
        },
        {
            "door": "Opens or shuts the door.",
            "load": "Puts in the next load.",
            "add_soap": "Fills the soap drawer.",
            "wash": taking(
                "Washes the load.", degrees=whole("The temperature.", 20, 90)
            ),
            "drain": "Pumps the water out.",
            "unload": "Takes the clean load out.",
        },
    ),
    _CLASS,
    (
        DeviceTask(
            "Get a load ready, with soap and the door shut, but don't start it.",
            lambda d: (d.drum, d.has_soap, d.door_open) == ("dirty", True, False),
            "d.load(); d.add_soap(); d.door()",
        ),
        DeviceTask(
            "Wash a load at 40 degrees.",
            lambda d: (d.drum, d.washed_at) == ("clean", 40) or d.done == [40],
            "d.wash(40)",
        ),
        DeviceTask(
            "Wash a load as hot as possible, and take it out.",
            lambda d: d.done == [90],
            "d.wash(90); d.unload()",
        ),
        DeviceTask(
            "Do three loads, at 30, 40 and 60 degrees, and take each out.",
            lambda d: sorted(d.done) == [30, 40, 60],
            "for degrees in (30, 40, 60): d.wash(degrees); d.unload()",
        ),
    ),
    hidden="The door stays locked after a wash until the water is drained.",
)
