"""Calibrate a rig from views of a chessboard."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..footage.source import StereoSource, checked_source
from ..support.arrays import as_numbers
from ..support.cores import libraries_on_one_thread
from ..support.messages import InputError, Progress, silent
from ..vision.sizes import spread
from .corners import REFINEMENT, distinct_views
from .fitting import unrectified
from .model import Calibration, Lens

MIN_CORNERS, MAX_CORNERS = 3, 100  # each way
SEARCHED_PAIRS = 150
MIN_VIEWS, MAX_VIEWS = 5, 40
OUTLIER_FACTOR = 2.5  # times the median view's error
OUTLIER_FLOOR_PX = 0.5  # a view with less error is never an outlier
MAX_ERROR_PX, AT_SIDE_PX = 1.0, 1280  # frames with a longer side are allowed more in proportion
UNKNOWN: Any = None  # for the arguments that OpenCV fills in


@dataclass(frozen=True, eq=False, repr=False)
class BoardFit:
    """A calibration with the evidence for it.

    Attributes
    ----------
    calibration
        The rig.
    corners_px
        The board's corners in every distinct view, shaped (view, eye, corner, xy).
    used
        For each view, false if it was dropped as an outlier.
    pairs
        How many pairs were searched for the board.
    reprojection_error_px
        The root mean square distance of the corners from where the calibration puts them.
    """

    calibration: Calibration
    corners_px: np.ndarray
    used: np.ndarray
    pairs: int
    reprojection_error_px: float

    @property
    def row_error_px(self) -> float:
        """The mean vertical mismatch of the corners after rectification."""
        views = self.corners_px[self.used]
        left = self.calibration.rectify_points(views[:, 0], eye=0)
        right = self.calibration.rectify_points(views[:, 1], eye=1)
        return float(abs(left - right)[..., 1].mean())

    @property
    def coverage(self) -> float:
        """The share of the frame that the board visited, in the worse eye."""
        assert self.calibration.size
        width, height = self.calibration.size
        covered = np.zeros((2, height, width), np.uint8)
        for view in self.corners_px[self.used].astype(np.int32):
            for eye in (0, 1):
                cv2.fillConvexPoly(covered[eye], cv2.convexHull(view[eye]), (1,))
        return float(covered.mean(axis=(1, 2)).min())

    def __repr__(self) -> str:
        return f"BoardFit({self.summary()})"

    def summary(self) -> dict[str, Any]:
        """The figures that `cyclopean calibrate --json` prints."""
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


class Solution(NamedTuple):
    """The rig that explains some views best, and its reprojection errors."""

    calibration: Calibration
    error_px: float
    view_errors_px: np.ndarray  # in each view's worse eye


def checked_board(board: object, square: object) -> tuple[tuple[int, int], float]:
    """A user's board and square, as the plain numbers that OpenCV takes."""
    corners = as_numbers(board, "The board")
    if corners.shape != (2,) or corners.dtype.kind == "f":
        raise InputError(
            f"The board must be two whole numbers of inner corners, as in (9, 6), not {board!r}."
        )
    if not isinstance(square, Real):
        raise InputError(f"The side of a square must be a number, not {square!r}.")
    columns, rows = corners.tolist()
    is_findable = min(columns, rows) >= MIN_CORNERS and max(columns, rows) <= MAX_CORNERS
    if not (is_findable and 0 < float(square) < math.inf):
        raise InputError(
            f"A board needs {MIN_CORNERS} to {MAX_CORNERS} inner corners each way, "
            "and squares of positive size."
        )
    return (columns, rows), float(square)


def board_points(board: tuple[int, int], square: float) -> np.ndarray:
    """The corners (corner, xyz) on the board itself, row by row."""
    columns, rows = board
    points = [(x, y, 0) for y in range(rows) for x in range(columns)]
    return np.array(points, np.float32) * square


def solve(views: np.ndarray, points: np.ndarray, size: tuple[int, int]) -> Solution:
    """Fit each lens alone to views (view, eye, corner, xy) of the board's points, then all together."""
    boards = [points] * len(views)
    lefts = list(np.ascontiguousarray(views[:, 0]))
    rights = list(np.ascontiguousarray(views[:, 1]))
    left_guess = cv2.calibrateCamera(boards, lefts, size, UNKNOWN, UNKNOWN)[1:3]
    right_guess = cv2.calibrateCamera(boards, rights, size, UNKNOWN, UNKNOWN)[1:3]
    found = cv2.stereoCalibrateExtended(
        boards,
        lefts,
        rights,
        *left_guess,
        *right_guess,
        size,
        UNKNOWN,
        UNKNOWN,
        flags=cv2.CALIB_USE_INTRINSIC_GUESS,
        criteria=REFINEMENT,
    )
    error_px, left_matrix, left_distortion, right_matrix, right_distortion, rotation, translation = found[:7]
    view_errors_px = found[-1]  # (view, eye)
    lenses = Lens(left_matrix, left_distortion.ravel()), Lens(right_matrix, right_distortion.ravel())
    calibration = Calibration(lenses, rotation, translation.ravel(), size)
    return Solution(calibration, error_px, view_errors_px.max(axis=1))


def solve_without_outliers(
    views: np.ndarray, points: np.ndarray, size: tuple[int, int]
) -> tuple[Solution, np.ndarray]:
    """Drop the worst view until none stands out. Also returns which views are still used."""
    used = np.ones(len(views), bool)
    while True:
        solution = solve(views[used], points, size)
        errors_px = solution.view_errors_px
        limit_px = max(OUTLIER_FACTOR * np.median(errors_px), OUTLIER_FLOOR_PX)
        if errors_px.max() <= limit_px or used.sum() == MIN_VIEWS:
            return solution, used
        worst = np.flatnonzero(used)[errors_px.argmax()]
        used[worst] = False


def check_error(error_px: float, size: tuple[int, int]) -> None:
    """Refuse a fit whose own error is as large as the disparities that cells are tuned to."""
    limit_px = MAX_ERROR_PX * max(1, max(size) / AT_SIDE_PX)
    if not error_px <= limit_px:  # also where it is not a number
        raise InputError(
            f"The fit is too poor to use: its reprojection error is {error_px:.2f} px, and the limit is "
            f"{limit_px:.2f}. Hold a flat board still in each pose, and give --offset if one eye starts "
            "late. Fisheye lenses need another tool."
        )


@libraries_on_one_thread()
def calibrate(
    source: StereoSource, board: tuple[int, int], square: float = 1.0, *, progress: Progress = silent
) -> BoardFit:
    """Calibrate a rig from footage of a chessboard.

    Parameters
    ----------
    source
        Footage in which both eyes see the whole board in at least five poses. Any calibration that
        it was opened with is set aside. Open it with `as_recorded` if the cameras are mounted unalike.
    board
        The board's inner corners, as (columns, rows).
    square
        The side of a square. The baseline takes its unit.
    progress
        Called after each pair that is searched.

    Returns
    -------
    BoardFit
        The calibration, with the views that it rests on and its errors in pixels.
    """
    source = unrectified(checked_source(source))
    board, square = checked_board(board, square)
    numbers = spread(np.arange(len(source)), SEARCHED_PAIRS)
    distinct = distinct_views(source, numbers, board, progress)
    if len(distinct) < MIN_VIEWS:
        raise InputError(
            f"Both eyes saw a {board[0]}x{board[1]} board in {len(distinct)} distinct views; {MIN_VIEWS} are "
            "needed. Count the inner corners, not the squares, and show the board in many poses."
        )
    views = spread(np.array(distinct), MAX_VIEWS)
    size = source.width, source.height
    solution, used = solve_without_outliers(views, board_points(board, square), size)
    check_error(solution.error_px, size)
    return BoardFit(solution.calibration, views, used, len(numbers), solution.error_px)
