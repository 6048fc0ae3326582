"""A better supervised model: kernel ridge regression on position-shift energies of the same Gabors."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.spatial.distance import cdist

from .energy import simple_responses
from .stimuli import GREY, MAX_DISPARITY_PX, RETINA_PX, Items

SHIFTS_PX = np.arange(MAX_DISPARITY_PX + 1)
NULL_WIDTH_PX = 5
KERNEL_WIDTHS = (0.5, 1, 4, 16)  # in mean squared distances between items
RIDGES = np.geomspace(1e-7, 1, 8)
ENERGY_FLOOR = 1e-6  # a blank stretch favours no shift
NULL_FLOOR = 0.01  # a deeper null says no more
TINY = 1e-9  # keeps a divisor from being 0


def difference_energy(images: np.ndarray) -> np.ndarray:
    """(shift, x, item, band): the energy of the eyes' difference, which vanishes at the true disparity."""
    responses = simple_responses(images - GREY, np.arange(RETINA_PX)).astype(np.complex64)
    left, right = responses.transpose(1, 2, 0, 3)
    return np.array([abs(left - np.roll(right, shift, 0)) ** 2 for shift in SHIFTS_PX])


def features(images: np.ndarray) -> np.ndarray:
    """(item, feature): those energies relative to their mean over shifts, pooled over space in three ways."""
    energy = difference_energy(images)
    overall = energy.mean(1) / (energy.mean((0, 1)) + TINY)
    floored = energy + ENERGY_FLOOR
    share = floored / floored.mean(0)
    # A chance null is one place wide; an object's lasts.
    lasting = uniform_filter1d(share, NULL_WIDTH_PX, axis=1, mode="wrap").clip(0)
    deepest_null = np.log(lasting.min(1) + NULL_FLOOR)
    pools = np.concatenate([overall, share.mean(1), deepest_null])
    return pools.swapaxes(0, 1).reshape(len(images), -1).astype(float)


class KernelFit(NamedTuple):
    """A regression with a Gaussian kernel, and its mean squared leave-one-out error."""

    error: float
    width: float
    item_weights: np.ndarray


def fit_kernel(squared_distances: np.ndarray, targets: np.ndarray, width: float) -> KernelFit:
    """The fit with the best of `RIDGES`. One eigendecomposition serves them all."""
    strengths, axes = np.linalg.eigh(np.exp(-squared_distances / width))
    inverses = 1 / (strengths[:, None] + RIDGES)
    item_weights = axes @ (inverses * (axes.T @ targets)[:, None])
    left_out_misses = item_weights / (axes**2 @ inverses)
    errors = np.mean(left_out_misses**2, 0)
    return KernelFit(errors.min(), width, item_weights[:, errors.argmin()])


def squared_distances(items: np.ndarray, known: np.ndarray) -> np.ndarray:
    """(item, known item), between features that are standardised by their spread among the known."""
    return cdist(items, known, "seuclidean", V=known.var(0) + TINY) ** 2


class Regression(NamedTuple):
    """The trained model: each training item's features and weight, the kernel's width, and the mean."""

    known: np.ndarray
    item_weights: np.ndarray
    width: float
    mean_px: float

    def predict(self, images: np.ndarray) -> np.ndarray:
        """The disparities of images (item, eye, x)."""
        to_known = squared_distances(features(images), self.known.astype(float))
        return np.exp(-to_known / self.width) @ self.item_weights + self.mean_px


def fit(training: Items) -> Regression:
    """The regression whose kernel has the least leave-one-out error."""
    known = features(training.images)
    among_known = squared_distances(known, known)
    mean_px = training.disparity_px.mean()
    widths = np.multiply(KERNEL_WIDTHS, among_known.mean())
    fits = [fit_kernel(among_known, training.disparity_px - mean_px, width) for width in widths]
    best = min(fits, key=lambda each: each.error)
    stored = known.astype(np.float32)  # loses nothing: the features were worked out in this type
    return Regression(stored, best.item_weights, best.width, mean_px)
