"""Hand a sweep's tasks to threads or to a cluster."""

import math
import shutil
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self, TypeVar

import torch

from capture import InputError
from capture.patches import pixel_shape
from capture.support import WORKERS, Cluster, DiskError, Progress, bytes_within, check_space, finished_soon

from .plan import PlannedRun
from .tasks import Finished, Patches, VanishedFootageError, patch_key, prepare_patches, train_and_measure

T = TypeVar("T")
Outcome = Finished | BaseException


class Threads:
    """This machine's cores, used as a `Cluster` is. Leaving stops each task at its next step."""

    slots = WORKERS

    def __enter__(self) -> Self:
        self._pool = ThreadPoolExecutor(self.slots)
        self._leaving = threading.Event()
        self._torch_threads = torch.get_num_threads()
        return self

    def __exit__(self, *exception: object) -> None:
        self._leaving.set()
        self._pool.shutdown(cancel_futures=True)
        torch.set_num_threads(self._torch_threads)

    def _stop_if_leaving(self, stage: str, done: int, total: int | None) -> None:
        if self._leaving.is_set():
            raise KeyboardInterrupt

    def submit(self, task: Callable[..., T], *arguments: Any) -> Future[T]:
        return self._pool.submit(task, *arguments, self._stop_if_leaving)

    def next_finished(self, futures: Collection[Future[T]]) -> set[Future[T]]:
        while not (finished := finished_soon(futures)):
            pass
        return finished


def is_own_fault(outcome: Outcome) -> bool:
    """Whether a run failed by its own footage or settings, as it would again. Other failures may pass."""
    return isinstance(outcome, InputError) and not isinstance(outcome, DiskError | VanishedFootageError)


class Group:
    """The runs that share one patch set."""

    def __init__(self, runs: list[PlannedRun]) -> None:
        self.runs = runs
        self.patches: Patches | None = None
        self.outcomes: list[Outcome] = []

    @property
    def ended(self) -> bool:
        return len(self.outcomes) == len(self.runs)

    def release_patches(self) -> None:
        """Free the disk, unless another attempt will need the patches."""
        settled = all(isinstance(outcome, Finished) or is_own_fault(outcome) for outcome in self.outcomes)
        if settled and self.patches and self.patches.folder:
            shutil.rmtree(self.patches.folder, ignore_errors=True)


def run_all(
    runs: list[PlannedRun], saved: Path, scheduler: str | None, progress: Progress
) -> Generator[tuple[PlannedRun, Outcome], None, None]:
    """Yield each run's outcome. Only as many patch sets exist at a time as keep the workers busy.

    A failing disk or scheduler would fail every run, so it ends the sweep at once.
    """
    sharing = defaultdict(list)
    for run in runs:
        sharing[patch_key(run)].append(run)
    waiting, active = [Group(members) for members in reversed(sharing.values())], set[Group]()
    tasks: dict[Future[Any], tuple[Group, list[PlannedRun]]] = {}
    with Cluster(scheduler, progress) if scheduler else Threads() as workers:
        largest = max(math.prod(pixel_shape(run.patches)) for run in runs)
        check_space(saved, largest * min(workers.slots, len(waiting)) - bytes_within(saved))
        while waiting or tasks:
            while waiting and len(active) < workers.slots:
                group = waiting.pop()
                active.add(group)
                tasks[workers.submit(prepare_patches, group.runs, saved)] = group, group.runs
            for future in workers.next_finished(tasks):
                group, concerned = tasks.pop(future)
                outcome = future.exception() or future.result()
                if isinstance(outcome, OSError | DiskError):
                    raise outcome
                if isinstance(outcome, Patches):
                    group.patches = outcome
                    for run in group.runs:
                        tasks[workers.submit(train_and_measure, run, outcome, saved)] = group, [run]
                    continue
                for run in concerned:
                    group.outcomes.append(outcome)
                    yield run, outcome
                if group.ended:
                    active.remove(group)
                    group.release_patches()
