"""The eyes are two sets of names that differ in one part."""

import numpy as np
import pytest
from clips import film, write_images, write_video

from capture import FootageSettings, InputError, open_footage

AS_FOUND = FootageSettings(offset=0)


def eyes():
    return film()[:, :5, 60:180, 80:240]


def write_eyes(folder, patterns):
    for pattern, eye in zip(patterns, eyes()):
        path = folder / pattern
        if path.suffix == ".mkv":
            write_video(path, eye, codec="ffv1", pix_fmt="gray")
        else:
            write_images(path.parent, eye, path.name)


def opens_rightly(folder):
    source = open_footage(folder, settings=AS_FOUND, defer=True)
    return not source.stills and np.array_equal([pair[2:] for pair in source], eyes().swapaxes(0, 1))


@pytest.mark.parametrize(
    "patterns",
    [
        ("L_{:05d}.png", "R_{:05d}.png"),
        ("{}_L.png", "{}_R.png"),
        ("imgleft{}.png", "imgRight{}.png"),
        ("bright_left_{:03d}.png", "bright_right_{:03d}.png"),
        ("left_{0}_10{0}00.png", "right_{0}_10{0}03.png"),
        ("cam0_{}.png", "cam1_{}.png"),
        ("oak_CAMB-2L_{:04d}.png", "oak_CAMC-2L_{:04d}.png"),
        ("image_lcam_front/{}_lcam_front.png", "image_rcam_front/{}_rcam_front.png"),
        ("teabox_left.mkv", "teabox_right.mkv"),
        ("sensor9.mkv", "sensor10.mkv"),
        ("left/{}.png", "right.mkv"),
    ],
)
def test_names_that_differ_in_one_part(tmp_path, patterns):
    write_eyes(tmp_path, patterns)
    assert opens_rightly(tmp_path)


@pytest.mark.parametrize(
    ("chosen", "others"),
    [
        (("image_00", "image_01"), ("image_02", "image_03")),
        (("image_2", "image_3"), ("image_1", "disp_occ_0", "disp_occ_1")),
        (("image_0", "image_1"), ("colored_0", "colored_1")),
        (("image_lcam_front", "image_rcam_front"), ("depth_lcam_front", "depth_rcam_front")),
        (("left", "right"), ("centre", "left_small", "right_small", "cam0", "cam1")),
    ],
)
def test_the_plainest_two_of_many_folders(tmp_path, chosen, others):
    write_eyes(tmp_path, [name + "/{}.png" for name in chosen])
    for name in others:
        write_images(tmp_path / name, 255 - eyes()[0])
    assert opens_rightly(tmp_path)


def test_two_takes_are_not_guessed_between(tmp_path):
    for take in (1, 2):
        write_eyes(tmp_path, (f"take{take}_left.mkv", f"take{take}_right.mkv"))
    with pytest.raises(InputError, match=r"take1_left\.mkv.*take2_right\.mkv.*--left"):
        open_footage(tmp_path)


def test_a_packed_video_opens_from_its_folder_and_is_never_one_eye(tmp_path):
    packed = np.concatenate(film()[:, :3], axis=2)
    write_video(tmp_path / "take1.mp4", packed)
    assert open_footage(tmp_path, defer=True).layout == "side-by-side"
    write_video(tmp_path / "take2.mp4", packed)
    with pytest.raises(InputError, match="several recordings"):
        open_footage(tmp_path)


@pytest.mark.parametrize("stray", ["0003 (1).png", "0003 copy.png", "3.png", "cover.png"])
def test_a_stray_among_frames_is_named(tmp_path, stray):
    write_eyes(tmp_path, ("left/{:04d}.png", "right/{:04d}.png"))
    (tmp_path / "left" / stray).write_bytes((tmp_path / "left/0003.png").read_bytes())
    with pytest.raises(InputError) as refusal:
        open_footage(tmp_path)
    assert f"{stray} does not fit" in str(refusal.value)
