"""Ordered streams that work ahead on threads, in bounded memory.

All share one pool, with a thread for each core. Work that is already on one of its threads stays there,
so nested streams do not multiply.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from itertools import islice, repeat
from typing import TypeVar

from .cores import usable_cores

T = TypeVar("T")
U = TypeVar("U")

SPARE_ITEMS = 2  # wait in line, so that no thread is idle while the caller takes a result


class ThisThread(threading.local):
    works_alone = False


THIS_THREAD = ThisThread()


def work_alone() -> None:
    """Have the calling thread do all of its work itself from now on, since others fill the other cores."""
    THIS_THREAD.works_alone = True


def cores_at_hand() -> int:
    """How many cores the calling thread may spread its work over."""
    return 1 if THIS_THREAD.works_alone else usable_cores()


@cache
def shared_pool(threads: int, process_id: int) -> ThreadPoolExecutor:
    """A forked process inherits no threads, and so gets a pool of its own."""
    return ThreadPoolExecutor(threads, "cyclopean", initializer=work_alone)


def in_order(
    pool: ThreadPoolExecutor, function: Callable[[T], U], items: Iterable[T], ahead: int
) -> Generator[U, None, None]:
    """The results in the items' order. Once it is closed, none of its work is still running."""
    pending: deque[Future[U]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        wait([future for future in pending if not future.cancel()])


def map_ahead(function: Callable[[T], U], items: Iterable[T]) -> Generator[U, None, None]:
    """Like `Executor.map`, which however would take in all of a movie at once."""
    cores = cores_at_hand()
    if cores == 1:
        yield from map(function, items)
    else:
        yield from in_order(shared_pool(cores, os.getpid()), function, items, cores + SPARE_ITEMS)


def read_ahead(items: Iterable[T], count: int) -> Generator[T, None, None]:
    """The first `count` items, drawn on a thread of their own if there is a core for it."""
    if cores_at_hand() == 1:
        yield from islice(items, count)
        return
    with ThreadPoolExecutor(1) as reader:
        yield from in_order(reader, next, repeat(iter(items), count), 1 + SPARE_ITEMS)
