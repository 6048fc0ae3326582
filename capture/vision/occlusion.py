"""Tell near from far by half-occlusions, whichever way the cameras point or stand.

Where depth steps, one eye sees a strip that is hidden from the other. The strip is part of the farther
surface, so it looks like that one, and the visible edge lies at its other end. With the eyes swapped, the
same strips are found, but seem to be part of the nearer surface.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from ..support.concurrency import map_ahead
from .agreement import EyeAgreement
from .disparity import disparity_map
from .geometry import Geometry
from .sizes import resize

DEPTH_QUANTILES = [0.01, 0.99]
SEARCH_ROOM, SEARCH_ROOM_PX = 0.3, 2  # beyond those: a share of their range, and a little more
CONSISTENT_PX = 1

LEAST_STEP_PX = 2
WIDTH_TOLERANCE, WIDTH_SLACK_PX = 0.5, 3  # a strip is about as wide as its step in disparity
FLANK_PX, FLANK_RISE_PX = 5, 1.5  # on either side lies a surface this wide and this even
SPILL_PX = 2  # a matching window spreads a surface this far past its edge
FAINT_EDGE = 8  # in the units of Sobel's operator
TILE_PX = (16, 32)  # (y, x); the strips within one tile are taken for one edge
CAPTION_REACH_PX = 16


class Strips(NamedTuple):
    """Runs of pixels on one row that only the left eye sees, with the nearer surface on their right."""

    y: np.ndarray
    start: np.ndarray
    stop: np.ndarray


def confirmed(left_px: np.ndarray, right_px: np.ndarray) -> np.ndarray:
    """The left eye's disparity map (y, x), with NaN where the right eye's map does not lead back."""
    width = left_px.shape[1]
    right_x = np.rint(np.arange(width) - np.nan_to_num(left_px)).astype(int)
    in_view = (right_x >= 0) & (right_x < width)
    back_px = np.take_along_axis(right_px, right_x.clip(0, width - 1), 1)
    return np.where(in_view & (abs(back_px - left_px) <= CONSISTENT_PX), left_px, np.nan)


def find_strips(disparity_px: np.ndarray) -> Strips:
    """The unmatched runs of a map (y, x) across which disparity steps up by about their width."""
    y, x = np.nonzero(np.isfinite(disparity_px))
    matched_px = disparity_px[y, x]

    def is_surface(first: np.ndarray) -> np.ndarray:
        last = first + FLANK_PX
        unbroken = (y[last] == y[first]) & (x[last] - x[first] <= FLANK_PX + 1)
        return unbroken & (abs(matched_px[last] - matched_px[first]) < FLANK_RISE_PX)

    step_px, width_px = np.diff(matched_px), np.diff(x) - 1
    wide_enough = width_px >= (1 - WIDTH_TOLERANCE) * step_px
    narrow_enough = width_px <= (1 + WIDTH_TOLERANCE) * step_px + WIDTH_SLACK_PX
    before = np.flatnonzero((step_px >= LEAST_STEP_PX) & wide_enough & narrow_enough)
    before = before[(before >= FLANK_PX) & (before + 1 + FLANK_PX < len(x))]
    before = before[is_surface(before - FLANK_PX) & is_surface(before + 1)]
    return Strips(y[before], x[before] + 1, x[before + 1])


def shade_votes(image: np.ndarray, strips: Strips) -> np.ndarray:
    """1 for each strip whose grey is closer to the farther surface's, and -1 if to the nearer's."""
    y, start, stop = strips
    sums = np.pad(cv2.blur(image, (1, 3)).cumsum(1, dtype=int), ((0, 0), (1, 0)))

    def grey(first: np.ndarray, end: np.ndarray) -> np.ndarray:
        return (sums[y, end] - sums[y, first]) / (end - first)

    own = grey(start, stop)
    far = grey(start - FLANK_PX - 1, start - SPILL_PX)
    near = grey(stop + SPILL_PX, stop + FLANK_PX + 1)
    return np.sign(abs(own - near) - abs(own - far))


def edge_votes(image: np.ndarray, strips: Strips) -> np.ndarray:
    """Up to 1 for each strip with a stronger edge at its near end, and down to -1 if at its far end."""
    y, start, stop = (column[:, None] for column in strips)
    edges = cv2.blur(abs(cv2.Sobel(image, cv2.CV_32F, 1, 0)), (1, FLANK_PX))
    outward_px = np.arange(-1, SPILL_PX + 2)
    far = edges[y, start - 1 - outward_px].max(1)
    near = edges[y, stop + outward_px].max(1)
    return (near - far) / (near + far + FAINT_EDGE)


def tally(image: np.ndarray, disparity_px: np.ndarray) -> np.ndarray:
    """(2, tile): the summed votes of a left image's strips in each tile, and their number."""
    strips = find_strips(disparity_px)
    votes = shade_votes(image, strips) + edge_votes(image, strips)
    grid = np.array(image.shape) // TILE_PX + 1
    tiles = np.ravel_multi_index((strips.y // TILE_PX[0], strips.start // TILE_PX[1]), grid)
    return np.array([np.bincount(tiles, weights, grid.prod()) for weights in (votes, None)])


def near_captions(eyes: EyeAgreement, shrink: float, shape: tuple[int, int]) -> np.ndarray:
    """(y, x): the surround of what may be burnt in. It hides the scene, whatever its disparity says."""
    marks = np.zeros(shape, np.uint8)
    for x, y in (eyes.coincident_px * shrink).astype(int).tolist():
        cv2.circle(marks, (x, y), CAPTION_REACH_PX, (1,), cv2.FILLED)
    return marks > 0


def tallies(eyes: EyeAgreement, most_trials: float) -> Iterator[np.ndarray]:
    """(eye, 2, tile): the `tally` of each pair. In a mirror, the right eye is a left one."""
    far_px, near_px = np.quantile(eyes.disparities_px, DEPTH_QUANTILES)
    room_px = SEARCH_ROOM * (near_px - far_px) + SEARCH_ROOM_PX
    trials = np.prod(eyes.shape) * (near_px - far_px + 2 * room_px)
    shrink = min(1, float(most_trials / trials) ** (1 / 3))
    low_px, high_px = (far_px - room_px) * shrink, (near_px + room_px) * shrink
    lit = resize(np.full(eyes.shape, 255, np.uint8), shrink)
    height, width = lit.shape
    geometry = Geometry(shrink, (height, width), eyes.rows, gains=(1, 1), lit=(lit, lit))
    ignored = near_captions(eyes, shrink, geometry.shape)

    def tally_pair(index: int) -> np.ndarray:
        left, right = geometry.apply_to_both(*eyes.pairs[index])
        mirrored_left, mirrored_right = cv2.flip(left, 1), cv2.flip(right, 1)
        # The matcher works downward, so it is given every other pair on its head, to favour neither way up.
        rows = slice(None, None, -1 if index % 2 else 1)
        left_px = disparity_map(left[rows], right[rows], low_px, high_px, smooth=True)
        right_px = disparity_map(mirrored_right[rows], mirrored_left[rows], low_px, high_px, smooth=True)
        left_px, right_px = left_px[rows], right_px[rows]
        left_px[ignored] = right_px[:, ::-1][ignored] = np.nan
        by_left = tally(left, confirmed(left_px, right_px[:, ::-1]))
        by_right = tally(mirrored_right, confirmed(right_px, left_px[:, ::-1]))
        return np.array([by_left, by_right])

    return map_ahead(tally_pair, range(len(eyes.pairs)))


def occlusion_score(eyes: EyeAgreement, most_trials: float) -> float:
    """How clearly half-occlusions say that the eyes are in order, in standard errors; negative if swapped.

    The pairs are shrunk until a disparity map takes `most_trials`, in pixels times disparities.
    Each tile counts once over all the pairs, since a still scene shows the same edges in every one.
    """
    votes, strips = np.sum(list(tallies(eyes, most_trials)), 0).swapaxes(0, 1)
    by_tile = votes / np.sqrt(np.maximum(strips, 1))
    return float(by_tile.sum() / np.sqrt(max((by_tile**2).sum(), 1)))
