"""Time every command and its Python call, on a small and a large input, with peak memory.

A command's time is the whole process; a call's time leaves out the imports. The small input is a
synthetic clip. The large one is FOOTAGE, a folder with left.mp4 and right.mp4, or else a longer clip.
"""

import argparse
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
from processes import Cost, cyclopean, python
from skimage import data

import capture

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
import clips
import mjpeg
import rigs

SIZES = {
    "small": {"frames": 30, "samples": 5000, "cells": 16, "seeds": 1, "runs": 1, "labels": 100, "seconds": 1},
    "large": {
        "frames": 200,
        "samples": 50_000,
        "cells": 100,
        "seeds": 3,
        "runs": 10,
        "labels": 6400,
        "seconds": 10,
    },
}
WORLD, PATCHES, CELLS = (
    "WorldSettings(frames={frames})",
    "PatchSettings(samples={samples})",
    "TrainSettings(cells={cells})",
)
# For each command: its arguments, and the call that does the same. Both write to `out`.
JOBS = {
    "synth": ("-o out.mkv --frames {frames}", f"write_footage(World({WORLD}).footage(), 'out.mkv')"),
    "record": (
        "--left {left} --right {right} --duration {seconds} -o out.mkv",
        "with LiveRig('{left}', '{right}', CameraSettings(duration_s={seconds})) as rig:"
        " record(rig, 'out.mkv')",
    ),
    "calibrate": ("boards --board 9x6 -o out.yaml", "calibrate(open_footage('boards'), (9, 6))"),
    "inspect": ("clip", "inspect('clip')"),
    "extract": ("clip -o out --samples {samples}", f"extract('clip', {PATCHES}, output='out')"),
    "train": ("patches -o out.npz --cells {cells}", f"train('patches', {CELLS}).save('out.npz')"),
    "gallery": ("cells.npz -o out.png", "save_figure(plot_gallery('cells.npz'), 'out.png')"),
    "analyze": ("cells.npz -o out", "analyze('cells.npz', 'out')"),
    "learn": ("clip -o out --samples {samples} --cells {cells}", f"learn('clip', 'out', {PATCHES}, {CELLS})"),
    "demo": (
        "-o out --frames {frames} --samples {samples} --cells {cells}",
        f"learn(World({WORLD}).footage(), 'out', {PATCHES}, {CELLS})",
    ),
    "features": ("clip -o out", "feature_stability('clip')"),
    "disparity": ("cells.npz l.png r.png -o out.png", "disparity_map('cells.npz', 'l.png', 'r.png')"),
    "curriculum": ("-o out --runs {runs}", "curriculum('out', CurriculumSettings(runs={runs}))"),
    "sweep": ("sweep.toml -o out", "sweep('sweep.toml', 'out')"),
    "replicate": (
        "clip -o out --seeds {seeds} --samples {samples} --cells {cells}",
        "replicate('clip', 'out', ReplicationSettings(seeds={seeds}, samples={samples}, cells={cells}))",
    ),
    "compare": (
        "clip -o out --seeds {seeds} --samples {samples} --cells {cells} --labels {labels}",
        "compare('clip', 'out',"
        " ContestSettings(seeds={seeds}, samples={samples}, cells={cells}, labels={labels}))",
    ),
}
TIMED_CALL = """
import pathlib, time
from analysis import *; from capture import *; from cyclopean import *; from stability import *
start = time.perf_counter()
{}
pathlib.Path("seconds").write_text(str(time.perf_counter() - start))
"""


def lay_out(size: dict[str, int], footage: Path | None) -> None:
    """Make every input in the current folder."""
    if footage:
        shutil.copytree(footage, "clip")
    else:
        Path("clip").mkdir()
        clips.write_pair(
            Path("clip"), clips.film(frames=size["frames"], width_px=640, height_px=480, seed=11)
        )
    for name, eye in zip(("left", "right"), rigs.board_views(6 + size["frames"] // 6)):
        clips.write_images(Path("boards", name), eye)
    for name, image in zip(("l.png", "r.png"), data.stereo_motorcycle()):
        cv2.imwrite(name, image)
    Path("sweep.toml").write_text(
        f"recordings = ['clip']\nseeds = {list(range(size['seeds']))}\n"
        f"[settings]\nsamples = {size['samples']}\ncells = {size['cells']}\n[grid]\ndecorrelation = [1, 3]\n"
    )
    capture.extract("clip", capture.PatchSettings(samples=size["samples"]), output="patches")
    cyclopean("train", "patches", "-o", "cells.npz", "--cells", size["cells"])


def clear() -> None:
    for path in Path().glob("out*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def time_job(name: str, size: dict[str, int]) -> tuple[Cost, Cost]:
    """What the command costs, and what its call does. The loopback cameras idle unless they are recorded."""
    with mjpeg.cameras(clips.film(colour=True, frames=10)) as (left, right, _):
        arguments, call = (text.format(left=left, right=right, **size) for text in JOBS[name])
        whole = cyclopean(name, *arguments.split())
        clear()
        peak_gb = python("-c", TIMED_CALL.format(call)).peak_gb
        clear()
    return whole, Cost(float(Path("seconds").read_text()), peak_gb)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", nargs="?", type=lambda path: Path(path).resolve())
    parser.add_argument("--only", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    given = parser.parse_args()
    print(f"{'--help':<18}{cyclopean('--help')}\n{'':<18}{'command':>16}{'Python call':>19}")
    for label in given.sizes:
        with TemporaryDirectory() as folder, chdir(folder):
            lay_out(SIZES[label], given.footage if label == "large" else None)
            for name in given.only:
                whole, call = time_job(name, SIZES[label])
                print(f"{name:<12}{label:<6}{whole}   {call}", flush=True)


main()
