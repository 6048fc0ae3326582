"""Which samples are trained on, and which are held out to score the result."""

import math

import numpy as np

from capture import PatchSet
from capture.vision import spread

TIME_BLOCKS = 20
HELD_OUT_BLOCKS = (5, 14)
LEAST_TRAINING_SHARE = 0.6
FEWEST_HELD_OUT = 2
FEWEST_PHOTOGRAPHS = 3  # of which one can be spared


def split_recording(frames: np.ndarray, lag: int) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the training and the held-out samples of one recording, from each one's first frame."""
    training = np.ones(len(frames), bool)
    held_out = np.zeros(len(frames), bool)
    edges = np.quantile(frames, np.linspace(0, 1, TIME_BLOCKS + 1))
    for block in HELD_OUT_BLOCKS:
        inside = (frames >= edges[block]) & (frames < edges[block + 1])
        if inside.any():
            shares_a_frame = (frames >= frames[inside].min() - lag) & (frames <= frames[inside].max() + lag)
            held_out |= inside
            training &= ~shares_a_frame
    return training, held_out


def split_photographs(photographs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the training and the held-out samples of some stills, from each one's photograph."""
    numbers = np.unique(photographs)
    share = len(HELD_OUT_BLOCKS) / TIME_BLOCKS
    count = math.ceil(share * len(numbers)) if len(numbers) >= FEWEST_PHOTOGRAPHS else 0
    held_out = np.isin(photographs, spread(numbers, count))
    return ~held_out, held_out


def split_by_time(patches: PatchSet) -> tuple[np.ndarray, np.ndarray]:
    """Masks (sample,) of the training and the held-out samples, which share no frame.

    Neighbouring frames are near copies, so whole blocks of time are held out, or whole photographs.
    Footage that is too short to spare any is all trained on.
    """
    training = np.ones(len(patches), bool)
    held_out = np.zeros(len(patches), bool)
    for index, recording in enumerate(patches.recordings):
        own = patches.records["recording"] == index
        frames = patches.records["frame"][own]
        if recording.stills:
            training[own], held_out[own] = split_photographs(frames)
        elif own.any():
            training[own], held_out[own] = split_recording(frames, recording.lag)
    if training.mean() < LEAST_TRAINING_SHARE or held_out.sum() < FEWEST_HELD_OUT:
        return np.ones_like(training), np.zeros_like(held_out)
    return training, held_out
