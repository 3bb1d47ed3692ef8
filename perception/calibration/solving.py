"""From views to a calibration, or to the reason why there is none."""

import datetime
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from planproof.perception.calibration.board import COLUMNS, Board
from planproof.perception.calibration.hand_eye import Fit, HandEye
from planproof.perception.calibration.outcome import CalibrationOutcome
from planproof.perception.calibration.sighting import BoardDetection, NotSeen, sight
from planproof.perception.calibration.spread import spread_fault
from planproof.perception.calibration.stored import FARTHEST, Calibration, Residuals
from planproof.perception.calibration.views import CalibrationView
from planproof.perception.cameras.settings import Mount
from planproof.perception.frame import Floats
from planproof.perception.transforms import apart, moved
from planproof.verifier import Finding

OUTLIER_PIXELS, OUTLIER_FACTOR, MOST_OUTLIERS = 2.0, 4.0, 0.25
WORST = Residuals(pixels=5.0, millimetres=5.0, degrees=1.5)
UNSURE_MM, UNSURE_DEGREES = 3.0, 0.5
SCALE_NOTED, SCALE_REFUSED, DEPTH_REFUSED = 0.002, 0.01, 0.025
"""Shares of the board's size. A depth camera itself can be off by 2%."""

Seen = dict[CalibrationView, BoardDetection]


class _Refused(Exception):
    def __init__(self, kind: str, message: str, fix: str | None) -> None:
        self.finding = Finding(kind, message, fix=fix)


def solve(
    views: Sequence[CalibrationView], mount: Mount, board: Board
) -> CalibrationOutcome:
    outcome = CalibrationOutcome()
    try:
        seen = _sighted(views, board, outcome)
        _check_spread(seen)
        seen, fit = _without_outliers(seen, mount, outcome)
        _check_spread(seen)
        problem = _problem(seen, mount)
        fit = problem.refined(fit, free_scale=True)
        rescaled = _check_scale(problem, fit, seen, board, outcome)
        if not rescaled:
            fit = problem.refined(replace(fit, scale=1.0), free_scale=False)
        _check_fit(problem, fit, mount, outcome, free_scale=rescaled)
    except _Refused as refused:
        return replace(outcome, refusal=refused.finding)
    if mount == "wrist":
        outcome.board_height = float(moved(fit.board, board.middle * fit.scale)[2])
        outcome.board_tilt = float(
            np.degrees(np.arccos(np.clip(-fit.board[2, 2], -1, 1)))
        )
    serials = [view.serial for view in seen if view.serial]
    serial = serials[0] if serials else None
    today = str(datetime.date.today())
    outcome.calibration = Calibration(
        mount, fit.camera, serial, outcome.held_out, len(seen), today
    )
    return outcome


def _problem(seen: Seen, mount: Mount) -> HandEye:
    return HandEye(mount, [view.flange for view in seen], list(seen.values()))


def _sighted(
    views: Sequence[CalibrationView], board: Board, outcome: CalibrationOutcome
) -> Seen:
    seen: Seen = {}
    for view in views:
        try:
            for earlier in seen:
                if view.repeats(earlier):
                    raise NotSeen(f"the arm is where it was for {earlier.name}")
            seen[view] = sight(view.frame, board)
        except NotSeen as reason:
            outcome.dropped[view.name] = str(reason)
    outcome.used = [view.name for view in seen]
    return seen


def _check_spread(seen: Seen) -> None:
    if fault := spread_fault([view.flange for view in seen]):
        raise _Refused(fault.kind, fault.message, fault.fix)


def _without_outliers(
    seen: Seen, mount: Mount, outcome: CalibrationOutcome
) -> tuple[Seen, Fit]:
    problem = _problem(seen, mount)
    fit = problem.robust_fit()
    errors = problem.errors(fit)
    usual = np.median(errors, axis=0)
    if _too_large(Residuals(*usual)):
        other: Mount = "fixed" if mount == "wrist" else "wrist"
        rival = _problem(seen, other)
        theirs = np.median(rival.errors(rival.robust_fit()), axis=0)
        if theirs[0] < min(WORST.pixels, usual[0] / 3):
            message = (
                f"the views fit a {other} camera ({theirs[0]:.1f} px), "
                f"not a {mount} one ({usual[0]:.1f} px)"
            )
            raise _Refused(
                "wrong-mount",
                message,
                f'set mount = "{other}" under [camera] in planproof.toml',
            )
        raise _poor_fit(Residuals(*usual))
    kept = {}
    limit = max(OUTLIER_PIXELS, OUTLIER_FACTOR * usual[0])
    for view, (pixels, millimetres, _) in zip(seen, errors, strict=True):
        if pixels <= limit:
            kept[view] = seen[view]
        else:
            outcome.dropped[view.name] = (
                f"it is {pixels:.1f} px ({millimetres:.1f} mm) from what the others say"
            )
    outcome.used = [view.name for view in kept]
    if len(kept) < (1 - MOST_OUTLIERS) * len(seen):
        message = f"{len(seen) - len(kept)} of {len(seen)} views disagree with the rest"
        fix = (
            "the board or the camera has probably shifted: "
            "fasten both, and take all views again"
        )
        raise _Refused("poor-fit", message, fix)
    return kept, fit


def _check_scale(
    problem: HandEye, fit: Fit, seen: Seen, board: Board, outcome: CalibrationOutcome
) -> bool:
    """Whether the size that the arm's motion shows is to replace the stated one, which
    is nearly right."""
    doubt = 3 * _standard_error(
        [each.scale - fit.scale for each in problem.without_each(fit, free_scale=True)]
    )
    ratios = [each.depth_ratio for each in seen.values() if each.depth_ratio]
    depth = float(np.median(ratios)) if ratios else None
    # By how much the arm's motion shows the stated size to be wrong, beyond doubt.
    moved_off = 0.0
    if abs(fit.scale - 1) > doubt:
        moved_off = abs(fit.scale - 1)
    if moved_off or doubt < DEPTH_REFUSED:
        outcome.square_by_motion = fit.scale * board.square_mm
    outcome.square_by_depth = depth and depth * board.square_mm
    if moved_off > SCALE_REFUSED:
        raise _wrong_scale(board, outcome)
    if depth and abs(depth - 1) > DEPTH_REFUSED:
        if abs(depth - fit.scale) < doubt:
            raise _wrong_scale(board, outcome)
        outcome.notes.append(
            f"the depth is off by {depth / fit.scale - 1:+.1%}, "
            "and so will objects be: the camera needs its maker's depth calibration"
        )
    if moved_off > SCALE_NOTED:
        outcome.notes.append(
            f"a square was taken as {outcome.square_by_motion:.2f} mm, "
            "by the arm's motion"
        )
    return moved_off > SCALE_NOTED


def _wrong_scale(board: Board, outcome: CalibrationOutcome) -> _Refused:
    sizes = []
    if outcome.square_by_motion:
        sizes.append(f"{outcome.square_by_motion:.2f} mm by the arm's motion")
    if outcome.square_by_depth:
        sizes.append(f"{outcome.square_by_depth:.2f} mm by the depth")
    return _Refused(
        "wrong-scale",
        f"a square should be {board.square_mm:g} mm, but is {' and '.join(sizes)}",
        f"measure the line under the board, divide by {COLUMNS}, "
        "and pass that as --square MM; "
        "if the print is right, the camera needs its maker's calibration",
    )


def _check_fit(
    problem: HandEye,
    fit: Fit,
    mount: Mount,
    outcome: CalibrationOutcome,
    *,
    free_scale: bool,
) -> None:
    others = problem.without_each(fit, free_scale=free_scale)
    outcome.fitted = _summary(problem.errors(fit))
    outcome.held_out = _summary(problem.errors(others))
    changes = [apart(fit.camera, each.camera) for each in others]
    shifts, turns = zip(*changes, strict=True)
    millimetres = _standard_error(shifts)
    degrees = _standard_error(turns)
    outcome.uncertainty = millimetres, degrees
    if _too_large(outcome.held_out):
        raise _poor_fit(outcome.held_out)
    if not (millimetres <= UNSURE_MM and degrees <= UNSURE_DEGREES):
        message = (
            "the views leave the camera's pose open by "
            f"{millimetres:.1f} mm and {degrees:.2f} degrees"
        )
        fix = (
            "add views that are nearer and more tilted; "
            "if the board may have slipped, take all again"
        )
        raise _Refused("uncertain", message, fix)
    if (distance := np.linalg.norm(fit.camera[:3, 3])) > FARTHEST[mount]:
        message = (
            f"the camera would be {distance:.1f} m away, "
            f"which is too far for a {mount} mount"
        )
        raise _Refused(
            "poor-fit", message, "check mount under [camera] in planproof.toml"
        )


def _too_large(residuals: Residuals) -> bool:
    return not all(
        value <= getattr(WORST, unit) for unit, value in vars(residuals).items()
    )


def _poor_fit(residuals: Residuals) -> _Refused:
    return _Refused(
        "poor-fit",
        f"the views disagree by {residuals}; the limits are {WORST}",
        "check that the board is flat and cannot slip, that the camera's bracket is "
        "tight, and that no one touches the arm while a view is taken",
    )


def _summary(errors: Floats) -> Residuals:
    return Residuals(*np.sqrt(np.mean(errors**2, axis=0)).tolist())


def _standard_error(changes: Sequence[float]) -> float:
    """The jackknife's, from how much an estimate changes when each view is left out."""
    return float(np.sqrt((len(changes) - 1) * np.mean(np.square(changes))))
