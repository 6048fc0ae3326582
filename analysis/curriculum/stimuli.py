"""The paper's three data sets, on circular retinas."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

RETINA_PX, MAX_DISPARITY_PX = 62, 3
TRAINING_ITEMS, TEST_ITEMS = 250, 122
OBJECT_SIZES_PX = (10, 25)
GREY = 0.5
DARK_UP_TO, LIGHT_FROM = 0.1, 0.9  # the levels of solid objects


class Items(NamedTuple):
    """Stereo pairs, and the disparity of each."""

    images: np.ndarray  # (item, eye, x), from 0 to 1
    disparity_px: np.ndarray


def cover(start_px: np.ndarray, size_px: np.ndarray) -> np.ndarray:
    """(item, x): the share of each pixel that an object covers."""

    def overlap(edges_px: np.ndarray) -> np.ndarray:
        return (size_px[:, None] - edges_px).clip(0, 1) - (-edges_px).clip(0, 1)

    past_start_px = (np.arange(RETINA_PX) - start_px[:, None]) % RETINA_PX
    # The pixel in which the object starts has its own edge before that start.
    return overlap(past_start_px) + overlap(past_start_px - RETINA_PX)


def covers(disparity_px: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(item, eye, x): the `cover` of objects of random place and size, at these disparities."""
    start_px = rng.uniform(0, RETINA_PX, len(disparity_px))
    size_px = rng.uniform(*OBJECT_SIZES_PX, len(disparity_px))
    return np.stack([cover(start_px, size_px), cover(start_px - disparity_px, size_px)], 1)


def shifted(left: np.ndarray, disparity_px: np.ndarray) -> np.ndarray:
    """(item, eye, x) with the right eye's pattern that many whole pixels further left."""
    taken_from = (np.arange(RETINA_PX) + disparity_px[:, None]) % RETINA_PX
    right = np.take_along_axis(left, taken_from, 1)
    return np.stack([left, right], 1)


def whole_disparities(rng: np.random.Generator, test: bool) -> np.ndarray:
    """Each in turn for the test, and at random for training."""
    if test:
        return np.arange(TEST_ITEMS) % (MAX_DISPARITY_PX + 1)
    return rng.integers(MAX_DISPARITY_PX + 1, size=TRAINING_ITEMS)


def solid(rng: np.random.Generator, test: bool) -> Items:
    """A light or dark object on grey. The test has one of each at evenly spaced disparities."""
    if test:
        disparity_px = np.linspace(0, MAX_DISPARITY_PX, TEST_ITEMS // 2).repeat(2)
        is_light = np.arange(TEST_ITEMS) % 2
    else:
        disparity_px = rng.uniform(0, MAX_DISPARITY_PX, TRAINING_ITEMS)
        is_light = rng.integers(2, size=TRAINING_ITEMS)
    level = LIGHT_FROM * is_light + rng.uniform(0, DARK_UP_TO, len(is_light))
    images = GREY + covers(disparity_px, rng) * (level - GREY)[:, None, None]
    return Items(images, disparity_px)


def noisy(rng: np.random.Generator, test: bool) -> Items:
    """An object of noise before a background of noise, which both eyes see alike."""
    disparity_px = whole_disparities(rng, test)
    texture, background = rng.random((2, len(disparity_px), RETINA_PX))
    share = covers(disparity_px, rng)
    images = share * shifted(texture, disparity_px) + (1 - share) * background[:, None]
    return Items(images, disparity_px.astype(float))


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
