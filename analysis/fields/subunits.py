"""A cell's subunits: whether they are in quadrature, a fit for each alone, and how they agree."""

import numpy as np

from .binocular import EYES, CellFits, angle_between_deg
from .columns import Columns, blank_unless, ratio
from .gabor_fits import fit_gabors
from .pair_fits import even_and_odd, without_silent
from .pairing import PAIR
from .shape import shape_columns


def quadrature(amplitudes: np.ndarray) -> np.ndarray:
    """sqrt(1 - (|sum a^2| / sum |a|^2)^2), over the complex amplitudes a (cell, subunit).

    For two subunits of equal strength, this is the sine of the phase between them.
    """
    power = (abs(amplitudes) ** 2).sum(1)
    ripple = ratio(abs((amplitudes**2).sum(1)), power)
    return np.sqrt(np.maximum(1 - ripple**2, 0))


def canonical_subunits(filters: np.ndarray, fits: CellFits) -> np.ndarray:
    """Each cell rotated into pairs, strongest first, that are as even and as odd as can be."""
    if filters.shape[1] == 1:
        return filters
    unmixing = even_and_odd(fits.dominant.amplitudes) if fits.unmixing is None else fits.unmixing
    return without_silent(np.einsum("nks,nseyx->nkeyx", unmixing, filters))


def separate_fits(filters: np.ndarray) -> Columns:
    """The shape, phase and R^2 of each field fitted alone, each shaped (cell, subunit, eye)."""
    fits = fit_gabors(filters.reshape(-1, 1, *filters.shape[3:]), with_errors=False)
    measures = {
        **shape_columns(fits),
        **blank_unless(fits.good, {"phase_rad": np.angle(fits.amplitudes[:, 0])}),
        "r_squared": fits.r_squared,
    }
    return {name: values.reshape(filters.shape[:3]) for name, values in measures.items()}


def agreement_columns(by_field: Columns, dominant_eye: np.ndarray) -> Columns:
    """How far the strongest pair's two differ in the dominant eye. A single subunit gives blanks."""
    cells = np.arange(len(dominant_eye))
    orientations = by_field["orientation_deg"][cells, :PAIR, dominant_eye].T
    frequencies = by_field["frequency_cpp"][cells, :PAIR, dominant_eye].T
    agreement = {
        "subunit_orientation_difference_deg": angle_between_deg(orientations[0], orientations[-1]),
        "subunit_frequency_difference_octaves": abs(np.log2(frequencies[0] / frequencies[-1])),
    }
    return blank_unless(np.array(len(orientations) > 1), agreement)


def subunit_columns(filters: np.ndarray, fits: CellFits) -> Columns:
    """How the first two canonical subunits agree, then `subunit1_left_*` and so on for every field."""
    canonical = canonical_subunits(filters, fits)
    by_field = blank_unless(fits.dominant.good[:, None, None], separate_fits(canonical))
    columns = agreement_columns(by_field, fits.dominant_eye)
    for subunit in range(canonical.shape[1]):
        for eye, eye_name in enumerate(EYES):
            for name, values in by_field.items():
                columns[f"subunit{subunit + 1}_{eye_name}_{name}"] = values[:, subunit, eye]
    return columns
