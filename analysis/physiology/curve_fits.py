"""One Gabor fit for every disparity tuning curve, recorded or modelled.

    baseline + exp(-u^2 / (2 sd^2)) (cosine cos(2 pi f u) + sine sin(2 pi f u)),  with u = d - centre

Disparity d is counted in spans of the tested range, from -1/2 to 1/2, so its unit does not matter.
For any centre, SD and frequency the rest is linear least squares, so only those three are searched for.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from ..fields.columns import ratio

FARTHEST_CENTRE, WIDEST_SD, FEWEST_CYCLES = 0.5, 0.5, 0.2  # in spans, and in a span
NARROWEST_SD_STEPS, MOST_CYCLES_A_STEP = 0.7, 0.4  # finer detail would fall between the tested disparities
# On the squared amplitudes of a standardised curve. A slow wave could otherwise grow without end.
RIDGE = 3e-3
GRID_POINTS = (15, 8, 20)  # of the centre, the log SD and the frequency
NEIGHBOURS = np.array(list(product([0, -1, 1], repeat=3)))
REFINEMENTS, NARROWING = 12, 0.65
BATCH_CURVES = 128


class CurveFits(NamedTuple):
    """A fit for each curve."""

    parameters: np.ndarray  # (curve, 3): the centre, the log of the SD, and the frequency
    amplitudes: np.ndarray  # (curve, 2): the cosine and the sine, in SDs of the curve
    r_squared: np.ndarray  # NaN for a flat curve

    @property
    def cycles(self) -> np.ndarray:
        """The envelope's SD times the frequency."""
        _, log_sd, frequency = self.parameters.T
        return np.exp(log_sd) * frequency

    def about_baseline(self, places: np.ndarray) -> np.ndarray:
        """The fitted curves (curve, place) less their baselines."""
        return np.einsum("cw,cwp->cp", self.amplitudes, wavelets(self.parameters, places))


def in_spans(disparities: np.ndarray) -> np.ndarray:
    """Rising disparities, brought to run from -1/2 to 1/2."""
    return (disparities - disparities[0]) / np.ptp(disparities) - 0.5


def wavelets(parameters: np.ndarray, places: np.ndarray) -> np.ndarray:
    """(..., 2, place): the even and the odd Gabor function, for parameters (..., 3)."""
    centre, log_sd, frequency = np.moveaxis(parameters, -1, 0)[..., None]
    from_centre = places - centre
    envelope = np.exp(-0.5 * (from_centre / np.exp(log_sd)) ** 2)
    carrier_rad = (2 * np.pi * frequency * from_centre).astype(np.float32)  # whose trigonometry is quicker
    return np.stack([envelope * np.cos(carrier_rad), envelope * np.sin(carrier_rad)], axis=-2)


def bounds(places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and the highest parameters."""
    step = np.median(np.diff(places))
    lowest = [-FARTHEST_CENTRE, np.log(NARROWEST_SD_STEPS * step), FEWEST_CYCLES]
    highest = [FARTHEST_CENTRE, np.log(WIDEST_SD), MOST_CYCLES_A_STEP / step]
    return np.array(lowest), np.array(highest)


def least_squares(
    parameters: np.ndarray, places: np.ndarray, curves: np.ndarray, has_baseline: bool
) -> tuple[np.ndarray, np.ndarray]:
    """For candidates (curve or 1, candidate, 3): amplitudes (curve, candidate, 2), and what they explain."""
    terms = wavelets(parameters, places)
    if has_baseline:
        terms -= terms.mean(-1, keepdims=True)
    even, odd = np.moveaxis(terms, -2, 0)
    even_even, odd_odd = np.vecdot(even, even) + RIDGE, np.vecdot(odd, odd) + RIDGE
    even_odd = np.vecdot(even, odd)
    with_even, with_odd = ((term @ curves[..., None])[..., 0] for term in (even, odd))
    determinant = even_even * odd_odd - even_odd**2
    cosine = (odd_odd * with_even - even_odd * with_odd) / determinant
    sine = (even_even * with_odd - even_odd * with_even) / determinant
    return np.stack([cosine, sine], axis=-1), cosine * with_even + sine * with_odd


def search(places: np.ndarray, curves: np.ndarray, has_baseline: bool) -> CurveFits:
    """Take the best point of a grid, and then move to its best neighbour in ever smaller steps."""
    lowest, highest = bounds(places)
    grid = np.stack(np.meshgrid(*map(np.linspace, lowest, highest, GRID_POINTS)), axis=-1).reshape(1, -1, 3)
    _, explained = least_squares(grid, places, curves, has_baseline)
    parameters = grid[0, explained.argmax(1)]

    steps = (highest - lowest) / np.subtract(GRID_POINTS, 1)
    for _ in range(REFINEMENTS):
        steps *= NARROWING
        candidates = (parameters[:, None] + steps * NEIGHBOURS).clip(lowest, highest)
        amplitudes, explained = least_squares(candidates, places, curves, has_baseline)
        best = np.arange(len(curves)), explained.argmax(1)
        parameters = candidates[best]

    unpenalised = explained[best] + RIDGE * (amplitudes[best] ** 2).sum(1)
    return CurveFits(parameters, amplitudes[best], ratio(unpenalised, (curves**2).sum(1)))


def fit_curves(disparities: np.ndarray, curves: np.ndarray, has_baseline: bool = True) -> CurveFits:
    """Fit curves (curve, disparity) that were tested at the same rising disparities.

    Without `has_baseline`, their baseline is known to be 0.
    """
    if has_baseline:
        curves = curves - curves.mean(1, keepdims=True)
    sd = np.sqrt(np.mean(curves**2, axis=1, keepdims=True))
    standardised = np.nan_to_num(ratio(curves, sd))
    batches = np.split(standardised, np.arange(BATCH_CURVES, len(curves), BATCH_CURVES))
    parts = [search(in_spans(disparities), batch, has_baseline) for batch in batches]
    return CurveFits(*map(np.concatenate, zip(*parts)))
