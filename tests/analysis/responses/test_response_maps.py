import tracemalloc
from dataclasses import replace

import cv2
import imageio.v3 as iio
import numpy as np
import planted
import pytest
import tiny
import torch
from clips import film, source_of, write_images, write_pair

import capture
from analysis.responses import response_maps
from analysis.responses.animation import durations_ms
from analysis.responses.vergence import lower_median
from capture import InputError, PatchSettings
from stability import Population, train

FILTERS = np.array([planted.cell(position_px=shift) for shift in (-4, 0, 4)])


def texture(shape=(200, 400), seed=0):
    noise = np.random.default_rng(seed).normal(128, 180, shape)
    return cv2.GaussianBlur(noise, (0, 0), 1.2).clip(30, 255).astype(np.uint8)


def pair(disparity_px=12, drop_px=0, shape=(160, 280), seed=0):
    scene, (height, width) = texture(seed=seed), shape
    return scene[10:][:height, :width], scene[10 - drop_px :, disparity_px:][:height, :width]


def middles(patches):
    """Two units: each eye's pixel at (y, x) = (3, 5)."""
    return patches[:, :, 3, 5]


def mismatch(patches):
    return abs(patches[:, 0] - patches[:, 1]).mean((1, 2))


def test_each_place_holds_the_patches_that_its_position_and_vergence_name():
    left, right = pair()
    maps = response_maps(middles, left, right, size_px=10, stride_px=7, align=False, vergence_px=9)
    assert maps.responses.shape == (1, 2, 22, 39) and maps.responses.dtype == np.float32
    assert (maps.y_px[:2].tolist(), maps.x_px[-1]) == ([4.5, 11.5], 270.5)
    assert np.array_equal(maps.responses[0, 0, :, 2:], left[3:154:7, 19:274:7])
    assert np.array_equal(maps.responses[0, 1, :, 2:], right[3:154:7, 10:265:7])
    assert np.isnan(maps.responses[..., :2]).all() and np.isnan(maps.vergence_px[..., :2]).all()
    assert (maps.vergence_px[..., 2:] == 9).all() and np.array_equal(maps.left[0], left)
    assert np.isnan(maps.times_s).all() and not maps.synthetic


def test_rows_are_aligned_and_the_eyes_verged():
    maps = response_maps(mismatch, *pair(disparity_px=12, drop_px=3))
    assert np.nanmax(maps.responses) < 3 and np.nanmax(abs(maps.vergence_px - 12)) == 0
    assert np.isnan(maps.responses[0, 0, -1]).all()  # the right eye has lost its last rows
    assert np.isfinite(maps.responses[0, 0, 1:-1, 2:-1]).all()
    assert np.nanmin(response_maps(mismatch, *pair(12, 3), align=False, vergence_px=12).responses) > 20


def test_black_borders_are_blank():
    left, right = (np.pad(image, ((50, 0), (0, 0))) for image in pair())
    maps = response_maps(mismatch, left, right)
    is_seen = np.isfinite(maps.responses[0, 0]).any(axis=1)
    assert not is_seen[maps.y_px - 20 < 50].any() and is_seen[maps.y_px - 20 > 60].all()


def test_a_small_object_keeps_its_disparity_and_a_large_one_is_verged_on():
    left, right = (image.copy() for image in pair(6, shape=(190, 380)))
    front = texture(seed=1)
    for rows, columns in ((slice(78, 122), slice(58, 102)), (slice(0, 190), slice(220, 380))):
        left[rows, columns] = right[rows, columns.start - 14 : columns.stop - 14] = front[rows, columns]
    maps = response_maps(mismatch, left, right, stride_px=20)
    assert (maps.y_px[4], maps.x_px[3], maps.x_px[14]) == (99.5, 79.5, 299.5)
    assert maps.vergence_px[0, 4, [3, 7, 14]].tolist() == [6, 6, 14]
    assert (maps.responses[0, 0, 4, [3, 7, 14]] > 10).tolist() == [True, False, False]


def test_the_median_passes_over_unknowns_and_never_lies_between_surfaces():
    values = np.array([[1, 9, 9, 1], [np.nan, 5, 3, 4], [np.nan] * 4]).T
    np.testing.assert_array_equal(lower_median(values), [1, 4, np.nan])


@pytest.mark.parametrize("scale", [None, 0.7])
def test_the_cells_get_the_very_patches_that_they_learned_from(scale):
    footage = source_of(film()[:, :12])
    patches = capture.extract(footage, PatchSettings(recipe="poster", size_px=16, samples=600, scale=scale))
    cells = train(patches, tiny.QUICK)
    maps = response_maps(cells, footage, stride_px=2)
    frame, y_px, x_px = (patches.records[name] for name in ("frame", "y_px", "x_px"))
    found = maps.responses[frame, :, y_px // 2, x_px // 2]
    np.testing.assert_allclose(found, cells(patches.pixels[:, 0]), rtol=1e-3, atol=1e-4)
    assert np.array_equal(maps.vergence_px[frame, y_px // 2, x_px // 2], patches.records["vergence_px"])
    assert (
        np.array_equal(maps.times_s, footage.times_s) and (maps.scales == patches.recordings[0].scale).all()
    )


def test_default_vergence_is_the_middle_of_trainings_and_parts_join_up(patches):
    footage = source_of(film())
    maps = response_maps(mismatch, footage, frames=[20, 5], stride_px=2)
    records = patches.records[np.isin(patches.records["frame"], maps.frames)]
    ours_px = maps.vergence_px[records["frame"] // 20, records["y_px"] // 2, records["x_px"] // 2]
    assert np.nanmedian(ours_px - records["vergence_px"]) == 0
    from_best_constant_px = abs(np.median(records["vergence_px"]) - records["vergence_px"]).mean()
    assert np.nanmean(abs(ours_px - records["vergence_px"])) < from_best_constant_px
    part = response_maps(mismatch, footage, frames=[20], stride_px=8)
    np.testing.assert_array_equal(part.responses[0], maps.responses[1, :, ::4, ::4])


def test_every_form_of_model_and_of_pair_gives_the_same(tmp_path):
    class Doubled(Population):
        def forward(self, patches):
            return 2 * super().forward(patches)

    cells, images = Population(FILTERS), pair()
    cells.save(tmp_path / "cells.npz")
    expected = response_maps(cells, *images, stride_px=20).responses
    forms = [FILTERS, tmp_path / "cells.npz", torch.nn.Sequential(cells, torch.nn.Dropout()), cells.forward]
    for model in forms:
        np.testing.assert_array_equal(response_maps(model, *images, stride_px=20).responses, expected)
    paths = sorted(write_images(tmp_path / "pair", images).iterdir())
    np.testing.assert_array_equal(
        response_maps(Doubled(FILTERS), *paths, stride_px=20).responses, 2 * expected
    )
    for units, numbers in (([2, 0], [2, 0]), (np.array([False, True, True]), [1, 2])):
        chosen = response_maps(cells, *images, stride_px=20, units=units)
        np.testing.assert_array_equal(chosen.responses, expected[:, numbers])
        assert chosen.units.tolist() == numbers


def test_a_stereogram_as_given_excites_the_cell_of_its_disparity_and_inverts_when_anticorrelated():
    left, right = pair(4)
    for image, rank in ((right, np.argmax), (255 - right, np.argmin)):
        maps = response_maps(FILTERS, left, image, align=False)
        assert rank(maps.responses.mean((0, 2, 3))) == 2 and not maps.vergence_px.any()


def test_a_nearly_black_part_is_not_taken_for_an_image_from_0_to_1():
    image = (texture() > 128).astype(np.uint8)
    image[-1] = 200
    maps = response_maps(FILTERS, image, image, align=False)
    expected = Population(FILTERS)(np.array([image[:40, :40]] * 2))
    np.testing.assert_allclose(maps.responses[0, :, 0, 0], expected, rtol=1e-3)


@pytest.mark.parametrize("align", [True, False])
def test_movie_files_are_mapped(tmp_path, align):
    eyes = film()[:, :8]
    paths = write_pair(tmp_path, eyes)
    for footage in (paths, [tmp_path]):
        maps = response_maps(middles, *footage, frames=range(2, 8, 2), align=align)
        assert maps.frames.tolist() == [2, 4, 6] and maps.times_s == pytest.approx([0.08, 0.16, 0.24])
        assert abs(maps.left.astype(int) - eyes[0, 2::2]).mean() < 3


def test_photographs_differ_in_size_and_one_that_cannot_be_aligned_is_blank(tmp_path):
    pairs = [(texture(seed=3), texture(seed=4)), pair(12), pair(20, shape=(120, 320), seed=2)]
    for name, images in zip(("left", "right"), zip(*pairs)):
        write_images(tmp_path / name, images)
    reading = capture.FootageSettings(stills=True, swap_eyes=False)
    footage = capture.open_footage(tmp_path, settings=reading)
    maps = response_maps(mismatch, footage)
    assert np.isnan(maps.responses[0]).all() and maps.findings
    assert np.nanmedian(maps.vergence_px[1:], axis=(1, 2)).tolist() == [12, 20]
    assert np.isnan(maps.responses[1, 0][:, maps.x_px > 260]).all()
    assert np.isnan(maps.responses[2, 0][maps.y_px > 100]).all() and np.nanmax(maps.responses) < 3
    as_given = response_maps(mismatch, footage, align=False)
    assert np.isfinite(as_given.responses).sum((1, 2, 3)).tolist() == [21 * 46, 16 * 31, 11 * 36]


def test_a_photograph_that_training_leaves_out_is_blank_and_named(tmp_path):
    eyes = film()[:, [0, 30, 59]].copy()
    eyes[1, 0] = eyes[0, 0]
    for name, images in zip(("left", "right"), eyes):
        write_images(tmp_path / name, images)
    footage = capture.open_footage(tmp_path, settings=capture.FootageSettings(stills=True))
    maps = response_maps(mismatch, footage)
    assert np.isnan(maps.responses).all((1, 2, 3)).tolist() == [True, False, False]
    assert "000000.png" in dict(maps.findings)["left-out"]


def test_long_footage_is_refused_unread_and_can_be_taken_in_parts(monkeypatch):
    left, right = (np.broadcast_to(image, (100_000, *image.shape)) for image in pair())
    footage = capture.StereoSource.from_arrays(left, right)
    assert response_maps(FILTERS, footage, frames=[99_999], align=False).times_s[0] == footage.times_s[-1]
    monkeypatch.delattr(capture.StereoSource, "read")
    with pytest.raises(InputError, match=r"100,000 frames could take 5.6 GB.*frames=range.*stride_px"):
        response_maps(FILTERS, footage)


def test_patches_are_never_all_held_at_once():
    images = pair()
    tracemalloc.start()
    response_maps(middles, *images, stride_px=1, align=False)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < 30e6  # all of them would take 93 MB as bytes


@pytest.fixture(scope="module")
def spots():
    """Maps of three frames in which a square lies ever further right and gets darker."""
    frames = np.zeros((3, 100, 200), np.uint8)
    for number, level in enumerate((250, 120, 60)):
        frames[number, 30:50, 40 + 50 * number : 60 + 50 * number] = level
    footage = capture.StereoSource.from_arrays(frames, frames, rate_hz=10)
    return response_maps(
        lambda each: each[:, :, 10, 10] * [0, 1], footage, size_px=21, stride_px=1, align=False
    )


def test_the_animation_lays_each_map_where_the_image_is(spots):
    pictures = spots.animation([1], panel_px=200)
    assert (pictures.shape, pictures.dtype) == ((3, 240, 200, 3), np.uint8)
    images, panels = pictures[:, 20:120], pictures[:, 140:]
    assert np.array_equal(images[..., 0], spots.left)
    brightness = panels[:, 10:-10, 10:-10].sum(-1)
    assert np.array_equal(brightness > 20, spots.left[:, 10:-10, 10:-10] > 0)
    first, second, third = brightness.max((1, 2))
    assert first > second > third  # one scale for all frames
    assert (panels[:, :10] == 153).all() and (panels[:, :, -10:] == 153).all()
    assert (spots.animation([0], 200)[:, 150:-10, 10:-10] < 5).all()  # a silent unit is black


@pytest.mark.parametrize("suffix", [".gif", ".webp", ".PNG"])
def test_the_animation_is_written_at_the_footages_pace(spots, tmp_path, suffix):
    path = tmp_path / f"spots{suffix}"
    spots.save_animation(path, [1], 200)
    written = iio.imread(path, index=..., plugin="pillow", mode="RGB")
    assert abs(written.astype(int) - spots.animation([1], 200)).mean() < 4
    if suffix != ".webp":
        assert iio.immeta(path, plugin="pillow")["duration"] == 100
    with pytest.raises(InputError, match="exists"):
        spots.save_animation(path)
    replace(spots, frames=spots.frames[:1], times_s=spots.times_s[:1], left=spots.left[:1]).save_animation(
        path, force=True
    )
    assert len(iio.imread(path, index=..., plugin="pillow")) == 1


def test_durations_keep_time():
    assert durations_ms(np.arange(3) / 30) == [30, 40, 30]
    assert durations_ms(np.array([0, 0.1, 0.5])) == [100, 400, 400]
    assert durations_ms(np.full(2, np.nan)) == [1000, 1000]


def test_mistakes_are_named(spots, tmp_path):
    left, right = pair()
    one_eye = write_images(tmp_path / "eye", [left]) / "000000.png"
    dots = (film()[:, :4] > 128).astype(np.uint8)
    mistakes = [
        ("uint8 grey levels", lambda: response_maps(FILTERS, left / 255, right / 255)),
        ("by 255", lambda: response_maps(FILTERS, left, (right > 128).astype(np.uint8))),
        ("by 255", lambda: response_maps(FILTERS, source_of(dots), align=False)),
        ("Both eyes", lambda: response_maps(FILTERS, left)),
        ("one eye only", lambda: response_maps(FILTERS, one_eye)),
        ("from_arrays|shaped", lambda: response_maps(FILTERS, *film())),
        ("holds both eyes", lambda: response_maps(FILTERS, source_of(film()), right)),
        ("differ in size", lambda: response_maps(FILTERS, left, right[1:])),
        ("align=False", lambda: response_maps(FILTERS, left, 255 - right)),
        ("too small", lambda: response_maps(FILTERS, left[:30], right[:30], align=False)),
        ("square", lambda: response_maps(FILTERS[..., 1:], left, right)),
        ("size_px", lambda: response_maps(Population(FILTERS).forward, left, right, size_px=20)),
        ("stride_px", lambda: response_maps(FILTERS, left, right, stride_px=0)),
        ("vergence_px", lambda: response_maps(FILTERS, left, right, vergence_px=1.5)),
        ("recipe", lambda: response_maps(FILTERS, left, right, recipe="mine")),
        (r"of \[0, 1, 2\]", lambda: response_maps(FILTERS, left, right, units=[3])),
        ("pairs 0 to 0", lambda: response_maps(FILTERS, left, right, frames=[1])),
        ("No frames", lambda: response_maps(FILTERS, left, right, frames=[])),
        (r"of \[0, 1\]", lambda: spots.animation([2])),
        ("panel_px must", lambda: spots.animation(panel_px=3)),
        ("lower panel_px", lambda: spots.animation(panel_px=100_000)),
        (".gif", lambda: spots.save_animation(tmp_path / "spots.mp4")),
    ]
    for cause, mistake in mistakes:
        with pytest.raises(InputError, match=cause):
            mistake()
