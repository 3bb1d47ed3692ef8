"""What a suite is: cases, a way to put one to a method, and tables of the results."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, NamedTuple

from planproof.llm.model import Model
from planproof.methods.method import Method, build_method
from planproof.report.study.statistics import Share
from planproof.report.study.tables import Row, Table
from planproof.user.consent import Confirm, confirm
from planproof.verifier import InputError, Revision


@dataclass(frozen=True)
class MethodSpec:
    """A method as it is asked for.

    It is built anew for each case, so that cases can run side by side.
    """

    label: str
    model: Model | None = None
    critic: Model | None = None
    choice: Mapping[str, Any] = field(default_factory=dict)
    """The other arguments of `build_method`."""

    def twin(self) -> "MethodSpec":
        model = self.model and self.model.twin()
        critic = self.critic and self.critic.twin()
        return MethodSpec(self.label, model, critic, self.choice)

    def method(self) -> Method:
        return build_method(model=self.model, critic=self.critic, **self.choice)


@dataclass(frozen=True)
class SuiteOptions:
    """The options of `run_bench` that a suite reads."""

    methods: Sequence[str] = ()
    variants: Sequence[str] = ()
    model: Model | None = None
    critic: Model | None = None
    choice: Mapping[str, Any] = field(default_factory=dict)
    rounds: int | None = None
    data: str | None = None
    seed: int = 0
    trials: int | None = None
    robot: str | None = None
    cell: str | None = None
    ask: Confirm = confirm
    libero_suite: str | None = None
    python: str | None = None
    starts: str | None = None
    tasks: str | None = None
    domain: str | None = None
    detector: str | None = None

    def method_specs(self, usual: str | None, **fixed: Any) -> list[MethodSpec]:
        """`usual` is the suite's method where there is a model and none is named."""
        names: Sequence[str | None] = self.methods
        if not names:
            names = [usual if self.model else None]
        specs = []
        for name in names:
            variants: Sequence[str | None] = [None]
            if self.variants and (name == "code" or len(names) == 1):
                variants = self.variants
            for variant in variants:
                choice = {**self.choice, "name": name, "variant": variant, **fixed}
                # So that ours can stand beside the baselines as they were published.
                if name in ("hybrid", "symbolic") and len(self.methods) > 1:
                    choice["validator"] = True
                specs.append(self._labelled(choice))
        return specs

    def _labelled(self, choice: Mapping[str, Any]) -> MethodSpec:
        label = build_method(model=self.model, critic=self.critic, **choice).label
        if not self.model:
            label += ", no model"
        return MethodSpec(label, self.model, self.critic, choice)

    def need_data(self, what: str) -> str:
        if self.data is None:
            raise InputError.of(
                "usage",
                f"this suite needs {what}",
                fix="add --data; docs/compare/bench.md says where to get it",
            )
        return self.data

    def refuse(self, *names: str) -> None:
        for name in names:
            if getattr(self, name) not in (None, (), []):
                option = name.replace("variants", "variant").removeprefix("libero_")
                message = f"this suite has no use for --{option}"
                raise InputError.of("bad-option", message)


class SuiteCase(NamedTuple):
    id: str
    case: Any
    """Its `repr` must say all that bears on its result."""
    is_sampled: bool = True


class Suite(ABC):
    """It is made from `SuiteOptions`, and must pickle."""

    title: str
    notes: Sequence[str] = ()

    @abstractmethod
    def method_specs(self, options: SuiteOptions) -> Sequence[MethodSpec]: ...

    @abstractmethod
    def items(self) -> Sequence[SuiteCase]: ...

    @abstractmethod
    def work(self, case: Any, spec: MethodSpec) -> Row:
        """The row has `success`.

        Its `outcome`, `task`, `plan`, `why` and `said` show a failure in the report.
        Its `files`, by their paths, go into the study's folder, and `report` names one.
        """

    @abstractmethod
    def tables(self, rows: Mapping[str, Sequence[Row]]) -> Iterable[Table]:
        """`rows` is by method."""

    def figures(self, rows: Sequence[Row]) -> dict[str, Any]:
        """What it adds to the JSON."""
        return {}


def share(
    rows: Iterable[Row], key: str | Callable[[Row], object] = "success", **where: object
) -> Share:
    """Of the rows that have the values in `where`, those of which `key` is true."""
    is_true = itemgetter(key) if isinstance(key, str) else key
    part = whole = 0
    for row in rows:
        if all(row.get(name) == value for name, value in where.items()):
            whole += 1
            if is_true(row):
                part += 1
    return Share(part, whole)


def last_words(revision: Revision[Any]) -> Row:
    """The last proposal's plan and reply, and the reason for an abstention."""
    row = {"plan": "", "said": "", "why": ""}
    if revision.rounds:
        last = revision.rounds[-1].proposal
        row["plan"] = numbered(last.steps)
        row["said"] = last.reply or ""
    if refusal := revision.abstention:
        messages = [each.message for each in refusal.findings[:5]]
        row["why"] = "\n".join([refusal.reason, *messages])
    return row


def numbered(steps: Iterable[object]) -> str:
    return "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
