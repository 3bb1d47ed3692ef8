"""`run` and `observe`, as the command line's contract has them."""

import json

import pytest

from planproof.cli import main


@pytest.fixture
def scene(scene_file):
    return str(scene_file(("red can", 0.4, 0), ("pink tray", 0.5, 0.26)))


def test_run_prints_json_only_and_progress_apart(scene, capsys):
    assert main(["run", "Put the can in the tray", "--scene", scene, "--json"]) == 0
    out, err = capsys.readouterr()
    result = json.loads(out)
    assert (result["outcome"], result["cycles"], result["actions"]) == ("complete", 1, 2)
    assert [(each["color"], each["category"]) for each in result["world"]] == [
        ("red", "can"),
        ("pink", "tray"),
    ]
    assert result["world"][0]["position"] == pytest.approx([0.5, 0.26, 0.039], abs=0.075)
    assert "no language model" in result["proposer"]
    assert "(place red_can_1 pink_tray)" in err


def test_an_abstention_exits_with_1_and_points_to_a_model(scene, capsys):
    assert main(["run", "Polish \x1b[2J the can", "--scene", scene]) == 1
    out, err = capsys.readouterr()
    assert out.startswith("abstained") and "--model" in out and "olish" in out
    assert "\x1b" not in out + err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--scene", "kitchn"], "did you mean 'kitchen'"),
        (["--disturb", "slip,quake"], "no disturbance 'quake'"),
        (["--seed", "-1"], "0 or more"),
        (["--cycles", "0"], "1 or more"),
        (["--domain", "tabeltop"], "tabletop"),
    ],
)
def test_bad_options_exit_with_2(options, cause, capsys):
    assert main(["run", "Put the cans in the tray", *options]) == 2
    assert cause in capsys.readouterr().err


def test_an_earlier_run_is_not_overwritten(tmp_path, capsys):
    (tmp_path / "events.jsonl").write_text("earlier")
    assert main(["run", "Put the cans in the tray", "--out", str(tmp_path)]) == 2
    assert "not empty" in capsys.readouterr().err
    assert (tmp_path / "events.jsonl").read_text() == "earlier"


def test_observe_prints_objects_and_facts_and_saves_a_picture(scene, tmp_path, capsys):
    assert main(["observe", "--camera", "sim", "--scene", scene, "--json", "--out", str(tmp_path)]) == 0
    seen = json.loads(capsys.readouterr().out)
    assert [(each["name"], each["category"], each["color"]) for each in seen["objects"]] == [
        ("pink_tray", "tray", "pink"),
        ("red_can_1", "can", "red"),
    ]
    assert seen["objects"][1]["position"] == pytest.approx([0.4, 0, 0.035], abs=0.005)
    assert "(on-table red_can_1)" in seen["facts"]
    assert main(["observe", "--scene", scene, "--out", str(tmp_path)]) == 0
    assert "red_can_1" in capsys.readouterr().out
    assert sorted(path.name for path in tmp_path.glob("*.png")) == ["observation-2.png", "observation.png"]


def test_observe_says_once_that_a_category_is_unknown(shared, tmp_path, capsys):
    frame = str(shared / "rgbd" / "frame0")
    assert main(["observe", "--camera", frame, "--detector", "built-in", "--out", str(tmp_path)]) == 0
    out = capsys.readouterr().out
    assert out.count("(has-category yellow_unknown_1 ") == 1
    assert "(has-category yellow_unknown_1 ?)" in out


def test_a_fault_that_found_no_moment_is_named(scene_file, capsys):
    done = str(scene_file(("pink tray", 0.5, 0.26), ("red can", 0.5, 0.26)))
    assert main(["run", "Put the can in the tray", "--scene", done, "--disturb", "slip"]) == 0
    assert "not injected, for want of a moment: slip" in capsys.readouterr().out
