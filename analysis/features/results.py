"""What the measurement of feature stability gives."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from capture import Recording

from ..intervals import Estimate
from .scenes import DIRECTIONS, Scene, distribution, pooled_scene, scene_table

if TYPE_CHECKING:
    import pandas as pd


def rounded(curve: np.ndarray) -> list[float | None]:
    """A curve as JSON holds it."""
    return [round(float(value), 4) if np.isfinite(value) else None for value in curve]


@dataclass(frozen=True, eq=False)
class FeatureStability:
    """Each feature's stability index, its correlation over time and distance, and the scenes' disparities.

    Attributes
    ----------
    index
        By feature, the index's `value` and 95% `interval`. It is 0 for a constant feature, and -2 for one
        that is new in every frame. A feature that does not vary, such as colour in grey footage, is absent.
        Photographs have no index, no lags and no `by_lag`.
    lags, distances_px
        The steps of the curves, in frames and in pixels of the frames as they were measured.
    by_lag, by_distance
        By feature, the correlation, shaped (3, step): its value, and the two ends of its interval.
    matched_share
        The share of patches that have a disparity. All features are measured on those alone.
    blocks
        How many runs of frames were measured.
    recordings
        What each recording was found to be.
    scenes
        For each recording, the matched points of each photograph, or of the movie. See `disparities`.
    """

    index: dict[str, Estimate]
    lags: np.ndarray
    by_lag: dict[str, np.ndarray]
    distances_px: np.ndarray
    by_distance: dict[str, np.ndarray]
    matched_share: float
    blocks: int
    recordings: list[Recording]
    scenes: list[list[Scene]]

    def __repr__(self) -> str:
        lines = [f"{name:<12}{self.index[name]}" for name in self.ranking]
        return "\n".join(lines) or f"The features of {self.blocks} photographs, over distance"

    @property
    def ranking(self) -> list[str]:
        """The features, slowest first."""
        return sorted(self.index, key=lambda name: -self.index[name].value)

    @property
    def synthetic(self) -> bool:
        """Whether any of the footage was rendered."""
        return any(recording.synthetic for recording in self.recordings)

    def disparities(self) -> "pd.DataFrame":
        """The table of `disparities.csv`: how horizontal and vertical disparity are distributed.

        Returns
        -------
        pandas.DataFrame
            A row for each recording and each photograph, direction and ring of eccentricity.
        """
        return scene_table(self.scenes).assign(synthetic=self.synthetic)

    def summary(self) -> dict[str, Any]:
        """What `features --json` prints."""
        features: dict[str, dict[str, Any]] = {}
        for name in self.ranking:
            features[name] = {
                "stability_index": self.index[name].value,
                "interval": self.index[name].interval,
                "correlation_by_lag": rounded(self.by_lag[name][0]),
            }
        for name, curve in self.by_distance.items():
            features.setdefault(name, {})["correlation_by_distance"] = rounded(curve[0])
        whole = pooled_scene([scene for scenes in self.scenes for scene in scenes])
        by_direction = zip(DIRECTIONS, whole.disparities_px.T)
        return {
            "ranking": self.ranking,
            "features": features,
            "disparity": {name: distribution(values) for name, values in by_direction if len(values)},
            "lags": self.lags.tolist(),
            "distances_px": self.distances_px.tolist(),
            "matched_share": self.matched_share,
            "blocks": self.blocks,
            "synthetic": self.synthetic,
            "recordings": [recording.record() for recording in self.recordings],
        }
