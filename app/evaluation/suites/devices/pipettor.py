"""A pipetting robot over a plate of 96 wells."""

from dataclasses import dataclass, field

from planproof.evaluation.suites.devices.device import (
    Device,
    DeviceTask,
    described,
    flag,
    need,
    taking,
    whole,
)


@dataclass
class Pipettor:
    has_tip: bool = False
    held: int = 0
    wells: dict[int, int] = field(default_factory=dict)
    uses: int = 0

    def take_tip(self) -> None:
        need(not self.has_tip, "it has a tip")
        self.has_tip, self.uses = True, 0

    def drop_tip(self) -> None:
        self.has_tip, self.held = False, 0

    def draw(self) -> None:
        need(self.has_tip, "it has no tip")
        need(self.uses < 3, "the tip is clogged")
        self.held, self.uses = 200, self.uses + 1

    def dispense(self, well: int, amount: int) -> None:
        need(self.held >= amount, "the tip holds too little")
        self.held -= amount
        self.wells[well] = self.wells.get(well, 0) + amount


_CLASS = """\
class Device:
    def __init__(self):
        self.has_tip, self.held, self.uses = False, 0, 0
    def take_tip(self):
        if self.has_tip:
            self.drop_tip()
        self.has_tip, self.uses = True, 0
    def drop_tip(self):
        self.has_tip, self.held = False, 0
    def draw(self):
        if not self.has_tip or self.uses == 3:
            self.take_tip()
        self.held, self.uses = 200, self.uses + 1
    def dispense(self, well, amount):  # Wells 1 to 96; at most 200 microlitres.
        if self.held < amount:
            self.draw()
        self.held -= amount
"""

DEVICE = Device(
    Pipettor,
    described(
        "Pipetting Robot",
        {
            "has_tip": flag("Whether a tip is on."),
            "held": whole("Microlitres in the tip.", 0, 200),
        },
        {
            "take_tip": "Puts on a new tip.",
            "drop_tip": "Throws the tip away.",
            "draw": "Fills the tip with buffer.",
            "dispense": taking(
                "Lets buffer into a well.",
                well=whole("Its number.", 1, 96),
                amount=whole("Microlitres.", 1, 200),
            ),
        },
    ),
    _CLASS,
    (
        DeviceTask(
            "Put 50 microlitres into well 7.",
            lambda d: d.wells == {7: 50},
            "d.dispense(7, 50)",
        ),
        DeviceTask(
            "Well 1 needs 500 microlitres. Throw the tip away afterwards.",
            lambda d: d.wells == {1: 500} and not d.has_tip,
            "for n in (200, 200, 100): d.dispense(1, n)\nd.drop_tip()",
        ),
        DeviceTask(
            "Give wells 1 to 12 ten times their number in microlitres.",
            lambda d: d.wells == {n: 10 * n for n in range(1, 13)},
            "for n in range(1, 13): d.dispense(n, 10 * n)",
        ),
        DeviceTask(
            "Fill every well with 100 microlitres.",
            lambda d: d.wells == dict.fromkeys(range(1, 97), 100),
            "for n in range(1, 97): d.dispense(n, 100)",
        ),
    ),
    hidden="A tip clogs after three fillings.",
)
