"""A physiologist's stimuli, shown to the cells: gratings, bars and random-dot stereograms.

The contrast gain is left out. All cells share it, and it belongs to the preprocessing.
"""

from typing import NamedTuple

import numpy as np
from scipy.signal import hilbert

from ..fields.binocular import Columns, blank_unless, ratio
from ..fields.cells import Waves, interocular_correlation

ORIENTATIONS_DEG = np.arange(0, 180, 5.0)
FREQUENCIES_CPP = np.geomspace(0.02, 0.45, 28)
DRIFT = np.exp(2j * np.pi * np.arange(32) / 32)
BAR_SD_PX, BAR_STEP_PX = 0.6, 0.5
TRIALS = 1000
DISPARITY_REACH = 0.4  # of the patch's width
MIN_DDI = 0.2
SHAPES = np.array(["tuned-excitatory", "near", "tuned-inhibitory", "far"])


class Gratings(NamedTuple):
    """Root-mean-square responses (cell, condition), each through the cell's best grating."""

    by_orientation: np.ndarray  # at ORIENTATIONS_DEG
    by_frequency: np.ndarray  # at FREQUENCIES_CPP
    columns: Columns


class Bars(NamedTuple):
    """Responses to a bar of each cell's best orientation, across its stripes."""

    positions_px: np.ndarray
    by_position: np.ndarray  # (cell, position), in the dominant eye
    interaction: np.ndarray  # (cell, left position, right position): like bars minus opposite bars
    columns: Columns


class Stereograms(NamedTuple):
    """Mean responses (cell, disparity) to random dots."""

    disparities_px: np.ndarray
    correlated: np.ndarray
    anticorrelated: np.ndarray
    uncorrelated: np.ndarray  # (cell,)
    surface: np.ndarray  # (cell, vertical, horizontal): exact mean energy over its baseline, less 1
    columns: Columns


def grating_drives(cell: np.ndarray, orientation_deg: np.ndarray, frequency_cpp: np.ndarray) -> np.ndarray:
    """Complex drives (grating, subunit) with the eyes at the phase difference that suits the cell best."""
    angle = np.radians(90 - orientation_deg)
    height, width = cell.shape[-2:]
    across = np.exp(2j * np.pi * np.outer(np.arange(width), frequency_cpp * np.cos(angle)))
    down = np.exp(2j * np.pi * np.outer(np.arange(height), frequency_cpp * np.sin(angle)))
    left, right = np.einsum("seyg,yg->egs", cell @ across, down)
    return left + right * np.exp(1j * np.angle((left * right.conj()).sum(1, keepdims=True)))


def drifting_gratings(filters: np.ndarray, best: Waves) -> Gratings:
    by_orientation, by_frequency, cycles = [], [], []
    for cell, orientation_deg, frequency_cpp in zip(filters, best.orientation_deg, best.frequency_cpp):
        by_orientation.append(np.linalg.norm(grating_drives(cell, ORIENTATIONS_DEG, frequency_cpp), axis=1))
        by_frequency.append(np.linalg.norm(grating_drives(cell, orientation_deg, FREQUENCIES_CPP), axis=1))
        cycles.append(
            np.linalg.norm(
                (DRIFT[:, None] * grating_drives(cell, orientation_deg, frequency_cpp)).real, axis=1
            )
        )
    harmonics, tuning = abs(np.fft.rfft(cycles)), np.array(by_orientation)
    columns = {
        "grating_orientation_deg": best.orientation_deg,
        "grating_frequency_cpp": best.frequency_cpp,
        "orientation_selectivity": ratio(
            abs(tuning @ np.exp(2j * np.radians(ORIENTATIONS_DEG))), tuning.sum(1)
        ),
        "f1_f0": ratio(2 * harmonics[:, 1], harmonics[:, 0]).round(9),
        "f2_f0": ratio(2 * harmonics[:, 2], harmonics[:, 0]),
    }
    return Gratings(tuning / np.sqrt(2), np.array(by_frequency) / np.sqrt(2), columns)


def flashed_bars(filters: np.ndarray, best: Waves) -> Bars:
    shape = filters.shape[-2:]
    y, x = (grid.ravel() - (side - 1) / 2 for grid, side in zip(np.indices(shape, np.float32), shape))
    positions_px = np.arange(-max(shape) / 2, max(shape) / 2 + BAR_STEP_PX, BAR_STEP_PX, dtype=np.float32)
    by_position, interaction, invariance = [], [], []
    for cell, angle, frequency_cpp in zip(filters, np.arctan2(best.y_cpp, best.x_cpp), best.frequency_cpp):
        across_px = x * float(np.cos(angle)) + y * float(np.sin(angle))
        bars = np.exp(-0.5 * np.minimum(((across_px[:, None] - positions_px) / BAR_SD_PX) ** 2, 60))
        drives = (cell.reshape(len(cell), 2, -1) @ bars).swapaxes(0, 1)
        interaction.append(4 * drives[0, :, ::2].T @ drives[1, :, ::2])
        response = np.linalg.norm(drives[np.linalg.norm(drives, axis=(1, 2)).argmax()], axis=0)
        by_position.append(response)
        # A simple cell falls silent within a quarter period of its best position; a complex one does not.
        near_peak = abs(positions_px - positions_px[response.argmax()]) * frequency_cpp <= 0.3
        invariance.append(ratio(response[near_peak].min(), response.max()))
    columns = {"position_invariance": np.array(invariance)}
    return Bars(positions_px, np.array(by_position), np.array(interaction), columns)


def peak_position(curves: np.ndarray) -> np.ndarray:
    """The index of each row's maximum, refined by a parabola; NaN where it lies at an end."""
    best = curves.argmax(1)
    inner = best.clip(1, curves.shape[1] - 2)
    before, top, after = (curves[np.arange(len(curves)), inner + step] for step in (-1, 0, 1))
    return np.where(best == inner, best + ratio(after - before, 2 * (2 * top - before - after)), np.nan)


def tuning_shape(modulation: np.ndarray) -> np.ndarray:
    """The class of each curve, by its symmetry about its own centre."""
    analytic = hilbert(modulation, 4 * modulation.shape[1])[:, : modulation.shape[1]]
    weight = abs(analytic) ** 2
    centre = (weight @ np.arange(weight.shape[1])) / np.maximum(weight.sum(1), 1e-30)
    at_centre = np.array([np.interp(place, np.arange(len(row)), row) for place, row in zip(centre, analytic)])
    return SHAPES[np.round(-np.angle(at_centre) / (np.pi / 2)).astype(int) % 4]


def random_dots(filters: np.ndarray, rng: np.random.Generator) -> Stereograms:
    count, subunits, _, height, width = filters.shape
    reach = max(2, round(DISPARITY_REACH * width))
    disparities_px = np.arange(-reach, reach + 1)
    dots = rng.choice(np.array([-1, 1], np.float32), (TRIALS, height, width + reach + 1))
    weights = filters.transpose(2, 3, 4, 1, 0).reshape(2, height * width, -1)
    # Each eye sees the dots through every window once, and each disparity pairs two windows.
    windows = (dots[..., start : start + width].reshape(TRIALS, -1) for start in range(reach + 2))
    drives = [(window @ weights).reshape(2, TRIALS, subunits, count) for window in windows]

    def response(drive: np.ndarray) -> np.ndarray:
        return np.sqrt(np.einsum("tsc,tsc->tc", drive, drive))

    rows = []
    for disparity in disparities_px:
        start = (reach + 1 - disparity) // 2
        left, right = drives[start][0], drives[start + disparity][1]
        matched = response(left + right)
        rooted = np.sqrt(matched)
        others = response(left - right).mean(0), response(left + np.roll(right, 1, 0)).mean(0)
        rows.append([matched.mean(0), *others, rooted.mean(0), rooted.var(0, ddof=1)])
    correlated, anticorrelated, unrelated, root_means, root_variances = np.array(rows, float).transpose(
        1, 2, 0
    )

    depth = np.ptp(root_means, axis=1)
    ddi = ratio(depth, depth + 2 * np.sqrt(root_variances.mean(1)))
    uncorrelated = unrelated.mean(1)
    rise = min(reach, height - 1)
    surface = interocular_correlation(filters)[
        :, height - rise : height + rise + 1, width - reach : width + reach + 1
    ]
    best_row, best_column = np.divmod(surface.reshape(count, -1).argmax(1), surface.shape[2])
    cells = np.arange(count)
    tuned = {
        "preferred_disparity_px": peak_position(correlated) - reach,
        "tuning_class": tuning_shape(correlated**2 - uncorrelated[:, None] ** 2),
        "anticorrelated_ratio": ratio(anticorrelated.std(1), correlated.std(1)),
    }
    peak = {
        "peak_horizontal_disparity_px": peak_position(surface[cells, best_row]) - reach,
        "peak_vertical_disparity_px": peak_position(surface[cells, :, best_column]) - rise,
    }
    columns = {
        "ddi": ddi,
        **blank_unless(ddi >= MIN_DDI, tuned),
        **blank_unless(surface.max((1, 2)) > 0.3, peak),
    }
    return Stereograms(disparities_px, correlated, anticorrelated, uncorrelated, surface, columns)
