"""Eyes that are swapped, turned, zoomed or copied are corrected, or refused for the true cause."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from clips import FOOTAGE, film, needs_shared, source_of, write_images

import capture
from capture import FootageSettings, InputError, PatchSettings, inspect, open_footage
from capture.calibration.model import Lens, camera_matrix
from capture.survey.findings import UNSYNCHRONISED
from capture.survey.recording import Recording
from capture.vision import matching

RNG = np.random.default_rng


def clip(**rig):
    """A few frames, far apart, without the stamp."""
    return film(frames=6, speed=20, **rig)[:, :, 8:]


def opened(eyes, **settings):
    return open_footage(source_of(eyes), settings=FootageSettings(**settings))


def frames_of(source):
    return np.array([pair[2:] for pair in source]).swapaxes(0, 1)


def found(source):
    return [finding.code for finding in source.findings]


def surveyed(eyes, **settings):
    source = eyes if isinstance(eyes, capture.StereoSource) else source_of(eyes)
    return inspect(source, PatchSettings(**settings)).survey


def refusals(eyes, **settings):
    return [finding.code for finding in surveyed(eyes, **settings).refusals]


def noisy(images, sd):
    return (images + RNG(1).normal(0, sd, np.shape(images))).clip(0, 255).astype(np.uint8)


def captioned(eyes):
    eyes = eyes.copy()
    for image in eyes.reshape(-1, *eyes.shape[2:]):
        cv2.putText(image, "Site 4, north gate 48", (10, 215), 0, 0.8, 255, 2)
    return eyes


def wall(shifts_px):
    """Views of a flat scene that pans. Each eye's disparity is the same all over."""
    scene = cv2.GaussianBlur(RNG(0).uniform(-400, 650, (160, 700)), (0, 0), 2)
    return noisy([[scene[:, x + shift : x + shift + 200] for x in range(0, 30, 5)] for shift in shifts_px], 2)


@pytest.mark.parametrize("rig", [{}, {"vergence_deg": 6}, {"vergence_deg": -3}], ids=str)
def test_swapped_eyes_are_corrected_and_others_left(rig):
    eyes = clip(**rig)
    for given, findings in ((eyes, []), (eyes[::-1], ["swapped"])):
        source = opened(given)
        assert (found(source), source.sign_verified) == (findings, True)
        assert np.array_equal(frames_of(source), eyes)


def test_occlusions_outweigh_the_ground_when_the_rig_is_upside_down():
    upside_down = clip()[..., ::-1, ::-1]
    assert np.array_equal(frames_of(opened(upside_down)), upside_down[::-1])
    assert found(opened(upside_down[::-1])) == []


def test_eyes_that_were_cropped_to_put_all_behind_the_screen_are_not_swapped():
    left, right = clip()
    source = opened([left[..., 40:], right[..., :-40]])
    assert (found(source), source.sign_verified) == ([], True)


def test_a_bumped_camera_does_not_hide_a_swap():
    left, right = clip()
    bumped = np.array([np.roll(image, 5 * (index // 2), 0) for index, image in enumerate(right)])
    assert found(opened([bumped, left])) == ["swapped"]


def test_a_caption_has_no_say_and_gives_no_patches():
    survey = surveyed(captioned(clip()[::-1]), scale=1)
    assert found(survey) == ["swapped"]
    assert np.quantile(survey.disparities_px, 0.02) > 1
    assert not survey.stretches[0].geometry.corners(8)[:, 200:208, 15:240].any()
    assert survey.stretches[0].geometry.valid[:, :180].all()


@pytest.mark.parametrize(("order", "swap_eyes"), [(1, True), (-1, False)])
def test_the_user_overrules_the_scene_and_is_told(order, swap_eyes):
    source = opened(clip()[::order], swap_eyes=swap_eyes)
    assert np.array_equal(frames_of(source), clip()[::-1])
    assert source.sign_verified is False
    assert f"With --{'' if swap_eyes else 'no-'}swap-eyes" in source.findings[0].message


def test_an_unclear_sign_is_left_to_a_calibration(tmp_path):
    eyes = wall([6, 0])
    source = opened(eyes)
    assert (found(source), source.sign_verified) == ([], False)

    lens = Lens(camera_matrix(200, 200, 99.5, 79.5))
    capture.Calibration((lens, lens), np.eye(3), [-0.1, 0, 0], (200, 160)).save(tmp_path / "rig.yaml")
    for order, findings in ((1, ["swapped"]), (-1, [])):
        source = open_footage(source_of(eyes[::order]), calibration=tmp_path / "rig.yaml")
        assert (found(source), source.sign_verified) == (findings, True)


def test_photographs_are_judged_each_with_its_own_rows(tmp_path):
    for index, (left, right) in enumerate(zip(*clip())):
        rows = 200 - 10 * index
        write_images(tmp_path / "left", [right[3 * index :][:rows]], first=index)
        write_images(tmp_path / "right", [left[:rows]], first=index)
    source = open_footage(tmp_path, settings=FootageSettings(stills=True))
    assert (found(source), source.sign_verified) == (["swapped"], True)


def test_a_deferred_swap_is_written_and_recorded(tmp_path):
    settings = FootageSettings(swap_eyes=True, offset=0)
    source = open_footage(source_of(clip()[::-1]), settings=settings, defer=True)
    capture.write_footage(source, tmp_path / "clip.mkv")
    written = open_footage(tmp_path / "clip.mkv", settings=FootageSettings(swap_eyes=False))
    assert np.array_equal(frames_of(written), clip())
    assert Recording.from_record(surveyed(source).describe().record()).reading == settings


def test_only_arrays_are_opened_later():
    world = capture.World().footage()
    assert capture.survey.as_sources(world) == [world]
    assert (world.sign_verified, world.swapped().sign_verified) == (True, False)
    trimmed = capture.survey.as_sources(source_of(clip()).between(0.05))[0]
    assert trimmed.pending
    assert trimmed.delayed(1).frames[0, 0] == 2
    with pytest.raises(InputError, match="open already"):
        open_footage(trimmed)


@pytest.mark.parametrize(("eye", "axes"), [(1, (1, 2)), (0, (1, 2)), (1, 2), (0, 2), (1, 1)], ids=str)
def test_a_flipped_eye_is_flipped_back(eye, axes):
    eyes = clip().copy()
    eyes[eye] = np.flip(eyes[eye], axes)
    source = opened(eyes)
    assert (found(source), source.sign_verified) == (["flipped"], True)
    assert np.array_equal(frames_of(source), clip())


@pytest.mark.parametrize(("eye", "zoom"), [(1, 1.1), (0, 1.5)])
def test_a_zoomed_eye_is_shrunk(eye, zoom):
    eyes = clip().copy()
    matrix = cv2.getRotationMatrix2D((159.5, 115.5), 0, zoom)
    eyes[eye] = [cv2.warpAffine(image, matrix, (320, 232)) for image in eyes[eye]]
    source = opened(eyes)
    assert found(source) == ["zoomed"]
    middles = [each[eye, :, 60:170, 80:240].ravel() for each in (frames_of(source), clip())]
    assert np.corrcoef(*middles)[0, 1] > 0.95
    assert found(opened(eyes, as_recorded=True)) == []


@pytest.mark.parametrize("turns", [1, -1])
def test_a_vertical_rig_is_turned(turns):
    source = opened(np.rot90(clip(), turns, axes=(2, 3)))
    assert found(source) == ["vertical-rig"]
    assert np.array_equal(frames_of(source), clip())


def test_eyes_that_are_out_of_step_are_not_redrawn():
    left, right = clip()
    survey = surveyed([left[:3], right[3:]])
    assert found(survey) == ["unsynchronised"]


def test_a_shifted_copy_is_identical_but_a_flat_scene_is_not():
    left = clip()[0]
    assert refusals([left[..., :-6], left[..., 6:]]) == ["identical"]
    survey = surveyed(wall([0, 6]))
    assert (found(survey), survey.refusals) == (["flat"], [])


def test_noise_is_named_and_its_cure_works():
    source = opened(noisy(clip(), 30))
    (refusal,) = surveyed(replace(source, findings=(UNSYNCHRONISED,))).refusals
    assert refusal.code == "indistinct"
    assert refusals(source, scale=float(refusal.message.split()[-1].rstrip("."))) == []


@pytest.mark.parametrize("gains", [[[0.55, 1], [1, 0.6]], [[1, 0.9], [0.6, 1]]], ids=["RGGB", "GRBG"])
def test_a_raw_mosaic_is_removed(tmp_path, gains):
    raw = (16 * clip().astype(float) * np.tile(gains, (116, 160))).astype(np.uint16)
    source = open_footage(write_images(tmp_path / "a", raw[0, :1]), write_images(tmp_path / "b", raw[1, :1]))
    assert found(source) == ["raw-mosaic"]
    phases = frames_of(source).reshape(-1, 2, 160, 2).mean((0, 2))
    assert np.ptp(phases) < 1


def test_a_projectors_dots_are_refused_but_a_still_scene_is_no_pattern():
    dots = 450 * cv2.GaussianBlur((RNG(0).random((232, 320)) < 0.02).astype(float), (0, 0), 0.9)
    both = np.array([dots, np.roll(dots, -12, 1)])[:, None]
    assert refusals(noisy(0.7 * clip() + both, 1)) == ["fixed-pattern"]
    soft = np.array([[cv2.GaussianBlur(eye[0], (0, 0), 3)] * 2 for eye in clip()])
    assert refusals(noisy(0.7 * soft + both, 1)) == ["fixed-pattern"]
    daylight = np.linspace(0.4, 1, 6)[:, None, None]
    assert found(opened(noisy(clip()[:, :1] * daylight, 1))) == []


def test_a_caption_on_a_still_scene_is_no_reason_to_refuse():
    eyes = captioned(noisy(clip()[:, [0] * 4], 1))
    assert set(refusals(eyes)) <= {"still"}


def test_no_pair_of_good_footage_is_matched_twice(monkeypatch):
    calls, pair_features = [], matching.pair_features
    monkeypatch.setattr(matching, "pair_features", lambda *given: calls.append(1) or pair_features(*given))
    surveyed(noisy(np.tile(clip(), (1, 2, 1, 1))[:, :11], 1.1), lag=1)
    assert len(calls) == 11


@needs_shared
@pytest.mark.parametrize(("order", "findings"), [(1, []), (-1, ["swapped"])])
def test_a_real_photograph(order, findings):
    source = open_footage(*[FOOTAGE / "middlebury" / "cones" / f"im{eye}.png" for eye in "LR"][::order])
    assert (found(source), source.sign_verified) == (findings, True)
