"""`planproof lsp` as a program, driven by pygls's client as an editor would."""

import asyncio
import sys
from pathlib import Path

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient
from pygls.uris import to_fs_path

from planproof import check_pack, new_pack, validate

DOMAIN = """\
(define (domain depot)
  (:requirements :typing :negative-preconditions :numeric-fluents :universal-preconditions)
  (:types crate place - object dock - place)
  (:predicates
    (at ?c - crate ?p - place) ; where a crate stands
    (held ?c - crate)
    (here ?p - place))
  (:functions (fuel))
  (:action lift
    :parameters (?c - crate ?p - place)
    :precondition (and (at ?c ?p) (here ?p) (forall (?c - crate) (not (held ?c))))
    :effect (and (held ?c) (not (at ?c ?p))))
  (:action drop
    :parameters (?c - crate ?d - dock)
    :precondition (and (held ?c) (here ?d))
    :effect (and (at ?c ?d) (not (held ?c))))
  (:action drive
    :parameters (?from ?to - place)
    :precondition (and (here ?from) (>= (fuel) 1))
    :effect (and (here ?to) (not (here ?from)) (decrease (fuel) 1))))
"""
PROBLEM = """\
(define (problem one)
  (:domain depot)
  (:objects box tin - crate yard - place quay - dock)
  (:init (at box yard) (at tin yard) (here yard) (= (fuel) 3))
  (:goal (at box quay)))
"""
PLAN = "(lift box yard)\n(drive yard quay)\n(drop box quay)\n"
D, P, PLAN_FILE = "depot.pddl", "problems/p1.pddl", "plans/p1.plan"
TEXTS = {D: DOMAIN, P: PROBLEM, PLAN_FILE: PLAN}


def units(text):
    return len(text.encode("utf-16-le")) // 2


class Editor:
    def __init__(self, root):
        self.root, self.texts, self.shown, self.version = root, {}, {}, 0
        self.loop = asyncio.new_event_loop()
        self.client = LanguageClient("test", "1")

        @self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params):
            self.shown[self.name(params.uri)] = params.diagnostics

        self.wait(self.client.start_io(sys.executable, "-m", "planproof", "lsp"))
        self.ask("initialize", lsp.InitializeParams(lsp.ClientCapabilities(), root_uri=root.as_uri()))
        self.client.initialized(lsp.InitializedParams())

    def wait(self, awaitable):
        return self.loop.run_until_complete(asyncio.wait_for(awaitable, 120))

    def ask(self, method, params):
        return self.wait(getattr(self.client, f"{method}_async")(params))

    def stop(self):
        self.ask("shutdown", None)
        self.client.exit(None)
        self.wait(self.client.stop())
        assert self.client._server.returncode == 0
        self.loop.close()

    def name(self, uri):
        return Path(to_fs_path(uri)).relative_to(self.root).as_posix()

    def uri(self, name):
        return (self.root / name).as_uri()

    def write(self, name, text):
        """Opens or changes it, and gives its diagnostics."""
        self.version += 1
        self.settle()
        self.shown.pop(name, None)
        if name in self.texts:
            which = lsp.VersionedTextDocumentIdentifier(self.version, self.uri(name))
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(which, [change]))
        else:
            item = lsp.TextDocumentItem(self.uri(name), "pddl", self.version, text)
            self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        self.texts[name] = text
        return self.until(name, lambda _: True)

    def settle(self):
        self.ask(
            "text_document_hover",
            lsp.HoverParams(lsp.TextDocumentIdentifier(self.uri("none")), lsp.Position(0, 0)),
        )

    def until(self, name, holds):
        async def poll():
            while name not in self.shown or not holds(self.shown[name]):
                await asyncio.sleep(0.002)

        self.wait(poll())
        return list(self.shown[name])

    def close_all(self):
        for name in list(self.texts):
            self.settle()
            self.shown.pop(name, None)
            self.client.text_document_did_close(
                lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(self.uri(name)))
            )
            self.until(name, lambda shown: not shown)
        self.texts.clear()

    def text(self, name):
        return self.texts.get(name) or (self.root / name).read_text()

    def cursor(self, name, marked):
        """At the `|`, in the first place where the text around it stands."""
        if name not in self.texts:
            self.write(name, self.text(name))
        before = self.text(name)[: self.text(name).index(marked.replace("|", "")) + marked.index("|")]
        position = lsp.Position(before.count("\n"), units(before.rpartition("\n")[2]))
        return {"text_document": lsp.TextDocumentIdentifier(self.uri(name)), "position": position}

    def offset(self, text, position):
        lines = text.split("\n")
        start = lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
        return sum(len(line) + 1 for line in lines[: position.line]) + len(start)

    def covered(self, name, place):
        text = self.text(name)
        return text[self.offset(text, place.start) : self.offset(text, place.end)]

    def edited(self, edit):
        texts = {}
        for uri, edits in edit.changes.items():
            old = text = self.text(self.name(uri))
            for each in sorted(edits, key=lambda each: each.range.start, reverse=True):
                text = (
                    text[: self.offset(old, each.range.start)]
                    + each.new_text
                    + text[self.offset(old, each.range.end) :]
                )
            texts[self.name(uri)] = text
        return texts

    def fixes(self, name, diagnostic):
        which = lsp.TextDocumentIdentifier(self.uri(name))
        params = lsp.CodeActionParams(which, diagnostic.range, lsp.CodeActionContext([diagnostic]))
        actions = self.ask("text_document_code_action", params)
        return {
            each.title: self.edited(each.edit)[name]
            for each in actions
            if each.diagnostics[0].code == diagnostic.code
        }

    def rename(self, name, marked, new):
        params = lsp.RenameParams(**self.cursor(name, marked), new_name=new)
        return self.edited(self.ask("text_document_rename", params))


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    root = tmp_path_factory.mktemp("my project é")
    for name, text in {**TEXTS, "other/p1.pddl": PROBLEM.replace("depot", "attic")}.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    editor = Editor(root)
    yield editor
    editor.stop()


@pytest.fixture
def editor(running):
    yield running
    running.close_all()


def test_findings_come_as_one_types_and_go_when_mended(editor):
    assert editor.write(D, DOMAIN) == []
    (found,) = editor.write(D, DOMAIN.replace("(and (held ?c) (here", "(and (hled ?c) (here"))
    assert (found.code, found.severity, editor.covered(D, found.range)) == ("unknown-predicate", 1, "hled")
    assert editor.write(D, DOMAIN) == []


def test_places_are_right_after_wide_characters_and_with_windows_line_ends(editor):
    text = PROBLEM.replace("box", "📦").replace("(here yard)", "(heer yard)").replace("\n", " ; \f\r\n")
    (found,) = editor.write(P, text)
    assert editor.covered(P, found.range) == "heer"
    assert editor.rename(P, "(at tin ya|rd)", "lot")[P] == text.replace("yard", "lot")


def test_a_problem_and_its_plan_follow_the_unsaved_domain(editor):
    assert editor.write(P, PROBLEM) == editor.write(PLAN_FILE, PLAN) == []
    editor.write(D, DOMAIN.replace("here", "near"))
    assert editor.until(P, bool)[0].code == "unknown-predicate"
    (found,) = editor.until(PLAN_FILE, bool)
    assert editor.name(found.related_information[0].location.uri) == P
    editor.write(D, DOMAIN)
    editor.until(PLAN_FILE, lambda shown: not shown)


def test_a_file_without_its_partner_says_so(editor):
    assert [each.code for each in editor.write("other/p1.pddl", editor.text("other/p1.pddl"))] == [
        "no-domain"
    ]
    assert [each.code for each in editor.write("a/b/sas_plan", PLAN)] == ["not-checked"]
    assert editor.write("a/b/sas_plan", f"; problem: ../../{P}\n{PLAN}") == []


def test_a_plans_failing_step_is_marked(editor):
    (found,) = editor.write(PLAN_FILE, "(lift box yard) (drop box quay)\n")
    assert editor.covered(PLAN_FILE, found.range) == "(drop box quay)"
    assert "(here quay) is false" in found.message
    (found,) = editor.write(PLAN_FILE, "(lift box yard)\n(drive yard quay)\n; the end\n")
    assert (found.code, found.range.start.line) == ("goal", 1)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (D, "(and (held ?c) (here", "(and (hled ?c) (here"),
        (D, "(here ?d)", "(here ?dd)"),
        (D, "?d - dock)", "?d - dok)"),
        (D, "(here ?d))", "(here ?d)"),
        (D, "(here ?d))", "(here ?d)))"),
        (D, "(and (at ?c ?d)", "(and at ?c ?d)"),
        (D, "(at ?c ?d)", "(at ?d ?c)"),
        (D, "(at ?c ?d)", "(at ?c, ?d)"),
        (D, "(>= (fuel) 1)", "((fuel) >= 1)"),
        (D, "(>= (fuel) 1)", "(>= fuel 1)"),
        (D, "(decrease (fuel) 1)", "(= (fuel) (- (fuel) 1))"),
        (D, "; where", "// where"),
        (D, "?d - dock)", "?d -dock)"),
        (D, "?d - dock)", "?d \u2013 dock)"),
        (D, "(held ?c - crate)", "(held ?c - crate) (idle ?c - crate)"),
        (D, "(here ?d)", "(here ?d) (here ?d)"),
        (D, " :universal-preconditions", ""),
        (D, ":effect (and (at", ":efect (and (at"),
        (P, "tin - crate", "tin"),
        (P, "(= (fuel) 3)", "(fuel 3)"),
        (P, "(here yard)", "(here yard) (not (held box))"),
        (PLAN_FILE, "(drive yard quay)\n", ""),
        (PLAN_FILE, "\n(drop box quay)", ""),
        (PLAN_FILE, "(drop", "(dorp"),
        (PLAN_FILE, "(lift box yard)\n", "(lift box yard)\n(lift box yard)\n"),
    ],
)
def test_the_first_quick_fix_restores_the_file(editor, name, old, new):
    found = editor.write(name, TEXTS[name].replace(old, new, 1))
    found.sort(key=lambda each: each.severity)
    assert next(iter(editor.fixes(name, found[0]).values())) == TEXTS[name]


@pytest.mark.parametrize(
    ("name", "old", "new", "title"),
    [
        (D, "(here ?d)", "(here ?d) (open ?d)", "Add (open ?d - dock) to :predicates"),
        (D, "  (:functions (fuel))\n", "", "Add (fuel) to :functions"),
        (D, "?d - dock)", "?d - dock ?spare - place)", "Allow unused-parameter here"),
        (P, "(here yard)", "(here yard) (at keg yard)", "Add keg - crate to :objects"),
        (P, " (= (fuel) 3)", "", "Add (= (fuel) 0)"),
        (
            P,
            "(:init (at box yard) (at tin yard)",
            "(:init (and (at box yard) (at tin yard))",
            "Remove the '(and'",
        ),
    ],
)
def test_other_quick_fixes_remove_their_finding(editor, name, old, new, title):
    found = editor.write(name, TEXTS[name].replace(old, new, 1))[0]
    left = editor.write(name, editor.fixes(name, found)[title])
    assert not [each for each in left if each.code == found.code or each.severity == 1]


@pytest.mark.parametrize(
    ("name", "old", "typed", "expected"),
    [
        (D, "(here ?d)", "(here |)", ["?d"]),
        (D, "(here ?d))", "(at ?|", ["?c"]),
        (D, "?d - dock", "?d - |", ["crate", "place", "dock", "object"]),
        (D, "(>= (fuel) 1)", "(>= (f|) 1)", ["fuel", "+", "-", "*", "/"]),
        (D, ":effect (and (at", ":e| (and (at", [":parameters", ":precondition", ":effect"]),
        (D, "where a", "where (|", []),
        (P, "(here yard)", "(here |)", ["yard", "quay"]),
        (P, "(here yard)", "(h|", ["at", "held", "here", "="]),
        (PLAN_FILE, "(drop box quay)", "(d|", ["lift", "drop", "drive"]),
        (PLAN_FILE, "(drop box quay)", "(drop box |)", ["quay"]),
    ],
)
def test_completion_offers_what_fits(editor, name, old, typed, expected):
    editor.write(name, TEXTS[name].replace(old, typed.replace("|", ""), 1))
    before = TEXTS[name][: TEXTS[name].index(old)]
    items = editor.ask(
        "text_document_completion", lsp.CompletionParams(**editor.cursor(name, before + typed))
    )
    assert [each.label for each in items] == expected


def test_hover_and_definition_lead_from_a_problem_or_a_plan_to_the_domain(editor):
    shown = editor.ask("text_document_hover", lsp.HoverParams(**editor.cursor(P, "(a|t box"))).contents.value
    assert "; where a crate stands\n(at ?c - crate ?p - place)" in shown
    shown = editor.ask(
        "text_document_hover", lsp.HoverParams(**editor.cursor(PLAN_FILE, "(dr|op"))
    ).contents.value
    assert "(:action drop\n  :parameters" in shown
    for marked, file, line in (("(dr|op", D, 12), ("b|ox", P, 2)):
        place = editor.ask(
            "text_document_definition", lsp.DefinitionParams(**editor.cursor(PLAN_FILE, marked))
        )
        assert (editor.name(place.uri), place.range.start.line) == (file, line)


def test_references_cover_the_domains_own_problems(editor):
    params = lsp.ReferenceParams(lsp.ReferenceContext(False), **editor.cursor(D, "(he|re ?p - place"))
    places = editor.ask("text_document_references", params)
    assert [editor.name(each.uri) for each in places] == [D] * 5 + [P]


@pytest.mark.parametrize(
    ("name", "marked", "old", "files"),
    [
        (P, "(he|re", "here", {D, P}),
        (D, "(:action dri|ve", "drive", {D, PLAN_FILE}),
        (PLAN_FILE, "qu|ay", "quay", {P, PLAN_FILE}),
        (D, "- do|ck", "dock", {D, P}),
        (D, "(fu|el)", "fuel", {D, P}),
        (D, "dep|ot", "depot", {D, P}),
    ],
)
def test_a_rename_reaches_every_file(editor, name, marked, old, files):
    renamed = editor.rename(name, marked, "other")
    assert renamed == {
        file: TEXTS[file].replace("where", "WHERE").replace(old, "other").replace("WHERE", "where")
        for file in files
    }
    assert validate(*{**TEXTS, **renamed}.values())


def test_a_variable_is_renamed_only_where_it_is_bound(editor):
    lines = editor.rename(D, "(and (at ?|c ?p)", "load")[D].split("\n")
    assert [number for number, line in enumerate(lines) if "?load" in line] == [9, 10, 11]
    assert "(forall (?c - crate) (not (held ?c)))" in lines[10]


@pytest.mark.parametrize(
    ("marked", "new"), [("(he|ld", "here"), ("(he|ld", "and"), ("(he|ld", "a) (b"), ("(?|from", "?to")]
)
def test_a_name_that_would_change_the_meaning_is_refused(editor, marked, new):
    with pytest.raises(JsonRpcException, match=r"already|cannot be a name"):
        editor.rename(D, marked, new)


def test_a_pack_passes_its_tests_after_renames(editor):
    new_pack(editor.root / "pack")
    renames = [
        ("(lies|-in", "rests-in"),
        ("(:action ta|ke", "fetch"),
        ("(door ?fr|om", "?one"),
        ("- ro|om", "hall-type"),
    ]
    for marked, new in renames:
        for name, text in editor.rename("pack/domain.pddl", marked, new).items():
            (editor.root / name).write_text(text)
        editor.close_all()
    assert "{one}" in editor.text("pack/domain.toml")
    report = check_pack(editor.root / "pack")
    assert report and not report.lint.findings


def test_the_outline_holds_while_an_action_is_unfinished(editor):
    editor.write(D, DOMAIN.replace("(here ?d))", "(here"))
    params = lsp.DocumentSymbolParams(lsp.TextDocumentIdentifier(editor.uri(D)))
    outline = {
        each.name: [child.name for child in each.children]
        for each in editor.ask("text_document_document_symbol", params)
    }
    assert list(outline) == [":requirements", ":types", ":predicates", ":functions", "lift", "drop", "drive"]
    assert outline[":predicates"] == ["at", "held", "here"]


def test_every_stage_of_typing_a_file_gets_an_answer(editor):
    for name, text in TEXTS.items():
        for end in range(1, len(text), 13):
            found = editor.write(name, text[:end])
            cursor = editor.cursor(name, text[:end] + "|")
            editor.ask("text_document_completion", lsp.CompletionParams(**cursor))
            editor.ask("text_document_hover", lsp.HoverParams(**cursor))
            editor.ask("text_document_document_symbol", lsp.DocumentSymbolParams(cursor["text_document"]))
            for each in found[:2]:
                editor.fixes(name, each)
        assert editor.write(name, text) == []


def test_only_what_no_other_file_needs_is_offered_for_removal(editor):
    def offered(text):
        (found,) = editor.write(D, text)
        return editor.fixes(D, found)

    spare = DOMAIN.replace("(?from ?to - place)", "(?from ?via ?to - place)")
    assert list(offered(spare)) == ["Allow unused-parameter here"]
    unplanned = DOMAIN.replace(":action drive", ":action roll")
    assert offered(spare.replace(":action drive", ":action roll"))["Remove ?via"] == unplanned
    assert offered(unplanned.replace("?to - place)", "?to - place ?c - crate)"))["Remove ?c"] == unplanned
    editor.write(P, PROBLEM.replace("(here yard)", "(here yard) (red box)"))
    assert list(offered(DOMAIN.replace("(held ?c - crate)", "(held ?c - crate) (red ?c - crate)"))) == [
        "Allow unused-predicate here"
    ]
