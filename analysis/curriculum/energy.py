"""The paper's binocular energy filters, its equations 2.1 to 2.3."""

import numpy as np
from scipy.special import softmax

from .stimuli import GREY, RETINA_PX

BANDS_CPP = np.array([0.0625, 0.125, 0.25])  # coarse, medium, fine
CYCLES_PER_SD = 0.25
PHASE_OFFSETS_RAD = np.linspace(0, np.pi / 2, 10)
LOCATIONS = 35
LOCATIONS_PX = np.arange(LOCATIONS) * RETINA_PX / LOCATIONS
TEMPERATURE = 0.25
GROUP_SIZE, GROUP_STRIDE = 7, 4  # in locations


def group_members() -> np.ndarray:
    """(group, location): 1 where a location feeds a group of hidden units."""
    firsts = np.arange(0, LOCATIONS - GROUP_SIZE + 1, GROUP_STRIDE)
    place_in_group = np.arange(LOCATIONS) - firsts[:, None]
    return ((place_in_group >= 0) & (place_in_group < GROUP_SIZE)).astype(float)


GROUPS = group_members()


def simple_responses(images: np.ndarray, locations_px: np.ndarray, unit_peak: bool = False) -> np.ndarray:
    """Complex responses (..., location, band) to images (..., x): the cosine and sine Gabors together."""
    offsets_px = np.arange(RETINA_PX)[:, None, None] - locations_px[:, None]
    x = (offsets_px + RETINA_PX / 2) % RETINA_PX - RETINA_PX / 2  # the short way round the retina
    sd_px = CYCLES_PER_SD / BANDS_CPP
    gabors = np.exp(-0.5 * (x / sd_px) ** 2 + 2j * np.pi * BANDS_CPP * x)
    if not unit_peak:
        gabors = gabors / (np.sqrt(2 * np.pi) * sd_px)
    return np.tensordot(images, gabors, 1)


def complex_cells(images: np.ndarray, reading: str = "literal") -> np.ndarray:
    """Normalised energies (item, location, band, phase offset) of images (item, eye, x).

    Four half-squared simple cells in quadrature sum to |left + right e^(i offset)|². The eyes' own
    energies are the same at every offset, so the softmax cancels them and only the cross term is needed.
    """
    if reading == "centred":
        images = images - GREY
    offsets_rad = -PHASE_OFFSETS_RAD if reading == "reversed" else PHASE_OFFSETS_RAD
    responses = simple_responses(images, LOCATIONS_PX, unit_peak=reading == "unit-peak")
    left, right = responses[:, 0, ..., None], responses[:, 1, ..., None]
    cross = (2 / TEMPERATURE * left.conj() * right).astype(np.complex64)
    cosines = np.cos(offsets_rad, dtype=np.float32)
    sines = np.sin(offsets_rad, dtype=np.float32)
    return softmax(cross.real * cosines - cross.imag * sines, axis=-1)


def pool(cells: np.ndarray, mask: np.ndarray, reading: str = "literal") -> np.ndarray:
    """The network's inputs (input, group, item) from the `complex_cells` that `mask` switches on.

    An input is one band and phase offset. Shared weights make a group's locations add up first.
    """
    groups = GROUPS / GROUP_SIZE if reading == "mean-pooled" else GROUPS
    switched_on = mask.reshape(LOCATIONS, -1)
    weights = groups.astype(cells.dtype)[:, :, None] * switched_on  # (group, location, input)
    by_input = cells.reshape(len(cells), LOCATIONS, -1).T  # (input, location, item)
    return weights.transpose(2, 0, 1) @ np.ascontiguousarray(by_input)
