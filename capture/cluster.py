"""A Dask cluster, behind the standard library's executor interface."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from .messages import InputError

CONNECT_S = 10


@contextmanager
def cluster_executor(scheduler: str) -> Iterator[tuple[Executor, int]]:
    """An executor and its number of threads. Dask reruns the tasks of a worker that dies."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Install cyclopean with the extra `cluster`.") from error
    try:
        client = Client(scheduler, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}. Check its address.") from error
    with client:
        yield client.get_executor(pure=False), max(1, sum(client.nthreads().values()))
