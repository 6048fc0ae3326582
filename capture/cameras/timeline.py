"""Give each of a camera's frames its number and time, or drop it. Nothing here waits or reads a clock.

A frame is trusted when it, or one that follows it with none lost between, arrives on the beat.
After a loss or a long stall nothing is trusted until the stream is steady again.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from .beat import ON_TIME, Beat, Steady, beat_under, find_steady, fit_beat, period_error

WINDOW_S, FEWEST_FRAMES = 1.0, 8  # the evidence that a stream is steady
# A rate is measured over the shortest of these spans that shows it precisely, or else over the last.
RATE_SPANS_S, PRECISE = (1.0, 2.0, 4.0, 6.0), 0.0075
MOST_UNEXPLAINED = 2000  # frames; more than the fastest camera sends in that time
SAME_PERIOD = 0.02
DRIFT_PERIODS = 1.5  # a step between frames that is too short for a lost one
MAX_BUSY_SHARE = 0.85  # a reader that never waits sets the pace itself, and falls ever further behind
HISTORY = 300  # frames that the beat is fitted to
# A stale frame can arrive on the beat by chance, but hardly all that a driver queues: four, on Linux.
SUSPECTS = 4


class Arrival(NamedTuple):
    """A frame as it came from the camera."""

    time_s: float
    busy_s: float  # the processor time that its reader had used by then
    image: np.ndarray | None  # RGB; None where the recorder had no room for it


class Shot(NamedTuple):
    """A frame that can be trusted. Its number counts all that the camera took, lost ones too."""

    number: int
    time_s: float
    image: np.ndarray


class Gap(NamedTuple):
    """A long stretch with no trusted frame, whose frames could only be counted by the period."""

    next_number: int
    span_s: float
    counted: int
    arrived: int


def times_of(arrivals: deque[Arrival]) -> np.ndarray:
    return np.array([arrival.time_s for arrival in arrivals])


class Timeline:
    """Takes one camera's arrivals in order, and puts those that can be trusted in `ready`."""

    def __init__(self) -> None:
        self.ready: deque[Shot] = deque()
        self.period_s = 0.0  # until the first steady second
        self._period_frames = 0  # how many it was measured over
        self._beat: Beat | None = None
        self._pending: deque[Arrival] = deque()
        # The latest arrivals since a frame was trusted, without their images.
        self._unexplained: deque[Arrival] = deque(maxlen=MOST_UNEXPLAINED)
        self._history: deque[tuple[int, float]] = deque(maxlen=HISTORY)  # numbers and arrival times
        self._last_number, self._last_time_s = -1, -np.inf
        self._dropped = 0  # since then
        self._gaps: list[Gap] = []

    @property
    def _window(self) -> int:
        return max(FEWEST_FRAMES, round(WINDOW_S / self.period_s))

    def add(self, arrival: Arrival) -> None:
        self._pending.append(arrival)
        self._unexplained.append(arrival._replace(image=None))
        if self._beat is None:
            self._learn_rate()
        while self._pending and (self._follow(self._beat) if self._beat else self._regain()):
            pass

    def frames_taken(self, first: Shot, last: Shot) -> int:
        """How many frames the camera took from one shot to another, both included.

        Long gaps are counted again here, since the period is known better as a take goes on.
        """
        gaps = [gap for gap in self._gaps if first.number < gap.next_number <= last.number]
        miscounted = sum(gap.counted - max(round(gap.span_s / self.period_s), gap.arrived) for gap in gaps)
        return last.number - first.number + 1 - miscounted

    def _follow(self, beat: Beat) -> bool:
        """Judge the waiting frames by the beat. Returns whether anything was decided."""
        numbers = self._last_number + 1 + np.arange(len(self._pending))
        lateness = beat.lateness(numbers, times_of(self._pending))
        first_not_late = int(np.argmax(lateness < ON_TIME))
        if abs(lateness[first_not_late]) < ON_TIME:
            self._trust(first_not_late + 1, beat)
        elif lateness[first_not_late] < 0 or len(self._pending) > self._window:
            self._beat = None
        else:
            return False
        return True

    def _trust(self, count: int, beat: Beat) -> None:
        """Give out frames at the times of the beat that they were judged by, and only then adjust it."""
        for _ in range(count):
            arrival = self._pending.popleft()
            self._last_number += 1
            self._last_time_s = float(beat.due_s(self._last_number))
            self._history.append((self._last_number, arrival.time_s))
            if arrival.image is not None:
                self.ready.append(Shot(self._last_number, self._last_time_s, arrival.image))
        self._unexplained.clear()
        self._beat = self._refit()

    def _refit(self) -> Beat:
        """The period comes from the longest run whose count is sure, and the phase from the last second."""
        numbers, arrivals_s = np.array(self._history).T
        frames = min(int(np.ptp(numbers)) + 1, HISTORY)
        if frames >= self._period_frames:
            self.period_s, self._period_frames = fit_beat(numbers, arrivals_s).period_s, frames
        recent = numbers > self._last_number - self._window
        return beat_under(numbers[recent], arrivals_s[recent], self.period_s)

    def _regain(self) -> bool:
        """Look for the beat in the waiting frames, or drop the oldest. Returns whether either was done."""
        if not self.period_s:
            self._drop(max(len(self._pending) - FEWEST_FRAMES, 0))
            return False
        if len(self._pending) < self._window:
            return False
        arrivals_s = times_of(self._pending)[: self._window]
        steady = find_steady(arrivals_s)
        if steady and self._has_same_period(steady.beat):
            self._restart(steady, arrivals_s)
        else:
            self._drop(1)
        return True

    def _has_same_period(self, beat: Beat) -> bool:
        return abs(beat.period_s - self.period_s) < SAME_PERIOD * self.period_s

    def _restart(self, steady: Steady, arrivals_s: np.ndarray) -> None:
        """Take up the beat of a steady window, after the first few frames that keep to it."""
        numbers = steady.numbers
        has_drifted = 0 < (arrivals_s[0] - self._last_time_s) / self.period_s < DRIFT_PERIODS
        if has_drifted and not self._dropped:  # the beat was left with no frame lost, so its period was off
            self.period_s, self._period_frames = steady.beat.period_s, len(numbers)
        beat = beat_under(numbers, arrivals_s, self.period_s)
        on_time = beat.lateness(numbers, arrivals_s) < ON_TIME
        is_plain_loss = on_time.all() and not self._dropped
        anchor = int(np.flatnonzero(on_time)[: 1 if is_plain_loss else SUSPECTS][-1])
        time_s = float(beat.due_s(numbers[anchor]))
        self._drop(anchor + 1)
        self._last_number += self._count_gap(time_s)
        self._last_time_s, self._dropped = time_s, 0
        self._history.append((self._last_number, arrivals_s[anchor]))
        self._beat = Beat(time_s - self._last_number * self.period_s, self.period_s)

    def _count_gap(self, time_s: float) -> int:
        """How many frames on from the last trusted one a frame at this time is.

        The history reaches across the gap only if its count is plain.
        """
        if not self._history:
            return self._dropped
        span_s = time_s - self._last_time_s
        periods = span_s / self.period_s
        if abs(periods - self._dropped) < max(ON_TIME, self._error_a_frame() * periods):
            return self._dropped  # all were held up, and none was lost
        frames = max(round(periods), self._dropped)
        if frames > self._period_frames or abs(periods - frames) > ON_TIME:
            self._history.clear()
            self._gaps.append(Gap(self._last_number + frames, span_s, frames, self._dropped))
        return frames

    def _error_a_frame(self) -> float:
        """The share by which the period may be off."""
        numbers, arrivals_s = np.array(self._history).T
        lateness = beat_under(numbers, arrivals_s, self.period_s).lateness(numbers, arrivals_s)
        return period_error(lateness, self._period_frames)

    def _drop(self, count: int) -> None:
        for _ in range(count):
            self._pending.popleft()
        self._dropped += count

    def _learn_rate(self) -> None:
        """Measure the period at the start, and again if the camera changes it, as dim light makes some do."""
        if self.period_s:
            # A trickle after a stall looks steady too, so a new rate must last for the longest span.
            steady = self._steady_over(RATE_SPANS_S[-1])
            if steady and (self._has_same_period(steady.beat) or self._may_be_catching_up(steady.beat)):
                return
        else:
            brief = map(self._steady_over, RATE_SPANS_S[:-1])
            precise = (steady for steady in brief if steady and steady.period_error < PRECISE)
            steady = next(precise, None) or self._steady_over(RATE_SPANS_S[-1])
        if steady:
            self.period_s, self._period_frames = steady.beat.period_s, min(len(steady.numbers), HISTORY)
            self._history.clear()
            self._gaps.clear()

    def _steady_over(self, span_s: float) -> Steady | None:
        """The beat of the latest arrivals, if there are enough and the reader had time to spare."""
        arrivals_s = times_of(self._unexplained)
        first = min(
            int(np.searchsorted(arrivals_s, arrivals_s[-1] - span_s)) - 1, len(arrivals_s) - FEWEST_FRAMES
        )
        if first < 0:
            return None
        busy_s = self._unexplained[-1].busy_s - self._unexplained[first].busy_s
        if busy_s > MAX_BUSY_SHARE * (arrivals_s[-1] - arrivals_s[first]):
            return None
        steady = find_steady(arrivals_s[first:])
        # A few frames and a stall also fill the span, and show nothing.
        return steady if steady and (steady.numbers[-1] + 2) * steady.beat.period_s >= span_s else None

    def _may_be_catching_up(self, beat: Beat) -> bool:
        """Whether frames that come faster than before may all be ones that were held up."""
        if beat.period_s > self.period_s or self._last_number < 0:
            return False
        due = (self._pending[-1].time_s - self._last_time_s) / self.period_s
        return self._dropped + len(self._pending) < due + 1
