"""Gabor fits of many groups of fields at once, and which of them can be trusted."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from capture.support import map_ahead

from .cells import Waves, without_mean
from .fit_errors import BEND_SIGNS_AFTER_HALF_TURN, uncertainty, unknown
from .gabor import COSINES, OWN, SHARED, SINES, P, bounds, evaluate, parameter_count, pointed
from .gabor_solver import solve

MIN_R_SQUARED = 0.5
MIN_CONTRAST = 1e-6  # a field that varies by less than this share of its norm is blank
BATCH_VALUES = 2**19  # in one batch's Jacobian


@dataclass(frozen=True, eq=False)
class GaborFits:
    """A fit for each group of fields.

    For a cell with more than two subunits, `r_squared` and `fitted` take in the Gabors of all its pairs.
    The rest describes the strongest pair's.
    """

    parameters: np.ndarray  # (fit, parameter), at the places `P`
    covariance: np.ndarray  # (fit, parameter, parameter)
    r_squared: np.ndarray  # the share of the variance that is explained; NaN for a blank field
    fitted: np.ndarray  # shaped like the fields
    bends: np.ndarray  # (fit, bend): how the fields depart from the Gabor, as `fit_errors.py` defines
    own_r_squared: np.ndarray  # of the fields that `parameters` describe

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        """The fits of all parts, one after another."""
        by_attribute = zip(*(vars(part).values() for part in parts))
        return cls(*map(np.concatenate, by_attribute))

    def __getitem__(self, chosen: np.ndarray | slice) -> Self:
        return type(self)(*(values[chosen] for values in vars(self).values()))

    def pointing(self, toward_rad: np.ndarray | float) -> Self:
        """The same fits, with their wave vectors within a right angle of a direction."""
        parameters, signs = pointed(self.parameters, toward_rad)
        covariance = self.covariance * signs[:, None] * signs[..., None]
        is_reversed = signs[:, SINES.start, None] < 0
        bends = self.bends * np.where(is_reversed, BEND_SIGNS_AFTER_HALF_TURN, 1)
        return replace(self, parameters=parameters, covariance=covariance, bends=bends)

    def standard_error(self, slopes: np.ndarray) -> np.ndarray:
        """Of a quantity with these slopes (fit, parameter) by the parameters: the delta method."""
        variance = np.einsum("np,npq,nq->n", slopes, self.covariance, slopes)
        return np.sqrt(np.maximum(variance, 0))

    @property
    def good(self) -> np.ndarray:
        """The fit explains most of the field, and no bound holds it in place."""
        low, high = bounds(self.fitted.shape[2:])
        shared = self.parameters[:, SHARED]
        inside = (shared > low) & (shared < high)
        return (np.minimum(self.r_squared, self.own_r_squared) >= MIN_R_SQUARED) & inside.all(1)

    @property
    def amplitudes(self) -> np.ndarray:
        """(fit, field), complex: the angle is the phase."""
        return self.parameters[:, COSINES] + 1j * self.parameters[:, SINES]

    @property
    def angle_rad(self) -> np.ndarray:
        """Of the wave vector: 0 is rightward, and pi/2 downward."""
        return self.parameters[:, P.ANGLE]

    @property
    def waves(self) -> Waves:
        frequency_cpp = np.exp(self.parameters[:, P.LOG_FREQUENCY])
        return Waves(frequency_cpp * np.cos(self.angle_rad), frequency_cpp * np.sin(self.angle_rad))


def group_norm(fields: np.ndarray) -> np.ndarray:
    return np.sqrt((fields**2).sum((1, 2, 3)))


def fit_batch(fields: np.ndarray, start: np.ndarray | None = None, with_errors: bool = True) -> GaborFits:
    """Fit as many groups (group, field, y, x) as memory holds at once, from parameters `start` if given."""
    norm = group_norm(without_mean(fields))
    blank = norm <= MIN_CONTRAST * group_norm(fields)
    norm[blank] = 1
    scale = norm[:, None, None, None]
    fields = fields / scale
    if start is not None:
        start = np.hstack([start[:, SHARED], start[:, OWN] / norm[:, None]])

    parameters, _ = pointed(solve(fields, start), toward_rad=0)
    model, jacobian = evaluate(parameters, fields.shape[2:])
    model = model.reshape(fields.shape)
    residual = fields - model
    r_squared = np.where(blank, np.nan, 1 - (residual**2).sum((1, 2, 3)))
    covariance, bends = uncertainty(parameters, jacobian, residual) if with_errors else unknown(parameters)
    return GaborFits(parameters, covariance, r_squared, model * scale, bends, own_r_squared=r_squared)


def fit_gabors(fields: np.ndarray, with_errors: bool = True) -> GaborFits:
    """Fit groups of fields (group, field, y, x). Amplitudes are in units of each group's norm.

    Their errors take as long again, and are blank unless they are asked for.
    """
    values_a_group = fields[0].size * parameter_count(fields.shape[1])
    size = max(1, BATCH_VALUES // values_a_group)
    batches = (fields[start : start + size].astype(float) for start in range(0, len(fields), size))
    return GaborFits.joined(map_ahead(partial(fit_batch, with_errors=with_errors), batches))
