"""Work that several entrants need is done once, and each of them is charged its time."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Account(threading.local):
    borrowed_s = 0.0


ACCOUNT = Account()


def work_s() -> float:
    """The calling thread's processor time, as if it had done all of its shared work itself."""
    return time.thread_time() + ACCOUNT.borrowed_s


class Shared(Generic[T]):
    """A function whose results are kept. A second thread that wants one waits for the first."""

    def __init__(self, function: Callable[..., T]) -> None:
        self.function = function
        self.results: dict[Hashable, tuple[T, float]] = {}
        self.locks: dict[Hashable, threading.Lock] = defaultdict(threading.Lock)

    def __call__(self, *arguments: Hashable, **options: Any) -> T:
        key = arguments, tuple(sorted(options.items()))
        with self.locks[key]:
            if key in self.results:
                result, cost_s = self.results[key]
                ACCOUNT.borrowed_s += cost_s
                return result
            start_s = work_s()
            result = self.function(*arguments, **options)
            self.results[key] = result, work_s() - start_s
            return result
