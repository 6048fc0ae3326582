"""Run the code blocks of the README and the manual, each page in order, as a reader would.

`python tests/snippets.py FOLDER [PAGE ...]` runs them at full size, with whichever cyclopean is installed.
"""

import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TUTORIAL = ROOT / "docs/tutorial.md"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)
NEEDS_HARDWARE = re.compile(r"cyclopean record|--left 0|SLURMCluster")


def commands_in(code):
    """The arguments of each line that calls cyclopean. Other lines install it, or run these tests."""
    lines = [shlex.split(line, comments=True) for line in code.splitlines()]
    return [line[1:] for line in lines if line[:1] == ["cyclopean"]]


def as_a_process(arguments):
    subprocess.run([Path(sys.executable).with_name("cyclopean"), *arguments], check=True)


def run_page(page, folder, run_command=as_a_process):
    """Returns the names that the page's Python leaves."""
    names = {}
    with chdir(folder):
        for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
            if language == "toml":
                Path("sweep.toml").write_text(code)
            elif language == "python" and not NEEDS_HARDWARE.search(code):
                exec(compile(code, page.name, "exec"), names)
            for arguments in commands_in(code) if language == "sh" else ():
                if not NEEDS_HARDWARE.search(shlex.join(["cyclopean", *arguments])):
                    run_command(arguments)
    return names


def lay_out_inputs(folder, frames):
    """Stand-ins for the files that the pages take a reader to have."""
    import clips
    import imageio.v3 as iio
    import rigs
    from skimage.data import stereo_motorcycle

    import analysis
    import capture
    import stability

    eyes = clips.film(frames=frames, tilt_deg=2)  # the rig that saw the boards
    left, right = clips.write_pair(folder, eyes)
    (folder / "photographs").mkdir()
    for name, image in zip(("left.png", "right.png"), stereo_motorcycle()):
        iio.imwrite(folder / name, image[::2, ::2])
        iio.imwrite(folder / "photographs" / name, image)
    for name in ("clip.mkv", "take1.mkv", "take2.mkv"):
        capture.write_footage(clips.source_of(eyes), folder / name)
    capture.write_footage(capture.StereoSource.from_arrays(*rigs.board_views(8)), folder / "boards.mkv")
    patches = capture.extract(capture.open_footage(left, right), capture.PatchSettings(samples=10_000))
    stability.train(patches, stability.TrainSettings(cells=30)).save(folder / "cells.npz")
    v1 = analysis.macaque_neurons("V1")
    rows = [
        {"unit": name, "disparity": disparity, "response": response}
        for name in v1.table["neuron"][:30]
        for disparity, response in zip(*v1.curve_of(name))
    ]
    analysis.write_table(rows, folder / "mine.csv")


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    pages = [Path(page).resolve() for page in sys.argv[2:]] or PAGES
    if pages != [TUTORIAL]:
        (folder / "inputs").mkdir(parents=True)
        lay_out_inputs(folder / "inputs", frames=100)
    for page in pages:
        print(f"== {page.name}", flush=True)
        if page == TUTORIAL:
            (folder / page.stem).mkdir(parents=True)
        else:
            shutil.copytree(folder / "inputs", folder / page.stem)
        run_page(page, folder / page.stem)
