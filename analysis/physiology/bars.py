"""Flashed bars: the response at each position, and how bars in the two eyes interact."""

from typing import NamedTuple

import numpy as np

from stability.model import activity

from ..fields.cells import Waves, pixel_positions
from ..fields.columns import Columns, ratio

BAR_SD_PX = 0.6
BAR_STEP_PX = 0.5
INTERACTION_STRIDE = 2  # the interaction is mapped at every other position: at whole pixels apart
MAX_SQUARED_SDS = 60  # a bar's tail is cut off here, before it underflows
INVARIANCE_REACH_CYCLES = 0.3


class Bars(NamedTuple):
    """Responses to a bar of each cell's best orientation, across its stripes."""

    positions_px: np.ndarray
    by_position: np.ndarray  # (cell, position), in the dominant eye
    interaction: np.ndarray  # (cell, left position, right position): like bars minus opposite bars
    columns: Columns


def bar_drives(cell: np.ndarray, angle_rad: float, positions_px: np.ndarray) -> np.ndarray:
    """(eye, subunit, position): the drive of one cell by a bright bar, moved in the direction `angle_rad`."""
    x, y = map(np.ravel, pixel_positions(cell.shape[-2:], np.float32))
    across_px = x * float(np.cos(angle_rad)) + y * float(np.sin(angle_rad))
    squared_sds = ((across_px[:, None] - positions_px) / BAR_SD_PX) ** 2
    bars = np.exp(-0.5 * np.minimum(squared_sds, MAX_SQUARED_SDS))
    subunits, eyes = cell.shape[:2]
    return (cell.reshape(subunits, eyes, -1) @ bars).swapaxes(0, 1)


def binocular_interaction(drives: np.ndarray) -> np.ndarray:
    """(left position, right position): the energy for two bright bars, less that for a bright and a dark.

    With L and R a subunit's drives, that is (L + R)^2 - (L - R)^2 = 4 L R, summed over the subunits.
    """
    left, right = drives[:, :, ::INTERACTION_STRIDE]
    return 4 * left.T @ right


def dominant_response(drives: np.ndarray) -> np.ndarray:
    """The response at each position, in the eye that the bars drive more."""
    eye = np.linalg.norm(drives, axis=(1, 2)).argmax()
    return activity(drives[eye], subunit_axis=0, floor=0)


def position_invariance(response: np.ndarray, positions_px: np.ndarray, frequency_cpp: float) -> np.ndarray:
    """The least response within 0.3 cycles of the best position, over the best response.

    A simple cell falls silent a quarter cycle from its best position; a complex one does not.
    """
    best_px = positions_px[response.argmax()]
    near_best = abs(positions_px - best_px) * frequency_cpp <= INVARIANCE_REACH_CYCLES
    return ratio(response[near_best].min(), response.max())


def flashed_bars(filters: np.ndarray, best: Waves) -> Bars:
    """Step a bar that lies along each cell's `best` stripes across the whole patch."""
    reach_px = max(filters.shape[-2:]) / 2
    positions_px = np.arange(-reach_px, reach_px + BAR_STEP_PX, BAR_STEP_PX, dtype=np.float32)
    by_position, interaction, invariance = [], [], []
    for cell, angle_rad, frequency_cpp in zip(filters, best.angle_rad, best.frequency_cpp):
        drives = bar_drives(cell, angle_rad, positions_px)
        response = dominant_response(drives)
        by_position.append(response)
        interaction.append(binocular_interaction(drives))
        invariance.append(position_invariance(response, positions_px, frequency_cpp))
    columns = {"position_invariance": np.array(invariance)}
    return Bars(positions_px, np.array(by_position), np.array(interaction), columns)
