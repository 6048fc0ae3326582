import os
import threading
import time

import cv2
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from capture.support import (
    concurrency,
    cores,
    cores_at_hand,
    libraries_on_one_thread,
    map_ahead,
    map_runs,
    silent,
)


@pytest.mark.parametrize(
    ("machine", "variables", "expected"),
    [
        (8, {}, 8),
        (64, {}, cores.MOST_CORES),
        (8, {"SLURM_CPUS_PER_TASK": "3", "SLURM_CPUS_ON_NODE": "6"}, 3),
        (8, {"SLURM_CPUS_ON_NODE": "6"}, 6),
        (2, {"OMP_NUM_THREADS": "6"}, 2),
        (8, {"OMP_NUM_THREADS": "0", "SLURM_CPUS_PER_TASK": "many"}, 8),
    ],
)
def test_the_tightest_limit_on_cores_counts(machine, variables, expected, monkeypatch):
    monkeypatch.setattr(cores, "cpu_count", lambda: machine)
    for name in cores.LIMITING_VARIABLES:
        monkeypatch.setenv(name, variables.get(name, ""))
    assert cores.usable_cores() == expected


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs an affinity mask")
def test_the_affinity_mask_counts(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert cores.usable_cores() == 1
    finally:
        os.sched_setaffinity(0, allowed)


def test_results_keep_their_order_and_nested_work_stays_on_its_thread(with_cores):
    with_cores(3)

    def outer(item):
        time.sleep(0.002 * (item % 3))
        inner = set(map_ahead(lambda _: threading.get_ident(), range(4)))
        return item, inner == {threading.get_ident()}, threading.get_ident()

    items, stayed, threads = zip(*map_ahead(outer, range(30)))
    assert items == tuple(range(30)) and all(stayed)
    assert len(set(threads)) == 3 and threading.get_ident() not in threads


def test_a_stream_works_only_a_little_ahead_and_leaves_nothing_running(with_cores):
    with_cores(2)
    begun, ended = [], []

    def work(item):
        begun.append(item)
        time.sleep(0.02)
        ended.append(item)

    items = iter(range(1000))
    stream = map_ahead(work, items)
    next(stream)
    stream.close()
    assert sorted(begun) == sorted(ended) and next(items) == 3 + concurrency.SPARE_ITEMS


def test_runs_that_fill_the_cores_each_keep_to_one(with_cores):
    with_cores(4)

    def cores_of_runs(most):
        return map_runs(lambda item, progress: (item, cores_at_hand()), "abcde", most, "Running", silent)

    assert cores_of_runs(4) == [(item, 1) for item in "abcde"]
    assert cores_of_runs(2) == [(item, 4) for item in "abcde"]


def test_a_failed_run_stops_the_others(with_cores):
    with_cores(2)
    steps, begun = [], threading.Event()

    def run(item, progress):
        if item == 0:
            begun.wait(5)
            raise OSError("full")
        for step in range(500):
            begun.set()
            progress("Working", step, None)
            steps.append(step)
            time.sleep(0.01)

    with pytest.raises(OSError, match="full"):
        map_runs(run, range(4), 2, "Running", silent)
    assert 0 < len(steps) < 500


def library_threads():
    return {
        pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"
    }, cv2.getNumThreads()


def test_the_last_of_overlapping_calls_restores_the_users_threads():
    first, second = libraries_on_one_thread(), libraries_on_one_thread()
    usual = cv2.getNumThreads()
    cv2.setNumThreads(3)
    with threadpool_limits(2, user_api="blas"):
        users_own = library_threads()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        during = library_threads()
        second.__exit__(None, None, None)
        after = library_threads()
    cv2.setNumThreads(usual)
    assert during == ({1}, 1) and after == users_own != during
