"""Locks that end with their process, however it ends."""

import errno
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLease, Timeout

LOCK_SUFFIX, LEASE_SUFFIX = ".lock", ".lease"
# How network and cluster file systems say that they have no `flock`.
NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP, errno.EINVAL)
LEASE_S = 20.0  # without `flock`, a holder on another machine counts as dead after this long
TRY_S = 0.2


class LockedError(Exception):
    """Another thread or process holds the lock."""


def acquire(lock: BaseFileLock, patience_s: float, on_wait: Callable[[], None]) -> None:
    deadline_s = time.monotonic() + patience_s
    while True:
        with suppress(Timeout):
            lock.acquire(timeout=min(TRY_S, patience_s))
            return
        if time.monotonic() >= deadline_s:
            raise LockedError
        on_wait()


def remove(path: Path) -> None:
    with suppress(OSError):  # Windows refuses, and filelock removes the file there itself
        path.unlink()


@contextmanager
def locked(folder: Path, patience_s: float, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Hold the lock of `folder`, which is a file beside it.

    Raises `LockedError` after `patience_s`. `on_wait` is called several times a second until then.
    """
    path = folder.with_name(folder.name + LOCK_SUFFIX)
    lock: BaseFileLock = FileLock(path, fallback_to_soft=False)
    try:
        acquire(lock, patience_s, on_wait)
    except OSError as error:
        if error.errno not in NO_FLOCK:
            raise
        remove(path)
        lock = SoftFileLease(path.with_suffix(LEASE_SUFFIX), lease_duration=LEASE_S)
        acquire(lock, patience_s and patience_s + LEASE_S, on_wait)
    try:
        yield
    finally:
        remove(path)  # while it is still held, so that nobody else's lock is removed
        lock.release()


def has_lock_file(folder: Path) -> bool:
    """Whether `folder` is locked, or was when its holder was killed."""
    return any(folder.with_name(folder.name + suffix).exists() for suffix in (LOCK_SUFFIX, LEASE_SUFFIX))


def has_held_lock(folder: Path) -> bool:
    """Whether anything within `folder` is locked right now."""
    for path in [*folder.rglob(f"*{LOCK_SUFFIX}"), *folder.rglob(f"*{LEASE_SUFFIX}")]:
        try:
            with suppress(OSError), locked(path.with_suffix(""), patience_s=0):
                pass
        except LockedError:
            return True
    return False
