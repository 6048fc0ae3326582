"""The footage settles what a calibration's file leaves open."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from clips import source_of, write_images
from lenses import (
    COUNTED_FROM_ONE,
    DISTORTIONS,
    MATRICES,
    SIZE,
    R,
    T,
    check_rectifies,
    filmed,
    matrices,
    parallel,
    store,
    tables,
)
from rigs import FOCAL, MATRIX, SHIFT

from capture import Calibration, FootageSettings, InputError, open_footage, read_calibration
from capture.calibration.fitting import apply_given, apply_nearby
from capture.calibration.model import Lens
from cyclopean.cli import run

IDEAL = Calibration((Lens(MATRIX), Lens(MATRIX)), np.eye(3), SHIFT)
TABLE_NAMES = ["stereoMapL_x", "stereoMapL_y", "stereoMapR_x", "stereoMapR_y"]


def applied(eyes, path, entries):
    return apply_given(source_of(eyes), read_calibration(store(path, entries)))


def as_folder(folder, eyes):
    for name, eye in zip(("left", "right"), eyes):
        write_images(folder / name, eye)
    return folder


def check_is_parallel(source):
    """It must show what the parallel rig saw: rows in line, and the same positive disparities."""
    assert "calibration" not in {finding.code for finding in source.findings}
    found, true = source.glance().matches, source_of(parallel()).glance().matches
    assert np.median(abs(found.displacements_px[:, 1])) < 0.3
    disparity_px, true_px = (-np.median(each.displacements_px[:, 0]) for each in (found, true))
    assert true_px > 2
    assert disparity_px == pytest.approx(true_px, abs=0.8)


def as_wired():
    """The rig as it is calibrated with its cameras in the wrong order."""
    (m1, m2), (d1, d2) = MATRICES[::-1], DISTORTIONS["pinhole"][::-1]
    return {"M1": m1, "M2": m2, "D1": d1, "D2": d2, "R": R.T, "T": -R.T @ T}


@pytest.mark.parametrize(
    "entries",
    [matrices(), as_wired(), dict(zip(TABLE_NAMES, tables()[2:] + tables()[:2]))],
    ids=["in order", "as wired", "tables as wired"],
)
def test_a_calibration_follows_the_eyes(tmp_path, entries):
    folder = as_folder(tmp_path / "clip", filmed()[::-1])
    path = store(tmp_path / "rig.npz", entries)
    source = open_footage(folder, None, FootageSettings(swap_eyes=True), calibration=path)
    check_is_parallel(source)
    check_rectifies(source.calibration)


@pytest.mark.parametrize("entries", [matrices(), as_wired()], ids=["in order", "as wired"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_calibration_puts_the_eyes_in_order_though_the_scene_misleads(
    tmp_path, monkeypatch, entries, order
):
    monkeypatch.setattr("capture.survey.settling.sign_of", lambda _: -order)
    source = open_footage(source_of(filmed()[::order]), calibration=store(tmp_path / "rig.npz", entries))
    check_is_parallel(source)
    check_rectifies(source.calibration)
    assert source.sign_verified
    assert ("swapped" in {finding.code for finding in source.findings}) == (order < 0)


def test_of_two_ways_round_that_fit_alike_the_baseline_decides():
    source = apply_given(source_of(parallel()), [IDEAL.swapped()])
    assert source.calibration.translation == pytest.approx(SHIFT)


@pytest.mark.parametrize("model", ["plain fisheye", "four terms"])
def test_the_rows_tell_a_fisheye_from_a_pinhole(tmp_path, model):
    source = applied(filmed(model), tmp_path / "rig.yml", matrices(model))
    check_rectifies(source.calibration, model)
    assert not source.warnings


def test_a_lens_that_the_rows_do_not_show_is_warned_of(tmp_path):
    narrow, slight = MATRIX + np.diag([3000, 3000, 0]), np.array([1e-4, 0, 0, 0])
    entries = {"M1": narrow, "M2": narrow, "D1": slight, "D2": slight, "R": np.eye(3), "T": SHIFT}
    (warning,) = applied(parallel(), tmp_path / "rig.yml", entries).warnings
    assert "distortion_model: fisheye" in warning


def test_matlabs_lenses_with_a_rotation_that_was_transposed_already(tmp_path):
    left, right = COUNTED_FROM_ONE
    source = applied(filmed(), tmp_path / "rig.yml", matrices() | {"M1": left.T, "M2": right.T})
    check_rectifies(source.calibration)


def test_a_transposed_rotation_is_named_as_the_cause(tmp_path):
    (finding,) = applied(filmed(), tmp_path / "rig.yml", matrices() | {"R": R.T}).findings
    assert "rotation transposed" in finding.message


def resized(eyes, zoom):
    return np.array([[cv2.resize(frame, None, fx=zoom, fy=zoom) for frame in eye] for eye in eyes])


@pytest.mark.parametrize("zoom", [0.85, 0.9, 1.1, 1.2])
def test_rescaled_frames_are_refused_if_no_size_is_stated(zoom):
    with pytest.raises(InputError, match=r"about 319x239.*image_width"):
        apply_given(source_of(resized(parallel(), zoom)), [IDEAL])


def test_adding_the_size_as_advised_gives_the_right_degrees(tmp_path):
    rows = [" ".join(map(str, np.c_[MATRIX, MATRIX @ shift].ravel())) for shift in (0 * SHIFT, SHIFT)]
    (tmp_path / "calib.txt").write_text("\n".join(["image_width: 320", "image_height: 240", *rows]))
    source = apply_nearby(source_of(resized(parallel(), 1.2)), tmp_path)
    assert source.calibration.deg_per_px == pytest.approx(np.degrees(1 / (1.2 * FOCAL)))


def test_lenses_that_are_merely_off_centre_are_not_taken_for_a_rescale(tmp_path):
    (rig,) = read_calibration(store(tmp_path / "rig.yml", matrices()))
    cropped = source_of(filmed()[..., :216, :288])
    assert apply_given(cropped, [rig]).calibration.deg_per_px == pytest.approx(np.degrees(1 / FOCAL))


def test_one_that_cannot_be_checked_is_used_only_if_asked_for(tmp_path):
    rig = replace(IDEAL, size=SIZE)
    rig.save(tmp_path / "rig.yaml")
    blank = source_of(0 * parallel())
    assert apply_given(blank, [rig]).calibration
    unasked = apply_nearby(blank, tmp_path)
    assert unasked.calibration is None and "cannot be checked" in unasked.warnings[0]


def test_remap_tables_rectify_and_give_no_degrees(tmp_path, capsys):
    store(as_folder(tmp_path, filmed()) / "stereoMap.xml", dict(zip(TABLE_NAMES, tables())))
    check_is_parallel(open_footage(tmp_path))
    run(["inspect", str(tmp_path), "--no-stills"])
    out = capsys.readouterr().out
    assert "by stereoMap.xml; it gives no degrees" in out and " deg)" not in out
