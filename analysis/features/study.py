"""The ranking of features, from footage to its table and figures."""

from capture.support import AnyPath, Progress, silent, staged_folder
from capture.survey import Footage, as_sources, inputs_of

from .measurement import feature_stability
from .report import FIGURES, SCENE_FIGURES, SCENE_TABLE, TABLE, write_features
from .results import FeatureStability
from .settings import FeatureSettings

RESULTS = (TABLE, *FIGURES, SCENE_TABLE, *SCENE_FIGURES)


def rank_features(
    footage: Footage,
    output: AnyPath,
    settings: FeatureSettings | None = None,
    *,
    seed: int = 0,
    force: bool = False,
    allow_faults: bool = False,
    progress: Progress = silent,
) -> FeatureStability:
    """Measure the stability of the visual features, and the disparities, and write their tables and figures.

    Parameters
    ----------
    footage, settings, seed, allow_faults, progress
        As for `feature_stability`.
    output
        The folder to write in.
    force
        Replace results that are already there.

    Returns
    -------
    FeatureStability
    """
    sources = as_sources(footage)
    with staged_folder(output, RESULTS, force, inputs_of(sources)) as scratch:
        found = feature_stability(sources, settings, seed=seed, allow_faults=allow_faults, progress=progress)
        write_features(found, scratch)
    return found
