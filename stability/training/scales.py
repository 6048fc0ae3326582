"""Several scales in one population.

The scales share the patches. Each has a window of its own, narrower than the last, and as many whitened
components behind it as the others have. So its fields are smaller, and finer in proportion. Each cell weighs
the components of one scale alone. The contrast gain and the decorrelation take in all the scales together.
"""

from typing import NamedTuple, Self

import torch
from torch import Tensor

from capture import InputError

from ..model.preprocessing import Preprocessing

SCALE_RATIO = 1.5
NARROWEST_WINDOW_PX = 1.0
EYES = 2


def window_sds_px(widest_px: float, scales: int) -> list[float]:
    """The standard deviation of each scale's window."""
    sds_px = [widest_px / SCALE_RATIO**scale for scale in range(scales)]
    if scales > 1 and sds_px[-1] < NARROWEST_WINDOW_PX:
        raise InputError(
            f"The finest of {scales} scales would have a window of {sds_px[-1]:.1f} px. "
            "Use fewer --scales, or larger patches."
        )
    return sds_px


def joined(bases: list[Tensor]) -> Tensor:
    """The scales' bases (component, y, x) as one. If one has few components, the others keep no more."""
    fewest = min(map(len, bases))
    return torch.cat([basis[:fewest] for basis in bases])


class Wiring(NamedTuple):
    """The scale of each cell, and of each input. The coarsest is 0, and the left eye's inputs come first."""

    cells: Tensor
    inputs: Tensor

    @classmethod
    def of(cls, cells: int, components: int, scales: int) -> Self:
        """Equal shares of the cells, and of an eye's components."""
        of_components = torch.arange(components) * scales // components
        return cls(torch.arange(cells) * scales // cells, of_components.repeat(EYES))

    @property
    def connected(self) -> Tensor:
        """(cell, input): whether the cell weighs that input."""
        return self.cells[:, None] == self.inputs

    @property
    def same_scale(self) -> Tensor:
        """(input, input): whether two inputs belong to one scale."""
        return self.inputs[:, None] == self.inputs

    def weights_of(self, filters: Tensor, preprocessing: Preprocessing) -> Tensor:
        """As `Preprocessing.weights_of`, with each cell kept to its own scale."""
        cells, subunits = filters.shape[:2]
        weights = torch.zeros(subunits, cells, len(self.inputs))
        for scale, basis in enumerate(preprocessing.basis.chunk(int(self.inputs.max()) + 1)):
            weights[..., self.inputs == scale] = Preprocessing(basis).weights_of(filters)
        return weights * self.connected
