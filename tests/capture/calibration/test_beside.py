"""A calibration that lies beside the footage is found, however the footage is named."""

import pytest
from clips import film, source_of, write_images
from rigs import TRUE

from capture import FootageSettings, open_footage, write_footage

IN_STEP = FootageSettings(offset=0)


@pytest.fixture
def eyes():
    return film(tilt_deg=2, frames=10)[:, :3]


def test_beside_one_file_that_holds_both_eyes(tmp_path, eyes):
    write_footage(source_of(eyes), tmp_path / "clip.mkv")
    TRUE.save(tmp_path / "rig.yaml")
    assert open_footage(tmp_path / "clip.mkv", None, IN_STEP).calibration.name == "rig.yaml"


def test_beside_a_relative_path_that_is_settled_in_another_working_folder(tmp_path, eyes, monkeypatch):
    for name, eye in zip(("left", "right"), eyes):
        write_images(tmp_path / "clip" / name, eye)
    TRUE.save(tmp_path / "clip" / "rig.yaml")
    monkeypatch.chdir(tmp_path)
    deferred = open_footage("clip", None, IN_STEP, defer=True)
    monkeypatch.chdir(tmp_path.parent)
    assert deferred.settled().calibration.name == "rig.yaml"
