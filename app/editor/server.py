"""The Language Server Protocol, on pygls."""

import asyncio
import logging
import os
from collections.abc import Iterable

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from planproof import __version__
from planproof.editor.completion import completions
from planproof.editor.diagnostics import Diagnostic, diagnose
from planproof.editor.files import File, Files
from planproof.editor.names import NameTable
from planproof.editor.outline import OutlineEntry, outline
from planproof.editor.quick_fixes import quick_fixes
from planproof.editor.symbols import NameInText
from planproof.editor.tree import Point, Span, TextEdit
from planproof.verifier import InputError

_PAUSE = 0.005
"""Seconds. Keys that were pressed during one check all arrive before the next."""
_SEVERITIES = {
    "error": lsp.DiagnosticSeverity.Error,
    "warning": lsp.DiagnosticSeverity.Warning,
    "note": lsp.DiagnosticSeverity.Information,
}
_KINDS = {
    "domain": "Module",
    "type": "Class",
    "object": "Constant",
    "predicate": "Property",
    "function": "Function",
    "action": "Method",
    "variable": "Variable",
    "preference": "Event",
}
"""The protocol's nearest, which it has both for symbols and for completions."""


class PddlServer(LanguageServer):
    def __init__(self) -> None:
        # With changes in part, pygls would take a form feed for the end of a line.
        super().__init__("planproof", __version__, lsp.TextDocumentSyncKind.Full)
        self.files = Files()
        self._uris: dict[str, str] = {}
        self._checked: dict[str, tuple[File, list[Diagnostic]]] = {}
        self.waiting: list[str] = []
        self._timer: asyncio.TimerHandle | None = None

    def take(self, uri: str) -> None:
        """The editor's text of a file. All open files are checked again, this one first."""
        path = _path(uri)
        self._uris[path] = uri
        self.files.opened[path] = File(
            path, self.workspace.get_text_document(uri).source
        )
        self.check_again(path)

    def drop(self, uri: str) -> None:
        path = _path(uri)
        self.files.opened.pop(path, None)
        self._checked.pop(path, None)
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))
        self.check_again()

    def check_again(self, changed: str | None = None) -> None:
        paths = list(self.files.opened)
        if changed:
            kinds = {"domain": ("problem", "plan"), "problem": ("plan",)}
            depending = kinds.get(self.files.opened[changed].kind or "", ())
            paths = [
                changed,
                *(path for path in paths if self.files.opened[path].kind in depending),
            ]
        self.waiting = list(dict.fromkeys([*paths, *self.waiting]))
        self._schedule()

    def _schedule(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self.waiting:
            self._timer = asyncio.get_running_loop().call_later(
                _PAUSE, self.publish_next
            )

    def publish_next(self) -> None:
        file = self.files.opened.get(self.waiting.pop(0))
        try:
            if file:
                found = diagnose(self.files, file)
                self._checked[file.path] = file, found
                uri = self.uri_of(file)
                version = self.workspace.get_text_document(uri).version
                shown = [self.to_diagnostic(file, each) for each in found]
                self.text_document_publish_diagnostics(
                    lsp.PublishDiagnosticsParams(uri, shown, version)
                )
        finally:
            self._schedule()

    def diagnostics_of(self, file: File) -> list[Diagnostic]:
        checked, found = self._checked.get(file.path, (None, []))
        return found if checked is file else diagnose(self.files, file)

    def names_in(self, uri: str) -> NameTable:
        return NameTable(self.files, self.files.get(_path(uri)) or File(_path(uri), ""))

    def under_cursor(
        self, uri: str, position: lsp.Position
    ) -> tuple[NameTable, NameInText | None]:
        names = self.names_in(uri)
        return names, names.at(self.to_point(names.file, position))

    def uri_of(self, file: File) -> str:
        return self._uris.get(file.path) or from_fs_path(file.path) or file.path

    def to_point(self, file: File, position: lsp.Position) -> Point:
        line = min(position.line, len(file.lines) - 1)
        # The codec moves a place beyond the text back by one, as if onto a line's end.
        text = file.lines[line] + "\n"
        inside = lsp.Position(0, position.character)
        column = self.workspace.position_codec.position_from_client_units(
            [text], inside
        ).character
        return Point(line, min(column, len(text) - 1))

    def to_range(self, file: File, span: Span) -> lsp.Range:
        units = self.workspace.position_codec.client_num_units
        start, end = (
            lsp.Position(line, units(file.lines[line][:column]))
            for line, column in span
        )
        return lsp.Range(start, end)

    def to_location(self, file: File, span: Span) -> lsp.Location:
        return lsp.Location(self.uri_of(file), self.to_range(file, span))

    def to_edit(self, edits: Iterable[tuple[File, TextEdit]]) -> lsp.WorkspaceEdit:
        changes: dict[str, list[lsp.TextEdit]] = {}
        for file, (span, text) in edits:
            edit = lsp.TextEdit(
                self.to_range(file, span), text.replace("\n", file.newline)
            )
            changes.setdefault(self.uri_of(file), []).append(edit)
        return lsp.WorkspaceEdit(changes=changes)

    def to_diagnostic(self, file: File, diagnostic: Diagnostic) -> lsp.Diagnostic:
        finding = diagnostic.finding
        shown = lsp.Diagnostic(
            self.to_range(file, diagnostic.span),
            finding.message + (f"\nfix: {finding.fix}" if finding.fix else ""),
            severity=_SEVERITIES[finding.severity],
            code=finding.kind,
            source="planproof",
        )
        if finding.kind.startswith("unused-"):
            shown.tags = [lsp.DiagnosticTag.Unnecessary]
        at = diagnostic.elsewhere
        if at and (other := self.files.get(at.file or "")):
            line = min(at.line or 1, len(other.lines)) - 1
            location = self.to_location(other, other.code_on(line))
            shown.related_information = [
                lsp.DiagnosticRelatedInformation(location, "here")
            ]
        return shown


def _path(uri: str) -> str:
    """A buffer that was never saved has no folder."""
    path = to_fs_path(uri)
    return os.path.abspath(path) if path else f"<{uri}>"


def _is_fault(record: logging.LogRecord) -> bool:
    """pygls would log a traceback for each request that we refuse on purpose."""
    return not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))


logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_fault)
server = PddlServer()


@server.feature(lsp.INITIALIZED)
def _start(ls: PddlServer, _: lsp.InitializedParams) -> None:
    uris = [*ls.workspace.folders] or filter(None, [ls.workspace.root_uri])
    ls.files.roots = [_path(uri) for uri in uris]


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
def _open(ls: PddlServer, params: lsp.DidOpenTextDocumentParams) -> None:
    ls.files.forget_listing()
    ls.take(params.text_document.uri)
    ls.publish_next()


@server.feature(lsp.SHUTDOWN)
def _finish(ls: PddlServer, _: None) -> None:
    while ls.waiting:
        ls.publish_next()


@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def _change(ls: PddlServer, params: lsp.DidChangeTextDocumentParams) -> None:
    ls.take(params.text_document.uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def _close(ls: PddlServer, params: lsp.DidCloseTextDocumentParams) -> None:
    ls.drop(params.text_document.uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
@server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _disk_changed(ls: PddlServer, _: object) -> None:
    ls.files.forget_listing()
    ls.check_again()


@server.feature(
    lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix])
)
def _code_actions(ls: PddlServer, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    names = ls.names_in(params.text_document.uri)
    file = names.file
    actions = []
    for diagnostic in ls.diagnostics_of(file):
        start, end = diagnostic.span
        if start.line > params.range.end.line or end.line < params.range.start.line:
            continue
        for title, edits in quick_fixes(names, diagnostic):
            action = lsp.CodeAction(
                title, lsp.CodeActionKind.QuickFix, [ls.to_diagnostic(file, diagnostic)]
            )
            action.edit = ls.to_edit((file, edit) for edit in edits)
            actions.append(action)
    return actions


@server.feature(
    lsp.TEXT_DOCUMENT_COMPLETION,
    lsp.CompletionOptions(trigger_characters=["(", "?", ":"]),
)
def _complete(ls: PddlServer, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    names = ls.names_in(params.text_document.uri)
    span, suggestions = completions(names, ls.to_point(names.file, params.position))
    replaced = ls.to_range(names.file, span)
    return [
        lsp.CompletionItem(
            text,
            kind=lsp.CompletionItemKind[_KINDS[kind] if kind else "Keyword"],
            detail=detail or None,
            sort_text=f"{rank:05}",
            text_edit=lsp.TextEdit(replaced, text),
        )
        for rank, (text, kind, detail) in enumerate(suggestions)
    ]


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
def _hover(ls: PddlServer, params: lsp.HoverParams) -> lsp.Hover | None:
    names, found = ls.under_cursor(params.text_document.uri, params.position)
    if not found or not (description := names.description(found.symbol)):
        return None
    declaration, comment = description
    # Inside the fence, nothing in a comment can become a link or a picture.
    code = (
        f"; {comment}\n{declaration}"
        if comment and comment not in declaration
        else declaration
    )
    fence = "`" * max(3, code.count("`") + 1)
    content = lsp.MarkupContent(
        lsp.MarkupKind.Markdown, f"{found.symbol.kind}\n{fence}pddl\n{code}\n{fence}"
    )
    return lsp.Hover(content, ls.to_range(names.file, found.span))


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
def _definition(ls: PddlServer, params: lsp.DefinitionParams) -> lsp.Location | None:
    names, found = ls.under_cursor(params.text_document.uri, params.position)
    if not found or not (place := names.declarations.get(found.symbol)):
        return None
    return ls.to_location(place.file, place.occurrence.span)


@server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
def _references(ls: PddlServer, params: lsp.ReferenceParams) -> list[lsp.Location]:
    names, found = ls.under_cursor(params.text_document.uri, params.position)
    places = names.references(found.symbol) if found else []
    return [
        ls.to_location(file, occurrence.span)
        for file, occurrence in places
        if params.context.include_declaration or not occurrence.declares
    ]


@server.feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(
    ls: PddlServer, params: lsp.PrepareRenameParams
) -> lsp.Range | None:
    names, found = ls.under_cursor(params.text_document.uri, params.position)
    return ls.to_range(names.file, found.span) if found else None


@server.feature(lsp.TEXT_DOCUMENT_RENAME)
def _rename(ls: PddlServer, params: lsp.RenameParams) -> lsp.WorkspaceEdit | None:
    names, found = ls.under_cursor(params.text_document.uri, params.position)
    if not found:
        return None
    try:
        return ls.to_edit(names.renamed(found.symbol, params.new_name.strip()))
    except InputError as error:
        raise JsonRpcException(str(error), lsp.LSPErrorCodes.RequestFailed) from None


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _outline(
    ls: PddlServer, params: lsp.DocumentSymbolParams
) -> list[lsp.DocumentSymbol]:
    names = ls.names_in(params.text_document.uri)

    def symbol(entry: OutlineEntry) -> lsp.DocumentSymbol:
        return lsp.DocumentSymbol(
            entry.name,
            lsp.SymbolKind[_KINDS[entry.kind] if entry.kind else "Namespace"],
            ls.to_range(names.file, entry.whole),
            ls.to_range(names.file, entry.name_span),
            children=[symbol(child) for child in entry.children],
        )

    return [symbol(entry) for entry in outline(names)]
