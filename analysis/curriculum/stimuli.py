"""The paper's three data sets, on circular retinas."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

RETINA_PX, MAX_DISPARITY_PX = 62, 3
TRAINING_ITEMS, TEST_ITEMS = 250, 122


class Items(NamedTuple):
    images: np.ndarray  # (item, eye, x), from 0 to 1
    disparity_px: np.ndarray


def cover(start_px: np.ndarray, size_px: np.ndarray) -> np.ndarray:
    """(item, x): the share of each pixel that an object covers."""
    edges = (np.arange(RETINA_PX) - start_px[:, None]) % RETINA_PX
    return sum((size_px[:, None] - at).clip(0, 1) - (-at).clip(0, 1) for at in (edges, edges - RETINA_PX))  # type: ignore[return-value]


def covers(disparity_px: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    start_px, size_px = rng.uniform(0, RETINA_PX, len(disparity_px)), rng.uniform(10, 25, len(disparity_px))
    return np.stack([cover(start_px, size_px), cover(start_px - disparity_px, size_px)], 1)


def shifted(left: np.ndarray, disparity_px: np.ndarray) -> np.ndarray:
    """(item, eye, x) with the right eye's pattern that many whole pixels further left."""
    return np.stack(
        [left, np.take_along_axis(left, (np.arange(RETINA_PX) + disparity_px[:, None]) % RETINA_PX, 1)], 1
    )


def whole_disparities(rng: np.random.Generator, test: bool) -> np.ndarray:
    return (
        np.arange(TEST_ITEMS) % (MAX_DISPARITY_PX + 1)
        if test
        else rng.integers(MAX_DISPARITY_PX + 1, size=TRAINING_ITEMS)
    )


def solid(rng: np.random.Generator, test: bool) -> Items:
    """A light or dark object on grey."""
    if test:
        disparity_px, light = (
            np.linspace(0, MAX_DISPARITY_PX, TEST_ITEMS // 2).repeat(2),
            np.arange(TEST_ITEMS) % 2,
        )
    else:
        disparity_px, light = (
            rng.uniform(0, MAX_DISPARITY_PX, TRAINING_ITEMS),
            rng.integers(2, size=TRAINING_ITEMS),
        )
    level = 0.9 * light + rng.uniform(0, 0.1, len(light))
    return Items(0.5 + covers(disparity_px, rng) * (level - 0.5)[:, None, None], disparity_px)


def noisy(rng: np.random.Generator, test: bool) -> Items:
    """An object of noise before a background of noise, which both eyes see alike."""
    disparity_px = whole_disparities(rng, test)
    texture, background = rng.random((2, len(disparity_px), RETINA_PX))
    share = covers(disparity_px, rng)
    return Items(
        share * shifted(texture, disparity_px) + (1 - share) * background[:, None], disparity_px.astype(float)
    )


def planar(rng: np.random.Generator, test: bool) -> Items:
    """Black and white dots, all at one disparity."""
    disparity_px = whole_disparities(rng, test)
    dots = rng.integers(2, size=(len(disparity_px), RETINA_PX)).astype(float)
    return Items(shifted(dots, disparity_px), disparity_px.astype(float))


TASKS: dict[str, Callable[[np.random.Generator, bool], Items]] = {
    "solid": solid,
    "noisy": noisy,
    "planar": planar,
}
