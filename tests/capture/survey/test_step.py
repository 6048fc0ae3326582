"""The eyes' step is followed through a whole recording, and no wrong pair remains."""

import functools
import re

import cv2
import numpy as np
import pytest
from clips import FOOTAGE, codes, film, needs_shared, numbers, same, write_pair, write_video

from capture import FootageSettings, StereoSource, inspect, open_footage
from capture.footage.track import ArrayTrack
from capture.survey import delays
from capture.survey.synchrony import synchronise

COUNT = 100
ALL = np.arange(COUNT)
DOUBT = 24  # the most good pairs that one slip may cost


def texture(seed, height, width):
    noise = np.random.default_rng(seed).normal(size=(height, width))
    pattern = sum(size * cv2.GaussianBlur(noise, (0, 0), size) for size in (1.2, 4))
    return (120 + 40 * pattern / pattern.std()).clip(0, 255).astype(np.uint8)


SCENE, OBJECT = texture(0, 300, 600), texture(1, 50, 30)


def wandering(times, seed=0):
    """(time, xy) in pixels: an uneven path, known between frames too."""
    rng = np.random.default_rng(seed)
    rates = np.geomspace(0.05, 1.5, 12)[:, None] * rng.uniform(0.8, 1.2, (12, 2))
    waves = np.sin(rates * np.asarray(times)[:, None, None] + rng.uniform(0, 7, (12, 2))) / rates
    return waves.sum(1) * [0.9, 0.4]


def shaken(times, eye, seed=0):
    """What one eye of a hand-held rig sees. No number is drawn in, since that would give the step away."""
    places = wandering(times, seed) + np.array([300 + 5 * eye, 150])
    return np.array([cv2.getRectSubPix(SCENE, (160, 120), place) for place in places.tolist()])


@functools.cache
def hand_held():
    return np.array([shaken(ALL, eye) for eye in (0, 1)])


@functools.cache
def webcams():
    """Fixed cameras with unequal, flickering exposure, before which one thing moves."""
    rng = np.random.default_rng(0)
    eyes = np.array([[SCENE[:120, shift : shift + 160]] * COUNT for shift in (0, 3)])
    for frame, (x, y) in enumerate((wandering(ALL) + np.array([70, 35])).round().astype(int)):
        eyes[0, frame, y : y + 50, x : x + 30] = eyes[1, frame, y : y + 50, x - 9 : x + 21] = OBJECT
    gains = np.array([[1], [0.7]]) + rng.normal(0, 0.03, (2, COUNT))
    return (eyes * gains[..., None, None] + rng.normal(0, 1, eyes.shape)).clip(0, 255).astype(np.uint8)


def without(*frames):
    return np.delete(ALL, np.r_[frames])


def held(start, end):
    return np.where((start < ALL) & (end > ALL), start, ALL)


def followed(eyes, left, right):
    """The source that shows these of the eyes' frames, and which two each of its pairs then shows."""
    source = synchronise(StereoSource.from_arrays(eyes[0][left], eyes[1][right]))
    return source, left[source.frames[:, 0]], right[source.frames[:, 1]]


def found(source):
    return [finding.code for finding in source.findings]


FAULTS = {
    "right loses one": (ALL, without(55), ["slipped"], 1),
    "left loses three": (without(40, 41, 42), ALL, ["slipped"], 1),
    "left loses many near the end": (without(*range(68, 84)), ALL, ["slipped"], 1),
    "drifting": (ALL, without(24, 49, 74, 98), ["slipped"], 4),
    "late, then each slips": (without(70, 71), without(0, 1, 2, 35), ["offset", "slipped"], 2),
    "frozen to the end": (ALL, held(55, COUNT), ["frozen"], 1),
    "frozen twice": (np.minimum(held(20, 30), held(60, 62)), ALL, ["frozen"], 1),
    "late, then frozen": (ALL, held(50, 60)[4:], ["offset", "frozen"], 1),
    "frozen, then behind": (ALL, np.r_[:40, [39] * 10, 40:COUNT], ["slipped", "frozen"], 1),
}


@pytest.mark.parametrize(
    ("scene", "fault"),
    [(hand_held, fault) for fault in FAULTS] + [(webcams, "right loses one"), (webcams, "late, then frozen")],
)
def test_no_wrong_pair_remains(scene, fault):
    left, right, expected, slips = FAULTS[fault]
    source, lefts, rights = followed(scene(), left, right)
    assert lefts.tolist() == rights.tolist()
    assert found(source) == expected
    assert len(source) >= len(np.intersect1d(left, right)) - min(slips * DOUBT, COUNT // 2)
    assert source.gaps[np.diff(lefts) != 1].all()
    assert not source.gaps[(np.diff(source.frames, axis=0) == 1).all(1)].any()
    assert not source.missing.any()
    assert source.skews_s.max() < 1e-9


@pytest.mark.parametrize("frames", [ALL, held(40, 60), ALL * 0], ids=["clean", "stalled", "still"])
@pytest.mark.parametrize("scene", [hand_held, webcams])
def test_eyes_in_step_are_left_alone(scene, frames):
    source = StereoSource.from_arrays(*scene()[:, frames])
    assert synchronise(source) is source


def test_findings_give_the_times():
    (frozen,) = followed(hand_held(), ALL, held(50, 75))[0].findings
    assert "right eye freezes once, from 2.00 to 2.96 s" in frozen.message
    (slipped,) = followed(hand_held(), ALL, without(18, 38, 58, 78))[0].findings
    assert re.search(r"4 times, within 0\.\d\d to 0\.\d\d s, 1\..* and 1 more", slipped.message)


def test_a_hole_in_the_times_is_still_a_gap(tmp_path):
    kept = np.r_[:12, 15:60]
    left = write_video(tmp_path / "left.mp4", film()[0][kept], times_s=kept / 25)
    source = open_footage(left, write_video(tmp_path / "right.mp4", np.delete(film()[1], 35, 0)))
    assert all(left == right for left, right in numbers(source))
    summary = inspect(source).summary()
    messages = {finding["code"]: finding["message"] for finding in summary["findings"]}
    assert set(messages) == {"gap", "slipped"}
    assert "once, at 0.44 s" in messages["gap"]
    assert (source.gaps.sum(), summary["gaps"], summary["skew_s"]["max"]) == (2, 1, 0)


@pytest.mark.parametrize("stated_hz", [(30, 25), (30, 30)])
@pytest.mark.parametrize("order", [1, -1])
def test_thirty_against_twenty_five(stated_hz, order):
    times = [ALL * 1.0, ALL[:83] * 1.2][::order]
    tracks = [ArrayTrack(shaken(times[eye], eye), stated_hz[::order][eye], "eye") for eye in (0, 1)]
    source = synchronise(StereoSource.from_tracks(*tracks, "eyes", (0, 0)))
    lefts, rights = (times[eye][source.frames[:, eye]] for eye in (0, 1))
    assert abs(lefts - rights).max() < 0.25
    assert len(source.unbroken(1)) > 25
    assert np.diff(lefts)[source.unbroken(1)].max() < 1.25
    assert found(source) == (["slipped"] if stated_hz == (30, 30) else [])
    assert not source.missing.any()


def test_an_eye_at_twice_the_rate_has_no_gaps():
    left, right = hand_held()
    tracks = ArrayTrack(left, 60, "left"), ArrayTrack(right[::2], 30, "right")
    source = synchronise(StereoSource.from_tracks(*tracks, "eyes", (0, 0)))
    assert (len(source), source.gaps.any(), source.findings) == (50, False, ())


def test_eyes_that_are_never_in_step():
    left, right = hand_held()
    for other in (right[::-1], shaken(ALL, 1, seed=2), right[ALL * 0]):
        assert found(synchronise(StereoSource.from_arrays(left, other)))[-1] == "unsynchronised"
    assert found(followed(webcams(), ALL, ALL[::-1])[0]) == ["unsynchronised"]


def test_a_stretch_from_another_take_is_left_out():
    left, right = hand_held()
    source = synchronise(StereoSource.from_arrays(left, [*right[:60], *shaken(ALL[60:], 1, seed=1)]))
    assert found(source) == ["slipped"]
    assert source.frames.tolist() == [[frame, frame] for frame in range(len(source))]
    assert 40 <= len(source) <= 60


def test_a_given_offset_stands(tmp_path):
    shown = without(0, 1, 50)
    paths = write_pair(tmp_path, [hand_held()[0], hand_held()[1][shown]])
    true = open_footage(*paths, FootageSettings(offset=2))
    assert found(true) == ["slipped"]
    assert true.frames[:, 0].tolist() == shown[true.frames[:, 1]].tolist()
    false = open_footage(*paths, FootageSettings(offset=0))
    assert (found(false), false.frames.tolist()) == ([], [[frame, frame] for frame in range(97)])


def test_a_trimmed_stretch_is_followed(tmp_path):
    shown = without(10, 11, 55)
    paths = write_pair(tmp_path, [hand_held()[0], hand_held()[1][shown]])
    source = open_footage(*paths, FootageSettings(start_s=1, end_s=3.6))
    assert source.frames[:, 0].tolist() == shown[source.frames[:, 1]].tolist()
    assert 25 <= source.frames[0, 0] < 30
    assert 80 < source.frames[-1, 0] < 90


def test_one_half_of_a_picture_freezes(tmp_path):
    left, right = film()
    path = write_video(tmp_path / "both.mp4", np.concatenate([left, right[np.minimum(ALL[:60], 40)]], axis=2))
    stages = set()
    source = open_footage(path, defer=True).settled(lambda stage, done, total: stages.add((stage, total)))
    assert numbers(source) == same(range(40))
    assert codes(source) == {"frozen"}
    assert ("Following the eyes' step", 59) in stages


def test_drift_is_followed_beyond_the_reach_of_one_block(monkeypatch):
    for name, value in {"REACH": 6, "BLOCK": 50, "LOOK_AHEAD": 30}.items():
        monkeypatch.setattr(delays, name, value)
    true = -(np.arange(600) // 30)
    path = delays.best_path(lambda steps, tried: 1.5 * (true[steps, None] == tried), len(true))
    assert path.delays.tolist() == true.tolist()
    assert 0.8 < path.sure.mean() < 1


@needs_shared
def test_the_drive():
    drive = open_footage(FOOTAGE / "kitti-drive", settings=FootageSettings(end_s=6), defer=True)
    eyes = np.array([[image[::2, ::2] for image in pair[2:]] for pair in drive]).swapaxes(0, 1)
    source, lefts, rights = followed(eyes, ALL[:60], without(30)[:59])
    assert (lefts.tolist(), found(source)) == (rights.tolist(), ["slipped"])
    assert found(synchronise(StereoSource.from_arrays(eyes[0], eyes[1, ::-1]))) == ["unsynchronised"]
