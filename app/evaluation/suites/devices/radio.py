"""A radio with presets in a ring."""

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
class Radio:
    on: bool = False
    volume: int = 6
    station: str = "news"

    def power(self) -> None:
        self.on, self.volume = not self.on, min(self.volume, 8)

    def louder(self) -> None:
        need(self.on, "the radio is off")
        self.volume = min(20, self.volume + 1)

    def quieter(self) -> None:
        need(self.on, "the radio is off")
        self.volume = max(0, self.volume - 1)

    def next_station(self) -> None:
        need(self.on, "the radio is off")
        ring = ["news", "jazz", "sport", "opera", "news"]
        self.station = ring[ring.index(self.station) + 1]


_CLASS = """\
class Device:
    def __init__(self):
        self.on, self.volume, self.station = False, 6, "news"
    def power(self):
        self.on, self.volume = not self.on, min(self.volume, 8)
    def louder(self):  # Up to 20.
        if not self.on:
            self.power()
        self.volume = min(20, self.volume + 1)
    def quieter(self):
        if not self.on:
            self.power()
        self.volume = max(0, self.volume - 1)
    def next_station(self):
        if not self.on:
            self.power()
        ring = ["news", "jazz", "sport", "opera", "news"]
        self.station = ring[ring.index(self.station) + 1]
"""

DEVICE = Device(
    Radio,
    described(
        "Kitchen Radio",
        {
            "on": flag("Whether it plays."),
            "volume": whole("How loud.", 0, 20),
            "station": one_of(
                "The presets, in their order.", "news", "jazz", "sport", "opera"
            ),
        },
        {
            "power": "Switches it on or off.",
            "louder": "One step up.",
            "quieter": "One step down.",
            "next_station": "Goes to the next preset, and from the last to the first.",
        },
    ),
    _CLASS,
    (
        DeviceTask(
            "I want to hear the news.",
            lambda d: d.on and d.station == "news",
            "d.power()",
        ),
        DeviceTask(
            "Play opera, as loud as it goes.",
            lambda d: (d.on, d.station, d.volume) == (True, "opera", 20),
            "while d.station != 'opera': d.next_station()\n"
            "while d.volume < 20: d.louder()",
        ),
        DeviceTask(
            "Put on the football, at half the present volume.",
            lambda d: (d.on, d.station, d.volume) == (True, "sport", 3),
            "d.next_station(); d.next_station()\nfor _ in range(3): d.quieter()",
        ),
        DeviceTask(
            "Leave it off, but set to jazz at volume 2.",
            lambda d: (d.on, d.station, d.volume) == (False, "jazz", 2),
            "d.next_station()\nfor _ in range(4): d.quieter()\nd.power()",
        ),
    ),
)
