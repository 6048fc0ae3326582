"""What keeps accepted footage from giving good cells. Each check yields its finding, if there is one."""

from collections.abc import Iterator

import numpy as np

from ..support.messages import Finding
from ..survey.planning import is_sharp
from ..vision.orientation import alignment
from .drift import DriftPlan
from .sampling import Sampler
from .searching import MAX_TRIES_A_SAMPLE
from .shortfall import explain_shortfall

MOST_LACKING = 0.25  # of the samples: the share that eye movements would have to make up
MOST_ALIGNMENT = 0.45
FEWEST_TO_JUDGE = 200  # samples

SCANT_MOTION = Finding(
    "scant-motion", "The movie's own motion is slight, or mostly one way. Let eye movements make it up."
)
SOFT = Finding(
    "soft", "The pictures lack fine detail at this size. Use a smaller --scale, or a sharper copy."
)
ONE_ORIENTATION = Finding(
    "one-orientation", "Most of the scene's stripes lie one way, and so will the cells. Add other footage."
)


def capacity(sampler: Sampler) -> int:
    """About how many samples the recording can give, from the sites that have been tried."""
    if sampler.pass_share < 1 / MAX_TRIES_A_SAMPLE:
        return int(sampler.kept.sum())
    return int(sampler.pass_share * sampler.grounds.most_sites * sampler.laps * len(sampler.starts))


def check_capacity(sampler: Sampler) -> Iterator[Finding]:
    """Fewer samples than are asked for."""
    wanted, expected = sampler.settings.samples, capacity(sampler)
    if expected < wanted:
        count = f"On its own it would give about {expected:,} of the {wanted:,} samples."
        yield Finding("shortfall", f"{count} {explain_shortfall(sampler)}")


def check_motion(sampler: Sampler) -> Iterator[Finding]:
    """Motion that lacks speed or variety, with no eye movements to make it up."""
    survey, settings = sampler.survey, sampler.settings
    if not settings.drifts and DriftPlan.of(survey, settings).simulated_share > MOST_LACKING:
        yield SCANT_MOTION


def check_detail(aligned_pair: tuple[np.ndarray, np.ndarray]) -> Iterator[Finding]:
    """Blur that the chosen scale leaves."""
    if not is_sharp([aligned_pair]):
        yield SOFT


def check_orientations(pixels: np.ndarray) -> Iterator[Finding]:
    """Samples (sample, time, eye, y, x) whose stripes mostly lie one way."""
    if len(pixels) >= FEWEST_TO_JUDGE and alignment(pixels[:, 0, 0]) > MOST_ALIGNMENT:
        yield ONE_ORIENTATION
