"""The paper's binocular energy filters, its equations 2.1 to 2.3."""

import numpy as np
from scipy.special import softmax

from .stimuli import RETINA_PX

BANDS_CPP = np.array([0.0625, 0.125, 0.25])  # coarse, medium, fine
CYCLES_PER_SD = 0.25
PHASE_OFFSETS_RAD = np.linspace(0, np.pi / 2, 10)
LOCATIONS_PX = np.arange(35) * RETINA_PX / 35
TEMPERATURE = 0.25
GROUPS = np.array(
    [[first <= location < first + 7 for location in range(35)] for first in range(0, 29, 4)], float
)


def simple_responses(images: np.ndarray, locations_px: np.ndarray, unit_peak: bool = False) -> np.ndarray:
    """Complex responses (..., location, band) to images (..., x): the cosine and sine Gabors together."""
    x = ((np.arange(RETINA_PX)[:, None] - locations_px + RETINA_PX / 2) % RETINA_PX - RETINA_PX / 2)[
        ..., None
    ]
    sd_px = CYCLES_PER_SD / BANDS_CPP
    gabors = np.exp(-0.5 * (x / sd_px) ** 2 + 2j * np.pi * BANDS_CPP * x) / (
        1 if unit_peak else np.sqrt(2 * np.pi) * sd_px
    )
    return np.tensordot(images, gabors, 1)


def complex_cells(images: np.ndarray, reading: str = "literal") -> np.ndarray:
    """Normalised energies (item, location, band, phase offset).

    Four half-squared simple cells in quadrature sum to the squared size of one complex response.
    """
    responses = simple_responses(images - 0.5 * (reading == "centred"), LOCATIONS_PX, reading == "unit-peak")
    left, right = responses[:, 0, ..., None], responses[:, 1, ..., None]
    offsets = -PHASE_OFFSETS_RAD if reading == "reversed" else PHASE_OFFSETS_RAD
    # The eyes' own energies are the same at every offset, so the softmax cancels them.
    cross = (2 / TEMPERATURE * left.conj() * right).astype(np.complex64)
    return softmax(
        cross.real * np.cos(offsets, dtype=np.float32) - cross.imag * np.sin(offsets, dtype=np.float32), -1
    )


def pool(cells: np.ndarray, mask: np.ndarray, reading: str = "literal") -> np.ndarray:
    """The network's inputs (input, group, item). Shared weights make a group's locations add up first."""
    groups = (GROUPS / 7 if reading == "mean-pooled" else GROUPS).astype(cells.dtype)
    weights = (groups[:, :, None] * mask.reshape(len(LOCATIONS_PX), -1)).transpose(2, 0, 1)
    return weights @ np.ascontiguousarray(cells.reshape(*cells.shape[:2], -1).T)
