"""torch on one thread at a time, for the reasons that `capture/support/cores.py` gives."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch
from torch import Tensor

from capture.support import libraries_on_one_thread, map_ahead

T = TypeVar("T")
U = TypeVar("U")

BLOCK_SAMPLES = 1024  # smaller blocks would spend their time waiting for Python's lock


class TorchSetting:
    """torch keeps a number of threads for each thread, and a new one takes whichever was set last."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.callers: list[int] = []  # a thread's identity, once for each call that it is in
        self.users_own = 1

    def apply(self) -> None:
        with self.lock:
            if not self.callers:
                self.users_own = torch.get_num_threads()
            self.callers.append(threading.get_ident())
            use_one_thread()

    def release(self) -> None:
        with self.lock:
            self.callers.remove(threading.get_ident())
            if threading.get_ident() not in self.callers:
                torch.set_num_threads(self.users_own)


SETTING = TorchSetting()


def use_one_thread() -> None:
    if torch.get_num_threads() > 1:
        torch.set_num_threads(1)


@contextmanager
def torch_on_one_thread() -> Iterator[None]:
    """As `libraries_on_one_thread`, and torch as well."""
    SETTING.apply()
    try:
        with libraries_on_one_thread():
            yield
    finally:
        SETTING.release()


def map_tensors(function: Callable[[T], U], items: Iterable[T], device: torch.device) -> Iterator[U]:
    """`map_ahead`, for work in torch on a device. A card takes it from the calling thread."""

    def on_one_thread(item: T) -> U:
        use_one_thread()
        return function(item)

    if device.type != "cpu":
        yield from map(function, items)
        return
    yield from map_ahead(on_one_thread, items)


def blocks_of(chunks: Iterable[Tensor]) -> Iterator[Tensor]:
    """Chunks (..., sample), cut into pieces that the cores can share. A card takes each one whole."""
    for chunk in chunks:
        pieces = round(chunk.shape[-1] / BLOCK_SAMPLES) if chunk.is_cpu else 1
        yield from chunk.tensor_split(max(pieces, 1), -1)
