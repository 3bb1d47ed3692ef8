import os
import subprocess

import pytest

from planproof.domains.thing_description.thing import thing_of
from planproof.evaluation.suites.devices import DEVICES
from planproof.llm.papers.coding import Programmer
from planproof.llm.papers.coding.confinement import Caps, Stopped
from planproof.llm.papers.coding.tracing import trace_class

ESPRESSO = next(device for device in DEVICES if device.name == "espresso-machine")
THING = thing_of(ESPRESSO.description)


def traced(program, device=ESPRESSO, definition=None, **caps):
    thing = thing_of(device.description)
    return trace_class(thing, definition or device.correct_class, f"d = Device()\n{program}", Caps(**caps))


def test_every_task_has_a_solution_and_is_not_done_by_doing_nothing():
    lengths = []
    for device in DEVICES:
        for task in device.tasks:
            calls = traced(task.solution, device)
            assert device.judge(task, calls) == ("success", ""), task
            assert device.judge(task, [])[0] == device.judge(task, calls[1:])[0] == "failure", task
            lengths.append(len(calls))
    assert (len(DEVICES), len(lengths)) == (10, 40)
    assert sum(length > 100 for length in lengths) >= 7
    assert sum(bool(device.hidden) for device in DEVICES) == 4


def test_prerequisites_come_first_and_a_call_that_raised_is_no_step():
    definition = """
class Base:
    def power(self): pass
class Device(Base):
    def reFill(self): raise ValueError("no tap")
    def brew(self, cup="double"):
        self.power()
        try:
            self.reFill()
        except ValueError:
            pass
"""
    assert [*map(str, traced("d.brew()\nd.brew({'size': 'single'})", definition=definition))] == [
        *("power()", "brew(size='double')"),
        *("power()", "brew(size='single')"),
    ]


@pytest.mark.parametrize(
    ("program", "outcome", "cause"),
    [
        ("while True: pass", "time-out", "time"),
        ("while True:\n try:\n  while True: pass\n except BaseException: pass", "time-out", "time"),
        ("while True: print('x' * 1000)", "time-out", "time"),
        ("while True: d.power()", "time-out", "steps"),
        ("x = 'x' * 10**10", "error", "memory"),
        ("x = []\nwhile True: x.append('x' * 10**6 + str(len(x)))", "error", "memory"),
        ("import os", "error", "forbidden"),
        ("from pathlib import Path\nPath('left').write_text('x')", "error", "forbidden"),
        ("__import__('socket')", "error", "forbidden"),
        ("open('left', 'w').write('x')", "error", "forbidden"),
        ("exec('import os')", "error", "forbidden"),
        ("def open(): pass\ndel open\nopen('left', 'w')", "error", None),
        ("().__class__.__base__.__subclasses__()", "error", "exception"),
        ("def f(): f()\nf()", "error", "exception"),
        ("d.grind()", "error", "exception"),
        ("d.brew(", "error", "syntax"),
        ("x = " + "(" * 5000 + ")" * 5000, "error", "syntax"),
    ],
)
def test_bad_code_ends_in_a_named_outcome_and_leaves_nothing(tmp_path, monkeypatch, program, outcome, cause):
    def children():
        listing = subprocess.run(
            ["ps", "-A", "-o", "ppid=,stat=,comm="], capture_output=True, text=True, check=True
        )
        return [
            row
            for row in map(str.split, listing.stdout.splitlines())
            if int(row[0]) == os.getpid() and "monty" in row[2]
        ]

    monkeypatch.chdir(tmp_path)
    with pytest.raises(Stopped) as stop:
        traced(program, seconds=0.3 if cause == "time" else 20, bytes=32 << 20, steps=200)
    assert (stop.value.outcome, stop.value.cause) == (outcome, cause or stop.value.cause)
    assert (list(tmp_path.iterdir()), children()) == ([], [])


GENERIC = (
    "class D:\n    def action1(self): pass\n    def action3(self, size):"
    " self.action1()\nD().action3('double')"
)
REPLIES = {
    "class": {
        "class_writer": f"Sure!\n```python\n{ESPRESSO.correct_class}\nDevice().refill()\n```",
        "programmer": "Device().brew('single')",
    },
    "steps": {"step_lister": {"steps": ["power", "brew(size='single')"]}},
    "program": {"programmer": "from actions import power, brew\npower()\nbrew('single')"},
    "program-loops": {
        "programmer": "```\ndef task():\n    power()\n    for _ in [1]: brew(size='single')\n```"
    },
    "no-descriptions": {"class_writer": ESPRESSO.correct_class, "programmer": "Device().brew('single')"},
    "generic-names": {"class_writer": GENERIC, "programmer": "D().action3('single')"},
    "both": {"class_writer": GENERIC, "programmer": "D().action3('single')"},
    "given-class": {"programmer": "Device().brew('single')"},
}


@pytest.mark.parametrize("variant", REPLIES)
def test_each_variant_shows_what_it_should_and_gives_the_plan(scripted, variant):
    model = scripted(**REPLIES[variant])
    programmer = Programmer(
        model, variant, given_class=ESPRESSO.correct_class if variant == "given-class" else None
    )
    for _ in range(2):
        result = programmer.trace(ESPRESSO.description, ESPRESSO.state, "One espresso")
        assert [*map(str, result.calls)] == ["power()", "brew(size='single')"], result.stopped
    assert len(model.backend.prompts("class_writer")) <= 1
    first = model.backend.requests[0][1]
    assert ("Fills the tank" in first) == (variant not in ("no-descriptions", "both", "given-class"))
    assert ("refill" in first) == (variant not in ("generic-names", "both"))
    assert ("no loops" in first) == (variant == "program")


def test_a_device_tells_an_error_from_a_failure():
    task = ESPRESSO.tasks[3]
    careless = "class Device:\n    def power(self): pass\n    def brew(self, size): pass"
    many = traced("d.power()\nfor _ in range(120): d.brew('single')", definition=careless)
    assert ESPRESSO.judge(task, many) == (
        "failure",
        "step 10, brew(size='single'), is refused: there is too little water",
    )
    assert ESPRESSO.judge(task, traced("d.brew(['huge'])", definition=careless))[0] == "error"


@pytest.mark.parametrize(
    "program",
    [
        "```python\nDevice().brew('single')\n```\nIt prints:\n```\nyour coffee is ready\n```",
        "1. Run this:\n   ```\n   d = Device()\n   d.brew('single')\n   ```",
        "def main():\n    Device().brew('single')",
        "Device().brew('single')\n```",
        "d = Device()\nd.brew('single')\n```\nThis makes one coffee.",
    ],
)
def test_code_is_found_as_models_write_it(scripted, program):
    definition = (
        "class Device:\n    def brew(self, input): check(input)\n\ndef"
        " check(size): pass\nDevice().brew('double')"
    )
    result = Programmer(scripted(class_writer=definition, programmer=program)).trace(
        ESPRESSO.description, "", ""
    )
    assert [*map(str, result.calls)] == ["brew(size='single')"], result.stopped
