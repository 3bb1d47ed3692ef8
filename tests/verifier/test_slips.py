import pytest

from planproof.domains.toml_table import TomlTable
from planproof.verifier import InputError
from planproof.verifier.batch.case_files import read_cases
from planproof.verifier.files.json_files import parse_json


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("speed =\u00a00.2", "no-break space (U+00A0)"),
        ("address = \u201crobot\u201d", "left double quotation mark"),
        ("```toml\nspeed = 0.2\n```", "Markdown fence"),
        ('calibration = "C:\\Users\\lab\\c.json"', "backslash twice"),
        ('calibration = "data\\c.json"', "backslash twice"),
        ("speed = 0,2", "decimal point"),
        ("realtime = False", "write false"),
        ("mount = wrist", "double quotes"),
        ("[robot\nspeed = 0.2", "quotes and brackets"),
        ("x = [1, 2", "quotes and brackets"),
    ],
)
def test_toml_slips_are_named(tmp_path, text, fix):
    (file := tmp_path / "a.toml").write_text(f"format = 1\n{text}\n", encoding="utf-8")
    with pytest.raises(InputError) as raised:
        TomlTable.read(file)
    assert fix in raised.value.finding.fix


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ('{"a": 1,\n}', "remove the comma"),
        ('{"a": [1, 2, ]}', "remove the comma"),
        ('// mine\n{"a": 1}', "remove the comment"),
        ("{'a': 1}", "double quotes"),
        ('{"a": True}', "write true"),
        ('{"a": "C:\\data"}', "backslash twice"),
        ("{\n\u201ca\u201d: 1}", "quotation mark"),
    ],
)
def test_json_slips_are_named(text, fix):
    with pytest.raises(InputError) as raised:
        parse_json(text, "bad-scene", "a.json")
    assert fix in raised.value.finding.fix


@pytest.mark.parametrize("text", ["", '{"a": ', '{"a": 1 "b": 2}'])
def test_no_slip_is_invented(text):
    with pytest.raises(InputError) as raised:
        parse_json(text, "bad-scene", "a.json")
    assert raised.value.finding.fix is None


def test_a_windows_path_in_a_case(tmp_path):
    (file := tmp_path / "cases.jsonl").write_text('{"domain": "pddl\\domain.pddl"}\n')
    (case,) = read_cases(file)
    assert "backslash twice" in case.inputs.findings[0].fix
