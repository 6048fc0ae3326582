"""A better supervised model: kernel ridge regression on position-shift energies of the same Gabors."""

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.spatial.distance import cdist

from .energy import simple_responses
from .stimuli import MAX_DISPARITY_PX, RETINA_PX, Items

SHIFTS_PX = np.arange(MAX_DISPARITY_PX + 1)
NULL_WIDTH_PX = 5
KERNEL_WIDTHS = (0.5, 1, 4, 16)  # in mean squared distances between items
RIDGES = np.geomspace(1e-7, 1, 8)


def features(images: np.ndarray) -> np.ndarray:
    """The energy of the eyes' difference at each shift, which vanishes where the shift is the disparity."""
    left, right = (
        simple_responses(images - 0.5, np.arange(RETINA_PX)).astype(np.complex64).transpose(1, 2, 0, 3)
    )
    energy = np.array([abs(left - np.roll(right, shift, 0)) ** 2 for shift in SHIFTS_PX])
    share = (energy + 1e-6) / (energy + 1e-6).mean(0)
    overall = energy.mean(1) / (energy.mean((0, 1)) + 1e-9)
    # A chance null is one place wide; an object's lasts.
    lasting = uniform_filter1d(share, NULL_WIDTH_PX, axis=1, mode="wrap").clip(0)
    pools = [overall, share.mean(1), np.log(lasting.min(1) + 0.01)]
    return np.concatenate(pools).swapaxes(0, 1).reshape(len(images), -1).astype(float)


def fit_predict(training: Items, images: np.ndarray) -> np.ndarray:
    """The kernel's width and the ridge are those with the least leave-one-out error in training."""
    known, unknown = features(training.images), features(images)
    variance, mean_px = known.var(0) + 1e-9, training.disparity_px.mean()
    among, between = (cdist(each, known, "seuclidean", V=variance) ** 2 for each in (known, unknown))
    candidates = []
    for width in np.multiply(KERNEL_WIDTHS, among.mean()):
        strengths, axes = np.linalg.eigh(np.exp(-among / width))
        inverses = 1 / (strengths[:, None] + RIDGES)
        duals = axes @ (inverses * (axes.T @ (training.disparity_px - mean_px))[:, None])
        errors = np.mean((duals / (axes**2 @ inverses)) ** 2, 0)
        candidates.append((errors.min(), width, duals[:, errors.argmin()]))
    _, width, dual = min(candidates, key=lambda candidate: candidate[0])
    return np.exp(-between / width) @ dual + mean_px
