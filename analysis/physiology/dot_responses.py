"""Show random-dot stereograms, and keep only sums over the trials."""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ..stimuli.images import dot_fields, window_starts
from ..stimuli.settings import StimulusSettings
from .subjects import LEFT, RIGHT, Subject

BATCH_PIXELS, FEWEST_IN_A_BATCH = 400_000, 8  # of one eye; and of trials


class Moments(NamedTuple):
    """Means over the trials, each (unit, disparity)."""

    mean: np.ndarray
    mean_square: np.ndarray

    @property
    def variance(self) -> np.ndarray:
        return np.maximum(self.mean_square - self.mean**2, 0)

    def of_power(self, exponents: np.ndarray | int) -> np.ndarray:
        """The mean of the response raised to each unit's exponent, which is 1 or 2."""
        return np.where(np.reshape(exponents, (-1, 1)) == 1, self.mean, self.mean_square)


class DotResponses(NamedTuple):
    """The responses to each kind of stereogram."""

    correlated: Moments
    anticorrelated: Moments  # the right eye's dots are inverted
    uncorrelated: Moments  # they are another trial's, as they are and inverted
    root: Moments  # of the square root of the response to correlated dots
    is_signed: np.ndarray  # (unit,): whether any response was negative


def batch_sizes(trials: int, shape: tuple[int, ...]) -> list[int]:
    """The trials in nearly equal batches. They depend on the patches alone, so all subjects see alike."""
    batches = math.ceil(trials / max(BATCH_PIXELS // math.prod(shape), FEWEST_IN_A_BATCH))
    return [(trials + batch) // batches for batch in range(batches)]


def seen_pairs(
    subject: Subject, dots: tuple[np.ndarray, np.ndarray], disparities_px: np.ndarray
) -> Iterator[list[np.ndarray]]:
    """For each disparity in rising order, what the eyes see of the dots through their two windows."""
    width = subject.shape[1]
    spare_px = dots[LEFT].shape[-1] - width
    seen, latest = [np.empty(0), np.empty(0)], [-1, -1]
    for disparity_px in disparities_px:
        for eye, start in zip((LEFT, RIGHT), window_starts(disparity_px, spare_px)):
            if start != latest[eye]:  # from one disparity to the next, often only one window moves
                seen[eye], latest[eye] = subject.see(dots[eye][..., start : start + width], eye), start
        yield seen


def sums_of(responses: np.ndarray) -> np.ndarray:
    """(2, unit): the sum of the responses (trial, unit), and of their squares."""
    return np.array([responses.sum(0), np.einsum("tu,tu->u", responses, responses)])


def show_batch(
    subject: Subject, disparities_px: np.ndarray, dots: tuple[np.ndarray, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """The sums (kind, 2, unit, disparity) over some trials, and which units gave a negative response.

    The uncorrelated stereograms pair the same windows as the others do, so that chance in what each eye
    alone contributes can be taken out of a tuning curve.
    """
    sums = np.zeros((4, 2, subject.units, len(disparities_px)))
    correlated, anticorrelated, uncorrelated, root = sums
    is_signed = np.zeros(subject.units, bool)
    for place, (left, right) in enumerate(seen_pairs(subject, dots, disparities_px)):
        responses = subject.respond(left, right)
        is_signed |= responses.min(0) < 0
        correlated[..., place] = sums_of(responses)
        root[..., place] = sums_of(np.copysign(np.sqrt(abs(responses)), responses))
        anticorrelated[..., place] = sums_of(subject.respond(left, -right))
        others = np.roll(right, 1, axis=0)
        uncorrelated[..., place] += sums_of(subject.respond(left, others)) / 2
        uncorrelated[..., place] += sums_of(subject.respond(left, -others)) / 2
    return sums, is_signed


def dot_responses(
    subject: Subject, disparities_px: np.ndarray, settings: StimulusSettings, rng: np.random.Generator
) -> DotResponses:
    """Show the trials at each disparity."""
    height, width = subject.shape
    field_shape = height, width + int(abs(disparities_px).max())
    sizes = batch_sizes(settings.trials, subject.shape)
    batches = (dot_fields(field_shape, trials, settings, rng) for trials in sizes)
    sums, is_signed = np.zeros(1), np.zeros(subject.units, bool)
    for batch_sums, batch_is_signed in subject.map(partial(show_batch, subject, disparities_px), batches):
        sums = sums + batch_sums
        is_signed |= batch_is_signed
    matched, inverted, unrelated, roots = (Moments(*each) for each in sums / settings.trials)
    return DotResponses(matched, inverted, unrelated, roots, is_signed)
