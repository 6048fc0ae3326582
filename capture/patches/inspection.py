"""A verdict on footage, from a sample of its frames."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..footage.source import StereoSource
from ..support.messages import Progress, silent
from ..support.paths import AnyPath
from ..support.seeds import random_generator
from ..survey.findings import REFUSALS
from ..survey.opening import as_sources
from ..survey.sampled_frames import PROBES
from ..survey.survey import Survey, take_survey
from ..vision.sizes import spread
from .sampling import Sampler
from .settings import PatchSettings

SITES_A_MOMENT = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Inspection:
    """A survey, with the share of patches that would pass and a pair to look at."""

    survey: Survey
    pass_share: float
    aligned_pair: tuple[np.ndarray, np.ndarray]

    def __repr__(self) -> str:
        return f"Inspection({self.summary()})"

    def summary(self) -> dict[str, Any]:
        source = self.survey.source
        skews_s = abs(np.diff(source.eye_times_s, axis=0))
        return {
            **self.survey.describe().record(),
            "duration_s": round(float(np.ptp(source.times_s)) + 1 / source.rate_hz, 3)
            if source.timed
            else None,
            "skew_s": {"mean": round(float(skews_s.mean()), 5), "max": round(float(skews_s.max()), 5)},
            "gaps": int(source.gaps.sum()),
            "pass_share": round(self.pass_share, 3),
            "usable": self.pass_share > 0
            and not any(finding.code in REFUSALS for finding in self.survey.findings),
        }


def inspect(
    source: StereoSource | AnyPath,
    settings: PatchSettings | None = None,
    *,
    seed: int = 0,
    progress: Progress = silent,
) -> Inspection:
    """Make the checks that `extract` makes, without refusing anything or cutting patches."""
    settings = settings or PatchSettings()
    (recording,) = as_sources(source)
    survey = take_survey(recording, settings, progress)
    sampler = Sampler(survey, settings, random_generator(seed))
    for moment in sampler.moments(spread(sampler.starts, PROBES)):
        sampler.try_sites(moment, SITES_A_MOMENT)
    (middle,) = survey.source.read([len(survey.source) // 2])
    left, right = survey.geometry.apply(middle.left, 0), survey.geometry.apply(middle.right, 1)
    return Inspection(survey, sampler.pass_share, (left, right))
