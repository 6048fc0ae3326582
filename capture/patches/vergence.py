"""Vergence: how far to the left of a site its right-eye patch is cut."""

import numpy as np

from .moments import Moment, at_centres
from .settings import PatchSettings


def neighbours(
    sites: np.ndarray, size_px: int, frame_shape: tuple[int, ...], rng: np.random.Generator
) -> np.ndarray:
    """For each site (site, yx), the corner of a patch that adjoins it in a random direction.

    Along an axis on which that patch's centre would leave the frame, the direction is reversed.
    """
    direction = rng.normal(size=sites.shape)
    longer_component = np.maximum(abs(direction[:, 0]), abs(direction[:, 1]))
    step_px = direction / longer_component[:, None] * size_px
    centres = sites + size_px // 2 + step_px
    leaves_frame = (centres < 0) | (centres >= frame_shape)
    step_px[leaves_frame] *= -1
    return sites + step_px


def choose_vergence(
    settings: PatchSettings, moment: Moment, sites: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Each site's vergence, in whole pixels.

    Where the moment has a disparity map, the eyes verge on a scene point just outside each patch, so
    that the patch's own match has no say. Otherwise, and where that point has no clear disparity,
    they take the stretch's one vergence. An error of up to `jitter_px` either way is then added.
    """
    stretch = moment.now.stretch
    usual_px = round(stretch.vergence_px * stretch.geometry.scale)
    vergence_px = np.full(len(sites), float(usual_px))
    if moment.disparity_px is not None:
        fixated = neighbours(sites, settings.size_px, stretch.geometry.shape, rng)
        fixated_px = at_centres(moment.disparity_px, fixated, settings.size_px)
        vergence_px = np.where(np.isnan(fixated_px), vergence_px, fixated_px)
    error_px = settings.jitter_px * rng.uniform(-1, 1, len(sites))
    return np.rint(vergence_px + error_px)
