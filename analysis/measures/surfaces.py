"""The tuning to horizontal and vertical disparity together. It is worked out from the fields."""

import numpy as np

from capture.support import map_ahead

from ..fields.cells import interocular_correlation
from ..fields.columns import Columns, blank_unless
from ..physiology.peaks import peak_position

BATCH_CELLS = 16
MIN_SURFACE_PEAK = 0.3  # a lower peak, as a share of the baseline energy, is given no position


def disparity_surface(filters: np.ndarray, reach_px: int) -> np.ndarray:
    """(cell, vertical, horizontal): the interocular correlation within a reach of zero disparity."""
    height, width = filters.shape[-2:]
    rise_px, run_px = min(reach_px, height - 1), min(reach_px, width - 1)
    rows = slice(height - rise_px, height + rise_px + 1)
    columns = slice(width - run_px, width + run_px + 1)
    peaks = abs(filters).max((1, 2, 3, 4), keepdims=True)
    scaled = filters / np.where(peaks > 0, peaks, 1)
    batches = np.split(scaled, range(BATCH_CELLS, len(scaled), BATCH_CELLS))
    return np.concatenate(
        [surfaces[:, rows, columns].copy() for surfaces in map_ahead(interocular_correlation, batches)]
    )


def from_middle(curves: np.ndarray) -> np.ndarray:
    """How far from its middle each row peaks; blank where that is at an end."""
    reach = curves.shape[1] // 2
    offsets = peak_position(curves) - reach
    return np.where(abs(offsets) < reach, offsets, np.nan)


def peak_columns(surface: np.ndarray) -> Columns:
    """Where each surface peaks over both disparities together. Zero disparity is at its middle."""
    count, _, columns = surface.shape
    cells = np.arange(count)
    best_row, best_column = np.divmod(surface.reshape(count, -1).argmax(1), columns)
    peak = {
        "peak_horizontal_disparity_px": from_middle(surface[cells, best_row]),
        "peak_vertical_disparity_px": from_middle(surface[cells, :, best_column]),
    }
    return blank_unless(surface.max((1, 2)) > MIN_SURFACE_PEAK, peak)
