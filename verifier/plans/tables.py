"""Steps laid out as the rows of a Markdown table, or as a YAML list of fields."""

import re
from collections.abc import Sequence

from planproof.verifier.plans.fields import with_other_fields
from planproof.verifier.plans.lines import Line
from planproof.verifier.plans.loose_json import Value
from planproof.verifier.plans.records import is_known, read_record
from planproof.verifier.plans.vocabulary import PlanVocabulary

_FIELD = re.compile(r"(-\s++)?([\w?-]++):(?:\s++(.*)|$)")


def read_table(rows: Sequence[tuple[int, str]], words: PlanVocabulary) -> list[Line]:
    """No lines if the table is about something else."""
    cells = [
        (number, [cell.strip(" \t`*") for cell in row.strip("|").split("|")])
        for number, row in rows
    ]
    ruled = len(rows) > 1 and not rows[1][1].strip("|-:+= \t")
    header = cells[0][1] if ruled else []
    lines = []
    for number, row in cells[2 * ruled :]:
        values = [Value(number, cell) for cell in row]
        if ruled and len(row) <= len(header) == len(set(header)):
            line = read_record(
                Value(number, dict(zip(header, values, strict=False))), words
            )
            if is_known(line, words) or not words.names_action(" ".join(row)):
                lines.append(line)
                continue
        # The columns' names are no help: the step is a cell by itself, or else all but the row's number.
        whole = (read_record(value, words) for value in values)
        numbering = {"n": values[0]} if row[0].rstrip(".").isdecimal() else {}
        named = " ".join(row[len(numbering) :])
        found = [line for line in whole if is_known(line, words) and line.steps[0].args]
        if len(found) == 1:
            names = header if len(header) == len(set(header)) else []
            others = {
                names[at]
                if at < len(names)
                else ""
                if not at
                else f"column {at + 1}": value
                for at, value in enumerate(values)
                if read_record(value, words) != found[0] or values.index(value) != at
            }
            lines.append(with_other_fields(found[0], others, words))
        else:
            lines.append(
                with_other_fields(
                    read_record(Value(number, named), words), numbering, words
                )
            )
    return lines if any(is_known(line, words) for line in lines) else []


def read_fields(
    rows: Sequence[tuple[int, str]], start: int, words: PlanVocabulary
) -> tuple[Line, int] | None:
    """The step in `- action: a` and the `args: [b, c]` below it, and the row after them."""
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
            items = None if field[3] else []
            fields[field[2]] = Value(
                number, field[3].strip("\"'") if field[3] else items
            )
        elif not field and items is not None and re.fullmatch(r"-\s++\S++", row):
            items.append(Value(number, row.strip("-\"' ")))
        else:
            break
        end += 1
    # Arguments by name lie under an empty `args:`.
    filled = {key: value for key, value in fields.items() if value.content != []}
    return (
        (read_record(Value(rows[start][0], filled), words), end)
        if len(fields) > 1
        else None
    )
