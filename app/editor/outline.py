"""A file's sections, and what each declares."""

from typing import NamedTuple

from planproof.editor.names import NameTable
from planproof.editor.symbols import Kind
from planproof.editor.tree import Span, span_of


class OutlineEntry(NamedTuple):
    name: str
    kind: Kind | None
    """None for a section that declares nothing itself."""
    whole: Span
    name_span: Span
    children: tuple["OutlineEntry", ...] = ()


def outline(names: NameTable) -> list[OutlineEntry]:
    file = names.file
    if file.kind == "plan":
        steps = [each for each in names.occurrences if each.symbol.kind == "action"]
        entries = []
        for number, step in enumerate(steps, 1):
            whole = (
                span_of(step.form)
                if step.form.parent
                else file.code_on(step.span.start.line)
            )
            entries.append(
                OutlineEntry(
                    f"{number}: {file.text_of(whole)}", "action", whole, step.span
                )
            )
        return entries
    declared = [
        each
        for each in file.occurrences
        if each.declares and each.symbol.kind != "variable"
    ]
    entries = []
    for section in file.tree.sections:
        if not section.head.startswith(":"):
            continue
        whole = span_of(section)
        children = []
        for each in declared:
            if whole.touches(each.span.start):
                own = (
                    each.span
                    if each.symbol.kind in ("type", "object")
                    else span_of(each.form)
                )
                children.append(
                    OutlineEntry(
                        file.text_of(each.span), each.symbol.kind, own, each.span
                    )
                )
        if children and children[0].kind == "action":
            entries.append(children[0]._replace(children=tuple(children[1:])))
        else:
            name = section.head
            if name == ":derived" and section.forms:
                name += f" {section.forms[0].head}"
            entries.append(
                OutlineEntry(
                    name, None, whole, span_of(section.items[0]), tuple(children)
                )
            )
    return entries
