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


def remembered(function: Callable[..., T]) -> Callable[..., T]:
    """A function of (left, right, *options) that keeps its latest results, but not the images.

    Callers share those results, and must not alter them.
    """

    @lru_cache(REMEMBERED_PAIRS)
    def results_for(*key: object) -> list[T]:
        return []

    @wraps(function)
    def recall(left: np.ndarray, right: np.ndarray, *options: object) -> T:
        results = results_for(identity(left), identity(right), *options)
        if not results:
            results.append(function(left, right, *options))
        return results[0]

    return recall
