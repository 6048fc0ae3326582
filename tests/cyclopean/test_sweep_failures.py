"""A sweep keeps its work and its earlier results, whatever happens to its footage, disk or cluster."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from clips import film, write_pair
from distributed import LocalCluster

import stability
from capture import InputError
from capture.support import Checkpoint
from cyclopean import sweep
from cyclopean.cli import run
from cyclopean.sweeping.tables import read_sweep

PLAN = "recordings = {}\nseeds = {}\n[settings]\nsamples = 300\ncells = 2\nmax_steps = 10\n"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def plan(recordings=("a", "b"), seeds=(0, 1)):
    Path("sweep.toml").write_text(PLAN.format(list(recordings), list(seeds)))
    return "sweep.toml"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        Path(name).mkdir()
        write_pair(Path(name), film()[:, :5])


@pytest.fixture
def trained(monkeypatch):
    """The seed of each training that has begun."""
    seeds, train = [], stability.train
    monkeypatch.setattr(stability, "train", lambda *a, **k: seeds.append(k["seed"]) or train(*a, **k))
    return seeds


def files(folder="out"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def interrupt_when_all_have_run(stage, done, total):
    if (stage, done) == ("Sweeping", total):
        raise KeyboardInterrupt


def local_cluster(workers):
    options = {
        "host": "127.0.0.1",
        "protocol": "tcp://",
        "dashboard_address": "127.0.0.1:0",
        "processes": False,
    }
    return LocalCluster(
        n_workers=workers, threads_per_worker=2, scheduler_kwargs={"dashboard": False}, **options
    )


@contextmanager
def moved(name):
    Path(name).rename("elsewhere")
    yield
    Path("elsewhere").rename(name)


def test_failed_attempts_to_resume_keep_the_work(monkeypatch, trained):
    with pytest.raises(KeyboardInterrupt):
        sweep(plan(), "out", progress=interrupt_when_all_have_run)
    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"(?s)No Dask scheduler.*is kept"):
        patch.setattr("capture.support.cluster.CONNECT_S", 0.2)
        sweep(plan(), "out", scheduler="tcp://127.0.0.1:1")
    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"(?s)GB is free.*is kept"):
        usage = shutil.disk_usage(".")._replace(free=0)
        patch.setattr(shutil, "disk_usage", lambda _: usage)
        sweep(plan(seeds=[2]), "out")
    with moved("b"), pytest.raises(InputError, match=r"(?s)b does not exist.*is kept"):
        sweep(plan(), "out")
    assert [row["status"] for row in sweep(plan(seeds=[1, 0]), "out")] == ["ok"] * 4
    assert len(trained) == 4


def test_a_run_that_is_out_of_memory_stops_no_other_and_is_tried_again(monkeypatch, trained):
    def train(*arguments, **options):
        if options["seed"] == 0:
            raise MemoryError
        return real_train(*arguments, **options)

    real_train = stability.train
    with monkeypatch.context() as patch, pytest.raises(MemoryError, match=r"(?s)run-0.*is kept"):
        patch.setattr(stability, "train", train)
        sweep(plan(), "out")
    assert not Path("out").exists()
    sweep(plan(), "out")
    assert trained == [1, 1, 0, 0]


def test_force_replaces_nothing_when_footage_has_moved_and_leaves_no_stale_run():
    sweep(plan(), "out")
    Path("out/run-77.npz").write_text("the user's own")
    before = files()
    for recordings in (["a", "b"], ["b"]):
        with moved("b"), pytest.raises(InputError, match=r"not replaced.*b does not exist"):
            sweep(plan(recordings), "out", force=True)
        assert files() == before
    sweep(plan(["a"], [0]), "out", force=True)
    assert sorted(os.listdir("out")) == [
        "cells.csv",
        "differences.csv",
        "run-0.npz",
        "run-77.npz",
        "sweep.csv",
        "sweep.svg",
    ]
    assert set(read_sweep("out").cells["run"]) == {"run-0"}
    rows = sweep(plan(["a", "absent"], [0]), "out", force=True)
    assert [row["status"] for row in rows] == ["ok", "failed"]


def test_a_run_that_is_planned_twice_gets_both_its_files(trained):
    sweep(plan(["a"], [3, 3]), "out")
    assert files()["run-0.npz"] == files()["run-1.npz"] and trained == [3]


def test_a_saved_run_that_lacks_the_table_of_its_cells_is_measured_again(monkeypatch):
    def save_no_table(checkpoint, state):
        save(checkpoint, {key: value for key, value in state.items() if key != "cell_table"})

    save = Checkpoint.save
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoint, "save", save_no_table)
        sweep(plan(["a"], [0]), "out", progress=interrupt_when_all_have_run)
    sweep(plan(["a"], [0]), "out")
    assert read_sweep("out").cells["cell"].tolist() == [0, 1]


def test_a_sweep_in_which_every_run_fails_has_empty_tables():
    Path("sweep.toml").write_text('recordings = ["absent"]\n[grid]\ncells = [2, 3]')
    assert run(["sweep", "sweep.toml", "-o", "out"]) == 1
    tables = read_sweep("out")
    assert len(tables.runs) == 2 and tables.cells.empty and tables.differences.empty


def test_a_rerun_waits_for_what_the_cluster_is_still_doing(monkeypatch, trained):
    def slow_train(*arguments, **options):
        begun.set()
        time.sleep(2)
        return train(*arguments, **options)

    def interrupt_once_begun(futures):
        if begun.is_set():
            raise KeyboardInterrupt
        return finished_soon(futures)

    from capture.support.cluster import finished_soon

    begun, train = threading.Event(), stability.train
    monkeypatch.setattr(stability, "train", slow_train)
    with local_cluster(1) as cluster:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr("capture.support.cluster.finished_soon", interrupt_once_begun)
            sweep(plan(["a"], [0]), "out", scheduler=cluster.scheduler_address)
        (row,) = sweep(plan(["a"], [0]), "out", scheduler=cluster.scheduler_address)
    assert row["status"] == "ok" and trained == [0]


@posix_only
def test_a_cluster_with_no_workers_is_named_and_a_killed_scheduler_keeps_the_work(trained):
    with pytest.raises(KeyboardInterrupt):
        sweep(plan(), "out", progress=interrupt_when_all_have_run)
    script = (
        "from distributed import LocalCluster; import time;"
        "c = LocalCluster(n_workers=0, host='127.0.0.1', dashboard_address='127.0.0.1:0');"
        "print(c.scheduler_address, flush=True); time.sleep(120)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as scheduler:
        address = scheduler.stdout.readline().strip()
        command = [sys.executable, "-m", "cyclopean", "sweep", plan(), "-o", "out", "--scheduler", address]
        try:
            for ending, status in (("SIGTERM", 130), ("scheduler", 1)):
                with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
                    assert process.stderr.readline() == f"Waiting for a worker to join {address}...\n"
                    (process.terminate if ending == "SIGTERM" else scheduler.kill)()
                    err = process.communicate(timeout=30)[1]
                assert process.returncode == status and "is kept" in err and len(err.splitlines()) == 2, err
        finally:
            scheduler.kill()
    assert "was lost" in err
    assert run(["sweep", plan(), "-o", "out"]) == 0 and len(trained) == 4


@posix_only
def test_sigterm_ends_a_sweep_whose_threads_cannot_hear_it():
    script = (
        "import sys, time, cyclopean.cli as cli, cyclopean.sweeping.tasks as tasks;"
        "cli.stopping.GRACE_S = 0.5;"
        "tasks.plan_extraction = lambda *_: print(flush=True) or time.sleep(300);"
        f"sys.argv[1:] = ['sweep', '{plan()}', '-o', 'out']; cli.main()"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        try:
            assert process.wait(30) == 130
        finally:
            process.kill()
