"""How much of a recording is looked at: how many frames, and how large."""

import numpy as np

MAX_AREA_PX = 1_000_000
MOTION_AREA_PX = 45_000


def spread(items: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` of the items, evenly spaced."""
    count = min(count, len(items))
    return items[((np.arange(count) + 0.5) * len(items) / max(count, 1)).astype(int)]


def halvings_to(area_px: float, width: float, height: float) -> float:
    """The power of a half that brings a frame to at most about this area."""
    return 0.5 ** max(0, int(np.ceil(np.log(width * height / area_px) / np.log(4))))
