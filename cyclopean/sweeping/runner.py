"""Hand a sweep's tasks to threads or to a cluster, and gather one table."""

import shutil
import threading
from collections import defaultdict
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import torch

from analysis.saving import save_figure, write_table
from analysis.sweep_figure import plot_sweep
from capture import InputError
from capture.cluster import cluster_executor
from capture.concurrency import WORKERS
from capture.footage.layouts import existing
from capture.messages import Progress, silent
from capture.resuming import check_space, resumable_folder
from capture.storage import AnyPath

from .plan import PlannedRun, read_plan
from .tasks import patch_key, prepare_patches, train_and_measure

Row = dict[str, Any]


@contextmanager
def workers(scheduler: str | None) -> Iterator[tuple[Executor, int, Progress]]:
    """An executor, how many tasks it runs at once, and the progress callback to give them."""
    if scheduler:
        with cluster_executor(scheduler) as (executor, slots):
            yield executor, slots, silent
        return
    leaving, threads, pool = threading.Event(), torch.get_num_threads(), ThreadPoolExecutor(WORKERS)

    def stop_if_leaving(stage: str, done: int, total: int | None) -> None:
        if leaving.is_set():
            raise KeyboardInterrupt

    try:
        yield pool, WORKERS, stop_if_leaving
    finally:
        leaving.set()
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)


def failure(error: BaseException) -> Row:
    return {"status": "failed", "error": str(error) if isinstance(error, InputError) else repr(error)}


def run_all(
    runs: list[PlannedRun], folder: Path, scheduler: str | None
) -> Generator[tuple[str, Row], None, None]:
    """Yield each run's outcome. Only as many patch sets exist at a time as keep the workers busy."""
    groups = defaultdict(list)
    for run in runs:
        groups[patch_key(run)].append(run)
    waiting, left = list(groups)[::-1], dict[str, int]()
    pending: dict[Future[Row], tuple[str, PlannedRun | None]] = {}
    with workers(scheduler) as (executor, slots, watch):
        largest = max(4 * run.patches.samples * run.patches.size_px**2 for run in runs)
        check_space(folder, largest * min(slots, len(groups)))
        while waiting or pending:
            while waiting and len(left) < slots:
                key = waiting.pop()
                left[key] = len(groups[key])
                pending[executor.submit(prepare_patches, groups[key], folder, watch)] = key, None
            for future in wait(pending, return_when=FIRST_COMPLETED).done:
                (key, finished), error = pending.pop(future), future.exception()
                if finished is None and error is None:
                    for run in groups[key]:
                        pending[executor.submit(train_and_measure, run, future.result(), folder, watch)] = (
                            key,
                            run,
                        )
                    continue
                for run in [finished] if finished else groups[key]:
                    left[key] -= 1
                    yield run.name, failure(error) if error else {"status": "ok", **future.result()}
                if not left[key]:
                    del left[key]
                    shutil.rmtree(folder / key, ignore_errors=True)


def sweep(
    plan: AnyPath,
    output: AnyPath,
    *,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress = silent,
) -> list[Row]:
    """Make the runs that a TOML file names, and return a row for each.

    `output` gets `sweep.csv`, `sweep.svg` and each run's cells. A run that fails is marked so, and
    stops no other. An interrupted sweep resumes when it is repeated. `scheduler` is the address of a
    Dask cluster that sees the same files.
    """
    runs = read_plan(existing(plan))
    with resumable_folder(
        output, [*(f"{run.name}.npz" for run in runs), "sweep.svg", "sweep.csv"], force
    ) as scratch:
        outcomes = {}
        with closing(run_all(runs, scratch.absolute(), scheduler)) as finishing:
            for name, outcome in finishing:
                outcomes[name] = outcome
                progress("Sweeping", len(outcomes), len(runs))
        rows = [
            {
                "run": run.name,
                "recording": run.recording.name,
                "seed": run.seed,
                **run.varied,
                **outcomes[run.name],
            }
            for run in runs
        ]
        for row in rows:
            if row["status"] == "failed":
                (scratch / f"{row['run']}.npz").unlink(missing_ok=True)
        write_table(rows, scratch / "sweep.csv", force=True)
        save_figure(plot_sweep(rows, ["recording", *runs[0].varied]), scratch / "sweep.svg", force=True)
    return rows
