"""What can be done with a thing, from its points alone. The points are drawn here."""

import itertools
import math
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from planproof.perception.affordances.grasps import BRUSH, best_grasp, grasps_among, possible_grasps
from planproof.perception.affordances.placements import placements_in, room_in
from planproof.perception.frame import Frame
from planproof.perception.geometry.measuring import measured
from planproof.perception.scene import Scene
from planproof.perception.segmentation.agreement import Region
from planproof.perception.segmentation.instance import Instance
from planproof.perception.tracking.fragments import is_flush, is_fragment
from planproof.perception.workspace import STOCK_HAND, Workspace
from planproof.robot.skills.handler import Grip
from planproof.robot.skills.pick_and_place import _hand_at

BLIND = Frame(np.zeros((2, 2, 3), np.uint8), np.zeros((2, 2)), 1, 1, 0, 0, np.eye(4))
STEP = 0.002


def turned(*profile, at=(0.5, 0.0)):
    """Round an upright axis, through each radius and height."""
    rings = []
    for start, end in itertools.pairwise(profile):
        for radius, z in np.linspace(start, end, int(math.dist(start, end) / STEP) + 2):
            angles = np.linspace(0, 2 * np.pi, int(2 * np.pi * radius / STEP) + 1)
            rings.append(np.column_stack([radius * np.cos(angles), radius * np.sin(angles), angles * 0 + z]))
    return np.add(np.vstack(rings), (*at, 0))


def block(length, width, top, at=(0.5, 0.0), yaw=0.0, bottom=0.0):
    axes = [np.arange(-side / 2, side / 2 + 1e-6, STEP) for side in (length, width)]
    x, y, z = (each.ravel() for each in np.meshgrid(*axes, np.arange(top, bottom, -STEP)))
    shows = (z == top) | np.isin(x, axes[0][[0, -1]]) | np.isin(y, axes[1][[0, -1]])
    cos, sin = math.cos(yaw), math.sin(yaw)
    return np.column_stack([cos * x - sin * y + at[0], sin * x + cos * y + at[1], z])[shows]


def things(*clouds):
    return [replace(each.thing, name=f"thing{n}") for n, each in enumerate(measured(clouds, [BLIND]))]


def bowl(at=(0.5, 0.0)):
    return turned((0, 0.004), (0.05, 0.004), (0.078, 0.055), (0.081, 0.055), at=at)


PLATE = turned((0, 0.004), (0.08, 0.004), (0.125, 0.022))
BALL = turned(*[(0.03 * math.sin(a), 0.03 + 0.03 * math.cos(a)) for a in np.linspace(0, 2, 12)])
TIN = turned((0, 0.097), (0.031, 0.097), (0.033, 0.1), (0.034, 0.1), (0.034, 0))


@pytest.mark.parametrize(
    ("points", "holds", "flat_top"),
    [
        (bowl(), True, False),
        (PLATE, True, False),
        (BALL, False, False),
        (TIN, False, True),
        (block(0.1, 0.06, 0.04), False, True),
        (turned((0, 0.05), (0.04, 0.05), (0.08, 0)), False, False),
    ],
    ids=["bowl", "plate", "ball", "tin", "block", "upturned bowl"],
)
def test_whether_it_holds_things_and_has_a_flat_top(points, holds, flat_top):
    (thing,) = things(points)
    assert (thing.holds, thing.flat_top) == (holds, flat_top)


def test_what_lies_in_a_bowl_is_in_it_and_what_lies_beside_it_is_not():
    _, inside, beside = measured([bowl(), np.add(BALL, (0, 0, 0.004)), np.add(BALL, (0.115, 0, 0))], [BLIND])
    assert (inside.base, inside.is_inside, beside.base) == (0, True, None)


def test_a_long_thing_is_taken_across_its_narrow_side_at_its_middle():
    (bar,) = things(block(0.16, 0.04, 0.04, yaw=0.7))
    grasp, _ = best_grasp(possible_grasps(bar, STOCK_HAND), [], STOCK_HAND)
    assert abs(math.sin(grasp.yaw - 0.7)) < 0.05 and not grasp.tilt
    assert (*grasp.position[:2], grasp.width) == pytest.approx((0.5, 0, 0.04), abs=0.004)


def test_a_bowl_is_taken_at_its_rim_and_hangs_lower_than_it_stood():
    (thing,) = things(bowl())
    grasp, _ = best_grasp(possible_grasps(thing, STOCK_HAND), [], STOCK_HAND)
    assert grasp.at_rim and grasp.sag > 0.02
    assert math.dist(grasp.position[:2], (0.5, 0)) == pytest.approx(0.074, abs=0.008)


@pytest.mark.parametrize("points", [block(0.11, 0.09, 0.035), PLATE], ids=["wide block", "plate"])
def test_what_the_hand_cannot_span_has_no_grasp(points):
    assert not possible_grasps(things(points)[0], STOCK_HAND)


def test_under_an_overhang_the_hand_comes_from_the_side():
    post, shelf = things(block(0.04, 0.04, 0.14), block(0.3, 0.1, 0.23, at=(0.5, 0.06), bottom=0.22))
    shelf = replace(shelf, body=replace(shelf.body, solid=shelf.body.surface))
    assert best_grasp(possible_grasps(post, STOCK_HAND), [shelf], STOCK_HAND)[1] < BRUSH
    grasp, clearance = best_grasp(grasps_among(post, [shelf], STOCK_HAND), [shelf], STOCK_HAND)
    assert abs(grasp.tilt) > 0.5 and clearance > BRUSH


def test_room_is_counted_for_what_is_to_go_in():
    dish, ball, board = things(bowl(), np.add(BALL, (0, 0.2, 0)), block(0.3, 0.17, 0.02, at=(0.5, -0.3)))
    scene = Scene((dish, ball, board))
    assert room_in(dish, [board], scene) == 0
    assert 3 <= room_in(dish, [ball], scene) <= 5


def test_a_thing_is_set_on_the_floor_and_beside_what_is_there():
    dish, lodger, ball = things(
        bowl(), block(0.04, 0.04, 0.05, at=(0.52, 0), bottom=0.004), np.add(BALL, (0, 0.2, 0))
    )
    alone = placements_in(ball, dish, Scene((dish,)), Workspace(), leave_room=False)[0]
    assert (alone.x, alone.y, alone.bottom) == pytest.approx((0.5, 0, 0.004), abs=0.006)
    beside = placements_in(ball, dish, Scene((dish, lodger)), Workspace(), leave_room=False)[0]
    assert beside.x < 0.475 and beside.bottom < 0.03


def test_a_mugs_dark_bottom_is_no_second_vessel_but_what_stands_under_a_bowl_is_another_thing():
    def instance(points, color):
        return Instance(points, np.tile(color, (len(points), 1)))

    upper = instance(turned((0.04, 0.042), (0.04, 0.08), (0.045, 0.08)), (120.0, 10, 10))
    bottom = instance(turned((0, 0.004), (0.038, 0.004), (0.04, 0.04)), (20.0, 2, 2))
    assert is_fragment(bottom, upper)
    assert not is_fragment(instance(BALL, (120.0, 10, 10)), instance(bowl(), (120.0, 10, 10)))
    assert not is_fragment(instance(PLATE, (120.0, 10, 10)), instance(bowl(), (120.0, 10, 10)))


def test_a_cabinet_is_not_lifted_by_its_corner():
    (cabinet,) = things(np.vstack([block(0.25, 0.2, 0.22), block(0.09, 0.03, 0.2, at=(0.5, 0.115))]))
    assert possible_grasps(cabinet, STOCK_HAND) == []


def test_a_plate_holds_things():
    (plate,) = things(turned((0, 0.004), (0.04, 0.004), (0.066, 0.018)))
    assert plate.holds


def test_the_two_sides_of_a_bottle_are_one_thing_and_two_bottles_are_not():
    bottle = turned((0.02, 0.0), (0.02, 0.1), (0.007, 0.12), (0.007, 0.16))
    black = np.tile((20.0, 20, 20), (len(bottle), 1))
    is_near = bottle[:, 0] < 0.5
    near, far = (Instance(bottle[side], black[side]) for side in (is_near, ~is_near))
    assert is_fragment(near, far)
    flask = turned((0.035, 0.0), (0.03, 0.1), (0.007, 0.12), (0.007, 0.16), (0, 0.16))
    shows = (flask[:, 0] < 0.5) | (flask[:, 2] > 0.13)
    front, back = (Instance(flask[side], np.full((side.sum(), 3), 20.0)) for side in (shows, ~shows))
    assert is_fragment(back, front)
    assert not is_fragment(Instance(back.points + np.array([0.03, 0, 0]), back.colors), front)
    assert not is_fragment(Instance(bottle + np.array([0.045, 0, 0]), black), Instance(bottle, black))


def test_the_fingers_open_past_what_they_closed_on_and_not_only_past_what_was_seen():
    (box,) = things(block(0.06, 0.03, 0.08))
    grasp, _ = best_grasp(possible_grasps(box, STOCK_HAND), [], STOCK_HAND)
    assert grasp.width < 0.035
    release = _hand_at(Grip(box, grasp, gap=0.045), (0.5, 0.0), box.yaw, 0.0, STOCK_HAND)
    assert release.opening >= 0.05


@pytest.mark.parametrize("height", [0.0, 0.25])
def test_a_mask_shows_a_vessel_however_high_it_stands(height):
    def region(points):
        everywhere = np.ones(len(points), bool)
        return Region(
            everywhere, 1.0, SimpleNamespace(points=np.add(points, (0, 0, height)), solid=everywhere)
        )

    assert region(bowl()).hollow.floor == pytest.approx(height + 0.004, abs=0.003)
    assert region(block(0.1, 0.1, 0.05)).hollow is None


def test_what_lies_above_the_rim_is_not_in_a_bowl_from_which_something_sticks_up():
    shaft = block(0.06, 0.01, 0.071, at=(0.4, 0.0), bottom=0.062)
    bar = block(0.16, 0.03, 0.095, at=(0.5, 0.03), yaw=math.pi / 2, bottom=0.069)
    vessel, above = measured([np.vstack([bowl(), shaft]), bar], [BLIND])
    assert vessel.thing.holds and not above.is_inside


def test_a_patch_of_a_bowl_s_floor_is_the_bowl_and_a_coin_stack_in_it_is_not():
    points = bowl()
    is_patch = (points[:, 2] < 0.012) & (points[:, 0] > 0.5)

    def grey(own):
        return Instance(own, np.full((len(own), 3), 120.0))

    assert is_flush(grey(points[is_patch]), grey(points[~is_patch]))
    coins = turned((0, 0.011), (0.015, 0.011), (0.015, 0.005), at=(0.52, 0))
    assert not is_flush(grey(coins), grey(points))
    under = block(0.11, 0.1, 0.02)
    under = under[np.hypot(under[:, 0] - 0.5, under[:, 1]) > 0.06]
    assert not is_flush(grey(under), grey(np.add(points, (0, 0, 0.02))))


def test_what_is_wedged_between_a_rim_and_another_thing_is_not_in():
    can = turned((0, 0.1), (0.03, 0.1), (0.03, 0.06))
    box = block(0.05, 0.04, 0.2, at=(0.563, 0.0), bottom=0.058)
    assert measured([bowl(), box], [BLIND])[1].is_inside
    assert [each.is_inside for each in measured([bowl(), can, box], [BLIND])] == [False, True, False]
    deeper = block(0.05, 0.04, 0.2, at=(0.563, 0.0), bottom=0.04)
    assert measured([bowl(), can, deeper], [BLIND])[2].is_inside


def test_a_bowl_with_its_foot_in_a_cup_is_in_it_and_a_board_across_a_cup_is_not():
    cup = turned((0, 0.004), (0.04, 0.004), (0.04, 0.06), (0.043, 0.06))
    seated = turned((0, 0.056), (0.03, 0.056), (0.06, 0.1), (0.063, 0.1))
    board = block(0.16, 0.05, 0.075, bottom=0.06)
    assert measured([cup, seated], [BLIND])[1].is_inside
    assert not measured([cup, board], [BLIND])[1].is_inside
