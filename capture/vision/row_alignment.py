"""Bring the two eyes' rows into line with no calibration, from matched points alone.

A point at `x` on the aligned row `row` is recorded lower by a polynomial in the two:

    y_left  = row + shared(x_left, row)
    y_right = row + shared(x_right, row) + right(x_right, row)

Lengths are in half-widths from the frame's centre, so that one model serves every scale.
"""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

LEFT, RIGHT = 0, 1
# Powers of x and y, up to cubic. The right eye's own field covers tilt, roll, zoom and unequal lenses.
RIGHT_TERMS = [(0, 0), (0, 1), (0, 2), (0, 3), (1, 0), (1, 1), (1, 2), (2, 0), (2, 1), (3, 0)]
# A field that both eyes share, from toe-in or distortion, shows only in proportion to disparity.
SHARED_TERMS = [(1, 0), (1, 1), (2, 0), (2, 1)]

MIN_MATCHES = 30
WORTH_WARPING_PX = 0.15
JUDGED_QUANTILES = [0.25, 0.8]  # of the errors; a model must improve one of them
OUTLIER_PX = 3  # larger errors are false matches, which count alike
TOLERANCES_PX = np.geomspace(16, 0.5, 12)  # each pass of the fit heeds only closer matches
LEAST_RIDGE, CURVED_RIDGE, SHARED_RIDGE = 1e-6, 0.02, 0.005


def half_widths(points_px: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Pixel positions (..., xy) in a frame of `shape` (y, x), as half-widths from its centre."""
    height, width = shape
    centre_px = (np.array([width, height]) - 1) / 2
    return (points_px - centre_px) / (width / 2)


def monomials(x: np.ndarray, y: np.ndarray, powers: list[tuple[int, int]]) -> np.ndarray:
    """(..., term): `x**i * y**j` for each (i, j) of `powers`."""
    x_powers = [np.ones_like(x), x, x * x, x * x * x]
    y_powers = [np.ones_like(y), y, y * y, y * y * y]
    return np.stack([x_powers[i] * y_powers[j] for i, j in powers], -1)


def ridge() -> np.ndarray:
    """The penalty (term, term) that keeps the higher terms tame where no match reaches."""
    is_curved = np.sum(RIGHT_TERMS, axis=1) > 1
    right = CURVED_RIDGE * is_curved + LEAST_RIDGE
    shared = np.full(len(SHARED_TERMS), SHARED_RIDGE)
    return np.diag(np.concatenate([right, shared]))


@dataclass(frozen=True)
class RowModel:
    """The weights of `RIGHT_TERMS` and `SHARED_TERMS`. By default they move nothing.

    Its methods take matched `points` shaped (match, eye, xy), in half-widths.
    """

    right: np.ndarray = field(default_factory=lambda: np.zeros(len(RIGHT_TERMS)))
    shared: np.ndarray = field(default_factory=lambda: np.zeros(len(SHARED_TERMS)))

    @classmethod
    def fit(cls, points: np.ndarray, pixel: float) -> Self:
        """The simplest model that aligns the points: it moves no eye, the right one, or both.

        `pixel` is a pixel's length in half-widths.
        """
        best = cls()
        if len(points) < MIN_MATCHES:
            return best
        for both_eyes in (False, True):
            model = cls._regress(points, pixel, both_eyes)
            gains_px = best._typical_errors_px(points, pixel) - model._typical_errors_px(points, pixel)
            if gains_px.max() > WORTH_WARPING_PX:
                best = model
        return best

    @classmethod
    def _regress(cls, points: np.ndarray, pixel: float, both_eyes: bool) -> Self:
        """Fit `y_right - y_left` by least squares, reweighted so that false matches count ever less."""
        left_x, left_y = points[:, LEFT].T
        right_x, right_y = points[:, RIGHT].T
        offset = right_y - left_y
        penalty = ridge()
        model = cls()
        error = offset - np.median(offset)
        for tolerance in TOLERANCES_PX * pixel:
            row = model.row(left_x, left_y)
            shared_terms = monomials(right_x, row, SHARED_TERMS) - monomials(left_x, row, SHARED_TERMS)
            design = np.hstack([monomials(right_x, row, RIGHT_TERMS), shared_terms * both_eyes])
            weighted = design.T / (1 + (error / tolerance) ** 2)  # Cauchy's weights
            solution = np.linalg.solve(weighted @ design + penalty, weighted @ offset)
            model = cls(right=solution[: len(RIGHT_TERMS)], shared=solution[len(RIGHT_TERMS) :])
            error = offset - design @ solution
        return model

    def _typical_errors_px(self, points: np.ndarray, pixel: float) -> np.ndarray:
        errors_px = np.minimum(abs(self.errors(points)) / pixel, OUTLIER_PX)
        return np.quantile(errors_px, JUDGED_QUANTILES)

    @property
    def roll(self) -> float:
        """The right eye's rotation about its line of sight, in radians while it is small."""
        return float(self.right[RIGHT_TERMS.index((1, 0))])

    def right_only(self) -> "RowModel":
        """The same alignment, near enough, with the left eye left as it is."""
        return RowModel(self.right)

    def moves(self, eye: int) -> bool:
        """Whether aligning changes this eye at all."""
        return bool(self.shared.any() or (eye == RIGHT and self.right.any()))

    def drop(self, x: np.ndarray, row: np.ndarray, eye: int) -> np.ndarray:
        """How far below its aligned row a point lies in the recorded frame."""
        shared = monomials(x, row, SHARED_TERMS) @ self.shared
        if eye == LEFT:
            return shared
        return shared + monomials(x, row, RIGHT_TERMS) @ self.right

    def row(self, left_x: np.ndarray, left_y: np.ndarray) -> np.ndarray:
        """The aligned row of a left-eye point. The drop depends on the row, so it takes two steps."""
        rough_row = left_y - self.drop(left_x, left_y, LEFT)
        return left_y - self.drop(left_x, rough_row, LEFT)

    def recorded_at(self, x: np.ndarray, row: np.ndarray, eye: int) -> tuple[np.ndarray, np.ndarray]:
        """Where (x, y) an aligned position lies in the recorded frame."""
        if eye == RIGHT:
            x = x - self.roll * row  # a roll tilts the columns as much as the rows
        return x, row + self.drop(x, row, eye)

    def errors(self, points: np.ndarray) -> np.ndarray:
        """Each match's vertical mismatch that is left after alignment."""
        left_x, left_y = points[:, LEFT].T
        right_x, right_y = points[:, RIGHT].T
        row = self.row(left_x, left_y)
        return right_y - row - self.drop(right_x, row, RIGHT)

    def disparities(self, points: np.ndarray) -> np.ndarray:
        """Each match's `x_left - x_right` after alignment."""
        left_x, left_y = points[:, LEFT].T
        right_x = points[:, RIGHT, 0]
        return left_x - right_x - self.roll * self.row(left_x, left_y)
