"""The same footage gives the same pairs, however it is stored."""

from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from clips import (
    FRAMES,
    HEIGHT,
    WIDTH,
    codes,
    film,
    numbers,
    same,
    source_of,
    write_images,
    write_pair,
    write_video,
)

from capture import FootageSettings, InputError, inspect, open_footage, write_footage

ALL = same(range(FRAMES))


def resembles(source, eyes, tolerance=4):
    (pair,) = source.read([7])
    return all(abs(got - want[7].astype(float)).mean() < tolerance for got, want in zip(pair[2:], eyes))


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".mov", ".avi", ".ts", ".h264"])
def test_two_files_stream_and_seek_exactly(tmp_path, suffix):
    source = open_footage(*write_pair(tmp_path, film(), suffix))
    assert numbers(source) == ALL
    assert numbers(source.read([58, 3, 13, 14, 36, 47])) == same([3, 13, 14, 36, 47, 58])
    assert resembles(source, film())
    assert source.rate_hz == pytest.approx(25)
    assert codes(source) == set()


def test_two_streams_in_colour(tmp_path):
    eyes = film(colour=True, frames=14)
    source = open_footage(write_video(tmp_path / "both.mp4", *eyes))
    assert numbers(source) == same(range(14))
    (pair,) = source.read([5], colour=True)
    assert abs(pair.right - eyes[1, 5].astype(float)).mean() < 6


@pytest.mark.parametrize("layout", ["side-by-side", "over-under", "half-side-by-side", "half-over-under"])
def test_packed_layouts_are_recognised(tmp_path, layout):
    frames = np.concatenate(film(), 2 if "side" in layout else 1)
    if "half" in layout:
        frames = [cv2.resize(frame, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA) for frame in frames]
    source = open_footage(write_video(tmp_path / "packed.mp4", frames))
    assert (source.layout, source.width, source.height) == (layout, WIDTH, HEIGHT)
    assert numbers(source) == ALL
    assert resembles(source, film(), 7)
    summary = inspect(source).summary()
    assert summary["findings"] == []
    assert 2 * summary["width"] * summary["height"] == frames[0].size


def test_a_tag_names_the_layout_and_the_first_eye(tmp_path):
    def tag(container):
        container.streams[0].metadata["stereo_mode"] = "right_left"

    path = write_video(tmp_path / "packed.mkv", np.concatenate(film()[::-1], 2), setup=tag)
    assert resembles(open_footage(path), film())


def test_one_eyed_video_is_refused_unless_a_layout_is_given(tmp_path):
    path = write_video(tmp_path / "mono.mp4", film()[0])
    with pytest.raises(InputError, match=r"--left and --right.*--layout"):
        open_footage(path)
    assert open_footage(path, settings=FootageSettings(layout="over-under")).height == HEIGHT // 2


@pytest.mark.parametrize(
    "names",
    [
        ("left", "right"),
        ("Image_L", "Image_R"),
        ("image_0", "image_1"),
        ("image_02/data", "image_03/data"),
        ("mav0/CAM0/data", "mav0/CAM1/data"),
    ],
)
def test_folders_are_found(tmp_path, names):
    for name, eye in zip(names, film()):
        write_images(tmp_path / name, eye[:10])
    source = open_footage(tmp_path)
    assert numbers(source) == same(range(10))
    assert resembles(source, film(), 1e-9)


def test_eyes_side_by_side_in_one_folder(tmp_path):
    for name, eye in zip(("left", "right"), film()):
        write_images(tmp_path / "stills", eye[:10], name + "{:02d}.jpg", first=1)
    assert resembles(open_footage(tmp_path / "stills"), film())
    write_pair(tmp_path, film())
    assert numbers(open_footage(tmp_path)) == ALL


def test_unpadded_names_and_strays(tmp_path):
    for name, eye in zip(("left", "right"), film()):
        folder = write_images(tmp_path / name, eye, "{}.PNG", first=1)
        for stray in (".DS_Store", "._1.png", "Thumbs.db"):
            (folder / stray).write_bytes(b"junk")
    assert numbers(open_footage(tmp_path)) == ALL


def test_missing_images_pair_by_number(tmp_path):
    left = write_images(tmp_path / "a", film()[0], "cam0_{}.png", skip=[0, 23])
    right = write_images(tmp_path / "b", film()[1], "cam1_{}.png", skip=[22])
    source = open_footage(left, right)
    assert numbers(source) == same(n for n in range(FRAMES) if n not in (0, 22, 23))
    assert codes(source) == {"gap"}


def test_a_folder_pairs_with_a_video_of_any_rate(tmp_path):
    left, right = write_images(tmp_path / "a", film()[0]), write_video(tmp_path / "b.mp4", film()[1], rate=10)
    assert numbers(open_footage(left, right)) == ALL


@pytest.mark.parametrize("line", ["2011-09-26 13:02:{:012.9f}", "{:e}"])
def test_timestamp_lists_longer_than_the_footage(tmp_path, line):
    text = "".join(line.format(0.1 * n + (n > 4)) + "\n" for n in range(30))
    for name, eye in zip(("image_02", "image_03"), film()):
        write_images(tmp_path / name / "data", eye[:8])
        (tmp_path / name / "timestamps.txt").write_text(text)
    source = open_footage(tmp_path)
    assert source.times_s == pytest.approx([0, 0.1, 0.2, 0.3, 0.4, 1.5, 1.6, 1.7], abs=1e-5)
    assert np.flatnonzero(source.gaps).tolist() == [4]


def test_a_bad_timestamp_names_its_line(tmp_path):
    for name, eye in zip(("left", "right"), film()):
        write_images(tmp_path / name, eye[:3])
    (tmp_path / "times.txt").write_text("0\n0.1\nsoon\n")
    with pytest.raises(InputError, match=r"Line 3 .*soon"):
        open_footage(tmp_path)


def test_dropped_frames_and_a_variable_rate(tmp_path):
    kept = np.r_[:20, 30:FRAMES]
    times_s = kept / 25 + np.random.default_rng(0).uniform(0, 0.012, len(kept))
    left = write_video(tmp_path / "left.mp4", film()[0][kept], times_s=times_s)
    source = open_footage(left, write_video(tmp_path / "right.mp4", film()[1]))
    assert numbers(source) == same(kept)
    assert np.flatnonzero(source.gaps).tolist() == [19]
    assert codes(source) == {"gap"}


def test_unequal_rates_pair_by_time(tmp_path):
    frames = np.zeros((400, 32, 32), np.uint8)
    left = write_video(tmp_path / "left.mp4", frames, rate=30)
    source = open_footage(left, write_video(tmp_path / "right.mp4", frames, rate=Fraction(2983, 100)))
    assert source.frames[-1].tolist() == [399, 397]
    summary = inspect(source).summary()
    assert summary["gaps"] == 0
    assert 0.015 < summary["skew_s"]["max"] <= 1 / 60 + 1e-4


@pytest.mark.parametrize(
    ("name", "top"), [("{}.png", 4095), ("{}.tif", 4095), ("{}.png", 65535), ("{}.tif", 1023)]
)
@pytest.mark.parametrize("colour", [False, True])
def test_deep_images_keep_their_contrast(tmp_path, name, top, colour):
    eyes = film()[:, :8]
    deep = np.rint(eyes * (top / 255)).astype(np.uint16)
    folders = [
        write_images(tmp_path / str(e), np.stack([deep[e]] * 3, -1) if colour else deep[e], name)
        for e in (0, 1)
    ]
    assert resembles(open_footage(*folders), eyes, 0.01)


@pytest.mark.parametrize("pix_fmt", ["yuv444p10le", "yuv444p", "yuvj444p"])
def test_depth_range_and_odd_sizes(tmp_path, pix_fmt):
    eyes = film()[:, :8, :239, :319]
    source = open_footage(*write_pair(tmp_path, eyes, pix_fmt=pix_fmt))
    assert (source.width, source.height) == (319, 239)
    (pair,) = source.read([7])
    # Mistaking the range would give a gain of 0.86 or 1.16, and move black by 16 grey levels or more.
    gain, black = np.polyfit(eyes[0, 7].ravel(), pair.left.ravel(), 1)
    assert gain == pytest.approx(1, abs=0.015)
    assert black == pytest.approx(0, abs=1.5)
    assert resembles(source, eyes, 2.5)


def test_a_rotation_tag_is_applied(tmp_path):
    def tag(container):
        container.streams[0].set_display_rotation(90)

    source = open_footage(*write_pair(tmp_path, np.rot90(film(), -1, (2, 3)), setup=tag))
    assert resembles(source, film())


def test_interlaced_video_shows_one_instant(tmp_path):
    def interlace(container):
        container.streams[0].codec_context.options |= {"x264-params": "tff=1"}

    woven = film()[:, ::2].copy()
    woven[:, :, 1::2] = film()[:, 1::2, 1::2]
    source = open_footage(*write_pair(tmp_path, woven, setup=interlace))
    assert resembles(source, film()[:, ::2], 5)
    assert not resembles(source, woven, 5)


def test_audio_and_cover_art_are_passed_over(tmp_path):
    with (
        av.open(write_video(tmp_path / "plain.mp4", *film())) as plain,
        av.open(tmp_path / "rich.mp4", "w") as rich,
    ):
        audio, cover = (
            rich.add_stream("aac", rate=8000),
            rich.add_stream("png", width=16, height=16, pix_fmt="rgb24"),
        )
        cover.disposition = av.stream.Disposition.attached_pic.value
        copies = [rich.add_stream_from_template(stream) for stream in plain.streams]
        silence = av.AudioFrame.from_ndarray(np.zeros((2, 4096), np.float32), "fltp", "stereo")
        silence.sample_rate = 8000
        rich.mux(
            audio.encode(silence)
            + audio.encode()
            + cover.encode(av.VideoFrame(16, 16, "rgb24"))
            + cover.encode()
        )
        for packet in plain.demux():
            if packet.size:
                packet.stream = copies[packet.stream.index]
                rich.mux(packet)
    assert numbers(open_footage(tmp_path / "rich.mp4")) == ALL


def test_a_header_that_overcounts(tmp_path):
    paths = write_pair(tmp_path, film(), ".avi", codec="mjpeg", pix_fmt="yuvj420p")
    for path in paths:
        data = bytearray(path.read_bytes())
        for marker, distance in ((b"avih", 24), (b"strh", 40)):
            data[data.index(marker) + distance] = FRAMES + 10
        path.write_bytes(data)
    source = open_footage(*paths)
    assert numbers(source) == ALL
    assert codes(source) == set()


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
def test_a_file_cut_short(tmp_path, suffix):
    left, right = write_pair(
        tmp_path, film(), suffix, options={"movflags": "faststart"} if suffix == ".mp4" else None
    )
    left.write_bytes(left.read_bytes()[: left.stat().st_size * 2 // 3])
    source = open_footage(left, right)
    found = numbers(source)
    assert 30 < len(found) < 50
    assert all(a == b for a, b in found)
    assert codes(source) == {"truncated"}


def test_tags_that_are_not_utf8(tmp_path):
    paths = write_pair(tmp_path, film(), setup=lambda container: container.metadata.update(title="cam?ra"))
    paths[0].write_bytes(paths[0].read_bytes().replace(b"cam?ra", b"cam\xe9ra"))
    assert numbers(open_footage(*paths)) == ALL


def test_awkward_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = "take:1 été 100%d.mp4", "take:2 %03d.mp4"
    for name, eye in zip(names, film()):
        write_video(tmp_path / name, eye)
    assert numbers(open_footage(*names)) == ALL


def test_start_end_and_swap(tmp_path):
    paths = write_pair(tmp_path, film())
    assert numbers(open_footage(*paths, FootageSettings(start_s=0.4, end_s=1))) == same(range(10, 25))
    assert resembles(open_footage(*paths, FootageSettings(swap_eyes=True)), film()[::-1])
    with pytest.raises(InputError, match=r"runs to 2\.36 s"):
        open_footage(*paths, FootageSettings(start_s=9))


def test_written_footage_is_lossless_at_odd_sizes(tmp_path):
    eyes = film(colour=True, frames=14)[:, :, :239, :319]
    write_footage(source_of(eyes), tmp_path / "clip.mkv")
    source = open_footage(tmp_path / "clip.mkv")
    assert np.array_equal([pair[2:] for pair in source.read(colour=True)], eyes.swapaxes(0, 1))
    assert source.times_s == pytest.approx(np.arange(14) / 25)
    assert source.findings == ()


def test_eyes_of_different_sizes_are_refused(tmp_path):
    left, right = write_pair(tmp_path, [film()[0], film()[1, :, :200]])
    with pytest.raises(InputError, match=r"320x240.*320x200"):
        open_footage(left, right)
