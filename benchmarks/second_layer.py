"""How much of a second layer's variance disparity explains, beside the first layer and two controls."""

import argparse

import numpy as np
import pandas as pd

import analysis
import capture
import stability
from analysis.layers.report import WELL_EXPLAINED

DOTS = analysis.StimulusSettings(noise_trials=1000)  # the units' fields are not needed

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("footage", nargs="+", help="recordings, each of which is learned from alone")
parser.add_argument("--scenes", nargs="+", default=(), help="Middlebury folders. Unset: the motorcycle.")
given = parser.parse_args()
scenes = analysis.load_scenes(given.scenes)


def explained(model: stability.Population | stability.SecondLayer) -> np.ndarray:
    return np.nan_to_num(analysis.scene_tuning(model, scenes=scenes).explained)


def scores(footage: str) -> dict[str, float]:
    cells = stability.train(capture.extract(footage))
    glances = capture.extract(footage, stability.unit_patches())
    units, time_shuffled, eyes_shuffled = (
        stability.train_units(cells, glances, stability.UnitSettings(shuffle=shuffle))
        for shuffle in ("none", "time", "eyes")
    )
    in_units = explained(units)
    ratios = analysis.measure(units, stimuli=DOTS).values("anticorrelated_ratio")
    return {
        "best cell": explained(cells).max(),
        "best unit": in_units.max(),
        "units over 40%": (in_units >= WELL_EXPLAINED).sum(),
        "time shuffled": explained(time_shuffled).max(),
        "eyes shuffled": explained(eyes_shuffled).max(),
        "anticorrelated": np.median(abs(ratios)),
    }


table = pd.DataFrame({footage: scores(footage) for footage in given.footage}).T
print(pd.concat([table, table.agg(["median", "min", "max"])]).round(2).to_string())
