"""Ordered streams that work ahead on threads, in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import repeat
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")

WORKERS = min(os.cpu_count() or 1, 8)


def map_ahead(
    function: Callable[[T], U], items: Iterable[T], workers: int = WORKERS
) -> Generator[U, None, None]:
    """Like `Executor.map`, which however would take in all of a movie at once."""
    pending: deque[Future[U]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > workers + 2:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def read_ahead(items: Iterable[T], count: int) -> Generator[T, None, None]:
    """The first `count` items, drawn on a thread of their own."""
    return map_ahead(next, repeat(iter(items), count), workers=1)
