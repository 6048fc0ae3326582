"""Tell the numbered frames of a movie from a folder of unrelated photographs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..support.messages import InputError
from ..vision.motion import measure_motion
from ..vision.sizes import MOTION_AREA_PX, halvings_to, resize, spread
from .images import holds_two_views, read_grey
from .numbering import frame_numbers, named_alike

STEPS_TRIED = 8
MOST_CUTS_IN_A_MOVIE = 0.5  # as a share of its steps


def is_new_scene(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether the second image cannot be followed from the first. Blank ones say nothing."""
    if before.shape != after.shape:
        return True
    shrink = halvings_to(MOTION_AREA_PX, *before.shape)
    motion = measure_motion(resize(before, shrink), resize(after, shrink))
    return bool(motion.is_cut and motion.textured.any())


def are_unrelated(paths: Sequence[Path]) -> bool:
    """Whether most of these images show another scene than the one before."""
    firsts = spread(np.arange(len(paths) - 1), STEPS_TRIED)
    new_scenes = [is_new_scene(read_grey(paths[first]), read_grey(paths[first + 1])) for first in firsts]
    return bool(np.mean(new_scenes) > MOST_CUTS_IN_A_MOVIE)


def are_photographs(paths: Sequence[Path]) -> bool:
    """Whether image files are no movie: by their kind, by their names, or else by what they show."""
    if len(paths) == 1 or any(map(holds_two_views, paths)):
        return True
    series = named_alike(paths)
    try:
        order = np.argsort(frame_numbers(series))
    except InputError:  # nothing puts them in order
        return True
    return are_unrelated([series[index] for index in order])
