"""`record` as a real process, against cameras served on loopback."""

import json
import signal
import socket
import subprocess
import sys
import time
from functools import partial

import cv2
import mjpeg
import numpy as np
import pytest
from clips import film, number_in, numbers

from capture import LiveRig, PatchSettings, extract, open_footage

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture
def eyes():
    return film(colour=True, frames=14)


def start(*arguments, **options):
    command = [sys.executable, "-m", "cyclopean", "record", "--json", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def finish(process):
    out, err = process.communicate(timeout=60)
    assert "Traceback" not in err
    return process.returncode, json.loads(out) if out else None, err


def wait_for_frames(path):
    deadline_s = time.monotonic() + 30
    while not (path.exists() and path.stat().st_size > 2_000_000):
        assert time.monotonic() < deadline_s
        time.sleep(0.05)


def test_a_recording_holds_what_the_cameras_gave(tmp_path, eyes):
    jitter = {"lateness_s": lambda number: 0.008 * (number * 7 % 5) / 4}
    with mjpeg.cameras(eyes, right=jitter) as (left, right, _):
        process = start(
            "--left", left, "--right", right, "--duration", 2, "--width", 999, "-o", tmp_path / "a.mkv"
        )
        status, summary, err = finish(process)
    source = open_footage(tmp_path / "a.mkv")
    assert (status, summary["pairs"], source.synthetic) == (0, len(source), False)
    assert "320x240" in err and "did not grant width 999" in err
    found = numbers(source)
    assert all(a == b for a, b in found)
    assert found[-1][0] - found[0][0] + 1 - len(found) <= max(summary["dropped"]) <= 3
    assert len(found) == pytest.approx(50, abs=4)

    (pair,) = source.read([9], colour=True)
    (tmp_path / "sent.jpg").write_bytes(mjpeg.jpeg(eyes[1], number_in(pair.right)))
    captured = cv2.VideoCapture(str(tmp_path / "sent.jpg"), cv2.CAP_FFMPEG).read()[1]
    assert np.array_equal(pair.right, captured[..., ::-1])


def test_a_stall_is_counted_and_unplugging_keeps_the_file(tmp_path, eyes):
    trouble = {"lateness_s": lambda number: None if 100 <= number < 110 else 0, "last": 130}
    with mjpeg.cameras(eyes, right=trouble) as (left, right, _):
        status, summary, err = finish(start("--left", left, "--right", right, "-o", tmp_path / "a.mkv"))
    assert status == 1 and "right camera" in err
    assert min(summary["dropped"]) >= 10
    source = open_footage(tmp_path / "a.mkv")
    assert all(a == b for a, b in numbers(source)) and numbers(source)[-1][0] >= 128
    assert source.gaps.any()


def test_unequal_rates_are_measured_and_paired(eyes):
    with mjpeg.cameras(eyes, right={"rate_hz": 15}) as (left, right, _), LiveRig(left, right) as rig:
        pairs = [pair for pair, _ in zip(rig, range(20))]
        assert [camera["rate_hz"] for camera in rig.granted] == pytest.approx([25, 15], abs=1)
    assert max(abs(number_in(p.images[0]) / 25 - number_in(p.images[1]) / 15) for p in pairs) < 0.035
    assert rig.tally.dropped[0] >= 10


def test_one_side_by_side_camera(eyes):
    with mjpeg.camera(np.concatenate(eyes, 2), time.monotonic()) as url, LiveRig(url) as rig:
        source = rig.snapshots(3, 0.1)
    assert (len(source), source.width) == (3, 320)
    pair = next(iter(source))
    assert abs(pair.right - eyes[1, number_in(pair.left) % 14].mean(2)).mean() < 8


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_an_interrupted_recording_keeps_its_end(tmp_path, eyes, name):
    with mjpeg.cameras(eyes) as (left, right, origin_s):
        process = start("--left", left, "--right", right, "-o", tmp_path / "a.mkv")
        wait_for_frames(tmp_path / "a.mkv")
        due = (time.monotonic() - origin_s) * 25
        process.send_signal(getattr(signal, name))
        status, _, _ = finish(process)
    source = open_footage(tmp_path / "a.mkv")
    assert numbers(source)[-1][0] >= due - 12
    assert (status, [f.code for f in source.findings]) == (
        (0, []) if name == "SIGINT" else (-9, ["truncated"])
    )


@posix_only
def test_a_full_disk_ends_with_a_message_and_a_readable_file(tmp_path, eyes):
    import resource

    with mjpeg.cameras(eyes) as (left, right, _):
        limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (3_000_000,) * 2)
        process = start("--left", left, "--right", right, "-o", tmp_path / "a.mkv", preexec_fn=limit)
        status, summary, err = finish(process)
    assert status == 1 and "Writing" in err
    assert len(numbers(open_footage(tmp_path / "a.mkv"))) == pytest.approx(summary["pairs"], abs=1)


def test_a_silent_camera_is_named_and_nothing_is_replaced(tmp_path, eyes):
    (tmp_path / "a.mkv").write_text("precious")
    with mjpeg.cameras(eyes, right={"lateness_s": lambda _: 99}) as (left, right, _):
        secret = right.replace("//", "//user:secret@")
        status, _, err = finish(start("--left", left, "--right", secret, "-o", tmp_path / "a.mkv", "--force"))
    assert status == 1 and f"right camera ({right})" in err and "secret" not in err
    assert (tmp_path / "a.mkv").read_text() == "precious"


def test_the_synthetic_fallback_happens_only_when_asked(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        arguments = (
            f"http://127.0.0.1:{unused.getsockname()[1]}/",
            "-o",
            tmp_path / "a.mkv",
            "--duration",
            0.4,
        )
        status, _, err = finish(start(*arguments))
        assert status == 1 and "absent" in err and not list(tmp_path.iterdir())
        status, summary, _ = finish(
            start(*arguments, "--fallback", "synthetic", "--width", 320, "--height", 240)
        )
    assert (status, summary["synthetic"]) == (0, True)
    assert extract(open_footage(tmp_path / "a.mkv"), PatchSettings(samples=100)).provenance["synthetic"]
