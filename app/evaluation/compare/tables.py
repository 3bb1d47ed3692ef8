"""A comparison's counts as a report."""

from collections.abc import Iterator, Mapping
from typing import Any

from planproof.evaluation.compare.counts import (
    GROUPINGS,
    LENGTHS,
    CheckerCounts,
    ComparisonCounts,
)
from planproof.evaluation.compare.goal_trials import goal_tables
from planproof.report.study.statistics import f_score, mcnemar
from planproof.report.study.tables import Cell, Report, Table
from planproof.verifier.finding import counted

_ERRORS = ("false accepts", "false rejects")


def report_of(counts: ComparisonCounts, name: str) -> Report:
    plan_checkers = {}
    goal_critics = {}
    for label, record in counts.records.items():
        if record.goals:
            goal_critics[label] = record.goals
        else:
            plan_checkers[label] = record
    pairs = list(_pairs(counts))
    sources = ("expected", "validator", "unusable")
    figures = {
        "cases": counts.cases.total(),
        "truth": {source: counts.cases[source] for source in sources},
        "checkers": {label: each.to_json() for label, each in counts.records.items()},
        "pairs": pairs,
    }
    tables = [
        _errors(plan_checkers),
        _catching(plan_checkers),
        _where_and_why(plan_checkers),
        _paired_test(pairs),
        *_groups(counts),
        *goal_tables(goal_critics),
        _cost(counts),
    ]
    failed_calls = sum(record.sums["failed"] for record in counts.records.values())
    return Report(
        f"Plan checkers on {counted(counts.cases.total(), 'case')} of {name}",
        list(_notes(counts)),
        tables,
        figures,
        failed=failed_calls + counts.broken,
        listing="Disagreements",
        entries=counts.entries,
        entry_count=counts.entry_count,
    )


def _pairs(counts: ComparisonCounts) -> Iterator[dict[str, Any]]:
    for (first, second), rights in counts.pairs.items():
        if rights:
            yield {
                "first": first,
                "second": second,
                "cases": rights.total(),
                "only_first": rights[True, False],
                "only_second": rights[False, True],
                "p": mcnemar(rights[True, False], rights[False, True]),
            }


def _paired_test(pairs: list[dict[str, Any]]) -> Table:
    return Table(
        "Paired test",
        ("first", "second", "cases", "only the first is right", "only the second", "p"),
        [list(pair.values()) for pair in pairs],
        "McNemar's exact test, on the cases where both gave a verdict. It is"
        " not corrected for several pairs.",
    )


def _errors(records: Mapping[str, CheckerCounts]) -> Table:
    rows = []
    for label, record in records.items():
        errors = (record.all.false_accepts, record.all.false_rejects)
        rows.append((label, *errors, record.sums["unreadable"], record.sums["failed"]))
    return Table(
        "Errors",
        ("checker", *_ERRORS, "unreadable", "failed calls"),
        rows,
        "False accepts are of the invalid plans, and false rejects of the valid ones."
        " An unreadable reply or a failed call is neither.",
        _ERRORS,
    )


def _catching(records: Mapping[str, CheckerCounts]) -> Table:
    rows = []
    for label, record in records.items():
        if record.all.of:
            precision, recall = record.all.precision, record.all.recall
            rows.append((label, precision, recall, f_score(precision, recall)))
    columns = ("checker", "precision", "recall", "F")
    return Table("Catching invalid plans", columns, rows)


def _where_and_why(records: Mapping[str, CheckerCounts]) -> Table:
    rows: list[list[Cell]] = []
    for label, record in records.items():
        steps = record.steps
        precision, recall = steps["step_precision"], steps["step_recall"]
        if recall.whole:
            rows.append([label, *steps.values(), f_score(precision, recall)])
    return Table(
        "Where and why",
        ("checker", "right step", "right reason", "step precision", "step recall", "F"),
        rows,
        "The right step and reason are of the invalid plans that were rejected."
        " Precision is of all flagged steps, and recall is of the plans with a step at"
        " fault.",
    )


def _groups(counts: ComparisonCounts) -> Iterator[Table]:
    """A grouping that divides nothing is left out."""
    for grouping in GROUPINGS:
        rows = []
        for label, record in counts.records.items():
            if any(len(record.groups[part]) < 2 for part in grouping.split(" and ")):
                continue
            groups = record.groups[grouping]
            names = sorted(groups)
            if grouping == "length":
                names = [each for each in LENGTHS if each in groups]
            for name in names:
                group = groups[name]
                rows.append((label, name, group.false_accepts, group.false_rejects))
        columns = ("checker", grouping, *_ERRORS)
        yield Table(f"By {grouping}", columns, rows, plotted=_ERRORS)


def _cost(counts: ComparisonCounts) -> Table:
    rows = []
    for label, record in counts.records.items():
        timed = record.sums["timed"]
        if not timed:
            continue
        row: list[Cell] = [label]
        for key in ("seconds", "calls", "prompt_tokens", "completion_tokens"):
            row.append(record.sums[key] / timed or None)
        rows.append(row)
    columns = ("checker", "seconds", "calls", "tokens in", "tokens out")
    note = "Wall time, which requests that run at once make longer."
    return Table("Cost of a case", columns, rows, note)


def _notes(counts: ComparisonCounts) -> Iterator[str]:
    cases = counts.cases
    if cases["expected"]:
        labelled = counted(cases["expected"], "case")
        yield f"The truth of {labelled} is their own `expected`."
    if counts.generated:
        yield (
            f"Of those, {counts.generated} were generated: their truth is the"
            " validator's verdict on the true goal, so it can be wrong only where the"
            " PDDL goal departs from the instruction (wrong-goal). A generated"
            " instruction is worded as the goal is read back, which makes those cases"
            " easier for a goal critic than people's instructions would."
        )
    if cases["validator"]:
        yield (
            f"The truth of {counted(cases['validator'], 'case')} without `expected` is"
            " the validator's verdict. There `symbolic` gets no score, and `hybrid`,"
            " which has its veto, cannot accept falsely."
        )
    if cases["unusable"]:
        yield (
            f"{counted(cases['unusable'], 'case')} had no truth, and no part in the"
            f" figures. The first is {counts.first_unusable}"
        )
    for label, record in counts.records.items():
        if record.sums["skipped"]:
            skipped = counted(record.sums["skipped"], "case")
            yield (
                f"`{label}` could not be put to {skipped}."
                f" For the first, {record.why_skipped}."
            )
        models = list(record.groups["model"])
        if len(models) == 1 and "@" not in label:
            yield f"`{label}` is {models[0]}."
    if counts.first_failure:
        yield (
            "The same command tries failed calls again, once their cause is mended."
            f" The first: {counts.first_failure}"
        )
