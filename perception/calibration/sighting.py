"""Find the board in a frame."""

from dataclasses import dataclass

import numpy as np

from planproof.perception.calibration.board import COLUMNS, ROWS, Board
from planproof.perception.cameras.libraries import opencv
from planproof.perception.frame import Floats, Frame
from planproof.perception.transforms import from_vector, moved

CORNERS = (COLUMNS - 1) * (ROWS - 1)
FEWEST_CORNERS = 12
"""More than one row or column holds, so they never lie on a line."""
MISFIT = 2.0
"""Pixels by which the corners may differ from a flat board's."""


class NotSeen(Exception):
    """Why a frame is of no use."""


@dataclass(frozen=True, eq=False)
class BoardDetection:
    points: Floats
    """The corners that were found, in the board's frame."""
    pixels: Floats
    lens: Floats
    """fx, fy, cx, cy."""
    pose: Floats
    """The board in the camera's frame, by this picture alone."""
    misfit: float
    """Pixels between the corners and those of a flat board at that pose."""
    depth_ratio: float | None
    """The measured depth over what the picture implies. None if the board shows too
    little depth."""


def sight(frame: Frame, board: Board) -> BoardDetection:
    """Raises `NotSeen`."""
    cv2 = opencv()
    charuco = board.charuco()
    grey = cv2.cvtColor(frame.color, cv2.COLOR_RGB2GRAY)
    corners, ids, _, _ = cv2.aruco.CharucoDetector(charuco).detectBoard(grey)
    if ids is None or not len(ids):
        raise NotSeen("the board is not in the picture, or is too far, blurred or dark")
    if len(ids) < FEWEST_CORNERS:
        raise NotSeen(
            f"only {len(ids)} of the board's {CORNERS} corners show, "
            f"and {FEWEST_CORNERS} must"
        )
    every_corner = np.asarray(charuco.getChessboardCorners(), float).reshape(-1, 3)
    points = every_corner[ids.ravel()]
    pixels = np.asarray(corners, float).reshape(-1, 2)
    lens = np.array([frame.fx, frame.fy, frame.cx, frame.cy])
    matrix = np.array(
        [[frame.fx, 0, frame.cx], [0, frame.fy, frame.cy], [0, 0, 1]], float
    )
    _, turn, shift = cv2.solvePnP(
        points, pixels, matrix, None, flags=cv2.SOLVEPNP_SQPNP
    )
    turn, shift = cv2.solvePnPRefineLM(points, pixels, matrix, None, turn, shift)
    pose = from_vector(np.concatenate([turn.ravel(), shift.ravel()]))
    seen = moved(pose, points)
    misfit = np.sqrt(np.mean(np.sum((projected(seen, lens) - pixels) ** 2, axis=1)))
    if not misfit <= MISFIT:
        raise NotSeen(
            f"the corners are {misfit:.1f} px from a flat board's: "
            "it is bent, or the lens distorts"
        )
    columns, rows = np.rint(pixels).astype(int).T
    depth = frame.depth[
        rows.clip(0, grey.shape[0] - 1), columns.clip(0, grey.shape[1] - 1)
    ]
    ratios = (depth / seen[:, 2])[depth > 0]
    ratio = float(np.median(ratios)) if len(ratios) >= 6 else None
    return BoardDetection(points, pixels, lens, pose, float(misfit), ratio)


def projected(points: Floats, lens: Floats) -> Floats:
    return np.asarray(points[:, :2] / points[:, 2:] * lens[..., :2] + lens[..., 2:])
