"""From footage to a patch set, on the synthetic world."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from clips import FRAMES, film, source_of, write_images, write_pair

from capture import InputError, PatchSet, PatchSettings, extract, open_footage
from capture.patches.array_files import drifts_of

FEW = PatchSettings(samples=2000)


def test_records_say_where_each_sample_was_cut():
    eyes = film()
    patches = extract(source_of(eyes), FEW)
    assert patches.pixels.shape == (2000, 2, 2, 40, 40)
    drifts_px = drifts_of(patches.records)
    assert 0 < patches.origin.simulated_share == pytest.approx(drifts_px.any(1).mean(), abs=1e-3)
    for pixels, record, drift_px in zip(patches.pixels[::10], patches.records[::10], drifts_px[::10]):
        lag = 0 if drift_px.any() else patches.recordings[0].lag
        for time, eye in np.ndindex(2, 2):
            x, y = [record["x_px"] - eye * record["vergence_px"], record["y_px"]] + time * drift_px
            frame = eyes[eye, record["frame"] + time * lag]
            assert np.array_equal(pixels[time, eye], frame[y : y + 40, x : x + 40])
    assert patches.records["confidence"].min() > 0.7
    assert len(np.unique(patches.records[["frame", "x_px", "y_px"]])) == 2000
    assert np.histogram(patches.records["frame"], 4, (0, FRAMES))[0].min() > 400


def test_the_seed_decides_the_result_held_or_streamed(tmp_path, monkeypatch):
    paths = write_pair(tmp_path, film()[:, :20])
    stages = []

    def draw(seed, **options):
        stages.clear()
        source = open_footage(*paths, defer=True)
        return extract(source, FEW, seed=seed, progress=lambda stage, *_: stages.append(stage), **options)

    other, held = draw(4), draw(3)
    assert "Reading" in stages  # into memory
    monkeypatch.setattr("capture.survey.holding.HOLD_BYTES", 0)
    streamed = draw(3, output=tmp_path / "patches")
    assert "Reading" not in stages
    assert np.array_equal(held.pixels, streamed.pixels)
    assert held.records.tobytes() == streamed.records.tobytes()
    assert held.origin == streamed.origin
    assert not np.array_equal(held.pixels, other.pixels)


def test_jitter_spreads_the_vergence():
    source = source_of(film()[:, :6])
    settings = PatchSettings(samples=500, recipe="poster", condition="random")
    (usual_px,) = np.unique(extract(source, settings).records["vergence_px"])
    jittered_px = extract(source, replace(settings, jitter_px=3)).records["vergence_px"]
    assert np.unique(jittered_px - usual_px).tolist() == [-3, -2, -1, 0, 1, 2, 3]


def test_min_contrast_leaves_out_faint_patches():
    def faintest(min_contrast):
        patches = extract(source_of(film()[:, :6]), PatchSettings(samples=500, min_contrast=min_contrast))
        return patches.pixels[:, 0, 0, :, 10:30].std(axis=(1, 2)).min()

    assert faintest(0) < 19.99 < faintest(20) < 21


@pytest.mark.parametrize("recipe", ["default", "poster"])
@pytest.mark.parametrize("lag", [1, 3])
def test_no_sample_spans_a_gap_or_a_cut(tmp_path, recipe, lag):
    eyes = np.concatenate([film()[:, :40], film(seed=2)[:, 40:]], 1)
    source = open_footage(*(write_images(tmp_path / str(e), eyes[e], skip=[15]) for e in (0, 1)))
    patches = extract(source, PatchSettings(samples=3000, recipe=recipe, condition="random", lag=lag))
    starts = np.rint(patches.records["time_s"] * 25)
    assert not ((starts < 15) & (starts + lag >= 15)).any()
    assert not ((starts < 40) & (starts + lag >= 40)).any()
    assert starts.min() < 5 and starts.max() > 50


@pytest.mark.parametrize("recipe", ["default", "poster"])
def test_no_patch_touches_a_black_border(recipe):
    eyes = film(tilt_deg=1).clip(40)
    eyes[..., :25, :] = eyes[0, ..., :30] = eyes[1, ..., -45:] = 0
    assert (
        extract(source_of(eyes), PatchSettings(samples=5000, recipe=recipe, condition="random")).pixels.min()
        >= 38
    )


def test_the_random_condition_ignores_the_match():
    source = source_of(film(baseline_m=0.3))
    loose, strict = (
        extract(source, PatchSettings(samples=2000, condition="random", threshold=t)) for t in (0, 0.99)
    )
    assert np.array_equal(loose.pixels, strict.pixels)
    assert (loose.records["confidence"] < 0.7).mean() > 0.1


def test_the_poster_recipe_has_one_vergence():
    patches = extract(source_of(film(vergence_deg=3)), PatchSettings(samples=1000, recipe="poster"))
    (vergence_px,) = np.unique(patches.records["vergence_px"])
    assert vergence_px < -5
    assert patches.recordings[0].lag == 1


def test_the_plan_follows_the_pace():
    def plan(**rig):
        found = extract(source_of(film(**rig)), FEW).recordings[0]
        return found.lag, found.scale

    assert plan() == (1, 1)
    assert plan(baseline_m=0.02, speed=0.3)[0] >= 4
    assert plan(speed=9, width_px=640, height_px=480, frames=24)[1] < 1


def test_without_eye_movements_standing_still_gives_no_samples():
    eyes = film()[:, np.r_[:FRAMES, [FRAMES - 1] * FRAMES]]
    frames = extract(source_of(eyes), replace(FEW, eye_movements="none")).records["frame"]
    assert len(frames) == 2000 and frames.max() < FRAMES - 1


def test_several_recordings_share_the_samples():
    patches = extract([source_of(film()), source_of(film(seed=2)[:, :30])], PatchSettings(samples=3000))
    assert np.bincount(patches.records["recording"]) == pytest.approx([2000, 1000], rel=0.1)


@pytest.mark.parametrize(
    ("eyes", "settings", "reason"),
    [
        (film, {"threshold": 1}, "did not match"),
        (film, {"lag": 100}, "--lag"),
        (lambda: film()[:, :3], {"samples": 100_000, "eye_movements": "none"}, "Only .* of 100,000"),
        (
            lambda: np.where((np.arange(60) % 2 * (np.arange(60) > 4))[:, None, None], film(seed=2), film()),
            {"lag": 1, "eye_movements": "none"},
            "look like cuts",
        ),
        (lambda: film()[..., :30, :], {}, "fits in the picture"),
        (lambda: np.full((2, 9, 99, 99), 128, np.uint8), {}, "too little contrast"),
        (lambda: np.zeros((2, 9, 99, 99), np.uint8), {}, "black"),
    ],
)
def test_too_few_samples_say_why_and_leave_nothing(tmp_path, eyes, settings, reason):
    with pytest.raises(InputError, match=reason):
        extract(source_of(eyes()), PatchSettings(**{"samples": 500} | settings), output=tmp_path / "patches")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "setting", [{"samples": 0}, {"samples": 2.5}, {"threshold": np.nan}, {"recipe": "x"}]
)
def test_settings_check_themselves(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        PatchSettings(**setting)


def test_damaged_and_newer_patch_sets_are_refused(tmp_path):
    extract(source_of(film()), PatchSettings(samples=50), output=tmp_path)
    (tmp_path / "pixels.npy").write_bytes((tmp_path / "pixels.npy").read_bytes()[:9000])
    with pytest.raises(InputError, match="damaged"):
        PatchSet.load(tmp_path)
    (tmp_path / "manifest.json").write_text(json.dumps({"format": "cyclopean patches", "format_version": 99}))
    with pytest.raises(InputError, match="Upgrade"):
        PatchSet.load(tmp_path)
    (tmp_path / "manifest.json").write_text("[1]")
    with pytest.raises(InputError, match="format"):
        PatchSet.load(tmp_path)


def test_version_1_files_open():
    stored = Path(__file__).parents[2] / "stored"
    patches = PatchSet.load(stored / "patches-v1")
    assert patches.pixels.shape == (100, 2, 2, 8, 8)
    assert patches.records["confidence"].min() > 0.7
    old = np.load(stored / "patches-v1/records.npy")
    assert all(np.array_equal(patches.records[name], old[name]) for name in old.dtype.names)
    assert not drifts_of(patches.records).any() and patches.origin.simulated_share == 0
    clip = open_footage(stored / "clip-v1.mkv")
    assert (len(list(clip)), clip.width, clip.synthetic) == (2, 64, True)


def test_version_2_patch_sets_open():
    patches = PatchSet.load(Path(__file__).parents[2] / "stored/patches-v2")
    assert patches.pixels.shape == (100, 2, 2, 8, 8)
    assert 0 < patches.origin.simulated_share == drifts_of(patches.records).any(1).mean()
