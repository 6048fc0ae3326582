"""A cell's two eyes: a Gabor fit for each, which of them dominates, and how alike their waves are."""

from typing import NamedTuple, Self

import numpy as np

from capture.support import map_ahead

from .columns import Columns, ratio
from .gabor import P
from .gabor_fits import GaborFits, fit_gabors
from .pair_fits import fit_pairs
from .pairing import PAIR, TIE_MARGIN

EYES = ("left", "right")
MONOCULAR = 0.6  # an ocular dominance past this means one eye has four times the other's weight
NEAR_HORIZONTAL_DEG = 20  # stripes within this of horizontal say little about horizontal disparity


class CellFits(NamedTuple):
    """Each eye's subunits fitted together, and the same fits by dominance."""

    left: GaborFits
    right: GaborFits
    dominant: GaborFits
    dominant_eye: np.ndarray  # 0 for left and 1 for right
    ocular_dominance: np.ndarray
    unmixing: np.ndarray | None = None  # (cell, subunit, subunit) into pairs, if there are more than two


def eye_norms(filters: np.ndarray) -> np.ndarray:
    """(eye, cell): the norm of each eye's fields over all subunits, without their means."""
    centred = filters.astype(float) - filters.mean((3, 4), float, keepdims=True)
    return np.sqrt((centred**2).sum((1, 3, 4))).T


def ocular_dominance(left_norm: np.ndarray, right_norm: np.ndarray) -> np.ndarray:
    """(left - right) / (left + right): 1 for the left eye alone, and -1 for the right."""
    return ratio(left_norm - right_norm, left_norm + right_norm)


def fit_cells(filters: np.ndarray) -> CellFits:
    """Fit each eye of filters (cell, subunit, eye, y, x)."""
    count, subunits, eyes, height, width = filters.shape
    left_norm, right_norm = eye_norms(filters)
    dominant_eye = (right_norm > TIE_MARGIN * left_norm).astype(int)
    if subunits <= PAIR:
        fits = fit_gabors(filters.swapaxes(1, 2).reshape(count * eyes, subunits, height, width))
        unmixing = None
    else:
        cells = list(map_ahead(lambda cell: fit_pairs(filters[cell], dominant_eye[cell]), range(count)))
        fits = GaborFits.joined(cell.eyes for cell in cells)
        unmixing = np.array([cell.unmixing for cell in cells])
    return CellFits(
        left=fits[0::eyes],
        right=fits[1::eyes],
        dominant=fits[eyes * np.arange(count) + dominant_eye],
        dominant_eye=dominant_eye,
        ocular_dominance=ocular_dominance(left_norm, right_norm),
        unmixing=unmixing,
    )


def is_binocular(fits: CellFits) -> np.ndarray:
    """Both eyes were fitted, and neither is nearly silent."""
    return fits.left.good & fits.right.good & (abs(fits.ocular_dominance) <= MONOCULAR)


def angle_between_deg(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The angle between two orientations, from 0 to 90."""
    return abs((first - second + 90) % 180 - 90)


class EyePair(NamedTuple):
    """Both eyes' fits with their wave vectors pointing the same way, so that they can be subtracted."""

    left: GaborFits
    right: GaborFits
    angle_rad: np.ndarray  # of the mean wave vector, which points rightward

    @classmethod
    def aligned(cls, fits: CellFits) -> Self:
        # The two wave vectors must point the same way before their mean is turned rightward.
        right_like_left = fits.right.pointing(fits.left.angle_rad)
        angle_rad = (fits.left.angle_rad + right_like_left.angle_rad) / 2
        angle_rad -= np.pi * np.round(angle_rad / np.pi)
        return cls(fits.left.pointing(angle_rad), fits.right.pointing(angle_rad), angle_rad)

    @property
    def frequency_cpp(self) -> np.ndarray:
        """The mean of the two eyes."""
        return (self.left.waves.frequency_cpp + self.right.waves.frequency_cpp) / 2

    @property
    def difference(self) -> np.ndarray:
        """(cell, parameter): left minus right."""
        return self.left.parameters - self.right.parameters

    @property
    def error_correlation(self) -> np.ndarray:
        """How alike the eyes err, from -1 to 1. A learned cell's eyes depart alike from a Gabor."""
        left, right = self.left.bends, self.right.bends
        sizes = np.linalg.norm(left, axis=1) * np.linalg.norm(right, axis=1)
        return np.nan_to_num(ratio(np.vecdot(left, right), sizes))

    def standard_error(self, left_slopes: np.ndarray, right_slopes: np.ndarray) -> np.ndarray:
        """Of a quantity in the left eye less the same in the right, by the delta method.

        The slopes (cell, parameter) are by each eye's parameters. An error that the eyes share cancels.
        """
        left = self.left.standard_error(left_slopes)
        right = self.right.standard_error(right_slopes)
        variance = left**2 + right**2 - 2 * self.error_correlation * left * right
        return np.sqrt(np.maximum(variance, 0))

    @property
    def angle_se_rad(self) -> np.ndarray:
        """The standard error of the mean wave vector's angle, in which a shared error stays."""
        slopes = np.zeros_like(self.difference)
        slopes[:, P.ANGLE] = 1 / 2
        left = self.left.standard_error(slopes)
        right = self.right.standard_error(slopes)
        variance = left**2 + right**2 + 2 * self.error_correlation * left * right
        return np.sqrt(np.maximum(variance, 0))


def mismatch_columns(eyes: EyePair) -> Columns:
    """How far the two eyes' waves differ."""
    return {
        "eye_orientation_difference_deg": np.degrees(abs(eyes.difference[:, P.ANGLE])),
        "eye_frequency_difference_octaves": abs(eyes.difference[:, P.LOG_FREQUENCY]) / np.log(2),
    }
