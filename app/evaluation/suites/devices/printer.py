"""A label printer that needs a rest."""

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
class Printer:
    awake: bool = False
    labels: int = 12
    text: str = ""
    printed: list[str] = field(default_factory=list)
    since_rest: int = 0

    def wake(self) -> None:
        self.awake = True

    def sleep(self) -> None:
        self.awake, self.since_rest = False, 0

    def new_roll(self) -> None:
        self.labels = 50

    def print_label(self) -> None:
        need(
            self.awake and self.labels and self.text,
            "it sleeps, or has no label or no text",
        )
        need(self.since_rest < 40, "the head is too hot")
        self.labels, self.since_rest = self.labels - 1, self.since_rest + 1
        self.printed.append(self.text)

    def set_text(self, value: str) -> None:
        self.text = value


_CLASS = """\
class Device:
    def __init__(self):
        self.awake, self.labels, self.text, self.since_rest = False, 12, "", 0
    def wake(self):
        self.awake = True
    def sleep(self):
        self.awake, self.since_rest = False, 0
    def new_roll(self):
        self.labels = 50
    def set_text(self, value):
        self.text = value
    def print_label(self):
        if self.since_rest == 40:
            self.sleep()
        if not self.awake:
            self.wake()
        if not self.labels:
            self.new_roll()
        self.labels, self.since_rest = self.labels - 1, self.since_rest + 1
"""

DEVICE = Device(
    Printer,
    described(
        "Label Printer",
        {
            "awake": flag("Whether it can print."),
            "labels": whole("How many are left on the roll.", 0, 50),
            "text": {
                "type": "string",
                "description": "What it prints.",
                "readOnly": False,
            },
        },
        {
            "wake": "Wakes it.",
            "sleep": "Sends it to sleep, which cools the head.",
            "new_roll": "Puts in a roll of 50.",
            "print_label": "Prints the text on one label.",
        },
    ),
    _CLASS,
    (
        DeviceTask(
            "Print a label that says Flour.",
            lambda d: d.printed == ["Flour"],
            "d.set_text('Flour'); d.print_label()",
        ),
        DeviceTask(
            "Print 20 labels that say Fragile, then let it sleep.",
            lambda d: d.printed == ["Fragile"] * 20 and not d.awake,
            "d.set_text('Fragile')\nfor _ in range(20): d.print_label()\nd.sleep()",
        ),
        DeviceTask(
            "Print 45 labels that say Sold.",
            lambda d: d.printed == ["Sold"] * 45,
            "d.set_text('Sold')\nfor _ in range(45): d.print_label()",
        ),
        DeviceTask(
            "Print the labels Box 1, Box 2 and so on, up to Box 70.",
            lambda d: d.printed == [f"Box {n}" for n in range(1, 71)],
            "for n in range(1, 71): d.set_text(f'Box {n}'); d.print_label()",
        ),
    ),
    hidden="The head overheats after 40 labels without a sleep.",
)
