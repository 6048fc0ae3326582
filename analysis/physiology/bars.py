"""Flashed bars: the response at each position, and how bars in the two eyes interact."""

from typing import NamedTuple

import numpy as np

from ..fields.columns import Columns, defined, ratio
from ..stimuli.images import bar_images
from .peaks import peak_position
from .subjects import LEFT, RIGHT, Subject

FINEST_STEP_PX, MOST_STEPS = 0.5, 80
INTERACTION_STRIDE = 2  # the interaction is mapped at every other position
INTERACTION_STEP_DEG = 15  # and at the nearest of these orientations, so that units share its many stimuli
INVARIANCE_REACH_CYCLES = 0.3


class Bars(NamedTuple):
    """Responses to a bar of each unit's best orientation, across its stripes."""

    positions_px: np.ndarray
    by_position: np.ndarray  # (unit, position), in the dominant eye
    interaction: np.ndarray  # (unit, left position, right position): like bars minus opposite bars
    columns: Columns


def bar_positions_px(shape: tuple[int, ...]) -> np.ndarray:
    """Positions from one side of the patch to the other."""
    side_px = max(shape)
    return np.linspace(-side_px / 2, side_px / 2, min(round(side_px / FINEST_STEP_PX), MOST_STEPS) + 1)


def monocular_response(unit: Subject, images: np.ndarray, eye: int) -> np.ndarray:
    """One unit's response to each bar (position, y, x) in one eye: bright or dark, whichever gives more."""
    bright = unit.see(images, eye)
    seen = np.stack([bright, -bright])
    blank = np.zeros(seen.shape[-1], np.float32)
    responses = unit.evoked(seen, blank) if eye == LEFT else unit.evoked(blank, seen)
    return responses.max(0)[:, 0]


def binocular_interaction(subject: Subject, images: np.ndarray, exponents: np.ndarray) -> np.ndarray:
    """(unit, left, right position): the rate for two bright bars, less that for a bright and a dark."""
    right = subject.see(images, RIGHT)
    like_and_opposite = np.stack([right, -right])
    rows = []
    for left in subject.see(images, LEFT):
        like, opposite = subject.respond(left, like_and_opposite) ** exponents
        rows.append(like - opposite)
    return np.array(rows).transpose(2, 0, 1)


def position_invariance(response: np.ndarray, positions_px: np.ndarray, frequency_cpp: float) -> np.ndarray:
    """The least response within 0.3 cycles of the best position, over the best response.

    A simple cell falls silent a quarter cycle from its best position; a complex one does not.
    """
    (best_px,) = np.interp(peak_position(response[None]), np.arange(len(response)), positions_px)
    reach_px = INVARIANCE_REACH_CYCLES / frequency_cpp
    within = response[abs(positions_px - best_px) <= reach_px]
    at_ends = np.interp([best_px - reach_px, best_px + reach_px], positions_px, response)
    return ratio(np.min([*within, *at_ends]), response.max())


def flashed_bars(subject: Subject, best: Columns, exponents: np.ndarray, contrast: float) -> Bars:
    """Step a bar along each unit's `best` grating, which is given by the columns of that experiment.

    `exponents` (unit,) make rates of the responses.
    """
    positions_px = bar_positions_px(subject.shape)
    orientations_deg = best["grating_orientation_deg"]
    by_position = np.zeros((subject.units, len(positions_px)))
    invariance = np.full(subject.units, np.nan)
    for unit in np.flatnonzero(defined(orientations_deg)).tolist():
        eye = RIGHT if best["grating_ocular_dominance"][unit] < 0 else LEFT
        images = contrast * bar_images(subject.shape, orientations_deg[unit], positions_px)
        by_position[unit] = monocular_response(subject.only([unit]), images, eye)
        frequency_cpp = best["grating_frequency_cpp"][unit]
        invariance[unit] = position_invariance(by_position[unit], positions_px, frequency_cpp)

    paired_px = positions_px[::INTERACTION_STRIDE]
    shared_deg = INTERACTION_STEP_DEG * np.round(orientations_deg / INTERACTION_STEP_DEG) % 180
    interaction = np.zeros((subject.units, len(paired_px), len(paired_px)))
    for orientation_deg in np.unique(shared_deg[defined(shared_deg)]):
        units = np.flatnonzero(shared_deg == orientation_deg).tolist()
        images = contrast * bar_images(subject.shape, orientation_deg, paired_px)
        interaction[units] = binocular_interaction(subject.only(units), images, exponents[units])
    return Bars(positions_px, by_position, interaction, {"position_invariance": invariance})
