"""The saved state of one stage of a job, which the same job carries on from."""

import json
import math
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from .locking import locked
from .messages import Progress, silent
from .provenance import signature

SAVE_EVERY_S = 3.0
STATE, FINISHED = "checkpoint.npz", "finished"


def flush_to_disk(path: Path) -> None:
    """Make a file outlast a power cut."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def holds_saved_work(folder: Path) -> bool:
    """Whether any stage within `folder` has finished, or has saved its state."""
    return any(folder.rglob(STATE)) or any(folder.rglob(FINISHED))


class Checkpoint:
    """A folder that is named for all that decides a stage's result.

    So a job never loads the work of another, and never overwrites it.
    """

    def __init__(self, parent: Path, stage: str, job: object) -> None:
        self.stage = stage
        self.folder = parent / f"{stage}-{signature(job)}"
        self._saved_s = time.monotonic()

    @contextmanager
    def claimed(self, progress: Progress = silent) -> Iterator[None]:
        """Work on this stage alone. A cluster may still be at it for an interrupted run, so wait for that."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with locked(self.folder, math.inf, lambda: progress(f"Waiting for an earlier {self.stage}", 0, None)):
            self.folder.mkdir(exist_ok=True)
            if holds_saved_work(self.folder):
                progress(f"Using the saved {self.stage}", 0, None)
            elif any(map(holds_saved_work, self.folder.parent.glob(f"{self.stage}-*/"))):
                progress(f"The input or settings differ from those of the saved {self.stage}", 0, None)
            yield

    @property
    def due(self) -> bool:
        """Whether it is time to save again."""
        return time.monotonic() - self._saved_s >= SAVE_EVERY_S

    def save(self, state: dict[str, Any]) -> None:
        """Store arrays, and anything else that JSON can hold. The last state stays until this is whole."""
        arrays: dict[str, Any] = {key: value for key, value in state.items() if isinstance(value, np.ndarray)}
        plain = json.dumps({key: value for key, value in state.items() if key not in arrays})
        partial = self.folder / f"partial-{STATE}"
        np.savez(partial, plain=plain, **arrays)
        flush_to_disk(partial)
        partial.replace(self.folder / STATE)
        self._saved_s = time.monotonic()

    def load(self) -> dict[str, Any] | None:
        """The state that was last saved, or None if there is none that can be read."""
        try:
            with (self.folder / STATE).open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
                return {**stored, **json.loads(str(stored["plain"]))}
        except (FileNotFoundError, BadZipFile):
            return None

    def finish(self) -> None:
        """Mark the files in the folder as this stage's whole result."""
        (self.folder / FINISHED).touch()

    @property
    def finished(self) -> bool:
        """Whether `finish` has been called, by this run or an earlier one."""
        return (self.folder / FINISHED).exists()
