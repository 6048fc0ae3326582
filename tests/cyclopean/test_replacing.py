"""A command replaces only its own results, and never an input or a recording."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from clips import film, source_of, write_images, write_pair

import analysis
import capture
import cyclopean
import stability
from capture.support.workspace import staged_folder
from cyclopean.cli import run

STORED = Path(__file__).parents[1] / "stored"
SMALL = "--samples 300 --cells 2 --max-steps 5"
WORLD = "--width 96 --height 64 --frames 3"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    "line",
    [
        "inspect frames -o frames/left/0003.png",
        "inspect frames -o frames/right/data/sheet.png",
        "inspect frames -o frames/right/sheet.png",
        "inspect --left frames/left --right frames/right -o link/sheet.png",
        "learn frames -o frames",
        "learn packed -o packed",
        "features packed -o packed/../packed",
        "calibrate packed --board 9x6 -o packed/rig.yaml",
        "disparity cells.npz scene/im0.png scene/im1.png -o scene/im1.png",
        "disparity cells.npz scene/im0.png scene/im1.png -o scene/disp0.png",
        "disparity cells.npz packed/0000.png packed/0001.png --scenes scene -o scene/im0.png",
        "gallery cells.png -o cells.png",
    ],
)
def test_no_output_is_an_input_or_spoils_one(line, capsys):
    left, right = film()[:, :6]
    write_images(Path("frames/left"), left, "{:04d}.png")
    write_images(Path("frames/right/data"), right, "{:04d}.png")
    write_images(Path("packed"), np.concatenate([left, right], 2), "{:04d}.png")
    for name in ("im0", "im1", "disp0"):
        write_images(Path("scene"), left[:1], f"{name}.png")
    Path("link").symlink_to("frames/left")
    for name in ("cells.npz", "cells.png"):
        shutil.copy(STORED / "cells-v1.npz", name)
    before = everything()
    assert run([*line.split(), "--force"]) == 1
    assert "Choose another output" in capsys.readouterr().err and everything() == before


def test_a_sheet_may_lie_beside_the_eyes_folders():
    for name, eye in zip(("left", "right"), film()[:, :6]):
        write_images(Path(name), eye)
    assert run(["inspect", ".", "-o", "sheet.png"]) == 0 and len(capture.open_footage(".")) == 6


def test_footage_is_not_written_over_itself():
    capture.write_footage(source_of(film()[:, :3]), "clip.mkv")
    with pytest.raises(capture.InputError, match="one of the inputs"):
        capture.write_footage(capture.open_footage("clip.mkv").swapped(), "clip.mkv", force=True)


@pytest.mark.parametrize("force", [False, True])
def test_a_file_that_the_command_does_not_write_is_left_alone(force):
    np.savez("fields.npz", filters=np.load(STORED / "cells-v1.npz")["filters"])
    Path("mine").mkdir()
    Path("mine/training.svg").write_text("mine")
    analysis.analyze("fields.npz", "mine", force=force)
    assert Path("mine/training.svg").read_text() == "mine" and Path("mine/report.html").exists()


def test_synth_sets_a_recording_aside_and_replaces_only_its_own(capsys):
    capture.write_footage(source_of(film()[:, :3]), "clip.mkv")
    take = Path("clip.mkv").read_bytes()
    for _ in range(2):
        assert run(f"synth -o clip.mkv {WORLD} --force".split()) == 0
    assert sorted(os.listdir()) == ["clip.earlier-1.mkv", "clip.mkv"]
    assert Path("clip.earlier-1.mkv").read_bytes() == take and "clip.earlier-1.mkv" in capsys.readouterr().err


def test_what_a_killed_run_left_is_cleared_by_the_next_one_in_that_folder():
    script = (
        "import capture, os; die = lambda *_: os._exit(9);"
        "capture.write_footage(capture.World().footage(), 'a.mkv', progress=die)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9 and os.listdir()
    assert run(f"synth -o b.mkv {WORLD}".split()) == 0
    assert os.listdir() == ["b.mkv"]


@pytest.mark.parametrize("move", range(1, 8))
def test_a_move_that_fails_brings_all_the_old_files_back(move, monkeypatch):
    def write(text):
        with staged_folder("out", "abc", force=True) as scratch:
            for name in "abc":
                (scratch / name).write_text(text)

    def replace(source, target):
        moves.append(target)
        if len(moves) == move:
            raise PermissionError("as when a spreadsheet holds the file open")
        return real_replace(source, target)

    write("old")
    before, moves, real_replace = everything(), [], Path.replace
    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(PermissionError):
        write("new")
    assert everything() == before


def test_seeds_from_numpy_work_and_others_are_refused_at_once():
    seed, patches = np.int64(1), capture.PatchSettings(samples=300)
    world = capture.World(capture.WorldSettings(width_px=320, height_px=240, frames=8, speed=2), seed)
    cyclopean.learn(world.footage(), "run", patches, stability.TrainSettings(cells=2, max_steps=5), seed=seed)
    assert stability.Population.load("run/cells.npz").provenance["seed"] == 1
    with pytest.raises(capture.InputError, match="whole number"):
        cyclopean.learn(world.footage(), "other", seed=1.5)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such names")
def test_names_that_are_not_utf8_work():
    name = os.fsdecode(b"caf\xe9")
    Path(name).mkdir()
    left, right = (
        path.rename(path.with_stem(name + path.stem)) for path in write_pair(Path(name), film()[:, :11])
    )
    footage = f"--left {left} --right {right}"
    command = [sys.executable, "-m", "cyclopean", *f"learn {footage} -o {name}/run {SMALL}".split()]
    strict = os.environ | {"PYTHONIOENCODING": "utf-8:strict"}
    assert subprocess.run(command, env=strict, capture_output=True).returncode == 0
    assert "caf\\xe9left.mp4" in Path(name, "run/cells.csv").read_text()
    analysis.save_figure(
        analysis.plot_inspection(capture.inspect(capture.open_footage(left, right))), "sheet.svg"
    )
