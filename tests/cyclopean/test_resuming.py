"""Interrupted work resumes to the same result."""

import errno
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch
from clips import film, source_of, write_images, write_pair

import cyclopean
from capture import Calibration, InputError, PatchSettings, StereoSource, extract
from capture.calibration.model import Lens
from capture.support.workspace import staged_folder
from cyclopean.cli import run
from stability import TrainSettings, train

SETTINGS = PatchSettings(samples=3000)


@pytest.fixture(autouse=True)
def save_at_every_step(monkeypatch):
    monkeypatch.setattr("capture.support.checkpoints.SAVE_EVERY_S", 0)
    monkeypatch.setattr(os, "fsync", lambda _: None)


class Watcher(Counter):
    """Counts each stage's steps, and presses Ctrl-C at one of them."""

    def __call__(self, stage, done, total):
        self[stage] += 1
        if (stage, self[stage]) == getattr(self, "fatal", None):
            raise KeyboardInterrupt


def interrupted(work, stage, step):
    watcher = Watcher()
    watcher.fatal = stage, step
    with pytest.raises(KeyboardInterrupt) as raised:
        work(watcher)
    return raised.value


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


@pytest.mark.parametrize("steps_left", [2, 11, 16])
def test_extraction_resumes_while_a_shortfall_is_made_up(tmp_path, steps_left):
    footage = [source_of(film()[:, :12]), source_of(film(seed=2)[:, :12, 100:142, :120])]
    settings = PatchSettings(samples=3000, eye_movements="none")

    def work(progress):
        return extract(footage, settings, output=tmp_path / "patches", progress=progress)

    whole = extract(footage, settings, progress=(plain := Watcher()))
    interrupted(work, "Extracting", plain["Extracting"] - steps_left)
    resumed = work(watcher := Watcher())
    assert watcher["Extracting"] == steps_left and "shortfall" in dict(whole.recordings[1].findings)
    assert np.array_equal(resumed.pixels, whole.pixels) and resumed.provenance == whole.provenance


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
        "import os, capture, capture.support.checkpoints as c; c.SAVE_EVERY_S = 0;"
        "die = lambda stage, done, total: stage == 'Extracting' and done > 1000 and os._exit(9);"
        "capture.extract('.', capture.PatchSettings(samples=3000), output='patches', progress=die)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    resumed = extract(".", SETTINGS, output="patches", progress=(watcher := Watcher()))
    assert watcher["Extracting"] < 45
    assert run(["extract", ".", "-o", "whole", "--samples", "3000"]) == 0
    assert np.array_equal(resumed.pixels, np.load("whole/pixels.npy"))


@pytest.fixture(params=[None, errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def any_file_system(request, monkeypatch):
    def no_flock(*_):
        raise OSError(request.param, os.strerror(request.param))

    monkeypatch.setattr("capture.support.workspace.PATIENCE_S", 0.05)
    monkeypatch.setattr("capture.support.locking.LEASE_S", 0.5)
    if request.param:
        monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", no_flock)


def test_two_runs_cannot_share_an_output_with_or_without_flock(tmp_path, any_file_system):
    with staged_folder(tmp_path, ["a"], False) as scratch:
        (scratch / "a").write_text("first")
        with pytest.raises(InputError, match="Another run"):
            staged_folder(tmp_path, ["a"], False).__enter__()
    extract(source_of(film()[:, :4]), PatchSettings(samples=100), output=tmp_path)
    assert sorted(os.listdir(tmp_path)) == ["a", "manifest.json", "pixels.npy", "records.npy"]


def free_space(monkeypatch, free_bytes):
    usage = shutil.disk_usage(".")._replace(free=free_bytes)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)


def test_too_little_disk_is_found_before_the_work(tmp_path, monkeypatch):
    free_space(monkeypatch, 3000 * 6400 - 1)
    with pytest.raises(InputError, match="GB is free"):
        extract(source_of(film()), SETTINGS, output=tmp_path, progress=(watcher := Watcher()))
    assert not watcher and not list(tmp_path.iterdir())


def test_a_finished_extraction_outlives_ctrl_c_in_whitening(tmp_path, monkeypatch):
    monkeypatch.setattr("capture.support.checkpoints.SAVE_EVERY_S", 999)

    def work(progress):
        training = TrainSettings(cells=2, max_steps=5)
        return cyclopean.learn(source_of(film()), tmp_path / "run", SETTINGS, training, progress=progress)

    (note,) = interrupted(work, "Whitening", 1).__notes__
    assert Path(re.search("same command to resume it, or delete (.*) to discard", note)[1]).is_dir()
    interrupted(work, "Measuring", 1)
    work(watcher := Watcher())
    assert (watcher["Extracting"], watcher["Training"]) == (0, 0)
    assert os.listdir(tmp_path) == ["run"]


@pytest.mark.parametrize(
    "error", [MemoryError(), RuntimeError("DefaultCPUAllocator: can't allocate memory"), KeyboardInterrupt()]
)
def test_training_outlives_failures_and_mistyped_commands(tmp_path, monkeypatch, capsys, error):
    from stability.training.descent import Descent

    def step(descent):
        steps.append(len(descent.history))
        if len(steps) in fatal:
            raise error
        real_step(descent)

    steps, fatal, real_step = [], (21, 23), Descent.step
    monkeypatch.setattr(Descent, "step", step)
    monkeypatch.chdir(tmp_path)
    extract(source_of(film()[:, :4]), PatchSettings(samples=300), output="patches")
    line = "train patches -o cells.npz --cells 3 --max-steps 30"
    for mistaken in (line, line.replace("patches", "patchse"), f"{line} --seed 9"):
        assert run(mistaken.split())
        assert "The work so far is kept" in capsys.readouterr().err
    assert run(line.split()) == 0
    assert steps[23:] == list(range(20, 30))


def rewrite_right_eye(folder):
    """All but the frames that a fingerprint samples, keeping each file's size and time."""
    for number, image in enumerate(np.roll(film()[1], 3, 2)):
        path = folder / f"right/{number:06d}.bmp"
        if number % 15:
            stat = path.stat()
            write_images(path.parent, [image], "{:06d}.bmp", first=number)
            os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))


def rewrite_too_much_to_read(folder):
    write_images(folder / "right", np.roll(film()[1, 1:14], 3, 2), "{:06d}.bmp", first=1)


def add_times(folder):
    times_s = np.arange(60) / 25 + (np.arange(60) > 4)
    (folder / "times.txt").write_text("\n".join(map(str, times_s)))


def add_calibration(folder):
    lens = Lens(np.array([[277.0, 0, 159.5], [0, 277, 119.5], [0, 0, 1]]))
    Calibration((lens, lens), np.eye(3), np.array([-0.1, 0, 0]), (320, 240)).save(folder / "rig.yaml")


@pytest.mark.parametrize("change", [rewrite_right_eye, rewrite_too_much_to_read, add_times, add_calibration])
def test_changed_footage_is_noticed(tmp_path, monkeypatch, change):
    if change is rewrite_too_much_to_read:
        monkeypatch.setattr("capture.support.provenance.READ_WHOLE_BYTES", 10_000)
    footage = tmp_path / "frames"
    for name, eye in zip(("left", "right"), film()):
        write_images(footage / name, eye, "{:06d}.bmp")

    def work(progress):
        return extract(footage, PatchSettings(samples=500), output=tmp_path / "out", progress=progress)

    interrupted(work, "Extracting", 40)
    change(footage)
    resumed, fresh = work(watcher := Watcher()), extract(footage, PatchSettings(samples=500))
    assert any("differ" in stage for stage in watcher)
    assert np.array_equal(resumed.pixels, fresh.pixels) and resumed.provenance == fresh.provenance


def test_changed_arrays_and_patches_are_noticed(tmp_path):
    eyes = film().copy()
    before = StereoSource.from_arrays(*eyes).revision()
    eyes[1, 7, 100, 100] ^= 1
    assert StereoSource.from_arrays(*eyes).revision() != before

    patches, settings = (
        extract(source_of(eyes), PatchSettings(samples=300)),
        TrainSettings(cells=3, max_steps=9),
    )
    train(patches, settings, workspace=tmp_path)
    patches.pixels[:, :, 1] = patches.pixels[:, :, 1, ::-1].copy()
    assert torch.equal(train(patches, settings, workspace=tmp_path).filters, train(patches, settings).filters)


def test_saved_work_follows_a_project_that_is_moved(tmp_path):
    def work(project, progress):
        return extract(project / "clip", SETTINGS, output=project / "patches", progress=progress)

    (tmp_path / "a/clip").mkdir(parents=True)
    write_pair(tmp_path / "a/clip", film())
    interrupted(lambda progress: work(tmp_path / "a", progress), "Extracting", 40)
    work((tmp_path / "a").rename(tmp_path / "b"), watcher := Watcher())
    assert watcher["Extracting"] < 30


@pytest.mark.parametrize("name", ["pixels.npy", "checkpoint.npz"])
def test_work_that_a_power_cut_shortened_is_done_again(tmp_path, name):
    def work(progress):
        return extract(source_of(film()), SETTINGS, output=tmp_path, progress=progress)

    interrupted(work, "Extracting", 20)
    os.truncate(next(tmp_path.rglob(name)), 1000)
    assert np.array_equal(work(Watcher()).pixels, extract(source_of(film()), SETTINGS).pixels)
