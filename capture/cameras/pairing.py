"""Pair two cameras' frames by time. Nothing here waits or reads a clock."""

from .timeline import Shot, Timeline

NEAREST = 0.5  # of a period
STILL_PAIRED = 0.6  # a little more, so that cameras half a period apart do not change partners
MAX_WAIT_S = 2.0  # for a partner; a timeline decides within half of this


class Pairer:
    """Gives out the trusted frames that are each other's nearest."""

    def __init__(self) -> None:
        self.eyes = Timeline(), Timeline()
        self._next_numbers: tuple[int, int] | None = None

    def _belong_together(self, left: Shot, right: Shot) -> bool:
        limit = STILL_PAIRED if (left.number, right.number) == self._next_numbers else NEAREST
        return abs(left.time_s - right.time_s) <= limit * min(eye.period_s for eye in self.eyes)

    def next_pair(self) -> tuple[Shot, Shot] | None:
        """The next pair, if both its frames are ready. Frames that can have no partner are dropped."""
        lefts, rights = (eye.ready for eye in self.eyes)
        while lefts and rights:
            if self._belong_together(lefts[0], rights[0]):
                self._next_numbers = lefts[0].number + 1, rights[0].number + 1
                return lefts.popleft(), rights.popleft()
            earlier = lefts if lefts[0].time_s < rights[0].time_s else rights
            earlier.popleft()
        waiting = lefts or rights
        while waiting and waiting[-1].time_s - waiting[0].time_s > MAX_WAIT_S:
            waiting.popleft()
        return None
