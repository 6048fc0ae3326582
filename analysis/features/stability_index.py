"""How slowly each visual feature changes: the poster's stability index, and correlations."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from capture import InputError, PatchSettings, StereoFrame, StereoSource
from capture.support import Progress, map_ahead, random_generator, silent
from capture.survey import Footage, Survey, accepted, as_sources, take_survey
from capture.vision import MAX_AREA_PX, MOTION_AREA_PX, convert, halvings_to, measure_motion, resize, spread

from ..fields.binocular import ratio
from ..intervals import RESAMPLES, Estimate
from .maps import FEATURES, mean_disparity, monocular_features, pooled
from .settings import FeatureSettings

MAX_STEPS_APART = 10
MIN_BLOCKS = 4  # fewer cannot give an interval
MIN_CHROMA = 1.0  # the SD of a* and b* below which a colour file holds a grey picture

Block = dict[str, np.ndarray]  # each feature as (frame, y, x, component), NaN where a patch is left out


@dataclass(frozen=True, eq=False)
class FeatureStability:
    """Each feature's stability index, and its correlation over time and over distance.

    The curves are (3, step): the value, and the ends of its interval.
    """

    index: dict[str, Estimate]
    lags: np.ndarray
    by_lag: dict[str, np.ndarray]
    distances_px: np.ndarray
    by_distance: dict[str, np.ndarray]
    matched_share: float
    blocks: int
    recordings: list[dict[str, Any]]

    def __repr__(self) -> str:
        return "\n".join(f"{name:<12}{self.index[name]}" for name in self.ranking)

    @property
    def ranking(self) -> list[str]:
        """Slowest first."""
        return sorted(self.index, key=lambda name: -self.index[name].value)

    @property
    def synthetic(self) -> bool:
        return any(recording["synthetic"] for recording in self.recordings)

    def summary(self) -> dict[str, Any]:
        def curve(values: np.ndarray) -> list[float | None]:
            return [round(float(value), 4) if np.isfinite(value) else None for value in values]

        return {
            "ranking": self.ranking,
            "features": {
                name: {
                    "stability_index": self.index[name].value,
                    "interval": self.index[name].interval,
                    "correlation_by_lag": curve(self.by_lag[name][0]),
                    "correlation_by_distance": curve(self.by_distance[name][0]),
                }
                for name in self.ranking
            },
            "lags": self.lags.tolist(),
            "distances_px": self.distances_px.tolist(),
            "matched_share": self.matched_share,
            "blocks": self.blocks,
            "synthetic": self.synthetic,
            "recordings": self.recordings,
        }


def moments(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Sums that add over blocks: (count, first, second, first², second², product) by component."""
    both = np.isfinite(first + second).all(-1)
    a, b = first[both].astype(float), second[both].astype(float)
    return np.array([np.ones_like(a), a, b, a * a, b * b, a * b]).sum(1)


def index_and_correlation(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From `moments` (..., 6, component). A vector feature's variance is summed over its components."""
    _, a, b, aa, bb, ab = np.moveaxis(ratio(sums, sums[..., :1, :]), -2, 0)
    spread_product = np.sqrt(abs((aa - a * a).sum(-1) * (bb - b * b).sum(-1)))
    return -ratio((aa + bb - 2 * ab).sum(-1), spread_product), ratio((ab - a * b).sum(-1), spread_product)


def read_blocks(survey: Survey, settings: FeatureSettings, count: int) -> Iterator[Block]:
    """Runs of frames from all through a recording, each free of gaps and cuts."""
    source, geometry = survey.source, survey.geometry
    length = max(settings.lag + 1, min(settings.max_lag + 3, len(source) // MIN_BLOCKS))
    starts: list[int] = []
    for start in source.unbroken(length - 1):
        if not starts or start >= starts[-1] + length:
            starts.append(int(start))
    chosen = spread(np.array(starts, int), count)
    outside = pooled(~geometry.valid[0], settings.size_px) > 0
    range_px = survey.search_range_px[0] * geometry.scale, survey.search_range_px[1] * geometry.scale

    def describe(pair: StereoFrame) -> tuple[np.ndarray, Block]:
        left = geometry.apply(pair.left, 0)
        grey = convert(left, colour=False)
        right = geometry.apply(convert(pair.right, colour=False), 1)
        disparity = mean_disparity(grey, right, range_px, settings.size_px)
        # All features are compared on the same patches: those that have a disparity.
        blank = np.where(outside, np.nan, 0 * disparity)
        features = monocular_features(left, settings.size_px) | {"disparity": disparity}
        return resize(grey, halvings_to(MOTION_AREA_PX, *grey.shape)), {
            name: f + blank for name, f in features.items()
        }

    frames = map_ahead(
        describe, source.read(np.add.outer(chosen, range(length)).ravel(), shows_colour(source))
    )
    for _ in chosen:
        coarse, features = zip(*islice(frames, length))
        cuts = [step for step in range(1, length) if measure_motion(coarse[step - 1], coarse[step]).is_cut]
        run = max(np.split(np.arange(length), cuts), key=len)
        if len(run) > settings.lag:
            yield {name: np.array([features[frame][name] for frame in run]) for name in features[0]}


def shows_colour(source: StereoSource) -> bool:
    if not source.tracks[0].colour:
        return False
    pairs = source.read(spread(np.arange(min(len(source), 60)), 2), colour=True)
    return any(monocular_features(pair.left, 8)["colour"].std((0, 1)).max() > MIN_CHROMA for pair in pairs)


def summarise(
    blocks: list[Block], settings: FeatureSettings, seed: int, recordings: list[dict[str, Any]]
) -> FeatureStability:
    lags = np.arange(
        1, min(max(settings.max_lag, settings.lag) + 1, max(len(b["disparity"]) for b in blocks))
    )
    steps = np.arange(1, min(MAX_STEPS_APART + 1, *(min(block["disparity"].shape[1:3]) for block in blocks)))
    # The first row of weights is the data as they are; the others resample the blocks.
    draws = random_generator(seed).multinomial(len(blocks), np.full(len(blocks), 1 / len(blocks)), RESAMPLES)
    weights = np.vstack([np.ones(len(blocks)), draws * (len(blocks) >= MIN_BLOCKS)])

    def band(values: np.ndarray) -> np.ndarray:
        intervals = [Estimate(column[0], column[1:]).interval or (np.nan, np.nan) for column in values.T]
        return np.vstack([values[0], np.reshape(intervals, (-1, 2)).T])

    index, by_lag, by_distance = {}, {}, {}
    for name in (name for name in FEATURES if all(name in block for block in blocks)):
        maps = [block[name] for block in blocks]
        in_time = [[moments(each[:-lag], each[lag:]) for lag in lags] for each in maps]
        in_space = [
            [
                moments(each[:, :-step], each[:, step:]) + moments(each[:, :, :-step], each[:, :, step:])
                for step in steps
            ]
            for each in maps
        ]
        indices, correlations = index_and_correlation(np.tensordot(weights, in_time, 1))
        if np.isfinite(indices[0, settings.lag - 1]):
            index[name] = Estimate(float(indices[0, settings.lag - 1]), indices[1:, settings.lag - 1])
            by_lag[name] = band(correlations)
            by_distance[name] = band(index_and_correlation(np.tensordot(weights, in_space, 1))[1])
    if not index:
        raise InputError("No patch could be matched between the eyes. Check the footage with `inspect`.")
    matched = float(np.mean([np.isfinite(block["disparity"]).mean() for block in blocks]))
    distances_px = steps * (settings.size_px // 2)
    return FeatureStability(index, lags, by_lag, distances_px, by_distance, matched, len(blocks), recordings)


def feature_stability(
    footage: Footage,
    settings: FeatureSettings | None = None,
    *,
    seed: int = 0,
    allow_faults: bool = False,
    progress: Progress = silent,
) -> FeatureStability:
    """Measure mean luminance, colour, orientation, contrast and disparity in patches, over time."""
    settings, sources = settings or FeatureSettings(), as_sources(footage)
    blocks, recordings = [], []
    for source in sources:
        scale = halvings_to(MAX_AREA_PX, source.width, source.height)
        survey = take_survey(source, PatchSettings(size_px=settings.size_px, lag=1, scale=scale), progress)
        if min(survey.geometry.shape) < 2 * settings.size_px:
            raise InputError(f"The frames of {source.name} are under two patches high. Use a smaller --size.")
        recordings.append(accepted(survey, allow_faults).describe().record())
        share = len(source) / sum(map(len, sources))
        for block in read_blocks(survey, settings, max(1, round(settings.blocks * share))):
            blocks.append(block)
            progress("Measuring features", len(blocks), settings.blocks)
    if not blocks:
        raise InputError(
            "The footage has no run of frames free of gaps and cuts. Use a shorter --lag or --max-lag."
        )
    return summarise(blocks, settings, seed, recordings)
