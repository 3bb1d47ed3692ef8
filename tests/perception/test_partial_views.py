"""Frames that each show a part of the table are merged, in any order."""

import math
from dataclasses import replace

import pytest

from planproof.perception.workspace import Workspace
from planproof.robot.arm import Pose

BYSTANDERS = (("green ball", 0.4, 0.3), ("yellow cube", 0.62, -0.3))


def halves(camera, y, past=0.0):
    """Two frames. One ends `past` beyond the table's line at that y, and the other overlaps it widely."""
    frames = camera.capture(), camera.capture()
    edges = [int(frames[0].project(at)[0]) for at in ((0.5, y - past, 0.02), (0.5, y + 0.16, 0.02))]
    return [
        replace(frame, color=frame.color[:, part], depth=frame.depth[:, part], cx=frame.cx - part.start)
        for frame, part in zip(frames, (slice(0, edges[0]), slice(edges[1], None)), strict=True)
    ]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("past", [-0.012, 0.0, 0.012])
@pytest.mark.parametrize("category", ["cube", "can", "lemon"])
def test_what_one_border_cuts_is_whole_in_the_other_view(household, seen_in, category, past, order):
    camera = household((f"red {category}", 0.5, 0.0), *BYSTANDERS).cell.camera
    scene = seen_in(*halves(camera, 0.0, past)[::order])
    assert [each.name for each in scene.objects] == ["green_ball_1", f"red_{category}_1", "yellow_cube_1"]
    cut = scene[f"red_{category}_1"]
    assert cut.size == "medium"
    assert math.dist(cut.position[:2], (0.5, 0.0)) < 0.005
    assert not any(Workspace().work_area.contains(*spot) for spot in scene.blind_spots)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("past", [-0.06, 0.0, 0.06])
@pytest.mark.parametrize("category", ["tray", "bowl"])
def test_a_container_on_the_border_is_found_once(household, seen_in, category, past, order):
    camera = household((f"blue {category}", 0.5, 0.0, {"yaw": 0.1}), ("red can", 0.5, 0.04)).cell.camera
    scene = seen_in(*halves(camera, 0.0, past)[::order])
    holder = f"blue_{category}"
    assert [(each.name, each.inside) for each in scene.objects] == [(holder, None), ("red_can_1", holder)]
    assert math.dist(scene[holder].position[:2], (0.5, 0.0)) < 0.005


@pytest.mark.parametrize("order", [1, -1])
def test_an_obstacle_counts_whichever_view_shows_it(household, seen_in, order):
    camera = household(("blue box", 0.5, -0.25), ("purple basin", 0.5, 0.35)).cell.camera
    scene = seen_in(*halves(camera, 0.0)[::order])
    assert [each.name for each in scene.objects] == ["blue_unknown_1", "purple_unknown_1"]


@pytest.mark.parametrize("order", [1, -1])
def test_an_obstacle_that_both_borders_cut_is_put_together(household, seen_in, order):
    camera = household(("blue box", 0.5, 0.08, {"yaw": math.pi / 2})).cell.camera
    (thing,) = seen_in(*halves(camera, 0.0)[::order]).objects
    assert sorted(thing.extent) == pytest.approx((0.05, 0.2, 0.26), abs=0.01)


@pytest.mark.parametrize("order", [1, -1])
def test_low_look_poses_cover_the_table_together(household, seen_in, order):
    places = [(x, y) for x in (0.4, 0.56) for y in (-0.33, -0.2, -0.07, 0.07, 0.2, 0.33)]
    cell, frames = household(*(("red can", *place) for place in places)).cell, []
    for y in (-0.2, 0.2):
        cell.arm.move(Pose((0.42, y, 0.3)))
        frames.append(cell.camera.capture())
    assert all(sum(each.size is not None for each in seen_in(frame).objects) < 12 for frame in frames)
    scene = seen_in(*frames[::order])
    assert [(each.category, each.size) for each in scene.objects] == [("can", "medium")] * 12
    assert all(min(math.dist(each.position[:2], place) for each in scene.objects) < 0.005 for place in places)
