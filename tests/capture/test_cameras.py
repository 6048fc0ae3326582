import numpy as np
import pytest

from capture.cameras.camera import Shot, is_camera
from capture.cameras.pairing import Pairer


def pair_up(left, right):
    """Feed {frame: arrival} in order of arrival, after a warm-up. Returns the pairs and the drops."""
    pairer, pairs = Pairer(), []
    for timeline, arrivals in zip(pairer.eyes, (left, right)):
        period_s = np.median(np.diff(list(arrivals.values())))
        for step in range(-15, 0):
            timeline.observe(step * period_s)
    events = sorted(
        (time_s, eye, frame) for eye, each in enumerate((left, right)) for frame, time_s in each.items()
    )
    for time_s, eye, frame in events:
        pairer.eyes[eye].add(Shot(time_s, frame))
        while shots := pairer.next_pair():
            pairs.append((shots[0].image, shots[1].image))
    return pairs, [timeline.missed + unpaired for timeline, unpaired in zip(pairer.eyes, pairer.unpaired)]


def steady(count=200, period_s=0.04, phase_s=0):
    return {frame: frame * period_s + phase_s for frame in range(count)}


@pytest.mark.parametrize("seed", range(5))
def test_jitter_neither_drops_nor_mispairs(seed):
    rng = np.random.default_rng(seed)
    pairs, dropped = pair_up(*({f: t + rng.uniform(0, 0.02) for f, t in steady().items()} for _ in "LR"))
    assert pairs == [(frame, frame) for frame in range(199)]
    assert dropped == [0, 0]


@pytest.mark.parametrize("seed", range(20))
def test_frames_held_up_and_delivered_late_keep_their_partners(seed):
    rng = np.random.default_rng(seed)
    start_s, end_s = 2, 2 + rng.uniform(0.02, 1.5)
    late, previous_s = {}, -1
    for frame, time_s in steady().items():
        late[frame] = previous_s = max(end_s if start_s <= time_s < end_s else time_s, previous_s + 0.002)
    pairs, dropped = pair_up(steady(), late)
    assert all(left == right for left, right in pairs)
    assert len(pairs) + dropped[0] == 199
    assert dropped[0] <= 1


def test_lost_frames_are_counted_in_both_eyes():
    pairs, dropped = pair_up(steady(), {f: t for f, t in steady().items() if not 50 <= f < 60})
    assert pairs == [(frame, frame) for frame in range(199) if not 50 <= frame < 60]
    assert dropped == [10, 10]


def test_half_a_period_of_phase_does_not_flicker():
    rng = np.random.default_rng(0)
    pairs, dropped = pair_up(steady(), {f: t + rng.normal(0, 0.001) for f, t in steady(phase_s=0.02).items()})
    assert len({left - right for left, right in pairs}) == 1
    assert dropped == [0, 0]


def test_unequal_rates_pair_the_nearest():
    pairs, dropped = pair_up(steady(250), steady(150, 1 / 15))
    assert len(pairs) >= 148
    assert max(abs(left / 25 - right / 15) for left, right in pairs) < 0.0201
    assert dropped == pytest.approx([100, 0], abs=2)


def test_cameras_are_told_from_files(tmp_path):
    assert all(map(is_camera, ["0", "/dev/video99", "rtsp://127.0.0.1/a"]))
    assert not any(map(is_camera, ["left.mp4", str(tmp_path)]))
