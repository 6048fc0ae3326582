"""Stand-ins that behave as OpenCV's source says its back ends do. They are no test of a real camera."""

import errno
import threading
import time

import cv2
import numpy as np
import pytest
from clips import number_in, stamp

from capture import CameraSettings, LiveRig, NoCameraError, list_cameras
from capture.cameras import backends
from capture.cameras.camera import Camera
from capture.cameras.device import is_camera
from capture.support.urls import Address
from cyclopean.cli import run

pytestmark = pytest.mark.xdist_group("cameras")
MJPG, YUYV = (cv2.VideoWriter.fourcc(*code) for code in ("MJPG", "YUYV"))
WIDTH, HEIGHT, FOURCC, FPS = backends.WIDTH, backends.HEIGHT, backends.PIXEL_FORMAT, backends.RATE


class Capture:
    """V4L2: a size is applied once both sides are set, and `grab` waits for the frame."""

    name, rate_hz, opens = "V4L2", 60, True

    def __init__(self, *_):
        self.values, self.sides = {WIDTH: 640, HEIGHT: 480, FOURCC: YUYV, FPS: 30}, {}
        self.thread = threading.current_thread()

    def isOpened(self):
        return self.opens

    def getBackendName(self):
        return self.name

    def get(self, key):
        return self.values.get(key, 0)

    def set(self, key, value):
        (self.sides if key in (WIDTH, HEIGHT) else self.values)[key] = value
        if len(self.sides) == 2:
            self.values |= self.sides
        return True

    def wait(self):
        self.number = int(time.perf_counter() * self.rate_hz) + 1
        time.sleep(max(self.number / self.rate_hz - time.perf_counter(), 0))

    def grab(self):
        self.wait()
        return True

    def retrieve(self):
        image = np.zeros((int(self.values[HEIGHT]), int(self.values[WIDTH]), 3), np.uint8)
        return True, stamp(image, self.number % 4096)

    def release(self):
        pass


class DirectShow(Capture):
    """`retrieve` waits, grey cameras give one channel, and a new rate or size forgets the format."""

    name = "DSHOW"

    def set(self, key, value):
        if key in (FPS, WIDTH, HEIGHT):
            self.values[FOURCC] = YUYV
        return super().set(key, value)

    def grab(self):
        return True

    def retrieve(self):
        self.wait()
        return True, super().retrieve()[1][..., 0].copy()


class Silent(Capture):
    def grab(self):
        return False


@pytest.fixture
def system(monkeypatch):
    def become(platform, capture):
        monkeypatch.setattr(cv2, "VideoCapture", capture)
        monkeypatch.setattr(backends, "sys", type("System", (), {"platform": platform}))

    return become


def granted(progress=lambda *_: None, **settings):
    camera = Camera(Address(0), "left", CameraSettings(**settings), progress=progress)
    camera.close()
    return camera.granted


@pytest.mark.parametrize("side", [{"width_px": 320}, {"height_px": 240}])
def test_one_side_alone_is_applied(system, side):
    system("linux", Capture)
    assert (granted(**side)["width"], granted(**side)["height"]) == (320, 240)


def test_the_help_says_what_an_unset_size_is(capsys):
    run(["record", "--help"])
    assert "640x480" in capsys.readouterr().out


def test_directshow_keeps_the_format_that_was_asked_for(system):
    system("win32", DirectShow)
    assert granted(pixel_format="MJPG", rate_hz=60, width_px=320)["pixel_format"] == "MJPG"


def test_a_coarse_monotonic_clock_does_not_matter(system, monkeypatch):
    kinds = iter([DirectShow, Capture])  # they wait in different calls, and must be stamped alike
    system("win32", lambda *_: next(kinds)())
    monkeypatch.setattr(time, "monotonic", lambda: time.perf_counter() // 0.0156 * 0.0156)
    with LiveRig(0, 1, CameraSettings(width_px=128, duration_s=1)) as rig:
        found = [tuple(map(number_in, pair.images)) for pair in rig]
        assert [camera["rate_hz"] for camera in rig.granted] == pytest.approx([60, 60], abs=0.8)
    assert len(found) > 10 and all(left == right for left, right in found)


def test_media_foundation_is_waited_for_and_is_not_told_to_try_mjpg(system, monkeypatch):
    class Slow(Capture):
        name, ready_s = "MSMF", time.perf_counter() + 4.5

        def grab(self):
            return time.perf_counter() > self.ready_s and super().grab()

    stages = []
    system("win32", Slow)
    assert granted(lambda stage, *_: stages.append(stage), pixel_format="MJPG")["pixel_format"] == "YUYV"
    assert "20 s" in stages[0]

    monkeypatch.setitem(backends.BACKENDS, "MSMF", backends.BACKENDS["MSMF"]._replace(first_frame_s=0.1))
    system("win32", type("SilentMediaFoundation", (Silent,), {"name": "MSMF"}))
    with pytest.raises(NoCameraError, match="Close other programs") as raised:
        granted()
    assert "MJPG" not in str(raised.value)


def test_macos_is_given_time_to_ask_and_the_permission_is_named(system, monkeypatch):
    opened, stages = [], []

    class Asking(Capture):
        name = "AVFOUNDATION"

        def __init__(self, *_):
            super().__init__()
            self.opens = len(opened) == 2
            opened.append(self.thread)

    system("darwin", Asking)
    monkeypatch.setattr("capture.cameras.device.ASK_AGAIN_S", 0.01)
    assert granted(lambda stage, *_: stages.append(stage), exposure=5)["exposure"] is None
    assert opened == [threading.main_thread()] * 3 and "permission" in stages[0]

    monkeypatch.setitem(backends.SYSTEMS, "darwin", backends.SYSTEMS["darwin"]._replace(asks_for_s=0.05))
    with pytest.raises(NoCameraError, match="Privacy & Security > Camera"):
        granted()


def test_a_read_that_gives_up_does_not_end_the_take(system):
    class Hesitant(Capture):
        name, rate_hz, silent_from_s = "AVFOUNDATION", 25, np.inf

        def grab(self):
            return not 0 < time.perf_counter() - self.silent_from_s < 1.2 and super().grab()

    system("darwin", Hesitant)
    with LiveRig(0, settings=CameraSettings(width_px=128, duration_s=3)) as rig:
        Hesitant.silent_from_s = time.perf_counter() + 0.5
        found = [number_in(pair.images[0]) for pair in rig]
    assert rig.tally.fault is None
    assert rig.tally.dropped[0] == (found[-1] - found[0]) % 4096 + 1 - len(found) >= 30


def test_a_camera_that_stays_silent_ends_the_take(system, monkeypatch):
    system("linux", Capture)
    monkeypatch.setattr("capture.cameras.camera.SILENCE_S", 0.3)
    with LiveRig(0, 1, CameraSettings(width_px=128)) as rig:
        rig.cameras[1]._capture.grab = lambda: False
        list(rig)
    assert rig.tally.fault == "The right camera (1) stopped delivering frames."


def test_a_read_only_disk_is_found_before_a_camera_is_opened(system, tmp_path, monkeypatch, capsys):
    def refuse(**_):
        raise OSError(errno.EROFS, "Read-only file system")

    system("linux", None)
    monkeypatch.setattr("capture.cameras.recording.TemporaryFile", refuse)
    assert run(["record", "0", "-o", str(tmp_path / "a.mkv")]) == 1
    out, err = capsys.readouterr()
    assert not out and "Read-only" in err and len(err.splitlines()) == 1


def test_only_cameras_that_open_are_listed(system):
    system("linux", lambda index: type("Some", (Capture,), {"opens": index in (0, 2)})())
    assert [(each["index"], each["width"], each["pixel_format"]) for each in list_cameras()] == [
        (0, 640, "YUYV"),
        (2, 640, "YUYV"),
    ]


def test_cameras_are_told_from_files(tmp_path):
    assert all(map(is_camera, ["0", "/dev/video99", "rtsp://127.0.0.1/a"]))
    assert not any(map(is_camera, ["left.mp4", str(tmp_path)]))
