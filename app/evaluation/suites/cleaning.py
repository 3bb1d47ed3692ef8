"""Recall, precision and rounds to settle, on plans with planted errors."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from random import Random
from typing import NamedTuple

from planproof.cleaning.cleaner import ROUNDS, Cleaner
from planproof.cleaning.demonstrations import Demonstration, DemonstrationLine
from planproof.cleaning.files import check_method
from planproof.cleaning.proof import Proof
from planproof.domains.loader import pack_in
from planproof.evaluation.cases.generating import instruction_for, planted
from planproof.evaluation.cases.sources import sources
from planproof.evaluation.compare.truth import NEEDLESS
from planproof.evaluation.suites import papers
from planproof.evaluation.suites.suite import (
    Contender,
    SuiteCase,
    SuiteOptions,
    numbered,
    share,
)
from planproof.report.study.statistics import Share, f_score
from planproof.report.study.tables import Row, Table
from planproof.verifier import InputError, read_problem, write_problem
from planproof.verifier.validation.inputs import Document

_PLANS, _KINDS = 100, (*NEEDLESS, "missing")


class Spoilt(NamedTuple):
    domain: Document
    problem: str
    mistake: str
    steps: tuple[str, ...]
    true: tuple[str, ...]


class Cleaning:
    title = "Cleaning plans with planted errors"

    def __init__(self, wishes: SuiteOptions) -> None:
        wishes.refuse("trials", "robot", "cell", "variants")
        self._data, self._seed, self._rounds = (
            wishes.data or "household",
            wishes.seed,
            wishes.rounds or ROUNDS,
        )
        self.notes = (
            f"Each plan is from '{self._data}', and has one planted error. An edit is"
            f" right if it undoes that error.",
            "A method's last rewrite is scored, settled or not. With the validator"
            " it is shown the domain and the"
            " state; without, only the task and the steps.",
            "The plans were trimmed, and are judged, by the logic that `symbolic` uses,"
            " so it is a ceiling and no rival.",
        )

    def contenders(self, wishes: SuiteOptions) -> Sequence[Contender]:
        if wishes.choice.get("proposer") or wishes.choice.get("checkers"):
            raise InputError.of(
                "bad-option",
                "this suite takes the methods of `clean`, and no proposer or checker",
            )
        found = []
        for name in wishes.methods or [
            *["judge"] * bool(wishes.model),
            "rules",
            "symbolic",
        ]:
            check_method(name, name == "judge" and wishes.model is not None)
            validator = {"rules": False, "symbolic": True}.get(
                name, wishes.choice.get("validator", True)
            )
            models = (wishes.model, wishes.critic) if name == "judge" else (None, None)
            label = (
                f"{name}, no validator" if name == "judge" and not validator else name
            )
            found.append(
                Contender(label, *models, {"name": name, "validator": validator})
            )
        return found

    def items(self) -> Sequence[SuiteCase]:
        random, items = Random(self._seed), list[SuiteCase]()
        for source, kind, made in islice(
            planted(sources(self._data, (), _PLANS, random), _KINDS, random), _PLANS
        ):
            steps, true = (
                tuple(map(str, each)) for each in (made.steps, source.sound.steps)
            )
            items.append(
                SuiteCase(
                    f"{len(items) + 1:03}-{kind}",
                    Spoilt(
                        source.file,
                        write_problem(source.sound.problem),
                        kind,
                        steps,
                        true,
                    ),
                )
            )
        return items

    def work(self, case: Spoilt, contender: Contender) -> Row:
        pack = pack_in(case.domain)
        proof = Proof(pack, problem := read_problem(case.problem, pack.domain))
        lines = tuple(
            DemonstrationLine(step, number) for number, step in enumerate(case.steps, 1)
        )
        demonstration = Demonstration("", instruction_for(pack, problem.goal), lines)
        name, shown = (
            contender.choice["name"],
            proof if contender.choice["validator"] else None,
        )
        result = Cleaner(
            demonstration,
            name,
            shown,
            contender.model,
            contender.critic,
            keep_recoveries=False,
        ).clean(self._rounds)
        draft = [line.text for line in result.draft]
        needed, made = (_edits(case.steps, target) for target in (case.true, draft))
        is_valid = proof.check(result.draft).answer == "pass"
        return {
            "mistake": case.mistake,
            "outcome": result.outcome,
            "rounds": len(result.rounds),
            "needed": needed.total(),
            "made": made.total(),
            "hits": (needed & made).total(),
            "success": is_valid and len(draft) <= len(case.true),
            "task": f"{demonstration.instruction}\n{numbered(case.steps)}",
            "plan": numbered(draft),
            "why": f"Before the error, the plan was:\n{numbered(case.true)}",
            "said": "\n".join(
                f"round {each.number}: {f.message}"
                for each in result.rounds
                for f in each.findings
            ),
        }

    def tables(self, rows: Mapping[str, Sequence[Row]]) -> Iterable[Table]:
        def edits(some: Iterable[Row]) -> tuple[Share, Share]:
            hits, needed, made = map(
                sum,
                zip(
                    (0, 0, 0),
                    *((r["hits"], r["needed"], r["made"]) for r in some),
                    strict=True,
                ),
            )
            return Share(hits, needed), Share(hits, made)

        yield Table(
            "Edits",
            ("method", "recall", "precision", "F", "mended", "unreadable"),
            [
                (
                    label,
                    *edits(r),
                    f_score(*edits(r)[::-1]),
                    share(r),
                    share(r, lambda row: row["outcome"] == "unjudged").part,
                )
                for label, r in rows.items()
            ],
            "A plan is mended if it is valid, and no longer than before the error.",
            ("recall", "precision", "mended"),
        )
        yield Table(
            "By error",
            ("method", "error", "recall", "precision"),
            [
                (label, kind, *edits(row for row in r if row["mistake"] == kind))
                for label, r in rows.items()
                for kind in _KINDS
            ],
            plotted=("recall", "precision"),
        )
        bounds = range(1, self._rounds + 1)
        settled = {
            label: [
                row["rounds"]
                for row in r
                if row["outcome"] in ("clean", "cleaned", "incomplete")
            ]
            for label, r in rows.items()
        }
        yield Table(
            "Settled within so many rounds",
            ("method", *map(str, bounds)),
            [
                (
                    label,
                    *(
                        Share(sum(n <= k for n in taken), len(rows[label]))
                        for k in bounds
                    ),
                )
                for label, taken in settled.items()
            ],
            "The last round is the one that finds nothing more, rightly or not.",
        )
        yield papers.CLEANING


def _edits(old: Sequence[str], new: Sequence[str]) -> Counter[tuple[str, str]]:
    """Without their places, so that either copy of a repeated step may go."""
    before, after = Counter(old), Counter(new)
    return Counter(
        [
            *(("-", step) for step in (before - after).elements()),
            *(("+", step) for step in (after - before).elements()),
        ]
    )
