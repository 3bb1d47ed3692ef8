"""Steps laid out as the rows of a Markdown table, or as a YAML list of fields."""

import re
from collections.abc import Sequence

from planproof.verifier.plans.fields import with_other_fields
from planproof.verifier.plans.json_steps import has_known_step, is_known, read_record
from planproof.verifier.plans.lines import Line
from planproof.verifier.plans.loose_json import Value
from planproof.verifier.plans.vocabulary import PlanVocabulary

_FIELD = re.compile(r"(-\s++)?([\w?-]++):(?:\s++(.*)|$)")


def read_table(rows: Sequence[tuple[int, str]], words: PlanVocabulary) -> list[Line]:
    """No lines if the table is about something else."""
    header = []
    if len(rows) > 1 and not rows[1][1].strip("|-:+= \t"):
        header = _cells(rows[0][1])
        rows = rows[2:]
    if len(set(header)) < len(header):
        header = []
    lines = [_read_row(number, _cells(row), header, words) for number, row in rows]
    if not has_known_step(lines, words):
        return []
    return lines


def _cells(row: str) -> list[str]:
    return [cell.strip(" \t`*") for cell in row.strip("|").split("|")]


def _read_row(
    number: int, cells: Sequence[str], header: Sequence[str], words: PlanVocabulary
) -> Line:
    values = [Value(number, cell) for cell in cells]
    if len(cells) <= len(header):
        record = Value(number, dict(zip(header, values, strict=False)))
        line = read_record(record, words)
        if is_known(line, words) or not words.names_action(" ".join(cells)):
            return line
    # The columns' names are no help: the step is a cell by itself, or else all but the
    # row's number.
    read = [read_record(value, words) for value in values]
    found = [line for line in read if is_known(line, words) and line.steps[0].args]
    others = {}
    if len(found) == 1:
        for at, value in enumerate(values):
            if read[at] is not found[0]:
                others[_column_name(at, header)] = value
        return with_other_fields(found[0], others, words)
    if cells[0].rstrip(".").isdecimal():
        others["n"] = values[0]
        cells = cells[1:]
    line = read_record(Value(number, " ".join(cells)), words)
    return with_other_fields(line, others, words)


def _column_name(at: int, header: Sequence[str]) -> str:
    if at < len(header):
        return header[at]
    if at == 0:
        return ""  # The key under which a step's number is looked for.
    return f"column {at + 1}"


def read_fields(
    rows: Sequence[tuple[int, str]], start: int, words: PlanVocabulary
) -> tuple[Line, int] | None:
    """The step in `- action: a` and the `args: [b, c]` below it, and the next row."""
    first = _FIELD.fullmatch(rows[start][1])
    if (
        not first
        or not first[1]
        or first[2] not in ("action", "name", "step", "operator")
    ):
        return None
    fields: dict[str, Value] = {}
    items: list[Value] | None = None
    end = start
    while end < len(rows):
        number, row = rows[end]
        field = _FIELD.fullmatch(row)
        if field and (end == start or not field[1]) and field[2] not in fields:
            if field[3]:
                items = None
                fields[field[2]] = Value(number, field[3].strip("\"'"))
            else:
                items = []
                fields[field[2]] = Value(number, items)
        elif not field and items is not None and re.fullmatch(r"-\s++\S++", row):
            items.append(Value(number, row.strip("-\"' ")))
        else:
            break
        end += 1
    if len(fields) <= 1:
        return None
    # Arguments by name lie under an empty `args:`.
    filled = {key: value for key, value in fields.items() if value.content != []}
    return read_record(Value(rows[start][0], filled), words), end
