"""A comparison's counts as a report."""

from collections.abc import Iterator

from planproof.evaluation.compare.counts import GROUPINGS, LENGTHS, ComparisonCounts
from planproof.evaluation.compare.goal_trials import goal_tables
from planproof.report.study.statistics import f_score, mcnemar
from planproof.report.study.tables import Cell, Report, Table
from planproof.verifier.finding import counted

_ERRORS = ("false accepts", "false rejects")


def report_of(tally: ComparisonCounts, name: str) -> Report:
    pairs = [
        {
            "first": a,
            "second": b,
            "cases": n.total(),
            "only_first": n[True, False],
            "only_second": n[False, True],
        }
        | {"p": mcnemar(n[True, False], n[False, True])}
        for (a, b), n in tally.pairs.items()
        if n
    ]
    paired = Table(
        "Paired test",
        ("first", "second", "cases", "only the first is right", "only the second", "p"),
        [list(pair.values()) for pair in pairs],  # type: ignore[arg-type]
        "McNemar's exact test, on the cases where both gave a verdict. It is"
        " not corrected for several pairs.",
    )
    figures = {
        "cases": tally.cases.total(),
        "truth": {
            key: tally.cases[key] for key in ("expected", "validator", "unusable")
        },
        "checkers": {
            label: record.to_json() for label, record in tally.records.items()
        },
        "pairs": pairs,
    }
    goal_critics = {
        label: record.goals for label, record in tally.records.items() if record.goals
    }
    return Report(
        f"Plan checkers on {counted(tally.cases.total(), 'case')} of {name}",
        list(_notes(tally)),
        [
            *_verdicts(tally),
            paired,
            *_groups(tally),
            *goal_tables(goal_critics),
            _cost(tally),
        ],
        figures,
        sum(record.sums["failed"] for record in tally.records.values()) + tally.broken,
        "Disagreements",
        tally.entries,
        tally.entry_count,
    )


def _verdicts(tally: ComparisonCounts) -> Iterator[Table]:
    records = [
        (label, record) for label, record in tally.records.items() if not record.goals
    ]
    yield Table(
        "Errors",
        ("checker", *_ERRORS, "unreadable", "failed calls"),
        [
            (
                label,
                r.all.false_accepts,
                r.all.false_rejects,
                r.sums["unreadable"],
                r.sums["failed"],
            )
            for label, r in records
        ],
        "False accepts are of the invalid plans, and false rejects of the valid ones."
        " An unreadable reply or a failed call is neither.",
        _ERRORS,
    )
    yield Table(
        "Catching invalid plans",
        ("checker", "precision", "recall", "F"),
        [
            (
                label,
                r.all.precision,
                r.all.recall,
                f_score(r.all.precision, r.all.recall),
            )
            for label, r in records
            if r.all.of
        ],
    )
    steps = {label: [*record.steps.values()] for label, record in records}
    yield Table(
        "Where and why",
        ("checker", "right step", "right reason", "step precision", "step recall", "F"),
        [
            (label, *shares, f_score(*shares[2:]))
            for label, shares in steps.items()
            if shares[3].whole
        ],
        "The right step and reason are of the invalid plans that were rejected. Precision is of all flagged"
        " steps, and recall is of the plans with a step at fault.",
    )


def _groups(tally: ComparisonCounts) -> Iterator[Table]:
    """A grouping that divides nothing is left out."""
    for grouping in GROUPINGS:
        rows: list[tuple[Cell, ...]] = []
        for label, record in tally.records.items():
            groups = record.groups[grouping]
            values = (
                [each for each in LENGTHS if each in groups]
                if grouping == "length"
                else sorted(groups)
            )
            if all(len(record.groups[part]) > 1 for part in grouping.split(" and ")):
                rows += [
                    (
                        label,
                        value,
                        groups[value].false_accepts,
                        groups[value].false_rejects,
                    )
                    for value in values
                ]
        yield Table(
            f"By {grouping}", ("checker", grouping, *_ERRORS), rows, plotted=_ERRORS
        )


def _cost(tally: ComparisonCounts) -> Table:
    keys = ("seconds", "calls", "prompt_tokens", "completion_tokens")
    rows = [
        (
            label,
            *(r.sums[key] / r.sums["timed"] if r.sums[key] else None for key in keys),
        )
        for label, r in tally.records.items()
        if r.sums["timed"]
    ]
    note = "Wall time, which requests that run at once make longer."
    return Table(
        "Cost of a case",
        ("checker", "seconds", "calls", "tokens in", "tokens out"),
        rows,
        note,
    )


def _notes(tally: ComparisonCounts) -> Iterator[str]:
    cases = tally.cases
    if cases["expected"]:
        yield f"The truth of {counted(cases['expected'], 'case')} is their own `expected`."
    if tally.generated:
        yield (
            f"Of those, {tally.generated} were generated: their truth is the validator's"
            f" verdict on the true goal, so it"
            " can be wrong only where the PDDL goal departs from the instruction (wrong-goal)."
            " A generated instruction is worded as the goal is read back, which makes those cases"
            " easier for a goal critic than people's instructions would."
        )
    if cases["validator"]:
        yield (
            f"The truth of {counted(cases['validator'], 'case')} without `expected` is"
            f" the validator's verdict. There"
            " `symbolic` gets no score, and `hybrid`, which has its veto, cannot accept falsely."
        )
    if cases["unusable"]:
        yield (
            f"{counted(cases['unusable'], 'case')} had no truth, and no part in the figures."
            f" The first is {tally.first_unusable}"
        )
    for label, record in tally.records.items():
        if record.sums["skipped"]:
            yield (
                f"`{label}` could not be put to"
                f" {counted(record.sums['skipped'], 'case')}. For the first, {record.why_skipped}."
            )
        if len(models := record.groups["model"]) == 1 and "@" not in label:
            yield f"`{label}` is {next(iter(models))}."
    if tally.first_failure:
        yield (
            f"The same command tries failed calls again, once their cause is mended."
            f" The first: {tally.first_failure}"
        )
