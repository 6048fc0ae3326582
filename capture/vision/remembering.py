"""Spare a costly function of a stereo pair from being worked out twice for the same pixels."""

import hashlib
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

import numpy as np

T = TypeVar("T")

REMEMBERED_PAIRS = 256


def identity(image: np.ndarray) -> tuple[tuple[int, ...], bytes]:
    """What tells an image from all others: its shape, and a digest of its pixels."""
    return image.shape, hashlib.sha1(np.ascontiguousarray(image).data, usedforsecurity=False).digest()


def remembered(function: Callable[[np.ndarray, np.ndarray], T]) -> Callable[[np.ndarray, np.ndarray], T]:
    """The same function, which keeps its latest results, but not the images. Callers must not alter them."""

    @lru_cache(REMEMBERED_PAIRS)
    def results_for(left: object, right: object) -> list[T]:
        return []

    @wraps(function)
    def recall(left: np.ndarray, right: np.ndarray) -> T:
        results = results_for(identity(left), identity(right))
        if not results:
            results.append(function(left, right))
        return results[0]

    return recall
