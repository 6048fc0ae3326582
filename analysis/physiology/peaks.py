"""Peaks that lie between the points of a curve."""

import numpy as np

from ..fields.columns import ratio


def to_vertex(before: np.ndarray, top: np.ndarray, after: np.ndarray) -> np.ndarray:
    """How many steps from the middle of three points their parabola peaks; 0 if it has no peak."""
    return np.nan_to_num(ratio(after - before, 2 * (2 * top - before - after)))


def peak_position(curves: np.ndarray) -> np.ndarray:
    """The index of each row's maximum, refined by a parabola. One at an end stays there."""
    rows = np.arange(len(curves))
    best = curves.argmax(1)
    inner = best.clip(1, curves.shape[1] - 2)
    shift = to_vertex(curves[rows, inner - 1], curves[rows, inner], curves[rows, inner + 1])
    return np.where(best == inner, best + shift, best)


def circular_peak_position(curves: np.ndarray) -> np.ndarray:
    """The same, for curves whose last point is next to their first."""
    rows, length = np.arange(len(curves)), curves.shape[1]
    best = curves.argmax(1)
    shift = to_vertex(curves[rows, best - 1], curves[rows, best], curves[rows, (best + 1) % length])
    return (best + shift) % length
