"""Sweep a population over a whole stereo pair, at many vergences, and read disparity from it."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor

from capture.support import random_generator
from stability import Population
from stability.model import activity, map_tensors

from .readout import Readout, estimate_px, fit_readout, normalised, soft_targets
from .scenes import Scene
from .task import BANDS, REACH_PX, cut

STRIDE_PX = 4  # between the places that are read, and between vergences
LABELS, LABEL_CHUNKS = 12_000, 12
LABEL_REACH_PX = 3 * REACH_PX  # so that two labels in three are out of reach
NO_MATCH = -1.5  # log-odds of the best disparity against being out of reach
NEVER_SEEN = -1e3  # log-odds of a disparity whose partner is outside the image
MATCH_PERCENTILES = (1, 99)
NEARER_SHARE = 0.15  # of the matched range; small near things may have had no match


def train_readout(population: Population, scenes: list[Scene], seed: int) -> Readout:
    """The contest's read-out, with a last class for a surface that is out of the cells' reach."""
    size_px = population.filters.shape[-1]
    items = cut(scenes, LABELS, size_px, random_generator(seed), tuple(range(BANDS)), LABEL_REACH_PX)
    is_beyond = torch.from_numpy(abs(items.disparity_px) > REACH_PX + 0.5)[:, None]
    targets = torch.cat([soft_targets(items.disparity_px) * ~is_beyond, is_beyond], 1)
    chunks = np.array_split(items.patches, LABEL_CHUNKS)
    features = normalised(torch.cat(list(map_tensors(population, chunks, population.filters.device))))
    return fit_readout(features, targets)


def vergences_over(low_px: float, high_px: float) -> range:
    """Vergences, in strides, that span these disparities with a stride to spare at each end."""
    first, last = int(np.floor(low_px / STRIDE_PX)) - 1, int(np.ceil(high_px / STRIDE_PX)) + 1
    return range(first, last + 1)


def range_of_matches(matched_px: np.ndarray) -> tuple[float, float]:
    """The disparities to search between, given those of matched features."""
    low_px, high_px = np.percentile(matched_px, MATCH_PERCENTILES)
    return low_px, high_px + NEARER_SHARE * (high_px - low_px)


def patch_grid(image: np.ndarray, size_px: int) -> np.ndarray:
    """The patches (row, column, y, x) that are centred a stride apart."""
    padded = np.pad(image, (size_px // 2, (size_px - 1) // 2), "reflect")
    return sliding_window_view(padded, (size_px, size_px))[::STRIDE_PX, ::STRIDE_PX]


def pooled_log_odds(left: Tensor, right: Tensor, readout: Readout, vergences: range) -> Tensor:
    """Log-odds (column, disparity), from each eye's drive (column, subunit, cell) along one row.

    The cells reach only 8 px, so each disparity takes the mean over the vergences that reach it.
    """
    columns = torch.arange(len(left))
    classes = 2 * REACH_PX + 1
    total = torch.zeros(len(columns), STRIDE_PX * (len(vergences) - 1) + classes)
    votes = torch.zeros_like(total)
    for step, vergence in enumerate(vergences):
        partners = columns - vergence
        in_view = ((partners >= 0) & (partners < len(columns)))[:, None]
        drive = left + right[partners.clamp(0, len(columns) - 1)]
        # The contrast gain is common to all cells, so normalising would cancel it.
        scores = readout(normalised(activity(drive, subunit_axis=1)))
        against_beyond = scores[:, :-1] - scores[:, -1:]
        reached = slice(STRIDE_PX * step, STRIDE_PX * step + classes)
        total[:, reached] += in_view * against_beyond
        votes[:, reached] += in_view
    return (total / votes).nan_to_num(NEVER_SEEN)


def scan(
    filters: Tensor, readout: Readout, eyes: Sequence[np.ndarray], range_px: tuple[float, float], strict: bool
) -> np.ndarray:
    """Disparity (row, column) in pixels, a stride apart, and NaN where nothing matches.

    The vergences span `range_px`. The cells reach beyond it, but if `strict` no answer is taken there.

    Each eye's drive is found once and then paired at every vergence, which calling the population
    on each pair of patches would not allow.
    """
    cells, subunits, _, _, size_px = filters.shape
    centred = filters - filters.mean((3, 4), keepdim=True)
    weights = centred.permute(2, 3, 4, 1, 0).reshape(len(eyes), size_px**2, subunits * cells)

    def drive(patches: np.ndarray, eye: int) -> Tensor:
        pixels = torch.tensor(patches).flatten(1).float()
        return (pixels @ weights[eye]).unflatten(1, (subunits, cells))

    low_px, high_px = range_px
    vergences = vergences_over(low_px, high_px)
    reached_px = np.arange(STRIDE_PX * vergences[0] - REACH_PX, STRIDE_PX * vergences[-1] + REACH_PX + 1)
    is_ruled_out = strict & ((reached_px < np.floor(low_px)) | (reached_px > np.ceil(high_px)))

    def read_row(patches: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        left, right = patches
        log_odds = pooled_log_odds(drive(left, 0), drive(right, 1), readout, vergences)
        log_odds[:, is_ruled_out] = NEVER_SEEN
        found_px = estimate_px(log_odds) + int(reached_px[0])
        return np.where(log_odds.amax(1) > NO_MATCH, found_px, np.nan)

    rows = zip(patch_grid(eyes[0], size_px), patch_grid(eyes[1], size_px))
    return np.array(list(map_tensors(read_row, rows, filters.device)), np.float32)
