"""Find a recording's geometry and pace, and decide how patches are to be cut from it."""

import json
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..footage.source import SAMPLED_PAIRS, StereoSource
from ..support.messages import Finding, InputError, Progress, silent
from ..vision.agreement import EyeAgreement
from ..vision.sizes import MAX_AREA_PX, halvings_to, spread
from .bumps import check_bumps, find_bumps
from .findings import REFUSALS, STILL, check_footage, true_causes
from .holding import fit_in_memory
from .photographs import align_photographs
from .planning import candidate_lags, choose_lag, choose_shrink, percentiles
from .recording import Recording
from .sampled_frames import SampledFrames, read_resized
from .settings import SurveySettings
from .stretches import Stretch

DISPARITY_PERCENTILES: list[float] = [2, 50, 98]
MOTION_PERCENTILES: list[float] = [10, 50, 90]
STRETCHES_FOR_VALID_SHARE = 4
NO_FLOWS = np.empty((0, 2))


@dataclass(frozen=True, eq=False)
class Survey:
    """What a recording is like, and what will be done to it. Lengths are in recorded pixels.

    Attributes
    ----------
    source
        The recording, in step and rectified, and held in memory if it is short.
    stretches
        Its runs of pairs that each share one alignment, in order. A steady movie is one stretch, and so
        is each photograph that can be used.
    lag
        The frames between a sample's two times; 0 where all the motion is simulated.
    flows_px
        (place, xy): how textured places move in one lag, or inf where they could not be followed.
    findings
        What is wrong with the recording.
    needs_motion
        Whether the settings ask for motion that is the recording's own.
    """

    source: StereoSource
    stretches: tuple[Stretch, ...]
    lag: int
    flows_px: np.ndarray
    findings: tuple[Finding, ...]
    needs_motion: bool = True

    def stretch_of(self, pair: int) -> Stretch:
        """The stretch that holds the pair with this number."""
        return self.stretches[bisect_right(self.stretches, pair, key=lambda each: each.pairs.start) - 1]

    def starts(self, lag: int) -> np.ndarray:
        """The numbers of the pairs from which `lag` more follow in the same stretch, with no gap."""
        within = [np.arange(each.pairs.start, each.pairs.stop - lag) for each in self.stretches]
        starts = np.concatenate(within)
        return np.intersect1d(starts, self.source.unbroken(lag)) if lag else starts

    @cached_property
    def row_errors_px(self) -> np.ndarray:
        """(2, match): the vertical mismatch of all the matched points, before and after alignment."""
        return np.hstack([stretch.row_errors_px for stretch in self.stretches])

    @cached_property
    def disparities_px(self) -> np.ndarray:
        """`x_left - x_right` of all the points that an alignment explains."""
        return np.concatenate([stretch.disparities_px for stretch in self.stretches])

    @property
    def speeds_px(self) -> np.ndarray:
        """How far the places that could be followed move in one lag."""
        speeds_px = np.linalg.norm(self.flows_px, axis=1)
        return speeds_px[np.isfinite(speeds_px)]

    @property
    def scale(self) -> float:
        """The resizing before patches are cut. Photographs of several sizes each have one: their median."""
        return float(np.quantile([each.geometry.scale for each in self.stretches], 0.5, method="lower"))

    @property
    def refusals(self) -> list[Finding]:
        """The findings for which the recording is refused, unless faults are allowed."""
        codes = set(REFUSALS) if self.needs_motion else set(REFUSALS) - {STILL.code}
        return [finding for finding in self.findings if finding.code in codes]

    @cached_property
    def valid_share(self) -> float:
        """The share of the view that both eyes fill, in a few of the stretches."""
        chosen = spread(np.array(self.stretches), STRETCHES_FOR_VALID_SHARE)
        copies = [replace(stretch.geometry) for stretch in chosen]  # whose maps are not kept
        return float(np.mean([geometry.valid.all(axis=0).mean() for geometry in copies]))

    def describe(self) -> Recording:
        """The facts that stay with all that is made from this recording."""
        source, calibration = self.source, self.source.calibration
        world = source.tracks[0].synthetic or source.tracks[1].synthetic
        width, height = source.tracks[0].stored_size
        deg_per_px = calibration.deg_per_px if calibration else None
        disparity_deg = None
        if deg_per_px:
            disparity_deg = percentiles(self.disparities_px * deg_per_px, DISPARITY_PERCENTILES, digits=3)
        before_px = after_px = None
        if self.row_errors_px.size:
            before_px, after_px = np.median(abs(self.row_errors_px), axis=1).round(2).tolist()
        return Recording(
            name=source.name,
            fingerprint=source.fingerprint,
            synthetic=source.synthetic,
            world=json.loads(world) if world else None,
            pairs=len(source),
            width=width,
            height=height,
            rate_hz=source.rate_hz if source.timed and not source.stills else None,
            stills=source.stills,
            sign_verified=source.sign_verified,
            reading=source.reading,
            layout=source.layout,
            calibration=calibration.name if calibration else None,
            start_s=round(float(source.times_s[0]), 6),
            first_frames=source.frames[0].tolist(),
            deg_per_px=deg_per_px,
            row_error_px=before_px,
            aligned_row_error_px=after_px,
            disparity_px=percentiles(self.disparities_px, DISPARITY_PERCENTILES),
            disparity_deg=disparity_deg,
            motion_px=percentiles(self.speeds_px, MOTION_PERCENTILES),
            valid_share=round(self.valid_share, 3),
            scale=self.scale,
            lag=self.lag,
            warnings=source.warnings,
            findings=self.findings,
        )


def agreement_in(source: StereoSource, pairs: range, scale: float) -> EyeAgreement:
    """Some pairs that stand for a stretch, at this scale."""
    numbers = spread(np.array(pairs), SAMPLED_PAIRS)
    return EyeAgreement(scale, list(read_resized(source, numbers, scale, silent).values()))


def survey_movie(source: StereoSource, settings: SurveySettings, progress: Progress) -> Survey:
    """A movie has one lag and one scale, and is aligned anew after each bump."""
    scale = settings.scale or halvings_to(MAX_AREA_PX, source.width, source.height)
    frames = SampledFrames.take(source, scale, candidate_lags(len(source), settings), progress)
    lag, speeds_px = choose_lag(frames, settings)
    bumps = find_bumps(source, frames, progress)
    runs = [range(start, stop) for start, stop in pairwise([0, *bumps, len(source)])]

    def eyes_in(run: range) -> EyeAgreement:
        return agreement_in(source, run, frames.scale) if bumps else frames

    usual_eyes = eyes_in(max(runs, key=len))
    if settings.scale is None:
        scale *= choose_shrink(usual_eyes, speeds_px, settings)
    flows_px = frames.flows_px(lag).reshape(-1, 2) if lag in frames.later else NO_FLOWS
    findings = [*check_footage(source, usual_eyes, frames, speeds_px), *check_bumps(source, bumps)]
    return Survey(
        source=source,
        stretches=tuple(
            Stretch.plan(run, eyes_in(run), (source.height, source.width), scale) for run in runs
        ),
        lag=lag,
        flows_px=flows_px[~np.isnan(flows_px[:, 0])] / frames.scale,
        findings=tuple(findings),
    )


def survey_stills(source: StereoSource, settings: SurveySettings, progress: Progress) -> Survey:
    """Photographs have no motion, and each is aligned on its own."""
    source, stretches, findings = align_photographs(source, settings, progress)
    if not settings.drifts:
        findings += (STILL,)
    return Survey(source, stretches, lag=0, flows_px=NO_FLOWS, findings=findings)


def take_survey(
    source: StereoSource, settings: SurveySettings, progress: Progress, hold: bool = True
) -> Survey:
    """Measure a recording from a sample of its frames, and plan its extraction.

    Parameters
    ----------
    source
        The recording. Steps that `open_footage` deferred are taken now.
    settings
        The patches that it must suit. An unset lag or scale is chosen from the footage.
    progress
        Called with a stage's name, the steps done and their total.
    hold
        Whether a short recording may be decoded into memory.

    Returns
    -------
    Survey
        Faults are listed in it, not raised: see `check_all`.
    """
    if hold and all(fit_in_memory([source])):
        source = source.held(progress)
    source = source.settled(progress)
    survey = (survey_stills if source.stills else survey_movie)(source, settings, progress)
    findings = true_causes([*survey.source.findings, *survey.findings])
    return replace(survey, findings=findings, needs_motion=not settings.drifts)


def check_all(surveys: Sequence[Survey], allow_faults: bool) -> None:
    """Refuse recordings that cells cannot learn from, with one `InputError` that names them all.

    Parameters
    ----------
    surveys
        Of the recordings.
    allow_faults
        Whether to accept them all the same, as a control.
    """
    lines = []
    for survey in surveys:
        if survey.refusals:
            faults = " ".join(f"{finding.message} [{finding.code}]" for finding in survey.refusals)
            lines.append(f"{survey.source.name}: {faults}")
    if lines and not allow_faults:
        raise InputError("\n".join([*lines, "For a control, add --allow-faults."]))
