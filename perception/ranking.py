"""Which solid explains a patch best."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from planproof.perception.colors import name_color
from planproof.perception.containers import floor_at
from planproof.perception.fitting import Placed, fit
from planproof.perception.frame import Frame
from planproof.perception.guesses import behind_the_face, leaning, under_the_cap
from planproof.perception.patch import Patch
from planproof.perception.scene import SceneObject
from planproof.perception.solids import Solid

SURFACE_NOISE = 0.002
GOOD_FIT = 0.75


@dataclass(frozen=True)
class Scored:
    placed: Placed
    score: float
    """Points explained, less what speaks against the fit."""
    quality: float
    """The score as a share of the points that lie on or near the solid."""


def ranked_fits(
    patch: Patch, frame: Frame, solids: list[Solid], containers: Sequence[SceneObject], taken: list[Placed]
) -> list[Scored]:
    """Fits, best first. Costlier guesses are tried only while none explains the patch well."""
    floor = floor_at(patch.cap[:, :2].mean(axis=0).tolist(), containers)
    surface = patch.own.thinned(200).points
    nearby = [other for other in taken if np.linalg.norm(other.centre - patch.cap[0]) < 0.13]

    def ranked(guesses: list[Placed], earlier: list[Scored], may_tilt: bool = False) -> list[Scored]:
        fits = fit(guesses, surface, patch.empty, may_tilt=may_tilt)
        scored = [_scored(each, patch, frame, floor, nearby, 0.9 if may_tilt else 1.0) for each in fits]
        return sorted(earlier + scored, key=lambda each: -each.score)

    fits = ranked(under_the_cap(patch, solids), [])
    if not fits or fits[0].quality < GOOD_FIT or fits[0].score < 0.6 * len(patch.own):
        fits = ranked(behind_the_face(patch, solids, frame, floor, nearby), fits)
    if fits and fits[0].quality < GOOD_FIT:
        fits = ranked([*(each.placed for each in fits[:12]), *leaning(patch, solids, frame)], fits, True)
    return fits


def _scored(
    placed: Placed, patch: Patch, frame: Frame, floor: float, nearby: list[Placed], prior: float
) -> Scored:
    distance = placed.distance(patch.own.points)
    explained = float(np.exp(-0.5 * (distance / SURFACE_NOISE) ** 2).sum())
    claimed = max(int((distance < 0.005).sum()), 1)
    shell = placed.surface(inset=0.0015)
    seen_through = float((frame.depth_beyond(shell) > 0.006).mean())
    collides = sum(float((other.distance(shell) < -0.002).mean()) for other in nearby)
    score = explained * (1 - 2.5 * seen_through - 2 * collides) - 2 * float((distance < -0.004).sum())
    quality = score / claimed
    lift = float(shell[:, 2].min()) - 0.0015 - floor
    if lift < -0.002:
        prior *= max(1 + (lift + 0.002) / 0.015, 0)
    elif lift > 0.002:
        # Nothing is thin enough to raise an object by a few millimetres.
        prior *= max(1 - (lift - 0.002) / 0.02, 0.85) if lift < 0.025 else 0.92
    usual = placed.solid.category.usual_colors
    if usual and name_color(patch.color[None]) not in usual:
        prior *= 0.96
    return Scored(placed, score * prior if score > 0 else score, quality)
