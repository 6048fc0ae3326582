"""Where the points of a scene lie in both eyes as they were recorded, on a grid over the whole view."""

import numpy as np

from .disparity import dense_disparity
from .geometry import Geometry
from .matching import MAX_REFINEMENT_PX, local_contrast, refine
from .row_alignment import LEFT, RIGHT, half_widths
from .sizes import resize

GRID_POINTS = 4000


def before_alignment(geometry: Geometry, aligned_px: np.ndarray, eye: int) -> np.ndarray:
    """Points (point, xy) of an eye's aligned frame, in its frame as it was before the alignment."""
    x, row = half_widths(aligned_px, geometry.shape).T
    moved = np.stack(geometry.rows.recorded_at(x, row, eye), axis=1) - np.stack([x, row], axis=1)
    _, width = geometry.shape
    return aligned_px + moved * width / 2


def corresponding_points(
    left: np.ndarray, right: np.ndarray, geometry: Geometry, range_px: tuple[float, float]
) -> np.ndarray:
    """Match a grid of points along the aligned rows, and then refine each in both directions.

    Parameters
    ----------
    left, right
        uint8 images (y, x), as recorded.
    geometry
        The transform that aligns them.
    range_px
        The least and the greatest horizontal disparity to expect, in recorded pixels.

    Returns
    -------
    numpy.ndarray
        (point, eye, xy), in recorded pixels. Points with no clear match are left out.
    """
    low_px, high_px = np.array(range_px) * geometry.scale
    disparity_px = dense_disparity(*geometry.apply_to_both(left, right), low_px, high_px)
    step = max(1, round(np.sqrt(disparity_px.size / GRID_POINTS)))
    is_known = np.isfinite(disparity_px) & geometry.valid[LEFT]
    y, x = np.argwhere(is_known[::step, ::step]).T * step
    if not len(x):
        return np.empty((0, 2, 2))
    left_px = before_alignment(geometry, np.stack([x, y], axis=1), LEFT)
    right_px = before_alignment(geometry, np.stack([x - disparity_px[y, x], y], axis=1), RIGHT)
    guesses_px = np.stack([left_px, right_px], axis=1).astype(np.float32)
    details = [local_contrast(resize(image, geometry.scale)) for image in (left, right)]
    points_px = refine(details[LEFT], details[RIGHT], guesses_px, MAX_REFINEMENT_PX)
    return (points_px + 0.5) / geometry.scale - 0.5
