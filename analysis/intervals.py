"""A value with its 95% interval, from resampling."""

from typing import NamedTuple

import numpy as np

RESAMPLES = 1000
MIN_DEFINED_SHARE = 0.9  # of the resamplings; those that gave no number are seldom a fair sample
INTERVAL_QUANTILES = (0.025, 0.975)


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

    def minus(self, other: "Estimate") -> "Estimate":
        """The difference, draw by draw."""
        return Estimate(self.value - other.value, self.draws - other.draws)

    def summary(self) -> dict[str, object]:
        """The value and the interval as JSON holds them."""
        value = float(self.value) if np.isfinite(self.value) else None
        return {"value": value, "interval": self.interval}


def no_estimate() -> Estimate:
    """What is known of a statistic that could not be taken."""
    return Estimate(np.nan, np.full(RESAMPLES, np.nan))
