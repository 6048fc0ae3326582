"""The task: patch pairs cut from scenes, each labelled with the disparity at its centre."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from capture import InputError

from .scenes import Scene

REACH_PX = 8  # the task's disparities lie within this, either way
MARGIN_PX = 20  # beside each patch, for a matcher that must search
BANDS = 5  # a scene's horizontal bands, which share no pixel in either eye


@dataclass(frozen=True, eq=False)
class Labelled:
    """Patch pairs, each with the disparity that is left at its centre."""

    wide: np.ndarray  # (item, eye, y, x), with a margin at both sides
    disparity_px: np.ndarray
    places: np.ndarray  # (item, [scene, top row])

    @property
    def patches(self) -> np.ndarray:
        """(item, eye, y, x), without the margins."""
        return self.wide[..., MARGIN_PX:-MARGIN_PX]

    def part(self, chosen: slice | np.ndarray) -> Self:
        return type(self)(self.wide[chosen], self.disparity_px[chosen], self.places[chosen])


def usable_sites(
    scene: Scene, size_px: int, bands: tuple[int, ...], reach_px: int
) -> tuple[np.ndarray, np.ndarray]:
    """The top left corners (y, x) of the left patches whose partner is in view at any vergence."""
    height, width = scene.left.shape
    edges = np.linspace(0, height, BANDS + 1).astype(int)
    tops = np.concatenate([np.arange(edges[band], edges[band + 1] - size_px + 1) for band in bands])
    lefts = np.arange(width - size_px + 1)
    centres_px = scene.disparity_px[np.ix_(tops + size_px // 2, lefts + size_px // 2)]
    right_x = lefts - centres_px
    rows, columns = np.nonzero((right_x > reach_px) & (right_x < width - size_px - reach_px - 1))
    if not len(rows):
        raise InputError(f"The scene {scene.name} is too small for patches of {size_px} px.")
    return tops[rows], columns


def wide_patches(image: np.ndarray, y: np.ndarray, x: np.ndarray, size_px: int) -> np.ndarray:
    """The patches (item, y, x) with these top left corners, and their margins."""
    padded = np.pad(image, ((0, 0), (MARGIN_PX, MARGIN_PX)), "edge")
    return sliding_window_view(padded, (size_px, size_px + 2 * MARGIN_PX))[y, x]


def cut(
    scenes: list[Scene],
    count: int,
    size_px: int,
    rng: np.random.Generator,
    bands: tuple[int, ...],
    reach_px: int = REACH_PX,
) -> Labelled:
    """Draw patches from some of the bands, equally from each scene, in random order.

    Each pair is verged by whole pixels, so as to leave a random disparity within `reach_px`.
    """
    from_each = math.ceil(count / len(scenes))
    wide, disparity_px, places = [], [], []
    for number, scene in enumerate(scenes):
        site_y, site_x = usable_sites(scene, size_px, bands, reach_px)
        chosen = rng.integers(len(site_y), size=from_each)
        y, x = site_y[chosen], site_x[chosen]
        true_px = scene.disparity_px[y + size_px // 2, x + size_px // 2]
        wanted_px = rng.uniform(0.5 - reach_px, reach_px - 0.5, from_each)  # rounding adds up to 0.5
        vergence_px = np.rint(true_px - wanted_px).astype(int)

        left = wide_patches(scene.left, y, x, size_px)
        right = wide_patches(scene.right, y, x - vergence_px, size_px)
        wide.append(np.stack([left, right], 1))
        disparity_px.append(true_px - vergence_px)
        places.append(np.column_stack([np.full(from_each, number), y]))
    items = Labelled(np.concatenate(wide), np.concatenate(disparity_px), np.concatenate(places))
    return items.part(rng.permutation(len(items.wide))[:count])
