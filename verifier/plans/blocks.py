"""A reply cut into blocks: code fences, tags, JSON values, tables, and the text between them."""

import re
from dataclasses import dataclass, field

from planproof.verifier.plans.grammar import read_line
from planproof.verifier.plans.lines import Line
from planproof.verifier.plans.loose_json import BrokenData, Value, read_data
from planproof.verifier.plans.records import is_known, plans_in, read_record
from planproof.verifier.plans.tables import read_fields, read_table
from planproof.verifier.plans.vocabulary import PlanVocabulary

_ANSWER = r"(?:final[_ -]?)?(?:plan|answer|solution|output|actions|steps)"
_BORDER = re.compile(
    rf"(?P<fence>^[ \t>]*+(?:`{{3,}}+|~{{3,}}+)(?:[ \t]*+[\w+-]++[ \t]*+$)?|`{{3,}}+(?:[a-z]++$)?)"
    rf"|(?P<open><{_ANSWER}>|\[(?:query_)?plan\]|\[plan start\]|^begin plan$)"
    rf"|(?P<close></{_ANSWER}>|\[(?:query_)?plan[ _]end\]|\[/plan\]|\[end(?: of)? plan\]|^end plan$)"
    r"""|(?:^[ \t]*+|(?<=[:=>`])[ \t]?)(?P<data>\{\s*+(?:["']|\w++:)|\[\s*+(?:["'{\]]|//|[\[(]\s*+["'{]))""",
    re.MULTILINE,
)
_WRAPPED = re.compile(r"\([\w \t-]*+\n[\w\s-]*+\)")
_ENCLOSED = re.compile(
    r"^[ \t]*+\((?::?plan\b[^()\n]*+)?((?:\s*+\([^()]*+\))++\s*+)\)|\\boxed\{([^{}]*+)\}"
    r"|^[ \t]*+(?:\w++ = )?\[((?:[\s,]*+[\w-]*+\([^()]*+\))++[\s,]*+)\]",
    re.MULTILINE,
)
_PDDL = re.compile(
    r"\s*+\((?:define\s*+\((?:domain|problem)|:(?:init|goal|objects|action|predicates))\b"
)
_NESTED_TEXTS = 3


@dataclass
class Block:
    """A `marked` block is set apart by its writer. One that is `whole` is a plan, even if it has no lines.

    `fault` is the code and the message of an error, should this block be the answer.
    """

    number: int
    lines: list[Line] = field(default_factory=list)
    marked: bool = False
    whole: bool = False
    fault: tuple[str, str] | None = None


def read_blocks(
    text: str, words: PlanVocabulary, number: int = 1, depth: int = 0
) -> list[Block]:
    text = _ENCLOSED.sub(lambda match: match[1] or match[2] or match[3] or "", text)
    blocks: list[Block] = []
    fenced = tagged = False
    start = searched = counted = 0
    line = number
    while border := _BORDER.search(text, searched):
        searched = border.end()
        found: list[Block] = []
        offset = border.start(border.lastgroup or 0)
        line, counted = line + text.count("\n", counted, offset), offset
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
        start, number = searched, line + text.count("\n", offset, searched)
    ending = _text(text[start:], number, fenced or tagged, words)
    if ending and ending[-1].lines and not ending[-1].whole:
        ending[-1].fault = _cut_off(ending[-1].lines[-1])
    return _joined_captions(blocks + ending)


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

        inner = (
            read_blocks(str(value), words, value.line, depth + 1)
            if depth < _NESTED_TEXTS
            else []
        )
        found = candidates(inner, words)
        faults.extend(block.fault for block in inner if block.fault)
        return [
            [step._replace(number=value.line) for step in block.lines]
            for block in found
        ]

    faults: list[tuple[str, str]] = []
    try:
        value, end = read_data(text, offset, line)
    except BrokenData as broken:
        part = text[offset : broken.offset]
        if not words.names_action(part) and not re.search(
            r"""(?:plan|steps|actions)["']?:""", part
        ):
            return [], max(broken.offset, offset + 1)
        last = line + part.rstrip().count("\n")
        fault = ("cut-off", "the JSON ends before it is closed")
        if not broken.ended:
            fault = (
                "no-plan",
                f"the JSON that starts here cannot be read beyond line {last}",
            )
        fence = text.find("```", broken.offset)
        return [Block(line, [], True, True, fault)], len(text) if fence < 0 else fence
    step = read_record(value, words)
    plans = plans_in(value, words, in_text)
    if plans == [[step]] or (
        step.steps and not any(is_known(s, words) for plan in plans for s in plan)
    ):
        return [Block(line, [step], whole=True)], end
    if isinstance(value.content, list):
        # A list of anything else is not a plan.
        plans = [
            plan
            for plan in plans
            if not plan or any(_is_applied(step, words) for step in plan)
        ]
    elif not plans:
        # It may be a step of JSON Lines that cannot be read.
        return [
            Block(
                line,
                [step._replace(steps=(), rest=str(value), kind="garbled")],
                whole=True,
            )
        ], end
    return [
        Block(line, plan, True, True, faults[0] if faults else None) for plan in plans
    ], end


def _is_applied(line: Line, words: PlanVocabulary) -> bool:
    others = (
        s
        for s in line.steps
        if s.action not in words.predicates and s.action not in words.objects
    )
    return is_known(line, words) or any(step.args and not line.bare for step in others)


def _text(text: str, number: int, marked: bool, words: PlanVocabulary) -> list[Block]:
    if marked and _PDDL.match(text):
        return [Block(number, [Line(number, rest="(define ...)", kind="aside")])]
    text = _WRAPPED.sub(
        lambda match: match[0].replace("\n", " ") + "\n" * match[0].count("\n"), text
    )
    rows = [
        (at, row)
        for at, row in enumerate(map(str.strip, text.split("\n")), number)
        if row
    ]
    blocks = [Block(number, marked=marked)]
    at = 0
    while at < len(rows):
        end = at
        while end < len(rows) and "|" in rows[end][1] and rows[end][1][0] != ";":
            end += 1
        if (
            end > at
            and (rows[at][1][0] == "|" or end > at + 2)
            and (table := read_table(rows[at:end], words))
        ):
            unclosed = rows[at][1][-1] == "|" != rows[end - 1][1][-1] and end == len(
                rows
            )
            fault = (
                ("cut-off", "the text ends inside a row of the table")
                if unclosed
                else None
            )
            blocks += [
                Block(rows[at][0], table, True, True, fault),
                Block(rows[end - 1][0], marked=marked),
            ]
        elif rows[at][1][0] == "-" and (fields := read_fields(rows, at, words)):
            blocks[-1].lines.append(fields[0])
            end = fields[1]
        else:
            end = max(end, at + 1)
            lines = (read_line(*row, words) for row in rows[at:end])
            blocks[-1].lines += [line for line in lines if line.steps or line.kind]
        at = end
    return [block for block in blocks if block.lines]


def _joined_captions(blocks: list[Block]) -> list[Block]:
    """`Step 1: ...` above a fence, `Step 2: ...` above the next, and so on, are one plan."""
    joined: list[Block] = []
    run: list[Block] = []

    def place(block: Block) -> int | None:
        numbered = [line for line in block.lines if line.place is not None]
        return (
            None
            if block.marked or not numbered or numbered[-1].steps
            else numbered[-1].place
        )

    def flush() -> None:
        lines = [line for block in run for line in block.lines]
        joined.extend(
            [Block(run[0].number, lines, fault=run[-1].fault)] if len(run) > 2 else run
        )
        run.clear()

    at = 0
    while at < len(blocks):
        pair = blocks[at : at + 2]
        number = place(pair[0])
        if number is None or len(pair) < 2 or not pair[1].marked or pair[1].whole:
            if len(run) > 2 and not pair[0].marked and not pair[0].whole:
                run.append(pair[0])
                flush()
            else:
                flush()
                joined.append(pair[0])
            at += 1
            continue
        if run and place(run[-2]) != number - 1:
            flush()
        run += pair
        at += 2
    flush()
    return joined
