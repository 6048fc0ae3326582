"""Tuning to disparity in photographs whose true disparity is known."""

from typing import NamedTuple

import numpy as np

from capture.support import random_generator

from ..contest.scenes import Scene, load_scenes
from ..contest.task import BANDS, REACH_PX, cut
from ..fields.columns import ratio
from ..physiology.models import CheckedModel, Model

PATCHES = 4000
DISPARITIES_PX = np.arange(-REACH_PX, REACH_PX + 1)


class SceneTuning(NamedTuple):
    """How a model's units follow the disparity of natural patches.

    Attributes
    ----------
    disparities_px
        Whole pixels from -8 to 8.
    means, sds
        (unit, disparity): of the responses to the patches with that disparity at their centre.
    explained
        (unit,): the share of the response's variance that lies between disparities, from 0 to 1.
    """

    disparities_px: np.ndarray
    means: np.ndarray
    sds: np.ndarray
    explained: np.ndarray


def tuning_of(responses: np.ndarray, disparities_px: np.ndarray) -> SceneTuning:
    """From responses (patch, unit), and each patch's disparity."""
    is_at = np.rint(disparities_px) == DISPARITIES_PX[:, None]
    counts = is_at.sum(1)
    means = ratio(responses.T @ is_at.T, counts)
    variances = np.maximum(ratio(responses.T**2 @ is_at.T, counts) - means**2, 0)
    within = np.nan_to_num(variances) @ counts / counts.sum()
    return SceneTuning(DISPARITIES_PX, means, np.sqrt(variances), 1 - ratio(within, responses.var(0)))


def scene_tuning(
    model: Model, size_px: int = 40, scenes: list[Scene] | None = None, *, seed: int = 0
) -> SceneTuning:
    """Show a model patches of photographs, verged so as to leave disparities from -8 to 8 px.

    Parameters
    ----------
    model
        A torch module or function, from patches (n, eye, y, x) in grey levels to responses (n, unit).
    size_px
        The side of its patches.
    scenes
        What `load_scenes` returned. Unset, the Middlebury motorcycle.
    seed
        Draws the patches.

    Returns
    -------
    SceneTuning
        Each unit's `means` and `sds` by `disparities_px`, and the share of its variance that is `explained`.
    """
    items = cut(scenes or load_scenes(), PATCHES, size_px, random_generator(seed), tuple(range(BANDS)))
    responses = CheckedModel(model, (size_px, size_px))(items.patches.astype(np.float32))
    return tuning_of(responses, items.disparity_px)
