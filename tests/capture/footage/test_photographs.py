"""Still photographs open as stills, each with its own partner."""

import numpy as np
import pytest
from clips import FOOTAGE, film, needs_shared, numbers, same, stamp, write_images
from PIL import Image, ImageOps
from skimage import data

from capture import FootageSettings, InputError, open_footage, write_footage

SCENES = [data.camera(), data.gravel(), data.brick(), data.grass(), data.coins()]
ORIENTATION = 0x0112


def photograph(number, height=200, width=240):
    """The left and the right view, at a disparity of 6 px."""
    return [stamp(SCENES[number][:height, start : start + width], number) for start in (0, 6)]


def save(path, image, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(image).save(path, **{"quality": 95} | options)
    return path


def save_pairs(folder, patterns, names, sizes=None):
    for number, name in enumerate(names):
        for pattern, view in zip(patterns, photograph(number, *sizes[number] if sizes else ())):
            save(folder / pattern.format(name), view)


def save_stereo_file(path, views, **options):
    if path.suffix == ".mpo":
        others = [Image.fromarray(view) for view in views[1:]]
        return save(path, views[0], format="MPO", save_all=True, append_images=others, **options)
    packed = np.hstack(views[::-1] if path.suffix == ".jps" else views)
    return save(path, packed, format="JPEG", **options)


def shows(source, photographs):
    pairs = [pair[2:] for pair in source]
    errors = [abs(np.array(got, float) - want).mean() for got, want in zip(pairs, photographs, strict=True)]
    return source.stills and max(errors) < 3


def test_one_pair_as_two_files_or_a_folder(tmp_path):
    paths = [save(tmp_path / name, view) for name, view in zip(("imL.png", "imR.png"), photograph(1))]
    save(tmp_path / "groundtruth.png", SCENES[0])
    for source in (open_footage(*paths), open_footage(tmp_path)):
        assert shows(source, [photograph(1)])
        assert (source.pair_names, source.warnings) == (["imL.png"], ())
    assert open_footage(*paths).inputs.frame_folders == ()


@pytest.mark.parametrize("suffix", [".jpg", ".jps", ".mpo"])
def test_files_that_hold_both_views(tmp_path, suffix):
    photographs = [photograph(0), photograph(1, 260, 180)]
    paths = [
        save_stereo_file(tmp_path / f"DSCF{9 + n}{suffix}", views) for n, views in enumerate(photographs)
    ]
    assert shows(open_footage(paths[1]), photographs[1:])
    assert shows(open_footage(tmp_path), photographs)
    assert shows(open_footage(tmp_path, settings=FootageSettings(layout="side-by-side")), photographs)


def test_previews_and_plain_copies_are_not_views(tmp_path):
    left, right = photograph(0)
    save_stereo_file(tmp_path / "DSCF1.mpo", [left, left[::2, ::2], right])
    save(tmp_path / "DSCF1.jpg", left)
    source = open_footage(tmp_path)
    assert shows(source, [(left, right)]) and not source.warnings
    with pytest.raises(InputError, match=r"mono\.mpo holds only one view"):
        open_footage(save_stereo_file(tmp_path / "mono.mpo", [left, left[::2, ::2]]))
    (tmp_path / "cut.mpo").write_bytes((tmp_path / "DSCF1.mpo").read_bytes()[:5000])
    with pytest.raises(InputError, match=r"cut\.mpo cannot be read"):
        open_footage(tmp_path / "cut.mpo")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_views_are_turned_as_a_viewer_turns_them(tmp_path, orientation):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    paths = [save(tmp_path / f"{eye}.jpg", view, exif=exif) for eye, view in enumerate(photograph(0))]
    shown = []
    for path in paths:
        with Image.open(path) as image:
            shown.append(np.array(ImageOps.exif_transpose(image)))
    assert shows(open_footage(*paths), [shown])
    assert shows(open_footage(save_stereo_file(tmp_path / "both.mpo", photograph(0), exif=exif)), [shown])


@pytest.mark.parametrize(
    ("patterns", "names"),
    [
        (("{}_left.jpg", "{}_right.jpg"), ["beach", "bright_wall", "cliff"]),
        (("left/{}.jpg", "right/{}.jpg"), ["DSC_0007", "IMG_20240101_120000", "P1000123"]),
        (("{}_L.jpg", "{}_R.jpg"), ["DSCF0009", "DSCF0010", "DSCF0500"]),
        (("a/cam0_{}.jpg", "b/cam1_{}.jpg"), ["0", "1", "20"]),
        (("{}/im0.png", "{}/im1.png"), ["cones", "teddy"]),
        (("{}/imL.png", "{}/imR.png"), ["view1", "view2"]),
    ],
)
def test_folders_of_pairs(tmp_path, patterns, names):
    save_pairs(tmp_path, patterns, names)
    source = open_footage(tmp_path)
    assert shows(source, [photograph(number) for number in range(len(names))])
    assert not source.gaps.any() and not source.warnings
    assert all(name in found for name, found in zip(names, source.pair_names))


@pytest.mark.parametrize("names", [["a", "b", "c", "d", "e"], [10, 20, 21, 30, 40]])
def test_a_photograph_without_its_partner_is_named_and_left_out(tmp_path, names):
    save_pairs(tmp_path, ("{}_left.jpg", "{}_right.jpg"), names)
    (tmp_path / f"{names[1]}_left.jpg").unlink()
    (tmp_path / f"{names[2]}_right.jpg").unlink()
    source = open_footage(tmp_path)
    assert numbers(source) == same([0, 3, 4])
    (warning,) = source.warnings
    assert f"{names[1]}_right.jpg" in warning and f"{names[2]}_left.jpg" in warning


def test_photographs_are_never_paired_by_position(tmp_path):
    save_pairs(tmp_path, ("left/IMG_{}0.jpg", "right/IMG_{}1.jpg"), [1, 2, 3])
    with pytest.raises(InputError, match=r"partner by name.*IMG_10\.jpg.*IMG_11\.jpg"):
        open_footage(tmp_path)


def test_pairs_may_differ_in_size_and_their_eyes_may_not(tmp_path):
    sizes = [(200, 240), (240, 200), (200, 240)]
    save_pairs(tmp_path / "in", ("left{}.png", "right{}.png"), range(3), sizes)
    source = open_footage(tmp_path / "in")
    assert shows(source.held(), [photograph(number, *size) for number, size in enumerate(sizes)])
    with pytest.raises(InputError, match="differ in size, so no movie"):
        write_footage(source, tmp_path / "clip.mkv")
    save(tmp_path / "in/right1.png", SCENES[1])
    with pytest.raises(InputError, match=r"left1\.png is 200x240 and right1\.png is 512x512"):
        list(open_footage(tmp_path / "in"))


@pytest.mark.parametrize("odd", [0, 5])
def test_a_movie_with_an_odd_sized_frame_is_refused_by_name(tmp_path, odd):
    for name, eye in zip(("left", "right"), film()):
        write_images(tmp_path / name, [*eye[:odd], eye[odd, :200], *eye[odd + 1 : 10]], "{}.png")
    with pytest.raises(InputError, match=rf"{odd}\.png is 320x200, but the other frames are 320x240"):
        list(open_footage(tmp_path))


@needs_shared
@pytest.mark.parametrize(
    ("name", "pairs"), [("middlebury", 4), ("odd-files/mpo", 4), ("odd-files/jps", 4), ("natural-stills", 46)]
)
def test_real_photographs(name, pairs):
    source = open_footage(FOOTAGE / name, defer=True)
    assert (source.stills, len(source), source.warnings) == (True, pairs, ())
