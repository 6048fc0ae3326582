"""A population of binocular energy cells."""

from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from capture.support.paths import AnyPath

from .cellfile import CellFile, checked_filters, read_cells, write_cells
from .formula import activity
from .whitening import contrast


class Population(torch.nn.Module):
    """Cells that answer patch pairs in grey levels, with their preprocessing built in.

    `filters` is (cell, subunit, eye, y, x) in pixel space, left eye first. `basis` is the
    whitening; under contrast gain, all cells are divided by the contrast that it measures.
    """

    filters: Tensor
    basis: Tensor | None

    def __init__(
        self,
        filters: Tensor | np.ndarray,
        basis: Tensor | np.ndarray | None = None,
        provenance: dict[str, Any] | None = None,
    ) -> None:
        super().__init__()
        values = filters.numpy(force=True) if isinstance(filters, Tensor) else filters
        self.register_buffer("filters", torch.from_numpy(checked_filters(values)))
        self.register_buffer("basis", None if basis is None else torch.as_tensor(basis))
        self.provenance = provenance or {}

    def __len__(self) -> int:
        return len(self.filters)

    def extra_repr(self) -> str:
        cells, subunits, _, height, width = self.filters.shape
        return f"{cells} cells of {subunits} subunits, {width}x{height} px"

    def forward(self, patches: Tensor | np.ndarray) -> Tensor:
        """Activities (..., cell) for patches (..., eye, y, x)."""
        pixels = (patches if isinstance(patches, Tensor) else torch.tensor(patches)).to(self.filters)
        pixels = pixels - pixels.mean((-2, -1), keepdim=True)
        drive = torch.einsum("...eyx,cseyx->...cs", pixels, self.filters)
        if self.basis is not None and self.provenance.get("settings", {}).get("contrast_gain"):
            drive = drive / contrast(torch.einsum("...eyx,kyx->...ek", pixels, self.basis), (-2, -1))
        return activity(drive, -1)

    def save(self, path: AnyPath, *, force: bool = False) -> None:
        """Write an `.npz` file that plain `numpy.load` opens."""
        basis = None if self.basis is None else self.basis.numpy(force=True)
        write_cells(CellFile(self.filters.numpy(force=True), basis, self.provenance), path, force)

    @classmethod
    def load(cls, path: AnyPath) -> Self:
        return cls(*read_cells(path))
