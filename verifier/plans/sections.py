"""A reply cut into blocks: code fences, tags, JSON, tables, and the text between."""

import re
from dataclasses import dataclass, field

from planproof.verifier.plans.grammar import read_line
from planproof.verifier.plans.json_steps import (
    has_known_step,
    is_known,
    plans_in,
    read_record,
)
from planproof.verifier.plans.lines import Line
from planproof.verifier.plans.loose_json import BrokenData, Value, read_data
from planproof.verifier.plans.tables import read_fields, read_table
from planproof.verifier.plans.vocabulary import PlanVocabulary

_ANSWER = r"(?:final[_ -]?)?(?:plan|answer|solution|output|actions|steps)"
_BORDER = re.compile(
    rf"(?P<fence>^[ \t>]*+(?:`{{3,}}+|~{{3,}}+)(?:[ \t]*+[\w+-]++[ \t]*+$)?"
    rf"|`{{3,}}+(?:[a-z]++$)?)"
    rf"|(?P<open><{_ANSWER}>|\[(?:query_)?plan\]|\[plan start\]|^begin plan$)"
    rf"|(?P<close></{_ANSWER}>|\[(?:query_)?plan[ _]end\]|\[/plan\]"
    r"|\[end(?: of)? plan\]|^end plan$)"
    r"""|(?:^[ \t]*+|(?<=[:=>`])[ \t]?)"""
    r"""(?P<data>\{\s*+(?:["']|\w++:)|\[\s*+(?:["'{\]]|//|[\[(]\s*+["'{]))""",
    re.MULTILINE,
)
_WRAPPED = re.compile(r"\([\w \t-]*+\n[\w\s-]*+\)")
_ENCLOSED = re.compile(
    r"^[ \t]*+\((?::?plan\b[^()\n]*+)?((?:\s*+\([^()]*+\))++\s*+)\)"
    r"|\\boxed\{([^{}]*+)\}"
    r"|^[ \t]*+(?:\w++ = )?\[((?:[\s,]*+[\w-]*+\([^()]*+\))++[\s,]*+)\]",
    re.MULTILINE,
)
_PDDL = re.compile(
    r"\s*+\((?:define\s*+\((?:domain|problem)"
    r"|:(?:init|goal|objects|action|predicates))\b"
)
_NESTED_TEXTS = 3


@dataclass
class Block:
    """A `marked` block is set apart by its writer.

    One that is `whole` is a plan, even if it has no lines. `fault` is the code and the
    message of an error, should this block be the answer.
    """

    number: int
    lines: list[Line] = field(default_factory=list)
    marked: bool = False
    whole: bool = False
    fault: tuple[str, str] | None = None


def read_blocks(
    text: str, words: PlanVocabulary, number: int = 1, depth: int = 0
) -> list[Block]:
    if text.count("####") == 1:
        text = _marked_after_hashes(text, words)
    text = _ENCLOSED.sub(lambda match: match[1] or match[2] or match[3] or "", text)
    blocks: list[Block] = []
    fenced = tagged = False
    start = searched = counted = 0
    line = number
    while border := _BORDER.search(text, searched):
        searched = border.end()
        found: list[Block] = []
        offset = border.start(border.lastgroup or 0)
        line += text.count("\n", counted, offset)
        counted = offset
        if border["data"]:
            found, searched = _data(text, offset, line, words, depth)
            # `[]` is a plan by itself, but not at the end of a sentence.
            inline = border.start() > start and text[border.start() - 1] != "\n"
            if not found or (
                inline
                and not any(block.lines or block.fault for block in found)
                and text[offset] == "["
            ):
                continue
        blocks += _text(text[start:offset], number, fenced or tagged, words)
        if (
            _is_one_record(found)
            and blocks
            and _is_one_record(blocks[-1:], text[start:offset])
        ):
            blocks[-1].lines += found[0].lines
        else:
            blocks += found
        fenced ^= bool(border["fence"])
        tagged = bool(border["open"]) or (tagged and not border["close"])
        start = searched
        number = line + text.count("\n", offset, searched)
    ending = _text(text[start:], number, fenced or tagged, words)
    if ending and ending[-1].lines and not ending[-1].whole:
        ending[-1].fault = _cut_off(ending[-1].lines[-1])
    return _joined_captions(blocks + ending)


def _marked_after_hashes(text: str, words: PlanVocabulary) -> str:
    """`####` before a step opens the answer, as in GSM8K. Otherwise it is a heading."""
    before, after = text.split("####")
    first = re.match(r"""[\s(\["']*+(?:1[.):]\s*+\(?)?([\w-]++)""", after)
    if first and first[1] in words.actions and not before.endswith("#"):
        return f"{before}<answer>{after}"
    return text


def _is_one_record(blocks: list[Block], gap: str | None = None) -> bool:
    """JSON Lines give a step a value, so such values add up to one plan."""
    if (
        len(blocks) != 1
        or not blocks[0].whole
        or not blocks[0].lines
        or blocks[0].marked
    ):
        return False
    return gap is None or not gap.strip(", \t\n")


def _cut_off(last: Line) -> tuple[str, str] | None:
    rest = last.rest
    unclosed = rest.count("(") > rest.count(")") or rest.count("[") > rest.count("]")
    if last.kind in ("garbled", "doubtful") and unclosed:
        return "cut-off", f"the text ends inside a step: {rest}"
    if not last.steps and (
        (last.listed and not rest) or re.fullmatch(r"step|\d++\.?\d*+", rest)
    ):
        return "cut-off", "the text ends with the number of a step"
    return None


def _data(
    text: str, offset: int, line: int, words: PlanVocabulary, depth: int
) -> tuple[list[Block], int]:
    def in_text(value: Value) -> list[list[Line]]:
        from planproof.verifier.plans.choice import candidates

        if depth >= _NESTED_TEXTS:
            return []
        inner = read_blocks(str(value), words, value.line, depth + 1)
        found = candidates(inner, words)
        faults.extend(block.fault for block in inner if block.fault)
        plans = []
        for block in found:
            plans.append([step._replace(number=value.line) for step in block.lines])
        return plans

    faults: list[tuple[str, str]] = []
    try:
        value, end = read_data(text, offset, line)
    except BrokenData as broken:
        return _broken_data(text, offset, line, broken, words)
    record = read_record(value, words)
    plans = plans_in(value, words, in_text)
    is_any_known = any(has_known_step(plan, words) for plan in plans)
    if plans == [[record]] or (record.steps and not is_any_known):
        return [Block(line, [record], whole=True)], end
    if isinstance(value.content, list):
        # A list of anything else is not a plan.
        plans = [plan for plan in plans if not plan or _has_applied_step(plan, words)]
    elif not plans:
        # It may be a step of JSON Lines that cannot be read.
        garbled = record._replace(steps=(), rest=str(value), kind="garbled")
        return [Block(line, [garbled], whole=True)], end
    fault = faults[0] if faults else None
    return [Block(line, plan, True, True, fault) for plan in plans], end


def _broken_data(
    text: str, offset: int, line: int, broken: BrokenData, words: PlanVocabulary
) -> tuple[list[Block], int]:
    """A block with a fault, if the data was meant as a plan; and where to read on."""
    part = text[offset : broken.offset]
    has_plan_key = re.search(r"""(?:plan|steps|actions)["']?:""", part)
    if not has_plan_key and not words.names_action(part):
        return [], max(broken.offset, offset + 1)
    if broken.ended:
        fault = "cut-off", "the JSON ends before it is closed"
    else:
        last = line + part.rstrip().count("\n")
        fault = (
            "no-plan",
            f"the JSON that starts here cannot be read beyond line {last}",
        )
    end = text.find("```", broken.offset)
    if end < 0:
        end = len(text)
    return [Block(line, [], True, True, fault)], end


def _has_applied_step(lines: list[Line], words: PlanVocabulary) -> bool:
    """A known action, or a new name with arguments in parentheses."""
    for line in lines:
        if is_known(line, words):
            return True
        for action, args in line.steps:
            is_new = action not in words.predicates and action not in words.objects
            if is_new and args and not line.bare:
                return True
    return False


def _text(text: str, number: int, marked: bool, words: PlanVocabulary) -> list[Block]:
    if marked and _PDDL.match(text):
        return [Block(number, [Line(number, rest="(define ...)", kind="aside")])]
    text = _WRAPPED.sub(_on_one_line, text)
    stripped = map(str.strip, text.split("\n"))
    rows = [(at, row) for at, row in enumerate(stripped, number) if row]
    blocks = [Block(number, marked=marked)]
    at = 0
    while at < len(rows):
        end = at
        while end < len(rows) and "|" in rows[end][1] and rows[end][1][0] != ";":
            end += 1
        if end > at and (table := _table(rows[at:end], end == len(rows), words)):
            blocks += [table, Block(rows[end - 1][0], marked=marked)]
        elif rows[at][1][0] == "-" and (fields := read_fields(rows, at, words)):
            line, end = fields
            blocks[-1].lines.append(line)
        else:
            end = max(end, at + 1)
            for row in rows[at:end]:
                line = read_line(*row, words)
                if line.steps or line.kind:
                    blocks[-1].lines.append(line)
        at = end
    return [block for block in blocks if block.lines]


def _on_one_line(step: re.Match[str]) -> str:
    """Its line ends come after it, so that later lines keep their numbers."""
    return step[0].replace("\n", " ") + "\n" * step[0].count("\n")


def _table(
    rows: list[tuple[int, str]], ends_the_text: bool, words: PlanVocabulary
) -> Block | None:
    number, first = rows[0]
    _, last = rows[-1]
    if not first.startswith("|") and len(rows) <= 2:
        return None
    lines = read_table(rows, words)
    if not lines:
        return None
    fault = None
    if ends_the_text and first.endswith("|") and not last.endswith("|"):
        fault = "cut-off", "the text ends inside a row of the table"
    return Block(number, lines, True, True, fault)


def _caption_number(block: Block) -> int | None:
    """The number of the block's last numbered line, if that has no step itself."""
    numbered = [line for line in block.lines if line.place is not None]
    if block.marked or not numbered or numbered[-1].steps:
        return None
    return numbered[-1].place


def _joined_captions(blocks: list[Block]) -> list[Block]:
    """`Step 1: ...` above a fence, `Step 2: ...` above the next, are one plan."""
    joined: list[Block] = []
    run: list[Block] = []

    def flush() -> None:
        if len(run) > 2:
            whole = Block(run[0].number, fault=run[-1].fault)
            for block in run:
                whole.lines += block.lines
            joined.append(whole)
        else:
            joined.extend(run)
        run.clear()

    at = 0
    while at < len(blocks):
        pair = blocks[at : at + 2]
        number = _caption_number(pair[0])
        if number is None or len(pair) < 2 or not pair[1].marked or pair[1].whole:
            if len(run) > 2 and not pair[0].marked and not pair[0].whole:
                run.append(pair[0])
                flush()
            else:
                flush()
                joined.append(pair[0])
            at += 1
            continue
        if run and _caption_number(run[-2]) != number - 1:
            flush()
        run += pair
        at += 2
    flush()
    return joined
