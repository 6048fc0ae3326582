"""A verdict on footage, from a sample of its frames."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..footage.source import SAMPLED_PAIRS, StereoSource
from ..support.cores import libraries_on_one_thread
from ..support.messages import Finding, Progress, check_progress, silent
from ..support.paths import AnyPath
from ..support.seeds import random_generator
from ..support.settings import checked_settings
from ..survey.findings import FLAT
from ..survey.sign import overruled
from ..survey.survey import Survey, take_survey
from ..vision.sizes import spread
from .arguments import only_recording
from .array_files import EYES, RECORD, TIMES, Batch, drifts_of
from .prospects import check_capacity, check_detail, check_motion, check_orientations
from .sampling import Sampler
from .settings import PatchSettings

SITES_A_MOMENT = 1000
SAMPLES_JUDGED = 2000
OVERRULED = (overruled(swap_eyes=True), overruled(swap_eyes=False))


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
    simulated_share
        The share of the samples whose motion would be an eye movement.
    drawbacks
        Findings for which it would give too few samples, or poor cells, though it is not refused.
    """

    survey: Survey
    pass_share: float
    aligned_pair: tuple[np.ndarray, np.ndarray]
    aligned_number: int
    simulated_share: float
    drawbacks: tuple[Finding, ...]

    def __repr__(self) -> str:
        return f"Inspection({self.summary()})"

    @property
    def findings(self) -> tuple[Finding, ...]:
        """All that is wrong with the recording, corrected or not."""
        return (*self.survey.findings, *self.drawbacks)

    @property
    def causes(self) -> list[str]:
        """The codes of the findings that stand between this recording and good cells."""
        if self.survey.refusals:
            return [finding.code for finding in self.survey.refusals]
        return [finding.code for finding in self.findings if finding in (FLAT, *OVERRULED, *self.drawbacks)]

    def summary(self) -> dict[str, Any]:
        """The recording's facts and its timing, as JSON holds them.

        It is `usable` if it gives samples at all, and `ready` if there are no `causes` of poor cells.
        """
        source = self.survey.source
        skews_s = source.skews_s
        duration_s = float(np.ptp(source.times_s)) + 1 / source.rate_hz
        return {
            **replace(self.survey.describe(), findings=self.findings).record(),
            "duration_s": round(duration_s, 3) if source.timed and not source.stills else None,
            "skew_s": {"mean": round(float(skews_s.mean()), 5), "max": round(float(skews_s.max()), 5)},
            "gaps": int(source.missing.sum()),
            "pass_share": round(self.pass_share, 3),
            "simulated_share": round(self.simulated_share, 3),
            "usable": self.pass_share > 0 and not self.survey.refusals,
            "ready": not self.causes,
            "causes": self.causes,
        }


def trial_samples(sampler: Sampler) -> Batch:
    """The samples among some sites, at a few moments spread over the recording."""
    size_px = sampler.settings.size_px
    batches = [(np.empty((0, TIMES, EYES, size_px, size_px), np.uint8), np.empty(0, RECORD))]
    for moment in sampler.moments(spread(sampler.starts, SAMPLED_PAIRS)):
        batches.append(sampler.try_sites(moment, SITES_A_MOMENT))
    pixels, records = zip(*batches)
    return np.concatenate(pixels), np.concatenate(records)


def find_drawbacks(
    sampler: Sampler, pixels: np.ndarray, aligned_pair: tuple[np.ndarray, np.ndarray]
) -> tuple[Finding, ...]:
    """What a trial shows. Of a recording that is refused, it would show only symptoms."""
    if sampler.survey.refusals:
        return ()
    if not len(pixels):
        return tuple(check_capacity(sampler))
    return (
        *check_capacity(sampler),
        *check_motion(sampler),
        *check_detail(aligned_pair),
        *check_orientations(spread(pixels, SAMPLES_JUDGED)),
    )


@libraries_on_one_thread()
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
    sampler = Sampler(survey, settings, rng)
    pixels, records = trial_samples(sampler)
    (middle,) = survey.source.read(spread(survey.starts(0), 1))
    aligned_pair = survey.stretch_of(middle.number).geometry.apply_to_both(middle.left, middle.right)
    return Inspection(
        survey=survey,
        pass_share=sampler.pass_share,
        aligned_pair=aligned_pair,
        aligned_number=middle.number,
        simulated_share=float(drifts_of(records).any(axis=1).sum() / max(len(records), 1)),
        drawbacks=find_drawbacks(sampler, pixels, aligned_pair),
    )
