"""Long work that a kill interrupts, and the same command carries on."""

import json
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from .messages import InputError
from .storage import AnyPath, check_output, digest, publish, unwritable

SAVE_EVERY_S = 3.0
KEPT = "*.checkpoint.npz"


def signature(description: object) -> str:
    """A digest of anything that JSON can hold."""
    return digest([json.dumps(description, sort_keys=True).encode()])


def check_space(folder: Path, needed_bytes: int) -> None:
    if needed_bytes > (free_bytes := shutil.disk_usage(folder).free):
        raise InputError(
            f"This needs {needed_bytes / 1e9:.1f} GB on disk, and {free_bytes / 1e9:.1f} GB is free. "
            "Make room, write elsewhere, or ask for less."
        )


@contextmanager
def resumable_folder(folder: AnyPath, names: Sequence[str], force: bool) -> Iterator[Path]:
    """Like `staged_folder`, but the scratch folder outlives an interruption if it holds a checkpoint."""
    folder = Path(folder)
    for name in names:
        nearest = check_output(folder / name, force)
    # Folders on the way to the output may have been made since, so look for the work in each.
    label = f".cyclopean-unfinished-{signature([str(folder.resolve()), *names])}"
    earlier = (parent / label for parent in (nearest, *nearest.parents) if (parent / label).is_dir())
    scratch = next(earlier, nearest / label)
    lock = FileLock(scratch / "lock")
    try:
        scratch.mkdir(exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another run is writing {folder}. Wait for it, or choose another output.") from None
    except OSError as error:
        raise unwritable(nearest, error) from error
    keep = False
    try:
        yield scratch
        publish(scratch, folder, names, force)
    except (KeyboardInterrupt, OSError):
        keep = any(scratch.rglob(KEPT))
        raise
    finally:
        lock.release()
        if not keep:
            shutil.rmtree(scratch, ignore_errors=True)


class Checkpoint:
    """The state of one job. State that a different job left is never loaded."""

    def __init__(self, folder: Path, name: str, job: object) -> None:
        self.path, self.job = folder / KEPT.replace("*", name), signature(job)
        self.saved_s = time.monotonic()

    def load(self) -> dict[str, Any] | None:
        if self.path.exists():
            with np.load(self.path) as stored:
                if stored["job"] == self.job:
                    return {**stored, **json.loads(str(stored["plain"]))}
            self.path.unlink()
        return None

    def save(self, state: dict[str, Any]) -> None:
        """Store arrays, and anything else that JSON can hold."""
        arrays: dict[str, Any] = {key: value for key, value in state.items() if isinstance(value, np.ndarray)}
        plain = json.dumps({key: value for key, value in state.items() if key not in arrays})
        with (partial := self.path.with_suffix(".partial")).open("wb") as file:
            np.savez(file, job=self.job, plain=plain, **arrays)
        partial.replace(self.path)
        self.saved_s = time.monotonic()

    def save_when_due(self, state: Callable[[], dict[str, Any]]) -> None:
        if time.monotonic() - self.saved_s >= SAVE_EVERY_S:
            self.save(state())
