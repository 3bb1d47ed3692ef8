"""The command line, through real franky, against franky-sim. MuJoCo's state is the judge."""

import json
import math
import signal

import numpy as np
import pytest

from planproof.environments.arm import devices
from planproof.robot.arm import Halted

pytestmark = pytest.mark.franky

RUN = ("run", "Put the red cube in the pink tray", "--robot", "franka", "--out", "run", "--json")
ONE_CUBE = (("pink tray", 0.5, -0.2), ("red cube", 0.45, 0.1))


def is_in(item, tray):
    return max(abs(item[0] - tray[0]), abs(item[1] - tray[1])) < 0.09 and item[2] < 0.05


def is_held(truth, index=1):
    return math.dist(truth["objects"][index], truth["grip"]) < 0.02 and truth["grip"][2] > 0.1


def of_kind(events, kind):
    return [event for event in events if event["event"] == kind]


def test_a_table_is_sorted(franka):
    rig = franka(
        ("pink tray", 0.55, -0.24),
        ("grey tray", 0.55, 0.24),
        ("red cube", 0.36, 0.1, {"yaw": 0.5}),
        ("red can", 0.6, 0.0),
        ("yellow cube", 0.35, -0.15),
        ("blue cube", 0.46, -0.03),
    )
    before = rig.truth()["objects"]
    instruction = "Put the red objects in the pink tray, and the yellow cube in the grey tray"
    status, result, said = rig.planproof(
        "run", instruction, "--robot", "franka", "--out", "run", answers="y\ny\n"
    )
    assert (status, result["outcome"], result["actions"]) == (0, "complete", 6), said
    truth = rig.truth()
    pink, grey, cube, can, yellow, blue = truth["objects"]
    assert (is_in(cube, pink), is_in(can, pink), is_in(yellow, grey)) == (True, True, True)
    assert np.allclose([pink, grey, blue], [before[0], before[1], before[5]], atol=0.002)
    assert truth["lowest"] > 0.009
    assert "world" not in result
    assert result["robot"] == f"Franka at {rig.address} (franky)"
    assert said.index("Goal: ") < said.index("Move the arm?") < said.index("action 1")
    assert len(of_kind(rig.events(), "acted")) == 6


@pytest.mark.parametrize("answers", ["n\n", "\n", "yes please\n"])
def test_nothing_moves_without_a_yes(franka, answers):
    rig = franka(*ONE_CUBE)
    status, result, _ = rig.finish(rig.begin(*RUN), answers)
    assert (status, result["outcome"], rig.truth()["motions"]) == (1, "abstained", 0)


def test_at_the_look_pose_the_first_question_is_the_plan_and_a_dry_run_asks_none(franka):
    # All of this table shows from there.
    rig = franka(*ONE_CUBE, speed=0.1, more="[table]\nx = [0.25, 0.75]\ny = [-0.42, 0.42]\n")
    status, seen, _ = rig.planproof("observe", "--move", "--yes")
    assert (status, len(seen["objects"])) == (0, 2)
    before = rig.at_rest()
    assert 0.1 < before["fastest"] < 0.1 * 2.61 * 1.1

    status, result, said = rig.finish(rig.begin(*RUN), "n\n")
    assert (status, result["reason"]) == (1, "the plan was not confirmed")
    assert "Goal: red_cube_1 is in pink_tray." in said
    assert "Move to look?" not in said

    status, result, _ = rig.planproof(*RUN[:4])
    assert (status, result["error"]) == (2, "not-confirmed")

    status, result, _ = rig.planproof(*RUN[:4], "--dry-run")
    assert (status, result["outcome"], result["actions"]) == (0, "planned", 0)
    lowest = min(
        (each for each in result["motions"][0]["motions"] if "position" in each),
        key=lambda m: m["position"][2],
    )
    assert math.dist(lowest["position"], before["objects"][1]) < 0.01
    assert rig.truth()["motions"] == before["motions"]
    assert rig.truth()["qpos"][7:9] == pytest.approx(before["qpos"][7:9], abs=1e-4)


def test_after_a_reflex_the_arm_recovers_rises_and_looks_again(franka):
    rig = franka(*ONE_CUBE)
    rig.inject("reflex", "communication", when="moving")
    rig.inject("reflex", "contact", when="low")
    rig.inject("reflex", "discontinuity", when="carrying")
    status, result, said = rig.finish(rig.begin(*RUN, "--yes"))
    truth, events = rig.truth(), rig.events()
    assert (status, result["outcome"], is_in(*truth["objects"][::-1])) == (0, "complete", True), said
    startled = [e for e in events if e["event"] == "startled" or e.get("outcome") == "reflex"]
    assert [e["detail"].split()[0] for e in startled] == ["communication", "contact", "discontinuity"]
    assert all(events[events.index(event) + 1]["event"] == "looked" for event in startled)
    recoveries = [index for index, entry in enumerate(truth["log"]) if entry["what"] == "recovered"]
    assert len(recoveries) == 3
    for index in recoveries:
        began, ended = truth["log"][index + 1 : index + 3]
        *aside, up = np.subtract(ended["grip"], began["grip"])
        assert up > 0.01 > math.hypot(*aside)


def test_recoveries_are_bounded(franka):
    rig = franka(*ONE_CUBE, more="[safety]\nrecoveries = 1\n")
    rig.inject("reflex", "contact", when="low")
    rig.inject("reflex", "contact", when="carrying")
    status, result, _ = rig.finish(rig.begin(*RUN, "--yes"))
    truth = rig.at_rest()
    assert (status, result["outcome"], result["holding"]) == (1, "failed", "red_cube_1")
    assert result["reason"].startswith("contact reflex")
    assert [entry["what"] for entry in truth["log"]][-2:] == ["reflex", "ended"]
    assert is_held(truth)
    rig.events()


def test_an_empty_grasp_is_noticed_and_tried_again(franka):
    rig = franka(*ONE_CUBE)
    rig.inject("snatch", 1, 0.58, 0.2, when="low")
    status, result, _ = rig.finish(rig.begin(*RUN, "--yes"))
    assert [event["outcome"] for event in of_kind(rig.events(), "acted")] == ["empty-grasp", "done", "done"]
    assert (status, result["outcome"], is_in(*rig.truth()["objects"][::-1])) == (0, "complete", True)


@pytest.mark.parametrize("how", ["die", "freeze"])
def test_a_lost_link_ends_the_run(franka, how):
    rig = franka(*ONE_CUBE)
    rig.inject(how, when="carrying")
    status, result, _ = rig.finish(rig.begin(*RUN, "--yes"))
    assert (status, result["outcome"], result["holding"]) == (1, "failed", "red_cube_1")
    assert result["reason"].startswith("the link to the robot is lost")
    assert is_held(json.loads((rig.folder / "last.json").read_text()))
    assert of_kind(rig.events(), "acted")[-1]["outcome"] == "stopped"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_arm_with_its_grip_kept(franka, number):
    rig = franka(*ONE_CUBE)
    process = rig.begin(*RUN, "--yes")
    rig.inject("signal", process.pid, int(number), when="carrying")
    rig.inject("signal", process.pid, int(number), when="now")
    status, result, said = rig.finish(process)
    truth = rig.at_rest()
    assert (status, result["outcome"], result["holding"]) == (128 + number, "failed", "red_cube_1"), said
    assert (truth["moving"], is_held(truth)) == (False, True)
    signalled = next(entry for entry in truth["log"] if entry["what"] == "signal")
    assert truth["motions"] == signalled["motions"]
    assert rig.events()[-1]["reason"].startswith("interrupted")

    status, result, _ = rig.planproof(*RUN[:4], "--yes")
    assert (status, result["error"], is_held(rig.truth())) == (2, "robot-not-ready", True)


def test_the_user_stop_is_not_recovered_from(franka):
    rig = franka(*ONE_CUBE)
    rig.inject("user_stop", when="moving")
    status, result, _ = rig.finish(rig.begin(*RUN, "--yes"))
    assert (status, result["reason"], rig.truth()["motions"]) == (
        1,
        "the user stop was pressed, or a safety rule stopped the robot",
        1,
    )


def test_a_refused_grasp_is_no_grip_and_the_user_stop_holds_the_fingers(franka):
    rig = franka(*ONE_CUBE)
    with devices.arm_of(devices.described(rig.folder), moving=True) as arm:
        rig.inject("jam", when="now")
        with pytest.raises(Halted, match="turns the grasp down"):
            arm.close()
        rig.inject("user_stop", when="now")
        with pytest.raises(Halted, match="user stop"):
            arm.open(0.08)
        assert arm.opening() == pytest.approx(0.04, abs=0.002)


def test_a_table_at_another_height_than_the_cells_stops_the_run(franka):
    rig = franka(*ONE_CUBE, more="[table]\nheight = -0.05\n")
    status, result, _ = rig.finish(rig.begin(*RUN, "--yes"))
    assert (status, result["actions"]) == (1, 0)
    assert "the cell has it at -0.050 m" in result["reason"]


def test_several_looks_are_merged_and_saved(franka):
    looks = "".join(f"[[looks]]\nposition = [0.43, {y}, 0.33]\n" for y in (-0.25, 0.25))
    rig = franka(("red cube", 0.5, 0.36), ("blue can", 0.5, -0.36), ("green cube", 0.5, 0), more=looks)
    _, seen, _ = rig.planproof("observe", "--move", "--yes", "--save", "frames")
    _, again, _ = rig.planproof("observe", "--camera", "frames")
    for look in seen, again:
        found = {each["name"]: each["position"] for each in look["objects"]}
        assert sorted(found) == ["blue_can_1", "green_cube_1", "red_cube_1"]
        for name, true in zip(
            ("red_cube_1", "blue_can_1", "green_cube_1"), rig.truth()["objects"], strict=True
        ):
            assert math.dist(found[name], true) < 0.005

    status, result, _ = rig.planproof(*RUN[:4], "--yes", "--camera", "frames")
    assert (status, "cannot act on the frame folder" in result["findings"][0]["message"]) == (2, True)


def test_doctor_passes_a_sound_cell_and_moves_nothing(franka, chat_server, script):
    rig = franka(*ONE_CUBE)
    before = rig.truth()["qpos"][:9]
    server = chat_server(script.ScriptedModel([("red", "can", "pink")]))
    status, report, _ = rig.planproof("doctor", "--model", server.url)
    assert [script.role_of(body) for body in server.requests] == ["planner"]
    statuses = {check["name"]: check["status"] for check in report["checks"]}
    assert (status, report["ready"]) == (0, True), report
    assert {statuses[name] for name in ("robot", "camera", "calibration", "table", "reach", "model")} == {
        "ok"
    }
    assert (rig.truth()["motions"], rig.truth()["qpos"][:9]) == (0, pytest.approx(before, abs=1e-3))


def test_another_server_version_names_the_build_that_fits(franka):
    rig = franka(*ONE_CUBE)
    rig.inject("speak", 7, when="now")
    status, report, _ = rig.planproof("doctor")
    robot = next(check for check in report["checks"] if check["name"] == "robot")
    assert (status, robot["status"]) == (1, "failed")
    assert "server version 7" in robot["message"]
    assert "by-robot-server-version/7/" in robot["fix"]


@pytest.mark.parametrize("silent", [False, True])
def test_no_robot_at_the_address_is_a_clear_error(franka, silent):
    import socket

    rig = franka(*ONE_CUBE, serving=False)
    with socket.socket() as mute:
        if silent:
            mute.bind((rig.address, 1337))
            mute.listen()
        status, result, said = rig.finish(rig.begin(*RUN, "--yes"))
    assert (status, result["error"]) == (2, "no-robot")
    assert f"no robot answers at {rig.address}" in said
    assert not (rig.folder / "run").exists()


def test_in_a_browser_the_page_of_a_run_is_a_slide_show_of_its_looks(franka, in_browser):
    rig = franka(*ONE_CUBE)
    _, result, _ = rig.planproof(*RUN, "--yes")
    script = """
    const part = (selector) => document.querySelector(`#player ${selector}`);
    // Chromium's virtual time waits for a picture to load, but not for decode().
    if (!part(".slide").complete) await new Promise((loaded) => (part(".slide").onload = loaded));
    if (!part(".slide").naturalWidth) throw new Error("the first slide is no picture");
    const first = part(".slide").src;
    document.querySelector(".ending [data-seek]").click();
    const below = part(".buttons").getBoundingClientRect().bottom - innerHeight;
    const seen = [part(".slide").src !== first, part(".caption").textContent.split(":")[0], below <= 0];
    """
    assert in_browser(rig.folder / result["report"], script, "#t=0") == [True, "Complete", True]
