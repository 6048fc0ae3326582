"""A damaged or joined video gives its sound frames, each at its own time."""

import av
import numpy as np
import pytest
from clips import film, number_in, numbers, same, write_video

from capture import FootageSettings, open_footage

PACKED = FootageSettings(layout="side-by-side")
FRAMES = 48
CLUSTER_EACH_FRAME = {"cluster_time_limit": "1"}
MJPEG = {"codec": "mjpeg", "pix_fmt": "yuvj420p"}


def reorder_frames(container):
    container.streams[0].codec_context.max_b_frames = 2


def frames():
    return np.concatenate(film()[:, :FRAMES, :96, :128], axis=2)


def damage(path, first, last, noise=False):
    """Overwrite the file from the middle of one packet to the middle of another."""
    with av.open(path) as container:
        middles = [packet.pos + packet.size // 2 for packet in container.demux() if packet.size]
    start, end = middles[first], middles[last]
    data = bytearray(path.read_bytes())
    data[start:end] = np.random.default_rng(0).bytes(end - start) if noise else bytes(end - start)
    path.write_bytes(data)
    return path


def opened(path):
    return open_footage(path, settings=PACKED, defer=True)


def sound_frames(source, whole):
    """The numbers of the frames, once each is seen to be as in the `whole` list and at its time."""
    pairs = list(source)
    found = [number_in(pair.left) for pair in pairs]
    assert found == pytest.approx(source.times_s * 25)
    assert all(np.array_equal(pair[2:], whole[number][2:]) for number, pair in zip(found, pairs))
    assert [number_in(pair.left) for pair in source.read(range(1, len(source), 7))] == found[1::7]
    return found


@pytest.mark.parametrize("noise", [False, True])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {}),
        ("a.mkv", {}),
        ("a.ts", {}),
        ("a.avi", {}),
        ("a.avi", MJPEG),
        ("a.mov", MJPEG),
        ("a.avi", {"codec": "mpeg4", "setup": reorder_frames}),
        ("a.mkv", {"codec": "ffv1", "pix_fmt": "gray", "options": CLUSTER_EACH_FRAME}),
    ],
)
def test_damage_in_the_middle_is_a_gap(tmp_path, name, options, noise):
    path = write_video(tmp_path / name, frames(), **options)
    whole = list(opened(path))
    source = opened(damage(path, 17, 21, noise))
    assert {*range(10), *range(36, FRAMES)} <= set(sound_frames(source, whole))
    assert source.gaps.any() and not source.findings


def test_damage_at_the_start_leaves_two_files_in_step(tmp_path):
    left, right = (write_video(tmp_path / name, frames()[..., :128]) for name in ("left.mp4", "right.mp4"))
    source = open_footage(left, damage(right, 0, 3), defer=True)
    assert numbers(source) == same(range(12, FRAMES))


def test_an_avi_without_its_index_ends_where_its_times_are_lost(tmp_path):
    path = write_video(tmp_path / "a.avi", frames(), **MJPEG)
    whole = list(opened(path))
    path.write_bytes(damage(path, 17, 21).read_bytes().rpartition(b"idx1")[0])
    source = opened(path)
    assert sound_frames(source, whole) == list(range(17))
    assert [finding.code for finding in source.findings] == ["truncated"]


def test_recordings_joined_end_to_end(tmp_path):
    parts = [write_video(tmp_path / "part.ts", part).read_bytes() for part in np.split(frames(), [20, 30])]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    source = opened(tmp_path / "joined.ts")
    assert [number_in(pair.left) for pair in source] == list(range(FRAMES))
    assert [number_in(pair.left) for pair in source.read([3, 25, 47])] == [3, 25, 47]
    assert np.flatnonzero(source.gaps).tolist() == [19, 29] and not source.findings


def test_a_live_stream_is_cut_short_only_if_it_is(tmp_path):
    path = write_video(tmp_path / "a.mkv", frames(), options={"live": "1"}, **MJPEG)
    assert not opened(path).findings
    path.write_bytes(path.read_bytes()[:-100])
    assert opened(path).findings
