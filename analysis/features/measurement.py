"""Measure how slowly each visual feature of some footage changes."""

import numpy as np

from capture import InputError, PatchSettings, Recording, StereoSource
from capture.support import Progress, checked_seed, checked_settings, libraries_on_one_thread, silent
from capture.survey import Footage, Survey, as_sources, check_all, fit_in_memory, take_survey
from capture.vision import MAX_AREA_PX, halvings_to

from .blocks import Block, read_blocks
from .maps import FEATURES
from .results import FeatureStability
from .scenes import Scene, measure_scenes
from .settings import FeatureSettings
from .stability_index import (
    as_estimate,
    block_weights,
    curve_with_interval,
    index_and_correlation,
    moments_over_space,
    moments_over_time,
)

MAX_STEPS_APART = 10


def lags_and_steps(blocks: list[Block], settings: FeatureSettings) -> tuple[np.ndarray, np.ndarray]:
    """The lags in frames, and the distances in steps of the grid, that the blocks can show."""
    shapes = [block["disparity"].shape for block in blocks]
    most_frames = max(shape[0] for shape in shapes)
    shortest_side = min(min(shape[1:3]) for shape in shapes)
    longest_lag = min(max(settings.max_lag, settings.lag), most_frames - 1)
    most_steps = min(MAX_STEPS_APART, shortest_side - 1)
    return np.arange(1, longest_lag + 1), np.arange(1, most_steps + 1)


def summarise(
    blocks: list[Block],
    settings: FeatureSettings,
    seed: int,
    recordings: list[Recording],
    scenes: list[list[Scene]],
) -> FeatureStability:
    """The indices and correlations of the features that every block has. Photographs give no lags."""
    lags, steps = lags_and_steps(blocks, settings)
    weights = block_weights(len(blocks), seed)
    index, by_lag, by_distance = {}, {}, {}
    for name in FEATURES:
        if not all(name in block for block in blocks):
            continue
        in_space = [moments_over_space(block[name], steps) for block in blocks]
        _, correlations = index_and_correlation(np.tensordot(weights, in_space, 1))
        if not np.isfinite(correlations[0]).any():
            continue
        by_distance[name] = curve_with_interval(correlations)

        if len(lags):
            in_time = [moments_over_time(block[name], lags) for block in blocks]
            indices, correlations = index_and_correlation(np.tensordot(weights, in_time, 1))
            estimate = as_estimate(indices[:, settings.lag - 1])
            if np.isfinite(estimate.value):
                index[name], by_lag[name] = estimate, curve_with_interval(correlations)
    if not by_distance:
        raise InputError("No patch could be matched between the eyes. Check the footage with `inspect`.")

    matched_share = float(np.mean([np.isfinite(block["disparity"]).mean() for block in blocks]))
    distances_px = steps * (settings.size_px // 2)
    return FeatureStability(
        index, lags, by_lag, distances_px, by_distance, matched_share, len(blocks), recordings, scenes
    )


def survey_for_features(source: StereoSource, size_px: int, progress: Progress, hold: bool) -> Survey:
    """A survey at the size at which features are mapped. Only a movie's own motion is measured."""
    if source.stills:
        settings = PatchSettings(size_px=size_px)
    else:
        scale = halvings_to(MAX_AREA_PX, source.width, source.height)
        settings = PatchSettings(size_px=size_px, lag=1, scale=scale, eye_movements="none")
    survey = take_survey(source, settings, progress, hold)
    if min(min(stretch.geometry.shape) for stretch in survey.stretches) < 2 * size_px:
        raise InputError(f"The frames of {source.name} are under two patches high. Use a smaller --size.")
    return survey


@libraries_on_one_thread()
def feature_stability(
    footage: Footage,
    settings: FeatureSettings | None = None,
    *,
    seed: int = 0,
    allow_faults: bool = False,
    progress: Progress = silent,
) -> FeatureStability:
    """Measure mean luminance, colour, orientation, contrast and disparity in patches, over time.

    Parameters
    ----------
    footage
        Sources, or paths that each hold both eyes. A movie gives blocks in proportion to its length, and
        each photograph is a block.
    settings
        The patches' size, the lags, and how many blocks of frames to measure.
    seed
        Draws the resamplings behind the intervals.
    allow_faults
        Go on with footage that `inspect` would refuse.
    progress
        Called with a stage's name, the steps done and their total.

    Returns
    -------
    FeatureStability
        Each feature's stability index, its correlation over lag and over distance, and the distributions
        of disparity. Photographs give only the last two.
    """
    settings = checked_settings(settings, FeatureSettings)
    seed = checked_seed(seed)
    sources = as_sources(footage)
    holds = zip(sources, fit_in_memory(sources))
    surveys = [survey_for_features(source, settings.size_px, progress, hold) for source, hold in holds]
    check_all(surveys, allow_faults)
    movie_frames = sum(len(survey.source) for survey in surveys if not survey.source.stills)
    blocks = []
    for survey in surveys:
        share = len(survey.source) / max(movie_frames, 1)
        for block in read_blocks(survey, settings, max(1, round(settings.blocks * share))):
            blocks.append(block)
            progress("Measuring features", len(blocks), None if survey.source.stills else settings.blocks)
    if not blocks:
        raise InputError(
            "The footage has no run of frames free of gaps and cuts. Use a shorter --lag or --max-lag."
        )
    scenes = [measure_scenes(survey, progress) for survey in surveys]
    return summarise(blocks, settings, seed, [survey.describe() for survey in surveys], scenes)
