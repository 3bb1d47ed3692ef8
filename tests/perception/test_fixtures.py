"""Drawers and knobs from points alone. The points are drawn here."""

import math

import numpy as np
import pytest

from planproof.perception.fixtures.drawers import drawers_of
from planproof.perception.fixtures.knobs import with_knobs
from planproof.perception.geometry.footprint import turn
from planproof.perception.scene import SceneObject
from planproof.perception.segmentation.instance import Instance

STEP = 0.003


def box(x, y, z):
    """Its top and its four sides."""
    axes = [np.linspace(low, high, int((high - low) / STEP) + 2) for low, high in (x, y, z)]
    points = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)
    return points[np.isin(points[:, 0], x) | np.isin(points[:, 1], y) | (points[:, 2] == z[1])]


def placed(points, yaw, at=(0.6, -0.2)):
    return np.column_stack([turn(points, yaw) + at, points[:, 2]])


def cabinet(*extensions, pull=0.1):
    """It opens towards x, with a drawer for each extension from the top down."""
    parts = [box((-0.2, 0), (-0.15, 0.15), (0, 0.1 * len(extensions) + 0.01))]
    for index, out in enumerate(reversed(extensions)):
        low = 0.1 * index
        if out:
            parts += [
                box((0, out), side, (low + 0.01, low + 0.09)) for side in ((-0.14, -0.13), (0.13, 0.14))
            ]
            parts += [box((out - 0.01, out), (-0.145, 0.145), (low, low + 0.095))]
        parts.append(box((out + 0.022, out + 0.034), (-pull / 2, pull / 2), (low + 0.05, low + 0.062)))
    return np.vstack(parts)


@pytest.mark.parametrize("yaw", [0.0, 1.0, -2.3])
@pytest.mark.parametrize("pull", [0.1, 0.025])
def test_each_drawer_is_found_with_its_extension(yaw, pull):
    points = placed(cabinet(0, 0.12, 0, pull=pull), yaw)
    drawers = [each.drawer for each in drawers_of(points, points, {})]
    assert [each.extension for each in drawers] == pytest.approx([0, 0.12, 0], abs=0.005)
    assert [each.handle.height for each in drawers] == pytest.approx([0.256, 0.156, 0.056], abs=0.003)
    assert math.remainder(drawers[0].front.outward - yaw, math.tau) == pytest.approx(0, abs=0.01)


def test_a_plain_box_has_none_and_nor_has_one_with_a_can_before_it():
    plain = box((-0.2, 0), (-0.15, 0.15), (0, 0.2))
    with_can = np.vstack([plain, box((0.02, 0.05), (-0.015, 0.015), (0, 0.03))])
    assert drawers_of(plain, plain, {}) == drawers_of(plain, with_can, {}) == []


def test_none_is_counted_while_a_part_of_the_front_is_unseen():
    points = cabinet(0, 0, 0)
    upper = points[points[:, 2] > 0.11]
    assert drawers_of(upper, upper, {}) == []


def test_a_cabinet_that_was_dragged_along_has_no_open_drawer():
    points = placed(cabinet(0, 0), 0.0)
    known = {f"drawer_{n}": each.drawer for n, each in enumerate(drawers_of(points, points, {}))}
    dragged = np.add(points, (0.08, 0, 0))
    assert [each.drawer.is_closed for each in drawers_of(dragged, dragged, known)] == [True, True]
    opened = placed(cabinet(0.16, 0), 0.0)
    assert [each.drawer.is_open for each in drawers_of(opened, opened, known)] == [True, False]


def as_thing(points):
    low, high = points.min(axis=0), points.max(axis=0)
    centre, extent = tuple((low + high) / 2), tuple(high - low)
    return SceneObject(
        "", None, None, None, centre, extent, outline="square", instance=Instance(points, points)
    )


def knob(angle, at):
    disc = box((-0.03, 0.03), (-0.03, 0.03), (0, 0.015))
    disc = disc[np.hypot(disc[:, 0], disc[:, 1]) < 0.03]
    return placed(np.vstack([disc, box((-0.028, 0.028), (-0.007, 0.007), (0.015, 0.04))]), angle, at)


def knob_of_the_stove(*others):
    clouds = [box((0.5, 0.7), (0, 0.2), (0, 0.03)), *others]
    return with_knobs([as_thing(each) for each in clouds], np.vstack(clouds))[0].knob


@pytest.mark.parametrize(("angle", "state"), [(0, "off"), (0.4, ""), (1.2, "on"), (2.6, "on"), (-0.35, "on")])
def test_a_knob_is_off_only_where_it_points_squarely_at_its_appliance(angle, state):
    for at, square in (((0.46, 0.1), 0), ((0.65, -0.04), math.pi / 2)):
        found = knob_of_the_stove(knob(square + angle, at))
        assert (found.is_off, found.is_on) == (state == "off", state == "on")
        assert found.centre == pytest.approx(at, abs=0.002)


def test_a_domino_a_far_knob_and_one_of_two_are_not_its_knob():
    assert knob_of_the_stove(box((0.43, 0.49), (0.09, 0.105), (0, 0.04))) is None
    assert knob_of_the_stove(knob(0, (0.38, 0.1))) is None
    assert knob_of_the_stove(knob(0, (0.46, 0.04)), knob(0, (0.46, 0.16))) is None
