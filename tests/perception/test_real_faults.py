"""What real cameras and real rooms do to a frame, done to the simulator's."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from planproof.robot.arm import Pose
from planproof.verifier import InputError


def rays_end(frame, height):
    """Where each pixel's ray meets the level plane at that height, and the depth there."""
    rows, columns = np.indices(frame.depth.shape)
    eye = frame.camera_to_base[:3, 3]
    rays = frame.unproject(columns, rows, np.ones(frame.depth.shape, np.float32)) - eye
    depth = (height - eye[2]) / rays[..., 2]
    return eye + rays * depth[..., None], depth


def with_slab(frame, x, y, height, color=None, measured=True):
    """With a level rectangle drawn in."""
    ends, depth = rays_end(frame, height)
    covered = (ends[..., 0] > x[0]) & (ends[..., 0] < x[1]) & (ends[..., 1] > y[0]) & (ends[..., 1] < y[1])
    colors = frame.color if color is None else np.where(covered[..., None], np.uint8(color), frame.color)
    return replace(frame, color=colors, depth=np.where(covered, depth * measured, frame.depth).astype("f4"))


def holed(frame, box, share):
    (x1, y1, x2, y2), depth = box, frame.depth.copy()
    depth[y1 - 1 : y1 + 1 + round((y2 - y1) * share), x1 - 1 : x2 + 1] = 0
    return replace(frame, depth=depth)


@pytest.mark.parametrize(("share", "lacks"), [(0.0, False), (0.15, False), (0.6, True), (1.0, True)])
@pytest.mark.parametrize("words", ["black can", "red cube"])
def test_a_thing_with_too_little_depth_stays_and_is_marked(household, seen_in, words, share, lacks):
    frame = household((words, 0.5, 0.0)).cell.camera.capture()
    (whole,) = seen_in(frame).objects
    (thing,) = seen_in(holed(frame, whole.box, share)).objects
    assert thing.lacks_depth == thing.to_json()["lacks_depth"] == lacks
    assert math.dist(thing.position[:2], (0.5, 0.0)) < 0.015


@pytest.mark.parametrize("order", [1, -1])
def test_another_view_supplies_the_missing_depth(household, seen_in, order):
    camera = household(("black can", 0.5, 0.0)).cell.camera
    good = camera.capture()
    bad = holed(camera.capture(), seen_in(good).objects[0].box, 1.0)
    assert [(each.name, each.lacks_depth) for each in seen_in(*(bad, good)[::order]).objects] == [
        ("black_can_1", False)
    ]


@pytest.mark.parametrize(
    ("color", "measured"), [(None, False), ((250, 250, 250), False), ((20, 20, 20), True)], ids=str
)
def test_a_hole_glare_or_a_stain_is_no_object(household, seen_in, color, measured):
    frame = with_slab(household().cell.camera.capture(), (0.45, 0.55), (0, 0.1), 0.0, color, measured)
    assert seen_in(frame).objects == ()


@pytest.mark.parametrize(("blur", "shift"), [(0.8, 0), (1.0, 3), (1.5, 0), (1.5, 2)])
def test_known_shapes_survive_blurred_edges_and_shifted_colour(household, seen_in, blur, shift):
    entries = [("red cube", 0.4, -0.2), ("blue can", 0.62, 0.25), ("green ball", 0.55, -0.05)]
    frame = household(*entries, ("purple tray", 0.42, 0.22)).cell.camera.capture()
    weights = ndimage.gaussian_filter((frame.depth > 0).astype("f4"), blur)
    depth = ndimage.gaussian_filter(frame.depth, blur) / np.maximum(weights, 1e-6)
    scene = seen_in(replace(frame, depth=depth, color=np.roll(frame.color, shift, axis=1)))
    assert [each.name for each in scene.objects] == [
        "purple_tray",
        "blue_can_1",
        "green_ball_1",
        "red_cube_1",
    ]
    for words, *place in entries:
        assert math.dist(scene[words.replace(" ", "_") + "_1"].position[:2], place) < 0.006


def test_a_known_thing_is_found_against_or_in_an_unknown_one(household, seen_in):
    entries = [
        ("blue box", 0.5, 0.0, {"yaw": 0}),
        ("red cube", 0.5, 0.121, {"yaw": 0}),
        ("green ball", 0.5, 0),
    ]
    scene = seen_in(household(*entries).cell.camera.capture())
    assert [each.name for each in scene.objects] == ["blue_unknown_1", "green_ball_1", "red_cube_1"]


def test_a_known_thing_is_found_on_an_unknown_one(household, seen_in):
    frame = household(("red cube", 0.5, 0.3)).cell.camera.capture()
    ends, depth = rays_end(frame, 0.0)
    # The table drops by 3 cm, except for a platform under the cube.
    platform = np.abs(ends[..., :2] - (0.5, 0.3)).max(axis=-1) < 0.07
    lowered = np.where(
        platform, frame.depth, (frame.depth + rays_end(frame, -0.03)[1] - depth) * (frame.depth > 0)
    )
    scene = seen_in(replace(frame, depth=lowered.astype("f4")))
    assert scene["red_cube_1"].on == next(each.name for each in scene.objects if each.category is None)
    assert len(scene.objects) == 2


@pytest.mark.parametrize(
    "size", [(0.175, 0.12, 0.072), (0.22, 0.044, 0.092), (0.14, 0.1, 0.04), (0.12, 0.09, 0.018)]
)
def test_a_carton_is_not_a_block_of_cubes(household, seen_in, size):
    length, width, height = size
    frame = with_slab(
        household().cell.camera.capture(), (0.4, 0.4 + length), (0, width), height, (30, 60, 200)
    )
    (thing,) = seen_in(frame).objects
    assert thing.category is None
    assert sorted(thing.extent) == pytest.approx(sorted(size), abs=0.008)


def test_a_block_of_cubes_is_not_a_carton(household, seen_in):
    block = [("red cube", 0.45 + 0.041 * x, 0.1 + 0.041 * y, {"yaw": 0}) for x in range(3) for y in range(2)]
    assert [each.category for each in seen_in(household(*block).cell.camera.capture()).objects] == [
        "cube"
    ] * 6


def test_unknown_things_that_touch_are_told_apart_by_colour(household, seen_in):
    frame = household().cell.camera.capture()
    frame = with_slab(frame, (0.4, 0.55), (-0.1, 0.0), 0.02, (30, 60, 200))
    frame = with_slab(frame, (0.45, 0.6), (-0.002, 0.09), 0.045, (200, 30, 30))
    assert [each.name for each in seen_in(frame).objects] == ["blue_unknown_1", "red_unknown_1"]


@pytest.mark.parametrize(("ahead", "count"), [(0.0, 1), (0.115, 2)])
def test_two_colours_at_one_height_are_two_things_only_if_they_barely_touch(household, seen_in, ahead, count):
    frame = with_slab(household().cell.camera.capture(), (0.4, 0.53), (-0.1, 0.0), 0.02, (30, 60, 200))
    frame = with_slab(frame, (0.4 + ahead, 0.53 + ahead), (-0.002, 0.1), 0.02, (200, 30, 30))
    assert len(seen_in(frame).objects) == count


def test_the_arm_over_the_table_is_no_object(household, seen_in):
    frame = household(("red can", 0.6, 0.3)).cell.camera.capture()
    frame = with_slab(frame, (0.0, 0.5), (-0.03, 0.03), 0.36, (230, 230, 230))
    assert [each.name for each in seen_in(frame).objects] == ["red_can_1"]


def from_far_above(simulation):
    """A frame that shows the whole table and beyond, as a camera on a stand would."""
    camera, pose = (
        simulation.cell.camera,
        np.array([[0, -1, 0, 0.56], [-1, 0, 0, 0], [0, 0, -1, 1.15], [0, 0, 0, 1.0]]),
    )
    frame = camera.capture()
    simulation.cell.arm.move(Pose((0.0, 0.36, 0.6), yaw=1.5))
    simulation.cell.arm.move(Pose((-0.25, 0.25, 0.6), yaw=2.3))
    color, depth = camera._cast(pose)
    return replace(frame, color=(255 * color).clip(0, 255).astype(np.uint8), depth=depth, camera_to_base=pose)


def test_with_no_cell_the_table_ends_where_it_is_seen_to(household, seen_in):
    frame = from_far_above(household(("red can", 0.6, 0.3)))
    frame = with_slab(frame, (0.2, 0.92), (0.5, 0.9), 0.0, (160, 135, 105))
    frame = with_slab(frame, (0.5, 0.62), (0.6, 0.68), 0.02, (30, 60, 200))
    beside_the_table = with_slab(frame, (0.5, 0.62), (-0.65, -0.6), 0.03, (30, 200, 60))
    assert [each.name for each in seen_in(beside_the_table).objects] == ["red_can_1"]
    assert [each.name for each in seen_in(beside_the_table, table=None).objects] == [
        "blue_unknown_1",
        "red_can_1",
    ]


def test_with_no_cell_things_at_the_table_s_edge_are_on_it(household, seen_in):
    entries = [("red can", 0.89, 0.52), ("blue cube", 0.24, -0.52), ("pink tray", 0.5, 0.44, {"yaw": 0})]
    scene = seen_in(from_far_above(household(*entries)), table=None)
    assert [each.name for each in scene.objects] == ["pink_tray", "blue_cube_1", "red_can_1"]


def test_with_no_cell_a_wall_along_the_table_is_no_object(household, seen_in):
    frame = household(("red can", 0.6, 0.3)).cell.camera.capture()
    eye, (ends, depth) = frame.camera_to_base[:3, 3], rays_end(frame, 0.0)
    beyond = ends[..., 1] > 0.4
    to_wall = depth * (0.4 - eye[1]) / np.where(beyond, ends[..., 1] - eye[1], 1)
    walled = replace(frame, depth=np.where(beyond, to_wall, frame.depth).astype("f4"))
    assert [each.name for each in seen_in(walled, table=None).objects] == ["red_can_1"]


@pytest.mark.parametrize("depth", [0.0, 40.0])
def test_a_frame_with_no_table_is_refused(household, seen_in, depth):
    frame = household().cell.camera.capture()
    with pytest.raises(InputError, match="no level surface"):
        seen_in(replace(frame, depth=np.full_like(frame.depth, depth)), table=None)


def test_what_is_too_near_the_camera_is_not_laid_on_the_table(household, seen_in):
    frame = household(("pink tray", 0.42, 0.0)).cell.camera.capture()
    color, depth = frame.color.copy(), frame.depth.copy()
    _, _, _, bottom = seen_in(frame).objects[0].box
    held = np.s_[bottom - 40 :, depth.shape[1] // 2 - 70 : depth.shape[1] // 2 + 70]
    color[held], depth[held] = (170, 30, 35), 0
    assert [each.name for each in seen_in(replace(frame, color=color, depth=depth)).objects] == ["pink_tray"]
