"""Tell a folder of unrelated photographs from the numbered frames of a movie."""

import numpy as np

from ..footage.source import StereoSource
from ..vision.motion import measure_motion
from ..vision.sizes import MOTION_AREA_PX, halvings_to, resize, spread

STEPS_TRIED = 8
MOST_CUTS_IN_A_MOVIE = 0.5  # as a share of its steps


def is_new_scene(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether the second image cannot be followed from the first. Blank ones say nothing."""
    if before.shape != after.shape:
        return True
    shrink = halvings_to(MOTION_AREA_PX, *before.shape)
    motion = measure_motion(resize(before, shrink), resize(after, shrink))
    return bool(motion.is_cut and motion.textured.any())


def are_unrelated(source: StereoSource) -> bool:
    """Whether the pairs are image files, most of which show another scene than the one before."""
    if source.stills or not source.inputs.frame_folders:
        return source.stills
    firsts = spread(np.arange(len(source) - 1), STEPS_TRIED)
    lefts = {pair.number: pair.left for pair in source.read([*firsts, *(firsts + 1)])}
    new_scenes = [is_new_scene(lefts[first], lefts[first + 1]) for first in firsts]
    return bool(np.mean(new_scenes) > MOST_CUTS_IN_A_MOVIE)
