"""Patch sets from a user's arrays, and the records in which their origin is stored."""

import json
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
from planted_sites import noise

from capture import Finding, FootageSettings, InputError, PatchOrigin, PatchSet, PatchSettings, Recording

STORED = Path(__file__).parents[2] / "stored" / "patches-v1"
PIXELS = noise(3, 2, 2, 8, 8)
RECORDING = Recording(
    name="walk.mkv",
    fingerprint="ab-cd",
    synthetic=True,
    world={"seed": 3},
    pairs=60,
    width=320,
    height=240,
    rate_hz=25.0,
    reading=FootageSettings(offset=-2, swap_eyes=True, end_s=4),
    layout="side-by-side",
    calibration="rig.yaml",
    start_s=0.08,
    first_frames=[0, 2],
    deg_per_px=0.1,
    row_error_px=3.0,
    aligned_row_error_px=0.2,
    disparity_px=[-1.0, 2.0, 9.0],
    disparity_deg=[-0.1, 0.2, 0.9],
    motion_px=[1.0, 2.0, 3.0],
    valid_share=0.9,
    scale=0.5,
    lag=4,
    warnings=("One file was skipped.",),
    findings=(Finding("gap", "Frames are missing."),),
    cuts=1,
    pass_share=0.4,
    samples=20,
    near_and_far=[9, 7],
    simulated_share=0.25,
    stills=True,
    sign_verified=False,
)


def stored(record):
    return json.loads(json.dumps(record))


def test_a_users_patches_are_kept_as_given():
    patches = PatchSet.from_arrays(PIXELS, [7, 7, 40], lag=3, recipe="poster", name="mine")
    assert np.array_equal(patches.take(np.array([2, 0])), PIXELS[[2, 0]])
    assert patches.records["frame"].tolist() == [7, 7, 40]
    assert np.isnan(patches.records["confidence"]).all()
    assert repr(patches) == "3 samples of 8x8 from mine"
    assert (patches.origin.settings.recipe, patches.recordings[0].lag) == ("poster", 3)
    assert not patches.origin.was_extracted and not patches.origin.synthetic


def test_patches_are_rounded_and_taken_to_be_in_order():
    patches = PatchSet.from_arrays((PIXELS - 0.4).clip(0).tolist())
    assert patches.pixels.dtype == np.uint8 and np.array_equal(patches.pixels, PIXELS)
    assert patches.records["frame"].tolist() == [0, 1, 2]


def test_other_pixels_give_another_fingerprint_and_revision():
    first, again, other = (PatchSet.from_arrays(each) for each in (PIXELS, PIXELS.copy(), PIXELS[::-1]))
    assert first.revision() == again.revision() != other.revision()
    assert first.recordings == again.recordings != other.recordings


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"pixels": PIXELS[:, 0]}, r"shaped \(3, 2, 8, 8\)"),
        ({"pixels": PIXELS[:, :1]}, "2 times and 2 eyes"),
        ({"pixels": PIXELS[:, :, :1]}, "2 times and 2 eyes"),
        ({"pixels": PIXELS[..., :7]}, "square"),
        ({"pixels": PIXELS[:0]}, r"shaped \(0,"),
        ({"pixels": PIXELS[..., :4, :4]}, "size_px must be"),
        ({"pixels": PIXELS / 255}, "from 0 to 1. Rescale"),
        ({"pixels": PIXELS - 1.0}, "from -1 to"),
        ({"pixels": PIXELS + 1.0}, "to 256"),
        ({"pixels": PIXELS * np.nan}, "nan"),
        ({"pixels": "patches.npy"}, "numbers, not str"),
        ({"pixels": [[1], [1, 2]]}, "array of numbers"),
        ({"frames": [1, 2]}, "each of the 3 samples"),
        ({"frames": [1.5, 2, 3]}, "whole number"),
        ({"frames": [0, 1, 2**31]}, "frames must"),
        ({"lag": 0}, "lag must be"),
        ({"recipe": "mine"}, "recipe must be"),
    ],
)
def test_mistakes_in_a_users_patches_are_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        PatchSet.from_arrays(**{"pixels": PIXELS} | arguments)


def test_a_recording_survives_its_record():
    assert all(getattr(RECORDING, entry.name) != entry.default for entry in fields(Recording))
    for recording in (RECORDING, Recording(name="bare")):
        assert Recording.from_record(stored(recording.record())) == recording
    assert RECORDING.record()["findings"] == [{"code": "gap", "message": "Frames are missing."}]


def test_an_origin_survives_its_record():
    extracted = PatchOrigin(
        settings=PatchSettings(recipe="poster", lag=2, jitter_px=1.5),
        recordings=(Recording(name="real"), RECORDING),
        seed=0,
        allow_faults=True,
        footage="ef",
        versions={"numpy": "2"},
    )
    assert extracted.was_extracted and extracted.record()["synthetic"] is True
    for origin in (extracted, PatchSet.from_arrays(PIXELS).origin):
        assert PatchOrigin.from_record(stored(origin.record())) == origin


def test_a_version_1_manifest_loses_nothing():
    manifest = json.loads((STORED / "manifest.json").read_bytes())
    origin = PatchSet.load(STORED).origin
    assert origin.settings == PatchSettings(samples=100, size_px=8, eye_movements="none")
    assert (origin.recordings[0].name, origin.recordings[0].reading) == ("tiny.mkv", None)
    record = stored(origin.record())
    assert PatchOrigin.from_record(record) == origin
    assert manifest.pop("recordings")[0].items() <= record["recordings"][0].items()
    assert manifest.pop("settings").items() <= record["settings"].items()
    assert manifest.pop("format_version") == 1
    assert manifest.items() <= record.items()
