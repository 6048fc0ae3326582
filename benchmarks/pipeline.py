"""`learn`, and `extract` plus `train`, as whole processes, beside a plain script in the same run."""

import argparse
from pathlib import Path
from statistics import median_high
from tempfile import TemporaryDirectory

from processes import Cost, cyclopean, python

REPEATS = 3


def two_stages(footage: list[str], folder: str, *training: str) -> Cost:
    extract = cyclopean("extract", *footage, "-o", f"{folder}/patches", "--force")
    train = cyclopean("train", f"{folder}/patches", "-o", f"{folder}/cells.npz", "--force", *training)
    return Cost(extract.seconds + train.seconds, max(extract.peak_gb, train.peak_gb))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("left")
parser.add_argument("right")
parser.add_argument(
    "--baseline", nargs="+", default=[Path(__file__).with_name("plain.py")], help="scripts to beat"
)
given = parser.parse_args()

with TemporaryDirectory() as folder:
    footage = ["--left", given.left, "--right", given.right]
    learn = ["learn", *footage, "-o", f"{folder}/run", "--force"]
    jobs = {
        "learn": lambda: cyclopean(*learn),
        "learn, float32": lambda: cyclopean(*learn, "--precision", "float32"),
        "learn, cortex": lambda: cyclopean(*learn, "--recipe", "cortex"),
        "learn, two layers": lambda: cyclopean(*learn, "--layers", "2"),
        "extract and train": lambda: two_stages(footage, folder),
        "the same, float32": lambda: two_stages(footage, folder, "--precision", "float32"),
    }
    ours = {name: median_high(job() for _ in range(REPEATS)) for name, job in jobs.items()}
    for script in given.baseline:
        plain = python(script, given.left, given.right, f"{folder}/plain.npz")
        print(f"{Path(script).name:<20}{plain}")
        for name, cost in ours.items():
            print(f"  {name:<18}{cost}   {plain.seconds / cost.seconds:.1f}x as fast")
