"""Record two MJPEG servers on loopback, and check every stored frame.

Usage: python benchmarks/recording.py [SECONDS]

First a quiet take of that length, at 752x583 in colour and 25 Hz. Then takes through pauses of 0.5 to
5 s, of the recorder or of one camera, while other processes keep every core busy.
"""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import cyclopean

import capture

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import clips
import mjpeg

PAUSES_S, BETWEEN_S = (0.5, 1, 2, 3, 5), 2.5


def check(path: Path) -> str:
    stored = clips.numbers(capture.open_footage(path))
    dropped, wrong = stored[-1][0] - stored[0][0] + 1 - len(stored), sum(a != b for a, b in stored)
    return f"{len(stored)} pairs, {wrong} wrong, {dropped} dropped"


def quiet_take(path: Path, duration_s: float) -> str:
    with mjpeg.cameras(clips.film(colour=True, width_px=752, height_px=583, frames=10)) as (left, right, _):
        cost = cyclopean("record", "--left", left, "--right", right, "--duration", duration_s, "-o", path)
    return f"{cost}  {check(path)}, {path.stat().st_size / 1e9:.2f} GB on disk"


def paused_take(path: Path, size_px: tuple[int, int], rate_hz: int, paused: str) -> str:
    eyes = clips.film(colour=True, width_px=size_px[0], height_px=size_px[1], frames=10)
    lateness_s: dict[int, float | None] = {}
    steady = {"rate_hz": rate_hz}
    pausing = steady | {"lateness_s": lambda number: lateness_s.get(number, 0)}
    with ExitStack() as stack:
        for _ in range(os.cpu_count() or 1):
            busy = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(busy.kill)
        left, right, origin_s = stack.enter_context(mjpeg.cameras(eyes, steady, pausing))
        command = [sys.executable, "-m", "cyclopean", "record", "--json", "--left", left, "--right", right]
        recorder = subprocess.Popen([*command, "-o", path], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        while not path.exists() and recorder.poll() is None:
            time.sleep(0.1)
        for pause_s in PAUSES_S:
            time.sleep(BETWEEN_S)
            first = int((time.perf_counter() - origin_s) * rate_hz) + 3
            for step in range(round(pause_s * rate_hz) * (paused != "recorder")):
                lateness_s[first + step] = pause_s - step / rate_hz if paused == "camera, holding" else None
            if paused == "recorder":
                recorder.send_signal(signal.SIGSTOP)
            time.sleep(pause_s)
            recorder.send_signal(signal.SIGCONT)
        time.sleep(2 * BETWEEN_S)
        recorder.terminate()
        summary = json.loads(recorder.communicate()[0])
    return f"{check(path)}; reported {summary['dropped']}"


for duration_s in (10, float(sys.argv[1]) if sys.argv[1:] else 60):
    with TemporaryDirectory() as folder:
        print(quiet_take(Path(folder, "a.mkv"), duration_s), flush=True)
streams = (((752, 583), 25), ((320, 240), 25), ((320, 240), 60))
for (size_px, rate_hz), paused in product(streams, ("recorder", "camera, holding", "camera, losing")):
    with TemporaryDirectory() as folder:
        outcome = paused_take(Path(folder, "a.mkv"), size_px, rate_hz, paused)
    print(f"{size_px[0]}x{size_px[1]} at {rate_hz} Hz, pausing the {paused}: {outcome}", flush=True)
