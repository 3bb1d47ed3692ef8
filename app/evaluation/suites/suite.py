"""What a suite is: cases, a way to put one to a contender, and tables of the results."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from planproof.llm.model import Model
from planproof.methods.method import Method, build_method
from planproof.report.study.statistics import Share
from planproof.report.study.tables import Row, Table
from planproof.user.consent import Confirm, confirm
from planproof.verifier import InputError, Revision


@dataclass(frozen=True)
class Contender:
    """A method as it is asked for. It is built anew for each case, so that cases can run side by side."""

    label: str
    model: Model | None = None
    critic: Model | None = None
    choice: Mapping[str, Any] = field(default_factory=dict)
    """The other arguments of `build_method`."""

    def twin(self) -> "Contender":
        model, critic = (each and each.twin() for each in (self.model, self.critic))
        return Contender(self.label, model, critic, self.choice)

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

    def contenders(self, usual: str | None, **fixed: Any) -> list[Contender]:
        """`usual` is the suite's method where there is a model and none is named."""
        found = []
        names: list[str | None] = [*self.methods] or [usual if self.model else None]
        for name in names:
            variants: Sequence[str | None] = (
                self.variants if name == "code" or len(names) == 1 else ()
            )
            for variant in variants or [None]:
                choice = {**self.choice, "name": name, "variant": variant, **fixed}
                # So that ours can stand beside the baselines as they were published.
                choice |= (
                    {"validator": True}
                    if name in ("hybrid", "symbolic") and len(self.methods) > 1
                    else {}
                )
                label = Contender("", self.model, self.critic, choice).method().label
                found.append(
                    Contender(
                        label if self.model else f"{label}, no model",
                        self.model,
                        self.critic,
                        choice,
                    )
                )
        return found

    def need_data(self, what: str) -> str:
        if self.data is None:
            raise InputError.of(
                "usage",
                f"this suite needs {what}",
                fix="add --data; docs/bench.md says where to get it",
            )
        return self.data

    def refuse(self, *names: str) -> None:
        for name in names:
            if getattr(self, name) not in (None, (), []):
                raise InputError.of(
                    "bad-option",
                    f"this suite has no use for --{name.replace('variants', 'variant')}",
                )


class SuiteCase(NamedTuple):
    id: str
    case: Any
    """Its `repr` must say all that bears on its result."""
    is_sampled: bool = True


class Suite(Protocol):
    """It is made from `SuiteOptions`, and must pickle."""

    @property
    def title(self) -> str: ...

    @property
    def notes(self) -> Sequence[str]: ...

    def contenders(self, wishes: SuiteOptions) -> Sequence[Contender]: ...

    def items(self) -> Sequence[SuiteCase]: ...

    def work(self, case: Any, contender: Contender) -> Row:
        """The row has `success`.

        Its `outcome`, `task`, `plan`, `why` and `said` show a failure in the report.
        """

    def tables(self, rows: Mapping[str, Sequence[Row]]) -> Iterable[Table]:
        """`rows` is by contender."""


def share(
    rows: Iterable[Row], key: str | Callable[[Row], object] = "success", **where: object
) -> Share:
    chosen = [
        row
        for row in rows
        if all(row.get(name) == value for name, value in where.items())
    ]
    return Share(
        sum(bool(row[key] if isinstance(key, str) else key(row)) for row in chosen),
        len(chosen),
    )


def last_words(revision: Revision[Any]) -> Row:
    """The last proposal's plan and reply, and the reason for an abstention."""
    last = revision.rounds[-1].proposal if revision.rounds else None
    refusal = revision.abstention
    reasons = (
        [refusal.reason, *(each.message for each in refusal.findings[:5])]
        if refusal
        else []
    )
    return {
        "plan": numbered(last.steps if last else ()),
        "said": (last and last.reply) or "",
        "why": "\n".join(reasons),
    }


def numbered(steps: Iterable[object]) -> str:
    return "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
