import cv2
import numpy as np
import planted
import pytest
import torch

import cyclopean
from analysis import Contest, ContestSettings, FeatureSettings, disparity_map, load_scenes, run_contest
from analysis.contest.contest import TESTING, TUNING, attempt, label_counts, tune
from analysis.contest.methods import Method, Prepared, methods
from analysis.contest.readout import normalised
from analysis.contest.scenes import Scene
from analysis.contest.task import cut
from capture import InputError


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
    items = cut([textured_scene()], 200, 40, np.random.default_rng(0), TESTING.known)
    assert set(items.disparity_px) == set(range(-7, 8))
    for (left, right), disparity in zip(items.patches, items.disparity_px.astype(int)):
        assert np.array_equal(left[:, 10:30], right[:, 10 - disparity : 30 - disparity])


def test_test_patches_share_no_row_with_training_patches():
    training, test = (cut(load_scenes(), 4000, 40, np.random.default_rng(0), bands) for bands in TESTING)
    rows = [set(np.add.outer(items.places[:, 1], range(40)).ravel()) for items in (training, test)]
    assert len(rows[1]) == 200 and not rows[0] & rows[1]
    assert sorted(TUNING.known + TUNING.unseen) == list(TESTING.known)


@pytest.mark.parametrize(
    ("names", "factor"),
    [(("imL.png", "imR.png", "groundtruth.png"), 8), (("im0.png", "im1.png", "disp0.pfm"), 1)],
)
def test_middlebury_folders(tmp_path, monkeypatch, names, factor):
    scene = textured_scene()
    truth = scene.disparity_px * factor
    truth[:5] = 0 if factor > 1 else np.inf
    (tmp_path / "flat").mkdir()
    for name, image in zip(names, (scene.left, scene.right, truth.astype(np.uint8) if factor > 1 else truth)):
        cv2.imwrite(str(tmp_path / "flat" / name), image)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert [each.name for each in load_scenes("~/flat")] == ["flat"]
    (loaded,) = load_scenes([tmp_path])
    assert np.isnan(loaded.disparity_px[:5]).all() and (loaded.disparity_px[5:] == 12).all()


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [("ND", 0.9, 1), ("RD", 0.9, 1), ("gabor", 0.8, 1), ("sgbm", 0.99, 1), ("untrained", 0, 0.5)],
)
def test_methods_on_an_easy_scene(patches, name, low, high):
    rng, method = np.random.default_rng(0), methods(patches, 60)[name]
    known, test = (cut([textured_scene()], 600, 40, rng, bands) for bands in TESTING)
    assert low <= attempt(method, method.options[0], 0, known, test, [600]).scores[0, 0] <= high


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


def test_the_stability_entrant_is_the_trained_population(patches, population):
    method = methods(patches, len(population))["stability"]
    (options,) = method.options
    items = cut([textured_scene()], 20, 40, np.random.default_rng(0), TESTING.known)
    features = method.prepare(0, **options).encode(items)
    assert torch.allclose(features, normalised(population(items.patches)), atol=1e-4)


def test_label_counts_rise_fourfold_to_the_most():
    assert [label_counts(most) for most in (25, 400, 500)] == [[25], [25, 100, 400], [25, 100, 400, 500]]


def test_attempts_are_scored_and_the_best_options_chosen():
    def prepare(seed, off_px):
        return Prepared(lambda items: items.disparity_px, lambda *_: lambda true_px: true_px + off_px)

    method = Method("classical", prepare, [{"off_px": 3}, {"off_px": -1}, {"off_px": 1.5}])
    items = cut([textured_scene()], 20, 40, np.random.default_rng(0), TESTING.known)
    assert attempt(method, {"off_px": -1.5}, 0, items, items, [20]).scores[0, :2].tolist() == [0, 1.5]
    assert tune(method, 0, items, items) == {"off_px": -1}


def test_methods_are_ranked_at_the_most_labels_with_t_intervals():
    def scores(*shares):
        return np.array([[[1 - share, 9, 9], [share, 2, 3]] for share in shares])

    both = {"poor": scores(0.1, 0.3), "good": scores(0.6, 0.8)}
    summary = Contest(both, {}, {}, [25, 100], ContestSettings(), 0, [], ()).summary()
    assert list(summary["within_1px"].items()) == [("good", 0.7), ("poor", 0.2)]
    assert (summary["error_px"]["good"], summary["training_s"]["good"]) == (2, 3)
    assert summary["by_labels"]["good"]["within_1px"]["margin"] == pytest.approx([1.2706] * 2, abs=1e-4)


def test_mistakes_are_named(patches, tmp_path):
    scene, cells = textured_scene(), np.array([planted.cell()] * 2)
    left, right = scene.left, scene.right
    mistakes = [
        ("path", lambda: load_scenes(3)),
        ("does not exist", lambda: load_scenes([tmp_path / "absent"])),
        ("no Middlebury scene", lambda: load_scenes(tmp_path)),
        ("PatchSet", lambda: run_contest(patches.pixels, [scene])),
        ("load_scenes", lambda: run_contest(patches, [])),
        ("load_scenes", lambda: run_contest(patches, scene)),
        ("load_scenes", lambda: run_contest(patches, [tmp_path])),
        ("ContestSettings", lambda: run_contest(patches, [scene], FeatureSettings())),
        ("seed", lambda: run_contest(patches, [scene], seed="1")),
        ("ContestSettings", lambda: cyclopean.compare("clip.mkv", tmp_path, {"seeds": 1})),
        ("path", lambda: cyclopean.compare(patches, tmp_path)),
        ("square", lambda: disparity_map(cells[..., 1:], left, right)),
        ("uint8", lambda: disparity_map(cells, left / 255, right)),
        ("uint8", lambda: disparity_map(cells, left[0], right)),
        ("not a stereo pair", lambda: disparity_map(cells, left[1:], right)),
        ("true disparity is shaped", lambda: disparity_map(cells, left, right, scene.disparity_px.T)),
        ("no known value", lambda: disparity_map(cells, left, right, scene.disparity_px * np.nan)),
    ]
    for cause, mistake in mistakes:
        with pytest.raises(InputError, match=cause):
            mistake()
