"""Wrong arguments and impossible rigs are refused with their cause."""

from dataclasses import replace

import numpy as np
import pytest
from rigs import MATRIX, SHIFT, TILT, TRUE

from capture import Calibration, InputError, StereoSource, calibrate, read_calibration
from capture.calibration.model import Lens

BLANK = StereoSource.from_arrays(*np.zeros((2, 2, 48, 64), np.uint8))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["boards.mkv", (9, 6)], "StereoSource, not str.*open_footage"),
        ([BLANK, "9x6"], "board must be an array of real numbers, not str"),
        ([BLANK, 9], r"as in \(9, 6\), not 9"),
        ([BLANK, (9, 6, 1)], "two whole numbers"),
        ([BLANK, (9.5, 6)], "two whole numbers"),
        ([BLANK, (9, 2)], "3 to 100 inner corners"),
        ([BLANK, (101, 6)], "3 to 100 inner corners"),
        ([BLANK, (9, 6), "25 mm"], "square must be a number"),
        ([BLANK, (9, 6), 0], "positive size"),
        ([BLANK, (9, 6), np.inf], "positive size"),
        ([BLANK, [9, 6]], "9x6 board in 0 distinct views"),
    ],
)
def test_calibrate(arguments, cause):
    with pytest.raises(InputError, match=cause):
        calibrate(*arguments)


@pytest.mark.parametrize(
    ("paths", "cause"),
    [
        ([], "No calibration was given"),
        ([["rig.yaml"]], "A path is needed.*not list"),
        (["absent.yaml"], "does not exist"),
        (["rig.yaml", "empty"], "empty is a folder"),
        (["empty"], "holds 0 calibrations"),
    ],
)
def test_read_calibration(tmp_path, monkeypatch, paths, cause):
    monkeypatch.chdir(tmp_path)
    TRUE.save("rig.yaml")
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match=cause):
        read_calibration(*paths)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rotation": 2 * TILT}, "not a rotation"),
        ({"translation": np.zeros(3)}, "in one place"),
        ({"lenses": (Lens(MATRIX), Lens(-MATRIX))}, "not positive"),
        ({"size": (320, 0)}, "not positive"),
    ],
)
def test_a_file_of_an_impossible_rig(tmp_path, change, cause):
    replace(TRUE, **change).save(tmp_path / "rig.yaml")
    with pytest.raises(InputError, match=rf"rig\.yaml cannot be used: .*{cause}\.$"):
        read_calibration(tmp_path / "rig.yaml")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rotation": np.zeros(3)}, r"rotation must be shaped \(3, 3\), not \(3,\)"),
        ({"translation": 0.1}, r"translation must be shaped \(3,\)"),
        ({"lenses": (MATRIX, MATRIX)}, "two of `Lens`"),
        ({"lenses": (Lens(MATRIX), Lens(np.eye(4)))}, "matrix must be shaped"),
        ({"size": (320.5, 240)}, "whole pixels"),
    ],
)
def test_a_calibration_made_of_the_wrong_parts(change, cause):
    with pytest.raises(InputError, match=cause):
        replace(TRUE, **change)


def test_maps_need_a_frame_size():
    with pytest.raises(InputError, match="for_frames"):
        replace(TRUE, size=None).maps(0)


@pytest.mark.parametrize(
    ("path", "cause"), [(None, "A path is needed"), ("rig.json", r"end in \.yaml"), ("rig.yaml", "exists")]
)
def test_save(tmp_path, monkeypatch, path, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rig.yaml").write_text("precious")
    with pytest.raises(InputError, match=cause):
        TRUE.save(path)
    assert (tmp_path / "rig.yaml").read_text() == "precious"


def test_lists_and_the_home_folder_are_no_mistakes(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    Calibration(TRUE.lenses, TILT.tolist(), SHIFT.tolist(), np.array([320, 240])).save("~/rig.yaml")
    assert (tmp_path / "rig.yaml").is_file()
    (rig,) = read_calibration("~/rig.yaml")
    assert rig.size == (320, 240)
    assert rig.rotation == pytest.approx(TILT)
    assert rig.translation == pytest.approx(SHIFT)
