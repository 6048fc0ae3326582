"""A value with its 95% interval: by the bootstrap over many blocks, or by Student's t over a few seeds."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtrit  # the quantiles of Student's t; scipy.stats is slow to load

RESAMPLES = 1000
MIN_DEFINED_SHARE = 0.9  # of the resamplings; those that gave no number are seldom a fair sample
INTERVAL_QUANTILES = (0.025, 0.975)
MIN_SEEDS = 2  # fewer give no interval


class Estimate(NamedTuple):
    """A statistic on the data as they are, and on each resampling of them. NaN is undefined."""

    value: float
    draws: np.ndarray

    def __repr__(self) -> str:
        low, high = self.bounds
        return f"{self.value:.3f} [{low:.3f}, {high:.3f}]"

    @property
    def interval(self) -> tuple[float, float] | None:
        """The middle 95% of the draws, or None if too few of them are defined."""
        finite = self.draws[np.isfinite(self.draws)]
        if len(finite) < MIN_DEFINED_SHARE * RESAMPLES:
            return None
        low, high = np.quantile(finite, INTERVAL_QUANTILES)
        return float(low), float(high)

    @property
    def bounds(self) -> tuple[float, float]:
        """The interval, with NaN at both ends if there is none."""
        return self.interval or (np.nan, np.nan)

    def minus(self, other: Self) -> Self:
        """The difference, draw by draw."""
        return type(self)(self.value - other.value, self.draws - other.draws)

    def summary(self) -> dict[str, object]:
        """The value and the interval as JSON holds them."""
        value = float(self.value) if np.isfinite(self.value) else None
        return {"value": value, "interval": self.interval}


class SeedEstimate(Estimate):
    """A statistic of several seeds' runs together. Its `draws` leave out each seed in turn.

    A bootstrap would not do: a few seeds understate their own spread, and it makes no allowance for that.
    `minus` pairs the runs of each seed.
    """

    @property
    def interval(self) -> tuple[float, float] | None:
        """Student's t on the jackknife's standard error. For a mean, that is the usual t interval."""
        seeds = len(self.draws)
        if seeds < MIN_SEEDS or not np.isfinite(self.draws).all():
            return None
        standard_error = np.sqrt((seeds - 1) * self.draws.var())
        margin = stdtrit(seeds - 1, INTERVAL_QUANTILES[1]) * standard_error
        return float(self.value - margin), float(self.value + margin)


def no_estimate() -> Estimate:
    """What is known of a statistic that could not be taken."""
    return Estimate(np.nan, np.full(RESAMPLES, np.nan))
