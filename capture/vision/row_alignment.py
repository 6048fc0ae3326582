"""Bring the two eyes' rows into line with no calibration, from matched points alone."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

# Powers of x and y. The right eye's own field covers tilt, roll, zoom and unequal lenses.
RIGHT_TERMS = [(i, j) for i in range(4) for j in range(4 - i)]
# A field that both eyes share, from toe-in or distortion, shows only in proportion to disparity.
SHARED_TERMS = [(1, 0), (1, 1), (2, 0), (2, 1)]
MIN_MATCHES = 30
WORTH_WARPING_PX = 0.15


def monomials(x: np.ndarray, y: np.ndarray, powers: list[tuple[int, int]]) -> np.ndarray:
    xs, ys = ([np.ones_like(v), v, v * v, v * v * v] for v in (x, y))
    return np.stack([xs[i] * ys[j] for i, j in powers], -1)


@dataclass(frozen=True)
class RowModel:
    """Smooth vertical displacements of each eye. Lengths are in half-widths from the frame's centre."""

    right: np.ndarray = field(default_factory=lambda: np.zeros(len(RIGHT_TERMS)))
    shared: np.ndarray = field(default_factory=lambda: np.zeros(len(SHARED_TERMS)))

    @classmethod
    def fit(cls, points: np.ndarray, pixel: float) -> Self:
        """The simplest model that aligns `points` (match, eye, xy). `pixel` is a pixel's length."""
        best = cls()
        if len(points) >= MIN_MATCHES:
            for model in (cls._regress(points, pixel, both_eyes) for both_eyes in (False, True)):
                before, after = (np.minimum(abs(m.errors(points)) / pixel, 3) for m in (best, model))
                gains = np.quantile(before, [0.25, 0.8]) - np.quantile(after, [0.25, 0.8])
                if gains.max() > WORTH_WARPING_PX:
                    best = model
        return best

    @classmethod
    def _regress(cls, points: np.ndarray, pixel: float, both_eyes: bool) -> Self:
        (left_x, left_y), (right_x, right_y) = points.transpose(1, 2, 0)
        offset = right_y - left_y
        # A ridge keeps the higher terms tame where no match reaches.
        ridge = np.diag([0.02 * (i + j > 1) + 1e-6 for i, j in RIGHT_TERMS] + [0.005] * len(SHARED_TERMS))
        model, error = cls(), offset - np.median(offset)
        for tolerance in np.geomspace(16, 0.5, 12) * pixel:
            row = model.row(left_x, left_y)
            sweep = monomials(right_x, row, SHARED_TERMS) - monomials(left_x, row, SHARED_TERMS)
            design = np.hstack([monomials(right_x, row, RIGHT_TERMS), sweep * both_eyes])
            weighted = design.T / (1 + (error / tolerance) ** 2)
            solution = np.linalg.solve(weighted @ design + ridge, weighted @ offset)
            model, error = cls(*np.split(solution, [len(RIGHT_TERMS)])), offset - design @ solution
        return model

    @property
    def roll(self) -> float:
        return float(self.right[RIGHT_TERMS.index((1, 0))])

    def right_only(self) -> "RowModel":
        """The same alignment, near enough, with the left eye left as it is."""
        return RowModel(self.right)

    def moves(self, eye: int) -> bool:
        return bool(self.shared.any() or (eye and self.right.any()))

    def drop(self, x: np.ndarray, row: np.ndarray, eye: int) -> np.ndarray:
        """How far below its aligned row a point lies in the recorded frame."""
        return (
            monomials(x, row, SHARED_TERMS) @ self.shared + eye * monomials(x, row, RIGHT_TERMS) @ self.right
        )

    def row(self, left_x: np.ndarray, left_y: np.ndarray) -> np.ndarray:
        return left_y - self.drop(left_x, left_y - self.drop(left_x, left_y, 0), 0)

    def recorded_at(self, x: np.ndarray, row: np.ndarray, eye: int) -> tuple[np.ndarray, np.ndarray]:
        """Where an aligned position lies in the recorded frame."""
        x = x - eye * self.roll * row
        return x, row + self.drop(x, row, eye)

    def errors(self, points: np.ndarray) -> np.ndarray:
        """The vertical mismatch that is left."""
        row = self.row(*points[:, 0].T)
        return points[:, 1, 1] - row - self.drop(points[:, 1, 0], row, 1)

    def disparities(self, points: np.ndarray) -> np.ndarray:
        return points[:, 0, 0] - points[:, 1, 0] - self.roll * self.row(*points[:, 0].T)
