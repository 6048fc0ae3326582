"""Pair two cameras' frames by time. Nothing here waits or reads a clock."""

from collections import deque

import numpy as np

from .camera import Shot

CROWDED = 0.4  # of a period: frames that arrive this close together were held up on their way
MAX_SKEW = 0.6  # of a period; a little over a half, so that pairs do not flicker at the boundary
HISTORY = 100
MAX_WAIT_S = 2.0


class Timeline:
    """One camera's frames, with the times of those that arrived in a burst put right."""

    def __init__(self) -> None:
        self.ready: deque[Shot] = deque()
        self.period_s = 0.0
        self.missed = 0  # frames that the camera never delivered, judged by the gaps
        self._burst: list[Shot] = []
        self._arrivals_s: deque[float] = deque(maxlen=HISTORY)
        self._latest_s = -np.inf

    def observe(self, arrival_s: float) -> None:
        """Learn the period. Spans of several frames even out the jitter, and their median ignores stalls."""
        self._arrivals_s.append(arrival_s)
        times_s, span = np.array(self._arrivals_s), min(4, len(self._arrivals_s) - 1)
        if span:
            self.period_s = float(np.median(times_s[span:] - times_s[:-span])) / span

    def add(self, shot: Shot) -> None:
        self.observe(shot.time_s)
        if self._burst and shot.time_s - self._burst[-1].time_s >= CROWDED * self.period_s:
            self.release(shot.time_s)
        self._burst.append(shot)

    def release(self, next_s: float) -> None:
        """A burst's frames were taken a period apart, up to the next frame that came on time."""
        if len(self._burst) > 1:
            last_s = min(self._burst[-1].time_s, next_s - self.period_s)
            times_s = last_s - self.period_s * np.arange(len(self._burst))[::-1]
            self._burst = [Shot(float(time_s), shot.image) for time_s, shot in zip(times_s, self._burst)]
        for shot in self._burst:
            step_s = shot.time_s - self._latest_s
            if np.isfinite(step_s) and step_s > 1.75 * self.period_s:
                self.missed += round(step_s / self.period_s) - 1
            self._latest_s = max(shot.time_s, self._latest_s + 1e-3)
            self.ready.append(Shot(self._latest_s, shot.image))
        self._burst = []


class Pairer:
    """Gives out the frames that are each other's nearest, and counts the rest."""

    def __init__(self) -> None:
        self.eyes = Timeline(), Timeline()
        self.unpaired = [0, 0]
        self._started = False

    def _discard(self, eye: int) -> None:
        self.eyes[eye].ready.popleft()
        self.unpaired[eye] += self._started  # one camera always starts first, which is no loss

    def next_pair(self) -> tuple[Shot, Shot] | None:
        queues = [eye.ready for eye in self.eyes]
        period_s = min(eye.period_s for eye in self.eyes)
        while all(queues):
            early = int(queues[1][0].time_s < queues[0][0].time_s)
            other_s = queues[1 - early][0].time_s
            skew_s = other_s - queues[early][0].time_s
            outdone = (
                len(queues[early]) > 1 and abs(queues[early][1].time_s - other_s) < skew_s - 0.2 * period_s
            )
            if skew_s <= MAX_SKEW * period_s and not outdone:
                self._started = True
                return queues[0].popleft(), queues[1].popleft()
            self._discard(early)
        for eye, queue in enumerate(queues):
            while queue and queue[-1].time_s - queue[0].time_s > MAX_WAIT_S:
                self._discard(eye)
        return None
