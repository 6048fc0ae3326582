"""Calibrate a rig from views of a chessboard."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from ..footage.source import StereoFrame, StereoSource
from ..support.concurrency import map_ahead
from ..support.messages import InputError, Progress, silent
from ..vision.matching import resize
from ..vision.sizes import MAX_AREA_PX, halvings_to, spread
from .model import Calibration, Lens

SEARCHED_PAIRS, MAX_VIEWS, MIN_VIEWS = 150, 40, 5
SAME_VIEW = 0.015  # of the frame's width
OUTLIER_FACTOR, OUTLIER_FLOOR_PX = 2.5, 0.5
USELESS_PX = 3.0
REFINEMENT = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 60, 1e-6)


@dataclass(frozen=True, eq=False, repr=False)
class BoardFit:
    """A calibration with the evidence for it."""

    calibration: Calibration
    corners_px: np.ndarray  # (view, eye, corner, xy) of every distinct view
    used: np.ndarray  # false for the views that were dropped
    pairs: int
    reprojection_error_px: float  # root mean square

    @property
    def row_error_px(self) -> float:
        """The mean vertical mismatch of the corners after rectification."""
        left, right = (
            self.calibration.rectify_points(self.corners_px[self.used, eye], eye) for eye in (0, 1)
        )
        return float(abs(left - right)[..., 1].mean())

    @property
    def coverage(self) -> float:
        """The share of the frame that the board visited, in the worse eye."""
        assert self.calibration.size
        covered = np.zeros((2, *self.calibration.size[::-1]), np.uint8)
        for view in self.corners_px[self.used].astype(np.int32):
            for eye in (0, 1):
                cv2.fillConvexPoly(covered[eye], cv2.convexHull(view[eye]), (1,))
        return float(covered.mean((1, 2)).min())

    def __repr__(self) -> str:
        return f"BoardFit({self.summary()})"

    def summary(self) -> dict[str, Any]:
        return {
            "pairs": self.pairs,
            "views": int(self.used.sum()),
            "dropped_views": int((~self.used).sum()),
            "reprojection_error_px": self.reprojection_error_px,
            "row_error_px": self.row_error_px,
            "coverage": self.coverage,
            "baseline": float(np.linalg.norm(self.calibration.translation)),
            "swapped": bool(self.calibration.translation[0] > 0),
        }


def find_corners(image: np.ndarray, board: tuple[int, int]) -> np.ndarray | None:
    scale = halvings_to(MAX_AREA_PX, *image.shape)
    flags = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_NORMALIZE_IMAGE | cv2.CALIB_CB_FAST_CHECK
    found, corners = cv2.findChessboardCorners(resize(image, scale), board, flags=flags)
    if not found:
        return None
    grid = ((corners + 0.5) / scale - 0.5).reshape(*board[::-1], 2)
    # A window that reached the next corner would be pulled toward it.
    spacing_px = min(np.linalg.norm(np.diff(grid, axis=axis), axis=-1).min() for axis in (0, 1))
    reach = max(2, int(0.35 * spacing_px))
    return cv2.cornerSubPix(image, grid.reshape(-1, 1, 2), (reach, reach), (-1, -1), REFINEMENT).reshape(
        grid.shape
    )


def find_view(pair: StereoFrame, board: tuple[int, int]) -> np.ndarray | None:
    left = find_corners(pair.left, board)
    right = None if left is None else find_corners(pair.right, board)
    if left is None or right is None:
        return None
    # The finder may start from any corner that the board's symmetry allows.
    turns = [np.rot90(right, k) for k in range(4) if np.rot90(right, k).shape == left.shape]
    right = min(turns, key=lambda turned: float(np.var(turned - left, axis=(0, 1)).sum()))
    return np.stack([left, right]).reshape(2, -1, 2)


def solve(
    views: np.ndarray, model: np.ndarray, size: tuple[int, int]
) -> tuple[Calibration, float, np.ndarray]:
    """A calibration, its reprojection error, and that of each view."""
    models, eyes = [model] * len(views), [list(np.ascontiguousarray(views[:, eye])) for eye in (0, 1)]
    blank: Any = None
    guesses = [part for eye in eyes for part in cv2.calibrateCamera(models, eye, size, blank, blank)[1:3]]
    error_px, m1, d1, m2, d2, rotation, translation, *_, view_errors_px = cv2.stereoCalibrateExtended(
        models, *eyes, *guesses, size, blank, blank, flags=cv2.CALIB_USE_INTRINSIC_GUESS, criteria=REFINEMENT
    )  # type: ignore[call-overload]
    lenses = Lens(m1, d1.ravel()), Lens(m2, d2.ravel())
    return Calibration(lenses, rotation, translation.ravel(), size), error_px, view_errors_px.max(1)


def calibrate(
    source: StereoSource, board: tuple[int, int], square: float = 1.0, *, progress: Progress = silent
) -> BoardFit:
    """Calibrate from a chessboard with `board` inner corners. The baseline takes the unit of `square`."""
    if not (3 <= min(board) <= max(board) <= 100 and square > 0):
        raise InputError("A board needs 3 to 100 inner corners each way, and squares of positive size.")
    numbers = spread(np.arange(len(source)), SEARCHED_PAIRS)
    distinct: list[np.ndarray] = []
    for done, view in enumerate(map_ahead(lambda pair: find_view(pair, board), source.read(numbers)), 1):
        if view is not None and all(
            abs(view - seen).mean() > SAME_VIEW * source.width / 2 for seen in distinct
        ):
            distinct.append(view)
        progress("Finding the board", done, len(numbers))
    if len(distinct) < MIN_VIEWS:
        raise InputError(
            f"Both eyes saw a {board[0]}x{board[1]} board in {len(distinct)} distinct views; {MIN_VIEWS} are "
            "needed. Count the inner corners, not the squares, and show the board in many poses."
        )
    views = spread(np.array(distinct), MAX_VIEWS)
    model = np.array([(x, y, 0) for y in range(board[1]) for x in range(board[0])], np.float32) * square
    used = np.ones(len(views), bool)
    while True:
        calibration, error_px, errors_px = solve(views[used], model, (source.width, source.height))
        if (
            errors_px.max() <= max(OUTLIER_FACTOR * np.median(errors_px), OUTLIER_FLOOR_PX)
            or used.sum() == MIN_VIEWS
        ):
            break
        used[np.flatnonzero(used)[errors_px.argmax()]] = False
    if not error_px < USELESS_PX * max(1, source.width / 1280):
        raise InputError(
            f"No rig explains these views: the reprojection error is {error_px:.1f} px. "
            "Hold a flat board still in each pose, and check that the eyes are in step."
        )
    return BoardFit(calibration, views, used, len(numbers), error_px)
