"""`calibrate` describes the cameras themselves, refuses a poor fit, and keeps what cannot be taken again."""

import time

import cv2
import numpy as np
import pytest
from clips import film, source_of
from mjpeg import camera
from rigs import SHIFT, SQUARE, TRUE, board_views

from capture import InputError, LiveRig, calibrate, open_footage
from capture.calibration.chessboard import check_error
from capture.calibration.fitting import rectified
from cyclopean.cli import run


@pytest.fixture(scope="module")
def boards():
    return board_views(7)


def test_the_limit_grows_only_with_large_frames():
    for size in [(320, 240), (640, 480), (1920, 1080), (1080, 1920)]:
        check_error(0.9, size)
        with pytest.raises(InputError, match="too poor to use"):
            check_error(2.2, size)
    check_error(2.2, (3840, 2160))


def test_a_board_that_moved_between_the_eyes_is_refused(boards):
    rng = np.random.default_rng(0)
    moved = [cv2.warpAffine(image, np.c_[np.eye(2), rng.normal(0, 4, 2)], (320, 240)) for image in boards[1]]
    with pytest.raises(InputError, match=r"too poor to use.* is [12]\.\d\d px"):
        calibrate(source_of([boards[0], np.array(moved)]), (9, 6))


def test_an_earlier_calibration_of_the_footage_is_set_aside(boards):
    fit = calibrate(rectified(source_of(boards), TRUE), (9, 6), SQUARE)
    assert np.degrees(cv2.Rodrigues(fit.calibration.rotation)[0][0, 0]) == pytest.approx(2, abs=0.5)
    assert fit.calibration.translation == pytest.approx(SHIFT, abs=0.005)


@pytest.mark.parametrize("is_unplugged", [False, True])
def test_a_live_run_that_fails_keeps_its_snapshots(tmp_path, capsys, monkeypatch, is_unplugged):
    taken, snapshots = [], LiveRig.snapshots

    def a_few(rig, *_):
        return snapshots(rig, 1000 if is_unplugged else 3, 0.05, lambda *step: taken.append(step))

    monkeypatch.setattr(LiveRig, "snapshots", a_few)
    (kept := tmp_path / "rig-snapshots.mkv").write_text("an earlier take")
    boardless = np.concatenate(film(frames=10), 2)
    with camera(boardless, time.perf_counter(), unplugged=lambda _: is_unplugged and len(taken) > 2) as url:
        status = run(["calibrate", url, "--board", "9x6", "-o", str(tmp_path / "rig.yaml")])
    assert status and f"kept in {kept}" in capsys.readouterr().err
    assert len(open_footage(kept, defer=True)) == len(taken)
    assert (tmp_path / "rig-snapshots.earlier-1.mkv").read_text() == "an earlier take"
    assert not (tmp_path / "rig.yaml").exists()
