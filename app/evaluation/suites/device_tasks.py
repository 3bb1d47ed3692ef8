"""The outcome table and the ablations of the code method, on the simulated devices."""

from collections.abc import Iterable, Mapping, Sequence
from typing import get_args

from planproof.domains.thing_description.thing import thing_of
from planproof.evaluation.suites import papers
from planproof.evaluation.suites.devices import DEVICES
from planproof.evaluation.suites.devices.device import Outcome
from planproof.evaluation.suites.suite import (
    MethodSpec,
    Suite,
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


class DeviceTasks(Suite):
    title = "Tasks on simulated devices"
    notes = (
        "A device's simulator judges each traced plan. The code method runs as"
        " published: one attempt, and no validator.",
        papers.DEVICES,
    )

    def __init__(self, options: SuiteOptions) -> None:
        options.refuse("trials", "robot", "cell", "data", "rounds")
        self._classes: dict[str, str] = {}

    def method_specs(self, options: SuiteOptions) -> Sequence[MethodSpec]:
        if (
            set(options.methods) - {"code"}
            or options.choice.get("proposer")
            or options.choice.get("checkers")
        ):
            fix = "choose among its forms with --variant"
            raise InputError.of(
                "bad-option",
                "a device has no PDDL, so this suite takes only the method 'code'",
                fix=fix,
            )
        if options.choice.get("given_class"):
            raise InputError.of(
                "bad-option",
                "each device has its own class",
                fix="use --variant given-class",
            )
        if options.model is None and not (options.methods or options.variants):
            return [MethodSpec(_REFERENCE)]
        for variant in options.variants or ["class"]:
            # Any text will do here, since each device brings its own class.
            given_class = "-" if variant == "given-class" else ""
            METHODS["code"].check_options(
                "code", bool(options.model), False, False, True, variant, given_class
            )
        return [
            MethodSpec(variant, options.model)
            for variant in dict.fromkeys(options.variants or VARIANTS)
        ]

    def items(self) -> Sequence[SuiteCase]:
        items = []
        for device_index, device in enumerate(DEVICES):
            for task_index, task in enumerate(device.tasks):
                case = (device_index, task_index, task.instruction)
                items.append(SuiteCase(f"{device.name} {task_index + 1}", case))
        return items

    def work(self, case: tuple[int, int, str], spec: MethodSpec) -> Row:
        device_index, task_index, _ = case
        device = DEVICES[device_index]
        task = device.tasks[task_index]
        solution = trace_class(
            thing_of(device.description),
            device.correct_class,
            f"d = Device()\n{task.solution}",
            Caps(),
        )
        traced = Traced(tuple(solution), task.solution)
        if spec.model:
            given = device.correct_class if spec.label == "given-class" else None
            programmer = Programmer(
                spec.model,
                spec.label,
                given_class=given,
                classes=self._classes,
            )
            traced = programmer.trace(
                device.description, device.state, task.instruction
            )
        outcome: str
        if stop := traced.stopped:
            outcome, why = stop.outcome, f"{stop.cause}: {stop}"
        else:
            outcome, why = device.judge(task, traced.calls)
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
        main = [each for each in rows if each in (_REFERENCE, "class", *_BASELINES)]
        yield _outcomes("Outcomes", main, rows)
        ablations = []
        if set(rows) - {"class", *_BASELINES}:
            ablations = [each for each in rows if each not in (_REFERENCE, *_BASELINES)]
        yield _outcomes("Ablations", ablations, rows)
        hard = [
            (label, share(own, hidden=True), share(own, long=True))
            for label, own in rows.items()
        ]
        columns = ("variant", "with hidden state", f"over {_LONG} steps")
        yield Table("Success on the hard tasks", columns, hard)


def _outcomes(
    title: str, labels: Sequence[str], rows: Mapping[str, Sequence[Row]]
) -> Table:
    outcomes = get_args(Outcome)
    lines = []
    for label in labels:
        line: list[Cell] = [label, share(rows[label])]
        for outcome in outcomes[1:]:
            line.append(share(rows[label], outcome=outcome).whole)
        lines.append(line)
    return Table(title, ("variant", *outcomes), lines, plotted=["success"])
