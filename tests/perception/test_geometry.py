"""Grasps, room and names, on scenes written by hand."""

import itertools
import math
from dataclasses import replace

import pytest

from planproof.perception.affordances.grasp import Grasp
from planproof.perception.affordances.grasps import (
    BRUSH,
    best_grasp,
    clearances,
    obstructions,
    possible_grasps,
)
from planproof.perception.affordances.room import slot_radius, spot_on_table, spots_in
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.scene import Scene, SceneObject
from planproof.perception.shapes.detection import Detection
from planproof.perception.shapes.survey import ShapeSurvey
from planproof.perception.tracking.tracker import Tracker
from planproof.perception.workspace import SLIM_HAND, Workspace

WORKSPACE = Workspace(hand=SLIM_HAND)
TRAY = SceneObject(
    "tray", "tray", "pink", None, (0.5, 0.2, 0.015), (0.2, 0.2, 0.03), 0.3, "square", holds=True
)


def cube(name, x, y, z=0.02, side=0.04, color="red"):
    return SceneObject(name, "cube", color, "medium", (x, y, z), (side,) * 3, 0.0, "square", True)


def test_the_fingers_close_across_a_row():
    left, middle, right = (cube(str(n), 0.5, 0.04 * n) for n in range(3))
    grasp, clearance = best_grasp(possible_grasps(middle, WORKSPACE.hand), [left, right], WORKSPACE.hand)
    assert abs(math.sin(grasp.yaw)) == pytest.approx(1)
    assert clearance > 0.005


def test_an_object_wider_than_the_gripper_has_no_grasp():
    assert possible_grasps(cube("big", 0.5, 0, side=0.078), WORKSPACE.hand) == []


def test_a_crowd_can_be_cleared_from_the_outside():
    crowd = {f"c{x}{y}": cube(f"c{x}{y}", 0.4 + 0.042 * x, 0.042 * y) for x in range(3) for y in range(3)}
    pairs = obstructions(Scene(tuple(crowd.values())), WORKSPACE.hand)
    assert any(item == "c11" for _, item in pairs)
    while free := [name for name in crowd if not any(item == name and by in crowd for by, item in pairs)]:
        del crowd[free[0]]
    assert not crowd


def test_a_tower_beside_an_object_is_in_the_palm_s_way():
    tower = [cube(f"t{n}", 0.5, 0.041, 0.02 + 0.04 * n) for n in range(4)]
    pairs = obstructions(Scene((cube("low", 0.5, 0), *tower)), WORKSPACE.hand)
    assert ("t3", "low") in pairs


def test_counted_room_is_still_there_after_each_placement():
    scene = Scene((TRAY,))
    counted = len(spots_in(TRAY, scene, 0.0225, WORKSPACE))
    for number in range(counted):
        x, y = spots_in(TRAY, scene, 0.0225, WORKSPACE)[0]
        can = SceneObject(f"can{number}", "can", "red", "medium", (x + 0.001, y, 0.039), (0.045, 0.045, 0.07))
        scene = Scene((*scene.objects, can))
    cans = [Footprint.of(each) for each in scene.objects[1:]]
    assert counted >= 8
    assert all(one.gap(other) > 0 for one, other in itertools.combinations(cans, 2))
    assert all(Footprint.of(TRAY).distance(each.border()).max() < -0.004 for each in cans)


def test_only_the_reachable_part_of_a_container_has_room():
    far = replace(TRAY, position=(0.72, 0.2, 0.015))
    spots = spots_in(far, Scene((far,)), 0.0225, WORKSPACE)
    assert spots
    assert all(x <= 0.70 for x, _ in spots)


def test_slots_are_sized_for_what_the_goal_puts_there():
    scene = Scene((TRAY, cube("small", 0.4, -0.1, side=0.03), cube("big", 0.6, -0.1, side=0.07)))
    assert slot_radius(TRAY, scene, [("in", "small", "tray")]) < 0.02 < 0.04 < slot_radius(TRAY, scene)


def test_a_spot_on_the_table_is_clear_of_containers():
    held = replace(cube("held", 0.5, 0.2), presence="held")
    assert Footprint.of(TRAY).distance(spot_on_table(held, Scene((TRAY, held)), WORKSPACE)) > 0.04


class Seen(ShapeSurvey):
    """A survey of no frame, that shows those things."""

    def __init__(self, *things):
        super().__init__((), WORKSPACE.table)
        self.items = [Detection(replace(thing, name="")) for thing in things]

    def _box(self, thing):
        return None


def remembered(tracker, *things):
    scene = tracker.scene(Seen(*things))
    tracker.remember(scene)
    return scene


def test_an_object_that_moves_past_its_twins_keeps_its_name():
    tracker = Tracker()
    remembered(tracker, *(cube("", 0.5, y) for y in (0.2, 0.1, 0.0)))
    scene = remembered(tracker, *(cube("", 0.5, y) for y in (0.1, 0.0, -0.1)))
    assert [each.position[1] for each in scene.objects] == [-0.1, 0.1, 0.0]


def test_a_name_is_not_given_to_another_object_and_comes_back_with_its_own():
    tracker = Tracker()
    remembered(tracker, cube("", 0.5, 0))
    assert [each.name for each in remembered(tracker, cube("", 0.5, 0, color="blue")).objects] == [
        "blue_cube_1"
    ]
    assert [each.name for each in remembered(tracker, cube("", 0.4, 0.2)).objects] == ["red_cube_1"]


@pytest.mark.parametrize(("height", "below"), [(0.06, "red_cube_1"), (0.075, "unknown_1"), (0.02, None)])
def test_a_covered_object_persists_only_while_the_height_accounts_for_it(height, below):
    tracker = Tracker()
    remembered(tracker, cube("", 0.5, 0), cube("", 0.4, 0.2, color="blue"))
    scene = remembered(tracker, cube("", 0.5, 0, height, color="blue"))
    assert scene["blue_cube_1"].on == below
    assert [each.name for each in scene.objects if each.presence == "hidden"] == ([below] if below else [])


@pytest.mark.parametrize(("twin_at", "mistakable"), [((0.5, 0.36), False), ((0.45, 0.1), True)])
def test_a_dropped_object_is_looked_for_along_the_hand_s_path(twin_at, mistakable):
    tracker = Tracker()
    remembered(tracker, cube("", 0.4, -0.2))
    tracker.picked_up("red_cube_1")
    tracker.dropped(0.5, 0.25)
    found = remembered(tracker, cube("", 0.405, -0.17), cube("", *twin_at))["red_cube_1"]
    assert (found.position[:2], found.mistakable) == ((0.405, -0.17), mistakable)


def can(x, y, flat_top=True):
    return SceneObject(
        "can", "can", "red", "medium", (x, y, 0.035), (0.045, 0.045, 0.07), 0.0, "round", flat_top
    )


def test_a_finger_may_brush_a_round_top_but_keeps_off_a_flat_one():
    grasp = Grasp((0.5, 0.0, 0.02), 0.0, 0.04, 0.05)
    beside = 0.025 + WORKSPACE.hand.finger_thickness + 0.001 + 0.0225
    on_round, on_flat = clearances([grasp], [can(0.5, beside, False), can(0.5, beside)], WORKSPACE.hand)[0]
    assert on_flat < BRUSH < on_round


def test_no_spot_overlaps_a_flat_top():
    overlaps = {True: [], False: []}
    for flat_top, shift in itertools.product(overlaps, (0.0, 0.01, 0.02, 0.03)):
        lodger = replace(can(TRAY.position[0] + shift, TRAY.position[1], flat_top), inside=TRAY.name)
        spots = spots_in(TRAY, Scene((TRAY, lodger)), 0.033, WORKSPACE)
        overlaps[flat_top] += [Footprint.of(lodger).distance(spot) < 0.033 for spot in spots]
    assert any(overlaps[False])
    assert overlaps[True] and not any(overlaps[True])
