"""Find the inner corners of a chessboard in stereo footage.

A view is one pose of the board as both eyes saw it: positions in pixels, shaped (eye, corner, xy).
"""

from functools import partial

import cv2
import numpy as np

from ..footage.source import StereoFrame, StereoSource
from ..support.concurrency import map_ahead
from ..support.messages import Progress
from ..vision.sizes import MAX_AREA_PX, halvings_to, resize

SEARCH_FLAGS = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_NORMALIZE_IMAGE | cv2.CALIB_CB_FAST_CHECK
REFINEMENT = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 60, 1e-6)
WINDOW_REACH = 0.35  # of a square: a window that reached the next corner would be pulled toward it
MIN_REACH_PX = 2
NO_DEAD_ZONE = (-1, -1)
SAME_VIEW = 0.0075  # of the frame's width: views whose corners move less are one pose


def find_corners(image: np.ndarray, board: tuple[int, int]) -> np.ndarray | None:
    """The corners (row, column, xy) of a board of (columns, rows) in a grey image, if all are seen."""
    scale = halvings_to(MAX_AREA_PX, *image.shape)
    found, shrunk_px = cv2.findChessboardCorners(resize(image, scale), board, flags=SEARCH_FLAGS)
    if not found:
        return None
    columns, rows = board
    rough_px = (shrunk_px + 0.5) / scale - 0.5
    return refined(image, rough_px.reshape(rows, columns, 2))


def refined(image: np.ndarray, grid_px: np.ndarray) -> np.ndarray:
    """Corners (row, column, xy) moved to where the image has them, to a fraction of a pixel."""
    spacing_px = min(np.linalg.norm(np.diff(grid_px, axis=axis), axis=-1).min() for axis in (0, 1))
    reach_px = max(MIN_REACH_PX, int(WINDOW_REACH * spacing_px))
    corners_px = cv2.cornerSubPix(
        image, grid_px.reshape(-1, 1, 2), (reach_px, reach_px), NO_DEAD_ZONE, REFINEMENT
    )
    return corners_px.reshape(grid_px.shape)


def in_order_of(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The right grid, turned to match the left: the finder may start from any corner of the board."""
    turned = [np.rot90(right, quarters) for quarters in range(4)]
    possible = [grid for grid in turned if grid.shape == left.shape]
    # In the true order, every corner is displaced by about the same amount.
    return min(possible, key=lambda grid: float(np.var(grid - left, axis=(0, 1)).sum()))


def find_view(pair: StereoFrame, board: tuple[int, int]) -> np.ndarray | None:
    """The view in a pair, if both eyes see the whole board."""
    left = find_corners(pair.left, board)
    if left is None:
        return None
    right = find_corners(pair.right, board)
    if right is None:
        return None
    return np.stack([left, in_order_of(left, right)]).reshape(2, -1, 2)


def distinct_views(
    source: StereoSource, numbers: np.ndarray, board: tuple[int, int], progress: Progress
) -> list[np.ndarray]:
    """One view for each pose that the board takes in the pairs with these numbers."""
    same_px = SAME_VIEW * source.width
    distinct: list[np.ndarray] = []
    views = map_ahead(partial(find_view, board=board), source.read(numbers))
    for done, view in enumerate(views, 1):
        if view is not None and all(abs(view - seen).mean() > same_px for seen in distinct):
            distinct.append(view)
        progress("Finding the board", done, len(numbers))
    return distinct
