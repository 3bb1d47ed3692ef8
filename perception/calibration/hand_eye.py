"""Fit the camera's pose to sightings of a board.

Both mounts are one equation, `link @ camera @ sighting = board`, for each view. On the
wrist the link is the flange's pose, and the board lies in the base frame. For a fixed
camera the link is the inverse of that, and the board is in the flange's frame.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from planproof.perception.calibration.sighting import BoardDetection, projected
from planproof.perception.cameras.libraries import opencv
from planproof.perception.cameras.settings import Mount
from planproof.perception.frame import Floats
from planproof.perception.transforms import apart, from_vector, moved, transform

SCALE_PRIOR = 2.0
"""Pixels for each unit of log scale: just enough to hold it where the views cannot tell
it."""
ARM_ERROR = np.array([np.radians(0.05)] * 3 + [0.0003] * 3)
"""Assumed for a reported flange pose, on each axis. Only its ratio to the corners'
error matters."""
CORNER_ERROR = 0.2
"""Pixels, at the least."""


@dataclass(frozen=True, eq=False)
class Fit:
    camera: Floats
    board: Floats
    scale: float = 1.0
    """The board's size over its stated size."""

    def nudged(self, step: Floats) -> "Fit":
        """By six numbers for each pose, and perhaps one more for the scale."""
        scale = self.scale * float(np.exp(step[12:].sum()))
        return Fit(
            self.camera @ from_vector(step[:6]),
            self.board @ from_vector(step[6:12]),
            scale,
        )


class HandEye:
    def __init__(
        self,
        mount: Mount,
        flanges: Sequence[Floats],
        sightings: Sequence[BoardDetection],
    ) -> None:
        self._sightings = sightings
        self._mount = mount
        self._flanges = np.array(flanges)
        self._links = self._flanges
        if mount != "wrist":
            self._links = np.linalg.inv(self._flanges)
        self._inverses = np.linalg.inv(self._links)
        self._view = np.repeat(
            np.arange(len(sightings)), [len(each.points) for each in sightings]
        )
        self._points = np.concatenate([each.points for each in sightings])
        self._pixels = np.concatenate([each.pixels for each in sightings])
        self._lenses = np.array([each.lens for each in sightings])[self._view]

    def robust_fit(self) -> Fit:
        """One that a few bad views and a wrong board size do not pull away, so that
        they stand out."""
        every = np.arange(len(self._links))
        random = np.random.default_rng(0)
        subsets = [every]
        for _ in range(20):
            subsets.append(random.choice(every, min(5, len(every)), replace=False))
        guesses = list(filter(None, map(self._guess, subsets)))
        if guesses:
            start = min(
                guesses, key=lambda fit: float(np.median(self.errors(fit)[:, 0]))
            )
        else:
            start = Fit(np.eye(4), self._links[0] @ self._sightings[0].pose)
        return self._descended(
            start, sparse.eye_array(self._pixels.size), "cauchy", free_scale=True
        )

    def refined(self, fit: Fit, *, free_scale: bool) -> Fit:
        """The nearest fit that best explains where the corners were seen."""
        return self._descended(fit, self._weights(fit), "linear", free_scale=free_scale)

    def _descended(self, fit: Fit, weights: Any, loss: str, *, free_scale: bool) -> Fit:
        def misses(step: Floats) -> Floats:
            nudged = fit.nudged(step)
            return np.append(
                weights @ self._misses(nudged), SCALE_PRIOR * np.log(nudged.scale)
            )

        reach = [np.inf] * 12
        if free_scale:
            reach.append(2.0)
        start = np.zeros(len(reach))
        bounds = (np.negative(reach), reach)
        found = least_squares(
            misses, start, bounds=bounds, loss=loss, f_scale=2, x_scale=0.1, max_nfev=40
        )
        return fit.nudged(found.x)

    def without_each(self, fit: Fit, *, free_scale: bool) -> list[Fit]:
        """For each view, the fit to all the others: one Gauss-Newton step from the fit
        to all."""
        misses = self._misses(fit)
        unknowns = 13 if free_scale else 12
        steps = np.eye(unknowns) * 1e-6
        weights = self._weights(fit)
        slopes = np.column_stack(
            [(self._misses(fit.nudged(step)) - misses) / 1e-6 for step in steps]
        )
        misses, slopes = weights @ misses, weights @ slopes
        fits = []
        for view in range(len(self._links)):
            others = np.repeat(self._view, 2) != view
            step = np.linalg.lstsq(slopes[others], -misses[others])[0]
            fits.append(fit.nudged(step.clip(-2, 2)))
        return fits

    def errors(self, fits: Fit | Sequence[Fit]) -> Floats:
        """For each view, by one fit or by its own: pixels and millimetres at the
        corners, and degrees."""
        rows = []
        for view, seen in enumerate(self._sightings):
            fit = fits if isinstance(fits, Fit) else fits[view]
            expected = np.linalg.inv(fit.camera) @ self._inverses[view] @ fit.board
            corners = moved(expected, seen.points * fit.scale)
            pixels = _length(projected(corners, seen.lens) - seen.pixels)
            metres = _length(corners - moved(seen.pose, seen.points) * fit.scale)
            rows.append((pixels, metres * 1000, apart(expected, seen.pose)[1]))
        return np.array(rows)

    def _guess(
        self, views: Sequence[int] | np.typing.NDArray[np.integer]
    ) -> Fit | None:
        cv2 = opencv()
        links = self._links[views]
        poses = np.array([self._sightings[view].pose for view in views])
        parts = []
        for each in (links, poses):
            parts.append(list(each[:, :3, :3].copy()))
            parts.append(list(each[:, :3, 3:].copy()))
        try:
            camera = transform(
                *cv2.calibrateHandEye(*parts, method=cv2.CALIB_HAND_EYE_PARK)
            )
        except cv2.error:
            return None
        if not (np.isfinite(camera).all() and np.linalg.det(camera) > 0.5):
            return None
        boards = links @ camera @ poses
        turn = Rotation.from_matrix(boards[:, :3, :3]).mean().as_matrix()
        return Fit(camera, transform(turn, np.median(boards[:, :3, 3], axis=0)))

    def _weights(self, fit: Fit) -> Any:
        """Whitens the misses.

        An error of the arm shifts all of a view's corners, so it must count once.
        """
        columns = []
        for step in np.diag(ARM_ERROR):
            flanges = list(self._flanges @ from_vector(step))
            off = HandEye(self._mount, flanges, self._sightings)
            columns.append(off._misses(fit) - self._misses(fit))
        shifts = np.column_stack(columns)
        blocks = []
        for view, seen in enumerate(self._sightings):
            shift = shifts[np.repeat(self._view, 2) == view]
            noise = max(seen.misfit, CORNER_ERROR) ** 2 * np.eye(len(shift))
            covariance = shift @ shift.T + noise
            blocks.append(np.linalg.inv(np.linalg.cholesky(covariance)) * CORNER_ERROR)
        return sparse.block_diag(blocks, format="csr")

    def _misses(self, fit: Fit) -> Floats:
        poses = (np.linalg.inv(fit.camera) @ self._inverses @ fit.board)[self._view]
        corners = (
            np.einsum("nij,nj->ni", poses[:, :3, :3], self._points * fit.scale)
            + poses[:, :3, 3]
        )
        return np.ravel(projected(corners, self._lenses) - self._pixels)


def _length(vectors: Floats) -> float:
    return float(np.sqrt(np.mean(np.sum(vectors**2, axis=1))))
