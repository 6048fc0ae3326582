"""The sites of each stretch of a recording, in one shuffled order."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from ..support.concurrency import map_ahead
from ..survey.stretches import Stretch
from ..vision.geometry import Geometry
from ..vision.row_alignment import LEFT

SITE_SPACING_PX = 2  # closer patches would be near copies
STRETCHES_AT_HAND = 16  # more than are worked on at once


class Ground(NamedTuple):
    """Where the patches of one stretch can be cut."""

    geometry: Geometry
    corners: np.ndarray  # (eye, y, x): whether the patch with its top left corner there is valid throughout
    sites: np.ndarray  # (site, yx): the corners of the left patches, shuffled


def on_lattice(valid_corners: np.ndarray) -> np.ndarray:
    """The part of a map (y, x) that lies on the lattice of sites."""
    return valid_corners[::SITE_SPACING_PX, ::SITE_SPACING_PX]


def map_stretch(size_px: int, stretch: Stretch) -> tuple[Geometry, np.ndarray]:
    """A stretch's geometry, with its maps made, and its valid corners (eye, y, x)."""
    geometry = replace(stretch.geometry)  # a copy, so that the maps go when it does
    return geometry, geometry.corners(size_px)


class Grounds:
    """Every stretch's sites.

    Attributes
    ----------
    of
        Gives a stretch's `Ground`. Its maps are large, so only the latest few are kept.
    most_sites
        In any one stretch.
    """

    def __init__(self, stretches: Sequence[Stretch], size_px: int, rng: np.random.Generator) -> None:
        mapped = lru_cache(STRETCHES_AT_HAND)(partial(map_stretch, size_px))
        counts = [np.count_nonzero(on_lattice(corners[LEFT])) for _, corners in map_ahead(mapped, stretches)]
        self.most_sites = int(max(counts))
        order = rng.permutation(self.most_sites)

        def lay_out(stretch: Stretch) -> Ground:
            geometry, corners = mapped(stretch)
            sites = np.argwhere(on_lattice(corners[LEFT])) * SITE_SPACING_PX
            return Ground(geometry, corners, sites[order[order < len(sites)]])

        self.of = lru_cache(STRETCHES_AT_HAND)(lay_out)
