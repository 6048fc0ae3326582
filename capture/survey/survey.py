"""Find a recording's geometry and pace, and decide how patches are to be cut from it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..footage.source import StereoSource
from ..support.messages import Finding, InputError, Progress
from ..vision.geometry import Geometry, lit_area
from ..vision.row_alignment import RowModel
from ..vision.sizes import MAX_AREA_PX, halvings_to, resize
from .findings import REFUSALS, check_footage, true_causes
from .planning import candidate_lags, choose_gains, choose_lag, choose_shrink, percentiles
from .recording import Recording
from .sampled_frames import SampledFrames
from .settings import SurveySettings

HOLD_BYTES = 640 * 2**20  # short footage is decoded once and held; the rest is streamed
SEARCHED_PERCENTILES = [0.5, 99.5]  # of the disparities
FAR_ROOM, NEAR_ROOM = 0.1, 0.3  # beyond those, as shares of their range
DISPARITY_PERCENTILES: list[float] = [2, 50, 98]
MOTION_PERCENTILES: list[float] = [10, 50, 90]


@dataclass(frozen=True, eq=False)
class Survey:
    """What a recording is like, and what will be done to it. Lengths are in recorded pixels.

    Attributes
    ----------
    source
        The recording, in step and rectified, and held in memory if it is short.
    geometry
        The transform that its frames get before patches are cut.
    lag
        The frames between a sample's two times.
    row_errors_px
        (2, match): the vertical mismatch of the matched points, before and after alignment.
    disparities_px
        `x_left - x_right` of the points that the alignment explains. Empty if the eyes disagree.
    speeds_px
        How far the places that could be followed move in one lag.
    findings
        What is wrong with the recording.
    """

    source: StereoSource
    geometry: Geometry
    lag: int
    row_errors_px: np.ndarray
    disparities_px: np.ndarray
    speeds_px: np.ndarray
    findings: tuple[Finding, ...]

    @property
    def vergence_px(self) -> float:
        """The one horizontal shift that centres the recording's disparities."""
        return float(np.median(self.disparities_px)) if len(self.disparities_px) else 0.0

    @cached_property
    def search_range_px(self) -> tuple[float, float]:
        """Disparities to expect. Near surfaces match least often, so that end gets the most room."""
        far_px, near_px = percentiles(self.disparities_px, SEARCHED_PERCENTILES) or (0, 0)
        depth_px = near_px - far_px
        return far_px - FAR_ROOM * depth_px, near_px + NEAR_ROOM * depth_px

    @property
    def refusals(self) -> list[Finding]:
        """The findings for which the recording is refused, unless faults are allowed."""
        return [finding for finding in self.findings if finding.code in REFUSALS]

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
        seen_by_both = self.geometry.valid.all(axis=0)
        return Recording(
            name=source.name,
            fingerprint=source.fingerprint,
            synthetic=source.synthetic,
            world=json.loads(world) if world else None,
            pairs=len(source),
            width=width,
            height=height,
            rate_hz=source.rate_hz if source.timed else None,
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
            valid_share=round(float(seen_by_both.mean()), 3),
            scale=self.geometry.scale,
            lag=self.lag,
            warnings=source.warnings,
            findings=self.findings,
        )


def plan_geometry(source: StereoSource, frames: SampledFrames, scale: float) -> Geometry:
    """The transform at this scale. Eyes that disagree give nothing to align or balance them by."""
    blank = np.zeros((source.height, source.width), np.uint8)
    height, width = resize(blank, scale).shape  # as OpenCV rounds them
    lefts, rights = zip(*frames.pairs)
    return Geometry(
        scale=scale,
        shape=(height, width),
        rows=frames.rows if frames.eyes_agree else RowModel(),
        gains=choose_gains(frames.brightness_ratio) if frames.eyes_agree else (1, 1),
        lit=(lit_area(lefts) * ~frames.burnt_in, lit_area(rights) * ~frames.burnt_in),
    )


def take_survey(source: StereoSource, settings: SurveySettings, progress: Progress) -> Survey:
    """Measure a recording from a sample of its frames, and plan its extraction.

    Parameters
    ----------
    source
        The recording. Steps that `open_footage` deferred are taken now.
    settings
        The patches that it must suit. An unset lag or scale is chosen from the footage.
    progress
        Called with a stage's name, the steps done and their total.

    Returns
    -------
    Survey
        Faults are listed in it, not raised: see `accepted`.
    """
    (source,) = held_where_possible([source], progress)
    scale = settings.scale or halvings_to(MAX_AREA_PX, source.width, source.height)
    frames = SampledFrames.take(source, scale, candidate_lags(len(source), settings), progress)
    lag, speeds_px = choose_lag(frames, settings)
    if settings.scale is None:
        scale *= choose_shrink(frames, speeds_px, settings)

    recorded_row_errors_px = frames.matches.displacements_px[:, 1]
    findings = [*source.findings, *check_footage(source, frames, speeds_px)]
    return Survey(
        source=source,
        geometry=plan_geometry(source, frames, scale),
        lag=lag,
        row_errors_px=np.array([recorded_row_errors_px, frames.row_errors_px]) / frames.scale,
        disparities_px=frames.disparities_px / frames.scale if frames.eyes_agree else np.empty(0),
        speeds_px=speeds_px[np.isfinite(speeds_px)] / frames.scale,
        findings=true_causes(findings),
    )


def held_where_possible(sources: Sequence[StereoSource], progress: Progress) -> Iterator[StereoSource]:
    """Decode recordings into memory for as long as there is room.

    Parameters
    ----------
    sources
        The recordings. Together they may take `HOLD_BYTES`, and those that do not fit are streamed.
    progress
        Called with a stage's name, the steps done and their total.

    Yields
    ------
    StereoSource
        Each recording, after the steps that `open_footage` deferred.
    """
    room_bytes = HOLD_BYTES
    for source in sources:
        size_bytes = len(source.tracks) * len(source) * source.width * source.height
        if size_bytes <= room_bytes:
            source = source.held(progress)
            room_bytes -= size_bytes
        yield source.settled(progress)


def accepted(survey: Survey, allow_faults: bool) -> Survey:
    """Refuse a recording that cells cannot learn from.

    Parameters
    ----------
    survey
        Of the recording.
    allow_faults
        Whether to accept it all the same, as a control.

    Returns
    -------
    Survey
        The same survey, unless an `InputError` names its faults.
    """
    if survey.refusals and not allow_faults:
        faults = " ".join(f"{finding.message} [{finding.code}]" for finding in survey.refusals)
        raise InputError(f"{survey.source.name}: {faults}\nFor a control, add --allow-faults.")
    return survey
