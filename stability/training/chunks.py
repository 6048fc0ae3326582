"""The training inputs, as chunks that stay on the device while they fit and on disk after that."""

import os
from collections.abc import Callable, Sequence
from typing import IO, overload

import numpy as np
import torch
from torch import Tensor


class Chunks(Sequence[Tensor]):
    """A sequence of tensors (input, time, sample), each fetched when it is asked for."""

    def __init__(self, fetchers: Sequence[Callable[[], Tensor]] = ()) -> None:
        self.fetchers = list(fetchers)
        self.samples = 0

    def __len__(self) -> int:
        return len(self.fetchers)

    @overload
    def __getitem__(self, index: int) -> Tensor: ...
    @overload
    def __getitem__(self, index: slice) -> "Chunks": ...
    def __getitem__(self, index: int | slice) -> "Tensor | Chunks":
        return Chunks(self.fetchers[index]) if isinstance(index, slice) else self.fetchers[index]()

    def cycled(self, first: int, count: int) -> "Chunks":
        """`count` chunks from the `first` on, going round to the start where they run out."""
        return Chunks([self.fetchers[index % len(self)] for index in range(first, first + count)])

    def append(self, chunk: Tensor, spill: IO[bytes] | None = None) -> None:
        """Keep a chunk where it is, or move it to the end of the file `spill`."""
        self.samples += chunk.shape[-1]
        if spill is None:
            self.fetchers.append(lambda: chunk)
            return
        # `fetch` must not refer to the chunk itself, or its memory would never be freed.
        shape, dtype, device, size = chunk.shape, chunk.dtype, chunk.device, chunk.nbytes
        offset = spill.seek(0, os.SEEK_END)
        chunk.flatten().view(torch.uint8).numpy(force=True).tofile(spill)

        def fetch() -> Tensor:
            spill.seek(offset)
            stored = torch.from_numpy(np.fromfile(spill, np.uint8, size))
            return stored.view(dtype).view(shape).to(device)

        self.fetchers.append(fetch)
