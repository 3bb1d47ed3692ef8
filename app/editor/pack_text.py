"""The domain's names in a pack's other files: its description and its cases."""

import re
from collections.abc import Iterator

from planproof.authoring.layout import CASES, DESCRIPTION, EXAMPLES, beside
from planproof.editor.files import File, Files
from planproof.editor.symbols import ACTIONS, NameInText
from planproof.editor.tree import Point, Span, TextEdit

_HEADER = re.compile(r"""\s*\[+\s*([\w-]+)(?:\.["']?([\w-]+))?""")
_KEY = re.compile(r"""\s*["']?([\w-]+)["']?\s*[=.]""")


def pack_edits(
    files: Files, domain: File, declaration: NameInText, new: str
) -> Iterator[tuple[File, TextEdit]]:
    """What a new name changes there."""
    for names in ((DESCRIPTION,), (EXAMPLES, CASES)):
        path = beside(domain.path, *names)
        if not (file := files.get(path) if path else None):
            continue
        spans = set(_in_pddl(file, declaration))
        if names == (DESCRIPTION,):
            spans.update(_in_entries(file, declaration))
        for span in sorted(spans):
            yield file, TextEdit(span, new.removeprefix("?").lower())


def _in_pddl(file: File, declaration: NameInText) -> Iterator[Span]:
    """In the conditions and plans that stand there in quotes."""
    name = re.escape(declaration.symbol.name)
    match declaration.symbol.kind:
        case "predicate" | "function" | "action":
            pattern = rf"\(\s*({name})[\s)]"
        case "type":
            pattern = rf"""(?:\s-\s+|\btype\s*=\s*["'])({name})(?![\w-])"""
        case "object":
            pattern = rf"""(?<=\s)({name})(?=(?:\s[^()"]*)?\))"""
        case _:
            return
    for number, line in enumerate(file.lines):
        if not line.lstrip().startswith("#"):
            for match in re.finditer(pattern, line, re.IGNORECASE):
                yield _span(number, match)


def _in_entries(file: File, declaration: NameInText) -> Iterator[Span]:
    """As an entry's key, or a parameter as a placeholder in its phrases."""
    symbol, form = declaration.symbol, declaration.form
    wanted = (f"{symbol.kind}s", symbol.name)
    if symbol.kind == "variable" and form.parent:
        if form.parent.head in ACTIONS:
            wanted = ("actions", form.parent.word_at(1))
        else:
            wanted = (form.parent.head.removeprefix(":"), form.head)
    table = entry = ""
    is_own_table = False
    for number, line in enumerate(file.lines):
        key = None
        if header := _HEADER.match(line):
            table, entry, is_own_table = header[1], header[2] or "", bool(header[2])
            key = _span(number, header, 2) if is_own_table else None
        elif not is_own_table and (start := _KEY.match(line)):
            entry, key = start[1], _span(number, start)
        if (table, entry.lower()) != wanted:
            continue
        if symbol.kind == "variable":
            for match in re.finditer(rf"\{{\??({re.escape(symbol.name[1:])})\}}", line):
                yield _span(number, match)
        elif key:
            yield key


def _span(line: int, match: re.Match[str], group: int = 1) -> Span:
    return Span(Point(line, match.start(group)), Point(line, match.end(group)))
