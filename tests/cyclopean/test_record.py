"""`record` as a real process, against cameras served on loopback."""

import contextlib
import json
import os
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

# One after another, so that the test that keeps the cores busy disturbs no other take.
pytestmark = pytest.mark.xdist_group("cameras")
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
    deadline_s = time.perf_counter() + 30
    while not (path.exists() and path.stat().st_size > 3_000_000):
        assert time.perf_counter() < deadline_s
        time.sleep(0.05)


def true_drops(found):
    return [last - first + 1 - len(found) for first, last in zip(found[0], found[-1])]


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
    assert summary["dropped"] == true_drops(found)
    assert len(found) + summary["dropped"][0] == pytest.approx(50, abs=4)

    (pair,) = source.read([9], colour=True)
    (tmp_path / "sent.jpg").write_bytes(mjpeg.jpeg(eyes[1], number_in(pair.right)))
    captured = cv2.VideoCapture(str(tmp_path / "sent.jpg"), cv2.CAP_FFMPEG).read()[1]
    assert np.array_equal(pair.right, captured[..., ::-1])


def test_a_stall_is_counted_and_unplugging_keeps_the_file(tmp_path, eyes):
    stall = []  # the frame at which it begins, once the take is under way
    trouble = {
        "lateness_s": lambda number: None if stall and 0 <= number - stall[0] < 10 else 0,
        "unplugged": lambda number: stall and number > stall[0] + 70,
    }
    with mjpeg.cameras(eyes, right=trouble) as (left, right, origin_s):
        process = start("--left", left, "--right", right, "-o", tmp_path / "a.mkv")
        wait_for_frames(tmp_path / "a.mkv")
        stall.append(int((time.perf_counter() - origin_s) * 25) + 10)
        status, summary, err = finish(process)
    assert status == 1 and "right camera" in err
    source = open_footage(tmp_path / "a.mkv")
    assert summary["dropped"] == true_drops(numbers(source)) and min(summary["dropped"]) > 10
    assert all(a == b for a, b in numbers(source)) and numbers(source)[-1][0] >= stall[0] + 50
    assert source.gaps.any()


@contextlib.contextmanager
def busy_cores():
    with contextlib.ExitStack() as stack:
        for _ in range(os.cpu_count()):
            process = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(process.kill)
        yield


@posix_only
def test_pauses_on_a_busy_machine_cost_no_wrong_pair_and_are_counted(tmp_path, eyes):
    """Two takes at once: one whose recorder is paused, and one whose right camera is."""
    pauses = {}  # by frame: how late it is sent, or None if it is lost

    def pause_camera(origin_s, length_s, loses):
        first = int((time.perf_counter() - origin_s) * 25) + 5
        for number in range(first, first + round(25 * length_s)):
            pauses[number] = None if loses else (first - number) / 25 + length_s

    with (
        busy_cores(),
        mjpeg.cameras(eyes) as (left, right, origin_s),
        mjpeg.camera(eyes[1], origin_s, lateness_s=lambda number: pauses.get(number, 0)) as pausing,
    ):
        takes = {
            tmp_path / name: start("--left", left, "--right", url, "-o", tmp_path / name)
            for name, url in (("recorder.mkv", right), ("camera.mkv", pausing))
        }
        paused = takes[tmp_path / "recorder.mkv"]
        for path in takes:
            wait_for_frames(path)
        for length_s, loses in ((0.5, False), (5, False), (3, True)):
            pause_camera(origin_s, length_s, loses)
            paused.send_signal(signal.SIGSTOP)
            time.sleep(length_s)
            paused.send_signal(signal.SIGCONT)
            time.sleep(2.5)
        due = (time.perf_counter() - origin_s) * 25
        for process in takes.values():
            process.send_signal(signal.SIGINT)
        outcomes = {path: finish(process) for path, process in takes.items()}
    for path, (status, summary, _) in outcomes.items():
        found = numbers(open_footage(path))
        assert status == 0 and found[-1][0] > due - 25
        assert [a for a, _ in found] == [b for _, b in found]
        assert summary["dropped"] == true_drops(found) and len(found) == summary["pairs"] > 100


def test_unequal_rates_are_measured_and_paired(eyes):
    with mjpeg.cameras(eyes, right={"rate_hz": 15}) as (left, right, _), LiveRig(left, right) as rig:
        pairs = [pair for pair, _ in zip(rig, range(20))]
        assert [camera["rate_hz"] for camera in rig.granted] == pytest.approx([25, 15], abs=1)
    assert max(abs(number_in(p.images[0]) / 25 - number_in(p.images[1]) / 15) for p in pairs) < 0.035
    assert rig.tally.dropped[0] >= 10


def test_one_side_by_side_camera(eyes):
    with mjpeg.camera(np.concatenate(eyes, 2), time.perf_counter()) as url, LiveRig(url) as rig:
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
        due = (time.perf_counter() - origin_s) * 25
        process.send_signal(getattr(signal, name))
        status, _, _ = finish(process)
    source = open_footage(tmp_path / "a.mkv")
    assert numbers(source)[-1][0] >= due - 25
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
    assert status == 1 and f"right camera ({right.removesuffix('/video')})" in err and "secret" not in err
    assert (tmp_path / "a.mkv").read_text() == "precious"


def test_force_sets_earlier_takes_aside_though_the_camera_then_stalls(tmp_path, eyes):
    has_begun = (tmp_path / "a.earlier-2.mkv").exists
    (tmp_path / "a.earlier-1.mkv").write_text("first")
    (tmp_path / "a.mkv").write_text("second")
    with mjpeg.cameras(eyes, right={"unplugged": lambda _: has_begun()}) as (left, right, _):
        status, summary, err = finish(
            start("--left", left, "--right", right, "-o", tmp_path / "a.mkv", "--force")
        )
    assert status == 1 and summary["pairs"] and (tmp_path / "a.mkv").stat().st_size > 10_000
    assert [(tmp_path / f"a.earlier-{n}.mkv").read_text() for n in (1, 2)] == ["first", "second"]
    assert summary["set_aside"] == str(tmp_path / "a.earlier-2.mkv") and summary["set_aside"] in err


@posix_only
def test_a_disk_that_takes_nothing_gives_only_the_error(tmp_path, eyes):
    import resource

    with mjpeg.cameras(eyes) as (left, right, _):
        limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (0, 0))
        process = start("--left", left, "--right", right, "-o", tmp_path / "a.mkv", preexec_fn=limit)
        status, summary, err = finish(process)
    assert (status, summary) == (1, None) and "Nothing was recorded" in err and "kept" not in err
    assert not list(tmp_path.iterdir())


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
        fallback = (*arguments, "--fallback", "synthetic", "--width", 200, "--height", 150)
        assert finish(start(*fallback))[1]["set_aside"] is None
        earlier = (tmp_path / "a.mkv").read_bytes()
        status, summary, err = finish(start(*fallback, "--force", "--seed", 1))
    assert (tmp_path / "a.earlier-1.mkv").read_bytes() == earlier and "a.earlier-1.mkv" in err
    assert (status, summary["synthetic"]) == (0, True)
    assert extract(open_footage(tmp_path / "a.mkv"), PatchSettings(samples=100)).provenance["synthetic"]
