"""From masks and depth to a scene. The masks are a stand-in's, by colour: see stand_in.py."""

import math
from dataclasses import replace

import numpy as np
import pytest

from planproof import observe
from planproof.environments.arm.looking import Observer
from planproof.perception.naming.vocabulary import for_instruction
from planproof.perception.perceiver import Perceiver
from planproof.perception.tracking.tracker import Tracker
from planproof.perception.workspace import Workspace
from planproof.robot.skills.handler import Handler
from planproof.verifier import InputError

COLORS = {"sponge": ["yellow"], "box": ["blue"], "puck": ["green"], "egg": ["red"], "basin": ["purple"]}
INSTRUCTION = "put the sponges and the pucks in the box and the eggs in the basin"
TABLE = (
    ("blue box", 0.5, 0.22, {"yaw": 0.2}),
    ("purple basin", 0.52, -0.25),
    ("yellow sponge", 0.38, -0.02, {"yaw": 0.6}),
    ("yellow sponge", 0.52, 0.24, {"yaw": -0.4}),
    ("green puck", 0.5, -0.03),
    ("red egg", 0.62, -0.02, {"yaw": 0}),
)


def perceiver_for(pack, detector, tracker=None):
    categories = for_instruction(pack, INSTRUCTION, detector).categories.values()
    return Perceiver(categories, Workspace().table, tracker or Tracker(), detector, primitive=True)


def scene_of(pack, detector, *frames):
    perceiver = perceiver_for(pack, detector)
    for frame in frames:
        perceiver.add(frame)
    return perceiver.scene()


@pytest.mark.parametrize("masks", [{}, {"bleed": 3}, {"bleed": -2}, {"filled": True}], ids=str)
def test_things_of_no_known_shape_are_measured(tabletop, household, stand_in, masks):
    simulation = household(*TABLE)
    scene = scene_of(tabletop, stand_in(COLORS, **masks), simulation.cell.camera.capture())
    names = ["blue_box", "purple_basin", "yellow_sponge_2", "yellow_sponge_1", "green_puck_1", "red_egg_1"]
    assert sorted(thing.name for thing in scene.objects) == sorted(names)
    for name, true in zip(names, simulation.world.truth(), strict=True):
        seen, kind = scene[name], true.prop.category
        assert math.dist(seen.position[:2], true.position[:2]) < 0.005, name
        assert seen.extent == pytest.approx(kind.size, abs=0.006), name
        assert (seen.holds, seen.outline) == (kind.holds, "square" if kind.shape == "box" else "round"), name
        assert seen.flat_top == (kind.name in ("sponge", "puck")), name
        assert seen.inside == ("blue_box" if name == "yellow_sponge_1" else None)
        assert seen.box and seen.size is None
        if kind.shape == "box":
            assert abs(math.sin(seen.yaw - math.atan2(true.rotation[1, 0], true.rotation[0, 0]))) < 0.08


def test_the_packs_own_things_come_out_as_without_a_detector(scene_file, stand_in):
    file = scene_file(
        ("blue tray", 0.5, 0.2), ("red can", 0.5, 0.2), ("large green cube", 0.5, -0.1),
        ("small yellow cube", {"on": 2}),
    )  # fmt: skip
    plain = observe(scene=file)
    masked = observe(
        scene=file, detector=stand_in({"tray": ["blue"], "can": ["red"], "cube": ["green", "yellow"]})
    )
    assert masked.problem.init == plain.problem.init
    for thing in plain.scene.objects:
        assert math.dist(masked.scene[thing.name].position, thing.position) < 0.003


def test_a_real_can_need_not_have_the_packs_shape(tabletop, household, stand_in):
    frame = household(("green puck", 0.5, 0.0, {"size": "large"})).cell.camera.capture()
    (thing,) = scene_of(tabletop, stand_in({"can": ["green"]}), frame).objects
    assert (thing.category, thing.size) == ("can", None)
    assert thing.extent == pytest.approx((0.069, 0.069, 0.031), abs=0.005)


def test_what_no_mask_covers_is_an_unknown_obstacle(tabletop, household, stand_in):
    frame = household(("yellow sponge", 0.5, 0.0), ("red egg", 0.5, 0.1)).cell.camera.capture()
    scene = scene_of(tabletop, stand_in({"sponge": ["yellow"]}), frame)
    assert [(thing.name, thing.category) for thing in scene.objects] == [
        ("red_unknown_1", None),
        ("yellow_sponge_1", "sponge"),
    ]
    assert scene["red_unknown_1"].extent == pytest.approx((0.058, 0.044, 0.044), abs=0.006)


def test_one_thing_stands_on_another(tabletop, household, stand_in):
    frame = household(
        ("large yellow sponge", 0.5, 0.0), ("small green puck", {"on": 0})
    ).cell.camera.capture()
    puck = scene_of(tabletop, stand_in(COLORS), frame)["green_puck_1"]
    assert puck.on == "yellow_sponge_1"
    assert puck.extent[2] == pytest.approx(0.019, abs=0.004)


def test_a_shut_box_is_no_container(tabletop, household, stand_in):
    frame = household(("large blue sponge", 0.5, 0.0)).cell.camera.capture()
    (thing,) = scene_of(tabletop, stand_in(COLORS), frame).objects
    assert (thing.category, thing.holds) == ("box", False)


@pytest.mark.parametrize(("share", "lacks_depth"), [(0.4, False), (1.0, True)])
def test_holes_in_the_depth(tabletop, household, stand_in, share, lacks_depth):
    frame = household(("yellow sponge", 0.5, 0.0, {"yaw": 0})).cell.camera.capture()
    detector = stand_in(COLORS)
    (whole,) = scene_of(tabletop, detector, frame).objects
    (x1, y1, x2, y2), depth = whole.box, frame.depth.copy()
    depth[y1 - 1 : y1 + 1 + round((y2 - y1) * share), x1 - 1 : x2 + 1] = 0
    (thing,) = scene_of(tabletop, detector, replace(frame, depth=depth)).objects
    assert (thing.category, thing.lacks_depth) == ("sponge", lacks_depth)
    assert math.dist(thing.position[:2], whole.position[:2]) < 0.006


def test_a_patch_of_colour_on_the_table_is_no_object(tabletop, household, stand_in):
    frame = household(("green puck", 0.4, 0.2)).cell.camera.capture()
    color = frame.color.copy()
    color[220:260, 380:440] = (235, 210, 30)
    scene = scene_of(tabletop, stand_in(COLORS), replace(frame, color=color))
    assert [thing.name for thing in scene.objects] == ["green_puck_1"]


def test_a_second_view_adds_what_the_first_missed_and_repeats_nothing(tabletop, household, stand_in):
    camera = household(*TABLE).cell.camera
    first, second = camera.capture(), camera.capture()
    whole = scene_of(tabletop, stand_in(COLORS), first)
    (x1, y1, x2, y2), color = whole["green_puck_1"].box, first.color.copy()
    color[y1:y2, x1:x2] = np.uint8(128)
    merged = scene_of(tabletop, stand_in(COLORS), replace(first, color=color), second)
    assert sorted(thing.category for thing in merged.objects) == sorted(
        thing.category for thing in whole.objects
    )


def test_a_box_that_no_mask_covers_is_a_container_all_the_same(tabletop, household, stand_in):
    frame = household(TABLE[0], TABLE[3]).cell.camera.capture()
    box, sponge = scene_of(tabletop, stand_in({"sponge": ["yellow"]}), frame).objects
    assert (box.name, box.holds, box.is_a("box"), sponge.inside) == (
        "blue_unknown",
        True,
        None,
        "blue_unknown",
    )


def test_names_last_and_a_missing_size_calls_for_no_more_views(tabletop, household, stand_in):
    cell, tracker, detector = household(*TABLE[2:]).cell, Tracker(), stand_in(COLORS)
    pack = for_instruction(tabletop, INSTRUCTION, detector)
    lookout = Observer(cell, pack, tracker, Handler(cell, tracker), detector)
    first = lookout.glance()
    lookout.settle(first)
    lookout.glance()
    second = lookout.look_closer()
    assert ("has-category", "yellow_sponge_1", "sponge") in first.problem.init
    # The overview, and the sweep of the table's two ends.
    assert (second.problem.init, len(second.frames)) == (first.problem.init, 3)


def test_among_plain_shapes_a_detector_without_words_changes_nothing(tabletop, household, stand_in):
    frame = household(("blue box", 0.5, 0.2), ("red can", 0.5, -0.2)).cell.camera.capture()
    detector = stand_in({"anything": ["blue"]})
    detector.finds_phrases = False
    plain, masked = scene_of(tabletop, None, frame), scene_of(tabletop, detector, frame)
    assert masked == plain


def test_the_depth_of_another_table_is_refused(tabletop, household, stand_in):
    frame = household(*TABLE[2:]).cell.camera.capture()
    other = household(("yellow sponge", 0.6, 0.2), ("green puck", 0.4, -0.3)).cell.camera.capture()
    with pytest.raises(InputError, match="depth does not match the picture"):
        scene_of(tabletop, stand_in(COLORS), replace(frame, depth=other.depth))
