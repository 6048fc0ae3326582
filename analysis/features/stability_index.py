"""The poster's stability index of a feature f, and its correlation, between two times or two places:

    index       = -mean[(f1 - f2)^2] / (sd(f1) sd(f2))
    correlation =  cov(f1, f2)       / (sd(f1) sd(f2))

Both come from sums that add over blocks of frames, so that blocks can be resampled by weighting them.
"""

import numpy as np

from capture.support import random_generator

from ..fields.columns import ratio
from ..intervals import RESAMPLES, Estimate

MIN_BLOCKS = 4  # fewer cannot give an interval


def moments(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Sums (moment, component) over the patches that are known in both arrays (..., component).

    The moments are the count, first, second, first², second² and their product.
    """
    both = np.isfinite(first + second).all(-1)
    a = first[both].astype(float)
    b = second[both].astype(float)
    return np.array([np.ones_like(a), a, b, a * a, b * b, a * b]).sum(1)


def moments_over_time(maps: np.ndarray, lags: np.ndarray) -> np.ndarray:
    """(lag, moment, component) of one block's feature (frame, y, x, component)."""
    return np.array([moments(maps[:-lag], maps[lag:]) for lag in lags])


def moments_over_space(maps: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """(step, moment, component), of patches that lie so many steps apart, down or across."""
    sums = []
    for step in steps:
        down = moments(maps[:, :-step], maps[:, step:])
        across = moments(maps[:, :, :-step], maps[:, :, step:])
        sums.append(down + across)
    return np.array(sums)


def index_and_correlation(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From sums (..., moment, component). A vector feature's variance is summed over its components."""
    means = ratio(sums, sums[..., :1, :])
    _, a, b, aa, bb, ab = np.moveaxis(means, -2, 0)
    first_variance = (aa - a * a).sum(-1)
    second_variance = (bb - b * b).sum(-1)
    covariance = (ab - a * b).sum(-1)
    squared_change = (aa + bb - 2 * ab).sum(-1)
    spread = np.sqrt(abs(first_variance * second_variance))
    return -ratio(squared_change, spread), ratio(covariance, spread)


def block_weights(blocks: int, seed: int) -> np.ndarray:
    """(1 + resampling, block): how often each block counts. The first row is the data as they are."""
    draws = random_generator(seed).multinomial(blocks, np.full(blocks, 1 / blocks), RESAMPLES)
    if blocks < MIN_BLOCKS:
        draws = np.zeros_like(draws)
    return np.vstack([np.ones(blocks), draws])


def as_estimate(values: np.ndarray) -> Estimate:
    """From a statistic under each row of `block_weights`."""
    return Estimate(float(values[0]), values[1:])


def curve_with_interval(values: np.ndarray) -> np.ndarray:
    """(value, low and high; step) from a curve (1 + resampling, step)."""
    bounds = [as_estimate(at_step).bounds for at_step in values.T]
    return np.vstack([values[0], np.reshape(bounds, (-1, 2)).T])
