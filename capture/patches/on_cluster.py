"""The turns of an extraction, taken by a cluster's workers. Each turn is a stage of its own."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ..support.checkpoints import Checkpoint, flush_to_disk
from ..support.cluster import Cluster
from ..support.messages import Progress, silent
from .array_files import PIXELS, RECORDS, Batch, holds_samples, pixel_shape, read_arrays, write_arrays
from .supply import Supply

T = TypeVar("T")


class Part(NamedTuple):
    """The samples that a recording gave in one turn."""

    folder: Path
    shape: tuple[int, ...]  # of the pixels that it was asked for
    samples: int
    state: dict[str, Any]  # of its `Supply` after the turn

    def batches(self) -> Iterator[Batch]:
        return read_arrays(self.folder, self.shape, self.samples)


def surveyed(supply: Supply) -> Supply:
    """The same supply, which now carries its survey."""
    supply.survey(silent)
    return supply


def take_turn(supply: Supply, saved: Path) -> Part:
    """Write a recording's next samples within `saved`, unless an earlier attempt has done so."""
    before = supply.given
    shape = supply.asked - before, *pixel_shape(supply.settings)[1:]
    checkpoint = Checkpoint(saved, "part", [supply.number, before, supply.asked])
    with checkpoint.claimed():
        state = checkpoint.load()
        if not (state and holds_samples(checkpoint.folder, shape, state["samples"])):
            write_arrays(supply.draw(silent), shape, checkpoint.folder)
            for name in (PIXELS, RECORDS):
                flush_to_disk(checkpoint.folder / name)
            state = supply.state() | {"samples": supply.given - before}
            checkpoint.save(state)
    return Part(checkpoint.folder, shape, state["samples"], state)


def run_each(
    cluster: Cluster, task: Callable[[Supply], T], supplies: Sequence[Supply], stage: str, progress: Progress
) -> list[T]:
    """A task's result for each recording, in their order."""
    futures = [cluster.submit(task, supply) for supply in supplies]
    running = set(futures)
    while running:
        for future in cluster.next_finished(running):
            future.result()  # raises a worker's error at once
            running.remove(future)
        progress(stage, len(futures) - len(running), len(futures))
    return [future.result() for future in futures]
