"""Find a recording's geometry and pace, and decide how patches are to be cut from it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..footage.source import StereoSource
from ..support.messages import Finding, InputError, Progress
from ..vision.geometry import Geometry, lit_area
from ..vision.matching import resize
from ..vision.row_alignment import RowModel
from ..vision.sizes import MAX_AREA_PX, halvings_to
from .findings import REFUSALS, check_footage
from .recording import Recording
from .sampled_frames import SampledFrames
from .settings import SurveySettings

HOLD_BYTES = 640 * 2**20  # short footage is decoded once and held; the rest is streamed
LAGS = [1, 2, 4, 8, 16, 32]
SCALES = (1, 0.7, 0.5, 0.35, 0.25)
MIN_PATCHES_A_SIDE = 4
ENOUGH_IN_BAND = 0.25
EXPOSURE_TOLERANCE = 1.05


@dataclass(frozen=True, eq=False)
class Survey:
    """What a recording is like, and what will be done to it. Lengths are in recorded pixels."""

    source: StereoSource
    geometry: Geometry
    lag: int
    row_errors_px: np.ndarray  # (before and after alignment, match)
    disparities_px: np.ndarray
    speeds_px: np.ndarray  # over one lag
    findings: tuple[Finding, ...]

    @property
    def vergence_px(self) -> float:
        """The one horizontal shift that centres the recording's disparities."""
        return float(np.median(self.disparities_px)) if len(self.disparities_px) else 0.0

    @cached_property
    def search_range_px(self) -> tuple[float, float]:
        """Disparities to expect. Near surfaces match least often, so that end gets the most room."""
        low, high = percentiles(self.disparities_px, [0.5, 99.5]) or (0, 0)
        return low - 0.1 * (high - low), high + 0.3 * (high - low)

    def describe(self) -> Recording:
        """The facts that stay with all that is made from this recording."""
        source, calibration = self.source, self.source.calibration
        deg_per_px = calibration.deg_per_px if calibration else None
        world = source.tracks[0].synthetic or source.tracks[1].synthetic
        width, height = source.tracks[0].stored_size
        matched = self.row_errors_px.size
        before, after = np.median(abs(self.row_errors_px), 1).round(2).tolist() if matched else (None, None)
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
            row_error_px=before,
            aligned_row_error_px=after,
            disparity_px=percentiles(self.disparities_px, [2, 50, 98]),
            disparity_deg=percentiles(self.disparities_px * deg_per_px, [2, 50, 98], 3)
            if deg_per_px
            else None,
            motion_px=percentiles(self.speeds_px, [10, 50, 90]),
            valid_share=round(float(self.geometry.valid.all(0).mean()), 3),
            scale=self.geometry.scale,
            lag=self.lag,
            warnings=source.warnings,
            findings=self.findings,
        )


def percentiles(values: np.ndarray, levels: list[float], digits: int = 1) -> list[float] | None:
    return np.percentile(values, levels).astype(float).round(digits).tolist() if len(values) else None


def share_between(speeds_px: np.ndarray, low: float, high: float) -> float:
    return float(((speeds_px >= low) & (speeds_px <= high)).sum() / max((~np.isnan(speeds_px)).sum(), 1))


def choose_lag(probes: SampledFrames, settings: SurveySettings) -> tuple[int, np.ndarray]:
    """The lag that puts most of the scene well inside the motion band, and the speeds at that lag."""
    high = settings.motion_band_px[1]
    best, lag, speeds = -1.0, settings.lag or 1, np.full((1, 1), np.nan)
    for candidate in probes.later:
        measured = probes.speeds_px(candidate)
        share = share_between(measured, high / 4, high)
        if share > 1.2 * best + 0.002:
            best, lag, speeds = share, candidate, measured
        if share_between(measured, 0, high / 4) < 1.2 * best:  # too little is left to speed up
            break
    return lag, speeds


def choose_shrink(probes: SampledFrames, speeds_px: np.ndarray, settings: SurveySettings) -> float:
    """The mildest shrinking of the probes at which the footage suits a patch."""
    low, high = settings.motion_band_px
    options = [s for s in SCALES if s == 1 or s * min(probes.shape) >= MIN_PATCHES_A_SIDE * settings.size_px]
    moving = share_between(speeds_px, low, np.inf)
    for shrink in options:
        slow_enough = share_between(speeds_px, low, high / shrink) >= ENOUGH_IN_BAND * moving - 0.03
        # With one vergence for all patches, the middle half of the disparities must fit the search.
        near, far = percentiles(probes.disparities_px, [75, 25]) or (0, 0)
        if slow_enough and (settings.recipe == "default" or (near - far) * shrink <= 2 * settings.search_px):
            break
    return shrink


def take_survey(source: StereoSource, settings: SurveySettings, progress: Progress) -> Survey:
    """Measure a recording from a sample of its frames, and plan its extraction."""
    (source,) = held_where_possible([source], progress)
    adapts_lag = settings.lag is None and settings.recipe == "default"
    lags = [lag for lag in LAGS if lag <= max(1, len(source) // 4)] if adapts_lag else [settings.lag or 1]
    scale = settings.scale or halvings_to(MAX_AREA_PX, source.width, source.height)
    probes = SampledFrames.take(source, scale, lags, progress)

    lag, speeds_px = choose_lag(probes, settings)
    if settings.scale is None:
        scale *= choose_shrink(probes, speeds_px, settings)
    ratio = probes.brightness_ratio if probes.eyes_agree else 1.0
    # Dim the brighter eye, since brightening the other would clip it.
    gains = (min(ratio, 1), min(1 / ratio, 1)) if max(ratio, 1 / ratio) > EXPOSURE_TOLERANCE else (1, 1)
    left, right = (lit_area(images) for images in zip(*probes.pairs))
    height, width = resize(np.zeros((source.height, source.width), np.uint8), scale).shape
    rows = probes.rows if probes.eyes_agree else RowModel()
    recorded_errors_px = np.diff(probes.matches.points[..., 1])[:, 0]
    return Survey(
        source=source,
        geometry=Geometry(scale, (height, width), rows, gains, (left, right)),
        lag=lag,
        row_errors_px=np.array([recorded_errors_px, probes.row_errors_px]) / probes.scale,
        disparities_px=probes.disparities_px / probes.scale if probes.eyes_agree else np.empty(0),
        speeds_px=speeds_px[np.isfinite(speeds_px)] / probes.scale,
        findings=tuple(dict.fromkeys([*source.findings, *check_footage(source, probes, speeds_px)])),
    )


def held_where_possible(sources: Sequence[StereoSource], progress: Progress) -> Iterator[StereoSource]:
    """The sources, settled, and in memory for as long as there is room."""
    room = HOLD_BYTES
    for source in sources:
        if (size := 2 * len(source) * source.width * source.height) <= room:
            source, room = source.held(progress), room - size
        yield source.settled()


def accepted(survey: Survey, allow_faults: bool) -> Survey:
    faults = [
        f"{finding.message} [{finding.code}]" for finding in survey.findings if finding.code in REFUSALS
    ]
    if faults and not allow_faults:
        raise InputError(f"{survey.source.name}: {' '.join(faults)}\nFor a control, add --allow-faults.")
    return survey
