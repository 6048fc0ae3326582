"""How well the two eyes of some stereo pairs agree, from features that are matched between them."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..support.concurrency import map_ahead
from .geometry import half_widths
from .matching import Matches, match_points, resize
from .row_alignment import MIN_MATCHES, RowModel
from .sizes import MAX_AREA_PX, halvings_to

INLIER_PX = 2.0
AROUND, CLIPPED = np.ones((9, 9), np.uint8), 245


@dataclass(frozen=True, eq=False)
class EyeAgreement:
    """Stereo pairs, resized by `scale`. Lengths are in their pixels."""

    scale: float
    pairs: list[tuple[np.ndarray, np.ndarray]]

    @staticmethod
    def of_pairs(pairs: list[tuple[np.ndarray, np.ndarray]]) -> "EyeAgreement":
        scale = halvings_to(MAX_AREA_PX, *pairs[0][0].shape)
        return EyeAgreement(scale, [(resize(left, scale), resize(right, scale)) for left, right in pairs])

    @property
    def shape(self) -> tuple[int, ...]:
        return self.pairs[0][0].shape

    @property
    def pixel(self) -> float:
        """A pixel's length in the units of `RowModel`."""
        return 2 / self.shape[1]

    @cached_property
    def _matches(self) -> list[Matches]:
        return list(map_ahead(lambda pair: match_points(*pair), self.pairs))

    @cached_property
    def matches(self) -> Matches:
        return Matches.join(self._matches)

    @cached_property
    def _points(self) -> np.ndarray:
        return half_widths(self.matches.points, self.shape)

    @cached_property
    def rows(self) -> RowModel:
        return RowModel.fit(self._points, self.pixel)

    @cached_property
    def row_errors_px(self) -> np.ndarray:
        """The vertical mismatch of each match after alignment."""
        return self.rows.errors(self._points) / self.pixel

    @cached_property
    def inliers(self) -> np.ndarray:
        return abs(self.row_errors_px) < INLIER_PX

    @property
    def eyes_agree(self) -> bool:
        """Whether one fixed geometry explains both views, as it does for a rigid rig at one instant."""
        agreeing = self.inliers.sum()
        return agreeing >= max(MIN_MATCHES, 0.02 * self.matches.features) and self.inliers.mean() > 0.4

    @cached_property
    def disparities_px(self) -> np.ndarray:
        """Of the inliers, after alignment."""
        return self.rows.disparities(self._points[self.inliers]) / self.pixel

    @cached_property
    def keystone(self) -> tuple[float, float]:
        """The vertical mismatch that toe-in gives, positive if toed in; and the median of the rest, in px."""
        (left_x, left_y), (right_x, right_y) = self._points[self.inliers].transpose(1, 2, 0)
        design = np.stack([left_y * (left_x + right_x) / 2, left_x, left_y, np.ones_like(left_x)], 1)
        strength = np.linalg.lstsq(design, right_y - left_y)[0][0]
        return float(strength), float(np.median(abs(right_y - left_y - strength * design[:, 0])) / self.pixel)

    @cached_property
    def brightness_ratio(self) -> float:
        """Right over left, around the matched points that neither eye has clipped."""
        levels = []
        for pair, matches in zip(self.pairs, self._matches):
            places = matches.points.astype(int).transpose(1, 2, 0)
            peaks = [cv2.dilate(image, AROUND)[y, x] for image, (x, y) in zip(pair, places)]
            means = np.array(
                [cv2.blur(image, AROUND.shape)[y, x] for image, (x, y) in zip(pair, places)], float
            )
            levels.append(means[:, np.max(peaks, 0) < CLIPPED].sum(1))
        left, right = np.sum(levels, 0)
        return float(right / left) if left and right else 1.0
