"""Random-dot stereograms: whether a unit is tuned to disparity, to which, and how it takes inverted dots."""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from capture import InputError

from ..fields.columns import Columns, blank_unless, ratio
from ..stimuli.settings import StimulusSettings
from .curve_centres import centre_columns
from .curve_shapes import shape_columns
from .dot_responses import DotResponses, Moments, dot_responses
from .subjects import Subject

DISPARITY_REACH = 0.4  # of the patch's width
FEWEST_STEPS = 3  # either way, since a Gabor function has six parameters
MAX_CHANCE = 0.01
# Random binocular fields are somewhat tuned too. A unit counts as tuned if it passes them by either measure.
MIN_DDI, MIN_DEPTH = 0.35, 0.65
MIN_ROOT_RANGE = 0.25  # over the baseline's root. The shape of a shallower curve is mostly noise.
LEAST_VARIATION = 1e-6  # of a unit's response; less is rounding


class Stereograms(NamedTuple):
    """Mean responses (unit, disparity) to random dots."""

    disparities_px: np.ndarray
    correlated: np.ndarray
    anticorrelated: np.ndarray
    uncorrelated: np.ndarray  # (unit,)
    standard_errors: np.ndarray  # (2, unit, disparity): of the correlated and the anticorrelated means
    rates: np.ndarray  # to correlated dots: what the measures are taken from
    exponents: np.ndarray  # (unit,): the power of the response that is its rate
    columns: Columns


def tested_disparities_px(width_px: int, settings: StimulusSettings) -> np.ndarray:
    """The multiples of the step that lie within the range."""
    step_px = settings.disparity_step_px
    reach_px = settings.disparity_range_px or max(round(DISPARITY_REACH * width_px), FEWEST_STEPS * step_px)
    steps = reach_px // step_px
    if steps < FEWEST_STEPS:
        raise InputError(
            f"A tuning curve needs a disparity range of at least {FEWEST_STEPS} steps: "
            f"{FEWEST_STEPS * step_px} px, not {reach_px}."
        )
    return step_px * np.arange(-steps, steps + 1)


def ddi(root: Moments) -> np.ndarray:
    """The discrimination index of Prince et al. (2002): (max - min) / (max - min + 2 RMS error).

    It is taken on the square root of the response.
    """
    depth = np.ptp(root.mean, axis=1)
    rms_error = np.sqrt(root.variance.mean(1))
    return ratio(depth, depth + 2 * rms_error)


def tuning_depth(modulation: np.ndarray, baselines: np.ndarray) -> np.ndarray:
    """The farthest that the rate moves from its baseline, over that baseline. An ideal energy cell has 1."""
    return ratio(abs(modulation).max(1), baselines)


def varies(responses: Moments) -> np.ndarray:
    """Whether each unit's response depends on the dots at all."""
    overall = Moments(*(each.mean(1) for each in responses))
    return overall.variance > LEAST_VARIATION**2 * overall.mean_square


def has_a_shape(rates: np.ndarray, baselines: np.ndarray, discrimination: np.ndarray) -> np.ndarray:
    """Whether each curve is deep enough, or clear enough of the noise, for its shape to be measured."""
    root_range = np.ptp(np.sqrt(abs(rates)), axis=1)
    return (root_range >= MIN_ROOT_RANGE * np.sqrt(abs(baselines))) | (discrimination >= MIN_DDI)


def chance_of_tuning(root: Moments, trials: int) -> np.ndarray:
    """The p-value of an analysis of variance over disparity, by which recorded neurons are chosen too."""
    disparities = root.mean.shape[1]
    between = root.mean.var(1, ddof=1)
    within = np.maximum(root.variance.mean(1) / (trials - 1), np.finfo(float).eps * between)
    return fdtrc(disparities - 1, disparities * (trials - 1), ratio(between, within))


def modulations(found: DotResponses, exponents: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
    """How far correlated and anticorrelated dots move the rate (unit, disparity) from its baseline."""
    baseline = found.uncorrelated.of_power(exponents)
    correlated = found.correlated.of_power(exponents) - baseline
    anticorrelated = found.anticorrelated.of_power(exponents) - baseline
    return correlated, anticorrelated


def rate_exponents(found: DotResponses) -> np.ndarray:
    """2 for each unit whose response is an amplitude, as the root of an energy is, and otherwise 1.

    An energy is linear in the correlation, so inverting one eye mirrors its curve. A unit is squared if
    that brings it nearer to this. So a root is undone, and an expansive output is left as it is.
    """

    def lack_of_mirroring(exponent: int) -> np.ndarray:
        correlated, anticorrelated = modulations(found, exponent)
        return ratio(((correlated + anticorrelated) ** 2).sum(1), ((correlated - anticorrelated) ** 2).sum(1))

    return np.where((lack_of_mirroring(2) < lack_of_mirroring(1)) & ~found.is_signed, 2, 1)


def anticorrelated_ratio(anticorrelated: np.ndarray, correlated: np.ndarray) -> np.ndarray:
    """The RMS modulation by anticorrelated dots over that by correlated dots; negative if it is inverted."""
    size = ratio(np.linalg.norm(anticorrelated, axis=1), np.linalg.norm(correlated, axis=1))
    return np.copysign(size, np.vecdot(anticorrelated, correlated))


def random_dots(subject: Subject, settings: StimulusSettings, rng: np.random.Generator) -> Stereograms:
    """Each unit's tuning to horizontal disparity, and its measures."""
    disparities_px = tested_disparities_px(subject.shape[1], settings)
    found = dot_responses(subject, disparities_px, settings, rng)
    exponents = rate_exponents(found)
    correlated, anticorrelated = modulations(found, exponents)
    baselines = found.uncorrelated.of_power(exponents).mean(1)
    rates = baselines[:, None] + correlated

    strength = {"ddi": ddi(found.root), "tuning_depth": tuning_depth(correlated, baselines)}
    is_significant = varies(found.correlated) & (chance_of_tuning(found.root, settings.trials) < MAX_CHANCE)
    is_tuned = is_significant & ((strength["ddi"] >= MIN_DDI) | (strength["tuning_depth"] >= MIN_DEPTH))
    tuning = {
        **centre_columns(disparities_px, correlated),
        "anticorrelated_ratio": anticorrelated_ratio(anticorrelated, correlated),
    }
    columns = {
        **blank_unless(varies(found.correlated), strength | {"rate_exponent": exponents}),
        **blank_unless(is_tuned, tuning),
        **blank_unless(
            is_significant & has_a_shape(rates, baselines, strength["ddi"]),
            shape_columns(disparities_px, rates),
        ),
    }
    variances = np.array([found.correlated.variance, found.anticorrelated.variance])
    return Stereograms(
        disparities_px=disparities_px,
        correlated=found.correlated.mean,
        anticorrelated=found.anticorrelated.mean,
        uncorrelated=found.uncorrelated.mean.mean(1),
        standard_errors=np.sqrt(variances / (settings.trials - 1)),
        rates=rates,
        exponents=exponents,
        columns=columns,
    )
