"""Files from other people's cameras and programs are read as they were meant."""

import importlib.metadata
import struct

import av
import cv2
import numpy as np
import pytest
from clips import FOOTAGE, film, needs_shared, source_of, write_images, write_pair, write_video
from PIL import Image

from capture import FootageSettings, InputError, PatchSettings, extract, open_footage, write_footage
from capture.footage import packets, writer
from capture.support import provenance


def short():
    return film()[:, :3]


def opened(*paths, **settings):
    return open_footage(*paths, settings=FootageSettings(**settings), defer=True)


def shows(source, eyes, tolerance=4):
    images = np.array([pair[2:] for pair in source]).swapaxes(0, 1)
    return images.shape == eyes.shape and abs(images - eyes.astype(float)).mean((2, 3)).max() < tolerance


def tagged(**tags):
    return lambda container: container.streams[0].metadata.update(tags)


def write_frames(path, frames, codec, pix_fmt, **stream_options):
    """Frames or packets that `write_video` would convert."""
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, rate=25, pix_fmt=pix_fmt, **stream_options)
        for number, frame in enumerate(frames):
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def dawn(top):
    """Frames (eye, frame, y, x) in a sensor's levels, of which only the last reaches its upper range."""
    gains = np.array([0.2] * 9 + [1])[:, None, None]
    return np.rint(film()[:, :10, :120, :160] * gains * (top / 255)).astype(np.uint16)


def test_deep_images_that_brighten_are_not_clipped(tmp_path):
    folders = [write_images(tmp_path / str(eye), images) for eye, images in enumerate(dawn(4095))]
    assert shows(opened(*folders), dawn(4095) * (255 / 4095), 0.5)


def test_a_flash_between_the_sampled_frames_is_not_clipped(tmp_path):
    frames = np.full((100, 8, 8), 1000, np.uint16)
    frames[1, 0, :2] = 2000, 4000
    (pair,) = opened(write_images(tmp_path / "a", frames), write_images(tmp_path / "b", frames)).read([1])
    assert pair.left[0, :3].tolist() == [125, 249, 62]


@pytest.mark.parametrize("top", [1023, 4095, 65535])
def test_gray16_video_has_its_full_contrast(tmp_path, top):
    for name, eye in zip(("left.mkv", "right.mkv"), dawn(top)):
        frames = [av.VideoFrame.from_ndarray(image, "gray16le") for image in eye]
        write_frames(tmp_path / name, frames, "ffv1", "gray16le", width=160, height=120)
    assert shows(opened(tmp_path), dawn(top) * (255 / top), 0.5)


@pytest.mark.parametrize(("mode", "axis"), [("left_right", 2), ("top_bottom", 1)])
@pytest.mark.parametrize("squeezed", [False, True])
def test_matroska_whose_display_size_is_the_whole_pictures(tmp_path, mode, axis, squeezed):
    frames = np.concatenate(short(), axis)
    if squeezed:
        frames = [cv2.resize(frame, (320, 240), interpolation=cv2.INTER_AREA) for frame in frames]

    path = write_video(tmp_path / "packed.mkv", frames, setup=tagged(stereo_mode=mode))
    # FFmpeg writes one eye's DisplayWidth and DisplayHeight. Halve both, for the whole's shape.
    height, width = frames[0].shape
    element, size = (b"\x54\xba", height) if axis == 2 else (b"\x54\xb0", width)
    length = 1 if size < 256 else 2
    before, after = (element + bytes([0x80 + length]) + n.to_bytes(length) for n in (size, size // 2))
    path.write_bytes(path.read_bytes().replace(before, after, 1))
    assert shows(opened(path), short(), 7)


def test_a_layout_that_is_given_keeps_the_tagged_order(tmp_path):
    path = write_video(
        tmp_path / "a.mkv", np.concatenate(short()[::-1], 2), setup=tagged(stereo_mode="right_left")
    )
    assert shows(opened(path, layout="side-by-side"), short())


def test_mp4_with_the_right_eye_first(tmp_path):
    data = write_video(tmp_path / "a.mp4", np.concatenate(short()[::-1], 2)).read_bytes()
    # The box takes the place of the 20 bytes that give the bit rate.
    at = data.rindex(b"btrt") - 4
    (tmp_path / "a.mp4").write_bytes(data[:at] + struct.pack(">I4sIB7x", 13, b"st3d", 0, 4) + data[at + 20 :])
    assert shows(opened(tmp_path / "a.mp4"), short())


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_display_matrix_turns_and_flips(tmp_path, turns, mirrored):
    def tag(container):
        container.streams[0].set_display_rotation(90 * turns, hflip=mirrored)

    stored = np.rot90(short()[..., ::-1] if mirrored else short(), -turns, (2, 3))
    assert shows(opened(*write_pair(tmp_path, stored, setup=tag)), short())


def test_the_streams_titled_as_eyes_are_taken(tmp_path):
    def title(container):
        for stream, text in zip(container.streams, ("color", "Right IR", "Left IR")):
            stream.metadata["title"] = text

    left, right = short()
    assert shows(opened(write_video(tmp_path / "a.mkv", 255 - left, right, left, setup=title)), short())


def test_a_preview_stream_is_not_an_eye(tmp_path):
    packed = np.concatenate(short(), 2)
    assert shows(opened(write_video(tmp_path / "packed.mp4", packed[:, ::4, ::4], packed)), short())
    assert shows(opened(write_video(tmp_path / "three.mp4", packed[:, ::4, ::4], *short())), short())


@pytest.mark.parametrize(
    ("first", "step", "unit"),
    [
        (0, 0.05, None),
        (0, 50, "milliseconds"),
        (2 * 10**9, 50_000, "microseconds"),
        (0, 50_000_000, "nanoseconds"),
        (1_600_000_000 * 10**3, 50, None),
        (1_600_000_000 * 10**6, 50_000, None),
    ],
)
def test_listed_times_in_any_unit(tmp_path, first, step, unit):
    for name, eye in zip(("left", "right"), short()):
        write_images(tmp_path / name, eye)
    (tmp_path / "times.txt").write_text("".join(f"{first + number * step}\n" for number in range(3)))
    source = opened(tmp_path)
    assert source.rate_hz == pytest.approx(20, rel=1e-4)
    assert [unit in warning for warning in source.warnings] == ([True] if unit else [])


def test_a_long_recording_is_listed_once_and_only_as_far_as_needed(tmp_path, monkeypatch):
    write_footage(source_of(np.zeros((2, 1000, 8, 8), np.uint8)), tmp_path / "long.mkv")
    seen = []
    monkeypatch.setattr(packets, "is_malformed", lambda *_: seen.append(None))
    source = opened(tmp_path / "long.mkv", end_s=2)
    assert (len(source), source.findings) == (50, ())
    assert 100 <= len(seen) < 800
    assert len(opened(tmp_path / "long.mkv", end_s=2, offset=-600)) == 50


def test_a_recording_of_a_newer_format_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "FORMAT_VERSION", 2)
    write_footage(source_of(short()), tmp_path / "clip.mkv")
    with pytest.raises(InputError, match=r"format version 2.*up to 1\. Upgrade"):
        opened(tmp_path / "clip.mkv")


def test_mjpeg_with_exif(tmp_path):
    exif = Image.Exif()
    exif[0x010F] = "A camera's maker"
    for name, eye in zip(("left", "right"), short()):
        with (tmp_path / f"{name}.mjpeg").open("wb") as file:
            for image in eye:
                Image.fromarray(image).save(file, "JPEG", exif=exif, quality=95)
    assert shows(opened(tmp_path / "left.mjpeg", tmp_path / "right.mjpeg"), short())


def test_opencv_may_come_under_any_name(monkeypatch):
    def version(name):
        return importlib.metadata.version("no such distribution" if "opencv" in name else name)

    monkeypatch.setattr(provenance, "version", version)
    assert len(extract(source_of(film()[:, :8]), PatchSettings(samples=100))) == 100


@needs_shared
def test_spatial_video_gives_both_views_as_tagged():
    path = FOOTAGE / "odd-files/spatial-mv-hevc.mov"
    source = opened(path)
    (pair,) = source.read([0])
    with av.open(path) as container:
        base_view = next(container.decode(video=0)).to_ndarray(format="gray")  # tagged as the right eye
    assert len(source) == 5
    assert np.array_equal(pair.right, base_view) and not np.array_equal(pair.left, base_view)
