"""Findings as text for a terminal."""

import re

from planproof.verifier.finding import Finding, Position

# Controls, line separators, direction overrides and lone surrogates: all can rewrite or
# break a terminal.
_CONTROL = (
    r"[\x00-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)
_EXCERPT = 100
_LINE = 600

# These findings are about a plan's run and read as sentences; the others are labelled
# like a compiler's.
_UNLABELLED = {"precondition", "goal"}


def printable(text: str) -> str:
    """One line of text with every control character spelled out as an escape."""
    if text.isprintable():
        return text
    return re.sub(_CONTROL, lambda match: ascii(match[0])[1:-1], text)


def render(finding: Finding) -> str:
    position = finding.position
    first, *reasons = map(_clipped, finding.message.split("\n"))
    if finding.kind not in _UNLABELLED:
        first = f"{finding.severity}[{finding.kind}]: {first}"
    if position:
        first = f"{position}: {first}"
    lines = [first]
    for reason in reasons:
        lines.append(f"  {reason}")
    if position and position.text is not None and position.column is not None:
        lines += _excerpt(position, position.text, position.column - 1, finding.fix)
    elif finding.fix:
        lines.append(f"  fix: {_clipped(finding.fix)}")
    if "".join(lines).isprintable():
        return "\n".join(lines)
    return "\n".join(map(printable, lines))


def _clipped(line: str) -> str:
    if len(line) <= _LINE:
        return line
    return f"{line[: _LINE - 100]} ... {line[-90:]}"


def _excerpt(position: Position, text: str, offset: int, fix: str | None) -> list[str]:
    text = text.replace("\t", " ")
    start = 0
    if len(text) > _EXCERPT:
        start = max(0, offset - _EXCERPT // 2)
    end = start + _EXCERPT
    before = printable(text[start:offset])
    if start:
        before = "..." + before
    after = text[offset:end].rstrip()
    if len(text) > end:
        after += "..."
    carets = "^" * max(1, len(printable(after[: position.width])))
    underline = f"{' ' * len(before)}{carets} {_clipped(fix or '')}"
    number = str(position.line)
    return [
        f"  {number} | {before}{after}",
        f"  {' ' * len(number)} | {underline}".rstrip(),
    ]
