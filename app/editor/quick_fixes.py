"""A finding's fix as edits.

Fixes are worded in a few set ways: "did you mean 'x'?", "write X", "remove it". The
tests apply each kind, so a wording cannot change without notice.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from planproof.editor.diagnostics import Diagnostic, step_form
from planproof.editor.files import File
from planproof.editor.names import NameTable
from planproof.editor.symbols import Symbol, is_numeric
from planproof.editor.tree import (
    SECTIONS,
    ListForm,
    Point,
    Span,
    TextEdit,
    Word,
    span_of,
    typed_names,
)
from planproof.verifier.lint.silence import can_be_silenced

_MEANT = re.compile(r"did you mean '([^']+)'\?")
_WRITE = re.compile(r"write '([^']+)'|write (\(.*\))$|.*did you mean (\(.*\))\?$")


class QuickFix(NamedTuple):
    title: str
    edits: tuple[TextEdit, ...]


def quick_fixes(names: NameTable, diagnostic: Diagnostic) -> list[QuickFix]:
    """The likeliest first. All change only the diagnostic's own file."""
    file, finding = names.file, diagnostic.finding
    if diagnostic.elsewhere:
        return []
    if file.kind == "plan":
        return list(_in_plan(names, diagnostic))
    fixes = list(_of_characters(file, diagnostic))
    if not fixes and (found := file.tree.item_starting(diagnostic.span.start)):
        if not _is_needed_elsewhere(names, diagnostic, found[0]):
            fixes += _of_item(file, diagnostic, *found)
        fixes += _declarations(names, diagnostic, *found)
    if can_be_silenced(finding) and finding.severity != "error":
        start = file.code_on(diagnostic.span.start.line).start
        comment = f"; lint: allow {finding.kind}\n{_margin(file, start)}"
        fixes.append(_fix(f"Allow {finding.kind} here", Span(start, start), comment))
    return fixes


def _is_needed_elsewhere(
    names: NameTable, diagnostic: Diagnostic, form: ListForm
) -> bool:
    """What the domain has no use for, a problem may name, or a plan give a value."""
    kind = diagnostic.finding.kind
    if not kind.startswith("unused-") or not (found := names.at(diagnostic.span.start)):
        return False
    if kind == "unused-variable":
        return (
            len(list(typed_names(form))) == 1 or form.parent in names.file.tree.sections
        )
    symbol = found.symbol
    if kind == "unused-parameter" and form.parent:
        symbol = Symbol("action", form.parent.word_at(1))
    return any(place.file is not names.file for place in names.references(symbol))


def _fix(title: str, span: Span, text: str) -> QuickFix:
    return QuickFix(title, (TextEdit(span, text),))


def _margin(file: File, point: Point) -> str:
    return re.sub(r"\S", " ", file.lines[point.line][: point.column])


def _of_characters(file: File, diagnostic: Diagnostic) -> Iterator[QuickFix]:
    finding, start = diagnostic.finding, diagnostic.span.start
    here = Span(start, start)
    width = finding.position.width if finding.position else 1
    marked = Span(start, Point(start.line, start.column + width))
    match finding.kind, finding.fix:
        case "unbalanced", "add a ')' here":
            yield _fix("Add ')'", here, ")")
        case "unbalanced", "add it here":
            yield _fix("Add '('", here, "(")
        case "unbalanced", "remove it":
            yield _fix(f"Remove '{file.text_of(marked)}'", marked, "")
        case "syntax", "write ';'":
            yield _fix("Start the comment with ';'", marked, ";")
        case "syntax", "replace this typographic dash":
            yield _fix(
                "Write '-'", Span(start, Point(start.line, start.column + 1)), "-"
            )
        case "syntax", "use spaces":
            code = file.code_on(start.line)
            yield _fix(
                "Remove the commas", code, re.sub(r"\s*,\s*", " ", file.text_of(code))
            )


def _of_item(
    file: File, diagnostic: Diagnostic, form: ListForm, index: int
) -> Iterator[QuickFix]:
    finding = diagnostic.finding
    fix = finding.fix or ""
    item = form.items[index]
    if meant := _MEANT.search(fix):
        yield _fix(f"Change to '{meant[1]}'", span_of(item), meant[1])
    if fix.startswith(("remove it", "remove one")) and (
        removal := _removal(file, finding.kind, form, index)
    ):
        yield removal
    if written := _WRITE.match(fix):
        text = written[1] or written[2] or written[3]
        if finding.kind == "domain-name":
            yield _fix(f"Write {text}", span_of(form), text)
        elif finding.kind not in ("wide-type", "not-continuous"):
            yield _fix(f"Write {text}", span_of(item), text)
    if fix.startswith("swap the arguments"):
        first, second = map(span_of, form.items[1:3])
        edits = (
            TextEdit(first, file.text_of(second)),
            TextEdit(second, file.text_of(first)),
        )
        yield QuickFix("Swap the arguments", edits)
    if finding.kind == "and-in-init" and form.is_closed:
        closing = Span(Point(form.end.line, form.end.column - 1), form.end)
        yield QuickFix(
            "Remove the '(and'",
            (TextEdit(Span(form.start, item.end), ""), TextEdit(closing, "")),
        )
    if finding.kind == "unset-fluent":
        value = (
            fix.removeprefix("add ").removesuffix(" to :init").replace("NUMBER", "0")
        )
        yield QuickFix(f"Add {value}", (_added(file, ":init", value),))


def _removal(file: File, kind: str, form: ListForm, index: int) -> QuickFix | None:
    item = form.items[index]
    if isinstance(item, Word) and index == 0 and not item.text.startswith("?"):
        if form.parent is None:
            return None
        item, form = form, form.parent
        index = form.items.index(item)
    # Only a part of a list of equals can go without leaving a hole.
    if isinstance(item, ListForm) and form.head not in (
        "and",
        ":init",
        ":predicates",
        ":functions",
    ):
        return None
    if kind.startswith("contradictory") or (
        isinstance(item, Word) and form.head.endswith("action")
    ):
        return None
    end = item.end
    before = form.items[index - 1] if index else None
    is_alone = (
        index == 0
        or form.word_at(index - 1).startswith(":")
        or form.word_at(index - 2) == "-"
    )
    if form.word_at(index + 1) == "-" and index + 2 < len(form.items) and is_alone:
        end = form.items[index + 2].end
    start = item.start
    if before and ";" not in file.text_of(Span(before.end, start)):
        start = before.end
    return _fix(
        f"Remove {file.text_of(span_of(item)).splitlines()[0]}", Span(start, end), ""
    )


def _declarations(
    names: NameTable, diagnostic: Diagnostic, form: ListForm, index: int
) -> Iterator[QuickFix]:
    file, finding = names.file, diagnostic.finding
    name = finding.details.get("name")
    if not name or "is declared here" in finding.message:
        return
    in_domain = file.kind == "domain"
    match finding.kind:
        case "undeclared-requirement":
            section, text = ":requirements", name
        case "unknown-type" if in_domain:
            section, text = ":types", f"{name} - object"
        case "unknown-predicate" | "unknown-function" if in_domain and index == 0:
            section = f":{finding.kind.removeprefix('unknown-')}s"
            text = _signature(names, form)
        case "unknown-object":
            section = ":constants" if in_domain else ":objects"
            head = Symbol("function" if is_numeric(form) else "predicate", form.head)
            types = names.parameter_types(head)[index - 1 : index]
            text = f"{name} - {types[0][0]}" if types and types[0] else name
        case _:
            return
    yield QuickFix(f"Add {text} to {section}", (_added(file, section, text),))


def _signature(names: NameTable, atom: ListForm) -> str:
    parts = [atom.head]
    for number, item in enumerate(atom.items[1:], 1):
        is_variable = atom.word_at(number).startswith("?")
        parts.append(atom.word_at(number) if is_variable else f"?x{number}")
        occurrence = names.at(item.start)
        place = names.declarations.get(occurrence.symbol) if occurrence else None
        if names.declared("type"):
            types = place.occurrence.types if place else ()
            parts.append(f"- {types[0] if len(types) == 1 else 'object'}")
    return f"({' '.join(parts)})"


def _added(file: File, keyword: str, text: str) -> TextEdit:
    """To the section, which is made if there is none."""
    if section := file.tree.section(keyword):
        # A typed name goes first, or it would lend its type to untyped ones before it.
        after = section.items[0 if " - " in text and text[0] != "(" else -1]
        gap = " "
        if after.start.line != section.start.line:
            gap = "\n" + _margin(file, file.code_on(after.start.line).start)
        return TextEdit(Span(after.end, after.end), gap + text)
    order = SECTIONS[file.kind or "domain"]
    earlier = ("domain", "problem", *order[: order.index(keyword)])
    sections = file.tree.sections
    end = [each for each in sections if each.head in earlier][-1].end
    margin = _margin(file, file.code_on(sections[-1].start.line).start)
    return TextEdit(Span(end, end), f"\n{margin}({keyword} {text})")


def _in_plan(names: NameTable, diagnostic: Diagnostic) -> Iterator[QuickFix]:
    file, finding, plan = names.file, diagnostic.finding, diagnostic.plan
    if not finding.fix or not plan:
        return
    if (meant := _MEANT.search(finding.fix)) and (
        wrong := re.search(r"'([^']+)'$", finding.message)
    ):
        text = file.text_of(diagnostic.span)
        word = rf"(?i)(?<![\w-]){re.escape(wrong[1])}(?![\w-])"
        yield _fix(
            f"Change to '{meant[1]}'",
            diagnostic.span,
            re.sub(word, lambda _: meant[1], text),
        )
    edit = finding.details.get("edit")
    if not edit or plan.times:
        return
    forms = [step_form(file, plan, index) for index in range(len(plan.steps))]
    steps = [form for form in forms if form]
    is_numbered = len(file.tree.forms) < len(file.tree.items)
    if len(steps) < len(forms) or not steps or is_numbered:
        return
    edits = []
    inserted = "\n".join(edit["insert"])
    if (
        edit["remove"]
        and edit["before"] in (edit["remove"], edit["remove"] + 1)
        and inserted
    ):
        edits.append(TextEdit(span_of(steps[edit["remove"] - 1]), inserted))
    else:
        if edit["remove"]:
            edits.append(TextEdit(_with_its_line(file, steps[edit["remove"] - 1]), ""))
        if inserted and edit["before"]:
            start = steps[edit["before"] - 1].start
            edits.append(TextEdit(Span(start, start), inserted + "\n"))
        elif inserted:
            line = steps[-1].end.line
            end = Point(line, len(file.lines[line]))
            edits.append(TextEdit(Span(end, end), "\n" + inserted))
    yield QuickFix(finding.fix[0].upper() + finding.fix[1:], tuple(edits))


def _with_its_line(file: File, step: ListForm) -> Span:
    line = step.start.line
    if file.lines[line].strip() != file.text_of(span_of(step)):
        return span_of(step)
    if line:
        return Span(Point(line - 1, len(file.lines[line - 1])), step.end)
    return Span(step.start, Point(1, 0) if len(file.lines) > 1 else step.end)
