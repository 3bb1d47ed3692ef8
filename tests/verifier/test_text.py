"""Text on its way in from files, and on its way out to a terminal."""

import pickle

import pytest

from planproof.verifier import Finding, InputError, Position, read_text, render


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_usual_encoding_gives_the_same_text(tmp_path, encoding, line_end):
    text = "; café \u2019\n(take mug)\n"
    (tmp_path / "plan").write_bytes(text.replace("\n", line_end).encode(encoding))
    assert read_text(tmp_path / "plan") == text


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
