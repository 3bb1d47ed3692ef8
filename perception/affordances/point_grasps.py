"""Grasps chosen from an object's points: across it, or across its rim, from above or
tilted."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from planproof.domains.category import WALL
from planproof.perception.affordances.grasp import (
    CAMERA_ABOVE_PALM,
    SKIM,
    Grasp,
    facing,
    hand_axes,
    suits_wrist,
)
from planproof.perception.frame import Floats
from planproof.perception.geometry.body import to_base
from planproof.perception.scene import SceneObject
from planproof.perception.workspace import Hand

UPRIGHT = (0.0,)
TILTS = (0.6, -0.6, 1.1, -1.1)
"""The last two are from the side. A hand that lay level would have its wrist on the
table."""
SHIFTS = (0.0, 0.012, -0.012, 0.028, -0.028, 0.05, -0.05, 0.075, -0.075)
"""From the centre of mass, along the object."""
PALM_GAP = 0.006
SHALLOW, ON_A_WALL = 0.022, 0.03
"""How far the fingertips go down. With less on its wall, a bowl pivots and slips out."""
LEAST_HOLD = 0.007
"""How much of the fingers has to lie on the object."""
STEEPEST = 0.5
"""The tangent of the greatest angle between a finger and a surface at which friction
still holds."""
PLAY = 0.001
BULKY = 2.0
"""A solid thing that is so many openings thick every way is not lifted by an edge."""
SAG = 0.1
"""Of the lever from the grip point to the centre of mass."""


@lru_cache(maxsize=256)
def point_grasps(
    thing: SceneObject, hand: Hand, tilts: tuple[float, ...] = UPRIGHT
) -> tuple[Grasp, ...]:
    assert thing.body is not None, "it was measured from points"
    if thing.body.hollow is None and min(thing.extent) > BULKY * hand.max_opening:
        return ()
    balance = np.append(to_base(thing.body.balance, thing), thing.position[2])
    points = to_base(thing.body.solid, thing) - balance
    grasps: list[Grasp] = []
    for tilt in tilts:
        for degrees in range(0, 180, 15):
            yaw = facing(thing.yaw + math.radians(degrees), *thing.position[:2])
            if suits_wrist(*thing.position[:2], yaw, tilt):
                grasps += _along(points, balance, yaw, tilt, thing, hand)
    return tuple(grasps)


def _along(
    points: Floats,
    balance: Floats,
    yaw: float,
    tilt: float,
    thing: SceneObject,
    hand: Hand,
) -> Iterator[Grasp]:
    """For one way of holding the hand."""
    axes = hand_axes(yaw, tilt)
    local = points @ axes.T
    is_hollow = thing.body is not None and thing.body.hollow is not None
    shifts = SHIFTS[:1] if is_hollow and not tilt else SHIFTS
    for shift in shifts:
        near = local[np.abs(local[:, 0] - shift) < hand.finger_width] - (shift, 0, 0)
        between = near[np.abs(near[:, 0]) < hand.finger_width / 2 + 0.002]
        if len(between) < 8:
            continue
        first = float(between[:, 2].min())
        deepest = _deepest(local, shift, axes, balance[2] - thing.bottom, hand)
        depths = [min(deepest, first + hand.palm_above_grip)]
        if depths[0] > first + SHALLOW:
            reaches = (ON_A_WALL, SHALLOW) if is_hollow else (SHALLOW,)
            depths += [first + each - hand.tip_below_grip for each in reaches]
        for depth in depths:
            tip = depth + hand.tip_below_grip
            across = between[between[:, 2] < tip, 1]
            for low, high, room in _spans(across, hand, is_hollow):
                is_rim = room < math.inf
                slip = _slip(near, low, high, tip, is_rim, hand)
                if slip > STEEPEST:
                    continue
                position = balance + np.array([shift, (low + high) / 2, depth]) @ axes
                lever = float(np.hypot(*(position - balance)[:2]))
                penalty = (
                    0.012 * slip
                    + 0.12 * lever
                    + 0.04 * (high - low)
                    + 0.012 * abs(tilt)
                )
                # Deep is sure, except on a wall, which the fingers would lever against
                # the table.
                if depth != (depths[:2][-1] if is_rim else depths[0]):
                    penalty += 0.003
                # Closing on a sloping wall stands it upright, which tips the far side
                # of a bowl down.
                turn = 0.0
                if is_rim:
                    slope = math.atan2(max(high - low - WALL, 0), tip - first)
                    turn = math.sin(slope) * 2
                x, y, z = position.tolist()
                grasp = Grasp(
                    position=(x, y, z),
                    yaw=yaw,
                    width=high - low,
                    opening=0.0,
                    penalty=penalty,
                    tilt=tilt,
                    at_rim=is_rim,
                    sag=lever * (turn + SAG),
                )
                yield from _opened(grasp, room, hand)


def _deepest(
    local: Floats, shift: float, axes: Floats, height: float, hand: Hand
) -> float:
    """How far the grip point can go before the palm meets the object, or the hand what
    it stands on."""
    ahead = local[:, 0] - shift
    under_palm = local[
        (ahead > -hand.palm[0] / 2 - PALM_GAP) & (ahead < hand.camera_reach + PALM_GAP),
        2,
    ]
    limit = float(under_palm.min()) + hand.palm_above_grip - PALM_GAP
    corners = [
        (hand.finger_width / 2, hand.tip_below_grip),
        (-hand.finger_width / 2, hand.tip_below_grip),
        (hand.palm[0] / 2, -hand.palm_above_grip),
        (-hand.palm[0] / 2, -hand.palm_above_grip),
        (hand.camera_reach, -hand.palm_above_grip - CAMERA_ABOVE_PALM),
    ]
    rise, fall = axes[0, 2], -axes[2, 2]
    lowest = min((shift + forward) * rise - along * fall for forward, along in corners)
    return float(min(limit, (height + lowest - SKIM) / fall))


def _spans(
    across: Floats, hand: Hand, is_hollow: bool
) -> list[tuple[float, float, float]]:
    """Where each stretch that the fingers can close on begins and ends, and the space
    beside it."""
    if len(across) < 6:
        return []
    across = np.sort(across)
    spans = [(float(across[0]), float(across[-1]), math.inf)]
    gaps = np.diff(across)
    widest = int(gaps.argmax())
    if is_hollow and (room := float(gaps[widest])) > hand.finger_thickness + 0.01:
        spans += [
            (spans[0][0], float(across[widest]), room),
            (float(across[widest + 1]), spans[0][1], room),
        ]
    return [span for span in spans if span[1] - span[0] <= hand.max_opening - 2 * PLAY]


def _slip(
    near: Floats, low: float, high: float, tip: float, is_rim: bool, hand: Hand
) -> float:
    """How far from parallel to the fingers the two sides are, as a tangent."""
    held = near[
        (near[:, 2] < tip) & (near[:, 1] > low - 0.012) & (near[:, 1] < high + 0.012)
    ]
    reach = tip - float(held[:, 2].min())
    back = held[held[:, 0] < -hand.finger_width / 4, 1]
    front = held[held[:, 0] > hand.finger_width / 4, 1]
    if reach < LEAST_HOLD or min(len(back), len(front)) < 2:
        return math.inf
    offset = max(abs(back.min() - front.min()), abs(back.max() - front.max()))
    skew = offset / (1.5 * hand.finger_width)
    if is_rim:
        # The fingers stand a sloping wall upright, unless it is nearly as level as a
        # plate's.
        return float(max(skew, 0.5 * (high - low - 0.008) / reach))
    between = np.abs(held[:, 0]) < hand.finger_width / 2 + 0.002
    upper = held[(held[:, 2] < tip - 0.01) & between, 1]
    taper: float | np.floating = 0.0
    if len(upper) > 3:
        taper = (high - low - np.ptp(upper)) / 2 / 0.01
    return float(max(skew, 0.7 * taper))


def _opened(grasp: Grasp, room: float, hand: Hand) -> Iterator[Grasp]:
    """Wide forgives a wrong position, and narrow fits between neighbours."""
    most = min(
        hand.max_opening, grasp.width + 2 * (room - hand.finger_thickness - 0.004)
    )
    openings = {min(grasp.width + 2 * margin, most) for margin in (0.005, 0.012, 0.022)}
    for opening in sorted(openings):
        margin = (opening - grasp.width) / 2
        tight = 0.6 * max(0.008 - margin, 0) + 0.1 * (0.022 - margin)
        yield replace(grasp, opening=opening, penalty=grasp.penalty + tight)
