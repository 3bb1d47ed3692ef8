"""Perception against the scene that the simulator was given."""

import math
from collections import Counter

import pytest

from planproof import observe
from planproof.domains import COLORS
from planproof.perception.frame import save_frame

LOOSE = ("cube", "ball", "can", "apple", "bell pepper", "lemon", "lime")


def nearest(look, x, y):
    return min(
        (o for o in look.scene.objects if not o.holds), key=lambda o: math.dist(o.position[:2], (x, y))
    )


def from_the_bottom(look):
    return sorted((o for o in look.scene.objects if not o.holds), key=lambda o: o.position[2])


@pytest.mark.parametrize("seed", range(3))
def test_every_category_size_and_colour_is_told_apart(scene_file, seed):
    wanted = [
        (size, COLORS[(3 * row + column + seed) % 10], category, 0.35 + 0.15 * column, -0.33 + 0.11 * row)
        for row, category in enumerate(LOOSE)
        for column, size in enumerate(("small", "medium", "large"))
    ]
    entries = [
        (f"{color} {kind}", x, y, {"size": size, "yaw": seed + y * 9}) for size, color, kind, x, y in wanted
    ]
    look = observe(scene=scene_file(*entries), seed=seed)
    assert len(look.scene.objects) == len(wanted)
    for size, color, category, x, y in wanted:
        seen = nearest(look, x, y)
        assert (seen.size, seen.color, seen.category) == (size, color, category)
        assert math.dist(seen.position[:2], (x, y)) < 0.005


@pytest.mark.parametrize(("category", "pitch"), [("cube", 0.04), ("can", 0.045), ("ball", 0.045)])
def test_touching_objects_of_one_colour_are_separated(scene_file, category, pitch):
    places = [
        (0.45 + pitch * column, 0.1 + pitch * row)
        for row, count in enumerate((4, 1))
        for column in range(count)
    ]
    look = observe(scene=scene_file(*((f"red {category}", x, y) for x, y in places)))
    assert Counter(o.category for o in look.scene.objects) == {category: 5}
    assert all(math.dist(nearest(look, x, y).position[:2], (x, y)) < 0.008 for x, y in places)


def test_objects_are_found_in_touching_containers_of_their_own_colour(scene_file):
    containers = [("grey tray", 0.5, 0.1), ("grey tray", 0.5, -0.1), ("grey bowl", 0.5, -0.29)]
    look = observe(
        scene=scene_file(
            *containers, ("grey cube", 0.5, 0.03), ("grey ball", 0.5, -0.3), ("grey can", 0.37, 0)
        )
    )
    inside = {o.name: o.inside for o in look.scene.objects if not o.holds}
    assert inside == {"grey_cube_1": "grey_tray_1", "grey_ball_1": "grey_bowl", "grey_can_1": None}
    assert ("left-of", "grey_tray_1", "grey_tray_2") in look.problem.init


@pytest.mark.parametrize("seed", range(4))
def test_a_cube_on_a_small_cube_is_not_taken_for_a_can_of_the_same_height(scene_file, seed):
    look = observe(scene=scene_file(("small red cube", 0.47, 0), ("red cube", {"on": 0})), seed=seed)
    assert [(o.size, o.category) for o in from_the_bottom(look)] == [("small", "cube"), ("medium", "cube")]


def test_a_tower_of_one_colour_is_read_from_the_side(scene_file):
    look = observe(
        scene=scene_file(("blue cube", 0.58, -0.22), *(("blue cube", {"on": n}) for n in range(3)))
    )
    tower = from_the_bottom(look)
    assert [(o.size, o.category) for o in tower] == [("medium", "cube")] * 4
    assert [o.on for o in tower] == [None, *(o.name for o in tower[:-1])]


def test_what_one_frame_hides_is_unknown_and_not_false(scene_file, tmp_path):
    from_above = observe(scene=scene_file(("red cube", 0.47, 0), ("blue cube", {"on": 0}))).frames[0]
    save_frame(from_above, tmp_path / "frame")
    look = observe(tmp_path / "frame")
    assert [(o.name, o.presence) for o in from_the_bottom(look)] == [
        ("unknown_1", "hidden"),
        ("blue_cube_1", "seen"),
    ]
    assert ("has-color", "unknown_1", "red") in look.problem.unknown
    assert ("on", "blue_cube_1", "unknown_1") in look.problem.init


def test_the_whole_table_is_covered_but_only_the_work_area_is_in_reach(scene_file):
    entries = [("red can", 0.85, 0.45), ("blue cube", 0.24, -0.48), ("green ball", 0.70, -0.38)]
    look = observe(scene=scene_file(*entries))
    assert {o.name for o in look.scene.objects} == {"red_can_1", "blue_cube_1", "green_ball_1"}
    assert {fact[1] for fact in look.problem.init if fact[0] == "reachable"} == {"green_ball_1"}


def test_a_box_holds_its_object_s_pixels(scene_file):
    look = observe(scene=scene_file(("blue ball", 0.6, 0.3)))
    color = look.frames[0].color.astype(int)
    rows, columns = (color[..., 2] > 2 * color[..., 0] + 20).nonzero()
    assert look.scene.objects[0].box == pytest.approx(
        (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1), abs=2
    )


def test_an_empty_table_has_no_objects(scene_file):
    look = observe(scene=scene_file())
    assert (look.scene.objects, look.scene.blind_spots, look.problem.init) == ((), (), {("hand-empty",)})
