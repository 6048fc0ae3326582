"""The whole job shares a machine: no result depends on the cores, and the user's settings are kept."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from clips import film, source_of

import cyclopean
from capture import PatchSettings
from stability import TrainSettings, train

PATCHES = PatchSettings(samples=5000)


def test_the_files_do_not_depend_on_the_cores_and_torch_keeps_its_threads(tmp_path, with_cores):
    usual, results = torch.get_num_threads(), []
    try:
        for count in (1, 2, 5):
            with_cores(count)
            torch.set_num_threads(count)
            folder = tmp_path / str(count)
            run = cyclopean.learn(source_of(film()), folder, PATCHES, TrainSettings(cells=12, max_steps=40))
            assert torch.get_num_threads() == count
            tables = [(folder / name).read_bytes() for name in ("cells.csv", "curves.csv")]
            results.append((run.population.filters.numpy().tobytes(), *tables))
    finally:
        torch.set_num_threads(usual)
    assert len(set(results)) == 1


@pytest.mark.parametrize("options", [{"precision": "float32"}, {"objective": "isa"}, {"recipe": "cortex"}])
def test_nor_do_the_other_ways_to_train(options, patches, with_cores):
    filters = []
    for count in (1, 3):
        with_cores(count)
        filters.append(train(patches, TrainSettings(cells=6, max_steps=8, **options)).filters)
    assert np.array_equal(*filters)


def test_learn_begins_before_it_loads_torch_or_matplotlib():
    code = (
        "import sys, cyclopean; cyclopean.learn; print({'torch', 'matplotlib', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_torch_is_loaded_by_the_callers_thread(tmp_path):
    # SciPy fails if it finds torch half loaded by another thread, and the synthetic world uses SciPy.
    code = """
import sys, threading, capture, cyclopean, stability

def name_the_thread(event, details):
    if event == "import" and details[0] == "torch._C":
        print(threading.current_thread().name)

sys.addaudithook(name_the_thread)
world = capture.World(capture.WorldSettings(frames=30, width_px=320, height_px=240), 0).footage()
patches, training = capture.PatchSettings(samples=2000), stability.TrainSettings(cells=4, max_steps=2)
cyclopean.learn(world, sys.argv[1], patches, training)
"""
    threads = subprocess.check_output([sys.executable, "-c", code, tmp_path / "run"], text=True)
    assert set(threads.split()) == {"MainThread"}
