"""How well the two eyes of some stereo pairs agree, from features that are matched between them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..support.concurrency import map_ahead
from .matching import MANY_FEATURES, Matches, match_points
from .patterns import burnt_in_area
from .row_alignment import LEFT, MIN_MATCHES, RIGHT, RowModel, half_widths
from .sizes import MAX_AREA_PX, halvings_to, resize, spread

INLIER_PX = 2.0
MIN_INLIERS_A_FEATURE = 0.02
MIN_INLIERS_A_MATCH = 0.4
SCATTER_QUANTILE = 0.75  # of the inliers' row errors
RIGID_PX, CLOSE_PX = 0.7, 0.4
SURROUND = np.ones((9, 9), np.uint8)  # over which a point's brightness is taken
CLIPPED = 245  # grey levels from here may have been brighter in the scene
CONTRAST_SURROUND_PX = 21
LEAST_CONTRAST = 0.5  # grey levels; rounding alone gives nearly as much
CONTRAST_POINTS = 100  # in each pair


class Keystone(NamedTuple):
    """The vertical mismatch, split into the part that toe-in gives and the rest."""

    toe_in: float  # the weight of x * y in half-widths, positive if the eyes converge
    other_px: float  # the median size of the rest


def unclipped_brightness(pair: tuple[np.ndarray, np.ndarray], matches: Matches) -> np.ndarray:
    """Each eye's brightness, summed over those matched points around which neither eye is clipped."""
    means, peaks = [], []
    for eye, image in enumerate(pair):
        x, y = matches.points[:, eye].astype(int).T
        means.append(cv2.blur(image, SURROUND.shape)[y, x])
        peaks.append(cv2.dilate(image, SURROUND)[y, x])
    unclipped = np.max(peaks, 0) < CLIPPED
    return np.array(means, float)[:, unclipped].sum(1)


def contrasts(pair: tuple[np.ndarray, np.ndarray], matches: Matches) -> np.ndarray:
    """(eye, point): the SD in grey levels around some of the matched points."""
    points_px = spread(matches.points, CONTRAST_POINTS)
    by_eye = []
    for eye, image in enumerate(pair):
        padded = np.pad(image, CONTRAST_SURROUND_PX // 2, mode="edge")
        surrounds = sliding_window_view(padded, (CONTRAST_SURROUND_PX, CONTRAST_SURROUND_PX))
        x, y = points_px[:, eye].astype(int).T
        by_eye.append(surrounds[y, x].std((1, 2)))
    return np.maximum(by_eye, LEAST_CONTRAST)


@dataclass(frozen=True, eq=False)
class EyeAgreement:
    """Measures of some stereo pairs of one rig, each worked out on first use.

    Attributes
    ----------
    scale
        The factor by which the pairs have been resized.
    pairs
        Left and right uint8 images (y, x). All lengths are in their pixels.
    """

    scale: float
    pairs: list[tuple[np.ndarray, np.ndarray]]

    @staticmethod
    def of_pairs(pairs: list[tuple[np.ndarray, np.ndarray]]) -> "EyeAgreement":
        """The agreement of recorded pairs, which are halved first if they are large."""
        first_left, _ = pairs[0]
        scale = halvings_to(MAX_AREA_PX, *first_left.shape)
        resized = [(resize(left, scale), resize(right, scale)) for left, right in pairs]
        return EyeAgreement(scale, resized)

    @property
    def shape(self) -> tuple[int, ...]:
        """(y, x) of each image."""
        return self.pairs[0][LEFT].shape

    @property
    def pixel(self) -> float:
        """A pixel's length in half-widths, the units of `RowModel`."""
        return 2 / self.shape[1]

    @cached_property
    def _found_by_pair(self) -> list[Matches]:
        found = list(map_ahead(lambda pair: match_points(*pair), self.pairs))
        if len(found) == 1 and len(found[0].points) < 2 * MIN_MATCHES:
            # A lone pair has no others to make up the number. Search more widely, and keep the same bar.
            return [Matches(match_points(*self.pairs[0], MANY_FEATURES).points, found[0].features)]
        return found

    @cached_property
    def coincident_px(self) -> np.ndarray:
        """(match, xy): the matched points that lie at one place in both eyes, as those of a caption do."""
        found = Matches.join(self._found_by_pair)
        return found.points[found.coincident, LEFT]

    @cached_property
    def burnt_in(self) -> np.ndarray:
        """(y, x): where a caption or a logo surely covers the scene, at the same place in both eyes."""
        return burnt_in_area(self.pairs, self.coincident_px)

    @cached_property
    def matches_by_pair(self) -> list[Matches]:
        """The points of the scene that both eyes see, in each pair."""

        def in_scene(found: Matches) -> Matches:
            x, y = found.points[:, LEFT].astype(int).T
            return Matches(found.points[~self.burnt_in[y, x]], found.features)

        return [in_scene(found) for found in self._found_by_pair]

    @cached_property
    def matches(self) -> Matches:
        """The points of the scene that both eyes see, in all the pairs."""
        return Matches.join(self.matches_by_pair)

    @cached_property
    def _points(self) -> np.ndarray:
        return half_widths(self.matches.points, self.shape)

    @cached_property
    def rows(self) -> RowModel:
        """The alignment that brings the matches onto the same rows."""
        return RowModel.fit(self._points, self.pixel)

    @cached_property
    def row_errors_px(self) -> np.ndarray:
        """The vertical mismatch of each match after alignment."""
        return self.rows.errors(self._points) / self.pixel

    @cached_property
    def inliers(self) -> np.ndarray:
        """Whether the alignment explains each match."""
        return abs(self.row_errors_px) < INLIER_PX

    @property
    def eyes_agree(self) -> bool:
        """Whether one fixed geometry explains both views, as it does for a rigid rig at one instant."""
        fewest = max(MIN_MATCHES, MIN_INLIERS_A_FEATURE * self.matches.features)
        return self.inliers.sum() >= fewest and self.inliers.mean() > MIN_INLIERS_A_MATCH

    @property
    def row_scatter_px(self) -> float:
        """How far apart alignment leaves the rows of most inliers, or inf if the eyes disagree."""
        if not self.eyes_agree:
            return np.inf
        return float(np.quantile(abs(self.row_errors_px[self.inliers]), SCATTER_QUANTILE))

    @property
    def is_rigid(self) -> bool:
        """Whether the eyes agree closely. A few frames out of step, they often agree loosely."""
        return self.row_scatter_px < RIGID_PX

    @cached_property
    def disparities_px(self) -> np.ndarray:
        """`x_left - x_right` of the inliers, after alignment."""
        return self.rows.disparities(self._points[self.inliers]) / self.pixel

    @cached_property
    def keystone(self) -> Keystone:
        """Regress the inliers' vertical mismatch on x * y, allowing for roll, zoom and tilt."""
        points = self._points[self.inliers]
        left_x, left_y = points[:, LEFT].T
        right_x, right_y = points[:, RIGHT].T
        mismatch = right_y - left_y
        x_times_y = left_y * (left_x + right_x) / 2
        design = np.stack([x_times_y, left_x, left_y, np.ones_like(left_x)], 1)
        weights = np.linalg.lstsq(design, mismatch)[0]
        toe_in = weights[0]
        other = np.median(abs(mismatch - toe_in * x_times_y))
        return Keystone(float(toe_in), float(other / self.pixel))

    @cached_property
    def brightness_ratio(self) -> float:
        """Right over left, around the matched points that neither eye has clipped; 1 if there are none."""
        by_pair = list(map(unclipped_brightness, self.pairs, self.matches_by_pair))
        left, right = np.sum(by_pair, 0)
        return float(right / left) if left and right else 1.0

    @cached_property
    def contrast_ratio(self) -> float:
        """Right over left, as the median over the matched points, of which there must be some."""
        left, right = np.hstack(list(map(contrasts, self.pairs, self.matches_by_pair)))
        return float(np.median(right / left))
