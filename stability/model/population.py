"""A population of binocular energy cells."""

from typing import Self

import numpy as np
import torch
from torch import Tensor

from capture import InputError
from capture.support import AnyPath, Record

from .cellfile import CellFile, checked_filters, read_cells, write_cells
from .history import TrainingRun
from .preprocessing import Preprocessing, checked_patches
from .response import activity


class Population(torch.nn.Module):
    """Cells that answer patch pairs in grey levels, with their preprocessing built in.

    Parameters
    ----------
    filters
        Shaped (cell, subunit, eye, y, x), in pixel space, with the left eye first.
    basis
        The `Preprocessing` that the cells lie behind. An array (component, y, x) stands for one with
        that basis and with contrast gain. With None, the filters are all there is.
    provenance
        A record to store with the cells, by default that of `run`. Nothing is decided by it.
    run
        How the cells were trained.

    Examples
    --------
    >>> cells = Population(np.random.default_rng(0).normal(size=(5, 2, 2, 16, 16)))
    >>> cells(np.zeros((3, 2, 16, 16))).shape
    torch.Size([3, 5])
    """

    filters: Tensor

    def __init__(
        self,
        filters: Tensor | np.ndarray,
        basis: Preprocessing | Tensor | np.ndarray | None = None,
        provenance: Record | None = None,
        *,
        run: TrainingRun | None = None,
    ) -> None:
        super().__init__()
        values = filters.numpy(force=True) if isinstance(filters, Tensor) else filters
        self.register_buffer("filters", torch.from_numpy(checked_filters(values)))
        shape = self.filters.shape[-2:]
        if basis is None:
            basis = Preprocessing(torch.empty(0, *shape), contrast_gain=False)
        self.preprocessing = basis if isinstance(basis, Preprocessing) else Preprocessing(basis)
        if self.preprocessing.basis.shape[1:] != shape:
            sizes = tuple(self.preprocessing.basis.shape[1:]), tuple(shape)
            raise InputError("The basis is for patches of {}, and the filters for {}.".format(*sizes))
        self.run = run
        self.provenance = provenance or (run.record() if run else {})

    def __len__(self) -> int:
        return len(self.filters)

    def extra_repr(self) -> str:
        cells, subunits, _, height, width = self.filters.shape
        return f"{cells} cells of {subunits} subunits, {width}x{height} px"

    @property
    def basis(self) -> Tensor | None:
        """The filters (component, y, x) by which the gain measures contrast, or None if there is no gain."""
        return self.preprocessing.basis if self.preprocessing.contrast_gain else None

    def forward(self, patches: Tensor | np.ndarray) -> Tensor:
        """Activities (..., cell) for patches (..., eye, y, x) in grey levels from 0 to 255."""
        pixels = checked_patches(patches, self.filters.shape[-2:]).to(self.filters)
        pixels = pixels - pixels.mean((-2, -1), keepdim=True)
        drive = torch.einsum("...eyx,cseyx->...cs", pixels, self.filters)
        divisor = self.preprocessing.divisor(self.preprocessing.whiten(pixels), (-2, -1))
        return activity(drive / divisor, -1)

    def as_cell_file(self) -> CellFile:
        """These cells as numpy arrays and plain values."""
        basis, window_sd_px = self.preprocessing.basis, self.preprocessing.window_sd_px
        return CellFile(
            filters=self.filters.numpy(force=True),
            basis=basis.numpy(force=True) if len(basis) else None,
            window_sd_px=None if window_sd_px.isnan() else float(window_sd_px),
            contrast_gain=bool(self.preprocessing.contrast_gain),
            run=self.run,
            provenance=self.provenance,
        )

    @classmethod
    def from_cell_file(cls, cells: CellFile) -> Self:
        """The inverse of `as_cell_file`."""
        preprocessing = None
        if cells.basis is not None:
            preprocessing = Preprocessing(cells.basis, cells.window_sd_px, cells.contrast_gain)
        return cls(cells.filters, preprocessing, cells.provenance, run=cells.run)

    def save(self, path: AnyPath, *, force: bool = False) -> None:
        """Write an `.npz` file that plain `numpy.load` opens. One that exists needs `force`."""
        write_cells(self.as_cell_file(), path, force)

    @classmethod
    def load(cls, path: AnyPath) -> Self:
        """Open a file that `save` wrote, or any `.npz` file with an array `filters`."""
        return cls.from_cell_file(read_cells(path))
