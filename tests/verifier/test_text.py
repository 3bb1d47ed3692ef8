"""Text on its way in from files, and on its way out to a terminal."""

import pickle

import pytest

from planproof.verifier import Finding, InputError, Position, read_text, render
from planproof.verifier.files.json_files import read_json_lines
from planproof.verifier.plans.steps import read_step
from planproof.verifier.validation.inputs import is_path


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_usual_encoding_gives_the_same_text(tmp_path, encoding, line_end):
    text = "; café \u2019\n(take mug)\n"
    (tmp_path / "plan").write_bytes(text.replace("\n", line_end).encode(encoding))
    assert read_text(tmp_path / "plan") == text


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_windows_1252_accent_is_kept_as_its_byte(tmp_path, line_end):
    (tmp_path / "plan").write_bytes("; café cafè\n(take mug)\n".replace("\n", line_end).encode("cp1252"))
    assert read_text(tmp_path / "plan") == "; caf\udce9 caf\udce8\n(take mug)\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_json_lines_keep_their_numbers_and_lose_only_a_torn_end(tmp_path, encoding):
    (tmp_path / "log").write_bytes('{"a": "é"}\r\n\r\n[2],\r\n{"b'.encode(encoding))
    assert read_json_lines(tmp_path / "log", "bad", torn=True) == [(1, {"a": "é"}), (3, [2])]
    with pytest.raises(InputError, match=r"log:4.*not JSON"):
        read_json_lines(tmp_path / "log", "bad")


def test_a_step_is_read_in_each_of_its_spellings():
    assert {read_step(text) for text in ("(on a b)", " on a b ", "on(a, b)")} == {("on", ("a", "b"))}
    assert {read_step(text) for text in ("", "()", "(on (a) b)", "(a) (b)")} == {None}


def test_a_string_is_a_path_if_it_exists_or_is_one_word_with_a_dot_or_slash(tmp_path):
    (tmp_path / "my plan (1)").touch()
    assert all(map(is_path, [str(tmp_path / "my plan (1)"), "absent.pddl", "a/b", tmp_path / "x y"]))
    assert not any(map(is_path, ["", "(go a.b)", "go a.b", "done."]))


@pytest.mark.parametrize(
    ("name", "kind"), [("absent", "missing-file"), ("", "unreadable-file"), ("png", "not-text")]
)
def test_an_unusable_file_is_named(tmp_path, name, kind):
    (tmp_path / "png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    with pytest.raises(InputError) as error:
        read_text(tmp_path / name)
    assert (error.value.finding.kind, error.value.finding.position.file) == (kind, str(tmp_path / name))


def test_control_characters_never_reach_the_terminal():
    nasty = "a\x1b[2J\r\x07\u202e\x9b"
    text = render(Finding("syntax", nasty, position=Position(nasty, 1, 2, nasty), fix=nasty))
    assert text.replace("\n", "").isprintable()


def test_a_long_line_is_shown_around_the_fault():
    line = "x" * 5000 + "FAULT" + "y" * 5000
    _, excerpt, carets = render(
        Finding("syntax", "bad", position=Position("f", 1, 5001, line, 5))
    ).splitlines()
    assert len(excerpt) < 120
    assert excerpt.index("FAULT") == carets.index("^^^^^")


def test_an_input_error_crosses_processes():
    error = InputError.of("bad-scene", "no objects", "scene.json", 3, fix="add one")
    assert str(pickle.loads(pickle.dumps(error))) == "scene.json:3: no objects (add one)"
