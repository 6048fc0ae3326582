"""A Dask cluster that takes tasks, and says so when it has no workers or is lost."""

import time
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from typing import Any, Self, TypeVar

from .messages import InputError, Progress
from .urls import Address

T = TypeVar("T")

CONNECT_S = 10
POLL_S = 0.2  # an endless wait would not hear a signal on every system
COUNT_WORKERS_EVERY_S = 2.0


def finished_soon(futures: Collection[Future[T]]) -> set[Future[T]]:
    """The futures that finish within a moment, if any."""
    return wait(futures, POLL_S, FIRST_COMPLETED).done


class Cluster:
    """A connection to a scheduler. Dask reruns the tasks of a worker that dies.

    Attributes
    ----------
    slots
        How many tasks the workers that are now present run at once; at least 1.
    """

    def __init__(self, scheduler: str, progress: Progress) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError("--scheduler needs Dask. Install cyclopean with the extra `cluster`.") from error
        self.address, self.progress = Address(scheduler), progress
        try:
            self._client = Client(self.address.whole, timeout=CONNECT_S, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(f"No Dask scheduler answers at {self.address}. Check its address.") from None
        self._executor = self._client.get_executor(pure=False)
        self.slots = 1
        self._count_workers()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._client.close()

    def _count_workers(self) -> None:
        self._counted_s = time.monotonic()
        threads = None
        with suppress(OSError):  # a slow scheduler may yet answer, and a dead one shows in the status
            threads = sum(self._client.nthreads(callback_timeout=COUNT_WORKERS_EVERY_S).values())
        if threads == 0:
            self.progress(f"Waiting for a worker to join {self.address}", 0, None)
        self.slots = threads or self.slots

    def _lost(self) -> ConnectionError:
        return ConnectionError(f"The Dask scheduler at {self.address} was lost")

    def submit(self, task: Callable[..., T], *arguments: Any) -> Future[T]:
        """Start a task on some worker."""
        if self._client.status != "running":
            raise self._lost()
        return self._executor.submit(task, *arguments)

    def next_finished(self, futures: Collection[Future[T]]) -> set[Future[T]]:
        """Wait until at least one of the tasks has returned or raised."""
        while True:
            finished = finished_soon(futures)
            if self._client.status != "running" or any(future.cancelled() for future in finished):
                raise self._lost()
            if time.monotonic() - self._counted_s > COUNT_WORKERS_EVERY_S:
                self._count_workers()
            if finished:
                return finished
