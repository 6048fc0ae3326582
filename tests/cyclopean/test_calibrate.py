"""The `calibrate` command, from rendered chessboards to the file of a known rig."""

import json

import cv2
import numpy as np
import pytest
from clips import HEIGHT, WIDTH, write_images
from rigs import FOCAL, SHIFT, SQUARE, board_views

from cyclopean.cli import run

VIEWS = 10
BOARD = ["--board", "9x6", "--square", str(SQUARE), "--offset", "0"]


@pytest.fixture(scope="module")
def boards(tmp_path_factory):
    folder = tmp_path_factory.mktemp("boards")
    for name, eye in zip(("left", "right"), board_views(VIEWS)):
        write_images(folder / name, eye)
    return folder


def stored(path, key):
    """A number or a matrix in the file, as OpenCV itself reads it."""
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_READ)
    node = storage.getNode(key)
    return node.mat() if node.isMap() else node.real()


def test_the_file_holds_the_rig_that_filmed_the_boards(boards, tmp_path, capsys):
    output = tmp_path / "rig.yaml"
    assert run(["calibrate", str(boards), *BOARD, "-o", str(output), "--json"]) == 0

    assert (stored(output, "image_width"), stored(output, "image_height")) == (WIDTH, HEIGHT)
    assert stored(output, "T").ravel() == pytest.approx(SHIFT, abs=0.004)
    turn_deg = np.degrees(cv2.Rodrigues(stored(output, "R"))[0].ravel())
    assert turn_deg == pytest.approx([2, 0, 0], abs=0.4)
    for key in ("M1", "M2"):
        assert stored(output, key).diagonal() == pytest.approx([FOCAL, FOCAL, 1], rel=0.02)

    summary = json.loads(capsys.readouterr().out)
    assert summary["output"] == str(output)
    assert (summary["pairs"], summary["dropped_views"], summary["swapped"]) == (VIEWS, 0, False)
    assert summary["baseline"] == pytest.approx(0.1, abs=0.002)
    assert summary["row_error_px"] < 0.1
    assert cv2.imread(str(tmp_path / "rig-coverage.png")).std() > 0


def test_exchanged_eyes_are_pointed_out_and_the_advice_mends_them(boards, tmp_path, capsys):
    output = tmp_path / "rig.yaml"
    exchanged = ["--left", str(boards / "right"), "--right", str(boards / "left")]
    command = ["calibrate", *exchanged, *BOARD, "-o", str(output)]

    assert run(command) == 0
    out, err = capsys.readouterr()
    assert "Reprojection error 0." in out
    assert "Add --swap-eyes" in err
    assert stored(output, "T")[0, 0] == pytest.approx(0.1, abs=0.004)

    assert run([*command, "--swap-eyes", "--force"]) == 0
    assert "--swap-eyes" not in capsys.readouterr().err
    assert stored(output, "T")[0, 0] == pytest.approx(-0.1, abs=0.004)
