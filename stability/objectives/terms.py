"""The two terms of the poster's objective."""

from typing import NamedTuple

from torch import Tensor

VARIANCE_FLOOR = 1e-12  # keeps a silent cell from dividing by zero


class Terms(NamedTuple):
    """The two terms that training maximises. Both are at most 0.

    Attributes
    ----------
    stability
        0 where no activity changes, and -2 where the two times are unrelated.
    decorrelation
        0 where no two cells correlate.
    """

    stability: Tensor
    decorrelation: Tensor

    def loss(self, decorrelation_weight: float) -> Tensor:
        """The negative of the weighted sum, which is what is minimised."""
        return -(self.stability + decorrelation_weight * self.decorrelation)
