"""Faults are found and corrected, and good footage raises no alarm."""

import cv2
import numpy as np
import pytest
from clips import FOOTAGE, FRAMES, codes, film, needs_shared, numbers, same, source_of, write_pair

import capture
from capture import FootageSettings, InputError, PatchSettings, extract, inspect, open_footage
from capture.footage import decoding
from capture.survey.synchrony import synchronise

FEW = PatchSettings(samples=600)


@pytest.mark.parametrize(
    "rig",
    [
        {},
        {"vergence_deg": 3},
        {"vergence_deg": 10, "seed": 4},
        {"baseline_m": 0.02, "speed": 0.3},
        {"speed": 6},
    ],
    ids=str,
)
def test_good_rigs_raise_no_alarm(rig):
    assert codes(synchronise(source_of(film(**rig)))) == set()


@pytest.mark.parametrize("delay", [3, -3, 1, 11])
def test_a_late_start_is_corrected(tmp_path, delay):
    left, right = film()
    paths = write_pair(tmp_path, [left[max(-delay, 0) :], right[max(delay, 0) :]])
    source = open_footage(*paths)
    assert numbers(source) == same(range(abs(delay), FRAMES))
    assert codes(source) == {"offset"}
    assert numbers(open_footage(*paths, FootageSettings(offset=delay))) == numbers(source)
    assert numbers(open_footage(*paths, FootageSettings(offset=0)))[0] == (max(-delay, 0), max(delay, 0))


def panning(seed):
    """A horizontal pan, where the rows agree at any delay."""
    scene = cv2.GaussianBlur(np.random.default_rng(0).uniform(-400, 650, (200, 1000)), (0, 0), 2).clip(0, 255)
    places = 300 + np.cumsum(np.random.default_rng(seed).integers(-6, 7, 60))
    return np.array([[scene[:, x + d : x + d + 240] for x in places] for d in (0, 5)], np.uint8)


def test_a_delay_that_leaves_the_rows_aligned_is_found():
    left, right = panning(1)
    assert synchronise(source_of([left, right[4:]])).frames[0].tolist() == [4, 0]
    assert "unsynchronised" in codes(synchronise(source_of([left, panning(2)[1]])))


@pytest.mark.parametrize(
    ("code", "eyes"),
    [
        ("unsynchronised", lambda: [film()[0], film(seed=2)[1]]),
        ("identical", lambda: [film()[0]] * 2),
        ("still", lambda: film(speed=0, frames=20)),
    ],
)
def test_useless_footage_is_refused_unless_allowed(tmp_path, code, eyes):
    source = open_footage(*write_pair(tmp_path, eyes()))
    assert codes(source) == {code}
    with pytest.raises(InputError, match=code):
        extract(source, PatchSettings(samples=600, eye_movements="none"))
    control = PatchSettings(samples=600, recipe="poster", condition="random")
    assert len(extract(source, control, allow_faults=True)) == 600


def test_misaligned_rows_are_corrected():
    source = source_of(film(tilt_deg=2, roll_deg=3, distortion=-0.2, vergence_deg=4))
    summary = inspect(source).summary()
    assert [finding["code"] for finding in summary["findings"]] == ["rows-misaligned"]
    assert summary["row_error_px"] > 5
    assert summary["aligned_row_error_px"] < 0.25
    assert np.median(extract(source, FEW).records["confidence"]) > 0.85


@pytest.mark.parametrize("gain", [0.6, 1.5])
def test_unequal_exposure_is_corrected(gain):
    source = source_of([film()[0], (gain * film()[1]).clip(0, 255).astype(np.uint8)])
    assert codes(source) == {"exposure"}
    left, right = np.median(extract(source, FEW).pixels, (0, 1, 3, 4))
    assert left == pytest.approx(right, rel=0.03)


def test_inspection_decodes_only_a_sample(tmp_path, monkeypatch):
    loop = np.r_[:FRAMES, FRAMES - 2 : 0 : -1][np.arange(6000) % (2 * FRAMES - 2)]
    paths = write_pair(tmp_path, film()[:, :, 60:180:2, 80:240:2][:, loop])
    decoded, seek = [], decoding.seek

    def counting(*arguments):
        for frame in seek(*arguments):
            decoded.append(frame.pts)
            yield frame

    monkeypatch.setattr(decoding, "seek", counting)
    monkeypatch.setattr("capture.survey.holding.HOLD_BYTES", 0)
    assert inspect(open_footage(*paths), PatchSettings(size_px=16)).summary()["pairs"] == 6000
    assert 0 < len(decoded) < 2500


@needs_shared
def test_real_footage():
    drive = (
        open_footage(FOOTAGE / "kitti-drive", settings=FootageSettings(end_s=8), defer=True).held().settled()
    )
    assert codes(drive) == {"rows-misaligned"}
    left, right = np.array([pair[2:] for pair in drive]).swapaxes(0, 1)
    assert synchronise(capture.StereoSource.from_arrays(left, right[3:])).frames[0].tolist() == [3, 0]
    assert codes(open_footage(FOOTAGE / "euroc-still")) == {"still"}
