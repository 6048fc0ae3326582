"""What the Gabor fits say about each cell: its shape, its disparities, and how its parts agree."""

from typing import NamedTuple

import numpy as np

from .gabor import GaborFits, P, fit_gabors

Columns = dict[str, np.ndarray]

EYES = ("left", "right")
MONOCULAR = 0.6  # an ocular dominance past this means one eye has four times the other's weight
MAX_WAVE_MISMATCH = 0.35  # of the wave vector's length; past it the eyes' phases cannot be compared
MIN_COHERENCE = 0.5
MIN_PHASE_RAD, MIN_POSITION_PX = np.pi / 8, 1.0  # smaller disparities do not count toward a class
CLASSES = np.array(["neither", "phase", "position", "hybrid"])
NEAR_HORIZONTAL_DEG = 20


class CellFits(NamedTuple):
    """Each eye's subunits fitted together, and the same fits by dominance."""

    left: GaborFits
    right: GaborFits
    dominant: GaborFits
    dominant_eye: np.ndarray
    ocular_dominance: np.ndarray


def blank_unless(defined: np.ndarray, columns: Columns) -> Columns:
    return {
        name: np.where(defined, values, "" if values.dtype.kind == "U" else np.nan)
        for name, values in columns.items()
    }


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """A quotient that is blank where it is undefined."""
    return top / np.where(bottom > 0, bottom, np.nan)


def angle_between_deg(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return abs((first - second + 90) % 180 - 90)


def fit_cells(filters: np.ndarray) -> CellFits:
    fits = fit_gabors(filters.swapaxes(1, 2).reshape(-1, filters.shape[1], *filters.shape[3:]))
    centred = filters.astype(float) - filters.mean((3, 4), float, keepdims=True)
    left, right = np.sqrt((centred**2).sum((1, 3, 4))).T
    # Eyes that tie to within rounding must not trade places when the subunits are rotated.
    eye = (right > 1.0001 * left).astype(int)
    dominant = fits[2 * np.arange(len(filters)) + eye]
    return CellFits(fits[0::2], fits[1::2], dominant, eye, ratio(left - right, left + right))


def standard_error(fits: tuple[GaborFits, GaborFits], slopes: np.ndarray) -> np.ndarray:
    """Of a quantity with these slopes (eye, cell, parameter). The eyes' errors are independent."""
    variances = [np.einsum("np,npq,nq->n", slope, fit.covariance, slope) for fit, slope in zip(fits, slopes)]
    return np.sqrt(np.maximum(sum(variances), 0))


def disparity_columns(fits: CellFits, kept_share: float | None = None) -> Columns:
    """`kept_share` is how much of a position disparity the preprocessing lets through, if known."""
    # The two wave vectors must point the same way before their mean is turned rightward.
    angle = (
        fits.left.parameters[:, P.ANGLE]
        + fits.right.pointing(fits.left.parameters[:, P.ANGLE]).parameters[:, P.ANGLE]
    ) / 2
    angle -= np.pi * np.round(angle / np.pi)
    eyes = left, right = fits.left.pointing(angle), fits.right.pointing(angle)
    frequency_cpp = (left.waves.frequency_cpp + right.waves.frequency_cpp) / 2
    apart = left.parameters - right.parameters

    def offset(x_weight: np.ndarray | float, y_weight: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        slope = np.zeros_like(apart)
        slope[:, P.X], slope[:, P.Y] = x_weight, y_weight
        return np.vecdot(apart, slope), standard_error(eyes, np.array([slope, slope]))

    # Summed over the subunits, this product is the same however they are rotated.
    product = (left.amplitudes * right.amplitudes.conj()).sum(1)
    coherence = ratio(
        abs(product), np.linalg.norm(left.amplitudes, axis=1) * np.linalg.norm(right.amplitudes, axis=1)
    )
    slopes, inverse = np.zeros((2, *apart.shape)), (product.conj() / (abs(product) ** 2 + 1e-300))[:, None]
    for slope, other, turn in ((slopes[0], right.amplitudes.conj(), 1j), (slopes[1], left.amplitudes, -1j)):
        slope[:, len(P) :: 3], slope[:, len(P) + 1 :: 3] = (
            (other * inverse).imag,
            (turn * other * inverse).imag,
        )
    phase_rad, phase_se_rad = np.angle(product), standard_error(eyes, slopes)

    positions: Columns = {}
    for name, weights in (("", (1, 0)), ("vertical_", (0, 1)), ("across_", (np.cos(angle), np.sin(angle)))):
        positions[f"{name}position_disparity_px"], positions[f"{name}position_disparity_se_px"] = offset(
            *weights
        )
    position_px, across_px = positions["position_disparity_px"], positions["across_position_disparity_px"]
    positions["corrected_position_disparity_px"] = position_px / (kept_share or np.nan)
    positions["eye_orientation_difference_deg"] = np.degrees(abs(apart[:, P.ANGLE]))
    positions["eye_frequency_difference_octaves"] = abs(apart[:, P.LOG_FREQUENCY]) / np.log(2)

    binocular = left.good & right.good & (abs(fits.ocular_dominance) <= MONOCULAR)
    alike = np.hypot(*np.subtract(left.waves, right.waves)) <= MAX_WAVE_MISMATCH * frequency_cpp
    comparable = binocular & alike & (coherence >= MIN_COHERENCE)
    has_phase = abs(phase_rad) > np.maximum(2 * phase_se_rad, MIN_PHASE_RAD)
    least_px = MIN_POSITION_PX * (kept_share or 1)
    has_position = abs(position_px) > np.maximum(2 * positions["position_disparity_se_px"], least_px)
    # Stripes that are horizontal within their error have no rightward wave, so no sign.
    angle_se = np.sqrt(abs(left.covariance[:, P.ANGLE, P.ANGLE] + right.covariance[:, P.ANGLE, P.ANGLE])) / 2
    signed = np.cos(angle) > 3 * angle_se + 1e-4
    steep = np.cos(angle) > np.sin(np.radians(NEAR_HORIZONTAL_DEG))
    positions["across_position_disparity_px"] = np.where(signed, across_px, np.nan)
    predicted_px = ratio(across_px + phase_rad / (2 * np.pi * frequency_cpp), np.cos(angle))
    return {
        **blank_unless(
            comparable & signed, {"phase_disparity_rad": phase_rad, "phase_disparity_se_rad": phase_se_rad}
        ),
        **blank_unless(binocular, positions),
        **blank_unless(comparable, {"disparity_class": CLASSES[has_phase + 2 * has_position]}),
        **blank_unless(comparable & steep, {"predicted_disparity_px": predicted_px}),
    }


def canonical_subunits(filters: np.ndarray, dominant: GaborFits) -> np.ndarray:
    """Each cell rotated so that two subunits are as even and as odd as can be, in the dominant eye."""
    if filters.shape[1] == 1:
        return filters
    amplitudes = dominant.amplitudes
    left, _, right = np.linalg.svd(np.stack([amplitudes.real, amplitudes.imag], -1), full_matrices=False)
    return np.einsum("nsk,nseyx->nkeyx", left @ right, filters)


def subunit_columns(filters: np.ndarray, fits: CellFits) -> Columns:
    """A separate fit for each eye of each canonical subunit, and how the two subunits agree."""
    canonical = canonical_subunits(filters, fits.dominant)
    count, subunits = canonical.shape[:2]
    singles = fit_gabors(canonical.reshape(-1, 1, *canonical.shape[3:]))
    measured = singles.columns() | blank_unless(
        singles.good, {"phase_rad": np.angle(singles.amplitudes[:, 0])}
    )
    measured["r_squared"] = singles.r_squared
    shaped = blank_unless(
        fits.dominant.good[:, None, None],
        {name: values.reshape(count, subunits, 2) for name, values in measured.items()},
    )
    orientations, frequencies = (
        shaped[name][np.arange(count), :, fits.dominant_eye].T
        for name in ("orientation_deg", "frequency_cpp")
    )
    agreement = {
        "subunit_orientation_difference_deg": angle_between_deg(orientations[0], orientations[-1]),
        "subunit_frequency_difference_octaves": abs(np.log2(frequencies[0] / frequencies[-1])),
    }
    return blank_unless(np.array(subunits > 1), agreement) | {
        f"subunit{subunit + 1}_{EYES[eye]}_{name}": values[:, subunit, eye]
        for subunit, eye in np.ndindex(subunits, 2)
        for name, values in shaped.items()
    }


def fit_columns(fits: CellFits, kept_share: float | None) -> Columns:
    amplitudes = fits.dominant.amplitudes
    power = (abs(amplitudes) ** 2).sum(1)
    # For two subunits of equal strength, this is the sine of the phase between them.
    quadrature = np.sqrt(np.maximum(1 - ratio(abs((amplitudes**2).sum(1)), power) ** 2, 0))
    return {
        "r_squared": fits.dominant.r_squared,
        **fits.dominant.columns(),
        "ocular_dominance": fits.ocular_dominance,
        **blank_unless(fits.dominant.good, {"quadrature": quadrature}),
        **disparity_columns(fits, kept_share),
        "left_r_squared": fits.left.r_squared,
        "right_r_squared": fits.right.r_squared,
    }
