"""A model of when a camera's frames reach the recorder, through queues, stalls and a busy processor."""

import numpy as np

from capture.cameras.pairing import Pairer
from capture.cameras.timeline import Arrival


def after_pauses(time_s, pauses_s):
    for start_s, end_s in pauses_s:
        if start_s <= time_s < end_s:
            time_s = end_s
    return time_s


def arrive(taken_s, rng, *, jitter_s=0.002, queue=np.inf, reader_pauses_s=(), held_s=(), lost=(), load=0.0):
    """{frame: arrival}. A full `queue` loses new frames, as a driver does. `load` delays the reader."""
    arrivals, free_s, read_s = {}, -np.inf, []
    for frame, time_s in enumerate(taken_s):
        sent_s = after_pauses(time_s + rng.uniform(0, jitter_s), held_s)
        if frame in lost or len(read_s) - np.searchsorted(read_s, sent_s) >= queue:
            continue
        busy_s = 0.002 + (rng.random() < load) * rng.exponential(0.012)
        arrivals[frame] = free_s = after_pauses(max(sent_s, free_s) + busy_s, reader_pauses_s)
        read_s.append(free_s)
    return arrivals


class Take(list):
    """The pairs of shots from two {frame: arrival}. A shot's image is its frame."""

    def __init__(self, left, right, busy_share=0.1):
        self.pairer = Pairer()
        events = [(t, eye, frame) for eye, each in enumerate((left, right)) for frame, t in each.items()]
        for time_s, eye, frame in sorted(events):
            self.pairer.eyes[eye].add(Arrival(time_s, busy_share * time_s, frame))
            while shots := self.pairer.next_pair():
                self.append(shots)


def frames_of(take):
    return [(left.image, right.image) for left, right in take]


def miscount(take):
    """For each eye, by how many frames its count from the first pair to the last is off."""
    eyes = zip(take.pairer.eyes, take[0], take[-1])
    return [eye.frames_taken(first, last) - (last.image - first.image + 1) for eye, first, last in eyes]


def troubled_take(seed):
    """Both eyes' arrivals over half a minute of random stalls, and the number of frames taken."""
    rng = np.random.default_rng(seed)
    taken_s = np.arange(0, 30, 1 / rng.choice([10, 15, 25, 29.97, 60]))
    starts_s = 2.5 + np.cumsum(np.r_[0, rng.uniform(0.6, 8, 3)])
    pauses_s = [
        (start_s, start_s + rng.choice([0.1, 0.5, 1, 2, 3, 5])) for start_s in starts_s if start_s < 22
    ]
    kinds = rng.integers(3, size=len(pauses_s))
    reader, held, silent = ([pause for pause, kind in zip(pauses_s, kinds) if kind == k] for k in range(3))
    shared = {
        "jitter_s": rng.choice([0.002, 0.5 * taken_s[1]]),
        "queue": rng.choice([1, 4, 40, np.inf]),
        "reader_pauses_s": reader,
        "load": rng.choice([0, 0.1, 0.3]),
    }
    lost = {frame for frame, time_s in enumerate(taken_s) if after_pauses(time_s, silent) != time_s}
    return (
        arrive(taken_s, rng, **shared),
        arrive(taken_s, rng, held_s=held, lost=lost, **shared),
        len(taken_s),
    )
