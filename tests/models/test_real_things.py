"""Real frames and scans of real things, with SAM 2.1 and SigLIP as a user gets them."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

from planproof import observe, plan, run
from planproof.cli import main
from planproof.domains import load_pack
from planproof.perception.detectors.masks import box_iou, box_of
from planproof.perception.frame import save_frame
from planproof.robot.sim.simulation import Simulation

FRAMES = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "real_frames.py"))
MUSTARD, BOWL = 104, 105


def test_every_object_is_found_and_named_only_by_what_it_is(shared):
    folder = shared / "rgbd" / "frame1"
    present = ["mustard", "ketchup", "red bowl", "yellow cup", "granola bars", "toy plane", "cable"]
    absent = ["banana", "mayonnaise", "cereal box", "blue bowl", "soda can", "toy car"]
    seen = FRAMES["observed"](folder, "--find", *present, *absent)
    judged = FRAMES["scored"](seen, FRAMES["labelled"](folder)[1])
    assert (judged.found, judged.spurious) == (9, 0)
    assert [len(seen["found"][phrase]) for phrase in present + absent] == [1] * 7 + [0] * 6
    assert len({name for names in seen["found"].values() for name in names}) == 7
    assert f"(holding {seen['found']['granola bars'][0]})" in seen["facts"]
    assert "(hand-empty)" not in seen["facts"]


@pytest.mark.parametrize("frame", ["frame16", "frame32", "frame48"])
def test_things_that_touch_or_lie_on_each_other_come_apart(shared, frame):
    folder = shared / "osd" / frame
    judged = FRAMES["scored"](FRAMES["observed"](folder), FRAMES["labelled"](folder)[1])
    assert judged.found == judged.objects == judged.reported


def test_the_mustard_goes_in_the_red_bowl_and_there_is_no_banana(shared):
    folder, looks = shared / "rgbd" / "frame0", []
    result = run(
        "Put the mustard in the red bowl",
        camera=folder,
        dry_run=True,
        listeners=[lambda event: looks.append(event.look) if hasattr(event, "look") else None],
    )
    assert result.outcome == "planned", result.reason
    labels = FRAMES["labelled"](folder)[1]
    for name, label in zip(result.motions[-1].step.args, (MUSTARD, BOWL), strict=True):
        assert box_iou(looks[0].scene[name].box, box_of(labels == label)) > 0.7
    refused = plan("Put the banana in the red bowl", camera=folder)
    assert (refused.outcome, refused.reason[:19]) == ("abstained", "There is no banana.")


def test_a_thing_is_taught_on_one_frame_and_found_in_another(shared, tmp_path, capsys):
    first, second = (shared / "rgbd" / name for name in ("frame0", "frame1"))
    teach = ["domain", "teach", str(tmp_path / "lab"), "Flux pen", "--camera", str(first)]
    assert main([*teach, "--object", "white_unknown_1"]) == 0
    assert load_pack(tmp_path / "lab").categories["flux pen"].pictures
    look = observe(second, domain=tmp_path / "lab", find=["flux pen"])
    (name,) = look.found["flux pen"]
    assert box_iou(look.scene[name].box, box_of(FRAMES["labelled"](second)[1] == 102)) > 0.7
    assert main(["domain", "new", str(tmp_path / "copy"), "--from", str(tmp_path / "lab")]) == 0
    assert observe(shared / "osd" / "frame32", domain=tmp_path / "copy", find="flux pen").found == {
        "flux pen": ()
    }


def scene_of(shared, path, *things):
    objects = [
        {"model": str(shared / "ycb" / f"{name}.xml"), "position": at, "yaw": 0.6} for name, *at in things
    ]
    path.write_text(json.dumps({"objects": objects}))
    return path


@pytest.mark.parametrize("thing", ["banana", "mug"])
def test_a_scan_is_put_in_a_bowl(opengl, shared, tmp_path, thing):
    scene = scene_of(
        shared, tmp_path / "scene.json", ("bowl", 0.5, 0.2), (thing, 0.45, -0.1), ("lemon", 0.6, -0.25)
    )
    result = run(f"Put the {thing} in the bowl", scene=scene)
    assert (result.outcome, result.actions) == ("complete", 2), result.reason
    bowl, moved, lemon = (np.array(each.position) for each in result.world)
    assert np.hypot(*(moved - bowl)[:2]) < 0.05 and moved[2] < 0.075
    assert lemon[:2] == pytest.approx((0.6, -0.25), abs=0.02)


def test_a_packs_plain_shapes_are_known_among_real_things(tabletop, scene_file, tmp_path):
    scene = scene_file(("grey tray", 0.5, 0.2), ("red cube", 0.5, 0.2), ("green can", 0.45, -0.15))
    frame = Simulation(scene, tabletop.categories).cell.camera.capture()
    save_frame(type(frame)(**vars(frame) | {"primitive": False}), tmp_path / "frame")
    look = observe(tmp_path / "frame")
    assert look.detector.name.startswith("sam2")
    assert [(thing.name, thing.inside) for thing in look.scene.objects] == [
        ("grey_tray", None),
        ("green_can_1", None),
        ("red_cube_1", "grey_tray"),
    ]
