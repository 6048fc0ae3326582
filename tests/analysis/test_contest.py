import cv2
import numpy as np
import planted
import pytest

from analysis import disparity_map, load_scenes
from analysis.contest.contest import TEST_BANDS, TRAINING_BANDS, attempt, methods
from analysis.contest.scenes import Scene, cut


def textured_scene(disparity_px=12):
    texture = (
        cv2.GaussianBlur(np.random.default_rng(0).normal(128, 180, (260, 400)), (0, 0), 1.2)
        .clip(0, 255)
        .astype(np.uint8)
    )
    return Scene(
        "flat",
        texture[:, :300],
        texture[:, disparity_px:][:, :300],
        np.full((260, 300), disparity_px, np.float32),
    )


def test_labels_are_the_disparity_left_in_each_pair():
    items = cut([textured_scene()], 200, 40, np.random.default_rng(0), TRAINING_BANDS)
    assert set(items.disparity_px) == set(range(-7, 8))
    for (left, right), disparity in zip(items.patches, items.disparity_px.astype(int)):
        assert np.array_equal(left[:, 10:30], right[:, 10 - disparity : 30 - disparity])


def test_test_patches_share_no_row_with_training_patches():
    training, test = (
        cut(load_scenes(), 4000, 40, np.random.default_rng(0), bands)
        for bands in (TRAINING_BANDS, TEST_BANDS)
    )
    rows = [set(np.add.outer(items.places[:, 1], range(40)).ravel()) for items in (training, test)]
    assert len(rows[1]) == 200 and not rows[0] & rows[1]


@pytest.mark.parametrize(
    ("names", "factor"),
    [(("imL.png", "imR.png", "groundtruth.png"), 8), (("im0.png", "im1.png", "disp0.pfm"), 1)],
)
def test_middlebury_folders(tmp_path, names, factor):
    scene = textured_scene()
    truth = scene.disparity_px * factor
    truth[:5] = 0 if factor > 1 else np.inf
    (tmp_path / "flat").mkdir()
    for name, image in zip(names, (scene.left, scene.right, truth.astype(np.uint8) if factor > 1 else truth)):
        cv2.imwrite(str(tmp_path / "flat" / name), image)
    (loaded,) = load_scenes([tmp_path])
    assert np.isnan(loaded.disparity_px[:5]).all() and (loaded.disparity_px[5:] == 12).all()


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [("ND", 0.9, 1), ("RD", 0.9, 1), ("gabor", 0.8, 1), ("sgbm", 0.99, 1), ("untrained", 0, 0.5)],
)
def test_methods_on_an_easy_scene(patches, name, low, high):
    rng, method = np.random.default_rng(0), dict(methods(patches, 60))[name]
    known, test = (cut([textured_scene()], 600, 40, rng, bands) for bands in (TRAINING_BANDS, TEST_BANDS))
    assert low <= attempt(method, method.options[0], 0, known, test, [600])[0, 0] <= high


def test_a_map_reaches_far_past_the_cells_own_range():
    cells = np.array(
        [
            planted.cell(angle, wave, np.pi, shift)
            for angle in (-0.6, 0.6)
            for wave in (0.08, 0.17)
            for shift in range(-9, 10)
        ]
    )
    scene = textured_scene(45)
    found = disparity_map(cells, scene.left, scene.right, scene.disparity_px)
    assert np.mean(abs(found.disparity_px[:, 70:] - 45) <= 1) > 0.95
    assert 0.75 < found.summary()["within_1px"] < 0.9  # the right eye never saw the left margin
