"""What the contest's trained networks have in common, as torch modules that users can take away."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np
from torch import Tensor, nn

from capture import InputError
from capture.support import AnyPath, Record
from stability import Preprocessing

from ..curriculum.archives import Arrays, Format, write_archive
from .readout import estimate_px
from .task import REACH_PX

FORMAT = Format("cyclopean contest networks", version=1, written_by="compare")


class Network(nn.Module, ABC):
    """An entrant that learned from labels, from patches in grey levels to a choice among disparities.

    Calling it on patches (n, eye, y, x) gives log-odds (n, 17), for the disparities from -8 to 8 px.

    Attributes
    ----------
    size_px
        The side of its patches.
    provenance
        A record of how it was trained. Nothing is decided by it.
    """

    size_px: int
    output: nn.Linear

    def __init__(self) -> None:
        super().__init__()
        self.provenance: Record = {}

    @abstractmethod
    def inputs(self, patches: Tensor) -> Tensor:
        """What its fixed first stage makes of patches (n, eye, y, x)."""

    @abstractmethod
    def units(self, inputs: Tensor) -> Tensor:
        """The activities (n, unit) of its learned units."""

    def scores(self, inputs: Tensor) -> Tensor:
        """Log-odds (n, class)."""
        return self.output(self.units(inputs))

    def _inputs_of(self, patches: Tensor | np.ndarray) -> Tensor:
        pixels = Preprocessing.checked(patches, (self.size_px, self.size_px))
        if pixels.ndim != 4:
            raise InputError(f"The patches must be shaped (n, eye, y, x), not {tuple(pixels.shape)}.")
        return self.inputs(pixels)

    def forward(self, patches: Tensor | np.ndarray) -> Tensor:
        """Log-odds (n, 17) for patches (n, eye, y, x) in grey levels from 0 to 255."""
        return self.scores(self._inputs_of(patches))

    def hidden_units(self, patches: Tensor | np.ndarray) -> Tensor:
        """The activities (n, unit) of the layer below, for the same patches."""
        return self.units(self._inputs_of(patches))

    def disparity_px(self, patches: Tensor | np.ndarray) -> np.ndarray:
        """Its estimate (n,) for the centre of each pair, as the contest scores it."""
        return estimate_px(self(patches).detach().cpu()) - REACH_PX

    def as_arrays(self) -> Arrays:
        """All that it takes to build it again."""
        state = {key: value.numpy(force=True) for key, value in self.state_dict().items()}
        return state | {"size_px": np.array(self.size_px)}

    def save(self, path: AnyPath, *, force: bool = False) -> None:
        """Write an `.npz` file that `load_network` opens. One that exists needs `force`."""
        write_networks(path, {"network": self}, self.provenance, force)


def write_networks(path: AnyPath, networks: Mapping[str, Network], record: Record, force: bool) -> None:
    """Store networks in one file. Each array's key is its network's name, a slash, and its own."""
    arrays: Arrays = {}
    for name, network in networks.items():
        arrays |= {f"{name}/{key}": array for key, array in network.as_arrays().items()}
    write_archive(path, FORMAT, arrays, record, force)
