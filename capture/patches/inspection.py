"""A verdict on footage, from a sample of its frames."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..footage.source import SAMPLED_PAIRS, StereoSource
from ..support.messages import Progress, check_progress, silent
from ..support.paths import AnyPath
from ..support.seeds import random_generator
from ..support.settings import checked_settings
from ..survey.survey import Survey, take_survey
from ..vision.sizes import spread
from .arguments import only_recording
from .sampling import Sampler
from .settings import PatchSettings

SITES_A_MOMENT = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Inspection:
    """What `inspect` found.

    Attributes
    ----------
    survey
        The recording's geometry and pace. Its `findings` say what is wrong with it.
    pass_share
        The share of sites, from 0 to 1, that would become samples.
    aligned_pair
        The middle pair as patches would be cut from it: two uint8 images (y, x), the left eye first.
    aligned_number
        That pair's number.
    """

    survey: Survey
    pass_share: float
    aligned_pair: tuple[np.ndarray, np.ndarray]
    aligned_number: int

    def __repr__(self) -> str:
        return f"Inspection({self.summary()})"

    def summary(self) -> dict[str, Any]:
        """The recording's facts and its timing, as JSON holds them, and whether it is `usable`."""
        source = self.survey.source
        skews_s = source.skews_s
        duration_s = float(np.ptp(source.times_s)) + 1 / source.rate_hz
        return {
            **self.survey.describe().record(),
            "duration_s": round(duration_s, 3) if source.timed else None,
            "skew_s": {"mean": round(float(skews_s.mean()), 5), "max": round(float(skews_s.max()), 5)},
            "gaps": int(source.missing.sum()),
            "pass_share": round(self.pass_share, 3),
            "usable": self.pass_share > 0 and not self.survey.refusals,
        }


def estimate_pass_share(survey: Survey, settings: PatchSettings, rng: np.random.Generator) -> float:
    """The share of sites that pass the selection rule, at a few moments spread over the recording."""
    sampler = Sampler(survey, settings, rng)
    for moment in sampler.moments(spread(sampler.starts, SAMPLED_PAIRS)):
        sampler.try_sites(moment, SITES_A_MOMENT)
    return sampler.pass_share


def inspect(
    source: StereoSource | AnyPath,
    settings: PatchSettings | None = None,
    *,
    seed: int = 0,
    progress: Progress = silent,
) -> Inspection:
    """Make the checks that `extract` makes, without refusing anything or cutting patches.

    Parameters
    ----------
    source
        One recording: a `StereoSource`, or a path that holds both eyes.
    settings
        The patches that it should suit.
    seed
        Decides which sites are tried.
    progress
        Called with a stage's name, the steps done and their total.

    Returns
    -------
    Inspection
        Its `summary()` gives the figures and the findings as a dictionary.
    """
    settings = checked_settings(settings, PatchSettings)
    check_progress(progress)
    rng = random_generator(seed)
    survey = take_survey(only_recording(source), settings, progress)
    pass_share = estimate_pass_share(survey, settings, rng)
    (middle,) = survey.source.read(spread(survey.starts(0), 1))
    aligned_pair = survey.stretch_of(middle.number).geometry.apply_to_both(middle.left, middle.right)
    return Inspection(survey, pass_share, aligned_pair, middle.number)
