"""The outcome table and the ablations of the code method, on the simulated devices."""

from collections.abc import Iterable, Mapping, Sequence
from typing import get_args

from planproof.domains.thing_description.thing import thing_of
from planproof.evaluation.suites import papers
from planproof.evaluation.suites.devices import DEVICES
from planproof.evaluation.suites.devices.device import Outcome
from planproof.evaluation.suites.suite import (
    Contender,
    SuiteCase,
    SuiteOptions,
    numbered,
    share,
)
from planproof.llm.papers.coding import VARIANTS, Programmer
from planproof.llm.papers.coding.confinement import Caps
from planproof.llm.papers.coding.programmer import Traced
from planproof.llm.papers.coding.tracing import trace_class
from planproof.methods.catalogue import METHODS
from planproof.report.study.tables import Cell, Row, Table
from planproof.verifier import InputError

_REFERENCE = "our solutions, no model"
_BASELINES = ("steps", "program", "program-loops")
_LONG = 100


class DeviceTasks:
    title = "Tasks on simulated devices"
    notes = (
        "A device's simulator judges each traced plan. The code method runs as"
        " published: one attempt, and no validator.",
        papers.DEVICES,
    )

    def __init__(self, wishes: SuiteOptions) -> None:
        wishes.refuse("trials", "robot", "cell", "data", "rounds")
        self._classes: dict[str, str] = {}

    def contenders(self, wishes: SuiteOptions) -> Sequence[Contender]:
        if (
            set(wishes.methods) - {"code"}
            or wishes.choice.get("proposer")
            or wishes.choice.get("checkers")
        ):
            fix = "choose among its forms with --variant"
            raise InputError.of(
                "bad-option",
                "a device has no PDDL, so this suite takes only the method 'code'",
                fix=fix,
            )
        if wishes.choice.get("given_class"):
            raise InputError.of(
                "bad-option",
                "each device has its own class",
                fix="use --variant given-class",
            )
        if wishes.model is None and not (wishes.methods or wishes.variants):
            return [Contender(_REFERENCE)]
        for variant in wishes.variants or ["class"]:
            METHODS["code"].check_options(
                "code",
                bool(wishes.model),
                False,
                False,
                True,
                variant,
                "-" * (variant == "given-class"),
            )
        return [
            Contender(variant, wishes.model)
            for variant in dict.fromkeys(wishes.variants or VARIANTS)
        ]

    def items(self) -> Sequence[SuiteCase]:
        return [
            SuiteCase(f"{device.name} {n + 1}", (d, n, task.instruction))
            for d, device in enumerate(DEVICES)
            for n, task in enumerate(device.tasks)
        ]

    def work(self, case: tuple[int, int, str], contender: Contender) -> Row:
        device = DEVICES[case[0]]
        task = device.tasks[case[1]]
        solution = trace_class(
            thing_of(device.description),
            device.correct_class,
            f"d = Device()\n{task.solution}",
            Caps(),
        )
        traced = Traced(tuple(solution), task.solution)
        if contender.model:
            given = device.correct_class if contender.label == "given-class" else None
            programmer = Programmer(
                contender.model,
                contender.label,
                given_class=given,
                classes=self._classes,
            )
            traced = programmer.trace(
                device.description, device.state, task.instruction
            )
        stop = traced.stopped
        outcome, why = (
            (stop.outcome, f"{stop.cause}: {stop}")
            if stop
            else device.judge(task, traced.calls)
        )
        return {
            "outcome": outcome,
            "success": outcome == "success",
            "hidden": bool(device.hidden),
            "long": len(solution) > _LONG,
            "task": task.instruction,
            "plan": numbered(traced.calls[:200]),
            "said": traced.code,
            "why": why,
        }

    def tables(self, rows: Mapping[str, Sequence[Row]]) -> Iterable[Table]:
        outcomes = get_args(Outcome)
        for title, labels in (
            (
                "Outcomes",
                [each for each in rows if each in (_REFERENCE, "class", *_BASELINES)],
            ),
            (
                "Ablations",
                [
                    each
                    for each in rows
                    if each not in (_REFERENCE, *_BASELINES)
                    and {*rows} - {"class", *_BASELINES}
                ],
            ),
        ):
            counts: list[Sequence[Cell]] = [
                (
                    each,
                    share(rows[each]),
                    *(share(rows[each], outcome=o).whole for o in outcomes[1:]),
                )
                for each in labels
            ]
            yield Table(title, ("variant", *outcomes), counts, plotted=["success"])
        hard = [
            (label, share(r, hidden=True), share(r, long=True))
            for label, r in rows.items()
        ]
        yield Table(
            "Success on the hard tasks",
            ("variant", "with hidden state", f"over {_LONG} steps"),
            hard,
        )
