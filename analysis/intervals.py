"""A value with its 95% interval, from resampling."""

from typing import NamedTuple

import numpy as np

RESAMPLES = 1000


class Estimate(NamedTuple):
    """A statistic on the data as they are, and on each resampling of them."""

    value: float
    draws: np.ndarray

    def __repr__(self) -> str:
        return "{:.3f} [{:.3f}, {:.3f}]".format(self.value, *self.interval or (np.nan, np.nan))

    @property
    def interval(self) -> tuple[float, float] | None:
        finite = self.draws[np.isfinite(self.draws)]
        if len(finite) < 0.9 * RESAMPLES:
            return None
        low, high = np.quantile(finite, [0.025, 0.975])
        return float(low), float(high)

    def minus(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.draws - other.draws)

    def summary(self) -> dict[str, object]:
        return {"value": float(self.value) if np.isfinite(self.value) else None, "interval": self.interval}
