"""Nothing of a camera's URL but its scheme, host and port is ever shown or stored."""

import socket
import traceback
from pathlib import Path

import mjpeg
import numpy as np
import pytest
from clips import film

import capture
from capture.support.urls import Address
from cyclopean.cli import run


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("rtsp://admin:SECRET@cam.lab:554/stream", "rtsp://cam.lab:554"),
        ("http://cam/video?user=a&password=SECRET", "http://cam"),
        ("rtsp://cam:554/user=admin_password=SECRET_channel=1.sdp", "rtsp://cam:554"),
        ("rtsp://cam:554&password=SECRET", "rtsp://cam:554"),
        ("rtsp://admin:SEC/RET@cam:554/stream", "rtsp://cam:554"),
        ("rtsp://admin:SEC@RET@[::1]:554/stream", "rtsp://[::1]:554"),
        ("rtsp://admin:SEC#RET@cam", "rtsp://cam"),
        ("http://127.0.0.1:80/video?password=SEC@RET", "http://127.0.0.1:80"),
        ("rtsp:/admin:SECRET@cam/stream", "rtsp://cam"),
        # Either reading of these would show part of a password under the other.
        ("rtsp://admin:1234/5678@cam/stream", "rtsp://..."),
        ("rtsp://admin:SE@CR/ET@cam/stream", "rtsp://..."),
        ("/dev/video2", "/dev/video2"),
        ("C://takes/a@b.mkv", "C://takes/a@b.mkv"),
    ],
)
def test_what_is_shown(url, shown):
    assert (Address(url), Address(Address(url)).whole) == (shown, url)


@pytest.mark.parametrize(
    "form", ["rtsp://admin:{}@cam:554/live", "http://cam/v?pw={}", "http://u:p@cam/{}/x"]
)
def test_no_part_of_any_password_is_shown(form):
    rng = np.random.default_rng(0)
    for _ in range(2000):
        password = "".join(rng.choice(list("QZ7/@:?#&=;._%"), rng.integers(1, 8)))
        assert not set(Address(form.format(password))) & set("QZ7"), password


@pytest.fixture
def url():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"http://admin:SECRET@127.0.0.1:{unused.getsockname()[1]}/SECRET?password=SECRET"


@pytest.mark.parametrize(
    "line",
    [
        "record URL -o a.mkv",
        "record URL URL -o a.mkv",
        "record --left=URL --right URL -o a.mkv",
        "record --lefft=URL",
        "record 0 --width URL",
        "record 0 -oURL",
        "record admin:SECRET@127.0.0.1/video -o a.mkv",
        "inspect URL",
        "learn --left URL --right URL -o run",
        "calibrate URL --board 9x6 -o rig.yaml",
        "demo -o URL",
        "sweep sweep.toml -o results",
        "URL",
    ],
)
def test_mistakes_with_a_url_do_not_show_it(line, url, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Path("sweep.toml").write_text(f'recordings = ["{url}"]')
    assert run(line.replace("URL", url).split())
    out, err = capfd.readouterr()
    assert "Error" in err and "SECRET" not in out + err
    assert [path.name for path in tmp_path.iterdir()] == ["sweep.toml"]


@pytest.mark.parametrize(
    "call", [capture.open_footage, capture.LiveRig, lambda url: capture.inspect(Path(url))]
)
def test_python_errors_do_not_show_it(call, url):
    with pytest.raises(capture.InputError, match=r"http://127\.0\.0\.1:\d+") as raised:
        call(url)
    assert "SECRET" not in "".join(traceback.format_exception(raised.value))


def test_a_take_and_its_summary_do_not_hold_it(tmp_path, capfd):
    with mjpeg.cameras(film(colour=True, frames=14)) as (left, _, _):
        eyes = [f"--{eye}={left}/{eye}?password=SECRET" for eye in ("left", "right")]
        assert run(["record", *eyes, "--duration", "0.2", "--json", "-o", str(tmp_path / "a.mkv")]) == 0
    assert "SECRET" not in "".join(capfd.readouterr())
    assert b"SECRET" not in (tmp_path / "a.mkv").read_bytes()
