"""Estimate a model's fields from its responses to noise, by spike-triggered covariance.

With white noise x and a unit's rate r, the excess covariance is C = mean[(r / mean r - 1) x x']. For an
energy cell it is proportional to the sum of f f' over the subunits' filters f, so its two leading
eigenvectors are the fields. C has a row for every pixel of both eyes, and so is never formed. Each round
of noise measures only C V for a few directions V. They start as the unit's best grating, and each round
improves them, as in subspace iteration.
"""

import math

import numpy as np
from scipy.ndimage import gaussian_filter

from capture.support import Progress

from ..fields.columns import Columns, ratio
from ..stimuli.images import grating_images, random_signs
from ..stimuli.settings import StimulusSettings
from .subjects import LEFT, RIGHT, Subject

ROUND_SHARES = (0.2, 0.2, 0.6)  # of the trials
FIELDS = 2
BATCH_PIXELS, FEWEST_IN_A_BATCH = 2**21, 50
SPECTRUM_SD_BINS = 1.0
NOISE_MARGIN = 1.3  # times the noise's power, which the spectrum must exceed; chance alone seldom does
LEAST_STANDARD_ERRORS = 5  # by which an eigenvalue must exceed 0 to give a field


def first_directions(shape: tuple[int, ...], best: Columns) -> np.ndarray:
    """(unit, 4, eye, y, x): the best grating at two phases, in each eye alone."""
    orientation_deg = np.nan_to_num(best["grating_orientation_deg"])[:, None]
    frequency_cpp = np.nan_to_num(best["grating_frequency_cpp"], nan=1 / max(shape))[:, None]
    gratings = grating_images(shape, orientation_deg, frequency_cpp, [0, np.pi / 2])
    in_each_eye = np.einsum("upyx,de->udpeyx", gratings, np.eye(2, dtype=np.float32))
    return in_each_eye.reshape(len(gratings), -1, 2, *shape)


def orthonormal(directions: np.ndarray) -> np.ndarray:
    """Directions (unit, direction, ...) that span the same space, and are orthonormal."""
    columns, _ = np.linalg.qr(directions.reshape(*directions.shape[:2], -1).mT)
    return columns.mT.reshape(directions.shape).astype(np.float32)


class Round:
    """The sums of one round of noise, from which C V follows for orthonormal directions V."""

    def __init__(self, directions: np.ndarray) -> None:
        self.directions = directions
        self.rows = directions.reshape(-1, directions[0, 0].size)
        self.sums = np.zeros(self.rows.shape)
        self.sum_of_squares = np.zeros(len(self.rows))
        self.trials = 0

    def add(self, noise: np.ndarray, rates: np.ndarray) -> None:
        """Take in noise (trial, eye, y, x) of unit variance, and the rates (trial, unit) that it evoked."""
        noise = noise.reshape(len(noise), -1)
        scores = np.nan_to_num(ratio(rates - rates.mean(0), rates.std(0))).astype(np.float32)
        weighted = (noise @ self.rows.T) * scores.repeat(self.directions.shape[1], axis=1)
        self.sums += weighted.T @ noise
        self.sum_of_squares += (weighted**2).sum(0)
        self.trials += len(noise)

    @property
    def products(self) -> np.ndarray:
        """C V, shaped like the directions, with each unit's C in a scale of its own."""
        return (self.sums / self.trials).reshape(self.directions.shape)

    @property
    def noise_variance(self) -> np.ndarray:
        """(unit, direction): the sampling variance of each pixel of the `products`."""
        return (self.sum_of_squares / self.trials**2).reshape(self.directions.shape[:2])


def denoised(products: np.ndarray, noise_variance: np.ndarray) -> np.ndarray:
    """A Wiener filter: keep each spatial frequency of the products as far as it stands above the noise."""
    spectra = np.fft.fft2(products, norm="ortho")
    variance = noise_variance[..., None, None, None]
    over_noise = np.nan_to_num(ratio(abs(spectra) ** 2, variance)).mean(axis=1, keepdims=True)
    smoothed = gaussian_filter(over_noise, SPECTRUM_SD_BINS, mode="wrap", axes=(-2, -1))
    gains = 1 - NOISE_MARGIN / np.maximum(smoothed, NOISE_MARGIN)
    return np.fft.ifft2(gains * spectra, norm="ortho").real


def leading_fields(last: Round) -> np.ndarray:
    """(unit, field, eye, y, x), by Nystrom's formula: C V U / sqrt(L), where V' C V = U L U'."""
    within = np.einsum("uaeyx,ubeyx->uab", last.directions, last.products)
    strengths, mixtures = np.linalg.eigh((within + within.mT) / 2)
    strengths, mixtures = strengths[:, : -FIELDS - 1 : -1], mixtures[..., : -FIELDS - 1 : -1]
    # The weighted projection on a field's own direction has about twice the spread of the others.
    standard_errors = 2 * np.sqrt(np.einsum("uaf,ua->uf", mixtures**2, last.noise_variance))
    strengths[strengths <= LEAST_STANDARD_ERRORS * standard_errors] = np.inf  # which gives a field of 0
    products = denoised(last.products, last.noise_variance)
    return np.einsum("uaf,uaeyx->ufeyx", mixtures / np.sqrt(strengths[:, None]), products)


def estimate_fields(
    subject: Subject,
    best: Columns,
    exponents: np.ndarray,
    settings: StimulusSettings,
    rng: np.random.Generator,
    progress: Progress,
) -> np.ndarray:
    """Each unit's two strongest excitatory fields (unit, field, eye, y, x). One that is not found is 0.

    `best` has the columns of the grating experiment, and `exponents` (unit,) make rates of the responses.
    """
    batch = max(BATCH_PIXELS // (2 * math.prod(subject.shape)), FEWEST_IN_A_BATCH)
    directions = first_directions(subject.shape, best)
    done = 0
    for share in ROUND_SHARES:
        trials = round(share * settings.noise_trials)
        batches = math.ceil(trials / batch)
        sums = Round(orthonormal(directions))
        for number in range(batches):
            noise = random_signs(((trials + number) // batches, 2, *subject.shape), rng)
            left, right = (subject.see(settings.contrast * noise[:, eye], eye) for eye in (LEFT, RIGHT))
            sums.add(noise, subject.respond(left, right) ** exponents)
            done += len(noise)
            progress("Estimating fields", done, settings.noise_trials)
        directions = denoised(sums.products, sums.noise_variance)
    return leading_fields(sums).astype(np.float32)
