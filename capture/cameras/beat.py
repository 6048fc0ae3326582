"""The steady beat at which a camera takes frames, found from the times at which they arrive.

A frame can arrive late but never early. So the beat is the line that runs just under the arrival
times, when they are drawn against the frames' numbers. Lateness is measured in periods.
"""

from typing import NamedTuple

import numpy as np

ON_TIME = 0.25  # of a period; two such errors together are still too small to change a pair
PART_S, FEWEST_PARTS = 0.5, 4  # a steady stream has a frame on time in each part of a window
# With enough losses any times would fit some beat, so a stream that loses frames must show more.
LOSSY_ON_TIME_SHARE, MOST_LOST_SHARE = 0.8, 0.35
FITTED_FRAMES = 3  # a line flatters about this many of the frames that it was fitted to


class Beat(NamedTuple):
    """Frame n is due at `origin_s + n * period_s`."""

    origin_s: float
    period_s: float

    def due_s(self, numbers: np.ndarray | int) -> np.ndarray:
        return self.origin_s + np.asarray(numbers) * self.period_s

    def lateness(self, numbers: np.ndarray, arrivals_s: np.ndarray) -> np.ndarray:
        return (arrivals_s - self.due_s(numbers)) / self.period_s


class Steady(NamedTuple):
    """A beat that explains a window of arrivals, with each frame's number in it."""

    beat: Beat
    numbers: np.ndarray
    on_time_share: float
    period_error: float


def beat_under(numbers: np.ndarray, arrivals_s: np.ndarray, period_s: float) -> Beat:
    """The latest beat of this period on which no frame is early."""
    return Beat(float(np.min(arrivals_s - numbers * period_s)), period_s)


def fit_beat(numbers: np.ndarray, arrivals_s: np.ndarray) -> Beat:
    """The beat under the arrivals that touches one in the first half and one in the second."""
    half = int(np.searchsorted(numbers, (numbers[0] + numbers[-1]) / 2))
    rise_s = arrivals_s[half:] - arrivals_s[:half, None]
    slopes_s = rise_s / (numbers[half:] - numbers[:half, None])
    # From each early frame, the lowest line to a later one. Only the steepest of those passes under all.
    return beat_under(numbers, arrivals_s, float(slopes_s.min(1).max()))


def period_error(lateness: np.ndarray, frames: int) -> float:
    """The share by which a period may be off: the usual lateness, over half the frames that it spans."""
    return float(np.median(lateness)) / max(frames / 2 - FITTED_FRAMES, 1)


def numbers_with_losses(arrivals_s: np.ndarray) -> np.ndarray:
    """Frame numbers, if each long interval is taken for lost frames."""
    intervals_s = np.diff(arrivals_s)
    steps = np.rint(intervals_s / max(np.median(intervals_s), 1e-9)).astype(int)
    skipped = np.cumsum([0, *(steps - 1)])
    # A frame that is followed too soon was late, and not the first after a loss.
    skipped = np.minimum.accumulate(skipped[::-1])[::-1]
    return np.arange(len(arrivals_s)) + skipped - skipped[0]


def explain(numbers: np.ndarray, arrivals_s: np.ndarray) -> Steady | None:
    """The beat of arrivals that are numbered so, if they keep to it throughout."""
    beat = fit_beat(numbers, arrivals_s)
    if beat.period_s <= 0:
        return None
    lateness = beat.lateness(numbers, arrivals_s)
    on_time = lateness < ON_TIME
    parts = np.clip(np.ptp(arrivals_s) // PART_S, FEWEST_PARTS, max(len(numbers) // 2, FEWEST_PARTS))
    if not all(part.any() for part in np.array_split(on_time, int(parts))):
        return None
    lost_share = 1 - len(numbers) / (numbers[-1] + 1)
    if lost_share and (lost_share > MOST_LOST_SHARE or on_time.mean() < LOSSY_ON_TIME_SHARE):
        return None
    return Steady(beat, numbers, float(on_time.mean()), period_error(lateness, len(numbers)))


def find_steady(arrivals_s: np.ndarray) -> Steady | None:
    """The beat that best explains a window of arrivals, with or without losses, or None if none does."""
    numberings = np.arange(len(arrivals_s)), numbers_with_losses(arrivals_s)
    found = [steady for numbers in numberings if (steady := explain(numbers, arrivals_s))]
    return max(found, key=lambda steady: steady.on_time_share, default=None)
