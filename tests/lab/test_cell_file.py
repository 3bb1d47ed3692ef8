import re
from pathlib import Path

import pytest

from planproof import InputError, load_cell
from planproof.environments.arm.devices import described
from planproof.perception.workspace import STOCK_HAND


@pytest.fixture
def cell(tmp_path):
    def load(text):
        (tmp_path / "planproof.toml").write_text(text)
        return load_cell(tmp_path)

    return load


def test_without_a_file_there_is_no_address_and_the_arm_is_slow(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = load_cell()
    assert (file.path, file.arm.address, file.arm.speed, file.workspace.hand) == (None, None, 0.1, STOCK_HAND)


def test_the_manual_shows_the_defaults(cell):
    manual = (Path(__file__).parents[2] / "docs/robot/real-cell.md").read_text()
    shown, usual = cell(re.findall(r"```toml\n(.*?)```", manual, re.S)[-1]), cell("")
    assert (shown.arm, shown.camera, shown.workspace, shown.rules) == (
        usual.arm,
        usual.camera,
        usual.workspace,
        usual.rules,
    )


def test_paths_are_relative_to_the_file(cell, tmp_path):
    file = cell('[camera]\nsource = "take.db3"\ncalibration = "wrist.json"')
    assert (Path(file.camera.source), file.camera.calibration) == (
        tmp_path / "take.db3",
        tmp_path / "wrist.json",
    )


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ('[robot]\nadress = "x"', 2, "did you mean 'address'?"),
        ("[robbot]\nspeed = 0.1", 1, "did you mean 'robot'?"),
        ("[robot]\nspeed = 10", 2, "0.5"),
        ("[robot]\nspeed = nan", 2, "0.5"),
        ("[robot]\nspeed = true", 2, "number"),
        ('[robot]\nrealtime = "false"', 2, "true or false"),
        ('[robot]\naddress = " "', 2, "names nothing"),
        ('[camera]\nmount = "wirst"', 2, "did you mean 'wrist'?"),
        ("[work_area]\nx = [300, 700]", 2, "3"),
        ("[work_area]\ny = [0.3, -0.3]", 2, "smaller number comes first"),
        ("[work_area]\nx = [0.3, 1.2]", 1, "must lie on the table"),
        ("[[looks]]\nposition = [0.4, 0, 0.5]\n[[looks]]\nposition = [0.4, 0, 0.0]", 4, "look 2"),
        ("[[looks]]\nposition = [0.4, 0, 0.5]\nyaw = 90", 3, "3.14"),
        ("[[looks]]\nposition = [0.4, 0, 0.1]", 2, "under 0.2 m"),
        ("[looks]\nposition = [0.4, 0, 0.5]", 1, "[[looks]]"),
        ("format = 2", 1, "format 1"),
    ],
)
def test_a_slip_is_an_error_at_its_line(cell, text, line, said):
    with pytest.raises(InputError) as caught:
        cell(text)
    finding = caught.value.finding
    assert finding.position.line == line
    assert said in f"{finding.message} {finding.fix}"


@pytest.mark.parametrize("robot", ["simm", "Franka", "simulator", "", "http://127.0.0.1", "127.0.0.1:1337"])
def test_what_is_no_address_is_not_looked_up(cell, robot):
    with pytest.raises(InputError, match="not sim, franka, an address or file"):
        described(cell(""), robot)


@pytest.mark.parametrize(
    ("text", "line", "kind"),
    [
        ('[robot]\nadress = "x"', 2, "unknown-key"),
        ("[[looks]]\nposition = [0.4, 0, 0.5]\n[[looks]]\nyaw = 0", 3, "missing-key"),
        ("[camera]\nfps = 30.0", 2, "wrong-type"),
        ("robot = 3", 1, "wrong-type"),
        ("looks = [1]", 1, "wrong-type"),
        ("[robot]\nspeed = inf", 2, "bad-value"),
        ('[table]\nx = [0, "1"]', 2, "bad-value"),
        ("novel = 1\nformat = 2", 2, "bad-value"),
    ],
)
def test_a_mistake_has_its_code(cell, text, line, kind):
    with pytest.raises(InputError) as caught:
        cell(text)
    assert (caught.value.finding.position.line, caught.value.finding.kind) == (line, kind)
