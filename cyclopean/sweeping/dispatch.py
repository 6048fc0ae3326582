"""Hand a sweep's tasks to threads or to a cluster."""

import math
import shutil
from collections import defaultdict
from collections.abc import Generator
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from capture import InputError
from capture.patches import pixel_shape
from capture.support import Cluster, DiskError, Progress, Threads, bytes_within, check_space

from .plan import PlannedRun
from .tasks import Finished, Patches, VanishedFootageError, patch_key, prepare_patches, train_and_measure

Outcome = Finished | BaseException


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
    with Cluster(scheduler, progress) if scheduler else Threads(len(runs)) as workers:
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
