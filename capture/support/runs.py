"""Long runs side by side on this machine's cores. Each stops at its next step once its caller has left."""

import threading
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self, TypeVar

from .cluster import finished_soon
from .concurrency import cores_at_hand, work_alone
from .messages import Progress

T = TypeVar("T")
U = TypeVar("U")


class Threads:
    """Threads that are used as a `Cluster` is. A task's last argument is a progress callback, which stops it.

    Attributes
    ----------
    slots
        How many tasks run at once: `most`, if there are cores for so many. Any further cores are shared.
    """

    def __init__(self, most: int) -> None:
        cores = cores_at_hand()
        self.slots = max(1, min(most, cores))
        self._pool = ThreadPoolExecutor(self.slots, initializer=work_alone if self.slots == cores else None)
        self._leaving = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._leaving.set()
        self._pool.shutdown(cancel_futures=True)

    def _stop_if_leaving(self, stage: str, done: int, total: int | None) -> None:
        if self._leaving.is_set():
            raise KeyboardInterrupt

    def submit(self, task: Callable[..., T], *arguments: Any) -> Future[T]:
        """Start a task when a slot is free."""
        return self._pool.submit(task, *arguments, self._stop_if_leaving)

    def next_finished(self, futures: Collection[Future[T]]) -> set[Future[T]]:
        """Wait until at least one of the tasks has returned or raised."""
        while not (finished := finished_soon(futures)):
            pass
        return finished


def map_runs(
    run: Callable[[T, Progress], U], items: Sequence[T], most: int, stage: str, progress: Progress
) -> list[U]:
    """`run(item, progress)` for each item, up to `most` at once. The results are in the items' order."""
    results: list[U] = []
    with Threads(min(most, len(items))) as threads:
        for future in [threads.submit(run, item) for item in items]:
            progress(stage, len(results), len(items))
            threads.next_finished([future])
            results.append(future.result())
    return results
