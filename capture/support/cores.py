"""How many cores this process may use, and how the libraries are kept from competing for them.

BLAS, OpenCV and torch each keep a pool of threads that spin while they wait, so two programs that use them
can be many times slower together than in turn. They also split sums by the number of threads. So during
our calls each library works on one thread, and `concurrency.py` hands out the work, in pieces of fixed size.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from loky import cpu_count
from threadpoolctl import threadpool_limits

MOST_CORES = 16  # Python's lock leaves more with little to do, and each holds frames in memory
LIMITING_VARIABLES = ("SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "OMP_NUM_THREADS")


def usable_cores() -> int:
    """The fewest that the affinity mask, the container's quota, SLURM and `OMP_NUM_THREADS` allow."""
    stated = [os.environ.get(name, "") for name in LIMITING_VARIABLES]
    limits = [int(text) for text in stated if text.isdecimal() and int(text) > 0]
    return min(cpu_count(), MOST_CORES, *limits)


class Limits:
    """Settings of the whole process, which the last of several overlapping calls puts back."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.callers = 0
        self.to_restore = ExitStack()

    def apply(self) -> None:
        with self.lock:
            self.callers += 1
            # At every call, since each may have loaded another copy of BLAS.
            self.to_restore.enter_context(threadpool_limits(1, user_api="blas"))
            cv2 = sys.modules.get("cv2")
            if cv2 and cv2.getNumThreads() > 1:
                self.to_restore.callback(cv2.setNumThreads, cv2.getNumThreads())
                cv2.setNumThreads(1)

    def release(self) -> None:
        with self.lock:
            self.callers -= 1
            if not self.callers:
                self.to_restore.close()


LIMITS = Limits()


@contextmanager
def libraries_on_one_thread() -> Iterator[None]:
    """Hold BLAS and OpenCV to one thread, and then put the user's settings back. It also decorates."""
    try:
        LIMITS.apply()
        yield
    finally:
        LIMITS.release()
