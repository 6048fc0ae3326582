"""Mistakes in calls of `open_footage`, `extract` and `inspect` are named before any work starts."""

import shutil
from pathlib import Path

import pytest
from planted_sites import noise

from capture import FootageSettings, InputError, PatchSettings, StereoSource, extract, inspect, open_footage

CLIP = Path(__file__).parents[2] / "stored" / "clip-v1.mkv"
FRAMES = noise(3, 16, 16)
SOURCE = StereoSource.from_arrays(FRAMES, FRAMES)


@pytest.mark.parametrize("function", [open_footage, extract, inspect])
@pytest.mark.parametrize(
    ("footage", "cause"),
    [
        (FRAMES, "ndarray.*from_arrays"),
        ((FRAMES, FRAMES), "from_arrays"),
        (3, " int"),
        (None, "NoneType"),
        (b"clip.mkv", "bytes"),
        ("no-such-clip.mkv", "does not exist"),
    ],
)
def test_what_is_not_footage(function, footage, cause):
    with pytest.raises(InputError, match=cause):
        function(footage)


@pytest.mark.parametrize("function", [extract, inspect])
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"settings": FootageSettings()}, "PatchSettings, not FootageSettings"),
        ({"settings": {}}, "PatchSettings, not dict"),
        ({"progress": True}, "progress must be a function.*not bool"),
        ({"progress": None}, "progress must be a function"),
        ({"seed": -1}, "seed"),
    ],
)
def test_wrong_arguments(function, arguments, cause):
    with pytest.raises(InputError, match=cause):
        function(SOURCE, **arguments)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"settings": PatchSettings()}, "FootageSettings, not PatchSettings"),
        ({"right": FootageSettings()}, "settings="),
        ({"right": FRAMES}, "from_arrays"),
        ({"calibration": 3}, "path.*not int"),
        ({"calibration": FRAMES}, "path.*not ndarray"),
    ],
)
def test_wrong_arguments_of_open_footage(arguments, cause):
    with pytest.raises(InputError, match=cause):
        open_footage(CLIP, **arguments)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"output": 3}, "path.*not int"),
        ({"scheduler": 3}, "address, not int"),
        ({"settings": PatchSettings(samples=1_000_000)}, "need an output folder"),
    ],
)
def test_wrong_arguments_of_extract(arguments, cause):
    with pytest.raises(InputError, match=cause):
        extract(SOURCE, **arguments)


def test_inspect_takes_exactly_one_recording():
    with pytest.raises(InputError, match="one recording, not 2"):
        inspect([SOURCE, SOURCE])
    with pytest.raises(InputError, match="No footage"):
        inspect([])


def test_the_home_folder_is_expanded(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    shutil.copy(CLIP, tmp_path / "clip.mkv")
    settings = PatchSettings(samples=5, size_px=8, recipe="poster", condition="random")
    extract("~/clip.mkv", settings, output="~/patches", allow_faults=True)
    assert (tmp_path / "patches" / "pixels.npy").is_file()
