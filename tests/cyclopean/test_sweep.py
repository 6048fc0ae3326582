import csv
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest
from clips import film, resaved, source_of, write_pair
from distributed import Client, LocalCluster
from scipy import stats

from analysis import measure
from capture import InputError, PatchSettings, extract
from capture.patches.extraction import Extraction
from cyclopean import sweep
from cyclopean.sweeping.plan import read_plan
from cyclopean.sweeping.tables import read_sweep

PLAN = """\
seeds = [0, 1]
recordings = ["a", { name = "=b", left = "b/left.mp4", right = "b/right.mp4", end_s = 0.35 }, "absent"]
[settings]
samples = 500
max_steps = 20
[grid]
cells = [4, 6]
"""


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    for name, seed in (("a", 1), ("b", 2)):
        (folder / name).mkdir()
        write_pair(folder / name, film(seed=seed)[:, :11])
    (folder / "sweep.toml").write_text(PLAN)
    return folder / "sweep.toml"


@pytest.fixture(scope="module")
def local(plan):
    return sweep(plan, plan.parent / "local")


def test_one_table_with_failures_reported(plan, local):
    assert [row["status"] for row in local] == ["ok"] * 8 + ["failed"] * 4
    assert "absent does not exist" in local[-1]["error"]
    folder = plan.parent / "local"
    rows = list(csv.DictReader((folder / "sweep.csv").read_text().splitlines()))
    assert [(row["recording"], row["cells"], row["seed"]) for row in rows[3:6]] == [
        ("a", "6", "1"),
        ("'=b", "4", "0"),
        ("'=b", "4", "1"),
    ]
    assert (rows[0]["findings"], rows[0]["sign_verified"]) == ("", "true")
    assert rows[0]["verdict"] == "poor" and 0 < float(rows[0]["simulated_share"]) < 1
    assert {path.name for path in folder.iterdir()} == {
        "sweep.csv",
        "cells.csv",
        "differences.csv",
        "sweep.svg",
        *(f"run-0{n}.npz" for n in range(8)),
    }


def pooled_tables(folder):
    return [(folder / name).read_bytes() for name in ("cells.csv", "differences.csv")]


def test_the_pooled_table_has_each_runs_cells_after_its_labels(plan, local):
    cells = read_sweep(plan.parent / "local").cells
    assert cells.groupby("run").size().tolist() == [4, 4, 6, 6] * 2
    expected = measure(plan.parent / "local/run-07.npz", seed=1).to_frame()
    assert list(cells) == ["run", "recording", "seed", "cells", *expected]
    last = cells.query("recording == '=b' and cells == 6 and seed == 1").reset_index(drop=True)
    measured = expected.dropna(axis=1, how="all")
    pd.testing.assert_frame_equal(last[list(measured)], measured, check_dtype=False, rtol=1e-4, atol=1e-5)


def test_the_differences_follow_from_the_other_tables(plan, local):
    tables = read_sweep(plan.parent / "local")
    assert set(tables.differences["recording"]) == {"a", "=b"}
    found = tables.differences.query("recording == 'a'").set_index("measure")
    cells = tables.cells.query("recording == 'a'")
    runs = tables.runs.query("recording == 'a'").set_index(["cells", "seed"])
    by_run = [cells["cells"], cells["seed"]]
    for name, values in {
        "mean_ddi": cells["ddi"].groupby(by_run).mean(),
        "mean_ocular_dominance": cells["ocular_dominance"].groupby(by_run).mean(),
        "mean_abs_ocular_dominance": cells["ocular_dominance"].abs().groupby(by_run).mean(),
        "held_out_stability": runs["held_out_stability"],
        "median_r_squared": runs["median_r_squared"],
    }.items():
        expected = [
            (values[6] - values[4]).mean(),
            *stats.ttest_rel(values[6], values[4]).confidence_interval(),
        ]
        assert found.loc[name, ["difference", "low", "high"]].tolist() == pytest.approx(expected, abs=1e-4)
        if name in runs:
            assert runs[name].tolist() == pytest.approx(values.tolist(), abs=1e-5)


def test_an_interrupted_sweep_resumes_and_shares_patch_sets(plan, local, tmp_path, monkeypatch):
    def interrupt(stage, done, total):
        if done == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sweep(plan, tmp_path / "out", progress=interrupt)
    written, write = [], Extraction.write_stage
    monkeypatch.setattr(Extraction, "write_stage", lambda *a: written.append(1) or write(*a))
    assert sweep(plan, tmp_path / "out") == local
    assert len(written) <= 2
    assert pooled_tables(tmp_path / "out") == pooled_tables(plan.parent / "local")


@pytest.fixture(scope="module")
def cluster():
    with (
        LocalCluster(
            n_workers=0,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as scheduler,
        ExitStack() as stack,
    ):
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--no-nanny", "--no-dashboard", "--nthreads", "1", "--host", "127.0.0.1"]
        workers = [
            stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL)) for _ in range(2)
        ]
        for worker in workers:
            stack.callback(worker.kill)
        with Client(scheduler, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield scheduler.scheduler_address, workers


def test_extraction_on_a_cluster_gives_the_local_patches(plan, cluster, tmp_path):
    footage, settings = [plan.parent / "a", plan.parent / "b"], PatchSettings(samples=999)
    here, there = (
        extract(footage, settings),
        extract(footage, settings, output=tmp_path, scheduler=cluster[0]),
    )
    assert np.array_equal(here.pixels, there.pixels) and here.records.tobytes() == there.records.tobytes()
    assert here.provenance == there.provenance


def test_a_shortfall_is_made_up_on_a_cluster_as_it_is_here(cluster, tmp_path):
    footage = [source_of(film(seed=2)[:, :12, 100:142, :120]), source_of(film()[:, :12])]
    settings = PatchSettings(samples=3000, eye_movements="none")
    there = extract(footage, settings, output=tmp_path, scheduler=cluster[0])
    assert "shortfall" in dict(there.recordings[0].findings)
    assert np.array_equal(extract(footage, settings).pixels, there.pixels)


def test_a_cluster_gives_the_local_results_though_a_worker_is_killed(plan, local, cluster, tmp_path):
    address, workers = cluster

    def kill_one(stage, done, total):
        if done == 2:
            time.sleep(0.1)
            workers[0].kill()

    assert sweep(plan, tmp_path, scheduler=address, progress=kill_one) == local
    assert workers[0].poll() is not None
    assert pooled_tables(tmp_path) == pooled_tables(plan.parent / "local")
    with np.load(tmp_path / "run-07.npz") as there, np.load(plan.parent / "local/run-07.npz") as here:
        assert np.array_equal(there["filters"], here["filters"])


@pytest.mark.parametrize("form", resaved(""))
def test_plans_as_editors_save_them(plan, form):
    (other := plan.with_name(f"{form}.toml")).write_bytes(resaved(PLAN)[form])
    assert read_plan(other) == read_plan(plan)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("cells", "cels", "'cels'. Did you mean 'cells'"),
        ("seeds", "seed", "Did you mean 'seeds'"),
        ("end_s", "end", "Did you mean 'end_s'"),
        ("[4, 6]", '[4, "six"]', "cells must be a whole number"),
        ("[4, 6]", "[]", "0 runs"),
        ("max_steps = 20", 'mirror = "no"', "true or false"),
        ("= 500", "500", "line 4"),
    ],
)
def test_mistakes_in_a_plan_are_named(tmp_path, old, new, cause):
    (tmp_path / "sweep.toml").write_text(PLAN.replace(old, new))
    with pytest.raises(InputError, match=cause):
        sweep(tmp_path / "sweep.toml", tmp_path / "out")
