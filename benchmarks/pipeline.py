"""`extract` plus `train`, as whole processes, beside a plain script in the same run."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import cyclopean, python

REPEATS = 3

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("left")
parser.add_argument("right")
parser.add_argument(
    "--baseline", nargs="+", default=[Path(__file__).with_name("plain.py")], help="scripts to beat"
)
given = parser.parse_args()

with TemporaryDirectory() as folder:
    runs = [
        (
            cyclopean(
                "extract",
                "--left",
                given.left,
                "--right",
                given.right,
                "-o",
                f"{folder}/{seed}",
                "--seed",
                seed,
            ),
            cyclopean("train", f"{folder}/{seed}", "-o", f"{folder}/{seed}.npz", "--seed", seed),
        )
        for seed in range(REPEATS)
    ]
    extract, train = sorted(runs, key=lambda run: run[0].seconds + run[1].seconds)[REPEATS // 2]
    print(f"{'extract':<20}{extract}\n{'train':<20}{train}")
    for script in given.baseline:
        plain = python(script, given.left, given.right, f"{folder}/plain.npz")
        print(
            f"{Path(script).name:<20}{plain}   {plain.seconds / (extract.seconds + train.seconds):.1f}x ours"
        )
