"""Frames are timed and paired from their arrivals alone, so these tests need no clock."""

import numpy as np
import pytest
from arrivals import Take, arrive, frames_of, miscount, troubled_take
from clips import same

from capture.cameras.beat import fit_beat

TAKEN_S = np.arange(400) / 25
WARM = 170  # by this frame every stream here has been found steady


def on_time(taken_s=TAKEN_S):
    return dict(enumerate(taken_s))


def after_warm_up(pairs):
    return [pair for pair in frames_of(pairs) if pair[0] >= WARM]


def test_the_beat_runs_under_late_arrivals():
    numbers = np.arange(9)
    beat = fit_beat(numbers, 5 + 0.04 * numbers + [0.03, 0, 0.01, 0.2, 0.16, 0.12, 0.01, 0, 0.02])
    assert beat == pytest.approx((5, 0.04))


@pytest.mark.parametrize("jitter_s", [0.004, 0.02, 0.035])
@pytest.mark.parametrize("seed", range(3))
def test_jitter_neither_drops_nor_mispairs(seed, jitter_s):
    rng = np.random.default_rng(seed)
    pairs = Take(*(arrive(TAKEN_S, rng, jitter_s=jitter_s) for _ in "LR"))
    assert after_warm_up(pairs)[:180] == same(range(WARM, 350))


@pytest.mark.parametrize("length_s", [0.05, 0.3, 0.8])
def test_frames_held_up_briefly_keep_their_partners_and_times(length_s):
    late = arrive(TAKEN_S, np.random.default_rng(0), jitter_s=0, held_s=[(8, 8 + length_s)])
    pairs = Take(on_time(), late)
    assert after_warm_up(pairs) == same(range(WARM, 400))
    assert [right.time_s - right.image / 25 for _, right in pairs] == pytest.approx([0.002] * len(pairs))


def test_frames_that_come_in_bunches_are_timed():
    bunched = {frame: (frame // 3 * 3 + 2) / 25 + frame % 3 / 1000 for frame in range(402)}
    assert after_warm_up(Take(on_time(np.arange(402) / 25), bunched)) == same(range(WARM, 402))


def test_the_frame_after_a_loss_is_in_doubt_and_the_count_is_true():
    pairs = Take(on_time(), {frame: t for frame, t in on_time().items() if not 250 <= frame < 260})
    assert after_warm_up(pairs) == same([*range(WARM, 250), *range(261, 400)])
    assert miscount(pairs) == [0, 0]


@pytest.mark.parametrize("loses", [False, True])
def test_a_long_gap_is_counted_truly_though_the_period_was_first_misjudged(loses):
    taken_s = np.arange(500) / 25
    misleading_s = taken_s + np.where(taken_s < 1.3, 0.01 * (1.3 - taken_s), 0)
    gap = {"lost": range(32, 200)} if loses else {"held_s": [(1.28, 8)]}
    late = arrive(misleading_s, np.random.default_rng(0), jitter_s=0, **gap)
    take = Take(on_time(taken_s), late)
    assert miscount(take) == [0, 0] and frames_of(take)[-200:] == same(range(300, 500))
    assert all(a == b for a, b in frames_of(take))


def test_a_camera_that_loses_every_sixth_frame_is_still_recorded():
    pairs = Take(on_time(), {frame: t for frame, t in on_time().items() if frame % 6})
    assert after_warm_up(pairs)[:100] == same(frame for frame in range(WARM, 400) if frame % 6 > 1)[:100]


@pytest.mark.parametrize("seed", range(18, 38))
def test_stalls_bursts_and_full_queues_never_give_a_wrong_pair(seed):
    left, right, taken = troubled_take(seed)
    pairs = Take(left, right)
    assert all(a == b for a, b in frames_of(pairs))
    assert miscount(pairs) == [0, 0]
    assert pairs[-1][0].image > 0.7 * taken


@pytest.mark.parametrize("speed", [0.5, 1.3, 2])
def test_a_backlog_that_trickles_in_evenly_is_not_taken_for_a_new_rate(speed):
    taken_s = np.arange(900) / 25
    trickle_s = 6 + 2 + (taken_s - 6) / speed
    if speed < 1:  # it falls behind for 5 s, and then catches up
        trickle_s = np.minimum(trickle_s, 13 + taken_s / 1000)
    pairs = Take(on_time(taken_s), on_time(np.where(taken_s < 6, taken_s, np.maximum(taken_s, trickle_s))))
    assert frames_of(pairs)[-1] == (899, 899) and all(a == b for a, b in frames_of(pairs))


@pytest.mark.parametrize(("before_hz", "after_hz"), [(30, 15), (15, 30), (30, 24)])
def test_cameras_that_change_their_rate_are_followed(before_hz, after_hz):
    taken_s = np.r_[np.arange(0, 5, 1 / before_hz), np.arange(5, 15, 1 / after_hz)]
    pairs = Take(on_time(taken_s), on_time(taken_s + 0.001))
    assert frames_of(pairs)[-3 * after_hz :] == same(range(len(taken_s)))[-3 * after_hz :]
    assert miscount(pairs) == [0, 0]


def test_a_reader_that_never_waits_is_not_trusted():
    assert not Take(on_time(), on_time(), busy_share=0.95)


def test_half_a_period_of_phase_does_not_flicker():
    rng = np.random.default_rng(0)
    found = after_warm_up(Take(arrive(TAKEN_S, rng), arrive(TAKEN_S + 0.02, rng)))
    assert len({left - right for left, right in found}) == 1 and len(found) >= 199


def test_unequal_rates_pair_the_nearest():
    found = frames_of(Take(on_time(), on_time(np.arange(180) / 15)))
    assert len(found) >= 165
    assert max(abs(left / 25 - right / 15) for left, right in found) < 0.0201
