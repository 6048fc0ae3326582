"""Phase and position disparity together: a cell's class, what they predict, and where each is defined."""

import numpy as np

from .binocular import NEAR_HORIZONTAL_DEG, CellFits, EyePair, is_binocular, mismatch_columns
from .columns import Columns, blank_unless
from .phase_disparity import has_comparable_phases, phase_disparity_rad, phase_disparity_se_rad
from .position_disparity import (
    Offset,
    across_position_disparity,
    corrected_position_disparity_px,
    position_disparity,
    vertical_position_disparity,
)
from .predicted_tuning import predicted_disparity_px

CLASSES = np.array(["neither", "phase", "position", "hybrid"])
# Smaller disparities do not count toward a class.
MIN_PHASE_RAD = np.pi / 8
MIN_POSITION_PX = 1.0
MIN_STANDARD_ERRORS = 2
# Stripes are told from horizontal by this many standard errors, and by more than rounding.
TILT_STANDARD_ERRORS = 3
TILT_ROUNDING = 1e-4


def disparity_class(
    phase_rad: np.ndarray, phase_se_rad: np.ndarray, position: Offset, kept_share: float | None
) -> np.ndarray:
    """Which of the two disparities are both large and sure: one of `CLASSES` for each cell."""
    least_rad = np.maximum(MIN_STANDARD_ERRORS * phase_se_rad, MIN_PHASE_RAD)
    least_px = np.maximum(MIN_STANDARD_ERRORS * position.se_px, MIN_POSITION_PX * (kept_share or 1))
    has_phase = abs(phase_rad) > least_rad
    has_position = abs(position.px) > least_px
    return CLASSES[has_phase + 2 * has_position]


def has_rightward_wave(eyes: EyePair) -> np.ndarray:
    """Stripes that are horizontal within their error have none, so a shift across them has no sign."""
    return np.cos(eyes.angle_rad) > TILT_STANDARD_ERRORS * eyes.angle_se_rad + TILT_ROUNDING


def is_steep(eyes: EyePair) -> np.ndarray:
    """The stripes are far enough from horizontal for a horizontal shift to move them."""
    return np.cos(eyes.angle_rad) > np.sin(np.radians(NEAR_HORIZONTAL_DEG))


def disparity_columns(fits: CellFits, kept_share: float | None = None) -> Columns:
    """`kept_share` is how much of a position disparity the preprocessing lets through, if known."""
    eyes = EyePair.aligned(fits)
    binocular = is_binocular(fits)
    comparable = binocular & has_comparable_phases(eyes)
    signed = has_rightward_wave(eyes)

    phase_rad = phase_disparity_rad(eyes)
    phase_se_rad = phase_disparity_se_rad(eyes)
    phases = {"phase_disparity_rad": phase_rad, "phase_disparity_se_rad": phase_se_rad}

    horizontal = position_disparity(eyes)
    vertical = vertical_position_disparity(eyes)
    across = across_position_disparity(eyes)
    positions = {
        "position_disparity_px": horizontal.px,
        "position_disparity_se_px": horizontal.se_px,
        "vertical_position_disparity_px": vertical.px,
        "vertical_position_disparity_se_px": vertical.se_px,
        "across_position_disparity_px": np.where(signed, across.px, np.nan),
        "across_position_disparity_se_px": across.se_px,
        "corrected_position_disparity_px": corrected_position_disparity_px(horizontal.px, kept_share),
    }

    classes = {"disparity_class": disparity_class(phase_rad, phase_se_rad, horizontal, kept_share)}
    prediction = {"predicted_disparity_px": predicted_disparity_px(eyes, phase_rad)}
    return {
        **blank_unless(comparable & signed, phases),
        **blank_unless(binocular, positions),
        **blank_unless(binocular, mismatch_columns(eyes)),
        **blank_unless(comparable & signed, classes),
        **blank_unless(comparable & is_steep(eyes), prediction),
    }
