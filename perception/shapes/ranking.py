"""Which solid explains a patch best."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from planproof.perception.frame import Floats, Frame
from planproof.perception.geometry.support import floor_at
from planproof.perception.scene import SceneObject
from planproof.perception.shapes.fitting import Placed, fit
from planproof.perception.shapes.guesses import (
    behind_the_face,
    covering,
    leaning,
    under_the_cap,
)
from planproof.perception.shapes.patch import Patch
from planproof.perception.shapes.solids import Solid, signed_distance

SURFACE_NOISE = 0.0016
OUTLINE_ERROR = 0.0008
SHOWN = 0.25
NEAR_FIT, GOOD_FIT = 0.55, 0.72


@dataclass(frozen=True)
class Scored:
    placed: Placed
    score: float
    """Points explained, less what speaks against the fit."""
    quality: float
    """The score as a share of the points that lie on or near the solid."""
    shown: float
    """The score as a share of the points that the solid would give in full view."""
    covered: bool
    evidence: float
    """The score without regard to how likely the pose is."""


def ranked_fits(
    patch: Patch,
    frame: Frame,
    solids: list[Solid],
    containers: Sequence[SceneObject],
    taken: list[Placed],
    may_lean: bool,
) -> list[Scored]:
    """Fits, best first.

    Costlier guesses are tried only while none explains the patch well.
    """
    floor = floor_at(patch.cap[:, :2].mean(axis=0).tolist(), containers)
    surface = patch.own.thinned(200).points
    trust = _trust(surface, patch)
    nearby = [
        other for other in taken if np.linalg.norm(other.centre - patch.cap[0]) < 0.13
    ]

    def ranked(
        guesses: list[Placed], earlier: list[Scored], may_tilt: bool = False
    ) -> list[Scored]:
        scored = [*earlier]
        fits = fit(guesses, surface, trust, patch.empty, may_tilt=may_tilt)
        prior = 0.9 if may_tilt else 1.0
        bounds = [(_explained(placed, patch), placed) for placed in fits]
        # A score never exceeds the points explained, so most fits can be dismissed on
        # that alone.
        for explained, placed in sorted(bounds, key=lambda pair: -pair[0]):
            if len(scored) >= 8:
                best = max(each.score for each in scored)
                if explained < 0.9 * best:
                    break
            scored.append(_scored(placed, patch, frame, floor, nearby, prior))
        return sorted(scored, key=lambda each: -each.score)

    fits = ranked(under_the_cap(patch, solids), [])
    covered = covering(patch.cap.mean(axis=0) - (0, 0, 0.003), nearby)
    if (
        covered
        or not fits
        or fits[0].quality < GOOD_FIT
        or fits[0].score < 0.55 * len(patch.own)
    ):
        fits = ranked(behind_the_face(patch, solids, frame, floor, nearby), fits)
    if may_lean and fits and fits[0].quality < GOOD_FIT:
        upright = [each.placed for each in fits[:12]]
        fits = ranked(upright + leaning(patch, solids, frame), fits, may_tilt=True)
    return fits


def could_be_upright(patch: Patch, frame: Frame, solids: list[Solid]) -> bool:
    """A quick look, on few points: whether some solid under the patch's top comes near
    to fitting."""
    if not solids:
        return False
    smallest = min(_in_full_view(solid, patch, frame) for solid in solids)
    if len(patch.own) < SHOWN * smallest:
        return False
    sample = patch.own.thinned(50).points
    guesses = under_the_cap(patch, solids)
    fits = fit(guesses, sample, _trust(sample, patch), patch.empty[::3], roughly=True)
    best = sorted(fits, key=lambda each: -_likeness(each, sample, patch.empty))[:3]
    scored = (_scored(each, patch, frame, 0.0, [], 1.0) for each in best)
    return any(each.quality > NEAR_FIT and each.shown > SHOWN for each in scored)


def _in_full_view(solid: Solid, patch: Patch, frame: Frame) -> float:
    """How many points it would give."""
    length, width, _ = solid.resting_extent
    return float(length * width * frame.fx * frame.fy / patch.own.depth[0] ** 2)


def _likeness(placed: Placed, surface: Floats, empty: Floats) -> float:
    distance = placed.distance(np.concatenate([surface, empty]))
    return float(
        (np.abs(distance[: len(surface)]) < 0.0025).sum()
        - 2 * (distance < -0.0025).sum()
    )


def _trust(surface: Floats, patch: Patch) -> Floats:
    """Without this, a solid slides along a row, drawn by its neighbours' tops."""
    from_end = np.linalg.norm(surface[:, :2] - patch.cap[0, :2], axis=1)
    return np.asarray(1 / (1 + (from_end / 0.03) ** 4))


def _explained(placed: Placed, patch: Patch) -> float:
    return float(
        np.exp(-0.5 * (placed.distance(patch.own.points) / SURFACE_NOISE) ** 2).sum()
    )


def _scored(
    placed: Placed,
    patch: Patch,
    frame: Frame,
    floor: float,
    nearby: list[Placed],
    prior: float,
) -> Scored:
    distance = placed.distance(patch.own.points)
    explained = _explained(placed, patch)
    claimed = max(int((distance < 0.005).sum()), 1)
    shell = placed.surface(inset=0.0015)
    collides = sum(float((other.distance(shell) < -0.004).mean()) for other in nearby)
    score = (
        explained * (1 - 2 * collides)
        - 3 * _seen_through(placed, patch)
        - 2 * float((distance < -0.004).sum())
    )
    quality = score / claimed
    # Or a tall solid that roughly covers a whole stack would beat the one that is
    # exactly its top.
    prior *= max(quality, 0)
    evidence = score * prior
    above = covering(placed.centre, nearby)
    if above:
        prior *= _resting_odds(placed.bottom - floor, 0.95)
        top = 2 * placed.centre[2] - placed.bottom
        prior *= _resting_odds(above.bottom - top, 0.8)
    else:
        prior *= _resting_odds(placed.bottom - floor, 0.85)
    at_end = np.linalg.norm(patch.own.points - patch.cap[0], axis=1) < 0.008
    if distance[at_end].mean() > 0.003:
        prior *= 0.7  # It misses the end of the patch that it was meant to explain.
    usual = placed.solid.category.usual_colors
    if usual and patch.color_name not in usual:
        prior *= 0.96
    return Scored(
        placed,
        score * prior if score > 0 else score,
        quality,
        score / _in_full_view(placed.solid, patch, frame),
        above is not None,
        evidence,
    )


def _resting_odds(gap: float, on_something_unseen: float) -> float:
    """How likely a gap between an object and what is below it is."""
    if gap < -0.002:
        return max(1 + (gap + 0.002) / 0.015, 0)
    # Nothing is thin enough to raise an object by a few millimetres, but it may lean.
    if gap < 0.025:
        return float(np.clip(1 - (gap - 0.002) / 0.02, 0.75, 1))
    return on_something_unseen


def _seen_through(placed: Placed, patch: Patch) -> int:
    """How many of the camera's rays pass through the solid and end beyond it."""
    rays, lengths = patch.rays
    to_centre = placed.centre - patch.eye
    radius = float(np.linalg.norm(placed.solid.half))
    nearest = rays @ to_centre
    passing = np.flatnonzero(
        (to_centre @ to_centre - nearest**2 < radius**2) & (lengths > nearest - radius)
    )
    passing = passing[placed.distance(patch.sights[passing]) > 0.005]
    # Marched in the solid's own frame, in single precision: this is where most of the
    # time goes.
    shape = placed.solid.category.shape
    eye = placed.local(patch.eye).astype(np.float32)
    half = placed.solid.half.astype(np.float32)
    rays = (rays[passing] @ placed.rotation).T.astype(np.float32, order="C")
    ends = lengths[passing] - 0.005
    along = (nearest[passing] - radius).astype(np.float32)
    for _ in range(10):
        points = (eye[:, None] + rays * along).T
        distance = signed_distance(shape, points, half) + OUTLINE_ERROR
        along = along + np.maximum(distance, 0) * 1.3
    return int(((distance < 0.0002) & (along < ends)).sum())
