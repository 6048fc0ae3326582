import json

import cv2
import numpy as np
import planted
import pytest
from clips import write_images

from analysis import disparity_map
from analysis.contest.scanning import train_readout
from capture import InputError
from cyclopean.cli import run

CELLS = np.array(
    [
        planted.cell(angle, wave, np.pi, shift)
        for angle in (-0.6, 0.6)
        for wave in (0.08, 0.17)
        for shift in range(-9, 10)
    ]
)
DOTS = cv2.resize(
    255 * np.random.default_rng(0).integers(2, size=(60, 140), dtype=np.uint8), None, fx=2, fy=2
)
LEFT, RIGHT = DOTS[:, 40:240], DOTS[:, 26:226]  # 14 px far
MIDDLE = np.s_[20:-20, 30:-40]
FITTED = []


@pytest.fixture(autouse=True)
def one_readout(monkeypatch):
    def fitted_once(*arguments):
        if not FITTED:
            FITTED.append(train_readout(*arguments))
        return FITTED[0]

    monkeypatch.setattr("analysis.contest.maps.train_readout", fitted_once)


def share_right(disparity_px, true_px=-14):
    return np.mean(abs(disparity_px[MIDDLE] - true_px) <= 1)


def test_a_search_range_takes_nothing_from_the_feature_matcher(monkeypatch):
    with pytest.raises(InputError, match="--search LOW HIGH"):
        disparity_map(CELLS, LEFT, 255 - RIGHT)
    assert disparity_map(CELLS, LEFT, RIGHT).search_px == pytest.approx((-14, -14), abs=0.3)
    monkeypatch.delattr("analysis.contest.maps.EyeAgreement")
    assert share_right(disparity_map(CELLS, LEFT, RIGHT, search_px=(-30, 10)).disparity_px) > 0.95
    assert share_right(disparity_map(CELLS, LEFT, 255 - RIGHT, search_px=(-30, 10)).disparity_px) < 0.05


@pytest.mark.parametrize("search_px", [(-11, 5), (-30, -17)])
def test_no_answer_lies_outside_the_range(search_px):
    found_px = disparity_map(CELLS, LEFT, RIGHT, search_px=search_px).disparity_px
    assert not ((found_px < search_px[0]) | (found_px > search_px[1])).any()


def test_the_range_is_in_the_pixels_of_images_that_are_halved(monkeypatch):
    monkeypatch.setattr("analysis.contest.maps.MAX_AREA_PX", LEFT.size)
    left, right = (image.repeat(2, 0).repeat(2, 1) for image in (LEFT, RIGHT))
    found = disparity_map(CELLS, left, right, search_px=(-34, -22))
    assert found.search_px == (-34, -22) and share_right(found.disparity_px, -28) > 0.9


def test_the_command_writes_the_array(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(write_images(tmp_path, [LEFT, RIGHT], "{}.png"))
    np.savez("cells.npz", filters=CELLS)
    command = ["disparity", "cells.npz", "0.png", "1.png", "--search", "-30", "10", "-o", "map.npy", "--json"]
    assert run(command) == 0 and json.loads(capsys.readouterr().out)["search_px"] == [-30, 10]
    written = np.load("map.npy")
    assert (written.shape, written.dtype) == (LEFT.shape, np.float32) and share_right(written) > 0.95
    assert run(command) != 0 and "--force" in capsys.readouterr().err


@pytest.mark.parametrize("search_px", [8, (5, -5), (0, 200), (-1, 0, 1), (np.nan, 3), "wide"])
def test_a_wrong_range_is_named(search_px):
    with pytest.raises(InputError, match="The search range"):
        disparity_map(CELLS, LEFT, RIGHT, search_px=search_px)


def test_images_from_0_to_1_and_one_eye_are_refused():
    for cause, right in {"uint8": RIGHT / 255, "by 255": RIGHT // 255, "Each eye": None}.items():
        with pytest.raises(InputError, match=cause):
            disparity_map(CELLS, LEFT, right, search_px=(-30, 10))
