"""Random-dot stereograms: the response at each disparity, to matched, inverted and unrelated eyes."""

from typing import NamedTuple

import numpy as np

from stability.model import activity

from ..fields.cells import interocular_correlation
from ..fields.columns import Columns, blank_unless
from .disparity_tuning import anticorrelated_ratio, ddi, peak_position, preferred_disparity_px, tuning_class

TRIALS = 1000
DOT_LEVELS = np.array([-1, 1], np.float32)
DISPARITY_REACH = 0.4  # of the patch's width
MIN_REACH_PX = 2
MIN_DDI = 0.2  # a cell below it counts as untuned
MIN_SURFACE_PEAK = 0.3  # a lower peak, as a share of the baseline energy, is given no position


class Stereograms(NamedTuple):
    """Mean responses (cell, disparity) to random dots."""

    disparities_px: np.ndarray
    correlated: np.ndarray
    anticorrelated: np.ndarray
    uncorrelated: np.ndarray  # (cell,)
    surface: np.ndarray  # (cell, vertical, horizontal): exact mean energy over its baseline, less 1
    columns: Columns


class DotResponses(NamedTuple):
    """Statistics over trials, each shaped (cell, disparity)."""

    correlated: np.ndarray  # the mean response where the eyes see the same dots,
    anticorrelated: np.ndarray  # where the right eye's are inverted,
    unrelated: np.ndarray  # and where they are another trial's
    root_mean: np.ndarray  # of the square root of the response to correlated dots
    root_variance: np.ndarray


def drives_by_window(filters: np.ndarray, dots: np.ndarray) -> list[np.ndarray]:
    """Drives (eye, trial, subunit, cell) by each window of dots (trial, y, x) that is as wide as a field."""
    count, subunits, eyes, height, width = filters.shape
    trials, _, dots_width = dots.shape
    weights = filters.transpose(2, 3, 4, 1, 0).reshape(eyes, height * width, subunits * count)
    drives = []
    for start in range(dots_width - width + 1):
        window = dots[..., start : start + width].reshape(trials, height * width)
        drives.append((window @ weights).reshape(eyes, trials, subunits, count))
    return drives


def dot_responses(filters: np.ndarray, disparities_px: np.ndarray, rng: np.random.Generator) -> DotResponses:
    """Show `TRIALS` stereograms at each disparity.

    Each eye sees the dots through every window once, and each disparity pairs two windows.
    """
    count, _, _, height, width = filters.shape
    spare_px = disparities_px.max() + 1
    dots = rng.choice(DOT_LEVELS, (TRIALS, height, width + spare_px))
    drives = drives_by_window(filters, dots)

    found = DotResponses(*np.empty((len(DotResponses._fields), count, len(disparities_px))))
    for place, disparity_px in enumerate(disparities_px):
        # The right eye's window starts further along, so each dot lies further left in it.
        left_start = (spare_px - disparity_px) // 2
        left = drives[left_start][0]
        right = drives[left_start + disparity_px][1]
        right_of_other_trial = np.roll(right, 1, axis=0)

        response = activity(left + right, subunit_axis=1, floor=0)
        root = np.sqrt(response)
        found.correlated[:, place] = response.mean(0)
        found.anticorrelated[:, place] = activity(left - right, subunit_axis=1, floor=0).mean(0)
        found.unrelated[:, place] = activity(left + right_of_other_trial, subunit_axis=1, floor=0).mean(0)
        found.root_mean[:, place] = root.mean(0)
        found.root_variance[:, place] = root.var(0, ddof=1)
    return found


def disparity_surface(filters: np.ndarray, reach_px: int) -> np.ndarray:
    """(cell, vertical, horizontal): the interocular correlation within a reach of zero disparity."""
    height, width = filters.shape[-2:]
    rise_px = min(reach_px, height - 1)
    rows = slice(height - rise_px, height + rise_px + 1)
    columns = slice(width - reach_px, width + reach_px + 1)
    return interocular_correlation(filters)[:, rows, columns]


def peak_columns(surface: np.ndarray) -> Columns:
    """Where each surface peaks over both disparities together. Zero disparity is at its middle."""
    count, rows, columns = surface.shape
    cells = np.arange(count)
    best_row, best_column = np.divmod(surface.reshape(count, -1).argmax(1), columns)
    peak = {
        "peak_horizontal_disparity_px": peak_position(surface[cells, best_row]) - columns // 2,
        "peak_vertical_disparity_px": peak_position(surface[cells, :, best_column]) - rows // 2,
    }
    return blank_unless(surface.max((1, 2)) > MIN_SURFACE_PEAK, peak)


def random_dots(filters: np.ndarray, rng: np.random.Generator) -> Stereograms:
    """The tuning of filters (cell, subunit, eye, y, x) to horizontal disparity, and its measures."""
    reach_px = max(MIN_REACH_PX, round(DISPARITY_REACH * filters.shape[-1]))
    disparities_px = np.arange(-reach_px, reach_px + 1)
    found = dot_responses(filters, disparities_px, rng)
    uncorrelated = found.unrelated.mean(1)
    surface = disparity_surface(filters, reach_px)

    discrimination = ddi(found.root_mean, found.root_variance)
    tuning = {
        "preferred_disparity_px": preferred_disparity_px(found.correlated, disparities_px),
        "tuning_class": tuning_class(found.correlated, uncorrelated),
        "anticorrelated_ratio": anticorrelated_ratio(found.anticorrelated, found.correlated),
    }
    columns = {
        "ddi": discrimination,
        **blank_unless(discrimination >= MIN_DDI, tuning),
        **peak_columns(surface),
    }
    return Stereograms(disparities_px, found.correlated, found.anticorrelated, uncorrelated, surface, columns)
