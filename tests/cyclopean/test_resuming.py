"""Interrupted work resumes to the same result."""

import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
import torch
from clips import film, source_of, write_pair

import cyclopean
from capture import InputError, PatchSettings, extract
from capture.resuming import resumable_folder
from cyclopean.cli import run
from stability import TrainSettings, train

SETTINGS = PatchSettings(samples=3000)


@pytest.fixture(autouse=True)
def save_at_every_step(monkeypatch):
    monkeypatch.setattr("capture.resuming.SAVE_EVERY_S", 0)


class Watcher(Counter):
    """Counts each stage's steps, and presses Ctrl-C at one of them."""

    def __call__(self, stage, done, total):
        self[stage] += 1
        if (stage, self[stage]) == getattr(self, "fatal", None):
            raise KeyboardInterrupt


def interrupted(work, stage, step):
    watcher = Watcher()
    watcher.fatal = stage, step
    with pytest.raises(KeyboardInterrupt):
        work(watcher)


def test_extraction_resumes_across_recordings_and_rounds(tmp_path):
    footage = [source_of(film()), source_of(film(seed=2)[:, np.r_[:20, [19] * 40]])]

    def work(progress):
        return extract(footage, SETTINGS, output=tmp_path / "patches", progress=progress)

    whole = extract(footage, SETTINGS, progress=(plain := Watcher()))
    interrupted(work, "Extracting", 30)
    interrupted(work, "Extracting", plain["Extracting"] - 33)
    assert not (tmp_path / "patches").exists()
    resumed = work(watcher := Watcher())
    assert watcher["Extracting"] == 3
    assert np.array_equal(resumed.pixels, whole.pixels) and resumed.provenance == whole.provenance
    assert [path.name for path in tmp_path.iterdir()] == ["patches"]


def test_another_job_never_inherits_unfinished_work(tmp_path):
    interrupted(
        lambda progress: extract(source_of(film()), SETTINGS, output=tmp_path, progress=progress),
        "Extracting",
        9,
    )
    other = source_of(film(seed=2))
    assert np.array_equal(extract(other, SETTINGS, output=tmp_path).pixels, extract(other, SETTINGS).pixels)


def test_learn_resumes_in_training_without_extracting_again(tmp_path):
    footage, training = source_of(film()), TrainSettings(cells=4, max_steps=60)

    def work(progress):
        return cyclopean.learn(footage, tmp_path / "run", SETTINGS, training, progress=progress)

    interrupted(work, "Training", 35)
    resumed = work(watcher := Watcher()).population
    assert (watcher["Extracting"], watcher["Training"]) == (0, 25)
    whole = train(extract(footage, SETTINGS), training)
    assert torch.equal(resumed.filters, whole.filters) and resumed.provenance == whole.provenance


def test_a_killed_process_resumes_without_force(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_pair(tmp_path, film())
    script = (
        "import os, capture, capture.resuming as r; r.SAVE_EVERY_S = 0;"
        "die = lambda stage, done, total: stage == 'Extracting' and done > 1000 and os._exit(9);"
        "capture.extract('.', capture.PatchSettings(samples=3000), output='patches', progress=die)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    resumed = extract(".", SETTINGS, output="patches", progress=(watcher := Watcher()))
    assert watcher["Extracting"] < 45
    assert run(["extract", ".", "-o", "whole", "--samples", "3000"]) == 0
    assert np.array_equal(resumed.pixels, np.load("whole/pixels.npy"))


def test_two_runs_cannot_share_an_output(tmp_path):
    with resumable_folder(tmp_path, ["a"], False), pytest.raises(InputError, match="Another run"):
        resumable_folder(tmp_path, ["a"], False).__enter__()


def test_too_little_disk_is_found_before_the_work(tmp_path):
    with pytest.raises(InputError, match="GB is free"):
        extract(
            source_of(film()),
            PatchSettings(samples=10**7, size_px=128),
            output=tmp_path,
            progress=(watcher := Watcher()),
        )
    assert not watcher and not list(tmp_path.iterdir())
